"""Models of torch's and webdataset's loaders, and of how accelerate shards them."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

from collector.checks.scheduler.models.values import (
    LARGEST,
    NO_SOURCES,
    NUMBERS,
    Arguments,
    CannotFollow,
    Model,
    Native,
    Record,
    Sources,
    Span,
    Unknown,
    Value,
    sources_of,
    traced,
)
from collector.checks.scheduler.models.world import OUTSIDE, UNFOLLOWED, World


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def whole(world: World, value: Value, line: int, *, least: int = 1) -> int:
    """A count that the run cannot do without."""
    if isinstance(value, Unknown):
        raise world.want(value).stop()
    if value is None:
        raise world.fail(line, "TypeError", "a count is None").stop()
    if type(value) not in NUMBERS or not least <= value <= LARGEST or value != int(value):
        raise CannotFollow(line, "a count there is not a positive whole number")
    return value if isinstance(value, int) else traced(int(value), sources_of(value))


def flag(world: World, value: Value, line: int, name: str) -> bool:
    if isinstance(value, Unknown):
        return world.choices.choose(value.key or (line, name), value)
    return bool(value)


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


class Loader(Model):
    def __init__(self, world: World, line: int, sampler: Sampler) -> None:
        self.world = world
        self.line = line
        self.sampler = sampler
        self.batch_sampler: Value = None
        self.stream: int | None = None
        """For webdataset: the batches that each process gets."""
        self.workers: Value = 0
        self.shards = 1
        self.even_batches = True
        self.prepared = False
        self.at_end = False
        self.measured = False
        self.foreign = False
        """Whether it is built in a way that cannot be seen, so that only its length means anything."""
        self.bounds: tuple[Sources, ...] = ()
        self.attributes: dict[str, Value] = {}
        world.loaders.append(self)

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

    def samples(self) -> int:
        dataset = self.sampler.dataset
        if self.world.sized_by_script and isinstance(dataset, Span):
            return len(dataset.items)
        return self.world.size_of(dataset, self.line)

    def unsharded(self) -> int:
        if self.lost:
            raise self.lost.stop()
        if self.stream is not None:
            return self.stream * max(1, whole(self.world, self.workers, self.line, least=0))
        given = self.sampler.batch_size
        size = 1 if given is None else whole(self.world, given, self.line)
        if self.world.batches and not self.world.sized_by_script:
            return self.world.batches
        samples = ceil_div(self.samples(), self.sampler.replicas)
        return samples // size if self._drops() else ceil_div(samples, size)

    def _drops(self) -> bool:
        return flag(self.world, self.sampler.drop_last, self.line, "drop_last")

    def count(self) -> int:
        """The batches of one pass, on this process: `BatchSamplerShard.__len__`."""
        batches = self.unsharded()
        if batches % self.shards == 0:
            return batches // self.shards
        short = self._drops() or not (self.even_batches or self.world.is_main_process(self.line))
        return batches // self.shards + (not short)

    def length(self) -> Value:
        self.measured = True
        return self.attributes.get("__len__") or self.world.length(self.count())

    def sharded(self, shards: int, *, even_batches: bool) -> "Loader":
        """What `accelerator.prepare` returns. The loader that it was given stays as it is."""
        if self.prepared or self.stream is not None:
            return self
        twin = copy(self)
        twin.shards, twin.even_batches, twin.prepared, twin.attributes = shards, even_batches, True, {}
        self.world.loaders.append(twin)
        return twin

    def batches(self) -> Iterator[Value]:
        world, count = self.world, self.count()
        self.bounds = tuple(world.bounds)
        self.at_end = False
        # As in accelerate, a pass that is left early stays on this stack.
        active = world.accelerator.active if self.prepared and world.accelerator else []
        active.append(self)
        for number in range(1, count + 1):
            world.end_update()
            world.drawing = self
            world.fresh_pass = world.fresh_pass or number == 1
            self.at_end = number == count
            yield Unknown(self.line, "it depends on the data")
        world.fresh_pass = False
        active.remove(self)

    def get(self, name: str, line: int) -> Value:
        if name in self.attributes:
            return self.attributes[name]
        if self.foreign and name in ("dataset", "batch_size"):
            return Unknown(line, f"the loader's {name} comes from outside the file")
        if name == "dataset":
            return self.sampler.dataset
        if name == "batch_size" and not self.prepared and self.batch_sampler is None:
            return self.sampler.batch_size
        if name == "__len__":
            return Native(lambda _: self.length())
        if name == "with_epoch":
            return Native(lambda given: stream(self.world, given))
        if name == "with_length":
            return Native(self._with_length)
        if name in ("update", "refresh", "reset", "set_postfix_str"):  # Of a progress bar around the loader.
            return Native(lambda _: None)
        return Unknown(line)

    def set(self, name: str, value: Value, line: int) -> None:
        self.attributes[name] = value

    def lose(self, cause: Unknown) -> None:
        super().lose(cause)
        self.attributes = {}

    def _with_length(self, given: Arguments) -> "Loader":
        self.attributes["__len__"] = given.named(("n",)).get("n")
        return self


def stream(world: World, given: Arguments) -> Loader:
    """`pipeline.with_epoch(n)`: every worker of every process yields `n` items."""
    loader = Loader(world, given.line, Sampler(None))
    loader.stream = whole(world, next(iter(given.everything()), None), given.line)
    return loader


def adopt(world: World, name: str, value: Unknown) -> Value:
    """What a name is given: a loader, if an earlier run saw this value prepared and then drawn from."""
    if value.why in (UNFOLLOWED, OUTSIDE):
        if (name, value.line) in world.adopted:
            return foreign_loader(world, value.line)
        world.named.append((name, value))
    return value


def foreign_loader(world: World, line: int) -> Loader:
    drops = Unknown(line, "it is not known whether the loader there drops its last batch")
    loader = Loader(world, line, Sampler(Unknown(line), drop_last=drops))
    loader.foreign = True
    return loader


def data_loader(world: World, given: dict[str, Value], line: int) -> Value:
    dataset, grouping, sampler = given.get("dataset"), given.get("batch_sampler"), given.get("sampler")
    if isinstance(dataset, Loader):
        return Unknown(line, "the length of a loader around a stream is not known")
    if isinstance(grouping, Sampler):
        chosen = grouping
    elif grouping is not None:
        # accelerate reads these two from any batch sampler; how it fills its batches does not matter.
        fields = grouping.fields if isinstance(grouping, Record) else {}
        size = fields.get("batch_size")
        drops = fields.get(
            "drop_last", Unknown(line, "it depends on whether the batch sampler drops batches")
        )
        chosen = Sampler(grouping, 1, size if type(size) in NUMBERS else None, drops)
    else:
        drawn = sampler if isinstance(sampler, Sampler) else Sampler(dataset if sampler is None else sampler)
        chosen = replace(drawn, batch_size=given.get("batch_size", 1), drop_last=given.get("drop_last"))
    loader = Loader(world, line, chosen)
    loader.batch_sampler = grouping
    if chosen.dataset is not dataset:
        loader.attributes["dataset"] = dataset
    return loader


def web_loader(world: World, given: dict[str, Value], line: int) -> Value:
    source = given.get("dataset")
    if not isinstance(source, Loader) or source.stream is None or given.get("batch_size", 1) is not None:
        return Unknown(line, "the length of this stream is not known")
    loader = Loader(world, line, Sampler(None))
    loader.stream, loader.workers = source.stream, given.get("num_workers", 0)
    return loader


def batch_sampler(world: World, given: dict[str, Value], line: int) -> Value:
    inner = given.get("sampler")
    drawn = inner if isinstance(inner, Sampler) else Sampler(inner)
    return replace(drawn, batch_size=given.get("batch_size"), drop_last=given.get("drop_last"))


def distributed_sampler(world: World, given: dict[str, Value], line: int) -> Value:
    if given.get("drop_last"):
        return Unknown(line)
    replicas = given.get("num_replicas")
    count = world.processes if replicas is None else whole(world, replicas, line)
    return Sampler(given.get("dataset"), count, distributed=True)


def plain_sampler(world: World, given: dict[str, Value], line: int) -> Value:
    return Sampler(given.get("data_source")) if given.get("num_samples") is None else Unknown(line)
