"""Boards and databases straight from a scenario, with no HTTP and no git."""

import sqlite3
from contextlib import closing
from datetime import datetime
from functools import cache

from msgspec.structs import replace

from collector.board import build_board
from collector.definition import bundled_definition
from collector.reading import read_thread
from collector.reading.version import RULES_VERSION
from collector.records.board import Tracker
from collector.records.code import CheckedFile, Code, Finding, Verdict
from collector.records.definition import Definition
from collector.store.save import migrated_copy, save_board
from tests.support.scenarios import thread_of


def code_of(scenario, verdicts=None, **fields):
    """The scenario's files. `verdicts` maps a path to a verdict's name or a Finding, and implies a check."""
    files = tuple(
        CheckedFile(path=path, blob="0" * 40, finding=finding_of(verdict))
        for path, verdict in sorted((verdicts or {}).items())
    )
    return Code(
        commit=scenario.get("head_sha", "c" * 40),
        committed_at=datetime.fromisoformat(scenario["as_of"]),
        paths=tuple(sorted({*scenario.get("files", ()), *(verdicts or ())})),
        check="test-1" if verdicts else None,
        files=files,
        **fields,
    )


def finding_of(verdict):
    if isinstance(verdict, Finding):
        return verdict
    return Finding(verdict=Verdict(verdict), reason=f"The check says {verdict}.", line=3, lines=(3,))


def board_of(scenario, *, definition=None, code=None, as_of=None):
    """`code` defaults to the scenario's file list with no check, and `as_of` to the scenario's date."""
    thread, date = thread_of(scenario), datetime.fromisoformat(scenario["as_of"])
    definition = definition or bundled_definition(thread.issue.ref) or Definition()
    code = code or code_of(scenario)
    reading = read_thread(thread, definition, code)
    tracker = Tracker(thread=thread, code=code, definition=definition, reading=reading, refreshed_at=date)
    return build_board(tracker, as_of or date)


def altered(board, *, issue=None, pull=None, thread=None, reading=None, **tracker):
    """The board again, with these fields set on its issue, on every pull request, and so on."""
    was = board.tracker
    pulls = tuple(replace(one, **pull or {}) for one in was.thread.pulls)
    thread = replace(was.thread, issue=replace(was.thread.issue, **issue or {}), pulls=pulls, **thread or {})
    reading = replace(was.reading, **reading or {})
    return build_board(replace(was, thread=thread, reading=reading, **tracker), board.as_of)


def write_db(path, scenario, **options):
    """Store `board_of(scenario, **options)` as a refresh would, and return that board."""
    board = board_of(scenario, **options)
    if path.parent.is_dir() and not path.exists():
        path.write_bytes(_empty_database())
    save_board(path, board, rules=RULES_VERSION)
    return board


@cache
def _empty_database():
    """Migrating a new file takes longer than filling it, so that is done once."""
    with closing(sqlite3.connect(":memory:")) as empty, migrated_copy(empty) as migrated:
        return migrated.serialize()
