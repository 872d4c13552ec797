"""What people are shown: the three witnesses compared at one moment. All text is plain, not Markdown."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from collector.records.code import CheckedFile, Code, Finding, Verdict
from collector.records.definition import Definition
from collector.records.reading import Caution, Claim, Item, Reading, Unplaced
from collector.records.thread import Pull, PullState, Ref, Thread
from collector.text import in_sentence


class Tracker(Struct, frozen=True, kw_only=True):
    """Everything that is stored about one tracker."""

    thread: Thread
    code: Code | None
    definition: Definition
    reading: Reading
    refreshed_at: datetime
    snapshot: bool = False
    """True for the bundled snapshot, whose thread is reconstructed and whose checklist is partial."""
    had_checklist: bool = False
    """An earlier refresh saw a checklist, so `apply` must not put back one that has been removed."""

    @property
    def repo_url(self) -> str:
        return self.thread.issue.url.rsplit("/", 2)[0]

    @property
    def takes_claims(self) -> bool:
        return self.thread.issue.state == "open" and not self.thread.issue.locked


class Status(StrEnum):
    DONE = "done"
    IN_REVIEW = "in_review"
    CLAIMED = "claimed"
    STALE = "stale"
    FREE = "free"


class ActionKind(StrEnum):
    """Most urgent first."""

    TRACKER_CLOSED = "tracker_closed"
    TRACKER_LOCKED = "tracker_locked"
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


URGENT = frozenset(
    {
        ActionKind.TRACKER_CLOSED,
        ActionKind.TRACKER_LOCKED,
        ActionKind.CLOSES_TRACKER,
        ActionKind.AUTO_CLOSE,
        ActionKind.BOT_CLOSED,
    }
)


class PointKind(StrEnum):
    """What a review can find. Those that block come first, up to `DRAFT`."""

    STILL_OLD = "still_old"
    FIXES_IN_PART = "fixes_in_part"
    ADDS_OLD = "adds_old"
    BREAKS_CODE = "breaks_code"
    COULD_NOT_CHECK = "could_not_check"
    CLOSES_TRACKER = "closes_tracker"
    CHECKS_FAILING = "checks_failing"
    CONFLICTS = "conflicts"
    CHANGES_REQUESTED = "changes_requested"
    DRAFT = "draft"
    AUTO_CLOSE = "auto_close"
    DUPLICATE_WORK = "duplicate_work"
    NOTE = "note"
    APPROVED = "approved"
    CHECKS_PENDING = "checks_pending"
    STATE_UNKNOWN = "state_unknown"

    @property
    def rank(self) -> int:
        return list(PointKind).index(self)


class Stage(StrEnum):
    """Whose move it is on an open pull request."""

    READY_TO_MERGE = "ready_to_merge"
    NEEDS_REVIEW = "needs_review"
    WAITING_FOR_AUTHOR = "waiting_for_author"

    @property
    def label(self) -> str:
        return ("Ready to merge", "Needs a review", "Waiting for its author")[list(Stage).index(self)]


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

    @property
    def short_name(self) -> str:
        """What to call it inside a sentence."""
        return self.name if self.name == self.item.path else in_sentence(self.name)

    @property
    def is_left(self) -> bool:
        """It is work still to do. A checkbox that only groups others is none."""
        return self.status is not Status.DONE and not self.item.parent

    @property
    def crashes(self) -> bool:
        return self.file is not None and self.file.finding.crashes


class Point(Struct, frozen=True):
    """One finding of a review."""

    kind: PointKind
    text: str
    url: str

    @property
    def blocks(self) -> bool:
        return self.kind.rank <= PointKind.DRAFT.rank


class PullReview(Struct, frozen=True, kw_only=True):
    pull: Pull
    name: str
    """`#12`, or `owner/repo#12` in another repository."""
    rows: tuple[Row, ...]
    """The items that it covers."""
    fixes: tuple[str, ...]
    """The old files that it leaves wholly fixed."""
    points: tuple[Point, ...]
    """Those that block come first."""
    stage: Stage | None
    """None unless it is open."""
    unanswered: Point | None = None
    """The maintainer's last word, while it waits for the author's reply or push."""

    @property
    def maintainers_turn(self) -> bool:
        return self.stage is not None and not self.pull.draft and self.unanswered is None

    @property
    def in_triage(self) -> bool:
        """It is open, and is for an item or would harm a checked file."""
        return self.stage is not None and bool(
            self.rows or self.has(PointKind.ADDS_OLD, PointKind.BREAKS_CODE)
        )

    def has(self, *kinds: PointKind) -> bool:
        return any(point.kind in kinds for point in self.points)

    @property
    def ready(self) -> bool:
        return not any(point.blocks for point in self.points)

    @property
    def answer(self) -> str:
        """The answer to "can I merge this?", with what it could not take into account."""
        if not self.ready:
            return "Not ready."
        unknown = ", as far as is known" if self.has(PointKind.STATE_UNKNOWN) else ""
        pending = " once its checks pass" if self.has(PointKind.CHECKS_PENDING) else ""
        approval = "" if self.has(PointKind.APPROVED) else " No maintainer has approved it yet."
        return f"Ready{pending}{unknown}.{approval}"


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
    stage: Stage | None = None
    """For the kind `review`."""

    @property
    def text(self) -> str:
        return f"{self.evidence} {self.advice}"


class Board(Struct, frozen=True, kw_only=True):
    tracker: Tracker
    as_of: datetime
    rows: tuple[Row, ...]
    actions: tuple[Action, ...]
    """Most urgent first."""
    reviews: tuple[PullReview, ...] = ()
    """One for each pull request of the thread."""

    @property
    def unplaced(self) -> tuple[Unplaced, ...]:
        """Claims that could not be placed, without those that an action already asks about."""
        asked = {action.url for action in self.actions if action.kind is ActionKind.CONFIRM}
        return tuple(one for one in self.tracker.reading.unplaced if one.url not in asked)

    @property
    def has_check(self) -> bool:
        return self.tracker.code is not None and self.tracker.code.check is not None

    @property
    def check_is_idle(self) -> bool:
        """It has never matched anything, so that no old file is no news."""
        return self.has_check and self.tracker.code is not None and not self.tracker.code.has_matched
