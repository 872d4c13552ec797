"""What git and the check found in the code."""

from collections.abc import Container
from datetime import datetime
from enum import StrEnum

from msgspec import Struct

WHOLE_FILE = 0
SEARCHED_IN_PART = "searched_in_part"
"""The code of the note on an old file that may hold more matches than it lists."""


class Verdict(StrEnum):
    OLD = "old"
    FIXED = "fixed"
    NOT_APPLICABLE = "not_applicable"
    UNKNOWN = "unknown"


class Note(Struct, frozen=True):
    """Something worth knowing that does not change the verdict."""

    code: str
    """A stable name, such as `stale_warning_check`."""
    text: str
    line: int | None = None
    harmless: bool = False
    """It only informs: nothing in the file needs to change for it."""


class Match(Struct, frozen=True, array_like=True):
    """One place where a rule of a pattern check finds the old way."""

    line: int
    """`WHOLE_FILE` where a `require` rule finds nothing."""
    rule: str


class Symbol(Struct, frozen=True, array_like=True):
    """A function or class that a checked file defines."""

    name: str
    """With the classes around it, as `Class.method`."""
    first_line: int
    last_line: int


class Finding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A check's answer for one version of one file. Its sentences quote no source code."""

    verdict: Verdict
    reason: str
    line: int | None = None
    lines: tuple[int, ...] = ()
    """Every line that decides the verdict, ascending."""
    notes: tuple[Note, ...] = ()
    severity: str | None = None
    """How bad an old file is, in a sentence."""
    fix: str | None = None
    """The right fix for this file, in a sentence."""
    partial: bool = False
    """The verdict is `fixed`, but a note names a part of the same fix that is still missing."""
    crashes: bool = False
    """The file fails today when it is run with its own defaults."""
    matches: tuple[Match, ...] = ()
    relevant: bool = True
    """False when the file has nothing to do with the check: it is then shown only where someone names it."""


class Repair(Struct, frozen=True, kw_only=True):
    """A check's attempt to mend one file."""

    reason: str
    """What was changed, or why nothing was."""
    line: int | None = None
    patched: bytes | None = None
    """The whole new file. None for a refusal."""

    @property
    def located(self) -> str:
        """The reason, with the line unless it names that already."""
        named = not self.line or f"line {self.line}" in self.reason
        return self.reason if named else f"Line {self.line}: {self.reason}"


class Run(Struct, frozen=True, kw_only=True):
    """One simulated training run: enough to plot its learning rate under any schedule without the source."""

    processes: int
    accumulation: int
    warmup: int
    """The warm-up that the user asked for, in optimizer steps."""
    scheduler_total: int
    scheduler_warmup: int
    positions: tuple[int, ...]
    """How far the scheduler has moved after each optimizer step."""
    sizes: str = ""
    """What the run was given, in words: `4 batches, 3 epochs`."""


class CheckedFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    path: str
    blob: str
    finding: Finding
    excerpt: tuple[tuple[int, str], ...] = ()
    """The deciding lines, as number and text. The bundled snapshot has none."""
    runs: tuple[Run, ...] = ()
    symbols: tuple[Symbol, ...] = ()
    """Under a pattern check, so that a line of the checklist can name one."""
    patch: str | None = None
    """A unified diff that mends the file. The bundled snapshot has none."""
    no_patch: str | None = None
    """Why the check refused to write one."""

    def spans(self, names: Container[str | None]) -> list[range]:
        """The lines of each function or class that has one of these names."""
        return [range(one.first_line, one.last_line + 1) for one in self.symbols if one.name in names]


class HeadCheck(Struct, frozen=True, kw_only=True):
    """A checked file as an open pull request leaves it."""

    pull: int
    commit: str
    path: str
    finding: Finding
    verdict_before: Verdict | None = None
    """Where the branch began: `not_applicable` if the file was not there, and None if git cannot tell."""
    matches_before: int = 0


class HistoryPoint(Struct, frozen=True, kw_only=True):
    date: datetime
    commit: str
    old: int
    fixed: int
    match_count: int | None = None


class Change(Struct, frozen=True, kw_only=True):
    """A commit that added or removed a checked file, or changed its verdict."""

    date: datetime
    commit: str
    path: str
    """The file's latest path, renames followed."""
    before: Verdict | None
    """None when the commit added the file."""
    after: Verdict | None
    """None when the commit removed the file."""
    pull: int | None
    author: str | None
    """The author's login, where the commit shows one."""


class Code(Struct, frozen=True, kw_only=True):
    """The repository at one commit."""

    commit: str
    committed_at: datetime
    paths: tuple[str, ...]
    """Every file in the tree, sorted."""
    check: str | None = None
    """The `Check.id` behind the findings; None for a tracker without a check."""
    counts_matches: bool = False
    """The check is of a kind that counts and places its matches."""
    has_silent_rule: bool = False
    """One of the check's rules has matched nothing, today or earlier, so it may be mistyped."""
    files: tuple[CheckedFile, ...] = ()
    """Every file that the check's globs match, relevant or not, sorted by path."""
    heads: tuple[HeadCheck, ...] = ()
    history: tuple[HistoryPoint, ...] = ()
    """Oldest first, from the commit at which the tracker opened."""
    history_pending: bool = False
    """Today's verdicts are in, and the history is still being checked."""
    changes: tuple[Change, ...] = ()
    """Oldest first. Includes the fix of a file that was already fixed when the tracker opened."""
    moves: tuple[tuple[str, str], ...] = ()
    """Former path and latest path of each file that moved."""
    resume: str = ""
    """The survey's own notes for the next refresh, as JSON."""

    @property
    def has_matched(self) -> bool:
        """Whether the check has found anything, today or earlier. If not, its `fixed` proves nothing."""
        return (
            any(file.finding.relevant and file.finding.verdict is not Verdict.UNKNOWN for file in self.files)
            or any(point.old for point in self.history)
            or any(change.before is Verdict.OLD for change in self.changes)
        )
