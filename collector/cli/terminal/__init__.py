"""The board as text for people, one module for each command. Text from GitHub passes through `plain`."""

from collector.cli.terminal.heading import headline

__all__ = ["headline"]
