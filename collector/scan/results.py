"""What a scan returns."""

from enum import StrEnum

from msgspec import Struct

from collector.checks import Kind
from collector.records.code import Finding, Note


class Standing(StrEnum):
    """How a file compares with the base."""

    NEW = "new"
    """Old now, and not at the base."""
    STILL_OLD = "still_old"
    FIXED = "fixed"
    """Old at the base, and no longer."""
    CHANGED = "changed"
    UNCHANGED = "unchanged"


class Script(Struct, frozen=True, kw_only=True):
    path: str
    """As the user gave it, for a file on disk; else from the repository's root."""
    repo_path: str
    finding: Finding
    named: bool
    """It was named outright, and not found in a folder."""
    standing: Standing | None = None
    moved_from: str | None = None
    worse: tuple[Note, ...] = ()
    """How it is worse than at the base, though it has not become old."""


class Scan(Struct, frozen=True, kw_only=True):
    kind: Kind
    scripts: tuple[Script, ...]
    read: int
    """How many files were looked at, listed or not."""
    base: str | None = None
    """The revision as the user gave it."""
    base_commit: str | None = None
    tracker: str | None = None
    """As the user gave it."""
    strict: bool = False

    @property
    def fails(self) -> bool:
        return any(
            script.standing is Standing.NEW or (self.strict and script.worse) for script in self.scripts
        )
