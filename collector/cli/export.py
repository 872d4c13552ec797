"""`partof export`: the stored board as files."""

from datetime import datetime
from pathlib import Path

import click

from collector.cli.options import as_of_option, db_option, issue_argument
from collector.cli.stored import read_board
from collector.errors import InputError
from collector.text import plain


@click.command("export")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@issue_argument
@db_option
@as_of_option
def command(folder: Path, issue: str | None, db: Path, as_of: datetime | None) -> None:
    """Write a Markdown report, JSON, CSV, a badge and the patches.

    They are report.md, status.json, items.csv, badge.svg and patches/ in DIR, made from the last refresh.

    \b
    Example: partof export reports
    """
    from collector.definition.addresses import parse_address
    from collector.reports import save_reports

    # `Path` has made one slash of the two after "https:".
    if issue is None and parse_address(folder.as_posix().split(":/")[-1]):
        raise InputError("The folder comes first: `partof export DIR ISSUE`.")
    for path in save_reports(read_board(db, issue, as_of), folder):
        click.echo(plain(str(path)))
