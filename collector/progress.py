"""How long steps tell the user what they are doing."""

from collections.abc import Callable

Progress = Callable[[str], None]
"""Receives one short sentence for each step, wait or warning."""


def silent(_message: str) -> None:
    """The `Progress` for callers that want none."""
