"""Which file each line means, and the files that no line lists."""

from datetime import UTC, datetime

import pytest

from collector.records.code import Change, CheckedFile, Code, Finding, Verdict
from collector.records.definition import Definition
from tests.support.threads import covered, holders, read

NOW = datetime(2025, 1, 1, tzinfo=UTC)
FILES = (
    "examples/a/train.py",
    "examples/a/train_lora.py",
    "examples/a/train_v1.py",
    "examples/b/train.py",
    "examples/old/c/prior.py",
    "examples/old/b/train.py",
    "examples/renamed/fit.py",
    "train.py",
)
LIST = "- a\n  - [ ] train.py\n- b\n  - [ ] train.py\n"


def code(checked=(), **more):
    files = tuple(
        CheckedFile(path=path, blob="0", finding=Finding(verdict=Verdict.OLD, reason="", relevant=relevant))
        for path, relevant in checked
    )
    return Code(commit="0", committed_at=NOW, paths=FILES, files=files, **more)


@pytest.mark.parametrize("root", ["examples", ""])
@pytest.mark.parametrize(
    ("lines", "path", "problem"),
    [
        ("- a\n  - [ ] train_lora.py", "examples/a/train_lora.py", None),
        ("- [ ] a/train_lora.py", "examples/a/train_lora.py", None),
        ("- [ ] `examples/old/b/train.py`", "examples/old/b/train.py", None),
        ("- b\n  - [ ] examples/old/c/prior.py", "examples/old/c/prior.py", None),
        ("- old\n  - b/\n    - [ ] train.py", "examples/old/b/train.py", None),
        ("- [ ] train_lora.py", "examples/a/train_lora.py", None),
        ("- [ ] old/c/", "examples/old/c", None),
        ("- [ ] [it](https://github.com/example/project/blob/main/train.py)", "train.py", None),
        ("- a\n  - [ ] rain_lora.py", "examples/a/train_lora.py", "misspelt"),
        ("- renamed\n  - [ ] fti.py", "examples/renamed/fit.py", "misspelt"),
        ("- renamd\n  - [ ] fit.py", "examples/renamed/fit.py", "misspelt"),
        ("- d\n  - [ ] learn.py", "examples/renamed/fit.py", "moved"),
        ("- c\n  - [ ] prior.py", "examples/old/c/prior.py", "moved"),
        ("- a\n  - [ ] train_v2.py", None, "gone"),
        ("- a\n  - [ ] ~~deleted.py~~", None, None),
    ],
)
def test_a_line_is_resolved_to_its_file(lines, path, problem, root):
    moves = (
        ("examples/c/prior.py", "examples/old/c/prior.py"),
        ("examples/d/learn.py", "examples/renamed/fit.py"),
    )
    items = read(LIST + lines, code=code(moves=moves), definition=Definition(root=root)).items
    assert [item.path for item in items[:2]] == ["examples/a/train.py", "examples/b/train.py"]
    assert (items[2].path, items[2].problem) == (path, problem)


def test_a_list_of_files_to_write_has_no_problems():
    items = read("- [ ] docs/es/a.py\n- [ ] docs/es/b.py", code=code()).items
    assert [item.problem for item in items] == [None, None]


def test_correcting_or_listing_a_file_keeps_its_key():
    checked = code([("examples/a/train_lora.py", True)])
    bodies = [LIST, LIST + "- a\n  - [ ] rain_lora.py", LIST + "- [ ] examples/a/train_lora.py"]
    assert {read(body, code=checked).items[2].key for body in bodies} == {"examples/a/train_lora.py"}


def test_relevant_files_outside_every_listed_file_and_folder_are_unlisted_items():
    checked = code([(path, path != "train.py") for path in FILES])
    reading = read(LIST + "- [ ] examples/old/", ["user-a: Taking train_lora.py"], code=checked)
    unlisted = [item for item in reading.items if not item.listed]
    assert [(item.label, item.group, item.checked) for item in unlisted] == [
        ("train_lora.py", "examples/a", None),
        ("train_v1.py", "examples/a", None),
        ("fit.py", "examples/renamed", None),
    ]
    assert holders(reading) == {"examples/a/train_lora.py": {"user-a"}}


def test_an_issue_without_a_checklist_still_has_the_checked_files():
    assert [item.path for item in read("No list.", code=code([("train.py", True)])).items] == ["train.py"]


@pytest.mark.parametrize(
    ("comment", "path"),
    [
        ("Taking b/train.py", "examples/b/train.py"),
        ("Taking old/b/train.py", "examples/old/b/train.py"),
        ("Taking project/examples/b/train.py", "examples/b/train.py"),
        ("Taking https://github.com/example/project/blob/main/examples/b/train.py#L4", "examples/b/train.py"),
        ("Taking examples\\b\\train.py", "examples/b/train.py"),
        ("Taking train.py under old", "examples/old/b/train.py"),
        ("Taking train.py", None),
    ],
)
def test_a_claim_on_a_shared_file_name_needs_its_folder(comment, path):
    reading = read(LIST, [f"user-a: {comment}"], code=code([("examples/old/b/train.py", True)]))
    assert holders(reading) == ({path: {"user-a"}} if path else {})
    assert len(reading.unplaced) == (path is None)


def test_without_the_code_paths_come_from_the_root_or_from_pull_requests():
    expected = ["examples/a/train.py", "examples/b/train.py"]
    assert [item.path for item in read(LIST, definition=Definition(root="examples")).items] == expected
    assert [item.path for item in read(LIST, pulls=[{"files": expected[:1]}]).items] == expected


def test_a_pull_request_from_before_a_move_covers_the_moved_file():
    moved = code(moves=(("examples/c/prior.py", "examples/old/c/prior.py"),))
    reading = read("- [ ] examples/c/prior.py", pulls=[{"files": ["examples/c/prior.py"]}], code=moved)
    assert covered(reading) == {"examples/old/c/prior.py": {10}}


def test_history_credits_only_a_pull_request_that_turned_old_to_fixed():
    steps = [(Verdict.OLD, Verdict.FIXED, 7), (None, Verdict.FIXED, 8), (Verdict.OLD, Verdict.FIXED, None)]
    steps += [(Verdict.FIXED, Verdict.OLD, 9)]
    changes = tuple(
        Change(
            date=NOW,
            commit="0",
            path="examples/a/train.py",
            before=before,
            after=after,
            pull=pull,
            author=None,
        )
        for before, after, pull in steps
    )
    covers = read(LIST, code=code(changes=changes)).covers
    assert [(cover.item, cover.pull.number, cover.how) for cover in covers] == [
        ("examples/a/train.py", 7, "history")
    ]
