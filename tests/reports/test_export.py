"""`partof export`: files that say the same as the board, whatever text the tracker holds."""

import csv
import errno
import json
import os
import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from msgspec.structs import replace

from collector.cli import cli
from collector.records.board import ActionKind
from collector.records.code import HistoryPoint
from collector.reports import badge, report, save_reports
from tests.support import scenarios
from tests.support.boards import altered, board_of, write_db
from tests.support.chores import WHEN, board_with, checked, comment_of, pull_of, scenario_of

FILES = ["badge.svg", "items.csv", "report.md", "status.json"]
BODY = "- [x] one.py\n- [x] two.py\n- [ ] three.py\n"
VERDICTS = {"one.py": "fixed", "two.py": "old", "three.py": "old", "four.py": "old"}
HOSTILE = (
    "<img src=x> [a](https://evil.example) ![b](c) | `d` @user-z #12 \x1b[2J </details> www.evil.example"
)


@pytest.fixture
def partof(tmp_path):
    scenario = scenario_of(BODY, files=VERDICTS, pulls=[pull_of(20, "three.py")])
    write_db(tmp_path / "partof.db", scenario, **checked(scenario, VERDICTS))
    shared = ["--db", str(tmp_path / "partof.db"), "--as-of", WHEN]
    return lambda *words: CliRunner().invoke(cli, [*map(str, words), *shared], catch_exceptions=False)


def test_it_writes_four_files_that_agree_with_status(partof, tmp_path):
    folder = tmp_path / "new" / "reports"
    assert partof("export", folder).exit_code == 0
    assert sorted(path.name for path in folder.iterdir()) == FILES
    assert json.loads((folder / "status.json").read_bytes()) == json.loads(partof("status", "--json").stdout)
    rows = csv.DictReader((folder / "items.csv").read_text("utf-8").splitlines())
    assert [row["status"] for row in rows] == ["done", "free", "in_review", "free"]
    assert ElementTree.parse(folder / "badge.svg").find("{*}title").text == "#7: 1 of 4 done"


def test_the_report_sets_the_code_beside_the_checklist_and_lists_the_chores():
    text = report(board_with(BODY, VERDICTS, pulls=[pull_of(20, "three.py")]))
    assert "**1 of 4 items done** (25%)" in text
    assert "still in 3 items.** The checklist shows 1 unticked of 3, and omits 1 old file." in text
    assert re.findall(r"^### (.*) \(1\)", text, re.MULTILINE) == [
        "Needs a review",
        "Ticked, but still old",
        "Old, and missing from the checklist",
    ]
    assert "(https://github.com/example/kit/pull/20)" in text.partition("## Who has what")[2]


def test_the_wording_to_copy_holds_no_invisible_character():
    text = report(board_with(BODY, VERDICTS, pulls=[pull_of(20, "three.py", "Fixes #7")]))
    assert "reword its description to `Part of #7`" in text


def test_unlisted_files_count_in_the_group_of_their_listed_neighbours():
    verdicts = {"ex/cats/a.py": "fixed", "ex/cats/b.py": "old", "ex/dogs/a.py": "old"}
    text = report(board_with("- cats\n  - [x] a.py\n- dogs\n  - [ ] a.py", verdicts, root="ex"))
    assert re.findall(r"^\| (\w+) \| `.*` (.*) \|$", text, re.M) == [("cats", "1 of 2"), ("dogs", "0 of 1")]


def test_the_burn_down_keeps_its_first_and_last_point():
    board = board_with(BODY, VERDICTS)
    start = board.as_of.replace(year=2020)
    history = [
        HistoryPoint(
            date=start.replace(year=2020 + n // 12, month=n % 12 + 1), commit="c", old=90 - n, fixed=n
        )
        for n in range(60)
    ]
    tracker = replace(board.tracker, code=replace(board.tracker.code, history=tuple(history)))
    points = re.findall(
        r"^\| (20\d\d-\d\d)-01 \|.* (\d+) \| \d+ \|$", report(replace(board, tracker=tracker)), re.M
    )
    assert (points[0], points[-1]) == (("2020-01", "90"), ("2024-12", "31"))
    assert len(points) <= 13


def test_a_tracker_without_a_check_says_nothing_of_old_code():
    board = board_of(scenarios.load("diffusers-8384"))
    text = report(board)
    assert "items done**" in text
    assert "old pattern" not in text


def test_an_issue_without_a_checklist_says_so():
    board = board_of(scenario_of("Only prose."))
    assert "This issue has no checklist." in report(board)
    assert ">no checklist<" in badge(board)


def test_hostile_text_stays_text():
    path = f"src/{HOSTILE.replace('/', '')}.py"
    scenario = scenario_of(
        "- [ ] one.py\n- [ ] two.py",
        title=HOSTILE,
        comments=[comment_of(1, "user-a", f"I'll take this one! {HOSTILE}")],
        pulls=[pull_of(20, path, title=HOSTILE)],
    )
    board = board_of(scenario, **checked(scenario, {"one.py": "old", "two.py": "old", path: "old"}))
    text = report(board)
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    spans = [span for block in blocks for span in block.children or ()]
    assert text.count("img src") >= 3
    assert not {"html_inline", "image"} & {span.type for span in spans}
    assert all(
        s.attrs["href"].startswith("https://github.com/example/kit/") for s in spans if s.type == "link_open"
    )
    assert not any("evil" in block.content for block in blocks if block.type == "html_block")
    assert not re.search(r"@\w|#\d|\x1b|www\.|://", "".join(s.content for s in spans if s.type == "text"))
    assert "evil" not in badge(board)


def test_the_report_of_a_huge_tracker_fits_a_job_summary():
    board = board_with(BODY, VERDICTS)
    action = replace(
        board.actions[0],
        kind=ActionKind.FIX_ITEM,
        evidence="字" * 800,
        url=f"https://github.com/{'字' * 200}",
    )
    text = report(replace(board, actions=(action,) * 301))
    assert len(text.encode()) < 2**20
    assert "more are not shown" in text


def test_each_patch_is_a_linked_file_and_only_our_outdated_ones_are_removed(tmp_path):
    paths = ["a/b.py", "a-b.py", "A/b.py", "../../up.py", "src/[id] (é).py"]
    board = board_with("- [ ] a/b.py\n", dict.fromkeys(paths, "old"))

    def export(patched):
        code = board.tracker.code
        files = tuple(replace(f, patch=f"{f.path}\r\n" if f.path in patched else None) for f in code.files)
        save_reports(altered(board, code=replace(code, files=files)), tmp_path)
        links = re.findall(r"\]\((patches/[^)]+)\)", (tmp_path / "report.md").read_text("utf-8"))
        assert sorted((tmp_path / link).read_bytes().decode() for link in links) == sorted(
            f"{p}\r\n" for p in patched
        )
        return {link.lower() for link in links}

    assert len(export(paths)) == len(paths)
    (tmp_path / "patches" / "mine.patch").write_text("mine")
    (kept,) = export(["a/b.py"])
    assert {f"patches/{path.name}" for path in (tmp_path / "patches").iterdir()} == {
        kept,
        "patches/mine.patch",
    }


def test_an_item_for_one_function_is_not_given_the_patch_of_its_whole_file():
    board = board_with("- [ ] a.py\n", {"a.py": "old"})
    code, (row,) = board.tracker.code, board.rows
    board = altered(board, code=replace(code, files=(replace(code.files[0], patch="diff"),)))
    assert "[patch]" in report(board)
    assert "[patch]" not in report(replace(board, rows=(replace(row, item=replace(row.item, symbol="f")),)))


def test_a_full_disk_leaves_the_former_files_whole(partof, tmp_path, monkeypatch):
    folder = tmp_path / "reports"
    folder.mkdir()
    for name in FILES:
        (folder / name).write_text("former")
    room = iter(range(2))

    def fsync(_descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    result = partof("export", folder)
    assert (result.exit_code, "is full" in result.stderr) == (3, True)
    assert {path.name: path.read_text() for path in folder.iterdir()} == dict.fromkeys(FILES, "former")


@pytest.mark.parametrize("folder", ["partof.db", "partof.db/below", "taken"])
def test_a_place_that_cannot_hold_the_files_is_a_mistake_in_the_call(partof, tmp_path, folder):
    (tmp_path / "taken" / "badge.svg").mkdir(parents=True)
    result = partof("export", tmp_path / folder)
    assert (result.exit_code, folder in result.stderr) == (2, True)
    assert [path.name for path in (tmp_path / "taken").iterdir()] == ["badge.svg"]


def test_with_nothing_stored_it_creates_nothing(partof, tmp_path):
    result = partof("export", tmp_path / "reports", "example/other#1")
    assert (result.exit_code, "partof refresh" in result.stderr) == (2, True)
    assert not (tmp_path / "reports").exists()
