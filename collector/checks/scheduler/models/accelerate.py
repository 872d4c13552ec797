"""Models of the accelerator and the scheduler, after accelerate 1.x. DeepSpeed is taken to be off."""

from dataclasses import dataclass, field

from collector.checks.scheduler.models.loaders import Loader, adopt, flag, whole
from collector.checks.scheduler.models.values import (
    LARGEST,
    Arguments,
    CannotFollow,
    Model,
    Native,
    Prepared,
    Record,
    Resumed,
    Unknown,
    Value,
    sources_of,
    spoil,
    traced,
)
from collector.checks.scheduler.models.world import World
from collector.checks.scheduler.schedules import WITHOUT_TOTAL, WITHOUT_WARMUP

_MAX_SCHEDULERS = 50


@dataclass(eq=False)
class Scheduler(Model):
    world: World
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

    def get(self, name: str, line: int) -> Value:
        if name == "step":
            return Native(self.step)
        if name == "load_state_dict":
            return Native(lambda _: _resume(self.world))
        return self.moves if name == "last_epoch" else Unknown(line)

    def step(self, given: Arguments, times: int = 1) -> None:
        world = self.world
        world.require_certainty()
        if given.positional or given.keywords:
            raise CannotFollow(given.line, "the scheduler is told which step to go to")
        if not world.counts_updates:
            world.mark_update((self, given.line))
        world.lines.add(given.line)
        self.in_batch = self.in_batch or bool(world.accelerator and world.accelerator.depth)
        self.moves += times
        self.calls += 1


@dataclass(eq=False)
class PreparedScheduler(Model):
    """`AcceleratedScheduler`."""

    inner: Scheduler
    accelerator: "Accelerator"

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
        self.inner.wrapped = True
        times = 1 if accelerator.splits else accelerator.world.processes
        self.inner.step(given, times * accelerator.syncing)


def build_scheduler(world: World, schedule: str | None, given: dict[str, Value], line: int) -> Scheduler:
    world.require_certainty()
    if len(world.schedulers) >= _MAX_SCHEDULERS:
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
    sharded = any(loader.measured and loader.prepared for loader in world.loaders)
    scheduler = Scheduler(world, line, name, total, warmup, given, sharded, schedule is not None)
    world.schedulers.append(scheduler)
    if total is None and not scheduler.ignores_total:
        world.fail(line, "ValueError", "the scheduler is built while its total is None")
    elif warmup is None and not (isinstance(name, str) and name in WITHOUT_WARMUP):
        world.fail(line, "ValueError", "the scheduler is built without a warm-up")
    return scheduler


def _resume(world: World) -> None:
    """Loading a checkpoint before training. Afterwards it is done to evaluate, and changes no count."""
    if not (world.optimizer_steps or world.marks):
        raise Resumed


class State(Model):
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
                return world.processes > 1
            case "distributed_type":
                return "MULTI_GPU" if world.processes > 1 else "NO"
            case "deepspeed_plugin" | "fsdp_plugin":
                return None
        return Unknown(line)


def processes(world: World) -> Value:
    return traced(world.processes, frozenset({"processes"})) if world.tracing else world.processes


@dataclass(eq=False)
class Accumulating:
    """What `accelerator.accumulate(...)` returns; it acts when a `with` enters it."""

    accelerator: "Accelerator"
    line: int


class Accelerator(State):
    def __init__(self, world: World, given: dict[str, Value], line: int) -> None:
        super().__init__(world)
        world.require_certainty()
        if given.get("parallelism_config") is not None:
            raise CannotFollow(line, "model parallelism changes how batches are shared out")
        plugin = _fields(given.get("gradient_accumulation_plugin"))
        loading = _fields(given.get("dataloader_config"))
        self.accumulation = whole(
            world, plugin.get("num_steps", given.get("gradient_accumulation_steps", 1)), line
        )
        self.syncs_at_end = flag(world, plugin.get("sync_with_dataloader", True), line, "sync")
        self.steps_with_optimizer = flag(
            world, given.get("step_scheduler_with_optimizer", True), line, "step"
        )
        self.even_batches = flag(world, loading.get("even_batches", True), line, "even")
        self.splits = flag(world, loading.get("split_batches"), line, "split")
        self.split_keyword = line if given.get("split_batches") is True else None
        if world.before_accelerate_1 and self.split_keyword:
            self.splits = True
        self.syncing = True
        self.batches_since_sync = 0
        self.active: list[Loader] = []
        self.depth = 0
        self.nested_at: int | None = None
        if world.accelerator:  # All accelerators of a process share one gradient state.
            world.accelerator.lose(Unknown(line, "a second accelerator is built"))
        world.accelerator = self

    def get(self, name: str, line: int) -> Value:
        if self.lost and name in ("sync_gradients", "gradient_accumulation_steps", "accumulate", "prepare"):
            raise self.lost.stop()
        match name:
            case "sync_gradients":
                return self.syncing
            case "accumulate":
                return Native(self._accumulate)
            case "gradient_accumulation_steps" | "num_steps":
                return self.accumulation
            case "prepare" | "prepare_data_loader" | "prepare_scheduler":
                return Native(self._prepare)
            case "state" | "gradient_state" | "dataloader_config":
                return self
            case "split_batches":
                return self.splits
            case "optimizer_step_was_skipped":
                return False
            case "end_of_dataloader":
                return bool(self.active) and self.active[-1].at_end
            case "load_state":
                return Native(lambda _: _resume(self.world))
            case "skip_first_batches":
                return Native(skip_first_batches)
        return super().get(name, line)

    def set(self, name: str, value: Value, line: int) -> None:
        if name == "gradient_accumulation_steps":
            self.accumulation = whole(self.world, value, line)
        elif name in (
            "sync_gradients",
            "step_scheduler_with_optimizer",
            "split_batches",
            "even_batches",
            "step",
        ):
            super().set(name, value, line)

    def _accumulate(self, given: Arguments) -> Accumulating:
        self.world.unentered += 1
        return Accumulating(self, given.line)

    def _prepare(self, given: Arguments) -> Value:
        if given.gap:
            spoil(given.positional, given.gap)
            return given.gap.derived()
        prepared = tuple(self._prepare_one(each, given.line) for each in given.positional)
        return prepared[0] if len(prepared) == 1 else prepared

    def _prepare_one(self, value: Value, line: int) -> Value:
        if type(value) is Unknown and not any(value is each for _, each in self.world.named):
            value = adopt(self.world, "", value)  # `prepare(make_loader())`
        if isinstance(value, Scheduler):
            self.world.lines.add(line)
            return PreparedScheduler(value, self)
        if isinstance(value, Loader):
            self.world.lines.add(line)
            return value.sharded(1 if self.splits else self.world.processes, even_batches=self.even_batches)
        if isinstance(value, Record) and "__len__" in (value.kind.scope.assignments if value.kind else ()):
            return Unknown(line, "accelerate may or may not shard this object")
        return Prepared(value, self.world.drawn) if isinstance(value, Unknown) else value

    def enter(self, line: int) -> None:
        """`Accelerator._do_sync`. A block inside another is noted, and not counted again."""
        world = self.world
        world.require_certainty()
        self.depth += 1
        if self.depth > 1:
            self.nested_at = line
            return
        if not self.active and (lost := next((each.lost for each in world.loaders if each.lost), None)):
            raise lost.stop()  # Code that is not followed draws the batches, and the last one forces a sync.
        if not world.counts_updates:
            world.counts_updates = True
            world.marks.clear()
        if self.syncs_at_end and self.active and self.active[-1].at_end:
            self.batches_since_sync, self.syncing = 0, True
        else:
            self.batches_since_sync += 1
            self.syncing = self.batches_since_sync % self.accumulation == 0
        world.lines.add(line)
        if self.syncing:
            world.mark_update(line)
        elif line in world.marks:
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
