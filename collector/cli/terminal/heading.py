"""The lines that every command starts with, and the hints under an item."""

from collections.abc import Iterator

from collector.board import IDLE_CHECK, hint_text, summary, tracker_notice
from collector.cli.terminal.layout import paragraph, verbatim
from collector.records.board import Board, Row
from collector.records.code import Verdict
from collector.records.reading import Caution
from collector.text import ago, count, shorten


def headline(board: Board) -> str:
    return " ".join(filter(None, (tracker_notice(board.tracker), *_counts(board))))


def heading(board: Board, *, counts: bool = True) -> Iterator[str]:
    tracker, issue = board.tracker, board.tracker.thread.issue
    commit = f", code at {tracker.code.commit[:8]}" if tracker.code and board.has_check else ""
    age = f"Refreshed {ago(tracker.refreshed_at, board.as_of)}{commit}."
    yield from paragraph(f"{issue.repo}#{issue.number}: {issue.title}", bold=True)
    if notice := tracker_notice(tracker):
        yield from paragraph(notice, bold=True, colour="red")
    for line in (*(_counts(board) if counts else ()), age):
        yield from paragraph(line)


def hint_lines(board: Board, row: Row, indent: int, name: str = "") -> Iterator[str]:
    for hint in row.cautions:
        lead = f"Hint on {name}" if name else "Hint"
        yield from paragraph(f"{lead}: {hint_text(board.tracker, hint)} {quotation(hint)}", " " * indent)
        yield from verbatim(hint.url, indent + 2, dim=True)


def quotation(hint: Caution) -> str:
    return f"“{shorten(hint.text, 140)}”"


def _counts(board: Board) -> list[str]:
    totals = summary(board)
    items = f"{count(totals.total, 'item')}: {totals.shares}." if totals.total else "No items."
    if not board.has_check:
        return [items]
    if board.check_is_idle:
        return [f"{IDLE_CHECK} Try it with `partof scan --tracker FILE`.", items]
    old = f"{count(totals.old_files, 'file is', 'files are')} still old"
    if totals.matches:
        old += f", with {count(totals.matches, 'match', 'matches')}"
    said = [f"{old}; the checklist has {totals.unticked:,} unticked and omits {totals.old_unlisted:,}."]
    if totals.crashing:
        said.append(f"{count(totals.crashing, 'item crashes', 'items crash')} today.")
    if unknown := totals.verdicts[Verdict.UNKNOWN]:
        said.append(f"The check could not judge {unknown:,}.")
    return [" ".join(said), items]
