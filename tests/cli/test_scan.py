"""`partof scan` and its guard, with a check for which a file is old while it calls `old()`."""

import json
import os
import shlex
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from collector.cli import cli
from tests.support import training
from tests.support.needs import posix_only
from tests.support.repos import Repo, fingerprint
from tests.support.surveys import script

FIXED, OLD = training.script(), training.script(size=training.UNSHARDED)
DEFINITION = """
[check]
regex = 'old\\(\\)'
language = "python"
exclude = ["vendor"]
fix = "Call new()."

[[exempt]]
path = "src/kept.py"
reason = "It shows the old way"
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("widgets"))
    repo.commit({"src/a.py": script("a"), "src/b.py": script("b", "new()"), ".gitignore": "build/\n"})
    repo.git("checkout", "-b", "work")
    return repo


@pytest.fixture
def repo(original, tmp_path, monkeypatch):
    (tmp_path / "tracker.toml").write_text(DEFINITION)
    repo = original.copy(tmp_path / "widgets")
    monkeypatch.chdir(repo.path)
    return repo


@pytest.fixture
def scan(repo, tmp_path):
    def run(*arguments, **environment):
        command = ["scan", "--tracker", str(tmp_path / "tracker.toml"), *map(str, arguments)]
        return CliRunner().invoke(cli, command, env=environment, catch_exceptions=False)

    return run


def listed(result, key="verdict"):
    return {entry["path"]: entry[key] for entry in json.loads(result.stdout)["scripts"]}


def guarded(scan, *arguments, base="main"):
    result = scan("--base", base, "--json", *arguments)
    return result.exit_code, listed(result, "change")


def test_a_folder_lists_relevant_files_and_a_named_file_is_always_listed(scan):
    assert listed(scan("src", "--json")) == {"src/a.py": "old"}
    assert listed(scan("src", "./src/b.py", "src/a.py", "--json")) == {
        "src/a.py": "old",
        "./src/b.py": "fixed",
    }


def test_the_json_keeps_its_contract_and_old_files_alone_are_no_failure(scan):
    result = scan("--json")
    (entry,) = json.loads(result.stdout)["scripts"]
    reason = "The old pattern occurs once, on line 9."
    assert (
        entry.items()
        >= {"path": "src/a.py", "verdict": "old", "reason": reason, "line": 9, "notes": []}.items()
    )
    assert result.exit_code == 0


def test_the_text_gives_file_line_reason_and_totals(scan):
    assert scan().stdout.splitlines() == [
        "old  src/a.py:9",
        "    The old pattern occurs once, on line 9.",
        "    Fix: Call new().",
        "",
        "1 old (1 match). The check found nothing in 1 other file.",
    ]


def test_the_scheduler_check_is_the_default(repo):
    result = CliRunner().invoke(cli, ["scan", "src/a.py", "--json"], catch_exceptions=False)
    assert listed(result) == {"src/a.py": "not_applicable"}


@posix_only
def test_ignored_files_environments_links_and_pipes_are_left_out(repo, scan):
    repo.write(
        dict.fromkeys(["build/x.py", "env/lib/x.py", "env/pyvenv.cfg", "vendor/x.py", "x.txt"], "old()")
    )
    (repo.path / "link.py").symlink_to("src/a.py")
    os.mkfifo(repo.path / "build/pipe.py")
    assert listed(scan("--json")) == {"src/a.py": "old"}
    assert listed(scan("build", "--json")) == {"build/x.py": "old"}


def test_files_on_disk_need_no_git(scan):
    assert listed(scan("--json", PATH="")) == {"src/a.py": "old"}


def test_a_commit_is_read_in_a_checkout_or_a_bare_repository(repo, scan, tmp_path, monkeypatch):
    repo.commit({"src/a.py": "", "src/c.py": "old()"})
    repo.git("clone", "--bare", ".", str(tmp_path / "bare"))
    monkeypatch.chdir(repo.path / "src")
    assert listed(scan("a.py", "--ref", "main", "--json")) == {"src/a.py": "old"}
    monkeypatch.chdir(tmp_path)
    assert listed(scan("src/", "--repo", "bare", "--ref", "main", "--json")) == {"src/a.py": "old"}
    for place in ("bare", "widgets"):
        assert listed(scan("src", "--repo", place, "--json")) == {"src/c.py": "old"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.py"], "Cannot read missing.py"),
        (["missing", "--ref", "main"], "no file or folder missing at main"),
        (["--ref", "nope"], "no commit 'nope'"),
        (["--base", "nope"], "no commit 'nope'"),
        (["--base=--output=x"], "not a revision"),
        (["--repo", ".."], "not in a git repository"),
        (["src", "../tracker.toml", "--base", "main"], "outside the repository"),
        (["--tracker", "acme/widgets#1"], "has no check"),
    ],
)
def test_a_mistake_in_the_call_exits_with_2(scan, arguments, words):
    result = scan(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_the_guard_fails_for_committed_uncommitted_and_untracked_files_that_became_old(repo, scan):
    assert guarded(scan) == (0, {})
    repo.commit({"src/c.py": script("c")})
    repo.write({"src/b.py": script("b"), "src/copy.py": script("a")})
    before = fingerprint(repo.path)
    assert guarded(scan) == (1, {"src/b.py": "new", "src/c.py": "new", "src/copy.py": "new"})
    assert guarded(scan, "--ref", "work") == (1, {"src/c.py": "new"})
    assert guarded(scan, "src/a.py") == (0, {"src/a.py": "unchanged"})
    assert "newly old  src/c.py:9" in scan("--base", "main").stdout
    assert fingerprint(repo.path) == before


def test_a_changed_file_that_is_still_old_is_named_and_passes(repo, scan):
    repo.write({"src/a.py": script("a") + "more()\n"})
    result = scan("--base", "main")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "still old  src/a.py:9")
    repo.write({"src/a.py": script("a", "new()")})
    assert guarded(scan) == (0, {"src/a.py": "fixed"})


@pytest.mark.parametrize("ending", ["", "more()\n"], ids=["as it was", "edited"])
def test_a_moved_file_is_not_new(repo, scan, ending):
    repo.write({"src/a.py": None, "lib/first.py": script("a") + ending})
    passes = (0, {"lib/first.py": "still_old"})
    assert guarded(scan) == guarded(scan, "lib") == guarded(scan, "src/a.py", "lib/first.py") == passes
    repo.commit({})
    assert guarded(scan, "--ref", "HEAD") == passes
    repo.write({"lib/second.py": script("a", "old(), old()")})
    assert guarded(scan) == (1, {"lib/first.py": "still_old", "lib/second.py": "new"})


def test_a_file_that_moves_and_becomes_old_is_new(repo, scan):
    repo.write({"src/b.py": None, "lib/b.py": script("b")})
    assert guarded(scan) == (1, {"lib/b.py": "new"})


def test_a_branch_does_not_answer_for_what_the_base_has_done_since(repo, scan):
    repo.git("checkout", "main")
    repo.commit({"src/a.py": script("a", "new()"), "src/c.py": script("c")})
    repo.git("checkout", "work")
    repo.commit({"README": ""})
    assert guarded(scan) == guarded(scan, "--ref", "work") == (0, {})
    repo.git("merge", "--no-commit", "main")
    assert guarded(scan, base="HEAD") == (0, {"src/a.py": "fixed", "src/c.py": "still_old"})


def test_exempt_and_excluded_files_pass_even_when_a_hook_names_them(repo, scan):
    repo.write({"src/kept.py": "old()", "vendor/x.py": "old()"})
    result = scan("--base", "HEAD", "--json", "src/kept.py", "vendor/x.py")
    assert (result.exit_code, set(listed(result).values())) == (0, {"not_applicable"})


def test_a_checkout_with_crlf_endings_has_not_changed(repo, scan):
    repo.write({"src/a.py": script("a").replace("\n", "\r\n")})
    assert guarded(scan) == (0, {})


def test_the_first_commit_is_compared_with_nothing(scan, tmp_path):
    empty = Repo(tmp_path / "empty")
    empty.write({"a.py": "old()"})
    assert guarded(scan, "--repo", empty.path, base="HEAD") == (1, {"a.py": "new"})


def test_a_shallow_ci_checkout_is_compared_with_the_remotes_branch(repo, scan, tmp_path):
    repo.commit({"src/c.py": script("c")})
    repo.git("clone", "--depth=1", "--no-single-branch", repo.url, str(tmp_path / "ci"))
    result = scan("--repo", tmp_path / "ci", "--base", "main", "--json")
    assert listed(result, "change") == {"src/c.py": "new"}
    assert "--unshallow" in result.stderr


def test_a_partial_clone_that_lacks_the_base_blames_no_file(repo, scan, tmp_path):
    repo.commit({"src/a.py": script("a") + "more()\n"})
    repo.git("clone", "--filter=blob:none", repo.url, str(tmp_path / "ci"))
    result = scan("--repo", tmp_path / "ci", "--base", "main")
    assert (result.exit_code, "partial clone" in result.stderr) == (3, True)


def test_annotations_are_escaped_and_leave_the_json_alone(repo, scan):
    name = "src/x,y:100%\n::error::##[error]\x1b.py"
    repo.write({name: "old()", "src/a.py": "old()"})
    assert "::warning" not in scan("--base", "main").stdout
    result = scan("--base", "main", "--json", GITHUB_ACTIONS="true")
    assert name in listed(result)
    message = "The old pattern occurs once, on line 1. Call new()."
    assert result.stderr.splitlines() == [
        f"::warning file=src/a.py,line=1,title=Still old::{message}",
        "::error file=src/x%2Cy%3A100%25%0A%3A%3Aerror%3A%3A##[error] .py,line=1,"
        f"title=Brings in the old pattern::{message}",
    ]
    text = scan("--base", "main", GITHUB_ACTIONS="true").stdout.splitlines()
    assert [line for line in text if line.lstrip().startswith("::")] == result.stderr.splitlines()
    assert not any("##[" in line or "\x1b" in line for line in [*text[:-2], result.stdout])


def test_the_pre_commit_hook_is_a_call_that_works(repo, scan):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    program, command, *options = shlex.split(hook["entry"])
    repo.write({"-new.py": "old()"})
    assert (program, command) == ("partof", "scan")
    assert scan(*options, *hook["args"], "src/a.py").exit_code == 0
    assert scan(*options, *hook["args"], "-new.py").exit_code == 1


def test_strict_fails_on_the_new_lines_of_a_file_whose_matches_grow(repo, scan):
    repo.commit({"src/a.py": "old()\na = 1\nold()\nb = 2\nx = old()\n"})
    repo.write({"src/a.py": "x = old()\nold()\nif a:\n    a = 1\n    old()\nb = 2\nold()\n"})
    lenient = scan("--base", "HEAD", GITHUB_ACTIONS="true")
    assert (lenient.exit_code, "::warning file=src/a.py,line=7," in lenient.stdout) == (0, True)
    result = scan("--base", "HEAD", "--strict", "--json", GITHUB_ACTIONS="true")
    assert (result.exit_code, listed(result, "matches")) == (1, {"src/a.py": 4})
    assert [note["line"] for note in listed(result, "worse")["src/a.py"]] == [7]
    assert result.stderr.startswith("::error file=src/a.py,line=7,")
    repo.write({"src/a.py": "y = old()\nz = old()\nold(), 1\n"})
    assert scan("--base", "HEAD", "--strict").exit_code == 0


def test_strict_sees_through_a_formatter_and_a_new_ending(repo, scan, tmp_path):
    (tmp_path / "tracker.toml").write_text("[check]\nregex = 'old'\nfiles = ['web']")
    repo.commit({"web/a.js": "const a=f('a',1)\nconst b=old('b',2)\nconst c=old('c')\n"})
    pretty = 'const a = f("a", 1);\nconst b = old(\n  "b",\n  2,\n);\nconst c = old("c");\n'
    repo.write({"web/a.js": None, "web/b/index.ts": pretty})
    assert guarded(scan, "--strict", base="HEAD") == (0, {"web/b/index.ts": "still_old"})
    repo.write({"web/b/index.ts": pretty + "old();\n"})
    (worse,) = listed(scan("--base", "HEAD", "--json"), "worse").values()
    assert [note["line"] for note in worse] == [7]


@pytest.mark.parametrize(
    ("before", "after"), [("# SPDX\nold(), old()", "old()"), ("old()", "# SPDX\nold(), old()")]
)
def test_strict_lets_no_required_text_be_traded_for_a_match(repo, scan, tmp_path, before, after):
    with (tmp_path / "tracker.toml").open("a") as file:
        file.write('[[check.rules]]\nregex = "SPDX"\nrequire = true')
    repo.commit({"src/a.py": before, "src/kept.py": before})
    repo.write({"src/a.py": after, "src/kept.py": after})
    result = scan("--base", "HEAD", "--strict", "--json")
    worse = {path: len(notes) for path, notes in listed(result, "worse").items()}
    assert (result.exit_code, worse) == (1, {"src/a.py": 1, "src/kept.py": 0})


def test_strict_follows_a_move_and_forgives_what_a_merge_brings(repo, scan):
    grown = script("a") + "old()\n"
    repo.write({"src/a.py": None, "lib/a.py": grown})
    assert guarded(scan, "--strict") == (1, {"lib/a.py": "still_old"})
    repo.write({"src/a.py": grown, "lib/a.py": None})
    repo.git("checkout", "main")
    repo.commit({})
    repo.git("checkout", "work")
    repo.git("merge", "--no-ff", "--no-commit", "main")
    assert guarded(scan, "--strict", base="HEAD") == (0, {"src/a.py": "still_old"})


def test_a_check_that_selects_no_file_is_a_warning_and_with_strict_a_mistake(repo, scan, tmp_path):
    assert scan("--base", "main", "--strict", ".gitignore").exit_code == 0
    (tmp_path / "tracker.toml").write_text("[check]\nregex = 'old'\nfiles = ['scr/*.py']")
    for arguments in ([], ["--base", "main"]):
        results = scan(*arguments), scan(*arguments, "--strict")
        assert [(one.exit_code, "selects no file" in one.stderr) for one in results] == [(0, True), (2, True)]


def test_a_rule_that_matches_nothing_is_pointed_out_though_the_others_match(scan, tmp_path):
    with (tmp_path / "tracker.toml").open("a") as file:
        file.write('[[check.rules]]\nid = "typo"\npattern = "old(...)"')
    (warning,) = scan().stderr.splitlines()
    assert "typo matches nothing in 2 files" in warning
    assert "$$$ for any number" in warning
    assert scan("src/b.py").stderr == scan("--base", "main").stderr == ""


def test_every_tracker_that_is_named_is_applied(repo, scan, tmp_path):
    second = tmp_path / "second.toml"
    second.write_text("[[check.rules]]\nregex = 'TODO'\n[[check.rules]]\nregex = 'x'\nfiles = ['docs']")
    repo.write({"src/c.py": "old()"})
    assert guarded(scan, "--tracker", second) == (1, {"src/c.py": "new"})
    repo.write({"README": "TODO"})
    result = scan("--base", "main", "--tracker", second, "--json")
    assert listed(result, "tracker") == {"src/c.py": str(tmp_path / "tracker.toml"), "README": str(second)}
    assert f"{second}: Warning: The rule rule-2 applies to no file" in result.stderr


@pytest.mark.parametrize(
    ("before", "after", "worse"),
    [
        (FIXED, FIXED.replace("args.warmup * scale", "args.warmup"), ["warmup_scale"]),
        (FIXED, FIXED.replace("else args.max_train_steps", "else args.max_train_steps * 2"), ["step_mode"]),
        (FIXED + "print(a)\n", FIXED + "\nprint(a, b)\n", ["undefined_name"]),
        (FIXED, FIXED + "def (:", ["syntax_error"]),
        (FIXED, FIXED.replace("args.warmup * scale", "0"), ["warmup_lost"]),
        (
            FIXED,
            training.edit(FIXED, "args.warmup * scale", "w", "scale =", "w = 0; scale ="),
            ["warmup_lost"],
        ),
        (FIXED, FIXED.replace("args.max_train_steps is None", "True"), ["step_mode_lost"]),
        (FIXED, FIXED.replace("args.warmup * scale", "steps // 10 * scale"), []),
        (OLD, FIXED.replace("args.warmup * scale", "args.warmup"), []),
    ],
    ids=[
        "warm-up",
        "step mode",
        "undefined name",
        "syntax",
        "a literal 0",
        "a variable 0",
        "no step mode",
        "a share",
        "an old script fixed in part",
    ],
)
def test_strict_keeps_a_training_script_from_getting_worse(repo, before, after, worse):
    repo.commit({"train.py": before})
    repo.write({"train.py": after})
    strict, lenient = (
        CliRunner().invoke(cli, ["scan", "--base=HEAD", flag]) for flag in ("--strict", "--json")
    )
    assert [note["code"] for note in listed(lenient, "worse")["train.py"]] == worse
    assert (strict.exit_code, lenient.exit_code) == (int(bool(worse)), 0)
    assert strict.stdout.startswith("worse  train.py" if worse else "fixed")
