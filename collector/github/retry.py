"""Tries a request again, within bounds of count and time, and says so each time."""

from collections.abc import Callable
from time import sleep
from typing import TypeVar

from collector.github.failures import Transient
from collector.progress import Progress

FIRST_PAUSE = 0.5
WAIT_PER_REQUEST = 90.0
WAIT_PER_REFRESH = 300.0

T = TypeVar("T")


class Retrier:
    """The retries of one refresh. Use it only for requests that are safe to repeat."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._waited = 0.0

    def run(self, send: Callable[[], T], ask_for_less: Callable[[], bool] | None = None) -> T:
        """The result of `send`. `ask_for_less` makes the next try smaller, and says whether it could."""
        patience = min(WAIT_PER_REQUEST, WAIT_PER_REFRESH - self._waited)
        tries = 0
        while True:
            try:
                return send()
            except Transient as failure:
                pause = max(failure.wait or 0, FIRST_PAUSE * 2**tries)
                tries += 1
                if tries >= failure.tries or pause > patience:
                    raise
                smaller = failure.heavy and ask_for_less is not None and ask_for_less()
                plan = "Asking for less" if smaller else "Trying again"
                self._progress(f"{failure.cause}. {plan} in {round(pause, 1):g} s.")
            patience -= pause
            self._waited += pause
            sleep(pause)
