"""What happened when: one item's story, and the tracker's changes since a moment."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from msgspec import Struct

from collector.board.closing import tracker_notice
from collector.records.board import Board, CoveringPull, Row
from collector.records.code import Change, Verdict
from collector.records.reading import Evidence
from collector.records.thread import Ref
from collector.text import listing

WEEK = timedelta(days=7)


class Event(Struct, frozen=True, order=True):
    at: datetime
    text: str
    url: str
    kind: str
    """A stable name, such as `claimed` or `pull_merged`."""
    items: tuple[str, ...] = ()
    """The keys of the items that it concerns."""


def story(board: Board, row: Row) -> list[Event]:
    """Oldest first."""
    thread, code, item = board.tracker.thread, board.tracker.code, row.item
    events = list(_claim_events(row, "it"))
    events += [_end_event(end, "it") for end in board.tracker.reading.ended if end.item == item.key]
    events += [event for pull in row.pulls for event in _pull_events(pull, [row], "it")]
    if item.listed:
        # GitHub does not say when a line was added, so this is the date of the text that holds it.
        holder = next((comment for comment in thread.comments if comment.id == item.comment_id), thread.issue)
        events.append(Event(holder.created_at, "Listed on the tracker.", item.url, "listed", (item.key,)))
    if code and row.file:
        changes = (change for change in code.changes if change.path == row.file.path)
        events += [_code_event(board, change, "it", (item.key,)) for change in changes]
    return sorted(events)


def changes_since(board: Board, since: datetime) -> list[Event]:
    """From then to `as_of`, newest first. A pull request's event is given once, for all of its items."""
    issue, code = board.tracker.thread.issue, board.tracker.code
    events = [event for row in board.rows for event in _claim_events(row, row.short_name)]
    names = {row.item.key: row.short_name for row in board.rows}
    events += [_end_event(end, names[end.item]) for end in board.tracker.reading.ended if end.item in names]
    pulls = {pull.ref: pull for row in board.rows for pull in row.pulls}
    covered: dict[Ref, list[Row]] = defaultdict(list)
    keys: dict[str | None, tuple[str, ...]] = defaultdict(tuple)
    for row in board.rows:
        keys[row.item.path] += (row.item.key,)
        for pull in row.pulls:
            covered[pull.ref].append(row)
    for ref, rows in covered.items():
        events += _pull_events(pulls[ref], rows, listing([row.short_name for row in rows], limit=1))
    recent = (change for change in (code.changes if code else ()) if change.date >= since)
    events += [_code_event(board, change, change.path, keys[change.path]) for change in recent]
    events += match_changes(board)
    if issue.state == "closed" and issue.closed_at:
        events.append(
            Event(issue.closed_at, tracker_notice(board.tracker) or "", issue.url, "tracker_closed")
        )
    return sorted((event for event in events if since <= event.at <= board.as_of), reverse=True)


def match_changes(board: Board) -> Iterator[Event]:
    """Commits that moved the number of matches, which they can do without changing any file's verdict."""
    code = board.tracker.code
    for before, after in pairwise(code.history if code else ()):
        had, has = before.match_count, after.match_count
        if had is not None and has is not None and had != has:
            text = f"Commit {after.commit[:8]} took the matches from {had:,} to {has:,}."
            yield Event(after.date, text, f"{board.tracker.repo_url}/commit/{after.commit}", "matches")


def week(board: Board) -> list[Event]:
    return changes_since(board, board.as_of - WEEK)


def _claim_events(row: Row, name: str) -> Iterator[Event]:
    keys = (row.item.key,)
    authors = {(pull.author or "").lower() for pull in row.pulls if pull.state == "open"}
    for held in row.claims:
        claim = held.claim
        verb = "asked for" if claim.asks_approval else "claimed"
        yield Event(claim.at, f"{claim.login} {verb} {name}.", claim.url, "claimed", keys)
        if claim.acknowledged_at and claim.acknowledged_url:
            text = f"{claim.acknowledged_by} acknowledged the claim of {claim.login} on {name}."
            yield Event(claim.acknowledged_at, text, claim.acknowledged_url, "acknowledged", keys)
        if held.stale and held.expires and claim.login.lower() not in authors:
            yield Event(
                held.expires, f"The claim of {claim.login} on {name} went stale.", claim.url, "stale", keys
            )


def _end_event(end: Evidence, name: str) -> Event:
    text = f"The claim of {end.login} on {name} was {end.how.replace('_', ' ')}."
    return Event(end.at, text, end.url, end.how, (end.item,))


def _pull_events(pull: CoveringPull, rows: Sequence[Row], name: str) -> Iterator[Event]:
    keys = tuple(row.item.key for row in rows)
    if pull.record:
        text = f"{pull.author} opened {pull.name} for {name}."
        yield Event(pull.record.created_at, text, pull.url, "pull_opened", keys)
    if pull.closed_at and pull.state != "open":
        how = "merged" if pull.state == "merged" else "was closed" + " by the bot" * pull.closed_by_bot
        subject = pull.name if name == "it" else f"{pull.name}, for {name},"
        yield Event(pull.closed_at, f"{subject} {how}.", pull.url, f"pull_{pull.state}", keys)


def _code_event(board: Board, change: Change, name: str, keys: tuple[str, ...]) -> Event:
    if change.after is None:
        kind, what = "removed", f"removed {name}"
    elif change.before is None and change.after is not Verdict.OLD:
        kind, what = "added", f"added {name}"
    elif change.before is None:
        kind, what = "newly_old", f"added {name}, with the old pattern"
    else:
        kind, what = {
            Verdict.OLD: ("newly_old", f"brought the old pattern into {name}"),
            Verdict.FIXED: ("fixed", f"fixed {name}"),
            Verdict.NOT_APPLICABLE: ("fixed", f"left nothing to fix in {name}"),
            Verdict.UNKNOWN: ("unknown", f"changed {name} in a way that the check cannot follow"),
        }[change.after]
    origin = f" (#{change.pull})" if change.pull else ""
    url = f"{board.tracker.repo_url}/commit/{change.commit}"
    return Event(change.date, f"Commit {change.commit[:8]}{origin} {what}.", url, kind, keys)
