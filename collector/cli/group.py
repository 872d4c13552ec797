"""Finds the subcommand, imports it only when it is needed, and turns failures into messages."""

import errno
import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from itertools import pairwise
from typing import NoReturn

import click

from collector.cli.options import say
from collector.errors import PartofError
from collector.text import suggestion

_COMMANDS = (
    *("status", "next", "triage", "why", "review", "changes", "trackers"),
    *("refresh", "forget", "open", "serve", "export", "apply"),
    *("scan", "explain", "fix", "describe", "init", "draft"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = ("serve", "open_command") if cmd_name == "open" else (cmd_name, "command")
        command: click.Command = getattr(import_module(f"collector.cli.{module}"), name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that does not start with a command is `open`'s."""
        first = args[0] if args else ""
        if first in (*_COMMANDS, "-h", "--help", "--version"):
            return super().parse_args(ctx, args)
        if first.isalpha():
            hint = suggestion(first.lower(), _COMMANDS)
            raise click.UsageError(f"No such command {first!r}.{hint}", ctx)
        # A branch may well be called `next`.
        words = (word for before, word in pairwise(args) if before not in ("--ref", "--repo", "--db"))
        if misplaced := next((word for word in words if word in _COMMANDS), None):
            raise click.UsageError(f"Put the command first: partof {misplaced} [OPTIONS].", ctx)
        return super().parse_args(ctx, ["open", *args])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except PartofError as error:
            say(f"Error: {error}")
            ctx.exit(error.exit_code)
        except KeyboardInterrupt:
            say("Interrupted.")
            ctx.exit(130)
        except BrokenPipeError:
            # As if ended by SIGPIPE. Click would exit with 1, which means a finding.
            _leave(141)


def _leave(status: int) -> NoReturn:
    """Exit without Python's last attempt to flush what could not be written."""
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    sys.exit(status)


@click.group(
    "partof",
    cls=_Commands,
    subcommand_metavar="[ISSUE | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="partof", prog_name="partof")
def cli() -> None:
    """Show what is really left of a GitHub umbrella issue, who has it, and what to do next.

    With no command, refresh the tracker and open its page. ISSUE is a URL, owner/repo#N or a tracker
    definition; it defaults to the only tracker in the database, else the bundled one.

    \b
    Example: partof https://github.com/huggingface/diffusers/issues/8384
    """


def main() -> None:
    # Trackers are written in every script, and not every terminal or pipe can encode them.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="partof")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        with suppress(OSError):
            what = error.filename or "the output"
            say(f"Error: Cannot write {what}: {error.strerror}. Free some disk space and try again.")
        _leave(PartofError.exit_code)
