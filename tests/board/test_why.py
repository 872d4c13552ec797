"""`partof why`, and the `confirm` actions that put hints to a maintainer."""

import json
import tomllib

import msgspec
import pytest
from click.testing import CliRunner

from collector.cli import cli
from collector.records.board import ActionKind, Status
from collector.records.definition import Definition
from tests.support.boards import board_of, code_of, write_db
from tests.support.threads import scenario

BODY = "- [ ] MPNet\n- [ ] a/train.py\n- [ ] b/train.py\n- [ ] Speed up the cache of compiled templates"
TALK = ["user-a: May I take MPNet?", "maint-a: Go ahead", "user-b: I'm simplifying MPNet \x1b[2J"]
PULLS = [{"title": "Port MPNet", "author": "user-a"}]


@pytest.fixture
def why(tmp_path):
    made = scenario(BODY, TALK, PULLS, ["a/train.py", "b/train.py"])
    write_db(tmp_path / "partof.db", made)
    options = ["--db", str(tmp_path / "partof.db"), "--as-of", made["as_of"]]
    return lambda *words: CliRunner().invoke(cli, ["why", *words, *options], catch_exceptions=False)


def test_it_gives_each_piece_of_evidence_with_its_grade_and_rule(why):
    answer = json.loads(why("mpnet", "--json").stdout)
    assert answer["item"]["status"] == "in_review"
    assert [(one["witness"], one["grade"], one["rule"], one["login"]) for one in answer["evidence"]] == [
        ("checklist", "sure", "checkbox", None),
        ("comment", "sure", "commits", "user-a"),
        ("comment", "sure", "go-ahead", "maint-a"),
        ("comment", "hint", "may-intend", "user-b"),
        ("pull", "sure", "title-names-it", "user-a"),
    ]
    shown = why("MPNet").stdout
    assert all(f"rule {one['rule']}, {one['url']}" in shown for one in answer["evidence"])
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("b/train.py", 0, "b/train.py: free"),
        ("compiled templates", 0, "Speed up the cache"),
        ("train.py", 2, "fits 2 items: a/train.py and b/train.py"),
        ("MPNte", 2, "Did you mean 'MPNet'?"),
    ],
)
def test_it_finds_one_item_or_says_why_not(why, name, status, said):
    result = why(name)
    assert result.exit_code == status
    assert said in result.output


def test_a_name_on_the_checklist_wins_over_an_unlisted_namesake(tmp_path):
    made, db = scenario("- a\n  - [ ] train.py"), tmp_path / "partof.db"
    write_db(db, made, code=code_of(made, {"a/train.py": "old", "b/train.py": "old"}))
    result = CliRunner().invoke(cli, ["why", "train.py", "--json", "--db", str(db)])
    assert json.loads(result.stdout)["item"]["path"] == "a/train.py"


@pytest.mark.parametrize(
    ("comments", "pulls", "status"),
    [
        (["user-b: I'm simplifying MPNet"], [], Status.STALE),
        (
            [],
            [{"title": "Port MPNet", "repo": "outsider/toys", "body": "Part of example/project#1"}],
            Status.IN_REVIEW,
        ),
    ],
    ids=["comment", "pull request elsewhere"],
)
def test_either_answer_to_a_hint_settles_it(comments, pulls, status):
    made = scenario(BODY, comments, pulls)
    board = board_of(made)
    (confirm,) = (action for action in board.actions if action.kind is ActionKind.CONFIRM)
    assert board.rows[0].status is Status.FREE
    for table, after in (("place", status), ("ignore", Status.FREE)):
        definition = msgspec.convert({table: tomllib.loads(confirm.lines)[table]}, Definition)
        settled = board_of(made, definition=definition)
        assert (settled.rows[0].status, settled.rows[0].cautions) == (after, ())
        assert ActionKind.CONFIRM not in {action.kind for action in settled.actions}
