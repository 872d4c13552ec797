"""`partof apply`: the chores, shown as a diff and written only when asked."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from collector.cli.options import api_url_option, as_of_option, db_option, issue_argument, say
from collector.cli.stored import read_board
from collector.errors import GitHubError
from collector.text import ago, count, loggable, plain, shorten

if TYPE_CHECKING:
    from collector.chores import Plan
    from collector.records.board import Board

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_MOST_LEFT = 10
_BY_HAND = {
    "tick_box": "tick",
    "untick_box": "untick",
    "add_item": "list what is left of",
    "fix_item": "correct the line for",
}


@click.command("apply")
@issue_argument
@click.option("--boxes", is_flag=True, help="Tick what is done, and untick what is still old.")
@click.option("--lines", is_flag=True, help="Correct wrong lines, and add missing files.")
@click.option("--comment", is_flag=True, help="Keep one status comment up to date.")
@click.option("--labels", is_flag=True, help="Label the pull requests that the bot would close.")
@click.option("--yes", is_flag=True, help="Write the chosen kinds to GitHub.")
@db_option
@api_url_option
@as_of_option
def command(
    issue: str | None, yes: bool, db: Path, api_url: str | None, as_of: datetime | None, **flags: bool
) -> None:
    """Show the chores as a diff; with --yes, write them to GitHub.

    It goes by the last refresh. With no kind chosen, it shows all four.

    \b
    Example: partof apply --boxes --labels --yes
    """
    if yes and not any(flags.values()):
        raise click.UsageError("Choose what --yes writes: any of --boxes, --lines, --comment and --labels.")

    from collector.chores import Chore, require_room
    from collector.usecases.applying import Application

    board = read_board(db, issue, as_of)
    chores = [chore for chore in Chore if flags[chore]] or list(Chore)
    say(_basis(board))
    policy = board.tracker.definition.auto_close
    if flags[Chore.LABELS] and not (policy and policy.bypass_label):
        say("The tracker's definition has no auto_close.bypass_label, so there is no label to add.")
    application = Application(board, chores, api_url=api_url, progress=say)
    if yes:
        application.require_ready()
    try:
        application.catch_up()
    except GitHubError as error:
        if yes:
            raise
        say(f"{error} Showing the chores as they stood at the last refresh.")
    plan = application.plan()
    _show(plan)
    require_room(plan)
    if not plan.chores:
        say("Nothing to write.")
    elif yes:
        application.write(plan, show=_show)
    else:
        chosen = " ".join(f"--{chore}" for chore in plan.chores)
        say(f"Nothing was written. To write this, run it with {chosen} --yes.")


def _basis(board: "Board") -> str:
    tracker = board.tracker
    code = f", with the code at {tracker.code.commit[:8]}" if tracker.code else ""
    return f"{tracker.thread.issue.ref}, refreshed {ago(tracker.refreshed_at, datetime.now(UTC))}{code}."


def _show(plan: "Plan") -> None:
    from collector.chores import body_diff, text_name

    diffs = [body_diff(edit.before, edit.after, name=text_name(edit.comment_id)) for edit in plan.edits]
    if plan.comment:
        diffs.append(body_diff(plan.comment.before, plan.comment.after, name="status comment"))
    if plan.pulls:
        lines = (f"+#{pull.number} by {pull.author}: {shorten(pull.title, 70)}\n" for pull in plan.pulls)
        diffs.append(
            f"+++ label {plain(plan.label)}, on {count(len(plan.pulls), 'pull request')}\n{''.join(lines)}"
        )
    for line in "\n".join(diffs).split("\n")[:-1]:
        click.secho(loggable(plain(line.expandtabs(4))), fg=_COLOURS.get(line[:1]))
    for kind, item in plan.left[:_MOST_LEFT]:
        say(f"Left for you to do by hand: {_BY_HAND[kind]} {shorten(item.path or item.label, 200)}")
    if len(plan.left) > _MOST_LEFT:
        say(f"So are {len(plan.left) - _MOST_LEFT:,} more, which `partof triage` lists.")
    for double in plan.doubles:
        say(f"A second status comment is to be removed: {double.url}")
    for rival in plan.rivals:
        say(f"{rival.author} also keeps a status comment, which stays as it is: {rival.url}")
