"""An item's status after a short dated history."""

import pytest

from collector.board import summary
from collector.records.code import Change, Finding, HeadCheck, Verdict
from collector.records.definition import AutoClose, Definition
from collector.records.reading import STATUS_MARKER
from tests.support.boards import board_of, code_of, finding_of
from tests.support.histories import ALPHA, BETA, BOT, comment, on, pull, tracker

CLAIM = f"I'll take {ALPHA}."
MERGED = pull(1, "user-a", state="merged", closed=2)


def alpha(scenario, verdict=None, **options):
    code = code_of(scenario, {ALPHA: verdict} if verdict else None)
    return board_of(scenario, code=code, **options).rows[0]


@pytest.mark.parametrize(
    ("box", "events", "verdict", "status"),
    [
        pytest.param(f"[ ] {ALPHA}", [], "fixed", "done", id="fixed code beats an empty box"),
        pytest.param(f"[ ] {ALPHA}", [], "not_applicable", "done", id="nothing to fix"),
        pytest.param(f"[x] {ALPHA}", [MERGED], "old", "free", id="old code beats the box and the merge"),
        pytest.param(f"[x] {ALPHA}", [], "unknown", "done", id="the box decides when the code cannot"),
        pytest.param(f"[ ] {ALPHA}", [], "unknown", "free", id="unknown is not done"),
        pytest.param(f"[ ] ~~{ALPHA}~~", [], None, "done", id="struck out"),
        pytest.param(f"[ ] {ALPHA}", [MERGED], None, "done", id="merged"),
        pytest.param(
            f"[ ] {ALPHA}", [pull(1, "user-a", state="closed", closed=2)], None, "free", id="closed"
        ),
        pytest.param(f"[ ] {ALPHA}", [pull(1, "user-a", draft=True)], "old", "in_review", id="a draft"),
        pytest.param(f"[ ] {ALPHA}", [comment(1, "user-a", CLAIM)], "old", "claimed", id="claimed"),
        pytest.param(
            f"[ ] {ALPHA}",
            [comment(1, "user-a", CLAIM), pull(2, "user-b")],
            "old",
            "in_review",
            id="outranked",
        ),
    ],
)
def test_the_first_rule_that_holds_gives_the_status(box, events, verdict, status):
    row = alpha(tracker(*events, body=f"- {box}\n"), verdict)
    assert row.status == status
    assert row.reason.endswith(".")
    assert row.url.startswith("https://github.com/example/project/")


@pytest.mark.parametrize(
    ("later", "today", "status"),
    [
        pytest.param([], 22, "claimed", id="day 21"),
        pytest.param([], 23, "stale", id="day 22"),
        pytest.param(
            [comment(15, "user-a", "The tests are slow.")], 30, "claimed", id="active on the tracker"
        ),
        pytest.param([comment(15, "user-a", STATUS_MARKER)], 30, "stale", id="partof's comment is no sign"),
        pytest.param([comment(15, "user-b", "The tests are slow.")], 30, "stale", id="someone else active"),
        pytest.param([pull(15, "user-a", state="closed", closed=16)], 30, "claimed", id="active on a pull"),
        pytest.param(
            [pull(15, "user-a", state="closed", closed=16, files=[BETA])], 30, "stale", id="on another item's"
        ),
    ],
)
def test_a_claim_goes_stale_when_its_owner_is_quiet(later, today, status):
    row = alpha(tracker(comment(1, "user-a", CLAIM), *later, today=today))
    assert row.status == status
    assert [held.stale for held in row.claims] == [status == "stale"]


def test_the_definition_sets_how_long_a_claim_lives():
    assert alpha(tracker(comment(1, "user-a", CLAIM)), definition=Definition(claim_days=3)).status == "stale"


def test_a_claim_that_waits_for_an_answer_stays_fresh_until_it_has_one():
    asked = comment(1, "user-a", f"Can I take {ALPHA}?")
    answered = comment(100, "maint-a", "@user-a yes, go ahead.")
    assert alpha(tracker(asked, today=99)).status == "claimed"
    assert alpha(tracker(asked, answered, today=110)).status == "stale"
    thanks = comment(101, "user-a", "Thanks!")
    assert alpha(tracker(asked, answered, thanks, today=110)).claims[0].expires == on(122)


@pytest.mark.parametrize(("today", "status"), [(30, "claimed"), (40, "free")])
def test_an_item_stays_claimed_for_a_while_after_the_bot_closes_its_pull_request(today, status):
    notes = [comment(2, BOT, "It will be automatically closed."), comment(12, BOT, "Closing.")]
    scenario = tracker(pull(1, "user-a", state="closed", closed=12, comments=notes), today=today)
    assert alpha(scenario, definition=Definition(auto_close=AutoClose())).status == status


def test_a_fix_that_only_git_knows_is_credited():
    scenario = tracker()
    fix = Change(
        date=on(-3),
        commit="a" * 40,
        path=ALPHA,
        before=Verdict.OLD,
        after=Verdict.FIXED,
        pull=5,
        author="user-a",
    )
    row = board_of(scenario, code=code_of(scenario, {ALPHA: "fixed"}, changes=(fix,))).rows[0]
    assert [(one.name, one.state, one.author) for one in row.pulls] == [("#5", "merged", "user-a")]
    assert row.url == "https://github.com/example/project/pull/5"


@pytest.mark.parametrize(
    ("finding", "outcome"),
    [
        (finding_of("fixed"), "fixes it"),
        (finding_of("old"), "still old"),
        (Finding(verdict=Verdict.FIXED, reason="They agree.", partial=True), "fixes it in part"),
        (None, None),
    ],
)
def test_an_open_pull_request_is_judged_at_its_head(finding, outcome):
    scenario = tracker(pull(1, "user-a"))
    heads = (HeadCheck(pull=20, commit="b" * 40, path=ALPHA, finding=finding),) if finding else ()
    row = board_of(scenario, code=code_of(scenario, {ALPHA: "old"}, heads=heads)).rows[0]
    assert row.pulls[0].outcome == outcome


def test_a_folder_is_as_old_as_its_oldest_file():
    scenario = tracker(body="- [x] src/\n")
    row = board_of(scenario, code=code_of(scenario, {ALPHA: "fixed", BETA: "old"})).rows[0]
    assert (row.status, row.verdict, row.file.path) == ("free", "old", BETA)


def test_the_summary_sets_the_code_beside_the_checklist():
    scenario = tracker(body=f"- [ ] {ALPHA}\n")
    totals = summary(
        board_of(scenario, code=code_of(scenario, {ALPHA: "fixed", BETA: "old", "src/c.py": "old"}))
    )
    assert (totals.total, totals.old, totals.old_unlisted, totals.unticked, totals.done) == (3, 2, 2, 1, 1)


def test_a_parent_is_as_far_on_as_the_least_advanced_item_under_it():
    body = f"- [ ] Port\n  - [ ] Core\n    - [x] {ALPHA}\n  - [ ] {BETA}\n- [ ] Announce it\n"
    board = board_of(tracker(pull(1, "user-a", files=[BETA]), body=body))
    assert [row.status for row in board.rows] == ["in_review", "done", "done", "in_review", "free"]
    assert board.rows[0].reason == "It groups 2 items: 1 done, 1 in review."
    assert [action.kind for action in board.actions] == ["review"]
