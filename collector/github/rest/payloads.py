"""The shapes of REST's replies, checked on arrival, and the records that they become."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from collector.github.common import Id, ItemUrl, Moment, WebUrl, login_of, ref_at, repo_at
from collector.records.thread import GHOST, Comment, Issue, Pull, PullState, Ref, Review


class Payload(Struct, kw_only=True, omit_defaults=True):
    pass


class User(Payload):
    login: str
    type: str = "User"


def login(user: User | None) -> str:
    return login_of(user.login, user.type) if user else GHOST


class Post(Payload, kw_only=True):
    user: User | None = None
    author_association: str = "NONE"
    body: str | None = None
    created_at: Moment
    updated_at: Moment

    def fields(self) -> dict[str, Any]:
        return {
            "author": login(self.user),
            "association": self.author_association,
            "body": self.body or "",
            "created_at": self.created_at,
            "updated_at": self.updated_at,
        }


class Commented(Post, kw_only=True, tag_field="event", tag="commented"):
    id: Id
    html_url: WebUrl
    minimized: Any = None

    def record(self) -> Comment:
        return Comment(id=self.id, url=self.html_url, minimized=bool(self.minimized), **self.fields())


class Reviewed(Payload, kw_only=True, tag_field="event", tag="reviewed"):
    id: Id
    user: User | None = None
    author_association: str = "NONE"
    state: str
    html_url: WebUrl
    submitted_at: Moment | None = None

    def record(self) -> Review | None:
        if self.submitted_at is None or self.state.upper() == "PENDING":
            return None
        return Review(
            id=self.id,
            author=login(self.user),
            association=self.author_association,
            state=self.state.upper(),
            url=self.html_url,
            submitted_at=self.submitted_at,
        )


class FileRow(Payload):
    filename: str


class Label(Payload):
    name: str


class Merge(Payload):
    merged_at: Moment | None = None


class SubIssueCount(Payload):
    total: int = 0


class Repository(Payload):
    default_branch: str | None = None


class IssueRow(Post, kw_only=True):
    """An issue, or a pull request as the issue routes and timelines show it."""

    html_url: ItemUrl
    title: str
    state: Literal["open", "closed"]
    closed_at: Moment | None = None
    closed_by: User | None = None
    state_reason: str | None = None
    locked: bool = False
    comments: int = 0
    draft: bool | None = None
    labels: list[Label | str] = []
    assignees: list[User | None] | None = None
    pull_request: Merge | None = None
    sub_issues_summary: SubIssueCount | None = None
    repository: Repository | None = None

    def __post_init__(self) -> None:
        if self.pull_request is None and self.html_url.split("/")[-2] == "pull":
            raise ValueError("a pull request that would pass for an issue")

    @property
    def ref(self) -> Ref:
        return ref_at(self.html_url)

    def fields(self) -> dict[str, Any]:
        place = {"repo": repo_at(self.html_url), "number": self.ref.number, "url": self.html_url}
        return {**super().fields(), **place, "title": self.title}

    def issue(self, timeline: list["Event"]) -> Issue:
        people = sorted(user.login for user in self.assignees or () if user and user.type != "Bot")
        issue = Issue(**self.fields(), state=self.state, assignees=tuple(people), locked=self.locked)
        if self.state == "open":
            return issue
        closer = last_closing(timeline).actor or self.closed_by
        closed_by = login(closer) if closer else None
        return replace(issue, closed_at=self.closed_at, closed_by=closed_by, state_reason=self.state_reason)

    def pull(self) -> Pull:
        """The pull request without the details that take requests of their own."""
        state: PullState = "merged" if self.pull_request and self.pull_request.merged_at else self.state
        return Pull(
            **self.fields(),
            state=state,
            draft=bool(self.draft),
            closed_at=None if state == "open" else self.closed_at,
            labels=tuple(sorted({label if isinstance(label, str) else label.name for label in self.labels})),
        )


class Base(Payload):
    ref: str
    repo: Repository


class PullRow(Payload):
    base: Base


class Source(Payload):
    issue: IssueRow | None = None


class CrossReferenced(Payload, kw_only=True, tag_field="event", tag="cross-referenced"):
    created_at: Moment
    source: Source | None = None


class Closed(Payload, tag_field="event", tag="closed"):
    actor: User | None = None
    commit_url: str | None = None


class Committed(Payload, tag_field="event", tag="committed"):
    message: str


class Connected(Payload, tag_field="event", tag="connected"):
    """A link made in the Development sidebar. REST does not say to what."""


class Disconnected(Payload, tag_field="event", tag="disconnected"):
    pass


Event = Commented | Reviewed | CrossReferenced | Closed | Committed | Connected | Disconnected


def last_closing(timeline: list[Event]) -> Closed:
    return next((event for event in reversed(timeline) if isinstance(event, Closed)), Closed())
