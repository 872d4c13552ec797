"""The one comment that tells a tracker's readers what is taken and what is free.

It holds no time and no commit, so it changes only when an item does. It has no checkbox and no mention.
"""

from collections.abc import Sequence

from collector.board import offers, summary
from collector.records.board import Board, Row, Status
from collector.records.reading import STATUS_MARKER
from collector.text import count, markdown, shorten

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
    totals, on_offer = summary(board), offers(board)
    headline = f"**{totals.done:,} of {count(totals.total, 'item')} done.**"
    if totals.old:
        headline += f" The old pattern is still in {totals.old:,}."
    rows = [row for row in board.rows if not row.item.parent]
    sections = {
        "In review": [_in_review(row) for row in rows if row.status is Status.IN_REVIEW],
        "Claimed": [_claimed(row) for row in rows if row.status is Status.CLAIMED],
        "Free to take": [_name(offer.row) for offer in on_offer if not offer.ask_first],
        "Ask before taking": [_in_doubt(offer.row) for offer in on_offer if offer.ask_first],
    }
    parts = [f"{STATUS_MARKER}\n### Where this stands", headline]
    parts += [_section(title, lines, limit) for title, lines in sections.items() if lines]
    parts.append("<sub>Kept by <code>partof apply</code>, which overwrites edits to this comment.</sub>")
    return "\n\n".join(parts)


def _section(title: str, lines: Sequence[str], limit: int) -> str:
    more = [f"and {len(lines) - limit:,} more"] if len(lines) > limit else []
    bullets = "\n".join(f"- {line}" for line in (*lines[:limit], *more))
    if len(lines) <= _OPEN_LIST:
        return f"**{title}** ({len(lines)})\n\n{bullets}"
    return f"<details>\n<summary><b>{title}</b> ({len(lines):,})</summary>\n\n{bullets}\n\n</details>"


def _name(row: Row) -> str:
    return markdown(shorten(row.name, 200))


def _claimants(row: Row) -> str:
    return ", ".join(markdown(held.claim.login) for held in row.claims)


def _in_review(row: Row) -> str:
    pulls = (f"{pull.name} by {markdown(pull.author or '')}" for pull in row.pulls if pull.state == "open")
    return f"{_name(row)}: {', '.join(pulls)}"


def _claimed(row: Row) -> str:
    if not row.claims:
        return f"{_name(row)}: the bot closed {', '.join(p.name for p in row.pulls if p.closed_by_bot)}"
    waiting = any(held.claim.asks_approval for held in row.claims)
    return f"{_name(row)}: {_claimants(row)}" + (", waiting for a maintainer's answer" if waiting else "")


def _in_doubt(row: Row) -> str:
    if row.status is Status.STALE:
        return f"{_name(row)}: claimed by {_claimants(row)}, but gone quiet"
    if row.cautions:
        return f"{_name(row)}: {markdown(row.cautions[-1].login)} may have taken it"
    if not row.item.listed:
        return f"{_name(row)}: not on the checklist"
    return f"{_name(row)}: " + (
        "its file is gone" if row.item.problem == "gone" else "marked done, but still old"
    )
