"""Reads trackers back as records."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from collector.records.board import Tracker
from collector.records.code import Finding
from collector.records.thread import Ref
from collector.store.connection import FORMAT, connect, damaged, stored_format
from collector.store.rows import Row, ref_from, select


class Entry(Struct, frozen=True):
    ref: Ref
    title: str
    url: str
    aliases: tuple[Ref, ...] = ()
    """Its names before it was renamed or transferred."""
    saved_ns: int = 0
    """Changes whenever this tracker is saved, and only then."""
    definition_file: str | None = None


class Stored(Struct, frozen=True, kw_only=True):
    tracker: Tracker
    rules: int
    """The version of the rules that made its reading."""
    definition_file: str | None
    """The user's file that its definition came from."""


def load_entries(path: Path) -> list[Entry]:
    with _reading(path) as connection:
        if connection is None:
            return []
        aliases: dict[str, list[Ref]] = defaultdict(list)
        for former, name in connection.execute("select name, tracker from aliases"):
            aliases[name].append(ref_from(former))
        query = "select tracker, title, url, saved_ns, definition_file from trackers order by tracker"
        return [
            Entry(ref_from(name), title, url, tuple(aliases[name]), *rest)
            for name, title, url, *rest in connection.execute(query)
        ]


def load_findings(path: Path, check_id: str) -> dict[str, Finding]:
    """What the check has said before, by blob id."""
    with _reading(path) as connection:
        query = "select blob, finding from findings where check_id = ?"
        rows = connection.execute(query, [check_id]) if connection else ()
        return {blob: msgspec.convert(json.loads(finding), Finding) for blob, finding in rows}


def load_tracker(path: Path, ref: Ref) -> Stored | None:
    """`ref` may be a name that the tracker had before it was renamed or transferred."""
    with _reading(path) as connection:
        if connection is None:
            return None
        alias = connection.execute("select tracker from aliases where name = ?", [str(ref)]).fetchone()
        name = alias[0] if alias else str(ref)
        found = select(connection, "trackers", name)
        if not found:
            return None
        row = found[0]
        tracker = {
            **row,
            "thread": _thread(connection, name, row),
            "code": _code(connection, name),
            "reading": _reading_of(connection, name),
        }
        return msgspec.convert({**row, "tracker": tracker}, Stored, strict=False)


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection | None]:
    """One transaction, so that a refresh in another process is seen whole or not at all."""
    try:
        exists = path.exists()
    except OSError:
        exists = True  # Opening it reports the cause.
    if not exists:
        yield None
        return
    with connect(path) as connection, ExitStack() as stack:
        connection.execute("begin")
        version = stored_format(connection, path)
        if 0 < version < FORMAT:
            from collector.store.save import migrated_copy

            connection = stack.enter_context(migrated_copy(connection))
        try:
            yield connection if version else None
        except (msgspec.ValidationError, ValueError, TypeError, LookupError) as error:
            raise damaged(path, error) from None


def _thread(connection: sqlite3.Connection, name: str, tracker: Row) -> Row:
    rows = partial(select, connection, tracker=name)
    said: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
    for table in ("comments", "reviews"):
        for row in rows(table):
            said[table, row["pull"]].append(row)
    pulls = [
        {**row, "comments": said["comments", row["pull"]], "reviews": said["reviews", row["pull"]]}
        for row in rows("pulls")
    ]
    return {
        **tracker,
        "issue": tracker,
        "comments": said["comments", None],
        "pulls": pulls,
        "issues": rows("issues"),
    }


def _code(connection: sqlite3.Connection, name: str) -> Row | None:
    rows = partial(select, connection, tracker=name)
    found = rows("code")
    if not found:
        return None
    return {
        **found[0],
        "files": [{**row, "finding": row} for row in rows("verdicts")],
        "heads": [{**row, "finding": row} for row in rows("head_verdicts")],
        "history": rows("history"),
        "changes": rows("changes"),
    }


def _reading_of(connection: sqlite3.Connection, name: str) -> Row:
    rows = partial(select, connection, tracker=name)
    return {
        "items": [{**row, "issue": row["issue"] and ref_from(row["issue"])} for row in rows("items")],
        "claims": rows("claims"),
        "covers": [{**row, "pull": ref_from(row["pull"])} for row in rows("coverage")],
        "unplaced": rows("unplaced"),
        "cautions": [{**row, "pull": row["pull"] and ref_from(row["pull"])} for row in rows("cautions")],
        "evidence": rows("evidence"),
    }
