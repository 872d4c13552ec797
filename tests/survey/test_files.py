"""Which files are checked, and how their names and contents are handled."""

import os
import sys

import msgspec
import pytest

from collector.records.code import Code
from collector.records.definition import CheckSettings, Definition
from collector.repo import MAX_BLOB_BYTES
from collector.survey.renames import pair_renames
from collector.survey.scope import Scope
from tests.support.surveys import pull_of, script

PATHS = ["a.py", "src/a.py", "src/x/b.py", "src/x/b.ts", "src/[id]/c.tsx", "src/logo.png", "srcs/a.py"]


@pytest.mark.parametrize(
    ("root", "settings", "expected"),
    [
        ("", {"files": ("src/**/*.py",)}, ["src/a.py", "src/x/b.py"]),
        ("", {"files": ("*.py", "src/?/*.ts")}, ["a.py", "src/x/b.ts"]),
        ("", {"files": ("**/*.{ts,tsx}",)}, ["src/x/b.ts", "src/[id]/c.tsx"]),
        ("", {"files": ("src/[id]/*", "src/[a-c].py")}, ["src/a.py", "src/[id]/c.tsx"]),
        ("", {"files": ("./src/",), "exclude": ("src/x",), "kind": "scheduler"}, ["src/a.py"]),
        ("src", {"language": "python"}, ["src/a.py", "src/x/b.py"]),
        ("src", {}, ["src/a.py", "src/x/b.py", "src/x/b.ts", "src/[id]/c.tsx"]),
        ("", {"files": ("src\\**\\*.py ",), "exclude": (".\\src\\x",)}, ["src/a.py"]),
        ("", {"files": ("**/*.py", "!src"), "exclude": ("**/a.py", "!srcs/*")}, ["srcs/a.py"]),
        ("", {"files": ("[z-a](",)}, []),
    ],
)
def test_the_definition_chooses_the_files(root, settings, expected):
    scope = Scope(Definition(root=root, check=CheckSettings(regex="old", **settings)))
    assert [path for path in PATHS if path in scope] == expected


def test_a_definition_that_matches_nothing_is_pointed_out(survey):
    survey(definition=Definition(check=CheckSettings(regex="old", files=("*.py",))))
    assert any("The check selects no file" in message for message in survey.messages)
    survey(definition=Definition(check=CheckSettings(regex="odl")))
    assert survey.messages[-1].startswith("Warning: the check found nothing in 3 files")


def test_hostile_file_names_stay_names(repo, cloned):
    names = ["src/--all.py", "src/line\nbreak.py", "src/:(glob)*.py", "src/$(true) \x1b[2J.py", "src/译.py"]
    if sys.platform == "linux":  # Other systems refuse a name that is not UTF-8.
        names.append(os.fsdecode(b"src/\xff.py"))
    repo.commit({name: script(f"n{index}") for index, name in enumerate(names)})
    repo.pull(7, dict.fromkeys(names[:5], ""))
    code = cloned(pulls=[pull_of(7, [*names[:5], "../src/a.py"])])
    assert {file.path for file in code.files} >= {name.replace("\udcff", "\\xff") for name in names}
    assert [head.path for head in code.heads] == sorted(names[:5])
    assert len(code.changes) == len(names)
    assert msgspec.json.decode(msgspec.json.encode(code), type=Code) == code


def test_links_are_not_followed_and_huge_files_are_not_loaded(repo, survey):
    (repo.path / "src/link.py").symlink_to("a.py")
    repo.commit({"src/huge.py": b"old()".ljust(MAX_BLOB_BYTES + 1)})
    code = survey()
    verdicts = {file.path: file.finding.verdict for file in code.files}
    assert "src/link.py" in set(code.paths) - verdicts.keys()
    assert verdicts["src/huge.py"] == "unknown"


def paired(removed, added):
    """Each content stands for its own blob id."""
    return pair_renames(removed, added, lambda blobs: [(blob, blob.encode()) for blob in blobs])


def test_equal_files_are_paired_by_their_names():
    removed = {"a/x/init.py": "", "a/y/init.py": ""}
    added = {"b/w/init.py": "", "b/y/init.py": "", "c/x/init.py": ""}
    assert paired(removed, added) == {"c/x/init.py": "a/x/init.py", "b/y/init.py": "a/y/init.py"}


def test_a_file_is_paired_once_and_only_with_one_like_it():
    removed = {"a.py": script("a"), "b.py": script("b")}
    added = {"copy.py": script("a", "old(1)"), "x/a.py": script("a", "new(1)"), "x/b.py": script("other")}
    assert paired(removed, added) == {"x/a.py": "a.py"}


def test_a_move_of_thousands_of_edited_files_is_followed():
    removed = {f"old/{number}/main.js": script(f"n{number}") for number in range(2000)}
    added = {f"new/{number}/main.ts": script(f"n{number}", "new()") for number in range(2000)}
    assert paired(removed, added) == dict(zip(added, removed, strict=True))
