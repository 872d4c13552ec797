"""The `partof` command: one module for each subcommand."""

from collector.cli.group import cli, main

__all__ = ["cli", "main"]
