"""From the ISSUE argument to a board, without the network."""

from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from collector.board import build_board
from collector.definition import Target, bundled_definition, default_ref, resolve_target
from collector.errors import InputError
from collector.locations import bundled_data
from collector.reading.version import RULES_VERSION
from collector.records.board import Board, Tracker
from collector.records.definition import Definition
from collector.records.thread import Ref
from collector.store import load_entries, load_tracker


class NothingStored(InputError):
    """The database does not hold this tracker."""


def stored_trackers(db: Path) -> list[tuple[Ref, str]]:
    return [(entry.ref, entry.title) for entry in load_entries(db)]


def choose_target(db: Path, issue: str | None) -> Target:
    """ISSUE, else the only tracker in the database, else the bundled one."""
    entries = load_entries(db)
    only = entries[0].ref if len(entries) == 1 else None
    if issue:
        target = resolve_target(issue, fallback=only)
    else:
        ref = only or default_ref()
        target = Target(ref=ref, definition=bundled_definition(ref), named=False)
    hosts = {ref: urlsplit(entry.url).netloc for entry in entries for ref in (entry.ref, *entry.aliases)}
    return replace(target, host=target.host or hosts.get(target.ref))


def stored_targets(db: Path) -> list[Target]:
    """Every tracker in the database, each to be read with the definition that it had last time."""
    targets = [replace(choose_target(db, str(entry.ref)), named=False) for entry in load_entries(db)]
    if not targets:
        raise NothingStored(f"{db} holds no tracker yet. Add one with `partof refresh ISSUE`.")
    return targets


def load_board(db: Path, issue: str | None, *, as_of: datetime | None = None) -> Board:
    target = choose_target(db, issue)
    stored = load_tracker(db, target.ref)
    if stored is None:
        others = ", ".join(str(entry.ref) for entry in load_entries(db))
        if others and not target.named:
            raise NothingStored(f"{db} holds several trackers. Name one of them: {others}.")
        held = f" It holds {others}." if others else ""
        command = f"partof refresh {issue or ''}".strip()
        raise NothingStored(f"Nothing is stored for {target.ref} in {db}.{held} Run `{command}` first.")
    tracker = stored.tracker
    # The user's own definition stays in force until they name another file.
    keep_own = stored.definition_file is not None and target.file is None
    definition = tracker.definition if keep_own else target.definition or tracker.definition
    if definition != tracker.definition or stored.rules != RULES_VERSION:
        from collector.reading import read_thread

        reading = read_thread(tracker.thread, definition, tracker.code)
        tracker = replace(tracker, definition=definition, reading=reading)
    return build_board(tracker, as_of or datetime.now(UTC))


def load_boards(db: Path, *, as_of: datetime | None = None) -> list[Board]:
    """Every tracker in the database, in order of name."""
    now = as_of or datetime.now(UTC)
    return [load_board(db, str(entry.ref), as_of=now) for entry in load_entries(db)]


def snapshot_ref() -> Ref:
    return default_ref()


def snapshot_board() -> Board:
    """The bundled snapshot, with ages measured from its own date. It never enters a database."""
    from collector.reading import read_thread
    from collector.snapshot import parse_snapshot

    thread, code, date = parse_snapshot(next(bundled_data().glob("*.json")).read_bytes())
    definition = bundled_definition(thread.issue.ref) or Definition()
    reading = read_thread(thread, definition, code)
    tracker = Tracker(
        thread=thread, code=code, definition=definition, reading=reading, refreshed_at=date, snapshot=True
    )
    return build_board(tracker, date)
