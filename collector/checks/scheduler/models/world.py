"""One simulated run: the conditions that it is given, and what is seen to happen."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from collector.checks.scheduler.models.values import (
    LENGTH,
    Broken,
    Halt,
    SettingKey,
    Sources,
    Unknown,
    Value,
    traced,
)

if TYPE_CHECKING:
    from collector.checks.scheduler.models.accelerate import Accelerator, Scheduler
    from collector.checks.scheduler.models.loaders import Loader

OUTSIDE = "a value there comes from outside the file"
UNFOLLOWED = "it uses the result of code that is not followed"


class Origin(Enum):
    OPTION = auto()
    """A command-line option or an environment variable, with a default."""
    FIELD = auto()
    """A constant in an object or a dict, such as a configuration."""
    VARIABLE = auto()
    """A constant that is given to a variable or a parameter."""
    REQUIRED = auto()
    """A command-line option without a default."""
    OUTSIDE = auto()
    """A field or parameter whose value comes from another file."""


class Setting(NamedTuple):
    """Something that a user of the script may set."""

    key: SettingKey
    name: str
    default: Value
    origin: Origin
    counts: bool
    """Whether it may hold a whole number."""

    @property
    def is_constant(self) -> bool:
        return self.origin in (Origin.FIELD, Origin.VARIABLE)

    @property
    def is_variable(self) -> bool:
        return self.origin is Origin.VARIABLE

    @property
    def has_default(self) -> bool:
        return self.origin not in (Origin.REQUIRED, Origin.OUTSIDE)


class Crash(NamedTuple):
    line: int
    error: str
    why: str


class Choices:
    """The way taken at each branch that cannot be decided. A branch goes the same way on every run."""

    def __init__(self, taken: Mapping[Hashable, bool] | None = None) -> None:
        self.taken = dict(taken or {})
        self.met: list[tuple[Hashable, Unknown]] = []
        """The branches that were not settled beforehand, and went the false way."""

    def choose(self, branch: Hashable, cause: Unknown) -> bool:
        if branch not in self.taken:
            self.taken[branch] = False
            self.met.append((branch, cause))
        return self.taken[branch]

    def forget_after(self, count: int) -> None:
        """Forget the latest branches, which more knowledge may now decide."""
        for branch, _ in self.met[count:]:
            del self.taken[branch]
        del self.met[count:]


@dataclass(slots=True, eq=False, kw_only=True)
class World:
    processes: int
    samples: int
    values: Mapping[SettingKey, Value]
    choices: Choices
    batches: int | None = None
    """While the batch size is not known yet: the length of every loader."""
    sized_by_script: bool = False
    """A `range` given as the dataset has its own length, because an option sets it."""
    before_accelerate_1: bool = False
    tracing: bool = False
    """Numbers remember their sources."""
    step_limit: int | None = None

    settings: dict[SettingKey, Setting] = field(default_factory=dict)
    fields_read: set[str] = field(default_factory=set)
    wanted: dict[SettingKey, bool] = field(default_factory=dict)
    """Settable unknowns that were used as numbers, or (True) compared with None."""
    moduli: list[Sources] = field(default_factory=list)
    bounds: list[Sources] = field(default_factory=list)
    """The sources of the `range` of each loop that is running."""
    epoch_bounds: tuple[Sources, ...] = ()
    """Those that were running when training began to draw batches."""
    lines: set[int] = field(default_factory=set)

    accelerator: "Accelerator | None" = None
    schedulers: list["Scheduler"] = field(default_factory=list)
    loaders: list["Loader"] = field(default_factory=list)
    drawing: "Loader | None" = None
    """The loader that gave the latest batch."""
    training: "Loader | None" = None
    datasets: list[Value] = field(default_factory=list)
    measured: list[tuple[int, Value]] = field(default_factory=list)
    """Where `len` was given something that is not known to be a dataset, and what."""
    adopted: set[tuple[str, int]] = field(default_factory=set)
    """`Slice.adopted`."""
    named: list[tuple[str, Unknown]] = field(default_factory=list)
    """The names that values from other files were given."""
    drawn: list[Unknown] = field(default_factory=list)
    """Unknown values that were prepared, and then used as loaders are."""

    optimizer_steps: int = 0
    passes: int = 0
    fresh_pass: bool = False
    counts_updates: bool = False
    """Optimizer steps are seen directly, and need not be inferred from the scheduler's."""
    unentered: int = 0
    """`accumulate(...)` blocks that were made and not entered by a `with`."""
    marks: set[Hashable] = field(default_factory=set)
    crash: Crash | None = None
    finished: bool = False
    alarms: list[tuple[int, Value, Value]] = field(default_factory=list)
    doubt: Unknown | None = None
    """Set inside a loop that runs an unknown number of times."""

    def setting(self, key: SettingKey, name: str, default: Value, origin: Origin, *, counts: bool) -> Value:
        """The value of a setting on this run."""
        value = self.values.get(key, default)
        if not self.tracing:
            return value
        self.settings.setdefault(key, Setting(key, name, default, origin, counts))
        return traced(value, frozenset({key}))

    def outside(self, key: SettingKey, line: int, origin: Origin = Origin.OUTSIDE, name: str = "") -> Value:
        """A setting with no default in this file: unknown, unless this run gives it a value."""
        if key in self.values or origin is Origin.REQUIRED:
            value = self.setting(key, name or str(key[-1]), None, origin, counts=True)
            if key in self.values:
                return value
        return Unknown(line, OUTSIDE, key, settable=True)

    def want(self, value: Unknown, *, optional: bool = False) -> Unknown:
        """Note that an unknown value was used as a number, and give the unknown result."""
        if value.settable and value.key:
            self.wanted[value.key] = optional or self.wanted.get(value.key, False)
        return value.derived()

    def length(self, count: int) -> int:
        return traced(count, frozenset({LENGTH})) if self.tracing else count

    def size_of(self, dataset: Value, line: int) -> int:
        """A dataset's length. Two datasets may or may not be equally long, so both are tried."""
        if not any(dataset is each for each in self.datasets):
            self.datasets.append(dataset)
        if dataset is self.datasets[0]:
            return self.samples
        cause = Unknown(line, "it depends on whether two datasets are equally long")
        return self.samples * (2 if self.choices.choose("datasets differ", cause) else 1)

    def is_main_process(self, line: int) -> bool:
        cause = Unknown(line, "the processes do not all do the same")
        return self.processes == 1 or not self.choices.choose("another process", cause)

    def fail(self, line: int, error: str, why: str) -> Unknown:
        """Record that the script would raise here."""
        if self.doubt:
            return self.doubt.derived()
        self.crash = self.crash or Crash(line, error, why)
        return Broken(line, why)

    def require_certainty(self) -> None:
        if self.doubt:
            raise self.doubt.stop()

    def mark_update(self, place: Hashable) -> None:
        """An optimizer step. Several in one batch count as one, unless the same place is reached again."""
        self.require_certainty()
        if place in self.marks:
            self.end_update()
        self.marks.add(place)
        self.passes += self.fresh_pass
        self.fresh_pass = False
        if self.training is None and self.drawing:
            self.training = self.drawing
            self.epoch_bounds = self.drawing.bounds

    def end_update(self) -> None:
        """Record where the schedulers stand, now that the batch of an optimizer step is over."""
        if self.marks:
            self.marks.clear()
            self.optimizer_steps += 1
            for scheduler in self.schedulers:
                scheduler.positions.append(scheduler.moves)
            if self.optimizer_steps == self.step_limit:
                raise Halt
