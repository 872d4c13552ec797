"""Whether a pull request can be merged, and whose move it is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from collector.board import auto_close
from collector.board.closing import how_to_keep_open, would_close
from collector.board.review_code import CodeReviewer
from collector.board.rows import pull_name
from collector.records.board import Board, CoveringPull, Point, PointKind, PullReview, Row, Stage, Tracker
from collector.records.people import maintainers
from collector.records.thread import Pull, Ref
from collector.text import day, listing

_FOR_A_MAINTAINER = {PointKind.COULD_NOT_CHECK, PointKind.CLOSES_TRACKER, PointKind.CHANGES_REQUESTED}
"""Blocks that a maintainer can lift, by reading the code, editing the description or reviewing again."""


def review_pulls(tracker: Tracker, rows: Sequence[Row], as_of: datetime) -> tuple[PullReview, ...]:
    reviewer = _Reviewer(tracker, rows, as_of)
    return tuple(map(reviewer.review, tracker.thread.pulls))


def review_of(board: Board, ref: Ref) -> PullReview | None:
    return next((review for review in board.reviews if review.pull.ref == ref), None)


def pull_remarks(board: Board, pull: CoveringPull) -> list[str]:
    """A few words on a pull request, to show beside its item: `fixes it`, `waiting for its author`."""
    review = review_of(board, pull.ref) if pull.state == "open" else None
    stage = review.stage if review and review.stage is not Stage.NEEDS_REVIEW else None
    outcome = "breaks code" if review and review.has(PointKind.BREAKS_CODE) else pull.outcome
    return [remark for remark in (outcome, stage and stage.label.lower()) if remark]


class _Reviewer:
    def __init__(self, tracker: Tracker, rows: Sequence[Row], as_of: datetime) -> None:
        self.tracker, self.as_of, self.code = tracker, as_of, CodeReviewer(tracker)
        self.maintainers = maintainers(tracker.thread, tracker.definition)
        self.left = sum(row.is_left for row in rows)
        self.covered: dict[Ref, list[Row]] = defaultdict(list)
        for row in rows:
            for covering in row.pulls:
                self.covered[covering.ref].append(row)

    def review(self, pull: Pull) -> PullReview:
        rows, is_open = tuple(self.covered.get(pull.ref, ())), pull.state == "open"
        points = sorted(self._points(pull, rows), key=lambda point: point.kind.rank)
        blocks = {point.kind for point in points if point.blocks}
        # An approval stands through later comments, which are mostly thanks.
        mergeable = not blocks and any(point.kind is PointKind.APPROVED for point in points)
        unanswered = self._unanswered(pull) if is_open and not mergeable else None
        if unanswered and PointKind.CHANGES_REQUESTED not in blocks:
            points = sorted([*points, unanswered], key=lambda point: point.kind.rank)
        stage = Stage.WAITING_FOR_AUTHOR if unanswered or blocks - _FOR_A_MAINTAINER else Stage.NEEDS_REVIEW
        return PullReview(
            pull=pull,
            name=pull_name(self.tracker, pull.ref),
            rows=rows,
            fixes=self.code.fixes(pull),
            points=tuple(points),
            stage=Stage.READY_TO_MERGE if mergeable else stage if is_open else None,
            unanswered=unanswered,
        )

    def _points(self, pull: Pull, rows: Sequence[Row]) -> Iterator[Point]:
        if pull.state != "open":
            how = "merged" if pull.state == "merged" else "was closed"
            when = f" on {day(pull.closed_at)}" if pull.closed_at else ""
            yield Point(PointKind.COULD_NOT_CHECK, f"It {how}{when}, so there is nothing to merge.", pull.url)
            return
        yield from self.code.points(pull, rows)
        yield from _state(pull)
        yield from self._reviews(pull)
        yield from self._closing(pull, rows)
        yield from _rivals(pull, rows)

    def _reviews(self, pull: Pull) -> Iterator[Point]:
        """As on GitHub, a person's last approval or request stands until it is dismissed."""
        verdicts = sorted((r for r in pull.reviews if r.state != "COMMENTED"), key=lambda r: r.submitted_at)
        for login, review in {review.author.lower(): review for review in verdicts}.items():
            kind, verb = PointKind.APPROVED, "approved it"
            if review.state == "CHANGES_REQUESTED":
                kind, verb = PointKind.CHANGES_REQUESTED, "asked for changes"
            elif review.state != "APPROVED":
                continue
            who = review.author
            if login not in self.maintainers:
                kind, who = PointKind.NOTE, f"{who}, who is not a known maintainer,"
            yield Point(kind, f"{who} {verb} on {day(review.submitted_at)}.", review.url)

    def _closing(self, pull: Pull, rows: Sequence[Row]) -> Iterator[Point]:
        issue = self.tracker.thread.issue
        # One closed as completed may have been closed by mistake, and would be again once reopened.
        if issue.ref in pull.closes and (issue.state == "open" or issue.state_reason in (None, "completed")):
            if others := self.left - sum(row.is_left for row in rows):
                text = f"Merging it {would_close(self.tracker, others)}"
                advice = how_to_keep_open(pull, self.tracker, self.as_of)
                yield Point(PointKind.CLOSES_TRACKER, f"{text} {advice}", pull.url)
            elif issue.state == "open":
                yield Point(PointKind.NOTE, "Merging it closes the tracker; no other item is left.", pull.url)
        if due := auto_close.deadline(pull, self.tracker, self.as_of):
            text = f"The bot will close it {auto_close.when(due, self.as_of)}."
            yield Point(
                PointKind.AUTO_CLOSE, f"{text} {auto_close.advice(self.tracker.definition)}", pull.url
            )

    def _unanswered(self, pull: Pull) -> Point | None:
        """A maintainer's last word, unless it was an approval or the author has moved since."""
        words = [(one.created_at, one.author, "", one.url) for one in pull.comments]
        words += [(one.submitted_at, one.author, one.state, one.url) for one in pull.reviews]
        answers = [word for word in words if word[1] != pull.author and word[1].lower() in self.maintainers]
        if not answers:
            return None
        answered_at, maintainer, state, url = max(answers)
        replied = any(login == pull.author and at > answered_at for at, login, _, _ in words)
        # A push leaves no comment: it shows as an update later than every word.
        pushed = pull.updated_at > max(words)[0] + timedelta(minutes=1)
        if state in ("APPROVED", "DISMISSED") or replied or pushed:
            return None
        return Point(PointKind.NOTE, f"{maintainer}'s comment of {day(answered_at)} has no reply.", url)


def _state(pull: Pull) -> Iterator[Point]:
    if pull.draft:
        yield Point(PointKind.DRAFT, "It is a draft.", pull.url)
    if pull.conflicts:
        yield Point(PointKind.CONFLICTS, "It conflicts with the branch that it would merge into.", pull.url)
    checks = f"{pull.url}/checks"
    if pull.checks == "failing":
        yield Point(PointKind.CHECKS_FAILING, "Its checks are failing.", checks)
    elif pull.checks == "pending":
        yield Point(PointKind.CHECKS_PENDING, "Its checks have not finished.", checks)
    elif pull.conflicts is not None and pull.checks is None:
        yield Point(PointKind.NOTE, "GitHub shows no checks on it.", checks)
    if pull.conflicts is None:
        what = "Whether it has conflicts" + (" is" if pull.checks else ", and how its checks stand, are")
        why = "" if pull.head_sha else " without a token"
        yield Point(PointKind.STATE_UNKNOWN, f"{what} not known{why}.", pull.url)
    if not pull.complete:
        text = "Its files, comments or reviews have been read only in part."
        yield Point(PointKind.STATE_UNKNOWN, text, f"{pull.url}/files")


def _rivals(pull: Pull, rows: Sequence[Row]) -> Iterator[Point]:
    if not rows:
        yield Point(PointKind.NOTE, "It is not known to cover any item of the tracker.", pull.url)
    elif not any(row.is_left or row.item.parent for row in rows):
        text = f"The work on {listing([row.short_name for row in rows])} is already done."
        yield Point(PointKind.DUPLICATE_WORK, text, rows[0].url)
    shared: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in (row for row in rows if row.is_left):
        open_pulls = [one for one in row.pulls if one.state == "open"]
        authors = {(one.author or "").lower() for one in open_pulls}
        for other in open_pulls:
            if other.ref != pull.ref:
                shared[f"{other.name} by {other.author} is also open for", other.url].append(row.short_name)
        for held in row.claims:
            if not held.stale and held.claim.login.lower() not in authors:
                shared[f"{held.claim.login} has claimed", held.claim.url].append(row.short_name)
    for (who, url), names in shared.items():
        yield Point(PointKind.DUPLICATE_WORK, f"{who} {listing(names)}.", url)
