"""`partof fix` and `partof describe`, in a real repository."""

import json
import subprocess

import pytest
from click.testing import CliRunner

from collector.checks.scheduler import SchedulerCheck
from collector.cli import cli
from tests.support.boards import write_db
from tests.support.mendable import classic
from tests.support.repos import Repo, fingerprint
from tests.support.threads import scenario
from tests.support.training import SHAPES, edit, script

OPTIONS = """\
    parser.add_argument("--model", required=True)
    parser.add_argument("--data")
    parser.add_argument("--folder")
    args = parser.parse_args()
    if args.data is None and args.folder is None:
        raise ValueError("Give data.")
    return args
"""
OLD = edit(classic(), "    return parser.parse_args()\n", OPTIONS).replace("\n", "\r\n").encode()
PATCHED = SchedulerCheck().repair(OLD).patched
TEMPLATE = "# What does this do?\n\n<!-- Say it. -->\n\nFixes # (issue)\n\n## Before\n\n- [x] I ran it.\n"
REWRITE = """
issue = "example/project#1"

[check]
language = "python"
pattern = "old($A)"
rewrite = "new($A)"

[contributors]
requests = ["A screenshot"]

[[exempt]]
path = "lib/kept.py"
reason = "It shows the old way"
"""


@pytest.fixture
def repo(tmp_path, monkeypatch):
    repo = Repo(tmp_path / "project")
    repo.commit(
        {
            "src/train.py": OLD,
            "more/sound.py": script(),
            "more/turns.py": SHAPES["unsharded_x_processes_alternating"][1],
            "lib/a.py": "old(1)\n",
            "lib/kept.py": "old(2)\n",
            "partof.toml": REWRITE,
            ".github/pull_request_template.md": TEMPLATE,
        }
    )
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("PARTOF_DB", str(tmp_path / "partof.db"))
    return repo


def partof(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def test_the_patch_goes_to_git_apply_and_nothing_else_is_touched(repo, monkeypatch):
    before = fingerprint(repo.path)
    monkeypatch.chdir("src")
    result = partof("fix", "train.py")
    assert (result.exit_code, fingerprint(repo.path)) == (0, before)
    subprocess.run(["git", "apply"], input=result.stdout_bytes, cwd=repo.path, check=True)
    assert (repo.path / "src/train.py").read_bytes() == PATCHED


def test_write_edits_what_it_can_and_exits_with_1_for_a_refusal(repo):
    file = repo.path / "src/train.py"
    file.chmod(0o755)
    mode = file.stat().st_mode
    result = partof("fix", ".", "--write")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "more/turns.py: refused. Line 34: " in result.stderr
    assert "3 files: 1 edited, 1 refused, 1 with nothing to fix." in result.stderr
    assert (file.read_bytes(), file.stat().st_mode, list(file.parent.iterdir())) == (PATCHED, mode, [file])


def test_json_gives_each_outcome_in_a_commit(repo):
    repo.write({"src/train.py": None})
    result = partof("fix", "src", "more", "--ref", "main", "--json")
    scripts = json.loads(result.stdout)["scripts"]
    assert [(each["path"], each["outcome"], bool(each["diff"])) for each in scripts] == [
        ("src/train.py", "patched", True),
        ("more/sound.py", "nothing_to_fix", False),
        ("more/turns.py", "refused", False),
    ]


def test_a_pattern_rule_is_rewritten_but_not_in_an_exempt_file(repo):
    assert partof("fix", "lib", "--tracker", "partof.toml", "--write").exit_code == 0
    assert [(repo.path / name).read_text() for name in ("lib/a.py", "lib/kept.py")] == [
        "new(1)\n",
        "old(2)\n",
    ]
    body = partof("describe", "lib/a.py", "partof.toml", "--base", "main").stdout
    assert "Part of #1." in body
    assert "### What was wrong" in body
    assert "### A screenshot\n\n(fill in)" in body


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("fix nowhere.py", "Cannot read nowhere.py"),
        ("fix src --ref main --write", "edits files on disk"),
        ("fix src --tracker a.toml --tracker b.toml", "Give one --tracker"),
        ("describe src --base main", "is a folder"),
        ("describe src/train.py --base main", "is the same as at main"),
    ],
)
def test_a_mistake_in_the_call_is_named(repo, arguments, said):
    result = partof(*arguments.split())
    assert result.exit_code == 2
    assert said in result.stderr


def test_describe_writes_the_whole_pull_request(repo):
    comments = ["user-a: I'll take src/train.py", "maint-a: @user-a go ahead"]
    board = write_db(
        repo.path.parent / "partof.db", scenario("- [ ] src/train.py", comments, files=["src/train.py"])
    )
    (claim,) = board.tracker.reading.claims
    repo.write({"src/train.py": PATCHED})
    result = partof("describe", "src/train.py", "--base", "main", "--login", "@User-A")
    title, body = result.stdout.split("\n\n", 1)
    assert (title, result.stderr) == ("train.py: part of Convert the models", "")
    assert body.startswith("# What does this do?\n\nPart of #1.")
    for text in (
        f"- Claim: {claim.url}\n- Acknowledgement: {claim.acknowledged_url}\n",
        "The total came from `len(loader)` before `prepare` shards",
        "was `args.epochs * math.ceil(len(loader) / args.accumulation) * accelerator.num_processes`",
        "is now `args.epochs * math.ceil(math.ceil(len(loader) / accelerator.num_processes) / ",
        "| Before | 2 |",
        "| After | 2 |",
        "**Not run yet.**",
        "--model '<model>' \\\n  --data '<data>' \\\n",
        "--schedule linear",
        "## Before\n\n- [ ] I ran it.",
    ):
        assert text in body
    for text in ("Fixes #", "Say it", "Still open", "--folder"):
        assert text not in body


def test_describe_needs_no_refresh_follows_a_move_and_does_not_hide_a_fault(repo):
    repo.write({"src/train.py": None, "src/fit.py": OLD + b"# Moved.\r\n"})
    result = partof("describe", "src/fit.py", "--base", "main", "--json")
    body = json.loads(result.stdout)["body"]
    assert "Part of #8384." in body
    assert "Still open" in body
    assert "does not call it wholly fixed" in result.stderr
    assert not (repo.path.parent / "partof.db").exists()
