"""What happened when, and how fast the backlog moves."""

import pytest
from msgspec.structs import replace

from collector.board import changes_since, moves, pace, story, week
from collector.records.code import Change, HistoryPoint, Verdict
from tests.support.boards import altered, board_of, code_of
from tests.support.histories import ALPHA, BETA, comment, on, pull, tracker

OLD, FIXED = Verdict.OLD, Verdict.FIXED


def board_after(*steps, old=10, today=100):
    """Each step is a day, and one file's verdict before and after that day's commit."""
    history, changes = [HistoryPoint(date=on(0), commit="start", old=old, fixed=0)], []
    for day, before, after in steps:
        old += (after is OLD) - (before is OLD)
        shared = {"date": on(day), "commit": f"c{day}"}
        history.append(HistoryPoint(**shared, old=old, fixed=0))
        changes.append(Change(**shared, path=ALPHA, before=before, after=after, pull=day, author=None))
    scenario = tracker(today=today)
    code = code_of(scenario, {ALPHA: "old"}, history=tuple(history), changes=tuple(changes))
    return board_of(scenario, code=code)


def test_the_end_date_follows_the_net_pace():
    speed = pace(board_after((10, OLD, FIXED), (20, OLD, FIXED), (40, None, OLD), (70, OLD, FIXED)))
    assert speed.end == on(500)
    assert [(one.name, one.fixed, one.newly_old) for one in speed.months] == [
        ("2026-01", 2, 0),
        ("2026-02", 0, 1),
        ("2026-03", 1, 0),
        ("2026-04", 0, 0),
    ]
    assert "3 files were fixed (0.9 a month) and 1 became old (0.3 a month)" in speed.text


@pytest.mark.parametrize(
    ("steps", "options", "outlook"),
    [
        ([(10, OLD, FIXED), (20, None, OLD)], {}, "not shrinking"),
        ([(10, OLD, FIXED)], {"today": 500}, "not shrinking"),
        ([(1, OLD, FIXED)], {"today": 2}, "too early"),
        ([], {"today": 0}, "too early"),
        ([(10, OLD, FIXED)], {"old": 1}, "No old file is left"),
        ([(10, OLD, FIXED)], {"old": 10**6}, "over 50 years"),
    ],
)
def test_no_end_date_is_given_where_none_follows(steps, options, outlook):
    speed = pace(board_after(*steps, **options))
    assert (speed.end, outlook in speed.text) == (None, True)


def test_fewer_matches_are_progress_and_half_a_history_has_no_pace():
    board = board_after((10, FIXED, FIXED))
    code = board.tracker.code
    history = tuple(replace(point, match_count=n) for point, n in zip(code.history, (40, 20), strict=True))
    assert pace(altered(board, code=replace(code, history=history))).end == on(200)
    assert pace(altered(board, code=replace(code, history_pending=True))) is None


def test_the_moves_account_for_every_step_of_the_burn_down():
    board = board_after(
        (1, OLD, FIXED), (2, None, FIXED), (3, FIXED, OLD), (4, OLD, None), (5, OLD, Verdict.UNKNOWN)
    )
    assert [(move.way, move.url.partition("project/")[2]) for move in moves(board)] == [
        ("fixed", "pull/1"),
        ("newly old", "pull/3"),
        ("removed", "pull/4"),
        ("no longer judged", "pull/5"),
    ]


def test_the_story_is_in_order_and_the_week_holds_only_its_seven_days():
    board = board_of(
        tracker(
            comment(1, "user-a", f"Can I take {ALPHA}?"),
            comment(2, "maint-a", "@user-a go ahead."),
            pull(5, "user-a", state="merged", closed=6),
        )
    )
    kinds = ["listed", "claimed", "acknowledged", "pull_opened", "pull_merged"]
    assert [event.kind for event in story(board, board.rows[0])] == kinds
    assert [event.text for event in week(board)] == [
        f"#20, for {ALPHA}, merged.",
        f"user-a opened #20 for {ALPHA}.",
    ]


def test_changes_give_a_pull_request_once_and_include_a_claim_going_stale_and_the_closing():
    scenario = tracker(
        comment(1, "user-a", f"I'll take {ALPHA}."), pull(25, "user-b", files=[ALPHA, BETA]), today=30
    )
    board = altered(board_of(scenario), issue={"state": "closed", "closed_at": on(28)})
    assert [(event.kind, event.at, len(event.items)) for event in changes_since(board, on(2))] == [
        ("tracker_closed", on(28), 0),
        ("pull_opened", on(25), 2),
        ("stale", on(22), 1),
    ]
