"""Opens the file, refuses what is not ours, and turns SQLite's failures into messages."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from collector.errors import InputError, PartofError, StoreError

APPLICATION_ID = int.from_bytes(b"PtOf")
FORMAT = 2
"""The number of migrations, kept in `PRAGMA user_version` so that a reader need not import them."""

_BUSY_SECONDS = 30


def real_path(path: Path) -> Path:
    try:
        return path.resolve()
    except (OSError, RuntimeError) as error:  # a loop of links, or a working folder that is gone
        raise InputError(f"Cannot use {path}: {error}. Choose another --db.") from None


@contextmanager
def connect(path: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    # Readers ask for write access too: only that lets SQLite roll back what a killed refresh left behind.
    # It falls back to reading where the file is read-only.
    address = f"{real_path(path).as_uri()}?mode={'rwc' if create else 'rw'}"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise _explain(path, error) from None


def stored_format(connection: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file. A foreign file and a newer release's are refused."""
    if connection.execute("select 1 from sqlite_master limit 1").fetchone() is None:
        return 0
    if connection.execute("pragma application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"{path} is not a partof database: another program made it. Choose another --db.")
    version: int = connection.execute("pragma user_version").fetchone()[0]
    if version > FORMAT:
        raise _newer(path, f"format {version}; this one reads up to {FORMAT}")
    applied = connection.execute("select count(*) from _sqlite_migrations where migration_set = 'partof'")
    if applied.fetchone()[0] > FORMAT:
        raise _newer(path, "it has migrations that this one does not know")
    return version


def damaged(path: Path, detail: object) -> InputError:
    return InputError(
        f"{path} is corrupt or not a database ({detail}). It was left as it is. "
        "Move it away or choose another --db, and `partof refresh` builds a new one."
    )


def _newer(path: Path, detail: str) -> InputError:
    return InputError(
        f"{path} is from a newer release of partof ({detail}). Upgrade, or choose another --db."
    )


def _explain(path: Path, error: sqlite3.Error) -> PartofError:
    kept = "The last refresh's data is kept."
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_FULL:
            return StoreError(f"The disk that holds {path} is full. {kept} Free some space and try again.")
        case sqlite3.SQLITE_IOERR:
            return StoreError(f"Disk error on {path}. {kept} See whether the disk is full, and try again.")
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return StoreError(f"Another program has locked {path}. {kept} Close it and try again.")
        case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
            return InputError(f"Cannot use {path}: {error}. Check its permissions, or choose another --db.")
    return damaged(path, error)
