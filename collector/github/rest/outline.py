"""Finds a tracker's comments, its linked issues and which pull requests refer to them.

A new reference moves no `updated_at`, so every timeline has to be read in every refresh.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from collector.github import limits
from collector.github.common import Linked, oldest_first, refs_to_follow
from collector.github.failures import Refused
from collector.github.rest.notebook import Notebook
from collector.github.rest.payloads import Commented, CrossReferenced, Event, IssueRow
from collector.progress import Progress
from collector.records.thread import Comment, Issue, Ref

OUT_OF_SIGHT = (403, 404, 410, 451)
"""Forbidden, missing or private, deleted, and blocked."""


@dataclass
class Outline:
    comments: tuple[Comment, ...] = ()
    sub_issues: list[Ref] = field(default_factory=list)
    issues: dict[Ref, Issue] = field(default_factory=dict)
    pulls: dict[Ref, IssueRow] = field(default_factory=dict)
    mentions: dict[Ref, set[Ref]] = field(default_factory=lambda: defaultdict(set))
    skipped: list[Ref] = field(default_factory=list)
    complete: bool = False

    def add_pull(self, row: IssueRow) -> None:
        """Keep the newest sight of each: the notes may be hours old."""
        if row.updated_at >= self.pulls.get(row.ref, row).updated_at:
            self.pulls[row.ref] = row

    def add_references(self, target: Ref, events: list[Event]) -> None:
        for row in _sources(events):
            if row.pull_request is not None:
                self.add_pull(row)
                self.mentions[row.ref].add(target)


def issue_path(ref: Ref) -> str:
    return f"/repos/{ref.repo}/issues/{ref.number}"


def fetch_outline(book: Notebook, tracker: IssueRow, linked: Linked, progress: Progress) -> Outline:
    shelf, path = book.notes.outline, issue_path(tracker.ref)
    if tracker.comments > 100:
        progress(f"Reading a timeline with {tracker.comments:,} comments.")
    events = book.read(shelf, f"{path}/timeline", Event, events=("commented", "cross-referenced"))
    outline = Outline(oldest_first(event.record() for event in events if isinstance(event, Commented)))
    outline.add_references(tracker.ref, events)

    # Timelines and the list of sub-issues hold whole issues, which saves asking for each.
    known = {row.ref: row for row in _sources(events)}
    if tracker.sub_issues_summary and tracker.sub_issues_summary.total:
        sub_issues = {row.ref: row for row in book.read(shelf, f"{path}/sub_issues", IssueRow)}
        outline.sub_issues = list(sub_issues)
        known |= sub_issues

    refs = refs_to_follow(tracker.issue(), outline.comments, outline.sub_issues, linked)
    for done, ref in enumerate(refs):
        if done % 10 == 0 and not book.stopped and f"{issue_path(ref)}/timeline" not in shelf:
            progress(f"Reading what the checklist links to: {len(refs) - done:,} to go.")
        try:
            if ref not in outline.pulls:
                _follow(book, outline, ref, known.get(ref))
        except Refused as refusal:
            if refusal.status not in OUT_OF_SIGHT:
                raise
            outline.skipped.append(ref)
    limits.check_size(tracker.ref, len(outline.pulls), limits.REFERENCES, "references")
    outline.complete = not book.stopped
    return outline


def _follow(book: Notebook, outline: Outline, ref: Ref, row: IssueRow | None) -> None:
    shelf = book.notes.outline
    row = row or next(iter(book.read(shelf, issue_path(ref), IssueRow, single=True)), None)
    if row is None:
        return
    if row.pull_request is not None:
        outline.add_pull(row)
        return
    events = book.read(shelf, f"{issue_path(row.ref)}/timeline", Event, events=("cross-referenced",))
    outline.issues[row.ref] = row.issue()
    outline.add_references(row.ref, events)


def _sources(events: list[Event]) -> list[IssueRow]:
    sources = (event.source for event in events if isinstance(event, CrossReferenced))
    return [source.issue for source in sources if source and source.issue]
