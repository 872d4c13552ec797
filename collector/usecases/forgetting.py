"""Removes a tracker from the database."""

from pathlib import Path

from collector.definition import resolve_target
from collector.progress import Progress
from collector.store import Entry, load_entries
from collector.store.save import delete_tracker, sole_writer
from collector.usecases.loading import NothingStored


def forget(db: Path, issue: str, progress: Progress) -> Entry:
    """The tracker must be named, by its present name or a former one: there is no default."""
    ref, entries = resolve_target(issue).ref, load_entries(db)
    entry = next((entry for entry in entries if ref in (entry.ref, *entry.aliases)), None)
    if entry is None:
        held = ", ".join(str(entry.ref) for entry in entries) or "no tracker"
        raise NothingStored(f"Nothing is stored for {ref} in {db}. It holds {held}.")
    with sole_writer(db, progress):
        delete_tracker(db, entry.ref)
    return entry
