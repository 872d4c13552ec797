"""Reads the outline, then the details of the pull requests that changed, as far as the allowance goes."""

from contextlib import closing

import msgspec
from msgspec.structs import replace

from collector.github import failures, limits
from collector.github.access import Api
from collector.github.common import Linked, build_thread, report_skipped
from collector.github.rest.client import Client
from collector.github.rest.details import carry_over, fetch_details
from collector.github.rest.notebook import Notebook, Notes
from collector.github.rest.outline import OUT_OF_SIGHT, Outline, fetch_outline, issue_path
from collector.github.rest.payloads import IssueRow
from collector.progress import Progress
from collector.records.thread import Pull, Ref, Thread
from collector.text import count

_URGENCY = {"open": 0, "closed": 1, "merged": 2}
_NO_DIFF = 422


def fetch_without_token(
    ref: Ref, api: Api, previous: Thread | None, linked: Linked, progress: Progress
) -> Thread:
    with closing(Client(api, progress)) as client:
        tracker = _fetch_tracker(client, api, ref)
        if previous and previous.issue.ref not in (ref, tracker.ref):
            previous = None
        notes = Notes.parse(previous.resume if previous else "")
        # A fresh outline is better than an old one, as long as half the allowance is left for progress.
        if notes.outline_cost * 2 <= client.remaining:
            notes.outline.clear()
        resumed = bool(notes.outline)
        thread = _read(Notebook(client, notes), tracker, previous, linked, progress)
        if resumed and thread.complete and notes.outline_cost <= client.remaining:
            thread = _read(Notebook(client, Notes()), tracker, thread, linked, progress)
        return thread


def _fetch_tracker(client: Client, api: Api, ref: Ref) -> IssueRow:
    try:
        tracker = client.get(issue_path(ref), lambda body: msgspec.convert(body, IssueRow)).value
    except failures.Refused as refusal:
        if refusal.status in (404, 410):
            raise failures.no_such_issue(api, ref, refusal.status) from None
        raise
    if tracker.pull_request is not None:
        raise failures.not_an_issue(ref)
    limits.check_size(ref, tracker.comments, limits.COMMENTS, "comments")
    return tracker


def _read(
    book: Notebook, tracker: IssueRow, previous: Thread | None, linked: Linked, progress: Progress
) -> Thread:
    outline = fetch_outline(book, tracker, linked, progress)
    report_skipped(outline.skipped, progress)
    before = {pull.ref: pull for pull in previous.pulls} if previous else {}
    pulls = {ref: carry_over(row, before.get(ref)) for ref, row in outline.pulls.items()}
    _complete_pulls(book, outline, pulls, progress)
    if previous and not outline.complete:
        _keep_unread(outline, pulls, previous)
    thread = build_thread(
        tracker.issue(),
        comments=outline.comments,
        pulls=pulls.values(),
        issues=outline.issues.values(),
        sub_issues=outline.sub_issues,
        mentions=outline.mentions,
    )
    if not book.stopped:
        return thread
    waiting = count(sum(not pull.complete for pull in pulls.values()), "pull request")
    left = waiting if outline.complete else "part of the thread"
    progress(
        f"The data is incomplete, with {left} still to read; the next refresh carries on. {book.stopped}"
    )
    return replace(thread, complete=False, resume=book.notes.dump())


def _complete_pulls(book: Notebook, outline: Outline, pulls: dict[Ref, Pull], progress: Progress) -> None:
    """Open pull requests come first: they decide who has an item."""
    waiting = [pull for pull in pulls.values() if not pull.complete]
    waiting.sort(key=lambda pull: (_URGENCY[pull.state], -pull.number, pull.repo))
    for done, pull in enumerate(waiting):
        if book.stopped:
            return
        if done % 10 == 0:
            progress(f"Reading pull requests: {len(waiting) - done:,} to go.")
        try:
            whole = fetch_details(book, outline.pulls[pull.ref])
        except failures.Refused as refusal:
            if refusal.status not in (*OUT_OF_SIGHT, _NO_DIFF):
                raise
            progress(f"GitHub answered {refusal.status} for {pull.ref}; the next refresh asks again.")
            whole = pull
        if whole:
            pulls[pull.ref] = whole
            book.notes.details.clear()


def _keep_unread(outline: Outline, pulls: dict[Ref, Pull], previous: Thread) -> None:
    """Until the outline is whole, nothing can be known to have gone, so what was stored stays."""
    outline.comments = previous.comments + outline.comments
    outline.sub_issues = [*previous.sub_issues, *outline.sub_issues]
    outline.issues = {issue.ref: issue for issue in previous.issues} | outline.issues
    for pull in previous.pulls:
        pulls.setdefault(pull.ref, pull)
        outline.mentions[pull.ref].update(pull.mentions)
