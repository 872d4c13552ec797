"""What a maintainer is told to do after a short dated history."""

import pytest

from collector.board import action_groups
from collector.chores.labels import pulls_to_label
from collector.records.code import HeadCheck
from collector.records.definition import AutoClose, Definition
from collector.records.thread import Ref
from tests.support.boards import altered, board_of, code_of, finding_of
from tests.support.histories import ALPHA, BETA, BOT, comment, on, pull, review, tracker
from tests.support.scenarios import load

POLICY = AutoClose(
    notice="<!-- notice -->", scan_days=30, bypass_label="keep", exempt_checkboxes=("I own it",)
)
TRACKER = (Ref("example/project", 7),)
NOTICE = comment(3, BOT, "<!-- notice --> Link an issue.")


def actions(scenario, kind, verdicts=None, maintainers=(), **code):
    definition = Definition(auto_close=POLICY, maintainers=maintainers)
    board = board_of(scenario, definition=definition, code=code_of(scenario, verdicts, **code))
    return [action for action in board.actions if action.kind == kind]


def test_a_closing_keyword_is_reported_with_the_label_before_the_rewording():
    (action,) = actions(tracker(pull(1, "user-a", body="Fixes #7")), "closes_tracker")
    assert action.pull == 20
    assert action.text.index("keep label") < action.text.index("Part of #7")


@pytest.mark.parametrize(
    ("how", "advised"),
    [
        ({}, {"description"}),
        ({"linked_by_hand": TRACKER}, {"sidebar"}),
        ({"closes_by_commit": TRACKER}, {"description", "commit message"}),
        ({"closes_by_commit": TRACKER, "closes_only_by_commit": TRACKER}, {"commit message"}),
    ],
)
def test_the_advice_undoes_whatever_would_close_the_tracker(how, advised):
    action = altered(board_of(tracker(pull(1, "user-a"))), pull={"closes": TRACKER, **how}).actions[0]
    assert action.kind == "closes_tracker"
    assert {word for word in ("description", "sidebar", "commit message") if word in action.advice} == advised


def test_a_keyword_in_a_commit_message_does_not_hide_the_bots_deadline():
    board = board_of(tracker(pull(1, "user-a", comments=[NOTICE])), definition=Definition(auto_close=POLICY))
    by_commit = dict.fromkeys(("closes", "closes_by_commit", "closes_only_by_commit"), TRACKER)
    assert [action.due for action in altered(board, pull=by_commit).actions[:2]] == [None, on(13)]


def test_a_closed_tracker_is_the_most_urgent_action_while_work_is_left_and_names_the_merge():
    merged = pull(1, "user-a", body="Fixes #7", state="merged", closed=3)
    closed = {"state": "closed", "closed_at": on(3), "closed_by": "maint-a"}
    action = altered(board_of(tracker(merged)), issue=closed).actions[0]
    assert (action.kind, action.pull) == ("tracker_closed", 20)
    assert action.evidence == "The tracker was closed on 2026-01-04 by merging #20. 1 item is left."
    assert altered(board_of(tracker(merged, body=f"- [x] {ALPHA}")), issue=closed).actions == ()


@pytest.mark.parametrize(("reason", "ready"), [("completed", False), ("not_planned", True)])
def test_a_tracker_that_may_be_reopened_is_not_closed_again(reason, ready):
    board = board_of(tracker(pull(1, "user-a", body="Fixes #7")))
    assert altered(board, issue={"state": "closed", "state_reason": reason}).reviews[0].ready is ready


def test_the_pull_request_for_the_last_item_may_close_the_tracker():
    scenario = tracker(pull(1, "user-a", body="Fixes #7"), body=f"- [ ] {ALPHA}\n- [x] {BETA}\n")
    assert actions(scenario, "closes_tracker") == []


def test_the_clock_runs_from_the_first_notice_whatever_the_author_replies():
    notes = [NOTICE, comment(4, "user-a", "This is deliberate."), comment(6, BOT, "<!-- notice --> Again.")]
    (action,) = actions(tracker(pull(1, "user-a", comments=notes)), "auto_close")
    assert action.due == on(13)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"comments": []}, id="no notice"),
        pytest.param(
            {"comments": [comment(3, "user-b", "<!-- notice -->")]}, id="a person pastes the notice"
        ),
        pytest.param({"comments": [comment(3, "other[bot]", "<!-- notice -->")]}, id="another bot"),
        pytest.param({"labels": ["keep"]}, id="the label"),
        pytest.param({"draft": True}, id="a draft"),
        pytest.param({"association": "COLLABORATOR"}, id="a collaborator"),
        pytest.param({"author": "helper[bot]"}, id="a bot's own"),
        pytest.param({"author": "maint-a", "association": "CONTRIBUTOR"}, id="the tracker's author"),
        pytest.param({"author": "private-member"}, id="a named maintainer"),
        pytest.param({"body": "Part of #7\r\n- [x] I own it\r\n"}, id="the ticked box"),
        pytest.param({"body": "Fixes #7"}, id="a closing keyword"),
        pytest.param({"created_at": "2025-12-10T00:00:00Z"}, id="too old for the bot by then"),
    ],
)
def test_the_bot_leaves_exempt_pull_requests_alone(change):
    threatened = pull(1, "user-a", comments=[NOTICE], body="Part of #7\n- [ ] I own it")
    assert len(actions(tracker(threatened), "auto_close")) == 1
    assert actions(tracker(threatened | change), "auto_close", maintainers=("Private-Member",)) == []


def test_a_pull_request_that_the_bot_closed_is_reported_until_its_item_is_done():
    closed = pull(1, "user-a", state="closed", closed=13, comments=[NOTICE, comment(13, BOT, "Closed.")])
    (action,) = actions(tracker(closed, today=14), "bot_closed", {ALPHA: "old"})
    assert action.text.index("keep label") < action.text.index("reopen")
    assert actions(tracker(closed, today=14), "bot_closed", {ALPHA: "fixed"}) == []
    assert actions(tracker(closed | {"comments": [NOTICE]}, today=14), "bot_closed", {ALPHA: "old"}) == []


@pytest.mark.parametrize(("author", "found"), [("user-a", 0), ("user-b", 1)])
def test_work_is_duplicated_only_between_different_people(author, found):
    scenario = tracker(comment(1, "user-a", f"I'll take {ALPHA}."), pull(2, author))
    assert len(actions(scenario, "duplicate_work")) == found


@pytest.mark.parametrize(("verdict", "found"), [("old", 1), ("fixed", 0), ("unknown", 0)])
def test_a_head_that_is_still_old_is_reported(verdict, found):
    heads = (HeadCheck(pull=20, commit="b" * 40, path=ALPHA, finding=finding_of(verdict)),)
    assert len(actions(tracker(pull(1, "user-a")), "pull_not_fixing", {ALPHA: "old"}, heads=heads)) == found


@pytest.mark.parametrize(
    ("change", "waits"),
    [
        pytest.param({}, True, id="nobody has looked"),
        pytest.param({"draft": True}, False, id="a draft"),
        pytest.param({"reviews": [review(2, "maint-a", "APPROVED")]}, True, id="approved, not merged"),
        pytest.param({"reviews": [review(2, "maint-a", "CHANGES_REQUESTED")]}, False, id="the author's turn"),
        pytest.param(
            {
                "reviews": [review(2, "maint-a", "CHANGES_REQUESTED")],
                "comments": [comment(3, "user-a", "Done.")],
            },
            True,
            id="the author replied",
        ),
        pytest.param(
            {"reviews": [review(2, "maint-a", "CHANGES_REQUESTED")], "updated_at": "2026-01-05T00:00:00Z"},
            True,
            id="the author pushed",
        ),
    ],
)
def test_a_review_is_due_when_it_is_the_maintainers_turn(change, waits):
    assert bool(actions(tracker(pull(1, "user-a") | change), "review")) == waits


def test_claims_that_wait_or_have_gone_quiet_are_reported():
    scenario = tracker(
        comment(1, "user-a", f"Can I take {ALPHA}?"), comment(2, "user-b", f"Taking {BETA}."), today=40
    )
    assert [action.item.path for action in actions(scenario, "answer_claim")] == [ALPHA]
    assert [action.item.path for action in actions(scenario, "stale_claim")] == [BETA]


def test_the_checklist_is_corrected_from_the_code_and_unlisted_files_are_one_group():
    scenario = tracker(body=f"- [ ] {ALPHA}\n- [x] {BETA}\n")
    unlisted = {f"src/new_{number}.py": "old" for number in range(40)}
    board = board_of(scenario, code=code_of(scenario, {ALPHA: "fixed", BETA: "old", **unlisted}))
    groups = [(group.kind, len(group.actions), group.summary) for group in action_groups(board)]
    assert groups == [
        ("tick_box", 1, None),
        ("untick_box", 1, None),
        ("add_item", 40, "40 items are old, and not on the checklist."),
    ]


def test_the_diffusers_thread_gives_its_known_actions_most_urgent_first():
    board = board_of(load("diffusers-8384"))
    assert [(a.kind, a.pull or a.item.label) for a in board.actions if a.kind != "review"] == [
        *(("closes_tracker", number) for number in (14527, 14528, 14540, 14546)),
        ("auto_close", 14542),
        ("answer_claim", "train_unconditional.py"),
        ("tick_box", "textual_inversion_sdxl.py"),
        ("fix_item", "rain_instruct_pix2pix_sdxl.py"),
    ]
    assert board.actions[4].due.isoformat() == "2026-09-01T07:30:00+00:00"


@pytest.mark.parametrize(("opened", "labelled"), [(1, False), (20, True)])
def test_no_label_is_advised_for_a_pull_request_too_old_for_the_bot(opened, labelled):
    scenario = tracker(
        pull(opened, "user-a", body="Fixes #7"), pull(39, "user-b", 21, files=[BETA]), today=40
    )
    (action,) = actions(scenario, "closes_tracker")
    assert ("keep label" in action.text) == labelled
    board = board_of(scenario, definition=Definition(auto_close=POLICY))
    assert [one.number for one in pulls_to_label(board)] == [20] * labelled + [21]
