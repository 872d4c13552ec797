"""Every item, under its heading."""

from collections.abc import Iterator
from itertools import groupby

from collector.board import Standing, matches_in, pull_remarks, remarks, standing
from collector.cli.terminal.heading import heading, hint_lines
from collector.cli.terminal.layout import Cell, columns, paragraph, terminal_width, title
from collector.records.board import Board, Row
from collector.text import count, shorten

_COLOURS = {
    Standing.DONE: "green",
    Standing.IN_REVIEW: "blue",
    Standing.CLAIMED: "magenta",
    Standing.FREE: "cyan",
    Standing.ASK_FIRST: "yellow",
    Standing.ON_HOLD: "red",
}


def status_lines(board: Board) -> Iterator[str]:
    yield from heading(board)
    for name, group in groupby(board.rows, _section):
        rows = list(group)
        matches = matches_in(rows)
        yield from title(f"{name} ({count(matches, 'match', 'matches')})" if matches else name)
        yield from columns([_cells(board, row) for row in rows])
        for row in rows:
            yield from hint_lines(board, row, 2, _name(row))
    if unplaced := board.tracker.reading.unplaced:
        yield ""
        yield from paragraph(f"{count(len(unplaced), 'claim')} could not be placed: see `partof triage`.")


def _section(row: Row) -> str:
    if row.item.listed:
        return row.item.group or "Checklist"
    folder = row.name.removesuffix(_name(row))
    return f"Not on the checklist: {folder}" if folder else "Not on the checklist"


def _name(row: Row) -> str:
    """A whole path is too wide for a terminal, where its folder becomes a heading."""
    if row.item.listed:
        return shorten(row.item.label, 100)
    return row.name.rpartition("/")[2] if terminal_width() else row.name


def _cells(board: Board, row: Row) -> list[Cell]:
    box = {True: "[x] ", False: "[ ] ", None: "    "}[row.item.checked]
    place = standing(board, row)
    verdict = (row.verdict or "").replace("not_applicable", "n/a")
    people = [held.claim.login + (" (stale)" if held.stale else "") for held in row.claims]
    people += [f"{hint.login} (maybe)" for hint in row.cautions]
    pulls = [f"{pull.name} {', '.join(pull_remarks(board, pull)) or pull.state}" for pull in row.pulls]
    holders = ", ".join([*dict.fromkeys(people), *pulls]) or ("(group)" if row.item.parent else "")
    return [
        (f"{box}{place.label:9}", _COLOURS[place]),
        (f"{verdict:5}" if board.has_check else "", ""),
        (_name(row), ""),
        ("; ".join(filter(None, (holders, *remarks(board, row)))), ""),
    ]
