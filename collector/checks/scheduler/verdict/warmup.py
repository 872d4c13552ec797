"""How long a warm-up lasts, and how long it is meant to, in optimizer steps."""

from typing import NamedTuple

from collector.checks.scheduler.models.values import LENGTH, NUMBERS, sources_of
from collector.checks.scheduler.verdict.judgement import Judgement, Trial
from collector.checks.scheduler.verdict.roles import Point, Script, primary

_LONG_EPOCH = 1_000
"""Optimizer steps: enough that rounding a share of them does not matter."""


class Miss(NamedTuple):
    trial: Trial
    meant: float
    lasts: float


def first_miss(script: Script, judgement: Judgement) -> Miss | None:
    """A run on which the warm-up has another length than it is meant to."""
    warmup, even = script.roles.warmup, [trial for trial in judgement.completed if trial.even]
    if script.roles.warms_up_by_share:
        return _miss_of_share(script, even)
    if not warmup or (warmup.is_variable and warmup.default == 0):
        return None
    for trial in even:
        given, meant = trial.scheduler.warmup, trial.point.warmup
        if type(given) in NUMBERS and given != meant * trial.stride:
            return Miss(trial, meant, given / max(1, trial.stride))
    return None


def intended(script: Script, trial: Trial) -> float:
    """The option's value, or for a share its length on one process. A constant is taken to be as meant."""
    point, scheduler = trial.point, trial.scheduler
    if script.roles.warmup:
        return point.warmup
    if script.roles.warms_up_by_share and trial.due_per_epoch:
        alone = _lasts(script, point._replace(processes=1, accumulation=1), trial.due_per_epoch)
        if alone is not None:
            return alone
    return float(scheduler.warmup) * len(scheduler.positions) / max(1, scheduler.moves)


def _miss_of_share(script: Script, trials: list[Trial]) -> Miss | None:
    """Given as many optimizer steps an epoch, more processes or accumulation must not change its length."""
    for trial in {each.point: each for each in trials}.values():
        point = trial.point._replace(steps=trial.point.steps and 2 * _LONG_EPOCH)
        meant = _lasts(script, point._replace(processes=1, accumulation=1), _LONG_EPOCH)
        lasts = _lasts(script, point, _LONG_EPOCH)
        if meant and lasts is not None and abs(lasts - meant) > 1:
            return Miss(trial, meant, lasts)
    return None


def _lasts(script: Script, like: Point, per_epoch: int) -> float | None:
    """With `per_epoch` optimizer steps an epoch. Only the first are followed, to see the scheduler move."""
    point = script.point(like.processes, like.accumulation, per_epoch, like.epochs)._replace(steps=like.steps)
    seen = script.trace(point, steps=3)
    trial = Trial(point, seen, primary(seen), True)
    warmup = trial.scheduler.warmup
    if seen.crash or type(warmup) not in NUMBERS or not (trial.stride and trial.due_per_epoch):
        return None
    # A script that divides its batch size by the processes or the accumulation has longer epochs than asked.
    stretch = trial.due_per_epoch / per_epoch if LENGTH in sources_of(warmup) else 1
    return float(warmup) / trial.stride / stretch
