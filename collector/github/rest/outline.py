"""Finds a tracker's comments, its linked issues and which pull requests refer to them.

A new reference moves no `updated_at`, so every timeline has to be read in every refresh.
"""

from typing import Any

from collector.errors import GitHubError
from collector.github import limits
from collector.github.common import Linked, issue_path
from collector.github.failures import LEFT_OUT
from collector.github.harvest import Harvest
from collector.github.rest.notebook import Listing, Notebook
from collector.github.rest.payloads import (
    Commented,
    Connected,
    CrossReferenced,
    Disconnected,
    Event,
    IssueRow,
)
from collector.progress import Progress
from collector.records.thread import Ref
from collector.text import count

_REFERENCES = ("cross-referenced", "connected", "disconnected", "closed")


class Outline:
    def __init__(self, book: Notebook, harvest: Harvest) -> None:
        self.pulls: dict[Ref, IssueRow] = {}
        self._book, self._harvest = book, harvest
        self._known: dict[Ref, IssueRow] = {}
        """Timelines and the list of sub-issues hold whole issues, which saves asking for each."""

    def read(self, tracker: IssueRow, linked: Linked, progress: Progress) -> None:
        book, harvest = self._book, self._harvest
        if tracker.comments > 100:
            progress(f"Reading a timeline with {tracker.comments:,} comments.")
        timeline = self._read_timeline(tracker, "commented")
        if timeline.refused or not (timeline.pages or book.stopped):  # so there is nothing worth keeping
            raise book.fault or GitHubError(f"GitHub answered {timeline.refused} for the issue's timeline.")
        harvest.issue = harvest.issues[tracker.ref]
        harvest.comments = [event.record() for event in timeline.rows if isinstance(event, Commented)]
        if tracker.sub_issues_summary and tracker.sub_issues_summary.total:
            sub_issues = self._read(f"{issue_path(tracker.ref)}/sub_issues", IssueRow).rows
            harvest.sub_issues = [row.ref for row in sub_issues]
            self._known |= {row.ref: row for row in sub_issues}
        refs = harvest.refs_to_follow(linked)
        for ref in book.metered(refs, f"Reading {count(len(refs), 'linked issue')}"):
            found = self.look_up(ref)
            if found.refused:
                harvest.skipped.append(ref)
            for row in found.rows:
                if row.pull_request is None:
                    self._read_timeline(row)
                else:
                    self._add_pull(row)
        limits.check_size(tracker.ref, len(self.pulls), limits.REFERENCES, "references")

    def look_up(self, ref: Ref) -> Listing:
        if row := self._known.get(ref):
            return Listing(rows=[row], done=True)
        return self._read(issue_path(ref), IssueRow, single=True)

    def _read(self, path: str, shape: Any, **options: Any) -> Listing:
        listing = self._book.read(self._book.notes.outline, path, shape, **options)
        if listing.holes:
            self._harvest.miss(LEFT_OUT)
        return listing

    def _read_timeline(self, issue: IssueRow, *more: str) -> Listing:
        harvest = self._harvest
        timeline = self._read(f"{issue_path(issue.ref)}/timeline", Event, events=(*_REFERENCES, *more))
        harvest.issues[issue.ref] = issue.issue(timeline.rows)
        for event in timeline.rows:
            if not isinstance(event, CrossReferenced):
                continue
            if not (row := event.source and event.source.issue):
                harvest.miss(LEFT_OUT)
                continue
            self._known[row.ref] = row
            if row.pull_request is not None:
                self._add_pull(row)
                harvest.mention(row.ref, issue.ref, event.created_at)
        if timeline.refused:
            harvest.veiled.add(issue.ref)
        if (links := sum(isinstance(e, Connected) - isinstance(e, Disconnected) for e in timeline.rows)) > 0:
            harvest.sidebar_links[issue.ref] = links
        return timeline

    def _add_pull(self, row: IssueRow) -> None:
        """Keep the newest sight of each: the notes may be hours old."""
        if row.updated_at >= self.pulls.get(row.ref, row).updated_at:
            self.pulls[row.ref] = row
