"""The evidence behind one item's status: what each witness says, and the rule that read it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from collector.board.rows import pull_name
from collector.board.standing import hint_text
from collector.records.board import Board, Row
from collector.records.reading import Effect, Evidence

Witness = Literal["checklist", "code", "comment", "pull"]

_CAME_OF_IT: dict[Effect, str] = {
    "claimed": "{login} claims it.",
    "acknowledged": "{by} agrees to the claim of {login}.",
    "answered": "{by} answers {login}, with neither a yes nor a no.",
    "withdrawn": "{login} gives it up.",
    "refused": "{by} ends the claim of {login}.",
    "handed_over": "It passes from {login} to someone else.",
    "hint": "It was a hint, which time or surer evidence has overtaken.",
    "none": "{by} names it, and that changes nothing.",
    "covers": "It is work on the item, but its merge is no proof that nothing is left.",
    "finishes": "It does the item's work.",
}


class Reason(Struct, frozen=True, kw_only=True):
    witness: Witness
    sure: bool = True
    meaning: str
    """What partof makes of it."""
    words: str = ""
    """What was written."""
    login: str | None = None
    at: datetime | None = None
    url: str
    rule: str


def rows_named(rows: Sequence[Row], name: str) -> list[Row]:
    """Those with just this name or key, or else all whose name or path ends so, in any letter case."""
    exact = [row for row in rows if name in (row.name, row.item.key)]
    ending = f"/{name.strip('`').removeprefix('./').strip('/')}".casefold()
    return exact or [
        row
        for row in rows
        if any(f"/{whole}".casefold().endswith(ending) for whole in (row.name, row.item.path, row.item.label))
    ]


def reasons(board: Board, row: Row) -> list[Reason]:
    """The line, the code, then comments and pull requests, oldest first."""
    read = [one for one in board.tracker.reading.evidence if one.item == row.item.key]
    return [*_line_and_code(board, row), *_known_to_git(row), *_read(board, row, read)]


def _line_and_code(board: Board, row: Row) -> Iterator[Reason]:
    item, code = row.item, board.tracker.code
    box = "Its box is ticked." if item.checked else "Its box is not ticked."
    meaning = "The checklist omits it." if not item.listed else "It is struck out." if item.struck else box
    words = (item.source or "").strip()
    yield Reason(witness="checklist", meaning=meaning, words=words, url=item.url, rule="checkbox")
    if item.issue and item.issue_done:
        meaning = f"Its issue, {pull_name(board.tracker, item.issue)}, was closed as completed."
        yield Reason(witness="checklist", meaning=meaning, url=item.url, rule="issue-completed")
    if row.file and code:
        yield Reason(
            witness="code",
            sure=row.verdict != "unknown",
            meaning=f"At {code.commit[:8]} the verdict is {row.verdict}. {row.file.finding.reason}",
            at=code.committed_at,
            url=row.permalink or item.url,
            rule="check",
        )


def _known_to_git(row: Row) -> Iterator[Reason]:
    for pull in row.pulls:
        if pull.record is None:
            meaning, at = f"{pull.name} is the commit that fixed the code.", pull.closed_at
            yield Reason(
                witness="pull", meaning=meaning, login=pull.author, at=at, url=pull.url, rule="git-history"
            )


def _read(board: Board, row: Row, evidence: Sequence[Evidence]) -> Iterator[Reason]:
    pulls = {pull.url: pull for pull in board.tracker.thread.pulls}
    open_hints = {hint.url: hint_text(board.tracker, hint) for hint in row.cautions}
    for one in sorted(evidence, key=lambda one: one.at):
        meaning = _CAME_OF_IT[one.how].format(login=one.login, by=one.by)
        if one.how == "hint":
            meaning = open_hints.get(one.url, meaning)
        if pull := pulls.get(one.url):
            state = "merged" if pull.has_merged else pull.state
            meaning = f"{pull_name(board.tracker, pull.ref)} is {state}. {meaning}"
        yield Reason(
            witness="pull" if pull else "comment",
            sure=one.how != "hint",
            meaning=meaning,
            words=one.text,
            login=one.by,
            at=one.at,
            url=one.url,
            rule=one.rule,
        )
