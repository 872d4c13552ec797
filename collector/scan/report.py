"""A scan as text, as JSON and as GitHub Actions annotations. File names stay text in all three."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

import click

from collector.records.code import Note, Verdict
from collector.scan.results import Scan, Script, Standing
from collector.text import count, plain

# In the order of listing.
_COLOURS = {
    "newly old": "red",
    "worse": "red",
    "old": "red",
    "still old": "yellow",
    "unknown": "magenta",
    "fixed in part": "yellow",
    "now fixed": "green",
    "fixed": "green",
    "not applicable": None,
}
_LABELS = {Standing.NEW: "newly old", Standing.STILL_OLD: "still old", Standing.FIXED: "now fixed"}
_LEVELS = {"newly old": "error", "still old": "warning", "unknown": "notice"}
_TITLES = {
    "newly old": "Brings in the old pattern",
    "still old": "Still old",
    "unknown": "Could not be checked",
}
_IN_FULL_UP_TO = 5

# The runner still obeys this older form of command anywhere in a line.
_OLD_COMMAND = "##["


def scan_json(scans: Sequence[Scan]) -> str:
    document: dict[str, object] = {
        "scripts": [_script_json(script, scan) for scan in scans for script in scan.scripts]
    }
    if scans[0].base is not None:
        document["base"] = scans[0].base_commit
    return json.dumps(document, indent=2).replace(_OLD_COMMAND, "#\\u0023[")


def scan_lines(scans: Sequence[Scan]) -> Iterator[str]:
    for number, scan in enumerate(scans):
        if len(scans) > 1:
            yield "\n" * bool(number) + click.style(f"== {_text(scan.tracker or '')}", bold=True)
        yield from _lines(scan)


def _lines(scan: Scan) -> Iterator[str]:
    """What needs work comes first. A short list is explained in full, and a long one in a line for each."""
    scripts = sorted(scan.scripts, key=lambda script: list(_COLOURS).index(_label(script)))
    if scan.base is not None:  # A hook names every changed file, and most have nothing to do with the check.
        scripts = [script for script in scripts if script.finding.relevant or script.standing in _LABELS]
    for script in scripts:
        label = _label(script)
        line = _in_file(scan, script, (script.worse[0] if script.worse else script.finding).line)
        place = _text(script.path) + (f":{line}" if line else "")
        yield f"{click.style(label, fg=_COLOURS[label], bold=True)}  {place}"
        in_full = len(scripts) <= _IN_FULL_UP_TO or label in ("newly old", "worse")
        yield from (f"    {_text(detail)}" for detail in _details(script, in_full))
    if scripts:
        yield ""
    yield _text(_summary(scan))


def annotations(scan: Scan) -> Iterator[str]:
    """https://docs.github.com/actions/reference/workflow-commands-for-github-actions"""
    for script in scan.scripts:
        label, finding = _label(script), script.finding
        for note in script.worse:
            level, line = "error" if scan.strict else "warning", _in_file(scan, script, note.line)
            yield _annotation(level, script, line, "Worse than before", note.text, finding.fix)
        if label in _LEVELS and script.standing is not Standing.UNCHANGED:
            texts = finding.reason, finding.severity, finding.fix
            line = _in_file(scan, script, finding.line)
            yield _annotation(_LEVELS[label], script, line, _TITLES[label], *texts)


def _in_file(scan: Scan, script: Script, line: int | None) -> int | None:
    """The line, if an editor would find it by that number."""
    return None if script.repo_path.endswith(scan.kind.unpacks) else line


def _annotation(level: str, script: Script, line: int | None, title: str, *texts: str | None) -> str:
    file = _escape(script.repo_path).replace(":", "%3A").replace(",", "%2C")
    return f"::{level} file={file},line={line or 1},title={title}::{_escape(' '.join(filter(None, texts)))}"


def _notes_json(notes: Sequence[Note]) -> list[dict[str, object]]:
    return [{"code": note.code, "text": note.text, "line": note.line} for note in notes]


def _script_json(script: Script, scan: Scan) -> dict[str, object]:
    finding = script.finding
    entry: dict[str, object] = {
        "path": script.path,
        "verdict": finding.verdict.value,
        "reason": finding.reason,
        "line": finding.line,
        "notes": list(dict.fromkeys(note.code for note in finding.notes)),
        "note_details": _notes_json(finding.notes),
        "severity": finding.severity,
        "fix": finding.fix,
        "partial": finding.partial,
        "crashes": finding.crashes,
        "matches": len(finding.matches) if scan.kind.counts_matches else None,
        "match_details": [{"rule": match.rule, "line": match.line or None} for match in finding.matches],
        "tracker": scan.tracker,
    }
    if script.standing:
        entry |= {
            "change": script.standing.value,
            "moved_from": script.moved_from,
            "worse": _notes_json(script.worse),
        }
    return entry


def _label(script: Script) -> str:
    if script.worse:
        return "worse"
    if script.finding.partial:
        return "fixed in part"
    return _LABELS.get(script.standing or Standing.CHANGED) or script.finding.verdict.replace("_", " ")


def _details(script: Script, in_full: bool) -> Iterator[str]:
    finding = script.finding
    if script.moved_from:
        yield f"Moved from {script.moved_from}."
    yield from (f"Line {note.line}: {note.text}" if note.line else note.text for note in script.worse)
    if finding.verdict is Verdict.UNKNOWN or (
        not script.worse and (in_full or finding.verdict is Verdict.OLD)
    ):
        yield finding.reason
    if not in_full:
        if finding.notes:
            yield "Notes: " + ", ".join(dict.fromkeys(note.code for note in finding.notes))
        return
    if finding.severity:
        yield finding.severity
    if finding.fix:
        yield f"Fix: {finding.fix}"
    for note in finding.notes:
        if note not in script.worse:
            yield f"Note{f' (line {note.line})' if note.line else ''}: {note.text}"


def _summary(scan: Scan) -> str:
    labels = Counter(_label(script) for script in scan.scripts)
    if scan.base is None:
        if not scan.scripts:
            found = (
                "nothing in " + count(scan.read, "file") if scan.read else "no file of the kind that it reads"
            )
            return f"The check found {found}."
        matches = sum(len(script.finding.matches) for script in scan.scripts)
        sizes = {"old": f" ({count(matches, 'match', 'matches')})" if matches else ""}
        totals = ", ".join(f"{labels[one]:,} {one}{sizes.get(one, '')}" for one in _COLOURS if labels[one])
        others = scan.read - len(scan.scripts)
        return f"{totals}." + (
            f" The check found nothing in {count(others, 'other file')}." if others else ""
        )
    new = labels["newly old"]
    if new:
        files = count(new, "file is old now and was", "files are old now and were")
        sentences = [f"{files} not old at {scan.base}."]
    else:
        sentences = [f"No file has become old since {scan.base}."]
    if worse := labels["worse"]:
        advice = "" if scan.strict else ", which fails only with --strict"
        sentences.append(f"{count(worse, 'file has', 'files have')} got worse{advice}.")
    if still := labels["still old"]:
        sentences.append(f"{count(still, 'changed file is', 'changed files are')} still old.")
    if partly := labels["fixed in part"]:
        sentences.append(f"{count(partly, 'file is', 'files are')} fixed in part.")
    if fixed := labels["now fixed"]:
        sentences.append(f"{count(fixed, 'file has', 'files have')} been fixed.")
    return " ".join(sentences)


def _text(text: str) -> str:
    return plain(text).replace(_OLD_COMMAND, "## [")


def _escape(text: str) -> str:
    return plain(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
