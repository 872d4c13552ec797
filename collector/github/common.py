"""What both readers do alike, so that their records are equal."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from collector.github import limits
from collector.progress import Progress
from collector.records.thread import GHOST, Comment, Issue, Pull, Ref, Review, Thread, is_bot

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


def refs_to_follow(
    issue: Issue, comments: Sequence[Comment], sub_issues: Iterable[Ref], linked: Linked
) -> list[Ref]:
    refs = {*linked(issue, comments), *sub_issues} - {issue.ref}
    limits.check_size(issue.ref, len(refs), limits.LINKED, "issues and pull requests on its lines")
    return sorted(filter(is_possible, refs))


def report_skipped(refs: Sequence[Ref], progress: Progress) -> None:
    if refs:
        more = f" and {len(refs) - 3:,} more" if len(refs) > 3 else ""
        progress(f"Skipped {', '.join(map(str, refs[:3]))}{more} on the checklist: missing or private.")


def build_thread(
    issue: Issue,
    *,
    comments: Iterable[Comment],
    pulls: Iterable[Pull],
    issues: Iterable[Issue],
    sub_issues: Iterable[Ref],
    mentions: Mapping[Ref, Collection[Ref]],
) -> Thread:
    """`mentions` has, for each pull request, the issues whose timelines show it."""
    return Thread(
        issue=issue,
        clone_url=issue.url.rsplit("/", 2)[0] + ".git",
        comments=oldest_first(comments),
        pulls=tuple(
            replace(pull, mentions=tuple(sorted(mentions.get(pull.ref, ()))))
            for pull in sorted(pulls, key=lambda pull: pull.ref)
        ),
        issues=tuple(sorted((other for other in issues if other.ref != issue.ref), key=lambda i: i.ref)),
        sub_issues=tuple(dict.fromkeys(sub_issues)),
    )
