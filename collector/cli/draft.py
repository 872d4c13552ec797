"""`partof draft`."""

from pathlib import Path

import click

from collector.cli.options import say


@click.command("draft", short_help="Print the body of a new tracker.")
@click.argument("definition")
@click.option(
    "--repo", type=click.Path(path_type=Path), metavar="DIR", help="A checkout or a bare repository."
)
@click.option("--ref", metavar="REV", help="Read the files in this commit, not those on disk.")
def command(definition: str, repo: Path | None, ref: str | None) -> None:
    """Print the body of a new tracker: how to help, and a checklist of the files that are old.

    The definition needs a [check], and no issue. Nothing is sent to GitHub.

    \b
    Example: partof draft partof.toml > tracker.md
    """
    from collector.checks import DEFAULT_CHECK
    from collector.definition import load_check
    from collector.scan import scan
    from collector.scan.draft import draft
    from collector.scan.selection import checkout_of

    loaded = load_check(definition)
    if repo is None and checkout_of(Path()):
        repo = Path()  # The whole repository, from any of its folders.
    found = scan([], repo=repo, ref=ref, base=None, definition=loaded, progress=say)
    click.echo(draft(found.scripts, loaded, loaded.check or DEFAULT_CHECK), nl=False)
