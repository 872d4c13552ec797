"""`partof triage`."""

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


@click.command("triage")
@issue_argument
@json_option
@db_option
@as_of_option
def command(issue: str | None, as_json: bool, db: Path, as_of: datetime | None) -> None:
    """List what a maintainer should do, most urgent first.

    \b
    Example: partof triage huggingface/diffusers#8384
    """
    from collector.board.wire import triage_json
    from collector.cli.terminal.triage import triage_lines

    board = read_board(db, issue, as_of)
    if as_json:
        print_json(triage_json(board))
    else:
        print_lines(triage_lines(board))
