"""The roles that a script's settings play, and running it with chosen values for them."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.interpreter.program import Program
from collector.checks.scheduler.models.inputs import Choices, Inputs, Setting
from collector.checks.scheduler.models.loaders import ceil_div
from collector.checks.scheduler.models.observations import Observations, Scheduler
from collector.checks.scheduler.models.values import LENGTH, NO_SOURCES, SettingKey, Sources, Value


class NoScheduler(Exception):
    """This way through the script builds no scheduler."""


class Point(NamedTuple):
    """The conditions of one run. Those that the script has no setting for stay as it has them."""

    processes: int
    accumulation: int
    samples: int
    batch_size: int
    epochs: int
    steps: int | None = None
    """None: the run's length is given in epochs."""
    warmup: int = 2
    schedule: str = "linear"


@dataclass
class Roles:
    epochs: Setting | None = None
    steps: Setting | None = None
    accumulation: Setting | None = None
    batch_size: Setting | None = None
    samples: Setting | None = None
    warmup: Setting | None = None
    schedule: Setting | None = None
    workers: Setting | None = None
    steps_unset: Value = None
    """The value of `steps` that leaves the length of the run to the epochs."""
    by_epochs: bool = False
    """Whether the run's length can be given in passes over the data."""
    own_accumulation: int = 1
    accumulation_sources: Sources = NO_SOURCES
    """Where accumulation is computed, as from a total batch size: the settings, which keep their defaults."""
    own_batch_size: int = 1
    own_schedule: str = ""
    replicas: bool = False
    """Whether the script shares out the samples itself, with a distributed sampler."""
    pinned: dict[SettingKey, Value] = field(default_factory=dict)
    """Settings without a role that need some value for the script to run at all."""
    settings: dict[SettingKey, Setting] = field(default_factory=dict)
    fields_read: set[str] = field(default_factory=set)
    total_sources: Sources = NO_SOURCES
    """Of the total, when the length is given in epochs if it can be."""
    epoch_bounds: tuple[Sources, ...] = ()
    unproven: CannotFollow | None = None
    """Why it is not certain that the run cannot be given in epochs."""
    without_total: Scheduler | None = None
    """The only scheduler, if the code itself gives it no total."""
    warmup_sources: Sources = NO_SOURCES
    lines: set[int] = field(default_factory=set)

    def values(self, point: Point) -> dict[SettingKey, Value]:
        given = (
            (self.epochs, point.epochs),
            (self.steps, self.steps_unset if point.steps is None else point.steps),
            (self.accumulation, point.accumulation),
            (self.batch_size, point.batch_size),
            (self.samples, point.samples),
            (self.warmup, point.warmup),
            (self.schedule, point.schedule),
            (self.workers, 1),
        )
        return self.pinned | {setting.key: value for setting, value in given if setting}

    @property
    def warms_up_by_share(self) -> bool:
        """Whether the warm-up is computed from the length of an epoch or of the run."""
        lengths = {LENGTH, *(each.key for each in (self.epochs, self.steps, self.samples) if each)}
        return not self.warmup and bool(lengths & self.warmup_sources)

    @property
    def warmup_follows_total(self) -> bool:
        """Whether the warm-up is computed from the variable that holds the total."""
        return self.total_sources <= self.warmup_sources and int in map(type, self.total_sources)

    def taken(self) -> set[SettingKey]:
        roles = (self.epochs, self.steps, self.accumulation, self.batch_size, self.samples, self.warmup)
        return {setting.key for setting in (*roles, self.schedule, self.workers) if setting}


@dataclass
class Script:
    """A program, one way through its undecided branches, and the roles of its settings that way."""

    program: Program
    choices: Choices
    roles: Roles

    def point(
        self, processes: int, accumulation: int, per_epoch: int, epochs: int, *, extra: int = 0
    ) -> Point:
        """Sizes that give each process `per_epoch` whole optimizer steps, and then `extra` more batches."""
        roles = self.roles
        accumulation = accumulation if roles.accumulation else roles.own_accumulation
        size = 2 if roles.batch_size else roles.own_batch_size
        batches = (per_epoch * processes * accumulation + extra) * (processes if roles.replicas else 1)
        return Point(processes, accumulation, batches * size, size, epochs)

    def length_of(self, point: Point) -> tuple[int, int]:
        """Its whole optimizer steps in an epoch, and its epochs."""
        return point.samples // self.point(point.processes, point.accumulation, 1, 1).samples, point.epochs

    def like(self, point: Point, processes: int, accumulation: int, per_epoch: int, epochs: int) -> Point:
        """Other sizes, which leave each process as many samples over as `point` does."""
        over = point.samples % self.point(point.processes, point.accumulation, 1, 1).samples
        even = self.point(processes, accumulation, per_epoch, epochs)
        return even._replace(
            samples=even.samples + ceil_div(over * processes, point.processes), steps=point.steps
        )

    def run(self, point: Point, *, before_accelerate_1: bool = False) -> Observations:
        return self.program.run(replace(self._inputs(point), before_accelerate_1=before_accelerate_1))

    def trace(self, point: Point, *, steps: int = 1) -> Observations:
        """A run of its first optimizer steps, with the value of each expression and where it came from."""
        return self.program.run(replace(self._inputs(point), tracing=True, recording=True, step_limit=steps))

    def _inputs(self, point: Point) -> Inputs:
        return Inputs(
            processes=point.processes,
            samples=point.samples,
            values=self.roles.values(point),
            choices=self.choices,
            sized_by_script=self.roles.samples is not None,
        )


def primary(seen: Observations) -> Scheduler:
    """The scheduler that moved most; the first of them."""
    if not seen.schedulers:
        raise NoScheduler
    return max(seen.schedulers, key=lambda scheduler: scheduler.moves)
