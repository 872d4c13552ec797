"""`partof scan`."""

import os
from pathlib import Path

import click

from collector.cli.options import json_option, say
from collector.errors import InputError


@click.command("scan", short_help="Check files, or guard a change against a base.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option(
    "--repo", type=click.Path(path_type=Path), metavar="DIR", help="A checkout or a bare repository."
)
@click.option("--ref", metavar="REV", help="Read the files in this commit, by their paths in the repository.")
@click.option("--base", metavar="REV", help="Exit with 1 if a file is old now and was not at this revision.")
@click.option(
    "--strict",
    is_flag=True,
    help="Also exit with 1 if a file got worse, and with 2 if the check selects no file.",
)
@click.option(
    "--tracker",
    "trackers",
    multiple=True,
    metavar="ISSUE",
    help="Use this tracker's check. Repeat it to apply several. [default: the scheduler check]",
)
@json_option
def command(
    paths: tuple[str, ...],
    repo: Path | None,
    ref: str | None,
    base: str | None,
    strict: bool,
    trackers: tuple[str, ...],
    as_json: bool,
) -> None:
    """Check files or folders, with no GitHub and no database.

    A folder lists the files that the check applies to; a file that you name is always listed. With --base,
    only what has changed is listed, uncommitted and untracked files included.

    \b
    Examples: partof scan examples/
              partof scan --base main --strict --tracker partof.toml
    """
    from msgspec.structs import replace

    from collector.definition import load_check
    from collector.scan import Scan, annotations, scan, scan_json, scan_lines

    def scanned(tracker: str | None) -> Scan:
        definition = None if tracker is None else load_check(tracker)
        label = f"{tracker}: " if len(trackers) > 1 else ""
        try:
            found = scan(
                paths,
                repo=repo,
                ref=ref,
                base=base,
                definition=definition,
                progress=lambda message: say(label + message),
                strict=strict,
            )
        except InputError as error:
            raise InputError(f"{label}{error}") from None
        return replace(found, tracker=tracker)

    scans = [scanned(tracker) for tracker in dict.fromkeys(trackers)] or [scanned(None)]
    click.echo(scan_json(scans) if as_json else "\n".join(scan_lines(scans)))
    if base is not None and os.environ.get("GITHUB_ACTIONS") == "true":
        for annotation in (line for found in scans for line in annotations(found)):
            click.echo(annotation, err=as_json)  # The runner reads both streams.
    if any(found.fails for found in scans):
        raise click.exceptions.Exit(1)
