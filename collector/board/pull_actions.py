"""What a maintainer should do about each pull request."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from collector.board import auto_close
from collector.board.closing import how_to_keep_open
from collector.records.board import Action, ActionKind, PointKind, PullReview, Row, Stage, Tracker
from collector.records.code import Verdict
from collector.text import ago, count, day, listing

_SAID_ELSEWHERE = {PointKind.AUTO_CLOSE, PointKind.DUPLICATE_WORK, PointKind.CLOSES_TRACKER}
"""Points that are actions of their own."""
_STILL_WRONG = {PointKind.STILL_OLD, PointKind.FIXES_IN_PART, PointKind.ADDS_OLD}
_REMARKS = {PointKind.NOTE, PointKind.STATE_UNKNOWN}


def followed(tracker: Tracker, reviews: Sequence[PullReview]) -> list[PullReview]:
    """Without those that the definition ignores."""
    ignored = {one.pull_ref(tracker.thread.issue.ref.repo) for one in tracker.definition.ignore}
    return [review for review in reviews if review.pull.ref not in ignored]


def pull_actions(tracker: Tracker, review: PullReview, left: int, as_of: datetime) -> Iterator[Action]:
    pull, name = review.pull, _name(review)
    if any(point.kind is PointKind.CLOSES_TRACKER for point in review.points):
        others = count(left - sum(row.is_left for row in review.rows), "other item")
        evidence = f"Merging {name} would close the tracker with {others} left."
        yield _action(review, ActionKind.CLOSES_TRACKER, evidence, how_to_keep_open(pull, tracker, as_of))
    if due := auto_close.deadline(pull, tracker, as_of):
        evidence = (
            f"The bot will close {name} {auto_close.when(due, as_of)}, since it links no issue to close."
        )
        action = _action(review, ActionKind.AUTO_CLOSE, evidence, auto_close.advice(tracker.definition))
        yield replace(action, due=due)
    yield from _bot_closed(tracker, review, as_of)
    yield from _not_fixing(review)
    if review.rows and review.maintainers_turn:
        yield review_action(review, as_of)


def review_action(review: PullReview, as_of: datetime) -> Action:
    subject = listing([row.name for row in review.rows], limit=1)
    said = [f"{_name(review)}, for {subject}, was opened {ago(review.pull.created_at, as_of)}."]
    if review.fixes:
        alone = len(review.rows) == 1 and review.fixes == (review.rows[0].item.path,)
        said.append(f"The check says that it fixes {'it' if alone else listing(review.fixes)}.")
    points = [point for point in review.points if point.kind not in _SAID_ELSEWHERE]
    if review.stage is not Stage.READY_TO_MERGE:
        # Until it comes to merging, only the remarks on its code are worth a line.
        points = [p for p in points if p.kind not in _REMARKS or not p.url.startswith(review.pull.url)]
    said += [point.text for point in points[:3]]
    if len(points) > 3:
        said.append(f"`partof review {review.name.removeprefix('#')}` has {len(points) - 3:,} more findings.")
    return replace(_action(review, ActionKind.REVIEW, " ".join(said), _advice(review)), stage=review.stage)


def _advice(review: PullReview) -> str:
    kinds = {point.kind for point in review.points}
    if not any(row.is_left or row.item.parent for row in review.rows):
        return "That work is already done: see whether it is still needed."
    if review.stage is Stage.WAITING_FOR_AUTHOR:
        return "Tell its author." if review.maintainers_turn else "Nothing, until its author moves."
    if review.stage is Stage.READY_TO_MERGE:
        look = "Look at what is not known, then merge it" if PointKind.STATE_UNKNOWN in kinds else "Merge it"
        return f"{look} once its checks pass." if PointKind.CHECKS_PENDING in kinds else f"{look}."
    if PointKind.CLOSES_TRACKER in kinds:
        return "Review it, but do not merge it while it would close the tracker."
    return "Review it again." if PointKind.CHANGES_REQUESTED in kinds else "Review it."


def _name(review: PullReview) -> str:
    return f"{review.name} by {review.pull.author}"


def _action(
    review: PullReview, kind: ActionKind, evidence: str, advice: str, row: Row | None = None
) -> Action:
    row = row or next(iter(review.rows), None)
    pull = review.pull
    return Action(
        kind=kind,
        evidence=evidence,
        advice=advice,
        url=pull.url,
        item=row.item if row else None,
        pull=pull.number,
    )


def _bot_closed(tracker: Tracker, review: PullReview, as_of: datetime) -> Iterator[Action]:
    pull, policy = review.pull, tracker.definition.auto_close
    unfinished = (row for row in review.rows if row.is_left)
    row = next((r for r in unfinished for one in r.pulls if one.ref == pull.ref and one.closed_by_bot), None)
    if row and policy and pull.closed_at:
        evidence = f"The bot closed {_name(review)} on {day(pull.closed_at)}, and {row.name} is not done."
        advice = "Reopen it."
        if policy.bypass_label and auto_close.needs_label(pull, tracker.definition, tracker.thread, as_of):
            label = policy.bypass_label
            advice = f"Add the {label} label first, then reopen it; otherwise the bot closes it again."
        yield _action(review, ActionKind.BOT_CLOSED, evidence, advice, row)


def _not_fixing(review: PullReview) -> Iterator[Action]:
    # A step towards a folder, or one function of a file, leaves it old and is no fault.
    if not any(point.kind in _STILL_WRONG for point in review.points):
        return
    for row in review.rows:
        finding = next(one.finding for one in row.pulls if one.ref == review.pull.ref)
        if finding and finding.verdict is Verdict.OLD:
            evidence = f"{_name(review)} leaves {row.name} old ({finding.reason.rstrip('.')})."
        elif finding and finding.partial:
            notes = " ".join(note.text for note in finding.notes if not note.harmless)
            evidence = f"{_name(review)} fixes {row.name} only in part. {notes}"
        else:
            continue
        advice = f"Ask for changes. {finding.fix or ''}".strip()
        yield _action(review, ActionKind.PULL_NOT_FIXING, evidence, advice, row)
