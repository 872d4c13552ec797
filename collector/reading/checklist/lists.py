"""Finds a tracker's checklist: task lists and tables in its body and in maintainers' comments."""

from collector.reading.checklist.blocks import MAY_HOLD_ITEMS, Entry, Walk
from collector.reading.people import heard
from collector.reading.text.phrases import section
from collector.reading.text.words import SEPARATOR, squash, without_extension
from collector.records.definition import Definition
from collector.records.people import maintainers
from collector.records.thread import Thread


def read_checklist(thread: Thread, definition: Definition) -> list[Entry]:
    issue, may_list = thread.issue, maintainers(thread, definition)
    entries = _without_reports(Walk(issue, issue.ref).entries())
    seen: set[str] = set()
    groups = {group for entry in entries for group in entry.groups}
    for comment in heard(thread.comments, definition):
        if comment.author.lower() in may_list and MAY_HOLD_ITEMS.search(comment.body):
            seen = seen or {name for entry in entries for name in _identities(entry)}
            added = _continuation(Walk(comment, issue.ref), entries, seen, groups)
            entries += added
            seen.update(name for entry in added for name in _identities(entry))
    return entries


def _identities(entry: Entry) -> list[str]:
    """How a second line might give the same item: by its name or the end of it, or by its issue."""
    found = [str(link.ref) for link in entry.line.links[:1]]
    for name in (name.split()[-1] if not entry.line.sentence else name for name in entry.line.names):
        pieces = SEPARATOR.split(without_extension(name))[-8:]
        found += (squash("".join(pieces[start:])) for start in range(len(pieces)))
    return found


def _spellings(entry: Entry) -> list[str]:
    """How this line gives its item. `b/train.py` is not `a/train.py`, but a bare `train.py` may be."""
    names = [squash(without_extension(name)) for name in entry.line.names]
    return names or [str(link.ref) for link in entry.line.links[:1]]


def _continuation(walk: Walk, listed: list[Entry], seen: set[str], groups: set[str]) -> list[Entry]:
    """The lines of a comment that lengthen the list, unlike a progress report or someone's own to-do list."""
    entries = walk.entries()
    if not entries or not listed:
        return entries
    cues = section("headings").roles(" . ".join(walk.prose))
    new = [entry for entry in entries if seen.isdisjoint(_spellings(entry))]
    if "continues" in cues:
        regrouped = "report" not in cues and all(e.groups and e.groups[-1] not in groups for e in entries)
        return entries if regrouped else new
    # Sentences with boxes are most often a summary. Unless it says that it continues, only names are added.
    alike = not any(map(_is_prose, new)) and not all(map(_is_prose, listed))
    return new if alike and len(new) == len(entries) and "report" not in cues else []


def _is_prose(entry: Entry) -> bool:
    return entry.line.label.count(" ") > 1


def _without_reports(entries: list[Entry]) -> list[Entry]:
    """A table beside a task list may only report on it. Its rows then add owners and links, not items."""
    if not any(entry.in_table for entry in entries):
        return entries
    tasks = {name: entry for entry in entries if not entry.in_table for name in _identities(entry)}
    kept = []
    for entry in entries:
        if entry.in_table and (same := [tasks[name] for name in _spellings(entry) if name in tasks]):
            same[0].line.owners += entry.line.owners
            same[0].line.links += entry.line.links
        else:
            kept.append(entry)
    return kept
