"""Compares the steps that a schedule is planned for with the steps that it takes, on a grid of small runs."""

from itertools import pairwise
from typing import NamedTuple, NoReturn

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.loaders import ceil_div
from collector.checks.scheduler.models.observations import Observations, Scheduler
from collector.checks.scheduler.models.values import LENGTH, NUMBERS, Unknown
from collector.checks.scheduler.slicing.factories import uses_accelerate
from collector.checks.scheduler.verdict.crashes import early_crash, left_unbuilt
from collector.checks.scheduler.verdict.doubts import require_known_inputs, require_no_epochs
from collector.checks.scheduler.verdict.roles import Point, Script, primary
from collector.checks.scheduler.verdict.thresholds import MAX_THRESHOLD, largest_threshold
from collector.records.code import Verdict

# Processes, accumulation, optimizer steps in an epoch, epochs.
_EVEN = ((2, 1, 2, 3), (1, 2, 4, 2), (3, 2, 2, 2))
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
    return _by_epochs(script) if script.roles.by_epochs else _by_steps_only(script)


def _by_steps_only(script: Script) -> Judgement:
    roles = script.roles
    trials = trials_by_steps(script) if roles.steps else []
    if not roles.steps or roles.epochs or LENGTH in roles.total_sources:
        _refuse_for_want_of_roles(script)
    require_no_epochs(script)
    require_known_inputs(script, trials[0].scheduler, any_size=True)
    wrong = [trial for trial in trials if not trial.agrees]
    return Judgement(Verdict.NOT_APPLICABLE, (wrong or trials)[0], [], trials)


def _by_epochs(script: Script) -> Judgement:
    roles = script.roles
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
    require_known_inputs(script, last.scheduler, any_size=not wrong or wrong[0].by_epoch)
    if crashed := early_crash(script, trials[0].point):
        return Judgement(
            Verdict.OLD, Trial(trials[0].point, crashed, primary(crashed), True), trials, by_steps
        )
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
            return [Trial(point, seen, left_unbuilt(script, point, seen), True)]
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
    """Runs that end inside their second epoch."""

    def run(processes: int, accumulation: int, per_epoch: int, steps: int) -> list[Trial]:
        point = script.point(processes, accumulation, per_epoch, 2)._replace(steps=steps)
        return trials_at(script, point, even=True, before_accelerate_1=before_accelerate_1)

    trials = run(3, 2, per_epoch=2, steps=3)
    if script.roles.by_epochs and all(trial.agrees for trial in trials):
        return trials
    return run(2, 1, per_epoch=6, steps=10) + trials  # A plainer example, and long enough to plot.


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


def _refuse_for_want_of_roles(script: Script) -> NoReturn:
    """Roles are often missed because of something else, which tells the user more."""
    point = script.point(*_EVEN[0])
    seen, line = script.run(point), script.program.line
    if seen.accelerator is None and uses_accelerate(script.program.index):
        raise CannotFollow(line, "the accelerator is not built by an `Accelerator(...)` call in this file")
    _trials(point, seen, even=True)
    raise CannotFollow(line, "what sets the length of the run was not found")
