"""`partof explain`."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from collector.cli.options import json_option, print_json
from collector.errors import InputError, NoSuchFile
from collector.text import shorten

# Repeated from the check, which `partof --help` must not import. A test keeps them equal.
SCHEDULES = (
    *("linear", "cosine", "cosine_with_restarts", "polynomial"),
    *("constant", "constant_with_warmup", "piecewise_constant"),
)
_Command = TypeVar("_Command", bound=Callable[..., Any])
_COUNT = click.IntRange(1, 10**9)


def _number(*names: str, text: str, kind: click.IntRange = _COUNT) -> Callable[[_Command], _Command]:
    return click.option(*names, type=kind, metavar="N", help=text)


@click.command("explain", short_help="Show one script's learning-rate arithmetic.")
@click.argument("file")
@click.option(
    "--repo", type=click.Path(path_type=Path), metavar="DIR", help="A checkout or a bare repository."
)
@click.option("--ref", metavar="REV", help="Read the file in this commit, by its path in the repository.")
@_number("--samples", text="Samples in the dataset.")
@_number("--batch-size", text="Samples in a batch, on one process.")
@_number("--processes", text="Processes that accelerate launches.", kind=click.IntRange(1, 100_000))
@_number("--accumulation", text="Gradient accumulation steps.")
@_number("--epochs", text="The run's length in epochs.")
@_number("--max-train-steps", "steps", text="The run's length in optimizer steps.")
@_number("--warmup", text="Warm-up, in optimizer steps.", kind=click.IntRange(0, 10**9))
@click.option(
    "--schedule", type=click.Choice(SCHEDULES), metavar="NAME", help=f"One of {', '.join(SCHEDULES)}."
)
@click.option("--step-rules", metavar="RULES", help="For piecewise_constant, such as 1:10,0.1:20,0.01.")
@click.option(
    "--learning-rate", type=float, metavar="RATE", help="The peak rate, which only polynomial depends on."
)
@click.option("--base", metavar="REV", help="Print a before/after table in Markdown, against this revision.")
@json_option
def command(
    file: str, repo: Path | None, ref: str | None, base: str | None, as_json: bool, **given: Any
) -> None:
    """Show the lines that size a script's schedule, the steps planned and taken, and each step's rate.

    The script is read, never run. Settings that you leave out are chosen to expose its fault, and printed.

    \b
    Examples: partof explain train.py
              partof explain train.py --samples 24 --processes 2 --accumulation 2
              partof explain train.py --base main
    """
    from collector.checks.scheduler.explain import explanation, terminal
    from collector.checks.scheduler.explain.simulation import Wishes

    wishes = Wishes(**given)
    _validate(wishes.step_rules, wishes.learning_rate)
    on_disk = None if ref is not None else _locate(file, repo)
    source = _read(on_disk) if on_disk else _committed(repo or Path(), ref or "", file)
    if base is None:
        result = explanation.explain(source, wishes)
        if as_json:
            print_json(explanation.as_json(file, result))
        else:
            click.echo(terminal.as_text(file, result))
        return

    from collector.repo import path_in_repo

    home = repo or (on_disk.absolute().parent if on_disk else Path())
    path = path_in_repo(home, on_disk.absolute()) if on_disk else file
    try:
        before = _committed(home, base, path)
    except NoSuchFile:
        former = _moved_from(home, path, str(on_disk.absolute()) if on_disk else path, base, ref)
        before = _committed(home, base, former)
    comparison = explanation.compare(before, source, wishes)
    if as_json:
        print_json(explanation.comparison_json(file, comparison, wishes.processes))
    else:
        click.echo(explanation.as_markdown(path, comparison, base))


def _validate(step_rules: str | None, learning_rate: float | None) -> None:
    from collector.checks.scheduler.schedules import POLYNOMIAL_END, read_rules

    if step_rules is not None and read_rules(step_rules) is None:
        raise InputError(
            "--step-rules must be FRACTION:STEP pairs and then a last fraction, such as 1:10,0.1:20,0.01."
        )
    if learning_rate is not None and not POLYNOMIAL_END < learning_rate < math.inf:
        raise InputError(
            f"--learning-rate must be above {POLYNOMIAL_END}, where the polynomial schedule ends."
        )


def _locate(file: str, repo: Path | None) -> Path:
    for path in ([repo / file] if repo else []) + [Path(file)]:
        try:
            if path.is_file():
                return path
            is_folder = path.is_dir()
        except OSError as error:
            raise InputError(f"Cannot read {shorten(file, 200)}: {error.strerror}. Check the path.") from None
        if is_folder:
            raise InputError(f"{shorten(file, 200)} is a folder. Name one script, or use `partof scan`.")
    raise InputError(
        f"There is no file {shorten(file, 200)}. Check the path, or read it from a commit with --ref."
    )


def _read(path: Path) -> bytes:
    from collector.checks.scheduler.slicing.notebooks import MAX_BYTES

    try:
        with path.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)  # Enough for the check to see that it is too large.
    except OSError as error:
        raise InputError(
            f"Cannot read {shorten(str(path), 200)}: {error.strerror}. Check its permissions."
        ) from None


def _moved_from(repo: Path, path: str, given: str, base: str, ref: str | None) -> str:
    """Where the base has a file that it does not have at `path`."""
    from collector.progress import silent
    from collector.scan import scan

    for script in scan([given], repo=repo, ref=ref, base=base, definition=None, progress=silent).scripts:
        if script.moved_from:
            return script.moved_from
    raise InputError(
        f"There is no file {shorten(path, 200)} at {base}, so there is nothing to compare. Leave out --base."
    )


def _committed(repo: Path, rev: str, path: str) -> bytes:
    from collector.repo import read_file

    return read_file(repo, rev, path)
