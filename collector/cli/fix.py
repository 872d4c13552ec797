"""`partof fix`."""

import sys
from collections import Counter
from pathlib import Path

import click

from collector.cli.options import json_option, print_json, say
from collector.errors import InputError
from collector.text import count, plain

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("fix", short_help="Print the patch for each old file, or apply it.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--repo", type=click.Path(path_type=Path), metavar="DIR", help="A checkout or a bare repository."
)
@click.option("--ref", metavar="REV", help="Read the files in this commit, by their paths in the repository.")
@click.option(
    "--tracker",
    "trackers",
    multiple=True,
    metavar="ISSUE",
    help="Use this tracker's check. [default: the scheduler check]",
)
@click.option("--write", is_flag=True, help="Edit the files, and print no patch.")
@json_option
def command(
    paths: tuple[str, ...],
    repo: Path | None,
    ref: str | None,
    trackers: tuple[str, ...],
    write: bool,
    as_json: bool,
) -> None:
    """Print a patch for each old file, for `git apply`. Exit with 1 if a file was refused.

    A patch is offered only if the patched file passes the check. Nothing is run, committed or pushed.

    \b
    Examples: partof fix train.py
              partof fix examples/ --write
              partof fix src/ --tracker partof.toml > fix.patch
    """
    from collector.checks import DEFAULT_CHECK
    from collector.definition import load_check
    from collector.records.definition import Definition
    from collector.usecases.fixing import Outcome, fix_files

    if len(set(trackers)) > 1:
        raise InputError("Give one --tracker: two patches for one file could conflict. Run each in turn.")
    definition = load_check(trackers[0]) if trackers else Definition(check=DEFAULT_CHECK)
    fixes = fix_files(paths, repo=repo, ref=ref, definition=definition, write=write)
    totals = Counter(fix.outcome for fix in fixes)
    if as_json:
        scripts = [
            {
                "path": fix.file.path,
                "outcome": fix.outcome.value,
                "reason": fix.reason,
                "line": fix.line,
                "diff": fix.diff.decode(errors="surrogateescape") if fix.diff else None,
            }
            for fix in fixes
        ]
        print_json({"scripts": scripts})
    else:
        words = {
            Outcome.PATCHED: "edited" if write else "with a patch",
            Outcome.REFUSED: "refused",
            Outcome.NOTHING_TO_FIX: "with nothing to fix",
        }
        if not write:
            _print_patch(b"".join(fix.diff or b"" for fix in fixes))
        for outcome in Outcome:
            label = ("edited" if write else "patch") if outcome is Outcome.PATCHED else outcome.value
            for fix in fixes:
                if fix.outcome is outcome and (fix.file.named or outcome is not Outcome.NOTHING_TO_FIX):
                    say(f"{fix.file.path}: {label.replace('_', ' ')}. {fix.reason}")
        if not fixes:
            say("The check applies to no file there.")
        elif len(fixes) > 1 or (totals[Outcome.NOTHING_TO_FIX] and not fixes[0].file.named):
            parts = (f"{totals[outcome]:,} {words[outcome]}" for outcome in Outcome if totals[outcome])
            say(f"{count(len(fixes), 'file')}: {', '.join(parts)}.")
        if totals[Outcome.PATCHED] and not write:
            say("No file was changed. To edit, add --write.")
    if totals[Outcome.REFUSED]:
        raise click.exceptions.Exit(1)


def _print_patch(patch: bytes) -> None:
    """A pipe gets the exact bytes. A terminal gets colours, and nothing from the file that could drive it."""
    if not sys.stdout.isatty():
        click.echo(patch, nl=False)
        return
    for line in patch.splitlines():
        text = plain(line.decode(errors="replace").expandtabs(4))
        click.secho(text, fg=_COLOURS.get(text[:1]))
