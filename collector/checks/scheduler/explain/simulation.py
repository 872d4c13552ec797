"""Runs a judged script under chosen settings: for the page's plot, and for `partof explain`."""

import math
from contextlib import suppress
from typing import NamedTuple

from collector.checks.scheduler import schedules
from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.loaders import ceil_div
from collector.checks.scheduler.models.observations import Scheduler
from collector.checks.scheduler.models.values import NUMBERS, Resumed, Value
from collector.checks.scheduler.slicing.factories import declared_peak
from collector.checks.scheduler.verdict.examination import Examination
from collector.checks.scheduler.verdict.judgement import Trial
from collector.checks.scheduler.verdict.roles import NoScheduler, Point, Script, primary
from collector.checks.scheduler.verdict.warmup import intended
from collector.checks.scheduler.verdict.wording import sizes
from collector.records.code import Run

PROCESSES = (1, 2, 4, 8)
ACCUMULATIONS = (1, 2, 4)
_SHOWN_LENGTH = (6, 2)
"""Optimizer steps in an epoch, and epochs: enough to show a curve."""
_SHOWN_STEPS = 10
MAX_BATCHES = 200_000
_FUEL = 50 * MAX_BATCHES
_TOO_LONG = (
    f"The run is too long: at most {MAX_BATCHES:,} batches are simulated. Give fewer samples or epochs."
)


class Wishes(NamedTuple):
    """The settings that a user gave; None for those left to choose."""

    samples: int | None = None
    batch_size: int | None = None
    processes: int | None = None
    accumulation: int | None = None
    epochs: int | None = None
    steps: int | None = None
    warmup: int | None = None
    schedule: str | None = None
    step_rules: str | None = None
    learning_rate: float | None = None

    @property
    def gives_sizes(self) -> bool:
        return any(
            (self.samples, self.batch_size, self.processes, self.accumulation, self.epochs, self.steps)
        )


class Outcome(NamedTuple):
    """One run. Without numbers, `problem` says why."""

    problem: str | None = None
    total: float | None = None
    warmup: float | None = None
    moves: int | None = None
    optimizer_steps: int | None = None
    final_rate: float | None = None
    rates: tuple[float, ...] | None = None
    intended: tuple[float, ...] | None = None
    crashes: bool = False


def plotted_runs(examination: Examination) -> tuple[Run, ...]:
    """The run that the finding describes, and then the like of it on other processes and accumulation."""
    script, shown = examination.script, examination.shown
    if script is None or shown is None:
        return ()
    script.program.fuel = _FUEL // 20
    first = shown.point
    points = [
        script.like(first, processes, accumulation, *script.length_of(first))
        for processes in sorted({*PROCESSES, first.processes})
        for accumulation in sorted({*ACCUMULATIONS, first.accumulation})
    ]
    runs = []
    for point in {each[:2]: each for each in (first, *points, first)}.values():
        with suppress(CannotFollow, NoScheduler, Resumed):
            trial = shown if point is first else _run(script, point, shown.scheduler.line)
            if (
                not trial.seen.crash
                and type(trial.scheduler.total) in NUMBERS
                and type(trial.scheduler.warmup) in NUMBERS
            ):
                runs.append(_plotted(script, trial))
    return tuple(runs)


def _plotted(script: Script, trial: Trial) -> Run:
    return Run(
        processes=trial.point.processes,
        accumulation=trial.point.accumulation,
        warmup=round(intended(script, trial)),
        scheduler_total=round(trial.scheduler.total),
        scheduler_warmup=round(trial.scheduler.warmup),
        positions=tuple(trial.scheduler.positions),
        sizes=sizes(trial, script.roles),
    )


def choose(examination: Examination, wishes: Wishes) -> Point:
    """The user's settings. Without any sizes, the run that the finding describes; else one like it."""
    script, judgement, finding = examination.script, examination.judgement, examination.finding
    assert script and judgement
    model = judgement.deciding
    if model.seen.crash is None and model.agrees and wishes.epochs is None:
        model = next((trial for trial in judgement.by_steps if not trial.agrees), model)
    own = script.roles.schedule.default if script.roles.schedule else script.roles.own_schedule
    # A constant schedule would hide a fault, so it is kept only where there is no fault and no choice.
    suits = own not in schedules.WITHOUT_TOTAL or (model.scheduler.ignores_total and not finding.fix)
    described = model.point._replace(
        schedule=wishes.schedule or (str(own) if suits and own in schedules.SCHEDULES else "linear"),
        warmup=model.point.warmup if wishes.warmup is None else wishes.warmup,
    )
    # Accumulation by itself can be the fault, and it can also hide one where it equals the processes.
    accumulations = [wishes.accumulation] if wishes.accumulation else [described.accumulation, 2, 4, 1]
    points = [_resized(script, described, wishes, each, _SHOWN_LENGTH) for each in accumulations]
    points.append(_resized(script, described, wishes, accumulations[0], script.length_of(described)))
    if not wishes.gives_sizes:
        points.insert(0, described)
    if finding.fix and not (model.seen.crash or wishes.accumulation):
        return next((point for point in points if _shows_a_fault(simulate(script, point, wishes))), points[0])
    return points[0]


def _shows_a_fault(outcome: Outcome) -> bool:
    rates = zip(outcome.rates or (), outcome.intended or (), strict=True)
    return outcome.total != outcome.moves or any(abs(actual - meant) > 1e-9 for actual, meant in rates)


def _resized(
    script: Script, described: Point, wishes: Wishes, accumulation: int, length: tuple[int, int]
) -> Point:
    """The sizes that the user gave, and others that make a run of this length."""
    roles, processes = script.roles, wishes.processes or max(2, described.processes)
    base = script.like(described, processes, accumulation, *length)
    size = (wishes.batch_size or 1) if roles.batch_size else roles.own_batch_size
    samples = wishes.samples or ceil_div(base.samples * size, base.batch_size)
    steps = (wishes.steps or (described.steps and _SHOWN_STEPS)) if roles.steps else None
    per_epoch = max(1, samples // (size * processes * base.accumulation))
    epochs = wishes.epochs or (ceil_div(steps, per_epoch) if steps else base.epochs)
    return Point(
        processes, base.accumulation, samples, size, epochs, steps, described.warmup, described.schedule
    )


def simulate(script: Script, point: Point, wishes: Wishes) -> Outcome:
    per_epoch = point.samples // (point.batch_size * point.processes)
    if (point.steps * point.accumulation if point.steps else per_epoch * point.epochs) > MAX_BATCHES:
        return Outcome(_TOO_LONG)
    script.program.fuel = _FUEL
    try:
        trial = _run(script, point)
        seen, scheduler = trial.seen, trial.scheduler
        asked = intended(script, trial) if type(scheduler.warmup) in NUMBERS else 0
    except CannotFollow as stop:
        if script.program.fuel < 0:
            return Outcome(_TOO_LONG)
        return Outcome(f"Cannot follow line {stop.line}: {stop.why}.")
    if crash := seen.crash:
        return Outcome(f"It crashes on line {crash.line} with {crash.error}: {crash.why}.", crashes=True)
    total, warmup = scheduler.total, scheduler.warmup
    needed = [total] * (point.schedule not in schedules.WITHOUT_TOTAL)
    needed += [warmup] * (point.schedule not in schedules.WITHOUT_WARMUP)
    if any(type(each) not in NUMBERS for each in needed):
        return Outcome(f"The total or the warm-up on line {scheduler.line} cannot be computed.")
    shape = _shape(scheduler, point.schedule, peak_rate(script, wishes), wishes.step_rules)
    if shape is None:
        problem = (
            f"{schedules.PIECEWISE} crashes without step rules, and the script has none. Give --step-rules."
        )
        return Outcome(problem)
    total, warmup = map(_plain, (total, warmup))
    steps = len(scheduler.positions)

    def rate(at: int, warmup: float | None, total: float | None) -> float:
        return schedules.rate(point.schedule, at, warmup or 0, total or 0, shape)

    return Outcome(
        total=total,
        warmup=warmup,
        moves=scheduler.moves,
        optimizer_steps=steps,
        final_rate=rate(scheduler.moves, warmup, total),
        rates=tuple(rate(at, warmup, total) for at in scheduler.positions),
        intended=tuple(rate(at, asked, steps) for at in range(1, steps + 1)),
    )


def _run(script: Script, point: Point, built_at: int | None = None) -> Trial:
    line = script.program.line
    try:
        seen = script.run(point)
        if seen.crash and not seen.schedulers:
            raise CannotFollow(seen.crash.line, seen.crash.why)
        scheduler = next((each for each in seen.schedulers if each.line == built_at), primary(seen))
    except (Resumed, NoScheduler, RecursionError):
        raise CannotFollow(line, "the scheduler is not reached with these settings") from None
    if scheduler.lost:
        raise scheduler.lost.stop()
    return Trial(point, seen, scheduler, even=False)


def _plain(value: Value) -> float | None:
    if type(value) not in NUMBERS:
        return None
    return int(value) if value == int(value) else float(value)


def peak_rate(script: Script, wishes: Wishes) -> float:
    peak = wishes.learning_rate or declared_peak(script.program.index)
    return peak if peak and schedules.POLYNOMIAL_END < peak < math.inf else schedules.USUAL_PEAK


def _shape(scheduler: Scheduler, schedule: str, peak: float, rules: str | None) -> schedules.Shape | None:
    def given(name: str, otherwise: float) -> float:
        value = scheduler.extras.get(name)
        return float(value) if isinstance(value, (int, float)) and 0 < value <= 100 else otherwise

    waves = given("num_cycles", 0.5) if scheduler.by_own_factory and scheduler.schedule == "cosine" else 0.5
    shape = schedules.Shape(cycles=given("num_cycles", 1), power=given("power", 1), waves=waves, peak=peak)
    if schedule != schedules.PIECEWISE:
        return shape
    text = rules or scheduler.extras.get("step_rules")
    read = schedules.read_rules(text) if isinstance(text, str) else None
    return shape._replace(rules=read) if read else None
