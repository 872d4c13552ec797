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
    """Where they are too wide, the last ones wrap first. A column with nothing in it is left out."""
    texts = [[plain(text) for text, _ in row] for row in rows]
    widths = {
        at: wide for at, cells in enumerate(zip(*texts, strict=True)) if (wide := max(map(cell_len, cells)))
    }
    width = terminal_width()
    if width is None:
        for row in texts:
            sizes = {at: max(min(wide, _WIDEST_PADDING), cell_len(row[at])) for at, wide in widths.items()}
            yield "  ".join(["", *(set_cell_size(row[at], size) for at, size in sizes.items())]).rstrip()
        return
    # Loading these would slow down every piped run by a third.
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    spare = max(width - sum(min(wide, _NARROWEST) + 2 for wide in widths.values()), 0)
    for wide in widths.values():
        size = min(wide, _NARROWEST + spare)
        spare -= max(size - _NARROWEST, 0)
        table.add_column(width=size, overflow="fold")
    for row, cells in zip(texts, rows, strict=True):
        table.add_row(*(Text(row[at], cells[at][1]) for at in widths))
    console = Console(width=width)
    with console.capture() as captured:
        console.print(Padding.indent(table, 2))
    yield from (line.rstrip() for line in captured.get().splitlines())
