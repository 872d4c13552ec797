"""`refresh --all` and `forget`."""

from pathlib import Path

import pytest

from collector.records.thread import Ref
from collector.store import load_entries, load_findings
from collector.store.save import save_board
from collector.usecases.loading import load_board, load_boards
from tests.support.boards import board_of, write_db
from tests.support.histories import tracker
from tests.support.project import DEFINITION, ISSUE, partof


def test_one_failure_does_not_stop_the_rest_and_each_keeps_its_definition(github, db):
    gone = write_db(db, tracker(repo="example/gone"))
    partof("refresh", "t.toml", "--no-code")
    Path("t.toml").write_text("claim_days = 2\n" + DEFINITION)
    saved = [entry.saved_ns for entry in load_entries(db)]
    messages = partof("refresh", "--all", "--no-code", status=3).stderr
    assert "Could not refresh 1 of 2 trackers: example/gone#7." in messages.splitlines()[-1]
    first, second = load_boards(db)
    assert (first.tracker, second.tracker.definition.claim_days) == (gone.tracker, 2)
    assert [entry.saved_ns in saved for entry in load_entries(db)] == [True, False]
    partof("forget", "example/gone#7")
    assert f"Refreshed {ISSUE}" in partof("refresh", "--all", "--no-code").stderr


def test_forgetting_leaves_no_trace_of_the_tracker_and_all_of_the_others(github, db):
    other = write_db(db, tracker(repo="other/kit"))
    partof("refresh", "t.toml", "--no-history")
    check = load_board(db, ISSUE).tracker.code.check
    assert load_findings(db, check)
    assert "t.toml" in partof("forget", "https://github.com/Example/Project/issues/7").stderr
    assert [board.tracker for board in load_boards(db)] == [other.tracker]
    assert (load_findings(db, check), b"example/project" in db.read_bytes()) == ({}, False)


def test_a_tracker_can_be_forgotten_by_a_former_name(db):
    save_board(db, board_of(tracker()), rules=0, asked_as=Ref("example/former", 7))
    partof("forget", "example/former#7")
    assert b"example/" not in db.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["refresh", "--all"], "holds no tracker yet"),
        (["refresh", "--all", ISSUE], "takes no ISSUE"),
        (["refresh", "--all", "--ref", "main"], "takes no ISSUE"),
        (["forget"], "Missing argument"),
        (["forget", ISSUE], "It holds no tracker"),
    ],
)
def test_a_mistake_gets_a_message_and_creates_no_database(arguments, message, db):
    assert message in partof(*arguments, status=2).stderr
    assert not db.exists()
