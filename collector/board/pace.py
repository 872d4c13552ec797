"""What moved the burn-down, how fast, and when it would end."""

from collections import Counter
from datetime import datetime, timedelta
from enum import StrEnum

from msgspec import Struct

from collector.records.board import Board
from collector.records.code import Change, HistoryPoint, Verdict
from collector.text import count, day

_MONTH = timedelta(days=365.25 / 12)
_RECENT = 12 * _MONTH
_TOO_SHORT = timedelta(days=14)
_TOO_LONG = timedelta(days=50 * 365)


class Way(StrEnum):
    FIXED = "fixed"
    NEWLY_OLD = "newly old"
    REMOVED = "removed"
    UNKNOWN = "no longer judged"


class Move(Struct, frozen=True, kw_only=True):
    """One file's entry to the old files, or its exit."""

    way: Way
    change: Change
    source: str
    """`#12`, or the commit's short id."""
    url: str


class Month(Struct, frozen=True):
    name: str
    """`2026-08`."""
    fixed: int
    newly_old: int


class Pace(Struct, frozen=True, kw_only=True):
    """Over the last twelve months, or since the tracker opened if that is later."""

    since: datetime
    fixed: float
    """Files a month."""
    newly_old: float
    months: tuple[Month, ...]
    """Oldest first."""
    end: datetime | None
    """When nothing would be left at this pace. None if it is not shrinking, is finished, or is too new."""
    text: str


def moves(board: Board) -> list[Move]:
    """Since the history starts, oldest first."""
    code, home = board.tracker.code, board.tracker.repo_url
    later = {point.commit for point in code.history[1:]} if code else set()
    return [
        Move(
            way=_way(change),
            change=change,
            source=f"#{change.pull}" if change.pull else change.commit[:8],
            url=f"{home}/pull/{change.pull}" if change.pull else f"{home}/commit/{change.commit}",
        )
        for change in (code.changes if code else ())
        if change.commit in later and (change.before is Verdict.OLD) != (change.after is Verdict.OLD)
    ]


def _way(change: Change) -> Way:
    ways = {Verdict.OLD: Way.NEWLY_OLD, None: Way.REMOVED, Verdict.UNKNOWN: Way.UNKNOWN}
    return ways.get(change.after, Way.FIXED)


def pace(board: Board) -> Pace | None:
    """None without a whole history, or under a check that has never matched."""
    tracker, code = board.tracker, board.tracker.code
    # What happened since the last refresh is not known, so those days do not count as idle.
    now = min(board.as_of, tracker.refreshed_at)
    history = [point for point in (code.history if code else ()) if point.date <= now]
    if not history or board.check_is_idle or (code and code.history_pending):
        return None
    since = min(max(now - _RECENT, tracker.thread.issue.created_at, history[0].date), now)
    span = now - since
    recent = [move for move in moves(board) if since <= move.change.date <= now]
    ways = Counter(move.way for move in recent)
    fixed, newly_old = (ways[way] / max(span / _MONTH, 1 / 30) for way in (Way.FIXED, Way.NEWLY_OLD))
    first = next((point for point in reversed(history) if point.date <= since), history[0])
    outlook, end = _outlook(first, history[-1], span, now)
    out, into = (
        f" ({rate:,.1f} a month)" if rate and span >= _TOO_SHORT else "" for rate in (fixed, newly_old)
    )
    text = (
        f"Since {day(since)}, {count(ways[Way.FIXED], 'file was', 'files were')} fixed{out} "
        f"and {ways[Way.NEWLY_OLD]:,} became old{into}"
    )
    monthly = Counter((day(move.change.date)[:7], move.way) for move in recent)
    names = dict.fromkeys(day(now - timedelta(days=back))[:7] for back in range(span.days + 1, -1, -1))
    months = (Month(name, monthly[name, Way.FIXED], monthly[name, Way.NEWLY_OLD]) for name in names)
    return Pace(
        since=since,
        fixed=fixed,
        newly_old=newly_old,
        months=tuple(month for month in months if month.name >= day(since)[:7]),
        end=end,
        text=f"{text}. {outlook}",
    )


def _outlook(
    first: HistoryPoint, last: HistoryPoint, span: timedelta, now: datetime
) -> tuple[str, datetime | None]:
    """By matches where they are counted, so that a half-migrated file is progress."""
    before, left, unit = first.old, last.old, "Old files"
    if first.match_count is not None and last.match_count is not None:
        before, left, unit = first.match_count, last.match_count, "Matches"
    went = f"{unit} went from {before:,} to {left:,}" if before != left else f"{unit} stayed at {left:,}"
    if not left:
        return "No old file is left.", None
    if span < _TOO_SHORT:
        return f"{went}; it is too early to tell a pace.", None
    if before <= left:
        return f"{went}: the backlog is not shrinking.", None
    if left / (before - left) > _TOO_LONG / span:
        return f"{went}: at that pace the end is over 50 years away.", None
    end = now + span * (left / (before - left))
    return f"{went}: at that pace the last goes around {day(end)}.", end
