"""What happened when: one item's story, and the tracker's week."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec import Struct

from collector.records.board import Board, Row
from collector.records.code import Change, Verdict


class Event(Struct, frozen=True, order=True):
    at: datetime
    text: str
    url: str


def story(board: Board, row: Row) -> list[Event]:
    """Oldest first."""
    thread, code, item = board.tracker.thread, board.tracker.code, row.item
    events = list(_people_events(row, "it"))
    if item.listed:
        # GitHub does not say when a line was added, so this is the date of the text that holds it.
        holder = next((comment for comment in thread.comments if comment.id == item.comment_id), thread.issue)
        events.append(Event(holder.created_at, "Listed on the tracker.", item.url))
    if code and row.file:
        events += [_code_event(board, one, "it") for one in code.changes if one.path == row.file.path]
    return sorted(events)


def week(board: Board) -> list[Event]:
    """The seven days up to `as_of`, newest first."""
    start, code = board.as_of - timedelta(days=7), board.tracker.code
    events = [event for row in board.rows for event in _people_events(row, row.name)]
    events += [
        _code_event(board, one, one.path) for one in (code.changes if code else ()) if one.date >= start
    ]
    return sorted((event for event in events if start <= event.at <= board.as_of), reverse=True)


def _people_events(row: Row, name: str) -> Iterator[Event]:
    for claim in (held.claim for held in row.claims):
        yield Event(
            claim.at, f"{claim.login} {'asked for' if claim.asks_approval else 'claimed'} {name}.", claim.url
        )
        if claim.acknowledged_at and claim.acknowledged_url:
            text = f"{claim.acknowledged_by} acknowledged the claim of {claim.login} on {name}."
            yield Event(claim.acknowledged_at, text, claim.acknowledged_url)
    for pull in row.pulls:
        if pull.record:
            yield Event(pull.record.created_at, f"{pull.author} opened {pull.name} for {name}.", pull.url)
        if pull.closed_at and pull.state != "open":
            how = (
                "merged"
                if pull.state == "merged"
                else "was closed by the bot"
                if pull.closed_by_bot
                else "was closed"
            )
            subject = pull.name if name == "it" else f"{pull.name}, for {name},"
            yield Event(pull.closed_at, f"{subject} {how}.", pull.url)


def _code_event(board: Board, change: Change, name: str) -> Event:
    if change.after is None:
        what = f"removed {name}"
    elif change.before is None:
        what = f"added {name}" + (", with the old pattern" if change.after is Verdict.OLD else "")
    else:
        what = {
            Verdict.OLD: f"brought the old pattern into {name}",
            Verdict.FIXED: f"fixed {name}",
            Verdict.NOT_APPLICABLE: f"left nothing to fix in {name}",
            Verdict.UNKNOWN: f"changed {name} in a way that the check cannot follow",
        }[change.after]
    origin = f" (#{change.pull})" if change.pull else ""
    url = f"{board.tracker.repo_url}/commit/{change.commit}"
    return Event(change.date, f"Commit {change.commit[:8]}{origin} {what}.", url)
