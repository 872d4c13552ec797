"""`partof serve`, and `partof open`, which is what `partof` alone does."""

import os
from datetime import datetime
from pathlib import Path

import click
from click.core import ParameterSource

from collector.cli.options import (
    api_url_option,
    as_of_option,
    db_option,
    issue_argument,
    refresh_options,
    say,
)

port_option = click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="N",
    help="The port. [default: 8501, or the next free one]",
)
no_browser_option = click.option("--no-browser", is_flag=True, help="Only print the page's address.")


@click.command("serve")
@issue_argument
@port_option
@no_browser_option
@refresh_options
@db_option
@api_url_option
@as_of_option
@click.pass_context
def command(
    context: click.Context,
    issue: str | None,
    port: int | None,
    no_browser: bool,
    repo: str | None,
    ref: str | None,
    no_code: bool,
    no_history: bool,
    db: Path,
    api_url: str | None,
    as_of: datetime | None,
) -> None:
    """Open the page on the stored data.

    The options of `partof refresh` are for the page's refresh button.

    \b
    Example: partof serve --port 8600
    """
    from dashboard import launcher, opening

    call = opening.Call(issue, db, api_url, repo, ref, no_code, no_history, as_of)
    port = launcher.choose_port(port)
    if os.environ.get("PARTOF_DB_URL") and context.get_parameter_source("db") != ParameterSource.COMMANDLINE:
        settings = opening.on_published_data(call, os.environ, say)
    else:
        settings = opening.on_stored_data(call, say)
    launcher.serve(settings, port=port, browser=not no_browser, progress=say)


@click.command("open")
@issue_argument
@port_option
@no_browser_option
@refresh_options
@db_option
@api_url_option
@as_of_option
def open_command(
    issue: str | None,
    port: int | None,
    no_browser: bool,
    repo: str | None,
    ref: str | None,
    no_code: bool,
    no_history: bool,
    db: Path,
    api_url: str | None,
    as_of: datetime | None,
) -> None:
    """Refresh, then open the page. This is what `partof` alone does.

    \b
    Example: partof huggingface/diffusers#8384 --no-browser
    """
    from dashboard import launcher, opening

    launcher.choose_port(port)  # A port that is taken should cost no refresh.
    call = opening.Call(issue, db, api_url, repo, ref, no_code, no_history, as_of)
    settings, finish = opening.after_refresh(call, say)
    port = launcher.choose_port(port)
    launcher.serve(settings, port=port, browser=not no_browser, progress=say, behind=finish)
