"""One simulated run, as the models share it: its inputs, its passing state, and what is seen to happen."""

from collections.abc import Hashable, Set
from dataclasses import dataclass, field

from collector.checks.scheduler.models.inputs import Inputs, Origin, Setting
from collector.checks.scheduler.models.observations import Crash, Loader, Observations
from collector.checks.scheduler.models.values import (
    LENGTH,
    Broken,
    Halt,
    Model,
    SettingKey,
    Sources,
    Unknown,
    Value,
    traced,
)

_MAX_IDLE = 200
"""Ends a probe whose two batches an epoch never fill an accumulation that is counted by hand."""
OUTSIDE = "a value there comes from outside the file"
UNFOLLOWED = "it uses the result of code that is not followed"


@dataclass(slots=True, eq=False)
class State:
    """Where the run stands at this moment. Nothing reads it once the run is over."""

    doubt: Unknown | None = None
    """Set inside a loop that runs an unknown number of times."""
    bounds: list[Sources] = field(default_factory=list)
    """The sources of the `range` of each loop that is running."""
    accelerator: Model | None = None
    active: list[Loader] = field(default_factory=list)
    """The prepared loaders that are being drawn from. As in accelerate, a pass that is left early stays."""
    accumulating: int = 0
    """The `accumulate` blocks that are open."""
    unentered: list[int] = field(default_factory=list)
    """The lines of `accumulate(...)` blocks that were made and not entered by a `with`."""
    drawing: Loader | None = None
    """The loader that gave the latest batch."""
    in_batch: bool = False
    """Whether that loader's pass is still under way."""
    idle_batches: int = 0
    """Those drawn since the latest optimizer step."""
    fresh_pass: bool = False
    counts_updates: bool = False
    """Optimizer steps are seen directly, and need not be inferred from the scheduler's."""
    marks: set[Hashable] = field(default_factory=set)
    """The places that have made the optimizer step of this batch."""


@dataclass(frozen=True, slots=True, eq=False)
class World:
    inputs: Inputs
    adopted: Set[tuple[str, int]]
    """`Slice.adopted`."""
    state: State = field(default_factory=State)
    seen: Observations = field(default_factory=Observations)

    def setting(self, key: SettingKey, name: str, default: Value, origin: Origin, *, counts: bool) -> Value:
        """The value of a setting on this run."""
        value = self.inputs.values.get(key, default)
        if not self.inputs.tracing:
            return value
        self.seen.settings.setdefault(key, Setting(key, name, default, origin, counts))
        return traced(value, frozenset({key}))

    def outside(self, key: SettingKey, line: int, origin: Origin = Origin.OUTSIDE, name: str = "") -> Value:
        """A setting with no default in this file: unknown, unless this run gives it a value."""
        if key in self.inputs.values or origin is Origin.REQUIRED:
            value = self.setting(key, name or str(key[-1]), None, origin, counts=True)
            if key in self.inputs.values:
                return value
        return Unknown(line, OUTSIDE, key, settable=True)

    def want(self, value: Unknown, *, optional: bool = False) -> Unknown:
        """Note that an unknown value was used as a number, and give the unknown result."""
        if value.settable and value.key:
            self.seen.wanted[value.key] = optional or self.seen.wanted.get(value.key, False)
        return value.derived()

    def length(self, count: int) -> int:
        return traced(count, frozenset({LENGTH})) if self.inputs.tracing else count

    def size_of(self, dataset: Value, line: int) -> int:
        """A dataset's length. Two datasets may or may not be equally long, so both are tried."""
        if not any(dataset is each for each in self.seen.datasets):
            self.seen.datasets.append(dataset)
        if dataset is self.seen.datasets[0]:
            return self.inputs.samples
        cause = Unknown(line, "it depends on whether two datasets are equally long")
        return self.inputs.samples * (2 if self.inputs.choices.choose("datasets differ", cause) else 1)

    def is_main_process(self, line: int) -> bool:
        cause = Unknown(line, "the processes do not all do the same")
        return self.inputs.processes == 1 or not self.inputs.choices.choose("another process", cause)

    def fail(self, line: int, error: str, why: str) -> Unknown:
        """Record that the script would raise here."""
        if self.state.doubt:
            return self.state.doubt.derived()
        self.seen.crash = self.seen.crash or Crash(line, error, why)
        return Broken(line, why)

    def require_certainty(self) -> None:
        if self.state.doubt:
            raise self.state.doubt.stop()

    def draw(self, loader: Loader, *, first: bool) -> None:
        """A loader gives a batch."""
        self.end_update()
        state = self.state
        state.drawing, state.in_batch, state.fresh_pass = loader, True, state.fresh_pass or first
        state.idle_batches += 1
        if self.inputs.tracing and state.idle_batches > _MAX_IDLE:
            raise Halt

    def mark_update(self, place: Hashable) -> None:
        """An optimizer step. Several in one batch count as one, unless the same place is reached again."""
        self.require_certainty()
        if place in self.state.marks:
            self.end_update()
        self.state.marks.add(place)
        self.seen.passes += self.state.fresh_pass
        self.state.fresh_pass = False
        if self.seen.training is None and self.state.drawing:
            self.seen.training = self.state.drawing
            self.seen.epoch_bounds = self.state.drawing.bounds

    def end_update(self) -> None:
        """Record where the schedulers stand, now that the batch of an optimizer step is over."""
        if self.state.marks:
            self.state.marks.clear()
            self.state.idle_batches = 0
            self.seen.optimizer_steps += 1
            for scheduler in self.seen.schedulers:
                scheduler.positions.append(scheduler.moves)
            if self.seen.optimizer_steps == self.inputs.step_limit and not self.seen.finished:
                raise Halt
