"""Tries a request again, within bounds of count and time, and says so each time."""

from collections.abc import Callable
from typing import TypeVar

import stamina

from collector.github.failures import RateLimited, Transient
from collector.progress import Progress

FIRST_PAUSE = 0.5
WAIT_PER_REQUEST = 90.0
WAIT_PER_REFRESH = 300.0

T = TypeVar("T")

stamina.instrumentation.set_on_retry_hooks([])  # its default logs each retry, in words meant for machines


class Retrier:
    """The retries of one refresh, or of one run of writes. Use it only for what is safe to repeat."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._waited = 0.0

    def run(self, send: Callable[[], T], ask_for_less: Callable[[], bool] = lambda: False) -> T:
        """The result of `send`. `ask_for_less` makes the next try smaller, and says whether it could."""
        most = min(self._waited + WAIT_PER_REQUEST, WAIT_PER_REFRESH)
        tries = 0

        def pause_after(failure: BaseException) -> float | bool:
            nonlocal tries
            if not isinstance(failure, Transient):
                return False
            pause = max(failure.wait or 0.0, FIRST_PAUSE * 2.0**tries)
            tries += 1
            if tries >= failure.tries or self._waited + pause > most:
                return False
            self._waited += pause
            # A query that is too heavy can end in any kind of failure, except a rate limit.
            smaller = not isinstance(failure, RateLimited) and ask_for_less()
            plan = "Asking for less" if smaller else "Trying again"
            self._progress(f"{failure.cause}. {plan} in {round(pause, 1):g} s.")
            return pause

        return stamina.retry(on=pause_after, attempts=None, timeout=None)(send)()
