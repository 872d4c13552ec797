"""The whole history beside `ast.parse` of each version once, and what later refreshes cost.

    python -m benchmarks.history PATH_TO_DIFFUSERS [--ref REV]

The goal is for elapsed time, git's included, with the survey on every core and the baseline on one.
The baseline parses only the versions that the check applies to, while
the survey also has to rule out the others, and to work out the page's plots. The survey pauses garbage
collection while it checks a file; the baseline is bare. Exits with 1 if a goal is missed.
"""

import argparse
import ast
import os
import sys
import time
import warnings
from datetime import UTC, datetime
from pathlib import Path

from collector.definition import load_definition
from collector.progress import silent
from collector.records.thread import Issue, Thread
from collector.repo import open_local
from collector.survey import survey_code
from collector.workers import cores

TRACKER = "huggingface/diffusers#8384"
OPENED = datetime(2024, 6, 3, tzinfo=UTC)
GOAL = 2.0


def cpu_seconds():
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def parse_seconds(repo, blobs):
    total = 0.0
    for _, source in open_local(repo).read(blobs):
        start = time.perf_counter()
        try:
            ast.parse(source or b"")
        except SyntaxError:
            continue
        finally:
            total += time.perf_counter() - start
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repo", type=Path, help="a full clone of huggingface/diffusers")
    parser.add_argument("--ref", default="HEAD")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # Old scripts have invalid escapes.

    repo, number = TRACKER.split("#")
    blank = dict.fromkeys(("title", "body", "author", "association", "url"), "")
    issue = Issue(repo=repo, number=int(number), state="open", created_at=OPENED, updated_at=OPENED, **blank)
    definition, findings, parses = load_definition(TRACKER), {}, []
    sys.addaudithook(lambda event, _: parses.append(event) if event == "compile" else None)

    def survey(previous, ref=options.ref):
        parses.clear()
        start = time.perf_counter()
        code = survey_code(
            thread=Thread(issue=issue, clone_url=""),
            definition=definition,
            repo=str(options.repo),
            ref=ref,
            history=True,
            previous=previous,
            findings=findings,
            cache_dir=Path(os.devnull),
            token=None,
            progress=silent,
        )
        return code, time.perf_counter() - start, len(parses)

    before = cpu_seconds()
    first, cold, _ = survey(None)
    cpu = cpu_seconds() - before
    versions = [blob for blob, finding in findings.items() if finding.relevant]
    baseline = parse_seconds(options.repo, versions)
    print(f"{len(first.history)} points; {len(versions):,} versions of scripts, of {len(findings):,} read")
    print(f"ast.parse of each     {baseline:6.2f} s")
    print(
        f"first refresh         {cold:6.2f} s  {cold / baseline:.2f}x on {cores()} cores (goal: {GOAL:.0f}x)"
    )
    print(f"  its CPU time        {cpu:6.2f} s  {cpu / baseline:.2f}x")

    second, warm, parsed = survey(first)
    print(f"second refresh        {warm:6.2f} s  {parsed} files parsed (goal: 0)")
    behind, _, _ = survey(first, f"{first.commit}~1")
    third, advanced, _ = survey(behind)
    print(f"one commit later      {advanced:6.2f} s")
    if not first == second == third:
        sys.exit("A later refresh differs from the first.")
    sys.exit(cold > GOAL * baseline or parsed > 0)


if __name__ == "__main__":
    main()
