"""A tracker that is closed or locked, and pull requests that would close it."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from collector.board import auto_close
from collector.board.rows import pull_name
from collector.records.board import Action, ActionKind, Tracker
from collector.records.thread import Pull
from collector.text import count, day

_SAME_MOMENT = timedelta(minutes=5)
_REASONS = {"not_planned": " as not planned", "duplicate": " as a duplicate"}


def tracker_notice(tracker: Tracker) -> str | None:
    """What every view says of a tracker that is closed or locked."""
    issue = tracker.thread.issue
    if issue.state == "open":
        return "The tracker is locked: only collaborators can comment on it." if issue.locked else None
    when = f" on {day(issue.closed_at)}" if issue.closed_at else ""
    how = f" by {issue.closed_by}" if issue.closed_by else ""
    if pull := _closing_pull(tracker):
        how = f" by merging {pull_name(tracker, pull.ref)}"
    why = _REASONS.get(issue.state_reason or "", "")
    return f"The tracker was closed{why}{when}{how}{', and is locked' if issue.locked else ''}."


def tracker_actions(tracker: Tracker, left: int) -> Iterator[Action]:
    issue, notice = tracker.thread.issue, tracker_notice(tracker)
    if notice is None or not left:
        return
    kind, advice = ActionKind.TRACKER_LOCKED, "Unlock it, so that people can claim them."
    if issue.state == "closed":
        verb = "Reopen and unlock it" if issue.locked else "Reopen it"
        kind, advice = ActionKind.TRACKER_CLOSED, f"{verb}, unless the work has been given up or moved."
    pull = _closing_pull(tracker)
    evidence = f"{notice} {count(left, 'item is', 'items are')} left."
    yield Action(
        kind=kind, evidence=evidence, advice=advice, url=issue.url, pull=pull.number if pull else None
    )


def would_close(tracker: Tracker, others: int) -> str:
    again = "" if tracker.thread.issue.state == "open" else " again, once it is reopened,"
    return f"would close the tracker{again} with {count(others, 'other item')} left."


def how_to_keep_open(pull: Pull, tracker: Tracker, as_of: datetime) -> str:
    """What a maintainer does so that merging `pull` no longer closes the tracker."""
    if label := auto_close.missing_label(pull, tracker, as_of):
        return (
            f"Add the {label} label first, so that the bot leaves it open, then {unlinking(pull, tracker)}."
        )
    return f"Before merging, {unlinking(pull, tracker)}."


def unlinking(pull: Pull, tracker: Tracker) -> str:
    """A clause that undoes each way in which `pull` closes the tracker."""
    issue = tracker.thread.issue
    name = f"#{issue.number}" if pull.ref.repo == issue.ref.repo else issue.ref
    remedies = []
    if issue.ref in pull.linked_by_hand:
        remedies.append(f"unlink {name} under Development in its sidebar")
    elif issue.ref in pull.linked_issues:
        remedies.append(f'reword its description to "Part of {name}"')
    if issue.ref in pull.closes_by_commit:
        remedies.append(
            "take the closing keyword out of its commit message or title, or out of the squashed message"
        )
    return ", and ".join(remedies)


def _closing_pull(tracker: Tracker) -> Pull | None:
    issue = tracker.thread.issue
    return next(
        (
            pull
            for pull in tracker.thread.pulls
            if pull.state == "merged" and issue.ref in pull.closes and issue.closed_at and pull.closed_at
            if abs(issue.closed_at - pull.closed_at) <= _SAME_MOMENT
        ),
        None,
    )
