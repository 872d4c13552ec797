"""`partof scan`."""

import os
from pathlib import Path

import click

from collector.cli.options import json_option, say
from collector.errors import InputError
from collector.records.definition import Definition


@click.command("scan", short_help="Check files, or guard a change against a base.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option(
    "--repo", type=click.Path(path_type=Path), metavar="DIR", help="A checkout or a bare repository."
)
@click.option("--ref", metavar="REV", help="Read the files in this commit, by their paths in the repository.")
@click.option("--base", metavar="REV", help="Exit with 1 if a file is old now and was not at this revision.")
@click.option("--tracker", metavar="ISSUE", help="Use this tracker's check. [default: the scheduler check]")
@json_option
def command(
    paths: tuple[str, ...],
    repo: Path | None,
    ref: str | None,
    base: str | None,
    tracker: str | None,
    as_json: bool,
) -> None:
    """Check files or folders, with no GitHub and no database.

    A folder lists the files that the check applies to; a file that you name is always listed. With --base,
    only what has changed is listed, uncommitted and untracked files included.

    \b
    Examples: partof scan examples/
              partof scan --base main
    """
    from collector.scan import annotations, scan, scan_json, scan_lines

    definition = None if tracker is None else _definition(tracker)
    result = scan(paths, repo=repo, ref=ref, base=base, definition=definition, progress=say)
    click.echo(scan_json(result) if as_json else "\n".join(scan_lines(result)))
    if base is not None and os.environ.get("GITHUB_ACTIONS") == "true":
        for annotation in annotations(result):
            click.echo(annotation, err=as_json)  # The runner reads both streams.
    if result.new:
        raise click.exceptions.Exit(1)


def _definition(tracker: str) -> Definition:
    from collector.definition import load_definition

    definition = load_definition(tracker)
    if definition is None or definition.check is None:
        raise InputError(
            f"{tracker} has no check. Give --tracker a definition file with a [check] table; "
            "`partof init` writes one."
        )
    return definition
