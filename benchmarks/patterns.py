"""Two real migrations beside `git grep`, and the first of them beside parsing every version.

    python -m benchmarks.patterns PATH_TO_PROMETHEUS PATH_TO_JAEGER_UI

The refresh is the whole command, on an empty database, with its tracker served by the stand-in. The baseline
hands every version of every file to ast-grep, with no shortcut. Its matches must be those of the refresh,
and so must the burn-down that is made from them. Times are CPU time, git's and the workers' included.
Exits with 1 if anything differs, or if the refresh takes over a quarter of the baseline.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from ast_grep_py import SgRoot

from benchmarks.history import cpu_seconds
from collector.definition.parse import parse_definition
from collector.progress import silent
from collector.records.code import Finding, Match, Verdict
from collector.records.thread import Issue, Ref, Thread
from collector.repo import open_local
from collector.scan import scan
from collector.store import load_findings, load_tracker
from collector.survey import survey_code
from tests.support.standin import serve

GOAL = 0.25
SAMPLES = 12
TRACKER = Ref("prometheus/prometheus", 1)
GO_CALLS = "[check]\nlanguage = 'go'\npattern = '{}'"
LOG_CALL = "level.Error($A).Log($$$ARGS)"
COMPONENTS = r"""
[check]
files = ["packages/**/*.{js,jsx,tsx}"]
language = "tsx"

[[check.rules]]
id = "component"
rule = { kind = "extends_clause", has = { field = "value", regex = '^(React\.)?Component$' } }

[[check.rules]]
id = "pure-component"
rule = { kind = "extends_clause", has = { field = "value", regex = '^(React\.)?PureComponent$' } }
"""


def survey(repo, ref, definition, findings, thread=None):
    opened = datetime(2024, 1, 1, tzinfo=UTC)
    blank = dict.fromkeys(("title", "body", "author", "association", "url"), "")
    issue = Issue(repo="a/b", number=1, state="open", created_at=opened, updated_at=opened, **blank)
    return survey_code(
        thread=thread or Thread(issue=issue, clone_url=""),
        definition=definition,
        repo=str(repo),
        ref=ref,
        history=True,
        previous=None,
        findings=findings,
        cache_dir=Path(os.devnull),
        token=None,
        progress=silent,
    )


def parsed(source):
    nodes = SgRoot(source.decode(errors="replace"), "go").root().find_all(pattern=LOG_CALL)
    matches = tuple(Match(node.range().start.line + 1, "pattern") for node in nodes)
    verdict = Verdict.OLD if matches else Verdict.FIXED
    return Finding(verdict=verdict, reason="", matches=matches, relevant=bool(matches))


def first_refresh(repo, ref, opened_at):
    """What `partof refresh` stores for a tracker that `partof draft` wrote, and the CPU seconds it takes."""
    with tempfile.TemporaryDirectory() as folder:
        file, db = Path(folder, "partof.toml"), Path(folder, "partof.db")
        file.write_text(f"issue = '{TRACKER}'\n{GO_CALLS.format(LOG_CALL)}", encoding="utf-8")

        def partof(*arguments, **variables):
            command = [sys.executable, "-m", "collector", *arguments, file, "--repo", repo]
            return subprocess.run(
                command, env=os.environ | variables, capture_output=True, encoding="utf-8", check=True
            ).stdout

        issue = {"repo": TRACKER.repo, "number": TRACKER.number, "title": "Use slog", "author": "octocat"}
        issue |= {"state": "open", "created_at": "2024-01-01T00:00:00Z"}
        with serve(issue | {"body": partof("draft", "--ref", opened_at)}) as github:
            start = cpu_seconds()
            partof("refresh", "--db", db, "--ref", ref, **github.env, GITHUB_TOKEN="stand-in")
            seconds = cpu_seconds() - start
        tracker = load_tracker(db, TRACKER).tracker
        return tracker, load_findings(db, tracker.code.check), seconds


def beats_parsing(repo, ref, opened_at):
    tracker, findings, refresh = first_refresh(repo, ref, opened_at)
    code, start = tracker.code, cpu_seconds()
    plain = {blob: parsed(source) for blob, source in open_local(repo).read(findings)}
    baseline = cpu_seconds() - start
    differing = sum(
        (plain[blob].verdict, plain[blob].matches) != (finding.verdict, finding.matches)
        for blob, finding in findings.items()
    )
    expected = survey(repo, ref, tracker.definition, plain, tracker.thread)
    same = (code.history, code.changes) == (expected.history, expected.changes)
    print(f"{len(findings):,} versions, of which {differing} differ from the baseline")
    print(f"{len(code.history)} points: {'the same' if same else 'ANOTHER'} burn-down")
    print(f"parsing every version {baseline:6.1f} s")
    print(f"first refresh         {refresh:6.1f} s  {refresh / baseline:.2f}x (goal: {GOAL}x)")
    return same and not differing and refresh <= GOAL * baseline


def grepped(repo, commit, expression, globs):
    """How often each file has the expression, outside lines that are comments."""
    command = ["git", "-C", repo, "grep", "-zoP", rf"^\s*(//|/?\*).*(*SKIP)(*F)|{expression}", commit, "--"]
    rows = subprocess.run([*command, *globs], capture_output=True, text=True, check=False).stdout.splitlines()
    return Counter(row.partition("\0")[0].partition(":")[2] for row in rows)


def agrees_with_grep(repo, ref, definition, expression, globs, *more):
    """The burn-down's counts, and each file's count in a scan, at the tip and where the count has changed."""
    code = survey(repo, ref, definition, {})
    steps = [next(run) for _, run in groupby(code.history, lambda point: point.match_count)]
    points = {point.commit: point for point in steps[:: -(-len(steps) // SAMPLES)]}
    agreed = True
    for commit, point in (points | dict.fromkeys(more) | {code.commit: code.history[-1]}).items():
        found = scan([], repo=repo, ref=commit, base=None, definition=definition, progress=silent).scripts
        ours = {script.path: len(script.finding.matches) for script in found}
        theirs = grepped(repo, commit, expression, globs)
        same = ours == theirs and (
            not point or (point.old, point.match_count) == (len(theirs), theirs.total())
        )
        counts = [f"{len(side):3} files, {sum(side.values()):3} matches" for side in (ours, theirs)]
        print(f"{commit[:8]}  partof {counts[0]}  git grep {counts[1]}", *(ours.items() ^ theirs.items()))
        agreed &= same
    return agreed


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("prometheus", type=Path, help="a full clone of prometheus/prometheus")
    parser.add_argument("jaeger", type=Path, help="a full clone of jaegertracing/jaeger-ui")
    options = parser.parse_args()
    calls = parse_definition(GO_CALLS.format("level.Error($$$ARGS)")), r"\blevel\.Error\(", ["*.go"]
    scripts = [f"packages/*.{ending}" for ending in ("js", "jsx", "tsx")]
    classes = parse_definition(COMPONENTS), r"\bextends (React\.)?(Pure)?Component\b", scripts
    results = [
        agrees_with_grep(options.prometheus, "d15adb9a", *calls, "a35b15ce"),
        agrees_with_grep(options.jaeger, "c321fb32", *classes),
        beats_parsing(options.prometheus, "d15adb9a", opened_at="756202aa"),
    ]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
