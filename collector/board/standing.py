"""Who may take an item. Every view counts and labels items by this one rule."""

from enum import StrEnum

from msgspec import Struct

from collector.board.rows import pull_name
from collector.board.status import STATUS_MEANING, merged_since_check
from collector.records.board import Board, Row, Status, Tracker
from collector.records.code import Verdict
from collector.records.reading import Caution
from collector.text import day


class Standing(StrEnum):
    """An item's status, with `free` and `stale` sorted by whether it is safe to start."""

    DONE = "done"
    IN_REVIEW = "in_review"
    CLAIMED = "claimed"
    FREE = "free"
    ASK_FIRST = "ask_first"
    ON_HOLD = "on_hold"

    @property
    def label(self) -> str:
        return self.replace("_", " ")

    @property
    def meaning(self) -> str:
        return _MEANING.get(self) or STATUS_MEANING[Status(self)]


_MEANING = {
    Standing.FREE: "It is on the checklist, and nobody has it.",
    Standing.ASK_FIRST: "Nobody is known to have it, but there is a doubt, such as a quiet claim or a hint.",
    Standing.ON_HOLD: "Nobody has it, but the tracker is closed or locked.",
}


class Offer(Struct, frozen=True):
    row: Row
    ask_first: bool
    why: str
    url: str | None = None
    """The comment or pull request behind `why`."""


def standing(board: Board, row: Row) -> Standing:
    if row.status not in (Status.FREE, Status.STALE):
        return Standing(row.status)
    if not board.tracker.takes_claims:
        return Standing.ON_HOLD
    return Standing.ASK_FIRST if _doubt(board, row) else Standing.FREE


def offers(board: Board) -> list[Offer]:
    """Free items first, then those to ask about: listed, unlisted, and gone stale."""
    found = []
    for row in board.rows:
        if not row.item.parent and standing(board, row) in (Standing.FREE, Standing.ASK_FIRST):
            doubt = _doubt(board, row)
            found.append(Offer(row, True, *doubt) if doubt else Offer(row, False, row.reason))
    return sorted(found, key=_best_first)


def hint_text(tracker: Tracker, hint: Caution) -> str:
    """What a hint may mean, as a sentence. Its source is `hint.url`, and its words are `hint.text`."""
    source = f"{pull_name(tracker, hint.pull)} by {hint.login}" if hint.pull else hint.login
    return {
        "claim": f"{source} may have taken it",
        "withdrawal": f"{source} may have given it up",
        "pull": f"{source} may be for it" if hint.pull else f"{source} may have a pull request for it",
        "done": f"{source} may have finished it" if hint.pull else f"{source} suggests that it is finished",
    }[hint.kind] + f" ({day(hint.at)})."


def _best_first(offer: Offer) -> tuple[bool, ...]:
    row = offer.row
    unknown = offer.ask_first and row.verdict is Verdict.UNKNOWN
    return offer.ask_first, row.status is Status.STALE, not row.item.listed, unknown


def _doubt(board: Board, row: Row) -> tuple[str, str | None] | None:
    item, unknown = row.item, row.verdict is Verdict.UNKNOWN
    if row.status is Status.STALE:
        return row.reason, row.url
    if row.cautions:
        return hint_text(board.tracker, row.cautions[-1]), row.cautions[-1].url
    code = "the check could not judge the code" if unknown else "the code is still old"
    if not item.listed:
        return f"The checklist omits it, {'and' if unknown else 'but'} {code}.", None
    if item.checked or item.struck:
        return (f"The checklist says that it is finished, but {code}." if row.file else row.reason), None
    if item.problem == "gone":
        return "Its file is not in the repository.", None
    if merged := merged_since_check(row, board.tracker.code):
        return (
            f"{merged.name} merged after the commit that was checked, and may have finished it.",
            merged.url,
        )
    if unknown and (merged := next((pull for pull in row.pulls if pull.state == "merged"), None)):
        return f"{merged.name} merged, but {code}.", merged.url
    return None if board.tracker.thread.complete else (row.reason, None)
