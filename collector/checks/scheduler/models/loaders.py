"""Models of torch's and webdataset's loaders, and of how accelerate shards them."""

from collections.abc import Iterator
from dataclasses import replace

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.observations import Loader, Sampler
from collector.checks.scheduler.models.values import (
    LARGEST,
    NUMBERS,
    Arguments,
    Model,
    Native,
    Record,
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
        return world.inputs.choices.choose(value.key or (line, name), value)
    return bool(value)


class LoaderModel(Model):
    def __init__(self, world: World, seen: Loader) -> None:
        self.world = world
        self.seen = seen
        self.attributes: dict[str, Value] = {}

    def samples(self) -> int:
        dataset = self.seen.sampler.dataset
        if self.world.inputs.sized_by_script and isinstance(dataset, Span):
            return len(dataset.items)
        return self.world.size_of(dataset, self.seen.line)

    def unsharded(self) -> int:
        if self.seen.lost:
            raise self.seen.lost.stop()
        if self.seen.stream is not None:
            return self.seen.stream * max(1, whole(self.world, self.seen.workers, self.seen.line, least=0))
        given = self.seen.sampler.batch_size
        size = 1 if given is None else whole(self.world, given, self.seen.line)
        if self.world.inputs.batches and not self.world.inputs.sized_by_script:
            return self.world.inputs.batches
        samples = ceil_div(self.samples(), self.seen.sampler.replicas)
        return samples // size if self._drops() else ceil_div(samples, size)

    def _drops(self) -> bool:
        return flag(self.world, self.seen.sampler.drop_last, self.seen.line, "drop_last")

    def count(self) -> int:
        """The batches of one pass, on this process: `BatchSamplerShard.__len__`."""
        batches = self.unsharded()
        if batches % self.seen.shards == 0:
            return batches // self.seen.shards
        short = self._drops() or not (self.seen.even_batches or self.world.is_main_process(self.seen.line))
        return batches // self.seen.shards + (not short)

    def length(self) -> Value:
        self.seen.measured = True
        return self.attributes.get("__len__") or self.world.length(self.count())

    def sharded(self, shards: int, *, even_batches: bool) -> "LoaderModel":
        """What `accelerator.prepare` returns. The loader that it was given stays as it is."""
        if self.seen.prepared or self.seen.stream is not None:
            return self
        twin = replace(self.seen, shards=shards, even_batches=even_batches, prepared=True)
        return new_loader(self.world, twin)

    def batches(self) -> Iterator[Value]:
        world, count = self.world, self.count()
        self.seen.bounds = tuple(world.state.bounds)
        self.seen.at_end = False
        self.seen.batches = self.unsharded()
        active = world.state.active if self.seen.prepared else []
        active.append(self.seen)
        for number in range(1, count + 1):
            world.draw(self.seen, first=number == 1)
            self.seen.at_end = number == count
            yield Unknown(self.seen.line, "it depends on the data")
        world.state.fresh_pass = world.state.in_batch = False
        active.remove(self.seen)

    def get(self, name: str, line: int) -> Value:
        if name in self.attributes:
            return self.attributes[name]
        if self.seen.foreign and name in ("dataset", "batch_size"):
            return Unknown(line, f"the loader's {name} comes from outside the file")
        if name == "dataset":
            return self.seen.sampler.dataset
        if name == "batch_size" and not self.seen.prepared and self.seen.batch_sampler is None:
            return self.seen.sampler.batch_size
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
        self.seen.lost = self.seen.lost or cause
        self.attributes = {}

    def _with_length(self, given: Arguments) -> "LoaderModel":
        self.attributes["__len__"] = given.named(("n",)).get("n")
        return self


def new_loader(world: World, loader: Loader) -> LoaderModel:
    world.seen.loaders.append(loader)
    return LoaderModel(world, loader)


def stream(world: World, given: Arguments) -> LoaderModel:
    """`pipeline.with_epoch(n)`: every worker of every process yields `n` items."""
    count = whole(world, next(iter(given.everything()), None), given.line)
    return new_loader(world, Loader(given.line, Sampler(None), stream=count))


def adopt(world: World, name: str, value: Unknown) -> Value:
    """What a name is given: a loader, if an earlier run saw this value prepared and then drawn from."""
    if value.why in (UNFOLLOWED, OUTSIDE):
        if (name, value.line) in world.adopted:
            return foreign_loader(world, value.line)
        world.seen.named.append((name, value))
    return value


def foreign_loader(world: World, line: int) -> LoaderModel:
    drops = Unknown(line, "it is not known whether the loader there drops its last batch")
    return new_loader(world, Loader(line, Sampler(Unknown(line), drop_last=drops), foreign=True))


def data_loader(world: World, given: dict[str, Value], line: int) -> Value:
    dataset, grouping, sampler = given.get("dataset"), given.get("batch_sampler"), given.get("sampler")
    if isinstance(dataset, LoaderModel):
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
    loader = new_loader(world, Loader(line, chosen, batch_sampler=grouping))
    if chosen.dataset is not dataset:
        loader.attributes["dataset"] = dataset
    return loader


def web_loader(world: World, given: dict[str, Value], line: int) -> Value:
    source = given.get("dataset")
    if (
        not isinstance(source, LoaderModel)
        or not source.seen.stream
        or given.get("batch_size", 1) is not None
    ):
        return Unknown(line, "the length of this stream is not known")
    workers = given.get("num_workers", 0)
    return new_loader(world, Loader(line, Sampler(None), stream=source.seen.stream, workers=workers))


def batch_sampler(world: World, given: dict[str, Value], line: int) -> Value:
    inner = given.get("sampler")
    drawn = inner if isinstance(inner, Sampler) else Sampler(inner)
    return replace(drawn, batch_size=given.get("batch_size"), drop_last=given.get("drop_last"))


def distributed_sampler(world: World, given: dict[str, Value], line: int) -> Value:
    if given.get("drop_last"):
        return Unknown(line)
    replicas = given.get("num_replicas")
    count = world.inputs.processes if replicas is None else whole(world, replicas, line)
    return Sampler(given.get("dataset"), count, distributed=True)


def plain_sampler(world: World, given: dict[str, Value], line: int) -> Value:
    return Sampler(given.get("data_source")) if given.get("num_samples") is None else Unknown(line)
