"""What people are shown: the three witnesses compared at one moment. All text is plain, not Markdown."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from collector.records.code import CheckedFile, Code, Finding, Verdict
from collector.records.definition import Definition
from collector.records.reading import Caution, Claim, Item, Reading
from collector.records.thread import Pull, PullState, Ref, Thread


class Tracker(Struct, frozen=True, kw_only=True):
    """Everything that is stored about one tracker."""

    thread: Thread
    code: Code | None
    definition: Definition
    reading: Reading
    refreshed_at: datetime
    snapshot: bool = False
    """True for the bundled snapshot, whose thread is reconstructed and whose checklist is partial."""

    @property
    def repo_url(self) -> str:
        return self.thread.issue.url.rsplit("/", 2)[0]


class Status(StrEnum):
    DONE = "done"
    IN_REVIEW = "in_review"
    CLAIMED = "claimed"
    STALE = "stale"
    FREE = "free"


class ActionKind(StrEnum):
    """Most urgent first."""

    CLOSES_TRACKER = "closes_tracker"
    AUTO_CLOSE = "auto_close"
    BOT_CLOSED = "bot_closed"
    DUPLICATE_WORK = "duplicate_work"
    PULL_NOT_FIXING = "pull_not_fixing"
    REVIEW = "review"
    ANSWER_CLAIM = "answer_claim"
    CONFIRM = "confirm"
    STALE_CLAIM = "stale_claim"
    TICK_BOX = "tick_box"
    UNTICK_BOX = "untick_box"
    ADD_ITEM = "add_item"
    FIX_ITEM = "fix_item"


class HeldClaim(Struct, frozen=True, kw_only=True):
    claim: Claim
    last_active: datetime
    stale: bool
    expires: datetime | None
    """When it goes stale if its owner stays quiet; None while it waits for an answer, or the item is done."""


class CoveringPull(Struct, frozen=True, kw_only=True):
    ref: Ref
    name: str
    """`#12`, or `owner/repo#12` in another repository."""
    state: PullState
    """`merged` also when a bot landed it."""
    author: str | None
    url: str
    closed_at: datetime | None
    record: Pull | None
    """None when only git history knows it."""
    closes_tracker: bool = False
    finding: Finding | None = None
    """For the item's file at the head of an open pull request."""
    closed_by_bot: bool = False
    auto_close_due: datetime | None = None

    @property
    def outcome(self) -> str | None:
        """What merging it would do to the item's file."""
        if self.finding is None:
            return None
        if self.finding.verdict in (Verdict.FIXED, Verdict.NOT_APPLICABLE):
            return "fixes it in part" if self.finding.partial else "fixes it"
        return "still old" if self.finding.verdict is Verdict.OLD else "could not be checked"


class Row(Struct, frozen=True, kw_only=True):
    item: Item
    status: Status
    reason: str
    url: str
    """The comment, pull request or line behind the reason."""
    file: CheckedFile | None = None
    """The item's checked file. For a folder, the file that decides its verdict."""
    permalink: str | None = None
    """The item's file at the checked commit, at the deciding line."""
    claims: tuple[HeldClaim, ...] = ()
    pulls: tuple[CoveringPull, ...] = ()
    cautions: tuple[Caution, ...] = ()
    """Recent ones only."""
    matches: int | None = None
    """How often the old way occurs in the item, under a check that counts matches."""

    @property
    def verdict(self) -> Verdict | None:
        return self.file.finding.verdict if self.file else None

    @property
    def name(self) -> str:
        """What to call it where its group is not shown."""
        return self.item.claim_name or self.item.path or self.item.label


class Action(Struct, frozen=True, kw_only=True):
    kind: ActionKind
    evidence: str
    advice: str
    url: str
    item: Item | None = None
    pull: int | None = None
    due: datetime | None = None
    lines: str = ""
    """TOML to copy into the definition, which settles it."""

    @property
    def text(self) -> str:
        return f"{self.evidence} {self.advice}"


class Board(Struct, frozen=True, kw_only=True):
    tracker: Tracker
    as_of: datetime
    rows: tuple[Row, ...]
    actions: tuple[Action, ...]
    """Most urgent first."""

    @property
    def has_check(self) -> bool:
        return self.tracker.code is not None and self.tracker.code.check is not None
