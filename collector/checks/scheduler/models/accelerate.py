"""Models of the accelerator and the scheduler, after accelerate 1.x. DeepSpeed is taken to be off."""

from collections.abc import Callable
from dataclasses import dataclass

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.loaders import LoaderModel, adopt, flag, whole
from collector.checks.scheduler.models.observations import Accelerator, Scheduler
from collector.checks.scheduler.models.values import (
    LARGEST,
    Arguments,
    Model,
    Native,
    Prepared,
    Record,
    Resumed,
    Unknown,
    Value,
    spoil,
    traced,
)
from collector.checks.scheduler.models.world import World
from collector.checks.scheduler.schedules import WITHOUT_WARMUP

_MAX_SCHEDULERS = 50


@dataclass(eq=False)
class SchedulerModel(Model):
    world: World
    seen: Scheduler
    on_first_step: Callable[[], None] | None = None

    def lose(self, cause: Unknown) -> None:
        self.seen.lost = self.seen.lost or cause

    def get(self, name: str, line: int) -> Value:
        if name == "step":
            return Native(self.step)
        if name == "load_state_dict":
            return Native(lambda _: _resume(self.world))
        return self.seen.moves if name == "last_epoch" else Unknown(line)

    def step(self, given: Arguments, times: int = 1) -> None:
        world = self.world
        world.require_certainty()
        if given.positional or given.keywords:
            raise CannotFollow(given.line, "the scheduler is told which step to go to")
        if self.on_first_step and not self.seen.calls:
            self.on_first_step()
        if not world.state.counts_updates:
            world.mark_update((self, given.line))
        world.seen.lines.add(given.line)
        self.seen.in_batch = self.seen.in_batch or world.state.accumulating > 0
        self.seen.moves += times
        self.seen.calls += 1


@dataclass(eq=False)
class PreparedScheduler(Model):
    """`AcceleratedScheduler`."""

    inner: SchedulerModel
    accelerator: "AcceleratorModel"

    def get(self, name: str, line: int) -> Value:
        if name == "step":
            return Native(self.step)
        return self.inner if name == "scheduler" else self.inner.get(name, line)

    def lose(self, cause: Unknown) -> None:
        self.inner.lose(cause)

    def step(self, given: Arguments) -> None:
        accelerator = self.accelerator
        if not accelerator.steps_with_optimizer:
            self.inner.step(given)
            return
        if accelerator.lost:
            raise accelerator.lost.stop()
        self.inner.seen.wrapped = True
        times = 1 if accelerator.seen.splits else accelerator.world.inputs.processes
        self.inner.step(given, times * accelerator.syncing)


def build_scheduler(world: World, schedule: str | None, given: dict[str, Value], line: int) -> SchedulerModel:
    world.require_certainty()
    if len(world.seen.schedulers) >= _MAX_SCHEDULERS:
        raise CannotFollow(line, "it builds a scheduler again and again")
    start = given.get("last_epoch", -1)
    if isinstance(start, Unknown) or start != -1:
        raise CannotFollow(line, "the scheduler does not start at its first step")
    name = schedule or given.get("name")
    total, warmup = given.get("num_training_steps"), given.get("num_warmup_steps")
    for value in (total, warmup):
        if isinstance(value, (int, float)) and not abs(value) <= LARGEST:
            raise CannotFollow(line, "a number there is too large")
        if isinstance(value, Unknown):
            world.want(value)
    sharded = any(loader.measured and loader.prepared for loader in world.seen.loaders)
    scheduler = Scheduler(line, name, total, warmup, given, sharded, schedule is not None)
    world.seen.schedulers.append(scheduler)
    if total is None and not scheduler.ignores_total:
        world.fail(line, "ValueError", "the scheduler is built while its total is None")
    elif warmup is None and not (isinstance(name, str) and name in WITHOUT_WARMUP):
        world.fail(line, "ValueError", "the scheduler is built without a warm-up")
    return SchedulerModel(world, scheduler)


def _resume(world: World) -> None:
    """Loading a checkpoint before training. Afterwards it is done to evaluate, and changes no count."""
    if not (world.seen.optimizer_steps or world.state.marks):
        raise Resumed


class ProcessState(Model):
    """`PartialState` and `AcceleratorState`."""

    def __init__(self, world: World) -> None:
        self.world = world

    def get(self, name: str, line: int) -> Value:
        world = self.world
        match name:
            case "num_processes":
                return processes(world)
            case "is_main_process" | "is_local_main_process":
                return world.is_main_process(line)
            case "process_index" | "local_process_index":
                return int(not world.is_main_process(line))
            case "use_distributed":
                return world.inputs.processes > 1
            case "distributed_type":
                return "MULTI_GPU" if world.inputs.processes > 1 else "NO"
            case "deepspeed_plugin" | "fsdp_plugin":
                return None
        return Unknown(line)


def processes(world: World) -> Value:
    return (
        traced(world.inputs.processes, frozenset({"processes"}))
        if world.inputs.tracing
        else world.inputs.processes
    )


@dataclass(eq=False)
class Accumulating:
    """What `accelerator.accumulate(...)` returns; it acts when a `with` enters it."""

    accelerator: "AcceleratorModel"
    line: int


class AcceleratorModel(ProcessState):
    def __init__(self, world: World, given: dict[str, Value], line: int) -> None:
        super().__init__(world)
        world.require_certainty()
        if given.get("parallelism_config") is not None:
            raise CannotFollow(line, "model parallelism changes how batches are shared out")
        plugin = _fields(given.get("gradient_accumulation_plugin"))
        loading = _fields(given.get("dataloader_config"))
        accumulation = whole(
            world, plugin.get("num_steps", given.get("gradient_accumulation_steps", 1)), line
        )
        self.syncs_at_end = flag(world, plugin.get("sync_with_dataloader", True), line, "sync")
        self.steps_with_optimizer = flag(
            world, given.get("step_scheduler_with_optimizer", True), line, "step"
        )
        self.even_batches = flag(world, loading.get("even_batches", True), line, "even")
        splits = flag(world, loading.get("split_batches"), line, "split")
        keyword = line if given.get("split_batches") is True else None
        splits = splits or (world.inputs.before_accelerate_1 and keyword is not None)
        self.seen = world.seen.accelerator = Accelerator(accumulation, splits, keyword)
        self.syncing = True
        self.batches_since_sync = 0
        if world.state.accelerator:  # All accelerators of a process share one gradient state.
            world.state.accelerator.lose(Unknown(line, "a second accelerator is built"))
        world.state.accelerator, world.state.active = self, []

    def get(self, name: str, line: int) -> Value:
        if self.lost and name in ("sync_gradients", "gradient_accumulation_steps", "accumulate", "prepare"):
            raise self.lost.stop()
        match name:
            case "sync_gradients":
                return self.syncing
            case "accumulate":
                return Native(self._accumulate)
            case "gradient_accumulation_steps" | "num_steps":
                return self.seen.accumulation
            case "prepare" | "prepare_data_loader" | "prepare_scheduler":
                return Native(self._prepare)
            case "state" | "gradient_state" | "dataloader_config":
                return self
            case "split_batches":
                return self.seen.splits
            case "optimizer_step_was_skipped":
                return False
            case "end_of_dataloader":
                return self._at_end()
            case "load_state":
                return Native(lambda _: _resume(self.world))
            case "skip_first_batches":
                return Native(skip_first_batches)
        return super().get(name, line)

    def set(self, name: str, value: Value, line: int) -> None:
        if name == "gradient_accumulation_steps":
            self.seen.accumulation = whole(self.world, value, line)
        elif name in (
            "sync_gradients",
            "step_scheduler_with_optimizer",
            "split_batches",
            "even_batches",
            "step",
        ):
            super().set(name, value, line)

    def _at_end(self) -> bool:
        active = self.world.state.active
        return bool(active) and active[-1].at_end

    def _accumulate(self, given: Arguments) -> Accumulating:
        self.world.state.unentered.append(given.line)
        return Accumulating(self, given.line)

    def _prepare(self, given: Arguments) -> Value:
        if given.gap:
            spoil(given.positional, given.gap)
            return given.gap.derived()
        prepared = tuple(self._prepare_one(each, given.line) for each in given.positional)
        return prepared[0] if len(prepared) == 1 else prepared

    def _prepare_one(self, value: Value, line: int) -> Value:
        if type(value) is Unknown and not any(value is each for _, each in self.world.seen.named):
            value = adopt(self.world, "", value)  # `prepare(make_loader())`
        if isinstance(value, SchedulerModel):
            self.world.seen.lines.add(line)
            return PreparedScheduler(value, self)
        if isinstance(value, LoaderModel):
            self.world.seen.lines.add(line)
            return value.sharded(
                1 if self.seen.splits else self.world.inputs.processes, even_batches=self.even_batches
            )
        if isinstance(value, Record) and "__len__" in (value.kind.scope.assignments if value.kind else ()):
            return Unknown(line, "accelerate may or may not shard this object")
        return Prepared(value, self.world.seen.drawn) if isinstance(value, Unknown) else value

    def enter(self, line: int, *, trains: bool) -> None:
        """`Accelerator._do_sync`. A block inside another is noted, and not counted again."""
        world = self.world
        world.require_certainty()
        world.state.accumulating += 1
        if line in world.state.unentered:
            world.state.unentered.remove(line)
        if world.state.accumulating > 1:
            self.seen.nested_at = line
            return
        if not world.state.active and (
            lost := next((each.lost for each in world.seen.loaders if each.lost), None)
        ):
            raise lost.stop()  # Code that is not followed draws the batches, and the last one forces a sync.
        if self.syncs_at_end and self._at_end():
            self.batches_since_sync, self.syncing = 0, True
        else:
            self.batches_since_sync += 1
            self.syncing = self.batches_since_sync % self.seen.accumulation == 0
        if not trains:
            return
        if not world.state.counts_updates:
            world.state.counts_updates = True
            world.state.marks.clear()
        world.seen.lines.add(line)
        if self.syncing:
            world.mark_update(line)
        elif line in world.state.marks:
            world.end_update()


def skip_first_batches(given: Arguments) -> Value:
    named = given.named(("dataloader", "num_batches"))
    if named.get("num_batches", 0) != 0:
        raise Resumed
    return named.get("dataloader")


def _fields(value: Value) -> dict[str, Value]:
    if isinstance(value, Unknown):
        raise value.stop()
    fields = value.fields if isinstance(value, Record) else {}
    return {name: each for name, each in fields.items() if each is not None}
