"""The shapes of GraphQL's replies, checked on arrival, and the records that they become."""

from collections.abc import Iterator
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct, field

from collector.github import limits
from collector.github.closing import closing_refs
from collector.github.common import (
    Id,
    ItemUrl,
    Moment,
    WebUrl,
    login_of,
    oldest_first,
    ref_at,
    repo_at,
    submitted,
)
from collector.records.thread import GHOST, Comment, Issue, Pull, PullState, Review

T = TypeVar("T")
_STATES: dict[str, PullState] = {"OPEN": "open", "MERGED": "merged", "CLOSED": "closed"}


class Payload(Struct, kw_only=True, rename="camel"):
    pass


class PageInfo(Payload):
    has_next_page: bool
    end_cursor: str | None


class Nodes(Payload, Generic[T]):
    nodes: list[T | None]

    def __iter__(self) -> Iterator[T]:
        """GitHub sends null for what the token may not see."""
        return (node for node in self.nodes if node is not None)


class Page(Nodes[T], Generic[T]):
    page_info: PageInfo
    total_count: int = 0
    filtered_count: int = 0


class Actor(Payload):
    login: str
    kind: str = field(name="__typename", default="User")


class Kind(Payload):
    kind: str = field(name="__typename")


class Named(Payload):
    name: str


class File(Payload):
    path: str


class Address(Payload):
    url: ItemUrl


def _login(actor: Actor | None) -> str:
    return login_of(actor.login, actor.kind) if actor else GHOST


class Post(Payload):
    author: Actor | None
    author_association: str
    body: str
    created_at: Moment
    updated_at: Moment

    def fields(self) -> dict[str, Any]:
        return {
            "author": _login(self.author),
            "association": self.author_association,
            "body": self.body,
            "created_at": self.created_at,
            "updated_at": self.updated_at,
        }


class CommentNode(Post):
    full_database_id: Id
    url: WebUrl
    is_minimized: bool

    def record(self) -> Comment:
        return Comment(id=self.full_database_id, url=self.url, minimized=self.is_minimized, **self.fields())


class ReviewNode(Payload):
    full_database_id: Id
    author: Actor | None
    author_association: str
    state: str
    url: WebUrl
    submitted_at: Moment | None

    def record(self) -> Review | None:
        """None for a review that the token's owner is still writing."""
        if self.submitted_at is None or self.state == "PENDING":
            return None
        return Review(
            id=self.full_database_id,
            author=_login(self.author),
            association=self.author_association,
            state=self.state,
            url=self.url,
            submitted_at=self.submitted_at,
        )


class Closing(Payload):
    actor: Actor | None
    closer: Kind | None


class Repository(Payload):
    default_branch_ref: Named | None


class Item(Post, tag_field="__typename"):
    id: str
    url: ItemUrl
    title: str

    def fields(self) -> dict[str, Any]:
        place = {"repo": repo_at(self.url), "number": ref_at(self.url).number, "url": self.url}
        return {**super().fields(), **place, "title": self.title}


class PullNode(Item, tag="PullRequest"):
    state: Literal["OPEN", "MERGED", "CLOSED"]
    is_draft: bool
    closed_at: Moment | None
    head_ref_oid: str
    base_ref_name: str
    repository: Repository
    labels: Page[Named] | None
    files: Page[File] | None
    closes: Page[Address] | None
    talk: Page[CommentNode]
    reviews: Page[ReviewNode] | None
    closings: Nodes[Closing]

    def lists(self) -> dict[str, Page[Any] | None]:
        """The lists that are read to their end, by their names in the queries."""
        discussion = {} if self.state == "MERGED" else {"talk": self.talk, "reviews": self.reviews}
        return {"labels": self.labels, "files": self.files, "closes": self.closes, **discussion}

    def record(self) -> Pull:
        state = _STATES[self.state]
        closing = next(iter(self.closings), None) if state == "closed" else None
        closes = {ref_at(issue.url) for issue in self.closes or ()}
        # GitHub's list knows links made by hand, but may be empty once either side has closed.
        if state != "open" or self.repository.default_branch_ref == Named(name=self.base_ref_name):
            closes |= closing_refs(self.body, self.url)
        return Pull(
            **self.fields(),
            state=state,
            draft=self.is_draft,
            closed_at=None if state == "open" else self.closed_at,
            closed_by=_login(closing.actor) if closing else None,
            landed=closing is not None and closing.closer == Kind(kind="Commit"),
            head_sha=self.head_ref_oid,
            labels=tuple(sorted({label.name for label in self.labels or ()})),
            files=tuple(dict.fromkeys(file.path for file in self.files or ()))[: limits.FILES],
            closes=tuple(sorted(closes)),
            comments=() if state == "merged" else oldest_first(comment.record() for comment in self.talk),
            reviews=() if state == "merged" else submitted(review.record() for review in self.reviews or ()),
            complete=self.files is not None,
        )


class SomeIssue(Payload, tag_field="__typename", tag="Issue"):
    """An issue where only a pull request is of interest."""


class SomePull(Payload, tag_field="__typename", tag="PullRequest"):
    """The reverse."""


class PullLink(SomePull, tag="PullRequest"):
    id: str
    url: ItemUrl


class PullReference(Payload):
    source: PullNode | SomeIssue | None = None


class LinkReference(Payload):
    source: PullLink | SomeIssue | None = None


class IssueNode(Item):
    closed: bool
    assignees: Nodes[Actor]

    def record(self) -> Issue:
        assignees = tuple(sorted(actor.login for actor in self.assignees))
        return Issue(**self.fields(), state="closed" if self.closed else "open", assignees=assignees)


class LinkedIssue(IssueNode, tag="Issue"):
    links: Page[LinkReference]


class TrackerNode(IssueNode, tag="Issue"):
    comments: Page[CommentNode]
    pulls: Page[PullReference]
    sub_issues: Page[Address] | None = field(name="sub_issues", default=None)

    def lists(self) -> dict[str, Page[Any] | None]:
        return {"comments": self.comments, "pulls": self.pulls, "sub_issues": self.sub_issues}


class TrackerLookup(Payload):
    item: TrackerNode | SomePull | None


class TrackerReply(Payload):
    at: TrackerLookup | None


class Lookup(Payload):
    item: LinkedIssue | PullLink | None


class PullsReply(Payload):
    nodes: list[PullNode | None]


PAGE_TYPES: dict[str, Any] = {
    "comments": Page[CommentNode],
    "pulls": Page[PullReference],
    "links": Page[LinkReference],
    "sub_issues": Page[Address],
    "labels": Page[Named],
    "files": Page[File],
    "closes": Page[Address],
    "talk": Page[CommentNode],
    "reviews": Page[ReviewNode],
}
