"""What a maintainer should do about each pull request."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from collector.board import auto_close
from collector.board.closing import how_to_keep_open, would_close
from collector.records.board import Action, ActionKind, PointKind, PullReview, Row, Stage, Tracker
from collector.records.code import Finding, Verdict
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
    if review.has(PointKind.CLOSES_TRACKER):
        evidence = f"Merging {name} {would_close(tracker, left - sum(row.is_left for row in review.rows))}"
        yield _action(review, ActionKind.CLOSES_TRACKER, evidence, how_to_keep_open(pull, tracker, as_of))
    if due := auto_close.deadline(pull, tracker, as_of):
        evidence = (
            f"The bot will close {name} {auto_close.when(due, as_of)}, since it links no issue to close."
        )
        action = _action(review, ActionKind.AUTO_CLOSE, evidence, auto_close.advice(tracker.definition))
        yield replace(action, due=due)
    yield from _bot_closed(tracker, review, as_of)
    yield from _not_fixing(review)
    if review.in_triage and review.maintainers_turn:
        yield review_action(review, as_of)


def review_action(review: PullReview, as_of: datetime) -> Action:
    rows, subject = review.rows, f"{_name(review)}, opened {ago(review.pull.created_at, as_of)},"
    if review.fixes and set(review.fixes) == {row.item.path for row in rows}:
        said = [f"{subject} fixes {listing(review.fixes)}."]
    else:
        said = [f"{subject} is for {listing([row.short_name for row in rows], limit=1) or 'no known item'}."]
        said += [f"It fixes {listing(review.fixes)}."] if review.fixes else []
    points = [point for point in review.points if point.kind not in _SAID_ELSEWHERE]
    if review.stage is not Stage.READY_TO_MERGE:
        # Until it comes to merging, only the remarks on its code are worth a line.
        points = [
            point
            for point in points
            if point.kind not in _REMARKS
            or point == review.unanswered
            or not point.url.startswith(review.pull.url)
        ]
    # The first sentence has given the whole path.
    path = rows[0].name if len(rows) == 1 and rows[0].name == rows[0].item.path else ""
    said += [point.text.replace(path, path.rpartition("/")[2]) for point in points[:3]]
    if len(points) > 3:
        said.append(f"`partof review` has {count(len(points) - 3, 'more finding')}.")
    return replace(_action(review, ActionKind.REVIEW, " ".join(said), _advice(review)), stage=review.stage)


def _advice(review: PullReview) -> str:
    if review.rows and not any(row.is_left or row.item.parent for row in review.rows):
        return "That work is already done: see whether it is still needed."
    if not review.maintainers_turn:
        return "Wait for its author."
    if review.stage is Stage.WAITING_FOR_AUTHOR:
        fixes = (finding.fix for _, finding in _unfixed(review) if finding.fix)
        return f"Ask for changes. {next(fixes, '')}".strip()
    if review.stage is Stage.READY_TO_MERGE:
        look = "Look at what is not known, then merge" if review.has(PointKind.STATE_UNKNOWN) else "Merge"
        return f"{look} it once its checks pass." if review.has(PointKind.CHECKS_PENDING) else f"{look} it."
    if review.has(PointKind.CHANGES_REQUESTED):
        return "Review it again."
    if review.has(PointKind.CLOSES_TRACKER):
        first = "Do" if review.has(PointKind.APPROVED) else "Review it, but do"
        return f"{first} not merge it while it would close the tracker."
    return "Review it."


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
    pull = review.pull
    unfinished = (row for row in review.rows if row.is_left)
    row = next((r for r in unfinished for one in r.pulls if one.ref == pull.ref and one.closed_by_bot), None)
    if row and pull.closed_at:
        evidence = (
            f"The bot closed {_name(review)} on {day(pull.closed_at)}, and {row.short_name} is not done."
        )
        advice = "Reopen it."
        if label := auto_close.missing_label(pull, tracker, as_of):
            advice = f"Add the {label} label first, then reopen it; otherwise the bot closes it again."
        yield _action(review, ActionKind.BOT_CLOSED, evidence, advice, row)


def _unfixed(review: PullReview) -> Iterator[tuple[Row, Finding]]:
    # A step towards a folder, or one function of a file, leaves it old and is no fault.
    for row in review.rows if review.has(*_STILL_WRONG) else ():
        finding = next(one.finding for one in row.pulls if one.ref == review.pull.ref)
        if finding and (finding.verdict is Verdict.OLD or finding.partial):
            yield row, finding


def _not_fixing(review: PullReview) -> Iterator[Action]:
    for row, finding in _unfixed(review):
        evidence = f"{_name(review)} leaves {row.name} old ({finding.reason.rstrip('.')})."
        if finding.verdict is not Verdict.OLD:
            notes = " ".join(note.text for note in finding.notes if not note.harmless)
            evidence = f"{_name(review)} fixes {row.name} only in part. {notes}"
        advice = f"Ask for changes. {finding.fix or ''}".strip()
        yield _action(review, ActionKind.PULL_NOT_FIXING, evidence, advice, row)
