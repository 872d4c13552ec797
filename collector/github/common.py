"""What both readers do alike, so that their records are equal."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from typing import Annotated

from msgspec import Meta

from collector.records.thread import GHOST, MAINTAINER_ASSOCIATIONS, Comment, Issue, Pull, Ref, Review, is_bot

Linked = Callable[[Issue, Sequence[Comment]], Collection[Ref]]
"""Names the issues and pull requests on the checklist's lines."""

USER_AGENT = "partof"
REPO = r"[\w.-]{1,100}/[\w.-]{1,100}"

Moment = Annotated[datetime, Meta(tz=True)]
Id = Annotated[int, Meta(ge=0, le=2**63 - 1)]
WebUrl = Annotated[str, Meta(pattern=r"^https?://[!-~]+\Z")]
ItemUrl = Annotated[
    str, Meta(pattern=rf"(?a)^https?://(?:[\w.:-]+|\[[0-9a-f:]+\][:\d]*)/{REPO}/(?:issues|pull)/\d{{1,10}}\Z")
]
"""The web address of an issue or a pull request. Both APIs give it, with today's name of the repository."""


def repo_at(url: ItemUrl) -> str:
    return "/".join(url.split("/")[-4:-2])


def ref_at(url: ItemUrl) -> Ref:
    return Ref.of(repo_at(url), int(url.rpartition("/")[2]))


def issue_path(ref: Ref) -> str:
    """Where REST has an issue, or a pull request's conversation."""
    return f"/repos/{ref.repo}/issues/{ref.number}"


def is_possible(ref: Ref) -> bool:
    """Whether GitHub could have it. Anything else stays out of paths, and out of GraphQL's 32-bit `Int`."""
    named = re.fullmatch(REPO, ref.repo, re.A) and not {".", ".."} & set(ref.repo.split("/"))
    return bool(named) and 0 < ref.number < 2**31


def login_of(name: str | None, kind: str | None) -> str:
    """One spelling for deleted accounts and for bots, which GraphQL names without their suffix."""
    if not name:
        return GHOST
    return f"{name}[bot]" if kind == "Bot" and not is_bot(name) else name


def oldest_first(comments: Iterable[Comment]) -> tuple[Comment, ...]:
    """Each comment once, as last seen: a list that changes while it is paged can repeat one."""
    return tuple(sorted({c.id: c for c in comments}.values(), key=lambda c: (c.created_at, c.id)))


def submitted(reviews: Iterable[Review | None]) -> tuple[Review, ...]:
    return tuple(sorted({r.id: r for r in reviews if r}.values(), key=lambda r: (r.submitted_at, r.id)))


def has_landed(pull: Pull, closed_by: str, commit_url: str | None) -> bool:
    """Whether the commit that closed a pull request proves that its change is in the repository.

    Authors can close their own with a commit in a fork, and GitHub serves a fork's commits under the parent's
    address too. Anyone else who can close it has been given that right.
    """
    at_home = "/".join((commit_url or "").lower().split("/")[-4:-2]) == pull.ref.repo
    return at_home and (closed_by != pull.author or pull.association in MAINTAINER_ASSOCIATIONS)
