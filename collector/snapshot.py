"""The bundled snapshot: one tracker as diffable JSON, with facts about the code and none of the code."""

import json
from collections import defaultdict
from datetime import datetime

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from collector.records.board import Tracker
from collector.records.code import Code, Run
from collector.records.thread import Thread


class _SharedRuns(Struct, frozen=True):
    """Scripts with the same arithmetic have the same runs, which are written once."""

    paths: tuple[str, ...]
    runs: tuple[Run, ...]


class _Snapshot(Struct, frozen=True):
    about: str
    date: datetime
    thread: Thread
    code: Code
    runs: tuple[_SharedRuns, ...]


def dump_snapshot(tracker: Tracker, *, date: datetime, about: str) -> str:
    code, root = tracker.code, tracker.definition.root
    if code is None:
        raise ValueError("a snapshot needs the code's verdicts")
    shared: dict[tuple[Run, ...], list[str]] = defaultdict(list)
    for file in code.files:
        shared[file.runs].append(file.path)
    bare = replace(
        code,
        paths=tuple(path for path in code.paths if path.startswith(root)),
        files=tuple(replace(file, excerpt=(), patch=None, runs=()) for file in code.files),
        resume="",
    )
    runs = tuple(_SharedRuns(tuple(paths), runs) for runs, paths in shared.items() if runs)
    snapshot = _Snapshot(about, date, replace(tracker.thread, resume=""), bare, runs)
    return _lines(msgspec.to_builtins(snapshot), "") + "\n"


def parse_snapshot(text: bytes) -> tuple[Thread, Code, datetime]:
    snapshot = msgspec.json.decode(text, type=_Snapshot)
    runs = {path: shared.runs for shared in snapshot.runs for path in shared.paths}
    files = tuple(replace(file, runs=runs.get(file.path, ())) for file in snapshot.code.files)
    return snapshot.thread, replace(snapshot.code, files=files), snapshot.date


def _lines(value: object, indent: str) -> str:
    """JSON that puts a value on one line where it fits, so that a change to a record changes few lines."""
    flat, inner = json.dumps(value, ensure_ascii=False), indent + " "
    if len(flat) > 400 and isinstance(value, dict):
        fields = (f"{inner}{json.dumps(key)}: {_lines(one, inner)}" for key, one in value.items())
        return "{\n" + ",\n".join(fields) + f"\n{indent}}}"
    if len(flat) > 400 and isinstance(value, list | tuple) and not isinstance(value[0], int):
        return "[\n" + ",\n".join(inner + _lines(one, inner) for one in value) + f"\n{indent}]"
    return flat
