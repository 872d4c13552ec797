"""A pull request's files, comments, reviews and closing, which take requests of their own."""

from typing import Any

from msgspec.structs import replace

from collector.github import limits
from collector.github.common import oldest_first, submitted
from collector.github.rest.notebook import Notebook
from collector.github.rest.outline import issue_path
from collector.github.rest.payloads import (
    Closed,
    Commented,
    CommentRow,
    Event,
    FileRow,
    IssueRow,
    PullRow,
    ReviewRow,
    login,
)
from collector.records.thread import Pull


def carry_over(row: IssueRow, before: Pull | None) -> Pull:
    """The pull request with its details as last read. It is complete if it has not changed since."""
    pull = row.pull()
    if before is None:
        return pull
    merged, closed = pull.state == "merged", pull.state == "closed"
    same_text = (pull.state, pull.body) == (before.state, before.body)
    return replace(
        pull,
        files=before.files,
        comments=() if merged else before.comments,
        reviews=() if merged else before.reviews,
        closed_by=before.closed_by if closed else None,
        landed=closed and before.landed,
        # The same keywords closed nothing before if the base is not the default branch.
        closes=tuple(ref for ref in pull.closes if ref in before.closes) if same_text else pull.closes,
        complete=before.complete
        and same_text
        and (pull.updated_at, pull.url) == (before.updated_at, before.url),
    )


def fetch_details(book: Notebook, row: IssueRow) -> Pull | None:
    """The whole pull request, or None if the allowance ran out on the way."""
    pull = row.pull()
    as_issue, as_pull = issue_path(pull.ref), f"/repos/{pull.ref.repo}/pulls/{pull.number}"

    def read(path: str, shape: Any, **options: Any) -> list[Any]:
        return book.read(book.notes.details, path, shape, version=f" {pull.updated_at}", **options)

    files = dict.fromkeys(file.filename for file in read(f"{as_pull}/files", FileRow))
    pull = replace(pull, files=tuple(files)[: limits.FILES], complete=True)
    if pull.state != "merged":
        pull = replace(pull, reviews=submitted(r.record() for r in read(f"{as_pull}/reviews", ReviewRow)))
    if pull.state == "closed":
        events = read(f"{as_issue}/timeline", Event, events=("commented", "closed"))
        pull = replace(pull, comments=oldest_first(e.record() for e in events if isinstance(e, Commented)))
        if closings := [event for event in events if isinstance(event, Closed)]:
            pull = replace(pull, closed_by=login(closings[-1].actor), landed=bool(closings[-1].commit_id))
    if pull.state == "open" and row.comments:
        comments = read(f"{as_issue}/comments", CommentRow)
        pull = replace(pull, comments=oldest_first(comment.record() for comment in comments))
    if pull.state == "open" and pull.closes:
        # Closing keywords work only on the default branch, and a timeline does not show the base.
        bases = [whole.base for whole in read(as_pull, PullRow, single=True)]
        if any(base.ref != base.repo.default_branch for base in bases):
            pull = replace(pull, closes=())
    return None if book.stopped else pull
