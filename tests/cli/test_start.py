"""From a pattern to a tracker's body: `partof init` without an issue, and `partof draft`."""

import pytest
from click.testing import CliRunner

from collector.cli import cli
from collector.definition import load_check
from collector.records.code import Finding, Match, Verdict
from collector.records.definition import CheckSettings, Definition
from collector.scan import Script
from collector.scan.draft import MAX_BODY, draft
from tests.support.repos import Repo
from tests.support.threads import read

ODD = [
    "setup.py",
    "src/__init__.py",
    "src/a/__init__.py",
    "src/a/setup.py",
    "src/a b/two words (copy).py",
    "src/[id]/@octocat #12.py",
    "src/tick`s/a|b*c~~d~~.py",
    "src/src/译.py",
    ".github/-x.py",
    "bin/tool",
    "Makefile",
]


def partof(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def drafted(paths, **keys):
    finding = Finding(verdict=Verdict.OLD, reason="", matches=(Match(1, "a"), Match(2, "a")))
    scripts = [Script(path=path, repo_path=path, finding=finding, named=False) for path in paths]
    definition = Definition(
        check=CheckSettings(regex="old", fix="- [ ] Call `new`, as in lib/new.py."), **keys
    )
    body = draft(scripts, definition, definition.check)
    return body, read(body, files=[*paths, "lib/new.py"], definition=definition).items


@pytest.fixture
def repo(tmp_path, monkeypatch):
    repo = Repo(tmp_path / "widgets")
    repo.write({"a.py": "old(1)", "src/b.py": "old(1)\nold(2)", "src/c.py": "new(1)"})
    monkeypatch.chdir(repo.path)
    return repo


def test_a_pattern_becomes_a_definition_a_scan_and_a_checklist(repo, monkeypatch):
    assert partof("init", "--pattern", "old($A)", "--files", "**/*.py").stdout == "partof.toml\n"
    assert "2 old (3 matches)" in partof("scan", "--tracker", "partof.toml").stdout
    monkeypatch.chdir("src")
    body = partof("draft", "../partof.toml").stdout
    assert "### `src/` (1 file, 2 matches)\n\n- [ ] `src/b.py` (2 matches)\n" in body
    assert [item.path for item in read(body, files=["a.py", "src/b.py"]).items] == ["a.py", "src/b.py"]


@pytest.mark.parametrize("text", [r"old\(", 'it\'s "old"\\b', "old\n译"])
def test_init_writes_an_expression_as_it_was_given_and_does_not_match_itself(repo, text):
    partof("init", "acme/widgets#1", "--regex", f"{text}|old")
    assert load_check("widgets-1.toml").check.regex == f"{text}|old"
    assert "widgets-1.toml" not in partof("scan", "--tracker", "widgets-1.toml").stdout


def test_init_writes_nothing_after_a_mistake(repo):
    result = partof("init", "--pattern", "old(", "--language", "python")
    assert (result.exit_code, (repo.path / "partof.toml").exists()) == (2, False)


def test_there_is_no_draft_of_nothing(repo):
    partof("init", "--regex", "absent")
    result = partof("draft", "partof.toml")
    assert (result.exit_code, result.stdout) == (2, "")


@pytest.mark.parametrize("root", ["", "src"])
def test_a_draft_is_read_back_item_for_item(root):
    _, items = drafted(ODD, root=root)
    assert sorted(item.path or item.label for item in items) == sorted(ODD)


def test_past_githubs_limit_a_draft_lists_the_deepest_folders_that_fit():
    paths = [f"src/part{part}/a_rather_long_name_{number}.py" for part in range(40) for number in range(40)]
    body, items = drafted([*paths, "src/main.py"])
    assert len(body.replace("\n", "\r\n")) <= MAX_BODY
    assert "- [ ] `src/part7/` (40 files, 80 matches)" in body
    assert {item.path.rstrip("/") for item in items} == {"src/main.py", *(f"src/part{n}" for n in range(40))}


def test_a_draft_says_how_to_claim_and_how_to_word_a_pull_request():
    assert "Wait for a maintainer" in drafted(["a.py"])[0]
    body, _ = drafted(["a.py"], claims_need_approval=False, issue="acme/widgets#7")
    assert ("Wait for" in body, "`Part of #7`" in body) == (False, True)
