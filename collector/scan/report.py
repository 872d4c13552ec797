"""A scan as text, as JSON and as GitHub Actions annotations. File names stay text in all three."""

import json
from collections import Counter
from collections.abc import Iterator

import click

from collector.records.code import Verdict
from collector.scan.results import Scan, Script, Standing
from collector.text import count, plain

# In the order of listing.
_COLOURS = {
    "newly old": "red",
    "old": "red",
    "still old": "yellow",
    "unknown": "magenta",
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


def scan_json(scan: Scan) -> str:
    document: dict[str, object] = {"scripts": [_script_json(script) for script in scan.scripts]}
    if scan.base is not None:
        document["base"] = scan.base_commit
    return json.dumps(document, indent=2).replace(_OLD_COMMAND, "#\\u0023[")


def scan_lines(scan: Scan) -> Iterator[str]:
    """What needs work comes first. A short list is explained in full, and a long one in a line for each."""
    scripts = sorted(scan.scripts, key=lambda script: list(_COLOURS).index(_label(script)))
    if scan.base is not None:  # A hook names every changed file, and most have nothing to do with the check.
        scripts = [script for script in scripts if script.finding.relevant or script.standing in _LABELS]
    for script in scripts:
        label, line = _label(script), script.finding.line
        yield f"{click.style(label, fg=_COLOURS[label], bold=True)}  {_text(script.path)}" + (
            f":{line}" if line else ""
        )
        in_full = len(scripts) <= _IN_FULL_UP_TO or script.standing is Standing.NEW
        yield from (f"    {_text(detail)}" for detail in _details(script, in_full))
    if scripts:
        yield ""
    yield _text(_summary(scan))


def annotations(scan: Scan) -> Iterator[str]:
    """https://docs.github.com/actions/reference/workflow-commands-for-github-actions"""
    for script in scan.scripts:
        label, finding = _label(script), script.finding
        if label in _LEVELS and script.standing is not Standing.UNCHANGED:
            file = _escape(script.repo_path).replace(":", "%3A").replace(",", "%2C")
            message = " ".join(part for part in (finding.reason, finding.severity, finding.fix) if part)
            where = f"file={file},line={finding.line or 1},title={_TITLES[label]}"
            yield f"::{_LEVELS[label]} {where}::{_escape(message)}"


def _script_json(script: Script) -> dict[str, object]:
    finding = script.finding
    entry: dict[str, object] = {
        "path": script.path,
        "verdict": finding.verdict.value,
        "reason": finding.reason,
        "line": finding.line,
        "notes": list(dict.fromkeys(note.code for note in finding.notes)),
        "note_details": [{"code": note.code, "text": note.text, "line": note.line} for note in finding.notes],
        "severity": finding.severity,
        "fix": finding.fix,
    }
    if script.standing:
        entry |= {"change": script.standing.value, "moved_from": script.moved_from}
    return entry


def _label(script: Script) -> str:
    return _LABELS.get(script.standing or Standing.CHANGED) or script.finding.verdict.replace("_", " ")


def _details(script: Script, in_full: bool) -> Iterator[str]:
    finding = script.finding
    if script.moved_from:
        yield f"Moved from {script.moved_from}."
    if in_full or finding.verdict in (Verdict.OLD, Verdict.UNKNOWN):
        yield finding.reason
    if not in_full:
        if finding.notes:
            yield "Notes: " + ", ".join(dict.fromkeys(note.code for note in finding.notes))
        return
    if finding.severity:
        yield finding.severity
    if finding.fix and (finding.verdict is Verdict.OLD or finding.partial):
        yield f"Fix: {finding.fix}"
    yield from (f"Note{f' (line {note.line})' if note.line else ''}: {note.text}" for note in finding.notes)


def _summary(scan: Scan) -> str:
    labels = Counter(_label(script) for script in scan.scripts)
    if scan.base is None:
        if not scan.scripts:
            found = (
                "nothing in " + count(scan.read, "file") if scan.read else "no file of the kind that it reads"
            )
            return f"The check found {found}."
        totals = ", ".join(f"{labels[label]:,} {label}" for label in _COLOURS if labels[label])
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
    if still := labels["still old"]:
        sentences.append(f"{count(still, 'changed file is', 'changed files are')} still old.")
    if fixed := labels["now fixed"]:
        sentences.append(f"{count(fixed, 'file has', 'files have')} been fixed.")
    return " ".join(sentences)


def _text(text: str) -> str:
    return plain(text).replace(_OLD_COMMAND, "## [")


def _escape(text: str) -> str:
    return plain(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
