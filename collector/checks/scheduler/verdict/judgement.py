"""Compares the steps that a schedule is planned for with the steps that it takes, on a grid of small runs."""

import ast
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.inputs import Origin
from collector.checks.scheduler.models.loaders import ceil_div
from collector.checks.scheduler.models.observations import Observations, Scheduler
from collector.checks.scheduler.models.values import LENGTH, NUMBERS, Broken, Resumed, Unknown
from collector.checks.scheduler.slicing.factories import is_given, uses_accelerate
from collector.checks.scheduler.slicing.index import field_name, find
from collector.checks.scheduler.verdict.roles import NoScheduler, Point, Script, primary
from collector.checks.scheduler.verdict.thresholds import MAX_THRESHOLD, largest_threshold
from collector.records.code import Verdict

# Processes, accumulation, optimizer steps in an epoch, epochs.
_EVEN = ((2, 1, 2, 3), (1, 2, 2, 2), (3, 2, 2, 2))
# The same, then the batches left over, and whether the last batch is short of samples.
_UNEVEN = (
    (2, 2, 1, 2, 1, False),
    (4, 1, 1, 3, 1, True),
    # `drop_last` evens out those above. In these, each process is left with a part of an accumulation.
    (2, 2, 1, 3, 2, False),
    (2, 3, 1, 3, 2, False),
    (1, 3, 1, 3, 1, False),
    (1, 4, 1, 2, 1, False),
)
_LONG_WARMUP = "its warm-up is a constant, and outlasts the runs that are tried"


class Trial(NamedTuple):
    """One scheduler on one run."""

    point: Point
    seen: Observations
    scheduler: Scheduler
    even: bool

    @property
    def stride(self) -> int:
        """How far the scheduler moves in a whole optimizer step."""
        return max((after - before for before, after in pairwise([0, *self.scheduler.positions])), default=0)

    @property
    def by_epoch(self) -> bool:
        """Whether the scheduler is stepped once an epoch, and not with the optimizer."""
        scheduler, seen = self.scheduler, self.seen
        return not scheduler.in_batch and 0 < scheduler.calls == seen.passes < seen.optimizer_steps

    @property
    def due_per_epoch(self) -> int:
        """The optimizer steps that a pass over the loader calls for; 0 without a loader."""
        loader = self.seen.training
        return ceil_div(loader.batches, loader.shards * self.point.accumulation) if loader else 0

    @property
    def is_all_warmup(self) -> bool:
        """Whether the run is too short to say anything of a total that is made up from the warm-up."""
        scheduler = self.scheduler
        return bool(scheduler.includes_warmup and scheduler.warmup >= scheduler.moves and not self.agrees)

    @property
    def spare(self) -> float:
        """Steps planned and not taken; negative if the schedule runs out."""
        return float(self.scheduler.total - self.scheduler.moves)

    @property
    def agrees(self) -> bool:
        """Exactly on even sizes. On others the plan may be long by one optimizer step an epoch."""
        allowance = 0 if self.even else self.stride * max(self.seen.passes, 1)
        return 0 <= self.spare <= allowance


class Judgement(NamedTuple):
    verdict: Verdict
    deciding: Trial
    """The first that disagrees or crashes, else one that agrees."""
    trials: list[Trial]
    """By epochs."""
    by_steps: list[Trial]

    @property
    def completed(self) -> list[Trial]:
        return [trial for trial in self.trials + self.by_steps if not trial.seen.crash]

    @property
    def shown(self) -> Trial | None:
        """The run whose numbers the finding gives. Where epochs crash, one that is wrong given steps."""
        if self.deciding.seen.crash:
            return next((trial for trial in self.by_steps if not trial.agrees), None)
        constant = self.verdict is Verdict.NOT_APPLICABLE and self.deciding.scheduler.ignores_total
        return None if constant else self.deciding


def judge(script: Script) -> Judgement:
    roles = script.roles
    if not roles.by_epochs:
        by_steps = trials_by_steps(script) if roles.steps else []
        _prove_steps_only(script, by_steps)
        wrong = [trial for trial in by_steps if not trial.agrees]
        return Judgement(Verdict.NOT_APPLICABLE, (wrong or by_steps)[0], [], by_steps)
    trials = trials_by_epochs(script)
    last = trials[-1]
    try:
        by_steps = trials_by_steps(script) if roles.steps else []
    except CannotFollow:
        by_steps = []  # The verdict is about epochs. Only a note is lost.
    if last.seen.crash:
        return Judgement(Verdict.OLD, last, trials, by_steps)
    if all(trial.agrees for trial in trials):
        trials += _trials_with_epochs_to_spare(script, trials) + _trials_past_thresholds(script)
    wrong = [trial for trial in trials if not trial.agrees]
    _require_known_inputs(script, last.scheduler, any_size=not wrong or wrong[0].by_epoch)
    if crash := _early_crash(script, trials[0].point):
        return Judgement(Verdict.OLD, crash, trials, by_steps)
    return Judgement(Verdict.OLD if wrong else Verdict.FIXED, (wrong or trials)[0], trials, by_steps)


def trials_by_epochs(script: Script, *, before_accelerate_1: bool = False) -> list[Trial]:
    """Runs until one crashes or disagrees."""
    points = [(script.point(*sizes), True) for sizes in _EVEN]
    for processes, accumulation, per_epoch, epochs, extra, ragged in _UNEVEN:
        point = script.point(processes, accumulation, per_epoch, epochs, extra=extra)
        points.append((point._replace(samples=point.samples - (ragged and point.batch_size > 1)), False))
    trials: list[Trial] = []
    for point, even in points:
        seen = script.run(point, before_accelerate_1=before_accelerate_1)
        if seen.crash and not trials:
            return [_crashed(script, point, seen)]
        trials += _outlasting_warmup(script, _trials(point, seen, even=even), before_accelerate_1)
        seen_accumulating = script.roles.steps or point is not points[0][0]  # The notes need such a run.
        if seen_accumulating and not all(trial.agrees for trial in trials):
            break
    return trials


def _trials_with_epochs_to_spare(script: Script, trials: list[Trial]) -> list[Trial]:
    """A loop that is cut short at its total may take one more step in each epoch that is still left."""
    cut_short = [each for each in trials if each.seen.training and not each.seen.training.at_end]
    return [
        trial
        for each in (cut_short[:2] if script.roles.epochs else ())
        for point in (each.point._replace(epochs=epochs) for epochs in (each.point.epochs + 1, 8))
        for trial in trials_at(script, point, even=each.even)
    ]


def _trials_past_thresholds(script: Script) -> list[Trial]:
    """Longer and wider runs, if the arithmetic has a threshold that the small ones do not reach."""
    trials: list[Trial] = []
    threshold = largest_threshold(script.program.slice, script.roles)
    if threshold is None:
        return trials
    for sizes in ((2, 1, threshold + 1, 2), (2, 1, 1, threshold + 2), (threshold + 1, 1, 2, 2)):
        point = script.point(*sizes)
        try:
            trials += trials_at(script, point, even=True)
        except CannotFollow:
            if script.program.fuel < 0:
                raise
            # Else it has reached code that is not followed, such as saving a checkpoint now and then.
    return trials


def trials_by_steps(script: Script, *, before_accelerate_1: bool = False) -> list[Trial]:
    """Three steps, which end inside the second epoch."""

    def run(processes: int, accumulation: int) -> list[Trial]:
        point = script.point(processes, accumulation, 2, 2)._replace(steps=3)
        return trials_at(script, point, even=True, before_accelerate_1=before_accelerate_1)

    trials = run(3, 2)
    if script.roles.by_epochs and all(trial.agrees for trial in trials):
        return trials
    return run(2, 1) + trials  # A plainer example, where it shows the same.


def _outlasting_warmup(script: Script, trials: list[Trial], before_accelerate_1: bool) -> list[Trial]:
    """The same, or a longer run if that one ended before its warm-up."""
    if not any(trial.is_all_warmup for trial in trials):
        return trials
    point, _, scheduler, even = trials[0]
    if scheduler.warmup > MAX_THRESHOLD * point.processes:
        raise CannotFollow(scheduler.line, _LONG_WARMUP)
    times = max(4, int(scheduler.warmup // max(1, scheduler.moves)) + 2)
    point = point._replace(epochs=times * point.epochs, steps=point.steps and times * point.steps)
    trials = _trials(point, script.run(point, before_accelerate_1=before_accelerate_1), even=even)
    if any(trial.is_all_warmup for trial in trials):
        raise CannotFollow(scheduler.line, _LONG_WARMUP)
    return trials


def trials_at(script: Script, point: Point, *, even: bool, before_accelerate_1: bool = False) -> list[Trial]:
    seen = script.run(point, before_accelerate_1=before_accelerate_1)
    return _outlasting_warmup(script, _trials(point, seen, even=even), before_accelerate_1)


def _trials(point: Point, seen: Observations, *, even: bool) -> list[Trial]:
    main = primary(seen)
    if seen.crash:
        raise CannotFollow(seen.crash.line, seen.crash.why)
    seen.schedulers[:] = [each for each in seen.schedulers if each.moves or not each.replaced]
    sized = [each for each in seen.schedulers if each.total is not None]
    for scheduler in seen.schedulers:
        if scheduler.lost:
            raise scheduler.lost.stop()
    for scheduler in sized:
        if type(scheduler.total) not in NUMBERS:
            cause = scheduler.total if isinstance(scheduler.total, Unknown) else Unknown(scheduler.line)
            raise CannotFollow(cause.line, cause.why)
    if not main.moves or not sized:
        raise CannotFollow(main.line, "the scheduler is not seen to step")
    for scheduler in sized:
        if not scheduler.moves and scheduler.total != main.total:
            raise CannotFollow(
                scheduler.line, "a second scheduler has another total, and is not seen to step"
            )
    even = even and _divides_evenly(seen)
    return [Trial(point, seen, each, even) for each in sized if each.moves]


def _divides_evenly(seen: Observations) -> bool:
    """The script may size its batches in a way that upsets the even sizes that it was given."""
    loader = seen.training
    if loader is None or loader.lost:
        return True
    accumulation = seen.accelerator.accumulation if seen.accelerator else 1
    return loader.batches % (loader.shards * accumulation) == 0


def _crashed(script: Script, point: Point, seen: Observations) -> Trial:
    """A crash is the script's own fault only if it keeps a schedule from being built."""
    assert seen.crash
    values = script.roles.values(point)
    for key, setting in script.roles.settings.items():
        if setting.origin is Origin.OUTSIDE and key in values and values[key] is None:
            raise CannotFollow(seen.crash.line, "a value there comes from outside the file")
    for scheduler in seen.schedulers:
        failed = seen.crash.line == scheduler.line or isinstance(scheduler.total, Broken)
        if failed and seen.crash.error != "ZeroDivisionError":
            return Trial(point, seen, scheduler, True)
    raise CannotFollow(seen.crash.line, seen.crash.why)


def _early_crash(script: Script, point: Point) -> Trial | None:
    """A run by epochs that does arithmetic on the steps before it gives them a value."""
    steps, index, sliced = script.roles.steps, script.program.index, script.program.slice
    if not steps or script.roles.steps_unset is not None:
        return None
    name = str(steps.key[1]) if steps.key[0] == "option" else steps.name
    first = next((each for each in index.fields.get(name, ()) if isinstance(each.node, ast.Assign)), None)
    if first is None:
        return None
    early = [
        (statement, chain)
        for statement in index.on_lines(
            [line for line, _ in index.search(name, r"\b") if line < first.node.lineno]
        )
        if statement.scope is first.scope and statement.node not in sliced.statements
        if isinstance(statement.node, ast.Assign)
        for chain in find(statement, lambda node: field_name(node) == name)
        if isinstance(chain[-2], ast.BinOp)
        or (isinstance(chain[-2], ast.Call) and sliced.callees(chain[-2], statement.scope))
    ]
    for statement, chain in early:
        sliced.touch(statement, chain)
        with suppress(CannotFollow, NoScheduler, Resumed):
            seen = script.run(point)
            if seen.crash:  # The statement says more than a line inside the function that it calls.
                seen.crash = seen.crash._replace(line=statement.node.lineno)
                return Trial(point, seen, primary(seen), True)
    return None


def _require_known_inputs(script: Script, scheduler: Scheduler, *, any_size: bool) -> None:
    """The grid says nothing about a total that depends on what the grid does not vary.

    With `any_size`, the verdict is known not to depend on how much data there is.
    """
    roles = script.roles
    taken = roles.taken() | roles.accumulation_sources
    if scheduler.includes_warmup:
        taken |= roles.warmup_sources
    for key, setting in roles.settings.items():
        guessed = key in roles.pinned or not setting.is_variable
        is_count = setting.counts and not isinstance(setting.default, float)
        if key in roles.total_sources and key not in taken and is_count and guessed:
            why = f"the total depends on {setting.name or 'a setting'}, which does not set the run's length"
            if (
                (length := roles.epochs or roles.steps)
                and length.name
                and length.key not in roles.total_sources
            ):
                why += f" ({length.name} does), so the schedule fits only if the two are chosen to match"
            raise CannotFollow(scheduler.line, why)
    measured = LENGTH in roles.total_sources or (roles.samples and roles.samples.key in roles.total_sources)
    ignores_epochs = roles.epochs and roles.epochs.key not in roles.total_sources
    if not (any_size or measured or ignores_epochs):
        raise CannotFollow(
            scheduler.line,
            "the total does not come from a `len`, so it assumes a size for the data, which may be right",
        )


def _refuse_for_plainer_cause(script: Script, line: int) -> None:
    """Roles are often missed because of something else, which tells the user more."""
    point = script.point(*_EVEN[0])
    seen = script.run(point)
    if seen.accelerator is None and uses_accelerate(script.program.index):
        raise CannotFollow(line, "the accelerator is not built by an `Accelerator(...)` call in this file")
    _trials(point, seen, even=True)


def _prove_steps_only(script: Script, trials: list[Trial]) -> None:
    roles = script.roles
    line = script.program.factories[0].statement.node.lineno
    if not roles.steps or roles.epochs or LENGTH in roles.total_sources:
        _refuse_for_plainer_cause(script, line)
        raise CannotFollow(line, "what sets the length of the run was not found")
    if roles.unproven:
        raise roles.unproven
    # Code elsewhere may have computed it from epochs; a file or a command line cannot have.
    if roles.steps.origin is Origin.OUTSIDE and not is_given(script.program.index, roles.steps.key):
        raise CannotFollow(line, "the number of steps comes from outside the file")
    taken = roles.taken()
    for key, setting in roles.settings.items():
        unread = key[0] == "option" and key[1] not in roles.fields_read
        if setting.counts and key not in taken and (unread or any(key in b for b in roles.epoch_bounds)):
            raise CannotFollow(
                line, f"{setting.name} may set the length of the run in a way that was not found"
            )
    _require_known_inputs(script, trials[0].scheduler, any_size=True)
