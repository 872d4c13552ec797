"""Writes to the database, each change in one transaction."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from collector.errors import StoreError
from collector.progress import Progress
from collector.records.board import Board
from collector.records.code import Code, Finding
from collector.records.thread import Ref, Thread
from collector.store.connection import FORMAT, connect, damaged, real_path, stored_format
from collector.store.library import Database
from collector.store.migrations import migrations
from collector.store.rows import Row, to_cell, to_row

_LOCK_SECONDS = 600


@contextmanager
def sole_writer(path: Path, progress: Progress) -> Iterator[None]:
    """Waits for any other refresh of this file, then checks that the file is fit to be written."""
    if path.is_file():
        with connect(path) as connection:
            stored_format(connection, path)
            if (verdict := connection.execute("pragma quick_check(1)").fetchone()[0]) != "ok":
                raise damaged(path, verdict)
    # The operating system releases the lock when its holder dies, so it is never left stale.
    real = real_path(path)
    lock = FileLock(f"{real}.lock")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress(f"Another refresh is writing {path}; waiting for it.")
            lock.acquire(timeout=_LOCK_SECONDS)
    except Timeout:
        raise StoreError(f"Another refresh is still writing {path}. Stop it, or try again later.") from None
    except OSError as error:
        raise StoreError(f"Cannot write beside {path}: {error.strerror}. Choose another --db.") from None
    try:
        yield
    finally:
        lock.release()


def save_board(
    path: Path,
    board: Board,
    *,
    rules: int,
    asked_as: Ref | None = None,
    definition_file: Path | str | None = None,
) -> None:
    """Replace all that is stored of the tracker, so deleted comments go too."""
    tracker, thread, code = board.tracker, board.tracker.thread, board.tracker.code
    name = str(thread.issue.ref)
    former = str(asked_as or name)
    tables = _thread_tables(thread) | _code_tables(code) | _reading_tables(board)
    head = {
        "tracker": name,
        **to_row(thread.issue),
        **to_row(thread, without=("issue", "comments", "pulls", "issues")),
        "refreshed_at": to_cell(tracker.refreshed_at),
        "definition": to_cell(tracker.definition),
        "definition_file": definition_file and to_cell(str(definition_file)),
        "had_checklist": tracker.had_checklist,
        "rules": rules,
        "saved_ns": time.time_ns(),
    }
    with _transaction(path) as db, _dropping_unused_findings(db):
        _delete(db, name, former)
        db.table("trackers").insert(head)
        for table, rows in tables.items():
            numbered = ({"tracker": name, "position": at, **row} for at, row in enumerate(rows))
            db.table(table).insert_all(numbered)
        db.table("aliases").delete_where("name = ?", [name])
        if former != name:
            db.execute("update aliases set tracker = ? where tracker = ?", [name, former])
            db.table("aliases").insert({"name": former, "tracker": name}, replace=True)


def save_findings(path: Path, check_id: str, findings: Mapping[str, Finding]) -> None:
    """Add to what the check has said, by blob id."""
    rows = ({"check_id": check_id, "blob": blob, "finding": to_cell(one)} for blob, one in findings.items())
    with _transaction(path) as db:
        db.table("findings").insert_all(rows, replace=True)


def delete_tracker(path: Path, ref: Ref) -> None:
    """Remove all that is stored of it, and shrink the file."""
    with _transaction(path) as db, _dropping_unused_findings(db):
        _delete(db, str(ref))
        db.table("aliases").delete_where("tracker = ?", [str(ref)])
    with connect(path) as connection:
        connection.execute("vacuum")


@contextmanager
def _transaction(path: Path) -> Iterator[Database]:
    with connect(path, create=True) as connection:
        db = Database(connection, execute_plugins=False)
        with db.atomic():
            _migrate(db)
            yield db


def _delete(db: Database, *names: str) -> None:
    for table in db.tables:
        if table.name != "aliases" and "tracker" in table.columns_dict:
            for name in names:
                table.delete_where("tracker = ?", [name])


@contextmanager
def _dropping_unused_findings(db: Database) -> Iterator[None]:
    """Only those that fall out of use here: an interrupted first run's belong to no tracker yet."""
    in_use = 'select "check" from code'
    before = set(db.execute(in_use))
    yield
    for check_id in before - set(db.execute(in_use)):
        db.table("findings").delete_where("check_id = ?", check_id)


@contextmanager
def migrated_copy(connection: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """An older file in today's format, in memory: reading never changes a file, which may be read-only."""
    with closing(sqlite3.connect(":memory:")) as copy:
        connection.backup(copy)
        _migrate(Database(copy, execute_plugins=False))
        yield copy


def _migrate(db: Database) -> None:
    migrations.apply(db)
    db.execute(f"pragma user_version = {FORMAT}")


def _thread_tables(thread: Thread) -> dict[str, Iterable[Row]]:
    comments = [(None, comment) for comment in thread.comments]
    on_pulls = [(str(pull.ref), comment) for pull in thread.pulls for comment in pull.comments]
    return {
        "issues": map(to_row, thread.issues),
        "comments": ({"pull": pull, **to_row(comment)} for pull, comment in (*comments, *on_pulls)),
        "pulls": (
            {"pull": str(pull.ref), **to_row(pull, without=("comments", "reviews"))} for pull in thread.pulls
        ),
        "reviews": ({"pull": str(pull.ref), **to_row(one)} for pull in thread.pulls for one in pull.reviews),
    }


def _code_tables(code: Code | None) -> dict[str, Iterable[Row]]:
    if code is None:
        return dict.fromkeys(("code", "verdicts", "head_verdicts", "history", "changes"), ())
    return {
        "code": [to_row(code, without=("files", "heads", "history", "changes"))],
        "verdicts": (to_row(file, without=("finding",)) | to_row(file.finding) for file in code.files),
        "head_verdicts": (to_row(head, without=("finding",)) | to_row(head.finding) for head in code.heads),
        "history": map(to_row, code.history),
        "changes": map(to_row, code.changes),
    }


def _reading_tables(board: Board) -> dict[str, Iterable[Row]]:
    reading = board.tracker.reading
    return {
        # The verdict and the status serve the views alone: commands work them out afresh.
        "items": (
            {
                **to_row(row.item),
                "verdict": to_cell(row.verdict),
                "status": row.status.value,
                "reason": to_cell(row.reason),
            }
            for row in board.rows
        ),
        "claims": map(to_row, reading.claims),
        "coverage": map(to_row, reading.covers),
        "unplaced": map(to_row, reading.unplaced),
        "cautions": map(to_row, reading.cautions),
        "evidence": map(to_row, reading.evidence),
    }
