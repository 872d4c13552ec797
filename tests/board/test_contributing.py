"""What a contributor is offered and given to copy."""

import re
import shlex

import pytest

from collector.board import guide, offers, own_work, summary
from collector.records.code import Finding, Verdict
from collector.records.definition import AutoClose, CheckSettings, Definition
from collector.records.reading import Evidence
from tests.support.boards import altered, board_of, code_of
from tests.support.histories import ALPHA, BETA, BOT, comment, on, pull, review, tracker
from tests.support.scenarios import load

DECODER = "examples/kandinsky2_2/text_to_image/train_text_to_image_decoder.py"


def test_free_listed_items_come_before_unlisted_ones_and_stale_claims():
    body = f"- [ ] {ALPHA}\n- [ ] {BETA}\n- [ ] src/gamma.py\n"
    scenario = tracker(
        comment(1, "user-a", f"I'll take {ALPHA}."),
        pull(2, "user-b", files=["src/gamma.py"]),
        body=body,
        today=50,
    )
    verdicts = dict.fromkeys([ALPHA, BETA, "src/gamma.py", "src/delta.py"], "old") | {"src/odd.py": "unknown"}
    board = board_of(scenario, code=code_of(scenario, verdicts))
    found = offers(board)
    assert summary(board).shares == "1 in review, 1 free, 3 ask first"
    assert [(o.row.item.path, o.ask_first) for o in found] == [
        (BETA, False),
        ("src/delta.py", True),
        ("src/odd.py", True),
        (ALPHA, True),
    ]


@pytest.mark.parametrize(("approval", "kinds"), [(True, "claim wait fix open"), (False, "claim fix open")])
def test_the_steps_wait_only_where_claims_need_approval_and_their_comment_is_a_claim(approval, kinds):
    board = board_of(tracker(), definition=Definition(claims_need_approval=approval))
    steps = guide(board, board.rows[1])
    assert [step.kind for step in steps.todo] == kinds.split()
    assert ("Acknowledgement" in steps.pull_body) is approval
    text = steps.todo[0].copy
    rows = board_of(tracker(comment(1, "user-a", text))).rows
    assert [[held.claim.login for held in row.claims] for row in rows] == [[], ["user-a"]]


def test_the_description_links_the_claim_and_carries_the_trackers_requests():
    board = board_of(load("diffusers-8384"))
    steps = guide(board, next(row for row in board.rows if row.item.path == DECODER), "Shoutoutuoadi325")
    for expected in (
        "Part of #8384",
        "issuecomment-5350916841",
        "issuecomment-5351033194",
        "#8312",
        "@sayakpaul",
    ):
        assert expected in steps.pull_body
    assert "no-issue-needed" in steps.auto_close_warning
    assert steps.pull_title.startswith("[train_text_to_image_decoder.py] ")


def test_nothing_to_copy_closes_an_issue_or_runs_a_command():
    path = "src/$(touch x); y.py"
    scenario = tracker(title="Fixes #3 for good")
    definition = Definition(check=CheckSettings(kind="scheduler"))
    board = board_of(scenario, definition=definition, code=code_of(scenario, {path: "old"}))
    steps = guide(board, board.rows[-1])
    assert not re.search(r"(close|fix|resolve)\w*:? +#", steps.pull_title + steps.pull_body, re.IGNORECASE)
    assert [shlex.split(step.copy)[2] for step in steps.todo[-2:]] == [path, path]


@pytest.mark.parametrize(("merged_on", "ask_first"), [(9, False), (11, True)])
def test_a_merge_that_the_checked_commit_predates_is_a_reason_to_ask(merged_on, ask_first):
    scenario = tracker(pull(1, "user-a", state="merged", closed=merged_on), body=f"- [ ] {ALPHA}\n")
    (offer,) = offers(board_of(scenario, code=code_of(scenario, {ALPHA: "old"})))
    assert offer.ask_first == ask_first
    assert offer.why.startswith("#20 merged")
    assert offer.row.url.endswith("/pull/20")


def test_a_tracker_read_in_part_does_not_say_that_nobody_has_an_item():
    board = altered(board_of(tracker()), thread={"complete": False})
    assert [("read in part" in offer.row.reason, offer.ask_first) for offer in offers(board)] == [
        (True, True)
    ] * 2


@pytest.mark.parametrize("reference", ["GH-3", "https://github.com/example/project/issues/3"])
def test_a_title_drops_every_spelling_of_an_issue_reference(reference):
    board = board_of(tracker(title=f"Fixes {reference} for good"))
    assert guide(board, board.rows[0]).pull_title == "alpha.py: part of Fixes 3 for good"


def test_a_scripts_own_formula_outranks_the_reference_fix():
    scenario = load("diffusers-8384") | {"comments": [], "pulls": []}
    finding = Finding(verdict=Verdict.OLD, reason="Too long.", fix="Scale by accumulation.")
    board = board_of(scenario, code=code_of(scenario, {DECODER: finding}))
    fix = guide(board, next(row for row in board.rows if row.item.path == DECODER)).todo[2].text
    assert fix.endswith("but use this script's own arithmetic. Scale by accumulation.")


def test_a_pattern_check_is_among_the_steps():
    scenario, definition = tracker(), Definition(check=CheckSettings(regex="x"))
    board = board_of(scenario, definition=definition, code=code_of(scenario, {ALPHA: "old"}))
    assert guide(board, board.rows[0]).todo[3].copy == f"partof scan {ALPHA} --tracker partof.toml"


CLAIM = comment(1, "user-a", f"I'll take {ALPHA}.")
NOTICE = comment(3, BOT, "It will be automatically closed.")
REQUEST, REPLY = review(3, "maint-a", "CHANGES_REQUESTED"), comment(4, "user-a", "Done.")
WITH_BOT = Definition(auto_close=AutoClose(bypass_label="keep"))


@pytest.mark.parametrize(
    ("events", "today", "where", "due", "kinds"),
    [
        ([comment(1, "user-a", f"Can I take {ALPHA}?")], 40, "waiting", None, "wait fix open"),
        ([CLAIM, comment(2, "maint-a", "@user-a go ahead.")], 10, "claimed", on(22), "fix open"),
        ([CLAIM], 40, "stale", None, "claim fix open"),
        ([CLAIM, pull(2, "user-a", comments=[NOTICE])], 10, "in_review", on(13), "ask wait"),
        ([pull(2, "user-a", body="Fixes #7")], 10, "in_review", None, "ask mend wait"),
        ([pull(2, "user-a", body="Fixes #7", labels=["keep"])], 10, "in_review", None, "mend wait"),
        ([pull(2, "user-a", comments=[comment(3, "maint-a", "Why?")])], 10, "in_review", None, "mend wait"),
        ([pull(2, "user-a", reviews=[REQUEST])], 10, "in_review", None, "mend wait"),
        ([pull(2, "user-a", reviews=[REQUEST], comments=[REPLY])], 10, "in_review", None, "wait"),
        ([CLAIM, pull(2, "user-a", state="closed", closed=13, closed_by=BOT)], 14, "bot_closed", None, "ask"),
        ([CLAIM, pull(2, "user-a", state="merged", closed=3)], 10, "done", None, ""),
    ],
)
def test_a_persons_steps_start_from_where_they_are(events, today, where, due, kinds):
    board = board_of(tracker(*events, today=today), definition=WITH_BOT)
    steps = guide(board, board.rows[0], "User-A")
    assert (steps.work.where, steps.work.due) == (where, due)
    assert [step.kind for step in steps.todo if not step.done] == kinds.split()


def test_someone_who_was_refused_is_not_told_to_claim_it_again():
    board = board_of(tracker())
    said = {"login": "user-a", "by": "maint-a", "at": on(2), "url": "u", "text": "No.", "rule": "r"}
    refusal = Evidence(item=board.rows[0].item.key, how="refused", **said)
    board = altered(board, reading={"evidence": (refusal,)})
    assert [step.kind for step in guide(board, board.rows[0], "user-a").todo] == ["choose"]
    assert guide(board, board.rows[0], "user-b").todo[0].kind == "claim"


def test_a_persons_nearest_deadline_comes_first():
    scenario = tracker(CLAIM, pull(2, "user-a", files=[BETA], comments=[NOTICE]))
    work = own_work(board_of(scenario, definition=WITH_BOT), "user-a")
    assert [(one.row.item.path, one.due) for one in work] == [(BETA, on(13)), (ALPHA, on(22))]


def test_commands_compare_with_the_default_branch():
    scenario = tracker()
    definition = Definition(check=CheckSettings(kind="scheduler"))
    board = board_of(scenario, code=code_of(scenario, {ALPHA: "old"}), definition=definition)
    board = altered(board, thread={"default_branch": "trunk"})
    commands = [step.copy for step in guide(board, board.rows[0]).todo if step.kind in ("check", "open")]
    assert [command.split("--base ")[1] for command in commands] == ["trunk", "trunk"]
