"""The dumps in tests/cases/databases. `python -m tests.support.databases` writes that of today's format."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from collector.records.code import Change, Finding, HeadCheck, HistoryPoint, Note, Run, Verdict
from collector.store.connection import APPLICATION_ID, FORMAT
from collector.store.save import save_board
from tests.support.boards import board_of, code_of
from tests.support.histories import ALPHA, BETA, comment, on, pull, review, tracker

DUMPS = Path(__file__).parents[1] / "cases/databases"
FINDING = Finding(verdict=Verdict.OLD, reason="Too long.", line=4, lines=(2, 4), notes=(Note("a", "B.", 2),))


def full_board():
    said = [comment(3, "user-b", "'); drop table items; -- \x00 ünï")]
    scenario = tracker(
        comment(1, "user-a", f"I'll take {ALPHA}."),
        comment(2, "user-c", "I'll take this one."),
        pull(
            2,
            "user-a",
            body="Fixes #7",
            comments=said,
            reviews=[review(4, "maint-a", "APPROVED")],
            labels=["x"],
        ),
    )
    code = code_of(
        scenario,
        {ALPHA: FINDING, BETA: "fixed"},
        heads=(HeadCheck(pull=20, commit="b" * 40, path=ALPHA, finding=FINDING),),
        history=(HistoryPoint(date=on(0), commit="a" * 40, old=2, fixed=0),),
        changes=(
            Change(
                date=on(1),
                commit="a" * 40,
                path=BETA,
                before=Verdict.OLD,
                after=Verdict.FIXED,
                pull=5,
                author=None,
            ),
        ),
        moves=(("old/alpha.py", ALPHA),),
    )
    run = Run(processes=2, accumulation=1, warmup=1, scheduler_total=8, scheduler_warmup=2, positions=(2, 4))
    files = (replace(code.files[0], excerpt=((2, "x = 1"),), runs=(run,)), code.files[1])
    return board_of(scenario, code=replace(code, files=files))


def restore(db, dump):
    with closing(sqlite3.connect(db)) as opened:
        opened.executescript((DUMPS / dump).read_text("utf-8"))


def write_dump():
    with tempfile.TemporaryDirectory() as folder:
        save_board(db := Path(folder, "partof.db"), full_board(), rules=0)
        with closing(sqlite3.connect(db)) as opened:
            lines = [
                f"-- A small tracker in format {FORMAT}. Once that is released, never write this again.",
                f"PRAGMA application_id = {APPLICATION_ID};",
                f"PRAGMA user_version = {FORMAT};",
                *opened.iterdump(),
            ]
    (DUMPS / f"format-{FORMAT}.sql").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    write_dump()
