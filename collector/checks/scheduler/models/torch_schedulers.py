"""torch's own schedulers, each reduced to a warm-up and a total."""

import ast
from collections.abc import Callable
from functools import cache, partial

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.accelerate import SchedulerModel, build_scheduler
from collector.checks.scheduler.models.observations import Scheduler
from collector.checks.scheduler.models.operators import arithmetic
from collector.checks.scheduler.models.values import (
    LENGTH,
    NO_SOURCES,
    NUMBERS,
    Imaginary,
    Sources,
    Unknown,
    Value,
    gap_in,
    sources_of,
    traced,
)
from collector.checks.scheduler.models.world import World
from collector.checks.scheduler.schedules import OWN_CURVE

_Given = dict[str, Value]
_WARMUP_ONLY = "constant_with_warmup"
_NOISE = 1e-14
_NEVER = 2**24
"""A step that no run reaches."""


def _sized(
    world: World, given: _Given, line: int, schedule: str, total: Value, warmup: Value = 0
) -> SchedulerModel:
    return build_scheduler(
        world, schedule, given | {"num_training_steps": total, "num_warmup_steps": warmup}, line
    )


def _number(world: World, value: Value, line: int) -> float:
    if type(value) not in NUMBERS:
        raise (world.want(value) if isinstance(value, Unknown) else Unknown(line)).stop()
    return float(value)


def _cosine(world: World, given: _Given, line: int) -> Value:
    return _sized(world, given, line, "cosine", given.get("T_max"))


def _one_cycle(world: World, given: _Given, line: int) -> Value:
    total = given.get("total_steps")
    if total is None:
        total = arithmetic(world, ast.Mult, given.get("epochs"), given.get("steps_per_epoch"), line)
    return _sized(world, given, line, OWN_CURVE, total)


def _polynomial(world: World, given: _Given, line: int) -> Value:
    return _sized(world, given, line, "polynomial", given.get("total_iters", 5))


def _linear(world: World, given: _Given, line: int) -> Value:
    """A rising one is a warm-up, and a falling one a decay. Neither factor can be above 1."""
    start, end = given.get("start_factor", 1 / 3), given.get("end_factor", 1)
    steps = given.get("total_iters", 5)
    if end == 1 or (start != 1 and _number(world, start, line) <= _number(world, end, line)):
        return _sized(world, given, line, _WARMUP_ONLY, None, steps)
    return _sized(world, given, line, "linear" if (start, end) == (1, 0) else OWN_CURVE, steps)


def _periodic(parameter: str, world: World, given: _Given, line: int) -> Value:
    model = _sized(world, given, line, "constant", None)
    period = given.get(parameter)
    model.seen.period = period[0] if type(period) in (list, tuple) and period else period
    return model


def _parts(world: World, given: _Given, line: int) -> list[Scheduler]:
    """Those that another scheduler joins, and that no longer count by themselves."""
    models = given.get("schedulers")
    if not (
        isinstance(models, (list, tuple)) and models and all(type(each) is SchedulerModel for each in models)
    ):
        raise CannotFollow(line, "the schedulers that it joins are not known")
    for model in models:
        if model.on_first_step:
            model.on_first_step()
    parts = [each.seen for each in models]
    world.seen.schedulers[:] = [each for each in world.seen.schedulers if each not in parts]
    world.seen.lines.update(each.line for each in parts)
    return parts


def _joined(model: SchedulerModel, parts: list[Scheduler]) -> SchedulerModel:
    model.seen.parts += sum(each.parts for each in parts)
    model.seen.period = parts[-1].period
    return model


def _sequential(world: World, given: _Given, line: int) -> Value:
    parts, milestones = _parts(world, given, line), given.get("milestones")
    if (
        not isinstance(milestones, (list, tuple))
        or gap_in(milestones)
        or not 0 < len(milestones) == len(parts) - 1
    ):
        raise CannotFollow(line, "the steps at which it changes schedulers are not known")
    first, last = parts[0], parts[-1]
    warmup = milestones[0] if first.total is None else 0
    if last.total is None:
        if any(each.total is not None for each in parts):
            raise CannotFollow(line, "its last part has no total, so where the decay should end is not known")
        return _joined(_sized(world, given, line, _WARMUP_ONLY, None, warmup), parts)
    total = arithmetic(world, ast.Add, milestones[-1], last.total, line)
    schedule = last.schedule if len(parts) == 2 and first.schedule == _WARMUP_ONLY else OWN_CURVE
    model = _sized(world, last.extras | given, line, schedule, total, warmup)
    model.seen.includes_warmup = True
    return _joined(model, parts)


def _chained(world: World, given: _Given, line: int) -> Value:
    """Its parts all move on every step."""
    parts = _parts(world, given, line)
    totals = [each.total for each in parts if each.total is not None]
    if len(totals) > 1:
        raise CannotFollow(line, "it chains several decays")
    warmup = next((each.warmup for each in parts if each.schedule == _WARMUP_ONLY), 0)
    schedule, total = (OWN_CURVE, totals[0]) if totals else (_WARMUP_ONLY, None)
    return _joined(_sized(world, given, line, schedule, total, warmup), parts)


def from_function(world: World, given: _Given, line: int, function: Callable[[int], Value]) -> Value:
    """`LambdaLR`. Its function is read when training begins: it may use variables that are set later."""
    model = _sized(world, given, line, OWN_CURVE, Unknown(line, "the scheduler is not seen to step"))
    model.seen.includes_warmup = True
    model.on_first_step = partial(_measure, world, model.seen, cache(function))
    return model


def _measure(world: World, scheduler: Scheduler, function: Callable[[int], Value]) -> None:
    """Find where a rate stops rising, where it begins to fall, and where that fall ends."""

    def rate(step: int) -> float:
        value = function(step)
        return 0 if type(value) is Imaginary else _number(world, value, scheduler.line)

    # A straight ramp is not searched: that could skip a short decay, and land where a cosine climbs again.
    slope = rate(1) - rate(0)
    top = round((1 - rate(0)) / slope) if slope > 1 / _NEVER else 0
    if not (top > 0 and rate(top - 1) < rate(top) == 1):
        top = _first_step(0, lambda step: rate(step) >= min(1, rate(step + 1)))
    start = _first_step(top, lambda step: rate(step + 1) < rate(top))
    end = _first_step(start, lambda step: rate(step) <= max(0, rate(step + 1)) + _NOISE)

    def is_one_decay() -> bool:
        sudden = start > top + 1 and end == start + 1
        goes_on = rate(end) > 0 and min(rate(2 * end), rate(9 * end)) < rate(end) - _NOISE
        return end < _NEVER and not sudden and not goes_on

    warmup_sources = _settings(function(0)) if top else NO_SOURCES
    sources = sources_of(function(start + 1))
    # `(step + 1) / warmup` reaches the peak a step before the warm-up is over.
    scheduler.warmup = traced(start if top and start == top + 1 else top, warmup_sources)
    if end == _NEVER and LENGTH not in sources and _settings(function(start + 1)) <= warmup_sources:
        scheduler.schedule, scheduler.total = _WARMUP_ONLY, None
    elif world.inputs.tracing or is_one_decay():  # The roles are sought under sizes that may make no sense.
        scheduler.total = traced(end, sources)
    else:
        scheduler.total = Unknown(scheduler.line, "its function is not one decay that comes to an end")


def _settings(value: Value) -> Sources:
    """Its sources without the lines that computed it."""
    return frozenset(each for each in sources_of(value) if not isinstance(each, int))


def _first_step(start: int, holds: Callable[[int], bool]) -> int:
    """By doubling and then halving, so that a long schedule costs little more than a short one."""
    low, high = start - 1, start
    while high < _NEVER and not holds(high):
        low, high = high, min(_NEVER, 2 * high - start + 1)
    while high - low > 1 and high < _NEVER:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


BUILDERS: dict[str, Callable[[World, _Given, int], Value]] = {
    "torch.CosineAnnealingLR": _cosine,
    "torch.OneCycleLR": _one_cycle,
    "torch.PolynomialLR": _polynomial,
    "torch.LinearLR": _linear,
    "torch.SequentialLR": _sequential,
    "torch.ChainedScheduler": _chained,
    "torch.StepLR": partial(_periodic, "step_size"),
    "torch.MultiStepLR": partial(_periodic, "milestones"),
    "torch.ConstantLR": partial(_periodic, "total_iters"),
    "torch.CosineAnnealingWarmRestarts": partial(_periodic, "T_0"),
    "torch.CyclicLR": partial(_periodic, "step_size_up"),
    "torch.ExponentialLR": partial(_periodic, ""),
}
