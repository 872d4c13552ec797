"""What is seen to happen in a simulated run. The models write it, and verdicts rest on nothing else."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from collector.checks.scheduler.models.inputs import Setting
from collector.checks.scheduler.models.values import (
    NO_SOURCES,
    Model,
    SettingKey,
    Sources,
    Span,
    Unknown,
    Value,
    sources_of,
)
from collector.checks.scheduler.schedules import WITHOUT_TOTAL


class Crash(NamedTuple):
    line: int
    error: str
    why: str


@dataclass(eq=False)
class Sampler(Model):
    """Which samples a loader draws, and for a batch sampler how it groups them."""

    dataset: Value
    replicas: int = 1
    batch_size: Value = None
    drop_last: Value = False
    distributed: bool = False

    def get(self, name: str, line: int) -> Value:
        return Unknown(line)


@dataclass(eq=False)
class Loader:
    line: int
    sampler: Sampler
    batch_sampler: Value = None
    stream: int | None = None
    """For webdataset: the batches that each process gets."""
    workers: Value = 0
    shards: int = 1
    even_batches: bool = True
    prepared: bool = False
    measured: bool = False
    foreign: bool = False
    """Whether it is built in a way that cannot be seen, so that only its length means anything."""
    batches: int = 0
    """Of all processes together, on its latest pass."""
    at_end: bool = False
    bounds: tuple[Sources, ...] = ()
    """The sources of the `range` of each loop around its latest pass."""
    lost: Unknown | None = None
    """Set once code that is not followed has had it."""

    @property
    def size_sources(self) -> Sources:
        """The settings from which the script itself computes how much data there is."""
        if self.stream is not None:
            return sources_of(self.stream)
        return self.sampler.dataset.sources if isinstance(self.sampler.dataset, Span) else NO_SOURCES

    @property
    def own_size(self) -> int:
        """That amount: batches of a stream, or samples."""
        return self.stream or (len(self.sampler.dataset.items) if self.size_sources else 0)


@dataclass(eq=False)
class Scheduler:
    line: int
    schedule: Value
    total: Value
    warmup: Value
    extras: dict[str, Value]
    sized_after_sharding: bool
    by_own_factory: bool
    """Built by the function of one schedule, and not by `get_scheduler`."""
    moves: int = 0
    calls: int = 0
    positions: list[int] = field(default_factory=list)
    """`moves` after each optimizer step."""
    wrapped: bool = False
    """Whether it was stepped through accelerate's wrapper, in step with the optimizer."""
    replaced: bool = False
    """Whether its name was given to another scheduler."""
    in_batch: bool = False
    """Whether it was stepped inside an `accumulate` block, as opposed to once an epoch."""
    lost: Unknown | None = None
    """Set once code that is not followed has had it."""
    parts: int = 1
    """The calls that built it: more than one for a scheduler that joins others."""
    includes_warmup: bool = False
    """Whether the total is made up from the warm-up and what follows, and is not given as one number."""
    period: Value = None
    """Without a total: the steps after which the rate changes, as for `StepLR`."""

    @property
    def skips_updates(self) -> bool:
        """Whether there are optimizer steps on which it stands still."""
        return len({0, *self.positions}) <= len(self.positions)

    @property
    def ignores_total(self) -> bool:
        """Whether the code itself, and not an option, names a schedule that has no use for a total."""
        return (
            isinstance(self.schedule, str)
            and self.schedule in WITHOUT_TOTAL
            and not sources_of(self.schedule)
        )


@dataclass(eq=False)
class Accelerator:
    accumulation: int
    splits: bool
    split_keyword: int | None
    """The line of `Accelerator(split_batches=True)`."""
    nested_at: int | None = None
    """The line of an `accumulate` block inside another."""


@dataclass(slots=True, eq=False)
class Observations:
    accelerator: Accelerator | None = None
    schedulers: list[Scheduler] = field(default_factory=list)
    loaders: list[Loader] = field(default_factory=list)
    training: Loader | None = None
    datasets: list[Value] = field(default_factory=list)
    optimizer_steps: int = 0
    passes: int = 0
    crash: Crash | None = None
    finished: bool = False
    alarms: list[tuple[int, Value, Value]] = field(default_factory=list)
    lines: set[int] = field(default_factory=set)

    # For finding the roles.
    settings: dict[SettingKey, Setting] = field(default_factory=dict)
    fields_read: set[str] = field(default_factory=set)
    wanted: dict[SettingKey, bool] = field(default_factory=dict)
    """Settable unknowns that were used as numbers, or (True) compared with None."""
    moduli: list[Sources] = field(default_factory=list)
    epoch_bounds: tuple[Sources, ...] = ()
    """The bounds of the loops that were running when training began to draw batches."""

    values: dict[ast.expr, Value] = field(default_factory=dict)
    """The first value of each expression, in a run that records them."""

    # For growing the slice.
    measured: list[tuple[int, Value]] = field(default_factory=list)
    """Where `len` was given something that is not known to be a dataset, and what."""
    named: list[tuple[str, Unknown]] = field(default_factory=list)
    """The names that values from other files were given."""
    drawn: list[Unknown] = field(default_factory=list)
    """Unknown values that were prepared, and then used as loaders are."""
