"""How long a warm-up lasts, and how long it is meant to, in optimizer steps."""

from typing import NamedTuple

from collector.checks.scheduler.models.values import NUMBERS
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
    if script.roles.warms_up_by_share and (loader := trial.seen.training):
        per_epoch = -(-loader.batches // (loader.shards * point.accumulation))
        if (alone := _lasts(script, _resized(script, point, 1, 1, per_epoch))) is not None:
            return alone
    return float(scheduler.warmup) * len(scheduler.positions) / max(1, scheduler.moves)


def _miss_of_share(script: Script, trials: list[Trial]) -> Miss | None:
    """Given as many optimizer steps an epoch, more processes or accumulation must not change its length."""
    for trial in {each.point: each for each in trials}.values():
        point = trial.point._replace(steps=trial.point.steps and 2 * _LONG_EPOCH)
        meant = _lasts(script, _resized(script, point, 1, 1, _LONG_EPOCH))
        lasts = _lasts(script, _resized(script, point, point.processes, point.accumulation, _LONG_EPOCH))
        if meant and lasts is not None and abs(lasts - meant) > 1:
            return Miss(trial, meant, lasts)
    return None


def _resized(script: Script, point: Point, processes: int, accumulation: int, per_epoch: int) -> Point:
    sized = script.point(processes, accumulation, per_epoch, point.epochs)
    return sized._replace(steps=point.steps, schedule=point.schedule)


def _lasts(script: Script, point: Point) -> float | None:
    """Only the first steps are followed, to see how far the scheduler moves in one."""
    seen = script.run(point, step_limit=3)
    trial = Trial(point, seen, primary(seen), True)
    known = trial.stride and type(trial.scheduler.warmup) in NUMBERS and not seen.crash
    return float(trial.scheduler.warmup) / trial.stride if known else None
