"""The status comment, and which pull requests get the bypass label."""

import re

from msgspec.structs import replace

from collector.chores.labels import pulls_to_label
from collector.chores.status_comment import SIZE_LIMIT, status_comment
from collector.records.definition import AutoClose
from tests.support import scenarios
from tests.support.boards import board_of
from tests.support.chores import board_with, comment_of, pull_of

POLICY = AutoClose(bypass_label="keep-open")
BY_BOT = {"state": "closed", "closed_by": "github-actions[bot]", "closed_at": "2026-02-27T00:00:00Z"}


def test_the_status_comment_says_who_has_what_and_mentions_nobody():
    verdicts = {"one.py": "fixed", "two.py": "old", "three.py": "old", "four.py": "old", "@user-z.py": "old"}
    board = board_with(
        "- [x] one.py\n- [ ] two.py\n- [ ] three.py\n- [ ] four.py\n",
        verdicts,
        comments=[comment_of(1, "user-a", "I'll take three.py")],
        pulls=[pull_of(20, "two.py")],
    )
    text = status_comment(board)
    assert "**1 of 5 items done.** The old pattern is still in 4." in text
    assert "**In review** (1)\n\n- two.py: #20 by user-20\n" in text
    assert "**Claimed** (1)\n\n- three.py: user-a\n" in text
    assert "**Free to take** (1)\n\n- four.py\n" in text
    assert "user-z.py: not on the checklist" in text
    assert not re.search(r"@\w", text)


def test_the_status_comment_is_never_read_as_a_claim_or_a_checklist():
    scenario = scenarios.load("diffusers-8384")
    board = board_of(scenario)
    ours = comment_of(10**11, scenario["author"], status_comment(board), "MEMBER")
    scenario["comments"].append(ours | {"created_at": scenario["as_of"]})
    assert board_of(scenario).tracker.reading == board.tracker.reading


def test_the_status_comment_fits_however_long_the_list_is():
    board = board_with("- [ ] one.py\n", {"one.py": "old"})
    row = board.rows[0]
    rows = [replace(row, item=replace(row.item, claim_name="*" * 300, listed=n < 1000)) for n in range(2000)]
    text = status_comment(replace(board, rows=tuple(rows)))
    assert len(text) <= SIZE_LIMIT
    assert re.search(r"and \d+ more", text)


def test_the_label_goes_to_what_the_bot_would_close_now_reworded_or_reopened():
    pulls = [
        pull_of(20, "one.py"),
        pull_of(21, "one.py", "Fixes #7"),
        pull_of(22, "one.py", **BY_BOT),
        pull_of(30, "done.py", **BY_BOT),
        pull_of(31, "one.py", labels=["keep-open"]),
        pull_of(32, "one.py", draft=True),
        pull_of(33, "one.py", author="maint-a", association="MEMBER"),
        pull_of(34, "one.py", repo="someone/kit", body="Part of example/kit#7"),
        pull_of(35, "README.md", "Unrelated to #7"),
        pull_of(36, "one.py", **BY_BOT | {"closed_by": "user-36"}),
    ]
    body, verdicts = (
        "- [ ] one.py\n- [ ] two.py\n- [x] done.py",
        {"one.py": "old", "two.py": "old", "done.py": "fixed"},
    )
    assert [
        one.number for one in pulls_to_label(board_with(body, verdicts, pulls=pulls, auto_close=POLICY))
    ] == [20, 21, 22]
    assert pulls_to_label(board_with(body, verdicts, pulls=pulls, auto_close=AutoClose())) == []
