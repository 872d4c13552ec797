"""How long steps tell the user what they are doing."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from collector.text import count

T = TypeVar("T")

Progress = Callable[[str], None]
"""Receives one short sentence for each step, wait or warning."""

_WORTH_SHOWING = 50
_SECONDS_BETWEEN_LINES = 5.0


def silent(_message: str) -> None:
    """The `Progress` for callers that want none."""


def counted(items: Iterable[T], verb: str, total: int, noun: str, progress: Progress) -> Iterator[T]:
    """Pass `items` on, and show how many have passed: as a bar in a terminal, and as lines elsewhere."""
    if total < _WORTH_SHOWING or progress is silent:
        return iter(items)
    label = f"{verb} {count(total, noun)}"
    if sys.stderr and sys.stderr.isatty():
        return _with_bar(items, label, total)
    return _with_lines(items, label, total, progress)


def _with_bar(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    from rich.console import Console
    from rich.progress import track

    yield from track(items, label, total, console=Console(stderr=True))


def _with_lines(items: Iterable[T], label: str, total: int, progress: Progress) -> Iterator[T]:
    progress(label)
    reported = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - reported > _SECONDS_BETWEEN_LINES:
            progress(f"{label}: {done / total:.0%}")
            reported = time.monotonic()
