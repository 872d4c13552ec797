"""What every check offers, and what a kind of check says about itself."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, Protocol

from collector.records.code import Finding, Note, Repair, Run, Symbol
from collector.records.definition import CheckSettings

ReadFile = Callable[[str], str]
"""Gives the text of a file that a definition names."""


class Check(Protocol):
    """Source in, finding out. A check never runs the source, and never raises.

    A check inherits from this class, and replaces what it has an answer to.
    """

    @property
    def id(self) -> str:
        """Its name, version and settings. Findings are cached by this and the blob id."""

    def reads(self, path: str) -> bool:
        """Whether the name is of the kind of file that the check understands."""

    def judge(self, source: bytes) -> Finding: ...

    def asks_for(self, path: str) -> bool:
        """Whether a part of the check names this file itself, whatever `check.files` says."""
        return False

    def idle(self, paths: Collection[str]) -> list[str]:
        """A warning for each part of the check that applies to none of these files."""
        return []

    def unmatched(self, findings: Mapping[str, Finding], earlier: Collection[str] = ()) -> list[str]:
        """A warning for each part of the check that looked at some of these files, and found nothing.

        `earlier` names the rules that matched in the past, whose work is done.
        """
        return []

    def for_file(self, path: str) -> "Check | None":
        """The check as it applies at this path from the repository's root; None if no part of it does."""
        return self

    def lines(self, source: bytes) -> list[str]:
        """The lines that a finding's numbers count."""
        # Split as bytes, so that only CR and LF end a line, as they do for a parser.
        return [line.decode("utf-8-sig", errors="replace") for line in source.splitlines()]

    def runs(self, source: bytes) -> tuple[Run, ...]:
        """What the page needs to plot this file; empty when there is nothing to plot."""
        return ()

    def symbols(self, path: str, source: bytes) -> tuple[Symbol, ...]:
        """The file's functions and classes, where a finding can be split among them."""
        return ()

    def repair(self, source: bytes) -> Repair:
        """An old or partly fixed file mended, or the reason why not. A sound file comes back as it is."""
        return Repair(reason="This check writes no patches.")

    def study(self, source: bytes) -> tuple[tuple[Run, ...], Repair]:
        """`runs` and `repair` at once, for a check that can share their work."""
        return self.runs(source), self.repair(source)

    def describe(self, path: str, before: bytes, after: bytes, base: str) -> dict[str, str]:
        """Markdown by heading for a pull request, if the check has more to say than its two findings."""
        return {}


class Version(NamedTuple):
    source: bytes
    finding: Finding


class Kind(NamedTuple):
    """Each package in `collector.checks` has one, as `KIND` in a module `kind` that is quick to import."""

    build: Callable[[CheckSettings], Check]
    settle: Callable[[CheckSettings, ReadFile], CheckSettings]
    """Raises `InputError` at a mistake, and returns settings that need no other file."""
    worse: Callable[[Version, Version], tuple[Note, ...]]
    """How the second version of a file is worse than the first, other than by its verdict."""
    noun: str = "file"
    """What a checked file is called."""
    counts_matches: bool = False
    plots: bool = False
    """A file's `runs` can be drawn."""
    explains: bool = False
    """`partof explain` and `partof scan` know this kind without a definition file."""
    unpacks: tuple[str, ...] = ()
    """The endings of files whose `Check.lines` are not the lines of the file itself."""
    follow: str = "Fix it the way #{reference} does."
    """How to use the reference pull request. The file's own advice comes after it."""
