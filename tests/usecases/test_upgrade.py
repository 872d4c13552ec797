"""A database that the first release's `partof refresh` wrote, for the tracker in tests/support/project.py."""

import json
import sqlite3
from contextlib import closing

from tests.support.databases import DUMPS, restore
from tests.support.project import partof

VIEWS = ("board", "remaining", "pull_coverage", "burn_down")


def status(*options):
    return json.loads(partof("status", "--json", "--as-of", "2026-01-10", *options).stdout)


def as_released(now, then):
    """`now` without the keys that have been added since, or the sentences that may have been reworded."""
    if isinstance(then, dict):
        return {key: as_released(now[key], then[key]) for key in then if key not in ("reason", "text")}
    return [as_released(*pair) for pair in zip(now, then, strict=True)] if isinstance(then, list) else now


def view_columns(db):
    with closing(sqlite3.connect(db)) as opened:
        return [opened.execute(f"select * from {view}").description for view in VIEWS]


def test_it_reads_as_it_did_then_and_refreshes_to_what_a_new_database_holds(github, db):
    restore(db, "first-release/partof.sql")
    then = json.loads((DUMPS / "first-release/status.json").read_text("utf-8"))
    columns = view_columns(db)
    assert as_released(status(), then) == as_released(then, then)

    partof("refresh")  # With the definition that the database holds.
    partof("refresh", "t.toml", "--db", "new.db")
    upgraded, new = status(), status("--db", "new.db")
    assert (upgraded["items"], upgraded["history"]) == (new["items"], new["history"])
    assert view_columns(db) == columns
