"""The database keeps a tracker whole, and refuses files that are not its own."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from msgspec import inspect
from msgspec.structs import replace

from collector.errors import InputError, StoreError
from collector.reading.version import RULES_VERSION
from collector.records.board import Tracker
from collector.records.thread import Ref
from collector.store import connection, load_entries, load_findings, load_tracker, save
from collector.usecases.loading import load_board
from tests.support.boards import board_of, write_db
from tests.support.databases import FINDING, full_board, restore
from tests.support.histories import ALPHA, BETA, comment, on, tracker
from tests.support.needs import posix_only
from tests.support.scenarios import load

REF = Ref("example/project", 7)
ROOT = Path(__file__).parents[2]


@pytest.fixture
def db(tmp_path):
    return tmp_path / "odd #%20 name.db"


def sql(db, query):
    with closing(sqlite3.connect(db)) as opened, opened:
        return opened.execute(query).fetchall()


def filled(kind):
    """A value in which no field, at any depth, is empty or has its default."""
    match kind:
        case inspect.StructType():
            return kind.cls(**{field.name: filled(field.type) for field in kind.fields})
        case inspect.Metadata():
            return filled(kind.type)
        case inspect.UnionType():
            return filled(kind.types[0])
        case inspect.VarTupleType():
            return (filled(kind.item_type),)
        case inspect.TupleType():
            return tuple(map(filled, kind.item_types))
        case inspect.LiteralType():
            return kind.values[-1]
        case inspect.EnumType():
            return next(iter(kind.cls))
    plain = {inspect.StrType: "a/b", inspect.IntType: 7, inspect.FloatType: 0.5, inspect.BoolType: True}
    return {**plain, inspect.DateTimeType: on(1), inspect.DictType: {"a": 1}}[type(kind)]


def test_every_field_of_every_record_has_a_column_and_comes_back(db):
    """If this fails for want of a column, see "Changing the database" in docs/developing.md."""
    whole, board = replace(filled(inspect.type_info(Tracker)), snapshot=False), board_of(tracker())
    rows = (replace(board.rows[0], item=whole.reading.items[0]),)
    save.save_board(db, replace(board, tracker=whole, rows=rows), rules=0)
    assert load_tracker(db, whole.thread.issue.ref).tracker == whole


def test_a_tracker_and_its_findings_come_back_as_they_were_saved(db):
    board = full_board()
    save.save_board(db, board, rules=RULES_VERSION)
    save.save_findings(db, "test-1", {"f" * 40: FINDING})
    assert load_tracker(db, REF).tracker == board.tracker
    assert load_findings(db, "test-1") == {"f" * 40: FINDING}
    assert load_findings(db, "test-2") == {}


def test_one_database_holds_many_trackers_and_a_refresh_replaces_only_its_own(db):
    other = write_db(db, load("issue-references"))
    write_db(db, tracker(comment(1, "user-a", f"I'll take {ALPHA}.")))
    write_db(db, tracker())
    assert load_tracker(db, REF).tracker.thread.comments == ()
    assert load_tracker(db, other.tracker.thread.issue.ref).tracker == other.tracker
    with pytest.raises(InputError, match=r"several trackers.*example/project#7"):
        load_board(db, None)


def test_a_renamed_tracker_is_stored_once_and_answers_to_both_names(db):
    write_db(db, tracker())
    save.save_board(db, board_of(tracker(repo="example/renamed")), rules=RULES_VERSION, asked_as=REF)
    assert [str(entry.ref) for entry in load_entries(db)] == ["example/renamed#7"]
    assert load_tracker(db, REF).tracker.thread.issue.repo == "example/renamed"


def test_changed_rules_read_the_stored_thread_again(db):
    write_db(db, tracker(comment(1, "user-a", f"I'll take {ALPHA}.")))
    sql(db, "delete from claims")
    assert load_board(db, None).rows[0].claims == ()
    sql(db, "update trackers set rules = rules - 1")
    assert load_board(db, None).rows[0].claims[0].claim.login == "user-a"


def test_the_views_answer_the_common_questions(db):
    save.save_board(db, full_board(), rules=RULES_VERSION)
    assert sql(db, "select path, verdict, status, claimants, pulls from remaining") == [
        (ALPHA, "old", "in_review", "user-a", "example/project#20")
    ]
    assert sql(db, "select count(*) from board") == [(2,)]
    assert sorted(sql(db, "select path, state, verdict_at_head from pull_coverage")) == [
        (ALPHA, "open", "old"),
        (BETA, "merged", None),
    ]
    assert sql(db, "select old, fixed from burn_down") == [(2, 0)]


def test_every_table_and_view_is_in_the_manual(db):
    write_db(db, tracker())
    manual = (ROOT / "docs/database.md").read_text()
    names = sql(db, "select name from sqlite_master where type in ('table', 'view')")
    assert [name for (name,) in names if f"`{name}`" not in manual] == []


def test_the_format_counts_the_migrations(db):
    write_db(db, tracker())
    assert sql(db, "select count(*) from _sqlite_migrations") == sql(db, "pragma user_version")


@pytest.mark.parametrize("dump", [f"format-{n + 1}.sql" for n in range(connection.FORMAT)])
def test_a_database_of_every_released_format_opens_whole(db, dump):
    restore(db, dump)
    row = load_board(db, None, as_of=on(10)).rows[0]
    assert (row.status, row.claims[0].claim.login, row.pulls[0].outcome) == (
        "in_review",
        "user-a",
        "still old",
    )
    assert row.file.runs[0].positions == (2, 4)
    for file in (db, new := db.with_name("new.db")):
        write_db(file, tracker(repo="example/other"))
    assert len(load_entries(db)) == 2
    # A migration that was edited after its dump was made shows here.
    columns = "select m.name, c.name from sqlite_master m, pragma_table_info(m.name) c order by 1, 2"
    assert sql(db, columns) == sql(new, columns)


def test_an_older_file_is_migrated_in_memory_for_reading_and_on_disk_by_a_refresh(db):
    restore(db, "format-1.sql")
    before, stored = db.read_bytes(), load_tracker(db, REF)
    assert db.read_bytes() == before
    write_db(db, tracker(repo="example/other"))
    assert sql(db, "pragma user_version") == [(connection.FORMAT,)]
    assert load_tracker(db, REF) == stored


def make_foreign(db):
    db.unlink()
    sql(db, "create table recipes (name)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda db: db.write_text("name,age\n" * 50), "corrupt or not a database"),
        (lambda db: db.write_bytes(db.read_bytes()[:9000]), "corrupt or not a database"),
        (make_foreign, "not a partof database"),
        (lambda db: sql(db, "pragma user_version = 99"), "newer release"),
        (
            lambda db: sql(db, "insert into _sqlite_migrations values (99, 'partof', 'x', '')"),
            "newer release",
        ),
    ],
    ids=["text", "truncated", "foreign", "newer format", "unknown migration"],
)
def test_a_file_that_is_not_fit_is_refused_and_left_as_it_is(db, spoil, message):
    write_db(db, tracker())
    spoil(db)
    before = db.read_bytes()
    with pytest.raises(InputError, match=message):
        load_board(db, None)
    with pytest.raises(InputError, match=message), save.sole_writer(db, print):
        pass
    assert db.read_bytes() == before


def test_a_full_disk_keeps_the_last_data(db, monkeypatch):
    board = write_db(db, tracker())
    migrate = save._migrate

    def with_no_room(opened):
        opened.execute("pragma max_page_count = 1")  # SQLite raises this to the file's present size.
        migrate(opened)

    large = tracker(*(comment(1, "user-a", "word " * 2000) for _ in range(20)))
    with monkeypatch.context() as patch:
        patch.setattr(save, "_migrate", with_no_room)
        with pytest.raises(StoreError, match="is full"):
            write_db(db, large)
    assert load_tracker(db, REF).tracker == board.tracker
    assert write_db(db, large).tracker == load_tracker(db, REF).tracker


KILL_AT_STATEMENT = """
import itertools, os, signal, sys
from pathlib import Path
from collector.store import save
from tests.support.boards import board_of
from tests.support.histories import comment, tracker

board = board_of(tracker(*(comment(1, "user-a", "w" * 10_000) for _ in range(20))))
migrate = save._migrate

def run(limit, path):
    left = itertools.count(int(limit), -1)
    def doomed(db):
        db.execute("pragma cache_size = 1")  # spill to disk before the commit, as a large tracker does
        db.conn.set_trace_callback(lambda _: next(left) or signal.raise_signal(signal.SIGKILL))
        migrate(db)
    save._migrate = doomed
    save.save_board(Path(path.strip()), board, rules=0)
    os._exit(0)

for line in sys.stdin:
    print(os.waitstatus_to_exitcode(os.waitpid(os.fork() or run(*line.split(" ", 1)), 0)[1]), flush=True)
"""


@pytest.fixture(scope="module")
def killed_at():
    """Saves a tracker in a process that is killed at the nth SQL statement, and says whether it was."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILL_AT_STATEMENT], cwd=ROOT, **pipes) as killer:

        def save_until(statement, db):
            print(statement, db, file=killer.stdin, flush=True)
            return int(killer.stdout.readline()) == -signal.SIGKILL

        yield save_until


@pytest.mark.parametrize(("first_run", "stride"), [(False, 23), (True, 67)], ids=["stored data", "first run"])
@posix_only
def test_a_kill_at_any_point_of_the_write_leaves_the_last_data(db, killed_at, first_run, stride):
    before, kills = None if first_run else write_db(db, tracker()).tracker, 0
    while killed_at(kills * stride, db):
        stored = load_tracker(db, REF)
        assert (stored and stored.tracker) == before
        kills += 1
    assert (kills > 5, len(load_tracker(db, REF).tracker.thread.comments)) == (True, 20)
