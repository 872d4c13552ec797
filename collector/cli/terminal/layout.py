"""Columns and paragraphs. They are fitted to a terminal, and piped as one line each, to grep."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence

import click
from rich.cells import cell_len, set_cell_size

from collector.text import plain

Cell = tuple[str, str]
"""Text, and rich's name for its style."""

_WIDEST_PADDING = 64
_NARROWEST = 12


def terminal_width() -> int | None:
    """None when the output is piped."""
    return max(shutil.get_terminal_size().columns, 40) if sys.stdout.isatty() else None


def title(text: str, size: int | None = None, *, urgent: bool = False) -> Iterator[str]:
    yield ""
    counted = text if size is None else f"{text} ({size:,})"
    yield from paragraph(counted, bold=True, colour="red" if urgent else None)


def paragraph(text: str, lead: str = "", *, bold: bool = False, colour: str | None = None) -> Iterator[str]:
    """`lead` starts the first line, and the others are indented to match."""
    lines = [lead + plain(text)]
    if width := terminal_width():
        lines = textwrap.wrap(
            plain(text),
            min(width, 120),
            initial_indent=lead,
            subsequent_indent=" " * len(lead),
            break_long_words=False,
            break_on_hyphens=False,
        )
    yield from (click.style(line, bold=bold, fg=colour) if bold or colour else line for line in lines)


def verbatim(text: str | None, indent: int, *, dim: bool = False) -> Iterator[str]:
    """An address, or lines to copy. They are never wrapped."""
    for line in text.splitlines() if text else ():
        yield (" " * indent + (click.style(plain(line), dim=True) if dim else plain(line))).rstrip()


def columns(rows: Sequence[Sequence[Cell]]) -> Iterator[str]:
    """The last cell goes under the one before it, where a terminal has no room for them side by side."""
    rows = [[(plain(text), style) for text, style in row] for row in rows]
    widths = [max(cell_len(text) for text, _ in column) for column in zip(*rows, strict=True)]
    if width := terminal_width():
        yield from _fitted(rows, widths[:-2], width)
        return
    for row in rows:
        sized = (
            (text, max(min(wide, _WIDEST_PADDING), cell_len(text)))
            for (text, _), wide in zip(row, widths, strict=True)
            if wide
        )
        yield "  ".join(["", *(set_cell_size(text, size) for text, size in sized)]).rstrip()


def _fitted(rows: Sequence[Sequence[Cell]], widths: Sequence[int], width: int) -> Iterator[str]:
    # Loading these would slow down every piped run by a third.
    from rich.console import Console, Group
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    for wide in filter(None, widths):
        table.add_column(width=wide, no_wrap=True)
    room = max(width - 2 - sum(wide + 2 for wide in widths if wide), _NARROWEST)
    table.add_column(width=room, overflow="fold")
    pairs = [(cell_len(row[-2][0]) + 2, cell_len(row[-1][0])) for row in rows if row[-1][0]]
    aligned = max((name for name, last in pairs if name + last <= room), default=0)
    for *cells, (name, style), (last, last_style) in rows:
        indent, start = len(name) - len(name.lstrip()), max(aligned, cell_len(name) + 2)
        if last and start + cell_len(last) <= room:
            lines = [Padding(Text.assemble((set_cell_size(name, start), style), (last, last_style)), 0)]
        else:
            lines = [Padding.indent(Text.assemble((name.lstrip(), style)), indent)]
            lines += [Padding.indent(Text.assemble((last, last_style or "dim")), indent + 2)] if last else []
        table.add_row(*(Text(*cell) for cell, wide in zip(cells, widths, strict=True) if wide), Group(*lines))
    console = Console(width=width)
    with console.capture() as captured:
        console.print(Padding.indent(table, 2))
    yield from (line.rstrip() for line in captured.get().splitlines())
