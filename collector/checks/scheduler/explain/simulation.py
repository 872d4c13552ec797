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
_SHOWN_PER_EPOCH, _SHOWN_EPOCHS = 6, 2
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


def plotted_runs(examination: Examination) -> tuple[Run, ...]:
    """The run that the finding describes, and then the like of it on other processes and accumulation."""
    script, shown = examination.script, examination.shown
    if script is None or shown is None:
        return ()
    script.program.fuel = _FUEL // 20
    first = shown.point
    one_step = script.point(first.processes, first.accumulation, 1, 1).samples
    per_epoch = first.samples // one_step
    points = [
        script.point(processes, accumulation, per_epoch, first.epochs, extra=int(not shown.even))._replace(
            steps=first.steps
        )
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
    """The user's settings, and for the rest the smallest that expose the script's fault, if it has one."""
    script, judgement = examination.script, examination.judgement
    assert script and judgement
    roles = script.roles
    shown = judgement.deciding
    by_steps = not roles.by_epochs
    if shown.seen.crash is None and shown.agrees and wishes.epochs is None:
        wrong = next((trial for trial in judgement.by_steps if not trial.agrees), None)
        shown, by_steps = wrong or shown, by_steps or wrong is not None
    processes = wishes.processes or max(2, shown.point.processes if not shown.even else 2)
    # Accumulation by itself can be the fault, and it can also hide one where it equals the processes.
    accumulations = [wishes.accumulation] if wishes.accumulation else [shown.point.accumulation, 2, 4, 1]
    constant = (
        shown.scheduler.ignores_total
        and shown.scheduler.schedule in schedules.SCHEDULES
        and not examination.finding.fix
    )
    points = [
        _fill(script, wishes, processes, each, by_steps=by_steps, even=shown.even, constant=constant)
        for each in accumulations
    ]
    searching = examination.finding.fix and not (shown.seen.crash or wishes.accumulation)
    if searching and not (wishes.samples or wishes.epochs) and not shown.agrees:
        points.append(
            points[0]._replace(
                samples=shown.point.samples // shown.point.batch_size * points[0].batch_size,
                epochs=shown.point.epochs,
            )
        )
    for point in points if searching else ():
        outcome = simulate(script, point, wishes)
        if outcome.total != outcome.moves or not _alike(outcome.rates, outcome.intended):
            return point
    return points[0]


def _alike(rates: tuple[float, ...] | None, intended: tuple[float, ...] | None) -> bool:
    return all(abs(a - b) < 1e-9 for a, b in zip(rates or (), intended or (), strict=False))


def _fill(
    script: Script,
    wishes: Wishes,
    processes: int,
    accumulation: int,
    *,
    by_steps: bool,
    even: bool,
    constant: bool,
) -> Point:
    roles = script.roles
    base = script.point(processes, accumulation, _SHOWN_PER_EPOCH, _SHOWN_EPOCHS, extra=int(not even))
    size = (wishes.batch_size or 1) if roles.batch_size else roles.own_batch_size
    samples = wishes.samples or base.samples // base.batch_size * size
    steps = (wishes.steps or (10 if by_steps else None)) if roles.steps else None
    per_epoch = max(1, samples // (size * processes * base.accumulation))
    epochs = wishes.epochs or (ceil_div(steps, per_epoch) if steps else _SHOWN_EPOCHS)
    own = roles.schedule.default if roles.schedule else roles.own_schedule
    decays = own in schedules.SCHEDULES and own not in schedules.WITHOUT_TOTAL
    schedule = wishes.schedule or (str(own) if decays or constant else "linear")
    warmup = 2 if wishes.warmup is None else wishes.warmup
    return Point(processes, base.accumulation, samples, size, epochs, steps, warmup, schedule)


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
        return Outcome(f"It crashes on line {crash.line} with {crash.error}: {crash.why}.")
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
    line = script.program.factories[0].statement.node.lineno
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
