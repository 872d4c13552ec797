"""Corrections to a checklist: the right line in the right place, and no other byte."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from collector.chores import body_diff, corrected_body
from collector.chores.checklist import correct, corrections_due
from collector.chores.lines import split_lines
from collector.records.code import Change, Verdict
from tests.support import scenarios
from tests.support.boards import board_of
from tests.support.chores import board_with, comment_of

BLOB = "https://github.com/example/kit/blob/main"


def settled(body, verdicts, **options):
    """The corrected body, which must leave nothing to correct."""
    after = corrected_body(board_with(body, verdicts, **options))
    assert corrections_due(board_with(after, verdicts, **options)) == []
    return after


@pytest.mark.parametrize(
    "endings",
    [("\n", "\n", "\n"), ("\r\n", "\r\n", ""), ("\r", "\r", "\r"), ("\r\n", "\n", "\r")],
    ids=["lf", "crlf-open-end", "cr", "mixed"],
)
def test_ticking_changes_one_character_of_a_line(endings):
    shape = "Do\u2028these\x0c [ ]  {}* [{}]   one.py [ ] \t{}* [{}] two.py{}"
    first, second, third = endings
    after = settled(shape.format(first, " ", second, "X", third), {"one.py": "fixed", "two.py": "old"})
    assert after == shape.format(first, "x", second, " ", third)


def test_a_box_in_a_code_block_is_left_alone():
    example = "```\n- [ ] one.py\n```\n"
    assert settled(example + "- [ ] one.py", {"one.py": "fixed"}) == example + "- [x] one.py"


def test_a_struck_line_is_neither_ticked_nor_unticked():
    body = "- [ ] ~~one.py~~\n- [x] ~~two.py~~\n"
    assert corrected_body(board_with(body, {"one.py": "fixed", "two.py": "old"})) == body


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [ ] rain_model.py (hard)", "- [x] train_model.py (hard)"),
        ("- [ ] `vision/rain_model.py`", "- [x] `vision/train_model.py`"),
        ("- [ ] rain\\_model.py", "- [x] train\\_model.py"),
        (
            f"- [ ] [rain_model.py]({BLOB}/vision/rain_model.py)",
            f"- [x] [train_model.py]({BLOB}/vision/train_model.py)",
        ),
    ],
    ids=["remark", "code", "escaped", "link"],
)
def test_a_misspelt_name_is_corrected_in_its_own_markup(before, after):
    verdicts = {"vision/train_model.py": "fixed", "vision/other.py": "old"}
    assert settled(f"{before}\n- [ ] other.py\n", verdicts) == f"{after}\n- [ ] other.py\n"


def test_a_moved_file_gets_its_path_from_the_root():
    verdicts = {"ex/lab/cats/train.py": "old", "ex/dogs/train.py": "old"}
    moves = [("ex/cats/train.py", "ex/lab/cats/train.py")]
    after = settled("- cats\n  - [ ] train.py\n- dogs\n  - [ ] train.py\n", verdicts, moves=moves, root="ex")
    assert after == "- cats\n  - [ ] lab/cats/train.py\n- dogs\n  - [ ] train.py\n"


def test_a_missing_file_is_struck_out_only_if_it_was_ticked_or_git_saw_it_go():
    present = [f"src/{number}.py" for number in range(5)]
    start = "".join(f"- [ ] {path}\n" for path in present) + "- [ ] src/future.py\n"
    board = board_with(
        f"{start}- [ ] `src/lost.py` (slow)\n- [x] src/ticked.py", dict.fromkeys(present, "old")
    )
    unknown = {"commit": "c", "pull": None, "author": None}
    removal = Change(date=board.as_of, path="src/lost.py", before=Verdict.OLD, after=None, **unknown)
    tracker = replace(board.tracker, code=replace(board.tracker.code, changes=(removal,)))
    corrected = correct(tracker, corrections_due(board))
    assert corrected.after[None] == f"{start}- [ ] ~~`src/lost.py`~~ (slow)\n- [x] ~~src/ticked.py~~"
    assert [one.item.label for one in corrected.left] == ["src/future.py"]


@pytest.mark.parametrize(
    ("marked", "paths"),
    [
        pytest.param(
            "- cats\n    - [ ] a.py @user-a\n      is slow\n+    - [ ] b.py\n- dogs\n    - [ ] a.py\n",
            "cats/a.py cats/b.py dogs/a.py",
            id="under-its-bullet-after-a-wrapped-line",
        ),
        pytest.param(
            "+* ants\n+  * [ ] a.py\n* bees\n  * [ ] a.py\n+  * [ ] sub/b.py\n+* cats/big\n+  * [ ] a.py\n"
            "+  * [ ] b.py\n* dogs\n  * [ ] a.py\n",
            "ants/a.py bees/a.py bees/sub/b.py cats/big/a.py cats/big/b.py dogs/a.py",
            id="new-bullets-in-alphabetical-order",
        ),
        pytest.param(
            "- dogs\n  - [ ] a.py\n- bees\n  - [ ] a.py\n+- ants\n+  - [ ] a.py\n\nThanks!\n",
            "ants/a.py bees/a.py dogs/a.py",
            id="new-bullet-last-in-an-unsorted-list",
        ),
        pytest.param(
            "- cats\n  - [ ] a.py\n- lab\n  - bees\n    - [ ] a.py\n+  - owls\n+    - [ ] a.py\n"
            "+- mice\n+  - [ ] a.py\n",
            "cats/a.py lab/bees/a.py lab/owls/a.py mice/a.py",
            id="nested-bullets",
        ),
        pytest.param(
            f"1. [dogs]({BLOB}/dogs)\n   - [ ] a.py\n+2. [ants]({BLOB}/ants)\n+   - [ ] a.py\n"
            f"+3. [bees]({BLOB}/bees)\n+   - [ ] a.py\n",
            "ants/a.py bees/a.py dogs/a.py",
            id="numbered-and-linked-bullets",
        ),
        pytest.param(
            "### `bees/`\n\n- [ ] `a.py`\n\nA remark.\n\n+### `cats/`\n+\n+- [ ] `a.py`\n+\n"
            "### `dogs/`\n\n- [ ] `a.py`\n+\n+### `owls/`\n+\n+- [ ] `a.py`\n",
            "bees/a.py cats/a.py dogs/a.py owls/a.py",
            id="headings",
        ),
        pytest.param(
            "- [ ] **cats/a.py**\n+- [ ] **cats/b.py**\n- [ ] **dogs/a.py**\n+- [ ] **owls/a.py**\n",
            "cats/a.py cats/b.py dogs/a.py owls/a.py",
            id="flat-paths",
        ),
        pytest.param(
            "1) [ ] cats/a.py\n2) [ ] dogs/a.py\n+3) [ ] cats/b.py\n+4) [ ] dogs/b.py\n",
            "cats/a.py cats/b.py dogs/a.py dogs/b.py",
            id="numbers-are-kept",
        ),
        pytest.param(
            f"- [ ] [a.py]({BLOB}/cats/a.py) WIP @user-a\n+- [ ] [b.py]({BLOB}/cats/b.py)\n",
            "cats/a.py cats/b.py",
            id="links",
        ),
        pytest.param(
            "| No. | File | Done | Owner |\n|--|--|--|--|\n| 1 | cats/a.py | [ ] | @user-a |\n"
            "+| 2 | cats/b.py | [ ] |  |\n",
            "cats/a.py cats/b.py",
            id="table",
        ),
        pytest.param(
            "<details><summary>Pets</summary>\n\n- [ ] cats/a.py\n+- [ ] cats/b.py\n</details>\n",
            "cats/a.py cats/b.py",
            id="details",
        ),
        pytest.param("No list yet.\n+\n+Also to do:\n+\n+- [ ] `cats/a.py`\n", "cats/a.py", id="no-list"),
    ],
)
def test_missing_files_are_added_in_the_style_of_the_list(marked, paths):
    """A line that starts with + is one to be added."""
    lines = marked.splitlines(keepends=True)
    before = "".join(line for line in lines if not line.startswith("+"))
    after = "".join(line.removeprefix("+") for line in lines)
    assert settled(before, dict.fromkeys(paths.split(), "old")) == after


def test_an_added_line_ends_like_the_line_before_it():
    verdicts = dict.fromkeys(["cats/a.py", "cats/b.py", "dogs/a.py", "dogs/b.py"], "old")
    after = settled("Hi\r\n\r\n- [ ] cats/a.py\n- [ ] dogs/a.py", verdicts)
    assert after == "Hi\r\n\r\n- [ ] cats/a.py\n- [ ] cats/b.py\n- [ ] dogs/a.py\r\n- [ ] dogs/b.py"


def test_a_list_continued_in_a_comment_is_corrected_there():
    more = comment_of(5, "maint-a", "The list continues here:\r\n\r\n- dogs\r\n  - [ ] a.py\r\n", "MEMBER")
    verdicts = {"cats/a.py": "old", "dogs/a.py": "fixed", "dogs/b.py": "old"}
    board = board_with("- cats\n  - [ ] a.py\n", verdicts, comments=[more])
    assert correct(board.tracker, corrections_due(board)).after == {
        None: "- cats\n  - [ ] a.py\n",
        5: "The list continues here:\r\n\r\n- dogs\r\n  - [x] a.py\r\n  - [ ] b.py\r\n",
    }


@pytest.mark.parametrize("name", ["@user-a.py", "__init__.py", "a`b.py", "[x](y).py", "<img>.py", "#12.py"])
def test_a_file_name_never_becomes_markup_or_a_mention(name):
    after = corrected_body(board_with("- [ ] cats/a.py\n", {"cats/a.py": "old", f"cats/{name}": "old"}))
    added = MarkdownIt().parseInline(after.removeprefix("- [ ] cats/a.py\n").strip())[0].children
    assert [(token.type, token.content) for token in added] in (
        [("text", "- [ ] "), ("code_inline", f"cats/{name}")],
        [],  # it would not read back, and is left to a person
    )


def test_what_cannot_be_written_is_left_to_a_person_and_the_rest_is_done():
    body = "| File | Owner |\n|--|--|\n| cats/a.py | |\n\n- [ ] cats/b.py\n"
    board = board_with(body, {"cats/a.py": "fixed", "cats/b.py": "fixed", "cats/two\nlines.py": "old"})
    corrected = correct(board.tracker, corrections_due(board))
    assert corrected.after[None] == body.replace("[ ]", "[x]")
    assert {one.item.path for one in corrected.left} == {"cats/a.py", "cats/two\nlines.py"}


@pytest.mark.parametrize("name", scenarios.names())
def test_every_scenario_is_settled_by_one_correction(name):
    scenario = scenarios.load(name)
    board = board_of(scenario)
    corrected = correct(board.tracker, corrections_due(board))
    for holder in (scenario, *scenario["comments"]):
        holder["body"] = corrected.after.get(holder.get("id"), holder["body"])
    again = board_of(scenario)
    assert [row.item.path for row in again.rows] == [row.item.path for row in board.rows]
    assert {one.item.key for one in corrections_due(again)} == {one.item.key for one in corrected.left}


@settings(max_examples=60)
@given(
    files=st.dictionaries(
        st.tuples(
            st.sampled_from(["bees", "cats", "cats/big", "dogs"]), st.sampled_from(["a.py", "train.py"])
        ),
        st.tuples(st.sampled_from(["old", "fixed"]), st.sampled_from([None, " ", "x"])),
        min_size=1,
    ),
    header=st.sampled_from(["- {}", "### {}", None]),
    endings=st.randoms(use_true_random=False),
)
def test_any_list_keeps_its_bytes_and_ends_up_agreeing_with_the_code(files, header, endings):
    lines, group = ["Intro"], None
    for (folder, name), (_, box) in sorted(files.items()):
        if box and header and folder != group:
            lines.append(header.format(group := folder))
        if box:
            lines.append(f"  - [{box}] {name}" if header else f"- [{box}] {folder}/{name}")
    body = "".join(line + endings.choice(["\n", "\r\n"]) for line in lines)
    verdicts = {f"{folder}/{name}": verdict for (folder, name), (verdict, _) in files.items()}

    after = settled(body, verdicts)

    remaining = iter(split_lines(after.replace("[x]", "[ ]")))
    assert all(line in remaining for line in split_lines(body.replace("[x]", "[ ]")))
    listed = {row.item.path: row.item.checked for row in board_with(after, verdicts).rows if row.item.listed}
    expected = {f"{f}/{n}": v == "fixed" for (f, n), (v, box) in files.items() if box or v == "old"}
    assert listed == expected


def test_the_diff_shows_the_changed_lines_without_their_endings():
    assert body_diff("a\r\nb", "a\r\nc") == (
        "--- issue body, now\n+++ issue body, corrected\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
    )
    assert body_diff("a\n", "a\n") == ""
