"""Why no patch is offered."""

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.values import Resumed
from collector.checks.scheduler.verdict.roles import NoScheduler

NOT_FOLLOWED = (CannotFollow, NoScheduler, Resumed, RecursionError, ArithmeticError, TypeError, ValueError)
"""How a further run of a judged script can fail. Its values reach Python's own operators."""


class Refusal(Exception):
    def __init__(self, line: int | None, why: str) -> None:
        super().__init__(why)
        self.line = line
        self.why = why
