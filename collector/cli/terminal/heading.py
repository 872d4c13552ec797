"""The lines that every command starts with, and the hints under an item."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from collector.board import IDLE_CHECK, hint_text, summary, tracker_notice
from collector.cli.terminal.layout import paragraph, verbatim
from collector.records.board import Board, Row
from collector.records.code import Verdict
from collector.records.reading import Caution
from collector.text import ago, count, listing, shorten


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


def hint_lines(board: Board, rows: Sequence[Row], indent: int, *, named: bool = False) -> Iterator[str]:
    """A hint that bears on several of the rows is given once."""
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        for hint in row.cautions:
            names[f"{hint_text(board.tracker, hint)} {quotation(hint)}", hint.url].append(row.short_name)
    for (text, url), about in names.items():
        yield from paragraph(
            f"Hint on {listing(about, 10)}: {text}" if named else f"Hint: {text}", " " * indent
        )
        yield from verbatim(url, indent + 2, dim=True)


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
