"""The scheduler check on the 92 labelled scripts: agreement with the labels, and time beside `ast.parse`.

    python -m benchmarks.scan PATH_TO_DIFFUSERS [--rounds N]

The labels are model-labelled (tests/cases/scheduler/verdicts.csv). Times are the best of several rounds,
start-up aside; nothing is kept from one round to the next but compiled patterns. The elapsed time is that of
`partof scan`, on every core, beside parsing on one. The CPU time is of one core on both sides.
Exits with 1 if a verdict is wrong or unknown, or the scan takes more than twice as long as parsing.
"""

import argparse
import ast
import csv
import gc
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

from collector.checks.scheduler import SchedulerCheck
from collector.errors import PartofError
from collector.repo import read_file
from collector.workers import cores, each, gc_paused

COMMIT = "58eb52c0803ea9af3abec60841c2a093bdf1f951"
LABELS = Path(__file__).parents[1] / "tests/cases/scheduler/verdicts.csv"
GOAL = 2.0


def expected_verdict(row):
    """An ambiguous script is judged as it is written, under current accelerate."""
    if row["verdict"] != "ambiguous":
        return row["verdict"]
    return "not_applicable" if row["shape"].startswith("steps_only") else "old"


def expected_notes(row):
    stale = ["stale_warning_check"] if row["stale_warning_check"] == "yes" else []
    return {*filter(None, row["other_fault"].split(";")), *stale}


def seconds(function, source):
    """Each side pays for its own garbage. Else the check's is collected during the next parse."""
    with gc_paused():
        start = time.process_time()
        function(source)
        gc.collect(0)
        return time.process_time() - start


def elapsed(work):
    gc.collect()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repo", type=Path, help=f"a clone of huggingface/diffusers that has {COMMIT[:8]}")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with LABELS.open(newline="") as file:
        rows = list(csv.DictReader(file))
    try:
        sources = [read_file(options.repo, COMMIT, row["path"]) for row in rows]
    except PartofError as error:
        parser.error(str(error))

    check, labelled = SchedulerCheck(), set().union(*map(expected_notes, rows))
    verdicts, unlabelled, right, notes_right = Counter(), Counter(), 0, 0
    for row, source in zip(rows, sources, strict=True):
        finding = check.judge(source)
        codes = {note.code for note in finding.notes}
        verdicts[finding.verdict.value] += 1
        unlabelled.update(codes - labelled)
        right += finding.verdict == expected_verdict(row)
        notes_right += codes & labelled == expected_notes(row)
        if finding.verdict != expected_verdict(row) or codes & labelled != expected_notes(row):
            print(f"differs: {row['path']}: {finding.verdict} {sorted(codes)}: {finding.reason}")
    print(f"verdicts: {right} of {len(rows)} as labelled {dict(verdicts)}")
    calls = sum(row["verdict"] == "ambiguous" for row in rows)
    print(f"          {calls} of the labels are judgement calls, counted as `expected_verdict` says")
    print(f"notes:    {notes_right} of {len(rows)} as labelled; not in the labels: {dict(unlabelled)}")

    gc.collect()
    parsing = judging = 0.0
    for source in sources:
        times = [
            (seconds(ast.parse, source), seconds(check.judge, source)) for _ in range(max(1, options.rounds))
        ]
        parsing += min(one for one, _ in times)
        judging += min(one for _, one in times)
    print(f"CPU:      {judging:.2f} s, ast.parse {parsing:.2f} s: {judging / parsing:.2f}x")

    times = [
        (
            elapsed(lambda: [seconds(ast.parse, source) for source in sources]),
            elapsed(lambda: list(each(check.judge, enumerate(sources)))),
        )
        for _ in range(max(1, options.rounds))
    ]
    parsing, scanning = map(min, zip(*times, strict=True))
    ratio = scanning / parsing
    print(
        f"elapsed:  {scanning:.2f} s on {cores()} cores, ast.parse {parsing:.2f} s: "
        f"{ratio:.2f}x (goal: {GOAL:g}x)"
    )
    return int(right < len(rows) or ratio > GOAL)


if __name__ == "__main__":
    sys.exit(main())
