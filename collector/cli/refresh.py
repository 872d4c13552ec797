"""`partof refresh`."""

from math import isnan
from pathlib import Path
from time import sleep

import click

from collector.cli.options import api_url_option, db_option, issue_argument, refresh_options, say
from collector.errors import GitError, GitHubError, StoreError
from collector.text import count


@click.command("refresh")
@issue_argument
@refresh_options
@click.option("--watch", is_flag=True, help="Keep refreshing until interrupted.")
@click.option(
    "--every",
    type=click.FloatRange(min=0.01, max=10080),
    metavar="MINUTES",
    help="With --watch: the pause between refreshes. [default: 15]",
)
@db_option
@api_url_option
def command(
    issue: str | None,
    repo: str | None,
    ref: str | None,
    no_code: bool,
    no_history: bool,
    watch: bool,
    every: float | None,
    db: Path,
    api_url: str | None,
) -> None:
    """Read GitHub and the code into the database.

    \b
    Example: partof refresh huggingface/diffusers#8384
    """
    if every is not None and not watch:
        raise click.UsageError("--every goes with --watch.")
    if every is not None and isnan(every):
        raise click.UsageError("--every takes a number of minutes.")
    from collector.board import build_board
    from collector.cli.notices import warnings
    from collector.cli.terminal import headline
    from collector.usecases.loading import choose_target
    from collector.usecases.refresh import refresh

    def once() -> None:
        target = choose_target(db, issue)
        tracker = refresh(
            db,
            target,
            api_url=api_url,
            repo=repo,
            ref=ref,
            code=not no_code,
            history=not no_history,
            progress=say,
        )
        board = build_board(tracker, tracker.refreshed_at)
        thread = tracker.thread
        read = f"{count(len(thread.comments), 'comment')} and {count(len(thread.pulls), 'pull request')}"
        for message in (f"Refreshed {thread.issue.ref}: {read}.", headline(board), *warnings(board)):
            say(message)

    if not watch:
        return once()
    minutes = every or 15
    while True:
        try:
            once()
        except (GitHubError, GitError, StoreError) as error:
            say(f"Error: {error}")
        say(f"Next refresh in {minutes:g} min. Press Ctrl-C to stop.")
        sleep(minutes * 60)
