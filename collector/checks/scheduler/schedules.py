"""The learning-rate schedules of diffusers' `get_scheduler`, as fractions of the peak rate."""

import math
from typing import NamedTuple

from collector.records.code import Run

SCHEDULES = ("linear", "cosine", "cosine_with_restarts", "polynomial", "constant", "constant_with_warmup")
"""Those that a warm-up and a total describe."""
PIECEWISE = "piecewise_constant"
"""The one other schedule, which is described by step rules."""
OWN_CURVE = "own_curve"
"""One of torch's schedules whose total is judged and whose rates are not modelled, such as `OneCycleLR`."""
WITHOUT_TOTAL = frozenset({"constant", "constant_with_warmup", PIECEWISE})
WITHOUT_WARMUP = frozenset({"constant", PIECEWISE})

USUAL_PEAK = 1e-4
POLYNOMIAL_END = 1e-7


class Shape(NamedTuple):
    """What a schedule takes besides its warm-up and total."""

    cycles: float = 1
    power: float = 1
    waves: float = 0.5
    """Of `cosine`. `get_scheduler` does not pass its cycles on to it."""
    peak: float = USUAL_PEAK
    """The peak rate. Only `polynomial`, which ends at an absolute rate, depends on it."""
    rules: tuple[tuple[float, float], ...] = ((math.inf, 1.0),)
    """Pairs of a step and the fraction that holds before it."""


_USUAL = Shape()


def read_rules(text: str) -> tuple[tuple[float, float], ...] | None:
    """Step rules such as `1:10,0.1:20,0.01`; None if they are malformed."""
    *steps, last = text.split(",")
    try:
        pairs = {float(int(step)): float(value) for value, step in (rule.split(":") for rule in steps)}
        pairs[math.inf] = float(last)
    except (ValueError, OverflowError):
        return None
    return tuple(sorted(pairs.items())) if all(map(math.isfinite, pairs.values())) else None


def rate(schedule: str, step: float, warmup: float, total: float, shape: Shape = _USUAL) -> float:
    """The rate once the scheduler has moved `step` times."""
    if schedule == "constant":
        return 1.0
    if schedule == PIECEWISE:
        return next(fraction for limit, fraction in shape.rules if step < limit)
    if step < warmup:
        return step / max(1, warmup)
    span = max(1, total - warmup)
    progress = (step - warmup) / span
    match schedule:
        case "constant_with_warmup":
            return 1.0
        case "linear":
            return max(0.0, (total - step) / span)
        case "cosine":  # Past its total it climbs again, as the real one does.
            return 0.5 * (1 + math.cos(2 * math.pi * shape.waves * progress))
        case "cosine_with_restarts":
            return 0.0 if progress >= 1 else 0.5 * (1 + math.cos(math.pi * (shape.cycles * progress % 1)))
        case "polynomial":
            end = POLYNOMIAL_END / shape.peak
            return end if step > total else (1 - end) * math.pow(max(0.0, 1 - progress), shape.power) + end
    raise ValueError(f"{schedule!r} is not a schedule")


def curves(run: Run, schedule: str, shape: Shape = _USUAL) -> tuple[list[float], list[float]]:
    """The rate after each optimizer step: as the script runs it, and as intended."""
    steps = len(run.positions)
    actual = [rate(schedule, at, run.scheduler_warmup, run.scheduler_total, shape) for at in run.positions]
    intended = [rate(schedule, step, run.warmup, steps, shape) for step in range(1, steps + 1)]
    return actual, intended
