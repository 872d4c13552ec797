"""`partof trackers`."""

from datetime import datetime
from pathlib import Path

import click

from collector.cli.options import as_of_option, db_option, json_option, print_json, print_lines


@click.command("trackers")
@json_option
@db_option
@as_of_option
def command(as_json: bool, db: Path, as_of: datetime | None) -> None:
    """List every tracker in the database, with its progress.

    \b
    Example: partof trackers
    """
    from collector.board.wire import trackers_json
    from collector.cli.terminal.trackers import trackers_lines
    from collector.usecases.loading import load_boards

    boards = load_boards(db, as_of=as_of)
    if as_json:
        print_json(trackers_json(boards))
    else:
        print_lines(
            trackers_lines(boards) if boards else ["No tracker is stored. Run `partof refresh ISSUE`."]
        )
