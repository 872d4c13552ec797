"""The one comment that tells a tracker's readers what is taken and what is free.

It holds no time and no commit, so it changes only when an item does. It has no checkbox and no mention.
"""

from collections.abc import Sequence

from collector.board import Offer, Standing, hint_text, offers, standing, summary, tracker_notice
from collector.records.board import Board, Row, Status
from collector.records.code import Verdict
from collector.records.reading import STATUS_MARKER
from collector.reports.blocks import folded, item_name, link, text
from collector.reports.steps import steps
from collector.text import count, markdown

SIZE_LIMIT = 65_536
"""GitHub refuses an issue or a comment with more characters than this."""

_LONGEST_LIST = 150
_OPEN_LIST = 12


def status_comment(board: Board) -> str:
    limit = _LONGEST_LIST
    while len(text := _comment(board, limit)) > SIZE_LIMIT:
        limit //= 2
    return text


def same_text(one: str, other: str) -> bool:
    """GitHub's editor changes line endings and trims the end, which is no reason to write again."""
    return one.replace("\r\n", "\n").strip() == other.replace("\r\n", "\n").strip()


def _comment(board: Board, limit: int) -> str:
    tracker, totals, on_offer = board.tracker, summary(board), offers(board)
    headline = f"**{totals.done:,} of {count(totals.total, 'item')} done.**"
    if totals.old:
        matches = f", with {count(totals.matches, 'match', 'matches')}" if totals.matches else ""
        headline += f" The old pattern is still in {totals.old:,}{matches}."
    rows = [row for row in board.rows if not row.item.parent]
    sections = {
        "In review": [_line(board, row, _in_review(row)) for row in rows if row.status is Status.IN_REVIEW],
        "Claimed": [_line(board, row, _claimed(row)) for row in rows if row.status is Status.CLAIMED],
        "Free to take": [_line(board, offer.row) for offer in on_offer if not offer.ask_first],
        "Ask first": [_line(board, offer.row, _in_doubt(offer)) for offer in on_offer if offer.ask_first],
        "On hold": [_line(board, row) for row in rows if standing(board, row) is Standing.ON_HOLD],
    }
    parts = [f"{STATUS_MARKER}\n### Where this stands"]
    if notice := tracker_notice(tracker):
        parts.append(f"**{text(notice)}**")
    parts += [headline, *map(text, tracker.thread.gaps[:limit])]
    parts += [_section(title, lines, limit) for title, lines in sections.items() if lines]
    if tracker.takes_claims and totals.left:
        parts.append(f"**How to take one**\n\n{steps(tracker)}")
    parts.append("<sub>Kept by <code>partof apply</code>, which overwrites edits to this comment.</sub>")
    return "\n\n".join(parts)


def _section(title: str, lines: Sequence[str], limit: int) -> str:
    more = [f"and {len(lines) - limit:,} more"] if len(lines) > limit else []
    bullets = "\n".join(f"- {line}" for line in (*lines[:limit], *more))
    if len(lines) <= _OPEN_LIST:
        return f"**{title}** ({len(lines)})\n\n{bullets}"
    return folded(f"<b>{title}</b> ({len(lines):,})", bullets)


def _line(board: Board, row: Row, state: str = "") -> str:
    # Line numbers move with every commit, and would have the comment written again.
    size = [count(row.matches, "match", "matches")] if row.matches else []
    marks = "; ".join([*size, "crashes today"] if row.crashes else size)
    hints = (link(hint_text(board.tracker, hint), hint.url) for hint in row.cautions)
    said = "; ".join(filter(None, (state, *hints)))
    return item_name(row.name) + (f" ({marks})" if marks else "") + (f": {said}" if said else "")


def _claimants(row: Row) -> str:
    return ", ".join(markdown(held.claim.login) for held in row.claims)


def _in_review(row: Row) -> str:
    pulls = (f"{pull.name} by {markdown(pull.author or '')}" for pull in row.pulls if pull.state == "open")
    return ", ".join(pulls)


def _claimed(row: Row) -> str:
    if not row.claims:
        return f"the bot closed {', '.join(pull.name for pull in row.pulls if pull.closed_by_bot)}"
    waiting = any(held.claim.asks_approval for held in row.claims)
    return _claimants(row) + (", waiting for a maintainer's answer" if waiting else "")


def _in_doubt(offer: Offer) -> str:
    row = offer.row
    if row.status is Status.STALE:
        return f"claimed by {_claimants(row)}, but gone quiet"
    if row.cautions:
        return ""
    if not row.item.listed:
        return "not on the checklist" + ", and the check could not judge it" * (
            row.verdict is Verdict.UNKNOWN
        )
    return text(offer.why)
