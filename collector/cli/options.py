"""Options and output that the commands share."""

import json
import os
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import click

from collector.locations import default_database
from collector.text import loggable, plain

_Command = TypeVar("_Command", bound=Callable[..., object])


def read_time(_context: click.Context, _parameter: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a time such as 2026-08-23 or 2026-08-23T07:30Z.") from None
    if not 1970 <= moment.year <= 9000:
        raise click.BadParameter("the year must be from 1970 to 9000.")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _at_home(_context: click.Context, _parameter: click.Parameter, path: Path) -> Path:
    """A shell leaves the `~` in `--db=~/x` and in a quoted variable."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - `Path`'s raises on an unknown user.


issue_argument = click.argument("issue", required=False)
db_option = click.option(
    "--db",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="PARTOF_DB",
    default=default_database,
    callback=_at_home,
    metavar="FILE",
    help="The database. [env: PARTOF_DB; default: in your data folder]",
)
api_url_option = click.option(
    "--api-url", envvar="GITHUB_API_URL", metavar="URL", help="GitHub's API. [env: GITHUB_API_URL]"
)
as_of_option = click.option(
    "--as-of", callback=read_time, metavar="TIME", help="Measure ages and deadlines from this time (UTC)."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def refresh_options(command: _Command) -> _Command:
    """Adds the parameters `repo`, `ref`, `no_code` and `no_history`."""
    for option in (
        click.option("--no-history", is_flag=True, help="Do not back-fill the history."),
        click.option("--no-code", is_flag=True, help="Read GitHub only, and keep the stored verdicts."),
        click.option("--ref", metavar="REV", help="Check this revision, not the default branch."),
        click.option("--repo", metavar="PATH_OR_URL", help="Read the code here. It is never changed."),
    ):
        command = option(command)
    return command


def say(message: str) -> None:
    """Progress and messages go to standard error."""
    click.echo(loggable(plain(message)), err=True)


def print_lines(lines: Iterable[str]) -> None:
    click.echo(loggable("\n".join(lines)))


def print_json(value: object) -> None:
    """ASCII only, so that no character can drive a terminal or fail in its encoding."""
    # The escape reads back the same, and keeps a workflow command out of a log.
    click.echo(json.dumps(value, indent=2).replace("##[", "##\\u005b"))
