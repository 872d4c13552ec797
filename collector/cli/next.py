"""`partof next`."""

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


@click.command("next")
@issue_argument
@click.option("--login", metavar="NAME", help="Start with this person's deadlines and remaining steps.")
@json_option
@db_option
@as_of_option
def command(issue: str | None, login: str | None, as_json: bool, db: Path, as_of: datetime | None) -> None:
    """List what a contributor can take, and how.

    \b
    Example: partof next huggingface/diffusers#8384
    """
    from collector.board.wire import next_json
    from collector.cli.terminal.next import next_lines

    board = read_board(db, issue, as_of)
    login = login and login.strip().removeprefix("@")
    if as_json:
        print_json(next_json(board, login))
    else:
        print_lines(next_lines(board, login))
