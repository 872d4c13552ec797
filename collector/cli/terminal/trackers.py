"""Every tracker in the database."""

from collections.abc import Iterator, Sequence

from collector.board import summary
from collector.cli.terminal.layout import Cell, columns
from collector.records.board import Board
from collector.text import ago, shorten


def trackers_lines(boards: Sequence[Board]) -> Iterator[str]:
    header = [(name, "bold") for name in ("Done", "Urgent", "Refreshed", "Tracker", "")]
    yield from columns([header, *map(_cells, boards)])


def _cells(board: Board) -> list[Cell]:
    issue, totals = board.tracker.thread.issue, summary(board)
    state = " (closed)" if issue.state == "closed" else " (locked)" if issue.locked else ""
    return [
        (f"{totals.done:,} of {totals.total:,}", ""),
        (f"{totals.urgent:,}", "red" if totals.urgent else ""),
        (ago(board.tracker.refreshed_at, board.as_of), ""),
        (f"{issue.repo}#{issue.number}{state}", ""),
        (shorten(issue.title, 80), ""),
    ]
