"""How long steps tell the user what they are doing."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from collector.text import count

T = TypeVar("T")

Progress = Callable[[str], None]
"""Receives one short sentence for each step, wait or warning."""

SECONDS_BETWEEN_LINES = 5.0
_WORTH_SHOWING = 50


def silent(_message: str) -> None:
    """The `Progress` for callers that want none."""


def counted(items: Iterable[T], verb: str, total: int, noun: str, progress: Progress) -> Iterator[T]:
    """Pass `items` on, and show how many have passed if they are many."""
    with meter(f"{verb} {count(total, noun)}", progress if total >= _WORTH_SHOWING else silent) as advance:
        for done, item in enumerate(items, 1):
            advance(done / total)
            yield item


def meter(label: str, progress: Progress) -> AbstractContextManager[Callable[[float], None]]:
    """Shows the share of a step that is done, from its first report: a bar in a terminal, else lines."""
    drawn = progress is not silent and sys.stderr and sys.stderr.isatty()
    return _bar(label) if drawn else _lines(label, progress)


@contextmanager
def _bar(label: str) -> Iterator[Callable[[float], None]]:
    import rich.console
    import rich.progress

    bars = rich.progress.Progress(console=rich.console.Console(stderr=True), redirect_stdout=False)
    task = bars.add_task(label, total=1)

    def advance(share: float) -> None:
        bars.update(task, completed=share)
        bars.start()

    try:
        yield advance
    finally:
        if bars.live.is_started:
            bars.stop()


@contextmanager
def _lines(label: str, progress: Progress) -> Iterator[Callable[[float], None]]:
    due = None

    def advance(share: float) -> None:
        nonlocal due
        if due is None or time.monotonic() >= due:
            progress(label if due is None else f"{label}: {share:.0%}")
            due = time.monotonic() + SECONDS_BETWEEN_LINES

    yield advance
