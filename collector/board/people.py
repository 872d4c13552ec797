"""Where one person stands on each of their items."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from collector.records.board import Board, CoveringPull, HeldClaim, PointKind, PullReview, Row, Stage, Status
from collector.records.reading import Claim, Evidence
from collector.text import day


class Where(StrEnum):
    """Most pressing first."""

    BOT_CLOSED = "bot_closed"
    STALE = "stale"
    IN_REVIEW = "in_review"
    CLAIMED = "claimed"
    WAITING = "waiting"
    REFUSED = "refused"
    DONE = "done"


class Work(Struct, frozen=True, kw_only=True):
    row: Row
    where: Where
    text: str
    """Addressed to that person."""
    url: str
    due: datetime | None = None
    at_stake: str = ""
    """What happens at `due`."""
    claim: Claim | None = None
    """Their claim, until they open a pull request."""
    review: PullReview | None = None
    """Of their open pull request."""


def own_work(board: Board, login: str) -> list[Work]:
    """Deadlines first, the nearest at the top."""
    ends = (end for end in board.tracker.reading.ended if end.login.lower() == login.lower())
    refusals = {end.item: end for end in ends if end.how == "refused"}
    found = [work for row in board.rows if (work := _work(board, row, login, refusals.get(row.item.key)))]
    return sorted(found, key=lambda one: (one.due is None, one.due, list(Where).index(one.where)))


def claim_of(row: Row, login: str) -> HeldClaim | None:
    return next((held for held in row.claims if held.claim.login.lower() == login.lower()), None)


def _work(board: Board, row: Row, login: str, refusal: Evidence | None) -> Work | None:
    """None if they have had no part in it, or gave it up."""
    held = claim_of(row, login)
    pulls = [pull for pull in row.pulls if (pull.author or "").lower() == login.lower()]
    if pull := next((pull for pull in pulls if pull.state == "open"), None):
        return _in_review(board, row, pull)
    if row.status is Status.DONE:
        return Work(row=row, where=Where.DONE, text=row.reason, url=row.url) if held or pulls else None
    for pull in pulls:
        if pull.closed_by_bot and pull.closed_at:
            text = f"The bot closed your {pull.name} on {day(pull.closed_at)}."
            return Work(row=row, where=Where.BOT_CLOSED, text=text, url=pull.url)
    if held:
        return _claimed(row, held)
    if refusal:
        text = f"{refusal.by} turned your claim down on {day(refusal.at)}."
        return Work(row=row, where=Where.REFUSED, text=text, url=refusal.url)
    return None


def _in_review(board: Board, row: Row, pull: CoveringPull) -> Work:
    review = next(review for review in board.reviews if review.pull.ref == pull.ref)
    yours = review.stage is Stage.WAITING_FOR_AUTHOR or review.has(PointKind.CLOSES_TRACKER)
    return Work(
        row=row,
        where=Where.IN_REVIEW,
        text=f"Your {pull.name} is open, and waits for {'you' if yours else 'a maintainer'}.",
        url=pull.url,
        due=pull.auto_close_due,
        at_stake=f"The bot may close {pull.name}." if pull.auto_close_due else "",
        review=review,
    )


def _claimed(row: Row, held: HeldClaim) -> Work:
    claim = held.claim
    if held.expires is None:
        text = f"You asked for it on {day(claim.at)}, and no maintainer has answered yet."
        return Work(row=row, where=Where.WAITING, text=text, url=claim.url, claim=claim)
    text = f"You claimed it on {day(claim.at)}"
    if held.stale:
        text += f", and the claim went stale on {day(held.expires)}."
        return Work(row=row, where=Where.STALE, text=text, url=claim.url, claim=claim)
    text += f", and {claim.acknowledged_by} agreed." if claim.acknowledged_by else "."
    at_stake = "Your claim goes stale, unless you comment or open a pull request."
    return Work(
        row=row,
        where=Where.CLAIMED,
        text=text,
        url=claim.url,
        claim=claim,
        due=held.expires,
        at_stake=at_stake,
    )
