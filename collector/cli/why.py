"""`partof why`."""

from datetime import datetime
from pathlib import Path

import click

from collector.cli.options import (
    as_of_option,
    db_option,
    issue_argument,
    json_option,
    print_json,
    print_lines,
)
from collector.cli.stored import read_board
from collector.errors import InputError
from collector.text import count, listing, shorten, suggestion


@click.command("why")
@click.argument("item")
@issue_argument
@json_option
@db_option
@as_of_option
def command(item: str, issue: str | None, as_json: bool, db: Path, as_of: datetime | None) -> None:
    """Show the evidence behind one item's status.

    ITEM is its name or path, or enough of either to tell it from the others. Each piece of evidence comes
    with the rule that read it.

    \b
    Example: partof why train_controlnet_flux.py
    """
    from collector.board.why import rows_named
    from collector.board.wire import why_json
    from collector.cli.terminal.why import why_lines

    board, name = read_board(db, issue, as_of), item.strip()
    rows = rows_named(board.rows, name) or [
        row for row in board.rows if name.casefold() in f"{row.name}\n{row.item.source or ''}".casefold()
    ]
    # A name as the checklist spells it means that line, and not a namesake that the list omits.
    rows = [row for row in rows if row.item.listed and row.item.label == name] or rows
    if not rows:
        hint = suggestion(name, [row.name.rpartition("/")[2] for row in board.rows])
        raise InputError(f"{shorten(name, 80)!r} is not on {board.tracker.thread.issue.ref}.{hint}")
    if len(rows) > 1:
        names = listing([shorten(row.name, 120) for row in rows], 8)
        raise InputError(f"{shorten(name, 80)!r} fits {count(len(rows), 'item')}: {names}. Say which.")
    if as_json:
        print_json(why_json(board, rows[0]))
    else:
        print_lines(why_lines(board, rows[0]))
