"""Two real migrations beside `git grep`, and the first of them beside parsing every version.

    python -m benchmarks.patterns PATH_TO_PROMETHEUS PATH_TO_JAEGER_UI

The baseline hands every version of every file to ast-grep, with no shortcut. Its matches must be those of
the refresh, and so must the burn-down that is made from them. Times are CPU time, git's and the workers'
included. Exits with 1 if anything differs, or if the refresh takes over a quarter of the baseline.
"""

import argparse
import os
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from ast_grep_py import SgRoot

from benchmarks.history import cpu_seconds
from collector.definition.parse import parse_definition
from collector.progress import silent
from collector.records.code import Finding, Match, Verdict
from collector.records.thread import Issue, Thread
from collector.repo import open_local
from collector.scan import scan
from collector.survey import survey_code

GOAL = 0.25
SAMPLES = 12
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


def go_calls(pattern):
    return parse_definition(f"[check]\nlanguage = 'go'\npattern = '{pattern}'")


def survey(repo, ref, definition, findings):
    opened = datetime(2024, 1, 1, tzinfo=UTC)
    blank = dict.fromkeys(("title", "body", "author", "association", "url"), "")
    issue = Issue(repo="a/b", number=1, state="open", created_at=opened, updated_at=opened, **blank)
    return survey_code(
        thread=Thread(issue=issue, clone_url=""),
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


def beats_parsing(repo, ref):
    definition, findings, start = go_calls(LOG_CALL), {}, cpu_seconds()
    code = survey(repo, ref, definition, findings)
    refresh, start = cpu_seconds() - start, cpu_seconds()
    plain = {blob: parsed(source) for blob, source in open_local(repo).read(findings)}
    baseline = cpu_seconds() - start
    differing = sum(
        (plain[blob].verdict, plain[blob].matches) != (finding.verdict, finding.matches)
        for blob, finding in findings.items()
    )
    expected = survey(repo, ref, definition, plain)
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
    """The burn-down's counts, and each file's count in a scan, at evenly spaced commits and at the tip."""
    code = survey(repo, ref, definition, {})
    points = {point.commit: point for point in code.history[:: -(-len(code.history) // SAMPLES)]}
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
    calls = go_calls("level.Error($$$ARGS)"), r"\blevel\.Error\(", ["*.go"]
    scripts = [f"packages/*.{ending}" for ending in ("js", "jsx", "tsx")]
    classes = parse_definition(COMPONENTS), r"\bextends (React\.)?(Pure)?Component\b", scripts
    results = [
        agrees_with_grep(options.prometheus, "d15adb9a", *calls, "a35b15ce"),
        agrees_with_grep(options.jaeger, "c321fb32", *classes),
        beats_parsing(options.prometheus, "d15adb9a"),
    ]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
