"""`partof changes`."""

import re
from datetime import datetime, timedelta
from pathlib import Path

import click

from collector.cli.options import (
    as_of_option,
    db_option,
    issue_argument,
    json_option,
    print_json,
    print_lines,
    read_time,
)
from collector.cli.stored import read_board

_HOURS = {"h": 1, "d": 24, "w": 7 * 24}


def _time_or_age(
    context: click.Context, parameter: click.Parameter, text: str
) -> datetime | timedelta | None:
    if age := re.fullmatch(r"(\d{1,4}) ?(h|d|w|hours?|days?|weeks?)(?: ago)?", text.strip().lower()):
        return timedelta(hours=int(age[1]) * _HOURS[age[2][0]])
    try:
        return read_time(context, parameter, text)
    except click.BadParameter as error:
        raise click.BadParameter(f"{error.message} An age such as 12h, 7d or 2w works too.") from None


@click.command("changes")
@issue_argument
@click.option(
    "--since",
    default="7d",
    callback=_time_or_age,
    metavar="TIME",
    help="A time such as 2026-08-01 (UTC), or an age such as 12h, 7d or 2w. [default: 7d]",
)
@json_option
@db_option
@as_of_option
def command(
    issue: str | None, since: datetime | timedelta, as_json: bool, db: Path, as_of: datetime | None
) -> None:
    """List the claims, pull requests and fixes since a moment.

    \b
    Example: partof changes --since 2026-08-01
    """
    from collector.board.wire import changes_json
    from collector.cli.terminal.changes import changes_lines

    board = read_board(db, issue, as_of)
    start = board.as_of - since if isinstance(since, timedelta) else since
    if as_json:
        print_json(changes_json(board, start))
    else:
        print_lines(changes_lines(board, start))
