"""What GitHub said. The GraphQL and the REST reader both fill these records."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

GHOST = "ghost"
"""The login of a deleted account. Bots are always spelt `name[bot]`."""

MAINTAINER_ASSOCIATIONS = frozenset({"OWNER", "MEMBER", "COLLABORATOR"})

PullState = Literal["open", "merged", "closed"]


class Ref(Struct, frozen=True, order=True):
    """An issue or a pull request. `repo` is `owner/name` in lower case, so that references compare."""

    repo: str
    number: int

    @classmethod
    def of(cls, repo: str, number: int) -> "Ref":
        return cls(repo.lower(), number)

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"


class Comment(Struct, frozen=True, kw_only=True):
    id: int
    author: str
    association: str
    body: str
    url: str
    created_at: datetime
    updated_at: datetime
    minimized: bool = False


class Review(Struct, frozen=True, kw_only=True):
    id: int
    author: str
    association: str
    state: str
    """`APPROVED`, `CHANGES_REQUESTED`, `COMMENTED` or `DISMISSED`."""
    url: str
    submitted_at: datetime


class Issue(Struct, frozen=True, kw_only=True):
    repo: str
    """`owner/name` as GitHub spells it today."""
    number: int
    title: str
    body: str
    author: str
    association: str
    state: Literal["open", "closed"]
    url: str
    created_at: datetime
    updated_at: datetime
    assignees: tuple[str, ...] = ()
    locked: bool = False
    closed_at: datetime | None = None
    closed_by: str | None = None
    state_reason: str | None = None
    """Why it is closed: `completed`, `not_planned` or `duplicate`."""

    @property
    def ref(self) -> Ref:
        return Ref.of(self.repo, self.number)


class Pull(Struct, frozen=True, kw_only=True):
    repo: str
    number: int
    title: str
    body: str
    author: str
    association: str
    state: PullState
    url: str
    created_at: datetime
    updated_at: datetime
    draft: bool = False
    closed_at: datetime | None = None
    """When it merged or was closed."""
    closed_by: str | None = None
    """Who closed it without merging."""
    landed: bool = False
    """It is closed, by a commit in its own repository that a maintainer or a bot pushed."""
    edited_at: datetime | None = None
    """When its description was last edited, or its author renamed it.

    Without a token, it is known only of a merged one whose words changed between two refreshes.
    """
    mentioned_at: datetime | None = None
    """By when it had shown in one timeline of `mentions`, and in that of each of them that it closes."""
    checks: Literal["passing", "failing", "pending"] | None = None
    """The checks on its head while it is open. None if there are none, or they are unknown."""
    conflicts: bool | None = None
    """None while unknown."""
    head_sha: str | None = None
    """Unknown without a token; git's `refs/pull/N/head` then stands in."""
    labels: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    closes: tuple[Ref, ...] = ()
    """The issues that merging it closes."""
    linked_by_hand: tuple[Ref, ...] = ()
    """Those of `closes` that someone linked in the Development sidebar. Unknown without a token."""
    closes_by_commit: tuple[Ref, ...] = ()
    """Those of `closes` that a keyword in a commit message or the title names. Empty once it has merged."""
    closes_only_by_commit: tuple[Ref, ...] = ()
    """Those of `closes_by_commit` that neither the description nor the sidebar names."""
    mentions: tuple[Ref, ...] = ()
    """Those of the tracker and `Thread.issues` whose timeline or sidebar shows it."""
    comments: tuple[Comment, ...] = ()
    """Empty once it has merged, as are the reviews."""
    reviews: tuple[Review, ...] = ()
    complete: bool = True
    """False if GitHub has not given all its files, comments and reviews. It then keeps those known before."""

    @property
    def ref(self) -> Ref:
        return Ref.of(self.repo, self.number)

    @property
    def has_merged(self) -> bool:
        """It was merged, or closed by a commit that landed it."""
        return self.state == "merged" or (self.landed and self.state == "closed")

    @property
    def linked_issues(self) -> tuple[Ref, ...]:
        """What GitHub shows as linked, and so what an auto-close bot sees: a commit message makes no link."""
        return tuple(ref for ref in self.closes if ref not in self.closes_only_by_commit)


class Thread(Struct, frozen=True, kw_only=True):
    """A tracker with everything that refers to it. Comments are oldest first; the rest is sorted by `ref`."""

    issue: Issue
    clone_url: str
    default_branch: str = "main"
    """A guess until GitHub names it. Without a token, it does so only beside a pull request."""
    comments: tuple[Comment, ...] = ()
    pulls: tuple[Pull, ...] = ()
    issues: tuple[Issue, ...] = ()
    """Native sub-issues, and issues that the checklist's lines name."""
    sub_issues: tuple[Ref, ...] = ()
    """In the tracker's order."""
    pushers: tuple[str, ...] = ()
    """Logins that the API proves can push to the tracker's repository, whatever their association."""
    complete: bool = True
    """False when something that could change a status is unread; a later refresh asks for it again."""
    gaps: tuple[str, ...] = ()
    """Each thing that GitHub did not give, with its remedy. A complete thread can have some too."""
    resume: str = ""
    """The reader's own notes for the next refresh, as JSON. It never holds a token."""


def is_bot(login: str) -> bool:
    return login.endswith("[bot]")
