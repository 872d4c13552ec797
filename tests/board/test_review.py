"""Whether a pull request can be merged, and whose move it is."""

import pytest
from msgspec.structs import replace

from collector.board import action_groups
from collector.board.review import review_pulls
from collector.records.code import Finding, HeadCheck, Match, Note, Verdict
from collector.records.definition import CheckSettings, Definition
from tests.support.boards import altered, board_of, code_of, finding_of
from tests.support.histories import ALPHA, BETA, comment, pull, review, tracker

NEW, HEAD = "src/new.py", "b" * 40
GREEN = {"checks": "passing", "conflicts": False, "head_sha": HEAD}
APPROVAL, REQUEST = review(2, "maint-a", "APPROVED"), review(2, "maint-a", "CHANGES_REQUESTED")


def noted(verdict, code, *, harmless=False, **fields):
    return replace(finding_of(verdict), notes=(Note(code, "A note.", 5, harmless),), **fields)


def matching(number):
    return Finding(verdict=Verdict.OLD, reason="Old.", matches=(Match(3, "rule"),) * number)


def board_with(heads=None, *, today=None, events=(), state=None, base=None, **more):
    """By default, a green pull request fixes alpha, and beta is fixed already."""
    heads = {ALPHA: "fixed"} if heads is None else heads
    scenario = tracker(pull(1, "user-a", **{"files": list(heads), **more}), *events)
    checks = tuple(
        HeadCheck(pull=20, commit=HEAD, path=path, finding=finding_of(verdict), verdict_before=base)
        for path, verdict in heads.items()
    )
    code = code_of(scenario, {ALPHA: "old", BETA: "fixed", **(today or {})}, heads=checks)
    return altered(board_of(scenario, code=code), pull=GREEN | (state or {}))


def kinds(board):
    return [point.kind for point in board.reviews[0].points]


@pytest.mark.parametrize(
    ("heads", "found", "fixes"),
    [
        ({ALPHA: "fixed"}, [], True),
        ({ALPHA: "old"}, ["still_old"], False),
        ({ALPHA: noted("fixed", "warmup_scale", partial=True)}, ["fixes_in_part"], False),
        ({ALPHA: noted("fixed", "stale_warning_check")}, ["note"], True),
        ({ALPHA: noted("fixed", "spare_steps", harmless=True)}, [], True),
        ({ALPHA: noted("fixed", "undefined_name")}, ["breaks_code"], False),
        ({ALPHA: "fixed", BETA: noted("fixed", "warmup_lost")}, ["breaks_code"], True),
        ({ALPHA: noted("fixed", "step_mode_unknown")}, ["could_not_check"], True),
        ({ALPHA: noted("unknown", "syntax_error")}, ["breaks_code"], False),
        ({ALPHA: replace(finding_of("fixed"), crashes=True)}, ["breaks_code"], False),
        ({ALPHA: "unknown"}, ["could_not_check"], False),
        ({ALPHA: "not_applicable"}, ["note"], True),
        ({ALPHA: "fixed", NEW: "old"}, ["adds_old"], True),
        ({ALPHA: "fixed", BETA: "old"}, ["adds_old"], True),
        ({ALPHA: "fixed", NEW: "not_applicable"}, [], True),
    ],
)
def test_every_checked_file_that_it_changes_is_judged(heads, found, fixes):
    board = board_with(heads)
    assert kinds(board) == found
    assert board.reviews[0].ready is (found in ([], ["note"]))
    assert board.reviews[0].fixes == (ALPHA,) * fixes


@pytest.mark.parametrize(("after", "kind"), [(2, "fixes_in_part"), (3, "still_old"), (4, "adds_old")])
def test_matches_say_which_way_an_old_file_goes(after, kind):
    assert kinds(board_with({ALPHA: matching(after)}, today={ALPHA: matching(3)})) == [kind]


def test_a_pull_request_for_one_function_need_not_fix_the_rest_of_its_file():
    board = board_with({ALPHA: matching(1)}, today={ALPHA: matching(3)})
    for owed, ready in ((2, True), (3, False)):
        row = replace(board.rows[0], item=replace(board.rows[0].item, symbol="f"), matches=owed)
        assert review_pulls(board.tracker, [row], board.as_of)[0].ready is ready


def test_a_step_towards_a_folder_is_ready_and_not_sent_back():
    scenario = tracker(pull(1, "user-a"), body="- [ ] `src/`")
    heads = (HeadCheck(pull=20, commit=HEAD, path=ALPHA, finding=finding_of("fixed")),)
    board = board_of(scenario, code=code_of(scenario, {ALPHA: "old", BETA: "old"}, heads=heads))
    assert board.reviews[0].ready
    assert "src has 1 more old file" in board.reviews[0].points[0].text
    assert [action.kind for action in board.actions] == ["review"]


def test_a_branch_that_only_predates_a_fix_is_not_said_to_undo_it():
    assert kinds(board_with({ALPHA: "fixed", BETA: "old"}, base=Verdict.OLD)) == ["could_not_check"]


@pytest.mark.parametrize(
    "unjudged",
    [
        pytest.param({"heads": {}, "files": [ALPHA]}, id="no head"),
        pytest.param({"heads": {}, "files": [NEW]}, id="no head for a new file"),
        pytest.param({"files": [ALPHA, BETA]}, id="one file of two"),
        pytest.param({"state": {"head_sha": "c" * 40}}, id="pushed since"),
        pytest.param({"heads": {}, "state": {"complete": False}}, id="files unread"),
        pytest.param({"state": {"state": "merged"}}, id="merged"),
    ],
)
def test_what_was_not_checked_is_never_ready(unjudged):
    assert kinds(board_with(**unjudged))[0] == "could_not_check"


def test_a_tracker_whose_check_has_not_run_is_not_taken_for_one_without_a_check():
    plain = altered(board_of(tracker(pull(1, "user-a"))), pull=GREEN)
    assert kinds(plain) == ["note"]
    assert kinds(altered(plain, definition=Definition(check=CheckSettings(regex="x")))) == ["could_not_check"]


@pytest.mark.parametrize(
    ("change", "found", "stage"),
    [
        ({}, [], "needs_review"),
        ({"reviews": [APPROVAL]}, ["approved"], "ready_to_merge"),
        ({"reviews": [review(2, "user-b", "APPROVED")]}, ["note"], "needs_review"),
        (
            {
                "reviews": [APPROVAL, review(3, "maint-a", "DISMISSED")],
                "comments": [comment(4, "user-a", "Hi")],
            },
            [],
            "needs_review",
        ),
        ({"reviews": [REQUEST, review(3, "maint-a", "APPROVED")]}, ["approved"], "ready_to_merge"),
        ({"reviews": [APPROVAL, review(3, "maint-a", "COMMENTED")]}, ["approved"], "ready_to_merge"),
        ({"reviews": [REQUEST]}, ["changes_requested"], "waiting_for_author"),
        (
            {"reviews": [REQUEST], "comments": [comment(3, "user-a", "Done.")]},
            ["changes_requested"],
            "needs_review",
        ),
        ({"comments": [comment(3, "maint-a", "Add a test?")]}, ["note"], "waiting_for_author"),
        (
            {"reviews": [APPROVAL], "state": {"conflicts": True}},
            ["conflicts", "approved"],
            "waiting_for_author",
        ),
        ({"state": {"checks": "failing"}}, ["checks_failing"], "waiting_for_author"),
        ({"state": {"checks": "pending"}}, ["checks_pending"], "needs_review"),
        ({"draft": True}, ["draft"], "waiting_for_author"),
        (
            {"reviews": [APPROVAL], "body": "Fixes #7", "today": {BETA: "old"}},
            ["closes_tracker", "approved"],
            "needs_review",
        ),
        ({"events": [pull(2, "user-b", 21)]}, ["duplicate_work"], "needs_review"),
    ],
)
def test_its_state_and_reviews_decide_whose_move_it_is(change, found, stage):
    board = board_with(**change)
    assert (kinds(board), board.reviews[0].stage) == (found, stage)
    assert [group.key for group in action_groups(board) if group.stage and group.actions[0].pull == 20] == [
        stage
    ]


def test_triage_gives_a_pull_request_that_leaves_its_file_old_once_with_the_fix():
    board = board_with({ALPHA: replace(finding_of("old"), fix="Call new().")})
    (action,) = (one for group in action_groups(board) for one in group.actions if one.pull)
    assert (action.stage, action.advice) == ("waiting_for_author", "Ask for changes. Call new().")
    assert board.actions[0].kind == "pull_not_fixing"


@pytest.mark.parametrize(("verdict", "stages"), [("old", ["waiting_for_author"]), ("not_applicable", [])])
def test_a_pull_request_for_no_item_is_in_triage_if_it_does_harm(verdict, stages):
    assert [group.stage for group in action_groups(board_with({NEW: verdict})) if group.stage] == stages


def test_the_trackers_author_can_approve_though_shown_as_a_contributor():
    assert kinds(board_with(reviews=[APPROVAL | {"association": "CONTRIBUTOR"}])) == ["approved"]


@pytest.mark.parametrize(
    "state", [{"checks": None, "conflicts": None, "head_sha": None}, {"conflicts": None}, {"complete": False}]
)
def test_ready_says_what_it_does_not_know(state):
    board = board_with(reviews=[APPROVAL], state=state)
    (one,) = board.reviews
    assert (one.answer, one.points[-1].kind) == ("Ready, as far as is known.", "state_unknown")
    assert one.points[-1].text in board.actions[0].evidence
