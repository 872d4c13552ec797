"""The SQLite file. Reading needs only `sqlite3`; `collector.store.save` writes through sqlite-utils."""

from collector.store.load import Entry, Stored, load_entries, load_findings, load_tracker

__all__ = ["Entry", "Stored", "load_entries", "load_findings", "load_tracker"]
