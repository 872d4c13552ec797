"""What the thread means. Nothing here depends on the current time."""

from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct

from collector.records.thread import Ref

STATUS_MARKER = "<!-- partof:status -->"
"""Starts the comment that `partof apply` keeps, which is never read as a claim or a checklist."""


How = Literal["files", "name", "line", "issue", "history", "comment"]
Doubt = Literal["claim", "withdrawal", "pull", "done"]
Ending = Literal["withdrawn", "refused", "handed_over"]
Effect = Literal["claimed", "acknowledged", "answered", "covers", "finishes", "hint", "none"] | Ending


def is_status_comment(body: str) -> bool:
    return body.lstrip().startswith(STATUS_MARKER)


class Item(Struct, frozen=True, kw_only=True):
    """A line of the checklist, or a file that the check applies to and the checklist omits."""

    key: str
    """Unique in the tracker, and unchanged when the list is reordered or a file's name is corrected."""
    label: str
    url: str
    """The issue or comment that holds the line; the tracker for an unlisted file."""
    listed: bool = True
    source: str | None = None
    """The Markdown line as written, without its line ending."""
    comment_id: int | None = None
    """The comment that holds the line; None for the issue's body."""
    line: int | None = None
    """The line's index from 0 in that text, where CRLF, CR and LF each end a line."""
    group: str = ""
    """The heading or bullet that it stands under; the folder, for an unlisted file."""
    path: str | None = None
    """Its file or folder today, from the repository's root, with no trailing slash."""
    problem: Literal["misspelt", "moved", "gone"] | None = None
    checked: bool | None = None
    """None when unlisted."""
    struck: bool = False
    parent: bool = False
    """A checkbox that only groups other items."""
    under: str | None = None
    """The key of the checkbox that it stands under."""
    issue: Ref | None = None
    """The issue that the item is."""
    issue_done: bool = False
    """That issue was closed as completed, by someone who has the say."""
    symbol: str | None = None
    """The function or class of `path` that the line names, as in `CheckedFile.symbols`. With no
    `path`, several files define it."""
    claim_name: str = ""
    """A name that means this item and no other in a comment: its full path, if it has one of its own."""


class Claim(Struct, frozen=True, kw_only=True):
    """A claim that stands: one for each person and item."""

    item: str
    login: str
    at: datetime
    url: str
    asks_approval: bool = False
    """It asks for a go-ahead, and no maintainer has answered."""
    acknowledged_by: str | None = None
    acknowledged_at: datetime | None = None
    acknowledged_url: str | None = None


class Cover(Struct, frozen=True, kw_only=True):
    """A pull request that surely does an item's work."""

    item: str
    pull: Ref
    how: How
    """The pull request is missing from `Thread.pulls` if only git history or an unreadable link knows it."""
    finishes: bool = True
    """Its merge is proof that the item is done, and not just a step."""


class Unplaced(Struct, frozen=True, kw_only=True):
    """A claim that names no item, or could mean several."""

    login: str
    at: datetime
    url: str
    comment_id: int
    text: str
    reason: str
    candidates: tuple[str, ...] = ()
    """Keys of the items that it could mean."""


class Caution(Struct, frozen=True, kw_only=True):
    """A hint: a comment or pull request that may bear on an item. It sets no status."""

    item: str
    login: str
    at: datetime
    url: str
    text: str
    """The words that it rests on: a sentence of the comment, or the pull request's title."""
    kind: Doubt = "claim"
    """What it may mean: `login` has the item, or gave it up; a pull request is for it; it is finished."""
    comment_id: int | None = None
    pull: Ref | None = None
    rule: str = ""
    fleeting: bool = False
    """It rests on a name alone, and is forgotten after `claim_days`."""


class Evidence(Struct, frozen=True, kw_only=True):
    """One thing that was read about an item, and what came of it."""

    item: str
    how: Effect
    login: str
    """Whose claim or pull request it bears on."""
    by: str
    """Who wrote it."""
    at: datetime
    url: str
    text: str
    rule: str


class Reading(Struct, frozen=True, kw_only=True):
    items: tuple[Item, ...] = ()
    """Listed items in the checklist's order, then unlisted files by path."""
    claims: tuple[Claim, ...] = ()
    covers: tuple[Cover, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    cautions: tuple[Caution, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    """In the order in which it was read: comments oldest first, then pull requests."""

    @property
    def ended(self) -> tuple[Evidence, ...]:
        """How each claim that no longer stands came to an end."""
        endings = {(one.item, one.login.lower()): one for one in self.evidence if one.how in get_args(Ending)}
        standing = {(claim.item, claim.login.lower()) for claim in self.claims}
        return tuple(one for key, one in endings.items() if key not in standing)
