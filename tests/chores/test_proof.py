"""`apply` writes nothing that rests on a stranger's word, a doubtful check or a hint."""

import pytest
from msgspec.structs import replace

from collector.board import offers
from collector.chores import Chore, plan_chores, with_texts
from collector.records.board import ActionKind, Status
from collector.records.code import Change, Finding, Verdict
from tests.support.boards import altered, board_of
from tests.support.chores import checked, comment_of, pull_of, scenario_of

LIST = "- [ ] Albert\n- [ ] #5\n- [ ] src/a.py\n"
ISSUE = {"number": 5, "title": "Port the loader", "author": "maint-a"}
MERGED = {"state": "merged", "closed_at": "2026-02-21T00:00:00Z", "files": []}


def board_with(pull=None, body=LIST, issue=None, comments=()):
    pulls = [pull_of(10, "", **MERGED | pull)] if pull else []
    issues = [ISSUE | (issue or {})]
    return board_of(scenario_of(body, files=["src/a.py", "b"], pulls=pulls, issues=issues, comments=comments))


def corrected(board, thread=None):
    plan = plan_chores(board, thread or board.tracker.thread, [Chore.BOXES, Chore.LINES], None)
    return [(kind, item.claim_name) for kind, item in plan.made]


@pytest.mark.parametrize(
    ("pull", "name"),
    [
        ({"title": "Port Albert"}, "Albert"),
        ({"body": "Closes #5"}, "#5"),
        ({"files": ["src/a.py"]}, "src/a.py"),
        ({"title": "Port Albert", "state": "closed", "landed": True}, "Albert"),
    ],
)
def test_a_merge_into_the_items_repository_ticks_its_box(pull, name):
    assert corrected(board_with(pull)) == [(ActionKind.TICK_BOX, name)]


@pytest.mark.parametrize(
    "pull",
    [
        {"repo": "outsider/toys", "title": "Port Albert", "body": "Part of example/kit#7"},
        {"repo": "outsider/kit", "body": "Fixes example/kit#5"},
        {"repo": "outsider/kit", "body": "Part of example/kit#7", "files": ["src/a.py"]},
        {"body": "Closes #5", "created_at": "2025-01-01T00:00:00Z", "closed_at": "2025-01-02T00:00:00Z"},
        {"title": "Port Albert", "state": "closed"},
        {"title": "Port Albert, part 1"},
        {"body": "Part of #5"},
        {"title": "Skip Albert until it is ported"},
    ],
    ids=[
        "own repository",
        "fork",
        "fork's file",
        "before the tracker",
        "never landed",
        "part 1",
        "a step",
        "aside",
    ],
)
def test_a_merge_that_proves_nothing_ticks_nothing(pull):
    board = board_with(pull)
    assert corrected(board) == []
    assert Status.DONE not in {row.status for row in board.rows}


def test_a_description_edited_after_the_merge_is_put_to_a_maintainer():
    scenario = scenario_of(LIST, pulls=[pull_of(10, "", "Closes #5", **MERGED)], issues=[ISSUE])
    scenario["pulls"][0]["edited_at"] = "2026-02-25T00:00:00Z"
    board = board_of(scenario)
    assert ActionKind.TICK_BOX not in {action.kind for action in board.actions}
    (confirm,) = (action for action in board.actions if action.kind is ActionKind.CONFIRM)
    assert "[[place]]\npull = 10" in confirm.lines
    assert [offer.ask_first for offer in offers(board) if offer.row.item.issue] == [True]


@pytest.mark.parametrize(
    ("issue", "ticked"),
    [
        ({"closed_by": "maint-a"}, True),
        ({"author": "user-x", "closed_by": "maint-a"}, True),
        ({"author": "user-x", "closed_by": "user-x"}, False),
        ({"closed_by": "maint-a", "state_reason": "not_planned"}, False),
    ],
)
def test_an_items_issue_counts_only_if_someone_with_a_say_completed_it(issue, ticked):
    board = board_with(issue={"state": "closed", "closed_at": "2026-02-21T00:00:00Z", **issue})
    assert corrected(board) == [(ActionKind.TICK_BOX, "#5")] * ticked


def test_a_line_is_not_ticked_while_other_work_on_it_is_open_or_unread():
    assert corrected(board_with({"body": ""}, "- [ ] Albert #10")) == [(ActionKind.TICK_BOX, "Albert")]
    assert corrected(board_with({"body": ""}, "- [ ] Albert #10, example/other#3")) == []


@pytest.mark.parametrize(
    "line",
    [
        "Backport #10 to 1.x",
        "Do the same as #10 for the sessions",
        "#10 broke the nightly build",
        "Dark mode: backend in #10, frontend still to do",
        "Use a weak map: #10 (comment)",
    ],
)
def test_a_pull_request_that_a_line_only_speaks_of_ticks_nothing(line):
    assert corrected(board_with({"body": ""}, f"- [ ] {line}")) == []


def test_work_that_was_reverted_or_given_up_ticks_nothing():
    first = pull_of(10, "", **MERGED, title="Port Albert")
    revert = pull_of(11, "", **MERGED, title='Revert "Port Albert"')
    dropped = pull_of(11, "", "", **MERGED | {"state": "closed"})
    assert corrected(board_of(scenario_of("- [ ] Albert", pulls=[first, revert]))) == []
    assert corrected(board_of(scenario_of("- [ ] Albert (#10, #11)", pulls=[first, dropped]))) == []


def test_a_follow_up_is_not_finished_by_the_pull_request_that_it_came_from():
    line = "- [ ] `Albert`: https://github.com/example/kit/pull/10#discussion_r1"
    assert board_with({"title": "Port Albert"}, line).rows[0].pulls == ()


@pytest.mark.parametrize(("title", "ticks"), [("Rename Albert everywhere", 1), ("Accept Albert in lists", 0)])
def test_a_title_must_give_a_lines_verb_too(title, ticks):
    assert len(corrected(board_with({"title": title}, "- [ ] Rename `Albert`"))) == ticks


def test_a_reopened_issue_is_not_done():
    assert corrected(board_with({"body": "Closes #5"}, issue={"state_reason": "reopened"})) == []


@pytest.mark.parametrize(("edited", "ticks"), [("2026-02-20T01:00:00Z", 1), ("2026-02-25T00:00:00Z", 0)])
def test_a_comment_that_gives_a_pull_request_counts_only_as_it_stood_at_the_merge(edited, ticks):
    comment = comment_of(1, "user-10", "Finished Albert: #10") | {"updated_at": edited}
    assert len(corrected(board_with({"body": "", "links_to_tracker": False}, comments=[comment]))) == ticks


def test_a_comment_that_says_done_ticks_nothing():
    assert corrected(board_with(comments=[comment_of(1, "user-a", "Albert is done")])) == []


def test_a_check_that_has_never_matched_ticks_nothing():
    scenario = scenario_of("- [ ] src/a.py\n- [ ] src/b.py\n")
    clean = Finding(verdict=Verdict.FIXED, reason="No match.", relevant=False)
    for other, due in (("old", [(ActionKind.TICK_BOX, "src/a.py")]), (clean, [])):
        board = board_of(scenario, **checked(scenario, {"src/a.py": clean, "src/b.py": other}))
        assert corrected(board) == due


def test_while_one_rule_has_never_matched_only_a_file_that_was_old_is_ticked():
    scenario = scenario_of("- [ ] src/a.py\n- [ ] src/b.py\n")
    options = checked(scenario, {"src/a.py": "fixed", "src/b.py": "fixed"})
    when, before, after = options["code"].committed_at, Verdict.OLD, Verdict.FIXED
    fix = Change(date=when, commit="c", path="src/a.py", before=before, after=after, pull=None, author=None)
    options["code"] = replace(options["code"], has_silent_rule=True, changes=(fix,))
    assert corrected(board_of(scenario, **options)) == [(ActionKind.TICK_BOX, "src/a.py")]


def test_a_merge_that_leaves_the_verdict_unknown_ticks_nothing():
    scenario = scenario_of("- [ ] src/a.py\n", pulls=[pull_of(10, "", **MERGED | {"files": ["src/a.py"]})])
    assert corrected(board_of(scenario, **checked(scenario, {"src/a.py": "unknown"}))) == []


def test_a_removed_checklist_is_not_put_back_but_an_empty_issue_is_filled():
    def board(body):
        scenario = scenario_of(body)
        return board_of(scenario, **checked(scenario, {"src/a.py": "old", "src/b.py": "old"}))

    assert [name for _, name in corrected(board("Help us."))] == ["src/a.py", "src/b.py"]
    assert corrected(altered(board("Help us."), had_checklist=True)) == []
    assert corrected(altered(board("- [ ] Announce it"), had_checklist=True)) == []
    listed = board("- [ ] src/a.py")
    assert corrected(listed) == [(ActionKind.ADD_ITEM, "src/b.py")]
    assert corrected(listed, with_texts(listed.tracker.thread, {None: "Help us."})) == []
