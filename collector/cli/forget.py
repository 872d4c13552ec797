"""`partof forget`."""

from pathlib import Path

import click

from collector.cli.options import db_option, say


@click.command("forget")
@click.argument("issue")
@db_option
def command(issue: str, db: Path) -> None:
    """Remove a tracker from the database. Nothing changes on GitHub.

    \b
    Example: partof forget huggingface/diffusers#8384
    """
    from collector.usecases.forgetting import forget

    entry = forget(db, issue, say)
    say(f"Forgot {entry.ref}. To follow it again: partof refresh {entry.definition_file or entry.url}")
