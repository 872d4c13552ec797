"""`partof status`."""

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
    say,
)
from collector.cli.stored import read_board


@click.command("status")
@issue_argument
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@db_option
@as_of_option
def command(issue: str | None, as_json: bool, as_csv: bool, db: Path, as_of: datetime | None) -> None:
    """List every item with its verdict, status and holders.

    \b
    Example: partof status --json
    """
    if as_json and as_csv:
        raise click.UsageError("Choose --json or --csv, not both.")
    from collector.board import tracker_notice
    from collector.board.wire import items_csv, status_json
    from collector.cli.terminal.status import status_lines

    board = read_board(db, issue, as_of)
    if as_json:
        print_json(status_json(board))
    elif as_csv:
        if notice := tracker_notice(board.tracker):
            say(notice)
        click.echo(items_csv(board, board.rows), nl=False)
    else:
        print_lines(status_lines(board))
