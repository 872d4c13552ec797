"""A pull request's files, discussion and closing, which take requests of their own."""

from collections.abc import Set
from typing import Any

from msgspec.structs import replace

from collector.github import limits
from collector.github.closing import closing_refs, merged_keyword_refs, with_closings
from collector.github.common import has_landed, issue_path, oldest_first, submitted
from collector.github.failures import LEFT_OUT
from collector.github.harvest import Harvest
from collector.github.rest.notebook import Listing, Notebook
from collector.github.rest.outline import Outline
from collector.github.rest.payloads import (
    Commented,
    Committed,
    Event,
    FileRow,
    PullRow,
    Reviewed,
    last_closing,
    login,
)
from collector.records.thread import Pull, Ref

_MOST_LOOKUPS = 10
"""Of other issues that one description says it closes. Each costs a request."""


def carry_over(pull: Pull, before: Pull | None) -> Pull | None:
    """The pull request as last read, if it has not changed since. Its checks can, without a sign."""
    if before is None or not (before.complete or len(before.files) >= limits.FILES):
        return None
    if before.state != "merged" and before.mentions and not before.mentioned_at:
        return None  # The first release stored it, and read neither its commits nor who closed it with one.
    if any(getattr(pull, name) != getattr(before, name) for name in ("updated_at", "url", "state", "body")):
        return None
    seen = {name: getattr(pull, name) for name in ("title", "author", "association", "draft", "labels")}
    return replace(before, **seen, head_sha=None, checks=None, conflicts=None)


def fetch_details(pull: Pull, book: Notebook, outline: Outline, harvest: Harvest, own: Set[Ref]) -> None:
    """Add the pull request to the harvest, with as much as can be read of it."""
    as_pull = f"/repos/{pull.ref.repo}/pulls/{pull.number}"
    unread: set[str] = set()

    def rows(listing: Listing, *parts: str) -> list[Any]:
        unread.update(() if listing.whole else parts)
        if listing.holes:
            harvest.miss(LEFT_OUT)
        return listing.rows

    def read(path: str, shape: Any, *parts: str, **options: Any) -> list[Any]:
        return rows(
            book.read(book.notes.details, path, shape, version=f" {pull.updated_at}", **options), *parts
        )

    timeline = []
    if pull.state != "merged":
        wanted = ("commented", "reviewed", "committed", "closed")
        timeline = read(f"{issue_path(pull.ref)}/timeline", Event, "talk", "closes", events=wanted)
    files = dict.fromkeys(file.filename for file in read(f"{as_pull}/files", FileRow, "files"))
    before = harvest.before.get(pull.ref, pull)
    reworded = before.state == "merged" and (before.title, before.body) != (pull.title, pull.body)
    pull = replace(
        pull,
        edited_at=pull.updated_at if reworded else before.edited_at,
        files=tuple(files)[: limits.FILES],
        comments=oldest_first(event.record() for event in timeline if isinstance(event, Commented)),
        reviews=submitted(event.record() for event in timeline if isinstance(event, Reviewed)),
    )
    if pull.state == "closed":
        closing = last_closing(timeline)
        closed_by = login(closing.actor)
        pull = replace(pull, closed_by=closed_by, landed=has_landed(pull, closed_by, closing.commit_url))
        if "talk" in unread:
            pull = replace(pull, closed_by=before.closed_by, landed=before.landed)

    named = closing_refs(pull.body, pull.url)
    linked = set(named & own)
    by_commit = merged_keyword_refs(pull, (e.message for e in timeline if isinstance(e, Committed))) & own
    for ref in sorted(named - own)[:_MOST_LOOKUPS]:  # "the fix #12" closes nothing if that is a pull request
        if not (found := outline.look_up(ref)).refused:
            linked.update(row.ref for row in rows(found, "talk", "closes") if row.pull_request is None)
    if pull.state == "open" and (linked or by_commit):
        # Closing keywords work only on the default branch, and a timeline does not show the base.
        bases = [whole.base for whole in read(as_pull, PullRow, "talk", single=True)]
        if any(base.ref != base.repo.default_branch for base in bases):
            linked, by_commit = set(), frozenset()
    harvest.add_pull(with_closings(pull, linked=linked, by_commit=by_commit), unread)
