"""The evidence behind one item's status."""

from collections.abc import Iterator

from collector.board import standing
from collector.board.why import reasons
from collector.cli.terminal.heading import heading
from collector.cli.terminal.layout import paragraph, title, verbatim
from collector.records.board import Board, Row
from collector.text import day, shorten

_WITNESSES = {
    "checklist": "The checklist",
    "code": "The code",
    "comment": "Comments",
    "pull": "Pull requests",
}


def why_lines(board: Board, row: Row) -> Iterator[str]:
    yield from heading(board, counts=False)
    yield from title(f"{row.name}: {standing(board, row).label}")
    yield from paragraph(row.reason)
    found = reasons(board, row)
    for witness, name in _WITNESSES.items():
        if own := [one for one in found if one.witness == witness]:
            yield from title(name)
        for one in own:
            yield from paragraph(one.meaning, "  sure  " if one.sure else "  hint  ")
            if one.words:
                who = f"{one.login}, {day(one.at)}: " if one.login and one.at else ""
                yield from paragraph(f"{who}“{shorten(one.words, 200)}”", " " * 8)
            yield from verbatim(f"rule {one.rule}, {one.url}", 8, dim=True)
