"""The shapes of GraphQL's replies, checked on arrival, and the records that they become."""

from collections.abc import Iterator, Set
from datetime import datetime
from functools import cache
from typing import Any, Generic, Literal, TypeVar, get_type_hints

from msgspec import Struct, defstruct, field
from msgspec.structs import replace

from collector.github import limits
from collector.github.closing import closing_refs, merged_keyword_refs, with_closings
from collector.github.common import (
    Id,
    ItemUrl,
    Moment,
    WebUrl,
    has_landed,
    login_of,
    oldest_first,
    ref_at,
    repo_at,
    submitted,
)
from collector.records.thread import GHOST, Comment, Issue, Pull, PullState, Ref, Review

T = TypeVar("T")
_STATES: dict[str, PullState] = {"OPEN": "open", "MERGED": "merged", "CLOSED": "closed"}
_CHECKS: dict[str, Literal["passing", "failing", "pending"]] = {
    "SUCCESS": "passing",
    "FAILURE": "failing",
    "ERROR": "failing",
    "PENDING": "pending",
    "EXPECTED": "pending",
}
_CONFLICTS = {"CONFLICTING": True, "MERGEABLE": False}


class Payload(Struct, kw_only=True, rename="camel"):
    pass


class PageInfo(Payload):
    has_next_page: bool
    end_cursor: str | None


class Nodes(Payload, Generic[T]):
    nodes: list[T | None]

    def __iter__(self) -> Iterator[T]:
        return (node for node in self.nodes if node is not None)


class Page(Nodes[T], Generic[T]):
    page_info: PageInfo
    total_count: int = 0
    filtered_count: int = 0


def has_holes(*pages: Page[Any] | None) -> bool:
    return any(page is None or None in page.nodes for page in pages)


class Actor(Payload):
    login: str
    kind: str = field(name="__typename", default="User")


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
    author_can_push_to_repository: bool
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


class Commit(Payload):
    message: str
    associated_pull_requests: Nodes[Address] | None = None


class CommitNode(Payload):
    commit: Commit


class Citation(Payload):
    """A commit whose message names an issue. Unlike a description, it makes no cross-reference."""

    created_at: Moment
    commit: Commit | None


class Cited(Payload):
    citations: Nodes[Citation]


class Closer(Payload):
    url: str | None = None
    """Only a commit's is asked for."""


class Closing(Payload):
    actor: Actor | None
    closer: Closer | None


class Renaming(Payload):
    actor: Actor | None
    created_at: Moment


class Rollup(Payload):
    state: str


class Repository(Payload):
    default_branch_ref: Named | None


class Item(Post, tag_field="__typename"):
    url: ItemUrl
    title: str
    closed_at: Moment | None
    closings: Nodes[Closing]

    def fields(self) -> dict[str, Any]:
        place = {"repo": repo_at(self.url), "number": ref_at(self.url).number, "url": self.url}
        return {**super().fields(), **place, "title": self.title}

    @property
    def closing(self) -> Closing:
        return next(iter(self.closings), Closing(actor=None, closer=None))


class PullNode(Item, tag="PullRequest"):
    state: Literal["OPEN", "MERGED", "CLOSED"]
    is_draft: bool
    last_edited_at: Moment | None
    renamings: Nodes[Renaming]
    head_ref_oid: str
    base_ref_name: str
    changed_files: int
    mergeable: str
    status_check_rollup: Rollup | None
    merged_by: Actor | None
    repository: Repository
    labels: Page[Named] | None
    files: Page[File] | None
    closes: Page[Address] | None
    by_hand: Page[Address] | None = field(name="by_hand")
    commits: Page[CommitNode] | None
    talk: Page[CommentNode] | None
    reviews: Page[ReviewNode] | None

    def lists(self) -> list[str]:
        """Those that are read to their end."""
        until_merged = [] if self.state == "MERGED" else ["commits", "talk", "reviews"]
        return ["labels", "files", "closes", "by_hand", *until_merged]

    def unread(self) -> set[str]:
        """As `Harvest.add_pull` names them."""
        short = {
            "files": has_holes(self.files) or sum(1 for _ in self.files or ()) < self.changed_files,
            "labels": has_holes(self.labels),
            "closes": has_holes(self.closes, self.by_hand, self.commits),
            "talk": self.state != "MERGED" and has_holes(self.talk, self.reviews),
        }
        return {name for name in short if short[name]}

    def pushers(self) -> set[str]:
        reviewers = (review.author for review in self.reviews or () if review.author_can_push_to_repository)
        return set(map(_login, (self.merged_by, *reviewers))) - {GHOST}

    def record(self, own_issues: Set[Ref]) -> Pull:
        state = _STATES[self.state]
        renamed = (one.created_at for one in self.renamings if one.actor == self.author)
        pull = Pull(
            **self.fields(),
            state=state,
            draft=self.is_draft,
            closed_at=None if state == "open" else self.closed_at,
            edited_at=max(filter(None, (self.last_edited_at, *renamed)), default=None),
            head_sha=self.head_ref_oid,
            labels=tuple(sorted({label.name for label in self.labels or ()})),
            files=tuple(dict.fromkeys(file.path for file in self.files or ()))[: limits.FILES],
            linked_by_hand=tuple(sorted({ref_at(issue.url) for issue in self.by_hand or ()})),
        )
        if state != "merged":
            comments = oldest_first(comment.record() for comment in self.talk or ())
            pull = replace(pull, comments=comments, reviews=submitted(r.record() for r in self.reviews or ()))
        if state == "open":
            checks = _CHECKS.get(self.status_check_rollup.state) if self.status_check_rollup else None
            pull = replace(pull, checks=checks, conflicts=_CONFLICTS.get(self.mergeable))
        if state == "closed":
            closed_by, closer = _login(self.closing.actor), self.closing.closer or Closer()
            pull = replace(pull, closed_by=closed_by, landed=has_landed(pull, closed_by, closer.url))
        # GitHub's list has no commit messages, and may be empty once either side has closed.
        on_default = self.repository.default_branch_ref in (None, Named(name=self.base_ref_name))
        closable = own_issues if on_default or state != "open" else frozenset()
        listed = {ref_at(issue.url) for issue in self.closes or ()}
        messages = (node.commit.message for node in self.commits or ())
        return with_closings(
            pull,
            linked={*listed, *pull.linked_by_hand, *(closing_refs(self.body, self.url) & closable)},
            by_commit=merged_keyword_refs(pull, messages) & closable,
        )


class SomeIssue(Payload, tag_field="__typename", tag="Issue"):
    """An issue where only a pull request is of interest."""


class PullLink(Payload, tag_field="__typename", tag="PullRequest"):
    url: ItemUrl


class PullReference(Payload):
    source: PullNode | SomeIssue | None = None


class End(Payload):
    """One end of a link. Only a pull request's address is asked for."""

    url: ItemUrl | None = None


class Link(Payload):
    kind: str = field(name="__typename")
    created_at: Moment
    source: End | None
    subject: End | None = None


class IssueNode(Item, tag="Issue"):
    closed: bool
    locked: bool
    state_reason: str | None
    assignees: Nodes[Actor]
    links: Page[Link]
    closers: Page[Address] | None

    def lists(self) -> list[str]:
        return ["links", "closers"]

    def lacks_references(self) -> bool:
        return has_holes(self.links, self.closers) or any(link.source is None for link in self.links)

    def mentions(self) -> Iterator[tuple[Ref, datetime | None]]:
        """The pull requests in its timeline or its sidebar, each with the time of any event for it."""
        closers = {pull.url for pull in self.closers or ()}
        yield from ((ref_at(url), None) for url in sorted(closers))
        for link in self.links:
            for url in (end.url for end in (link.source, link.subject) if end and end.url):
                if link.kind == "CrossReferencedEvent" or url in closers:
                    yield ref_at(url), link.created_at

    def record(self) -> Issue:
        assignees = tuple(sorted(actor.login for actor in self.assignees))
        issue = Issue(**self.fields(), state="open", assignees=assignees, locked=self.locked)
        if not self.closed:
            return issue
        closed_by = _login(self.closing.actor) if self.closing.actor else None
        reason = self.state_reason and self.state_reason.lower()
        return replace(
            issue, state="closed", closed_at=self.closed_at, closed_by=closed_by, state_reason=reason
        )


class TrackerNode(IssueNode, tag="Issue", kw_only=True):
    comments: Page[CommentNode]
    pulls: Nodes[PullReference]
    citations: Nodes[Citation]
    repository: Repository
    sub_issues: Page[Address] | None = field(name="sub_issues", default=None)

    def lists(self) -> list[str]:
        return [*super().lists(), "comments", "sub_issues"]


class Lookup(Payload, Generic[T]):
    item: T | None


@cache
def next_page_shape(name: str) -> Any:
    """An item with nothing but that list."""
    shapes = get_type_hints(TrackerNode) | get_type_hints(PullNode)
    return defstruct("NextPage", [(name, shapes[name] | None)])
