"""`partof refresh`."""

from math import isnan
from pathlib import Path
from time import sleep

import click

from collector.cli.options import api_url_option, db_option, issue_argument, refresh_options, say
from collector.errors import GitError, GitHubError, PartofError, StoreError
from collector.text import count


class _SomeFailed(PartofError):
    """Not every tracker could be refreshed."""


@click.command("refresh")
@issue_argument
@click.option("--all", "every_tracker", is_flag=True, help="Refresh every tracker in the database.")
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
    every_tracker: bool,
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
    if every_tracker and (issue or repo or ref):
        raise click.UsageError("--all takes no ISSUE, --repo or --ref: each of those is for one tracker.")
    from collector.board import build_board
    from collector.cli.notices import warnings
    from collector.cli.terminal import headline
    from collector.definition import Target
    from collector.usecases.loading import choose_target, stored_targets
    from collector.usecases.refresh import refresh

    def one(target: Target) -> None:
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

    def once() -> None:
        if not every_tracker:
            return one(choose_target(db, issue))
        targets, failed = stored_targets(db), []
        for number, target in enumerate(targets, 1):
            say(f"Tracker {number} of {len(targets)}: {target.ref}")
            try:
                one(target)
            except PartofError as error:
                say(f"Error: {error}")
                failed.append(str(target.ref))
        if failed:
            raise _SomeFailed(
                f"Could not refresh {len(failed)} of {count(len(targets), 'tracker')}: {', '.join(failed)}. "
                "The causes are above, and what was stored is kept."
            )
        return None

    if not watch:
        return once()
    minutes = every or 15
    while True:
        try:
            once()
        except (GitHubError, GitError, StoreError, _SomeFailed) as error:
            say(f"Error: {error}")
        say(f"Next refresh in {minutes:g} min. Press Ctrl-C to stop.")
        sleep(minutes * 60)
