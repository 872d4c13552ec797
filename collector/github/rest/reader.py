"""Reads the outline, then the details of the pull requests that changed, as far as the allowance goes."""

import msgspec
from msgspec.structs import replace

from collector.github import failures, limits
from collector.github.common import Linked, issue_path
from collector.github.connection import Connection
from collector.github.harvest import Harvest
from collector.github.rest.details import carry_over, fetch_details
from collector.github.rest.notebook import Notebook, Notes
from collector.github.rest.outline import Outline
from collector.github.rest.payloads import IssueRow, login
from collector.progress import Progress
from collector.records.thread import Ref, Thread
from collector.text import count

_URGENCY = {"open": 0, "closed": 1, "merged": 2}
"""Open pull requests come first: they decide who has an item."""


def fetch(
    ref: Ref, connection: Connection, previous: Thread | None, linked: Linked, progress: Progress
) -> Thread:
    api, book = connection.api, Notebook(connection, progress)
    with failures.looking_for(api, ref):
        tracker, _ = book.get(api.url + issue_path(ref), lambda body: msgspec.convert(body, IssueRow))
    if tracker.pull_request is not None:
        raise failures.not_an_issue(ref)
    limits.check_size(ref, tracker.comments, limits.COMMENTS, "comments")

    notes = book.notes = Notes.parse(previous.resume if previous else "")
    # A fresh outline is better than an old one, as long as half the allowance is left for progress.
    if notes.outline_cost * 2 <= book.remaining:
        notes.outline.clear()
    resumed = bool(notes.outline)
    thread = _read(book, tracker, previous, linked, progress)
    if resumed and not book.fault and notes.outline_cost <= book.remaining:
        book.notes = Notes()
        thread = _read(book, tracker, thread, linked, progress)
    return replace(thread, resume=book.notes.dump()) if book.stopped else thread


def _read(
    book: Notebook, tracker: IssueRow, previous: Thread | None, linked: Linked, progress: Progress
) -> Thread:
    harvest = Harvest(tracker.issue([]), previous)
    outline = Outline(book, harvest)
    outline.read(tracker, linked, progress)
    harvest.pushers.update(harvest.previous.pushers)  # a token can prove more of them
    changed = []
    for ref, row in outline.pulls.items():
        pull = row.pull()
        if ref.repo == tracker.ref.repo and row.repository and row.repository.default_branch:
            harvest.default_branch = row.repository.default_branch
        if pull.state == "merged" and row.closed_by and ref.repo == tracker.ref.repo:
            harvest.pushers.add(login(row.closed_by))
        if same := carry_over(pull, harvest.before.get(ref)):
            harvest.add_pull(same)
        else:
            changed.append(pull)
    changed.sort(key=lambda pull: (_URGENCY[pull.state], -pull.number, pull.repo))
    own = harvest.own_issues()
    for pull in book.metered(changed, f"Reading {count(len(changed), 'pull request')}"):
        fetch_details(pull, book, outline, harvest, own)
        if not book.stopped:
            book.notes.details.clear()
    if book.fault:
        harvest.miss(book.fault.cause, "Refresh later to carry on, or set GITHUB_TOKEN.")
        progress(str(book.fault))
    return harvest.thread(progress)
