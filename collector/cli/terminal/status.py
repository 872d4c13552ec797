"""Every item, under its heading."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from collector.board import Standing, matches_in, pull_remarks, remarks, standing
from collector.cli.terminal.heading import heading, hint_lines
from collector.cli.terminal.layout import Cell, columns, paragraph, terminal_width, title
from collector.records.board import Board, Row, Status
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
    sections: dict[str | None, str] = {}
    depths: dict[str | None, int] = {}
    for item in (row.item for row in board.rows):
        sections[item.key] = sections.get(item.under) or item.group or "Checklist"
        depths[item.key] = depths.get(item.under, -1) + 1
    listed = [row for row in board.rows if row.item.listed]
    for name, group in groupby(listed, lambda row: sections[row.item.key]):
        rows = list(group)
        yield from title(name + _size(rows))
        yield from _table(
            board, [(row, "  " * depths[row.item.key] + shorten(row.item.label, 100)) for row in rows]
        )
    if unlisted := [row for row in board.rows if not row.item.listed]:
        yield from title("Not on the checklist" + _size(unlisted))
        yield from _unlisted(board, unlisted)
    if board.rows:
        yield from ("", "`partof why ITEM` shows the evidence behind a status.")
    if unplaced := board.unplaced:
        yield from paragraph(f"{count(len(unplaced), 'claim')} could not be placed: see `partof triage`.")


def _size(rows: Sequence[Row]) -> str:
    matches = matches_in(rows)
    return f" ({count(matches, 'match', 'matches')})" if matches else ""


def _unlisted(board: Board, rows: Sequence[Row]) -> Iterator[str]:
    """A whole path is too wide for a terminal, where its folder becomes a heading."""
    if not terminal_width():
        yield from _table(board, [(row, row.name) for row in rows])
        return
    folders: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        folders[row.name.rpartition("/")[0]].append(row)
    for folder, inside in folders.items():
        yield from paragraph(f"{folder or '.'}/{_size(inside)}", "  ")
        yield from _table(board, [(row, row.name.rpartition("/")[2]) for row in inside])


def _table(board: Board, named: Sequence[tuple[Row, str]]) -> Iterator[str]:
    yield from columns([_cells(board, row, name) for row, name in named])
    yield from hint_lines(board, [row for row, _ in named], 2, named=True)


def _cells(board: Board, row: Row, name: str) -> list[Cell]:
    box = {True: "[x] ", False: "[ ] ", None: "    "}[row.item.checked]
    place = standing(board, row)
    verdict = (row.verdict or "").replace("not_applicable", "n/a")
    quiet = " (stale)" if row.status is not Status.IN_REVIEW else ""
    people = [held.claim.login + (quiet if held.stale else "") for held in row.claims]
    people += [f"{hint.login} (maybe)" for hint in row.cautions]
    pulls = [f"{pull.name} {', '.join(pull_remarks(board, pull)) or pull.state}" for pull in row.pulls]
    return [
        (f"{box}{place.label:9}", _COLOURS[place]),
        (f"{verdict:5}" if board.has_check else "", ""),
        (name, ""),
        (
            "; ".join(
                filter(
                    None,
                    (
                        ", ".join(dict.fromkeys(people)),
                        *pulls,
                        *remarks(board, row),
                        "(group)" * row.item.parent,
                    ),
                )
            ),
            "",
        ),
    ]
