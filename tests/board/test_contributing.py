"""What a contributor is offered and given to copy."""

import re
import shlex

import pytest
from msgspec.structs import replace

from collector.board import build_board, guide, offers, story, week
from collector.records.code import Finding, Verdict
from collector.records.definition import CheckSettings, Definition
from tests.support.boards import board_of, code_of
from tests.support.histories import ALPHA, BETA, comment, pull, tracker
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
    found = offers(board_of(scenario, code=code_of(scenario, verdicts)))
    assert [(o.row.item.path, o.ask_first) for o in found] == [
        (BETA, False),
        ("src/delta.py", True),
        ("src/odd.py", True),
        (ALPHA, True),
    ]


def test_the_offered_comment_reads_back_as_a_claim():
    board = board_of(tracker())
    text = guide(board, board.rows[1]).claim_comment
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
    assert shlex.split(steps.check_command)[2] == path


def test_the_story_is_in_order_and_the_week_holds_only_its_seven_days():
    board = board_of(
        tracker(
            comment(1, "user-a", f"Can I take {ALPHA}?"),
            comment(2, "maint-a", "@user-a go ahead."),
            pull(5, "user-a", state="merged", closed=6),
        )
    )
    words = ["Listed", "claimed", "acknowledged", "opened", "merged"]
    assert all(word in event.text for word, event in zip(words, story(board, board.rows[0]), strict=True))
    assert [event.text for event in week(board)] == [
        f"#20, for {ALPHA}, merged.",
        f"user-a opened #20 for {ALPHA}.",
    ]


@pytest.mark.parametrize(("merged_on", "ask_first"), [(9, False), (11, True)])
def test_a_merge_that_the_checked_commit_predates_is_a_reason_to_ask(merged_on, ask_first):
    scenario = tracker(pull(1, "user-a", state="merged", closed=merged_on), body=f"- [ ] {ALPHA}\n")
    (offer,) = offers(board_of(scenario, code=code_of(scenario, {ALPHA: "old"})))
    assert offer.ask_first == ask_first
    assert offer.why.startswith("#20 merged")
    assert offer.row.url.endswith("/pull/20")


def test_a_tracker_read_in_part_does_not_say_that_nobody_has_an_item():
    whole = board_of(tracker())
    board = build_board(
        replace(whole.tracker, thread=replace(whole.tracker.thread, complete=False)), whole.as_of
    )
    assert [("read in part" in offer.row.reason, offer.ask_first) for offer in offers(board)] == [
        (True, True)
    ] * 2


@pytest.mark.parametrize("reference", ["GH-3", "https://github.com/example/project/issues/3"])
def test_a_title_drops_every_spelling_of_an_issue_reference(reference):
    board = board_of(tracker(title=f"Fixes {reference} for good"))
    assert guide(board, board.rows[0]).pull_title == "alpha.py: part of Fixes 3 for good"


def test_a_scripts_own_formula_outranks_the_reference_fix():
    scenario = load("diffusers-8384")
    finding = Finding(verdict=Verdict.OLD, reason="Too long.", fix="Scale by accumulation.")
    board = board_of(scenario, code=code_of(scenario, {DECODER: finding}))
    fix = guide(board, next(row for row in board.rows if row.item.path == DECODER)).steps[2]
    assert fix.endswith("but use this script's own arithmetic. Scale by accumulation.")


def test_a_pattern_check_is_among_the_steps():
    scenario, definition = tracker(), Definition(check=CheckSettings(regex="x"))
    board = board_of(scenario, definition=definition, code=code_of(scenario, {ALPHA: "old"}))
    assert guide(board, board.rows[0]).check_command == f"partof scan {ALPHA} --tracker DEFINITION.toml"
