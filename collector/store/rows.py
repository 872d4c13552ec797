"""Records as rows and back. A field is the column of the same name; a list is JSON, a `Ref` its text."""

import json
import sqlite3
from collections.abc import Container
from types import GenericAlias
from typing import Any

import msgspec
from msgspec import Struct

from collector.records import code, reading, thread
from collector.records.thread import Ref

Row = dict[str, Any]

_JSON_COLUMNS = {"definition"} | {
    name
    for module in (thread, code, reading)
    for record in vars(module).values()
    if isinstance(record, type) and issubclass(record, Struct)
    for name, kind in record.__annotations__.items()
    if isinstance(kind, GenericAlias)  # such as tuple[str, ...]
}


def to_row(record: Struct, *, without: Container[str] = ()) -> Row:
    return {name: to_cell(getattr(record, name)) for name in record.__struct_fields__ if name not in without}


def to_cell(value: object) -> object:
    if value is None or isinstance(value, int):
        return value
    plain = str(value) if isinstance(value, Ref | str) else msgspec.to_builtins(value)
    if isinstance(plain, str):
        # JSON can carry half a surrogate pair, which UTF-8 cannot.
        return plain if plain.isascii() else plain.encode(errors="replace").decode()
    return json.dumps(plain, separators=(",", ":"))


def select(connection: sqlite3.Connection, table: str, tracker: str) -> list[Row]:
    """A tracker's rows in the order of saving. Columns that the record lacks are ignored on conversion."""
    cursor = connection.execute(f"select * from {table} where tracker = ? order by rowid", [tracker])
    names = [column[0] for column in cursor.description]
    rows = [dict(zip(names, values, strict=True)) for values in cursor]
    for name in _JSON_COLUMNS.intersection(names):
        for row in rows:
            row[name] = json.loads(row[name])
    return rows


def ref_from(text: str) -> Ref:
    repo, _, number = text.rpartition("#")
    return Ref(repo, int(number))
