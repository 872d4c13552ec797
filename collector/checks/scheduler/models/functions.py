"""The built-in and library functions that the evaluator can call, and the methods of plain values."""

import ast
import itertools
import math
from collections.abc import Callable
from functools import partial

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models import accelerate, loaders, torch_schedulers
from collector.checks.scheduler.models.inputs import Origin
from collector.checks.scheduler.models.operators import arithmetic, iterate, not_numbers, truth
from collector.checks.scheduler.models.options import Parser
from collector.checks.scheduler.models.values import (
    LARGEST,
    MAX_ITEMS,
    NO_SOURCES,
    NUMBERS,
    SCALARS,
    Arguments,
    Cursor,
    External,
    Partial,
    Raised,
    Record,
    Span,
    Unknown,
    Unset,
    Value,
    gap_in,
    sources_of,
    spoil,
    traced,
)
from collector.checks.scheduler.models.world import World
from collector.checks.scheduler.slicing import library

Modelled = Callable[[World, Arguments], Value]
_TYPES: dict[str, type] = {f"builtins.{kind.__name__}": kind for kind in (int, float, str, bool)}


def _numeric(function: Callable[..., Value]) -> Modelled:
    def call(world: World, given: Arguments) -> Value:
        values = given.positional
        if function in (min, max, sum) and len(values) == 1 and type(values[0]) in (list, tuple):
            values = list(values[0])
        if function in (int, float) and len(values) == 1 and isinstance(values[0], str):
            values = [traced(int(values[0]), sources_of(values[0]))] if _is_digits(values[0]) else []
        if given.keywords or not values:
            return Unknown(given.line)
        if failure := not_numbers(world, values, given.line):
            return failure
        if function is round and len(values) > 1 and abs(values[1]) > 20:
            return Unknown(given.line)
        try:
            result = function(values) if function in (min, max, sum) else function(*values)
        except (ArithmeticError, TypeError, ValueError):
            return Unknown(given.line)
        sources = NO_SOURCES.union(*map(sources_of, values))
        if isinstance(result, tuple):
            return tuple(traced(each, sources) for each in result)
        return traced(result, sources)

    return call


def _power(world: World, given: Arguments) -> Value:
    if len(given.positional) != 2 or given.keywords:
        return Unknown(given.line)
    return arithmetic(world, ast.Pow, given.positional[0], given.positional[1], given.line)


def _is_digits(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _range(world: World, given: Arguments) -> Value:
    bounds = given.positional
    if failure := not_numbers(world, bounds, given.line):
        return failure
    if not 1 <= len(bounds) <= 3 or bounds[2:] == [0]:
        return Unknown(given.line)
    if not all(isinstance(each, int) and abs(each) < LARGEST // 8 for each in bounds):
        return Unknown(given.line)
    return Span(range(*bounds), sources_of(bounds[:2][-1]))


def _lazy(function: Callable[..., Value], iterables: int | None = 1) -> Modelled:
    """`enumerate` and its like: the first arguments are iterated, and the rest are numbers."""

    def call(world: World, given: Arguments) -> Value:
        over = given.positional[:iterables]
        rest = given.positional[len(over) :] + [v for k, v in given.keywords.items() if k != "strict"]
        if failure := not_numbers(world, [each for each in rest if each is not None], given.line):
            return failure
        iterators = [iterate(each, given.line) for each in over]
        if unknown := next((each for each in iterators if isinstance(each, Unknown)), None):
            return unknown
        if function is itertools.islice and any(each and each > 10**6 for each in rest[:-1] + rest[2:]):
            return Unknown(given.line)  # It would skip that many items in one turn.
        roots = [root for each in over for root in (each.over if isinstance(each, Cursor) else [each])]
        if len(roots) > 20 or any(isinstance(each, Cursor) and each.depth > 20 for each in over):
            return Unknown(given.line)
        depth = 1 + max((each.depth for each in over if isinstance(each, Cursor)), default=0)
        try:
            return Cursor(function(*iterators, *rest), roots, depth)
        except (TypeError, ValueError):
            return Unknown(given.line)

    return call


def _next(world: World, given: Arguments) -> Value:
    cursor = _first(world, given)
    if not isinstance(cursor, Cursor):
        return Unknown(given.line)
    world.require_certainty()
    for item in cursor.items:
        return item
    if given.positional[1:]:
        return given.positional[1]
    raise Raised("StopIteration", given.line)


def _collect(kind: type) -> Modelled:
    def call(world: World, given: Arguments) -> Value:
        value = given.positional[0] if given.positional else ()
        if isinstance(value, Span):
            return value
        items = iterate(value, given.line)
        if isinstance(items, Unknown):
            return items
        found = kind(itertools.islice(items, MAX_ITEMS))
        return found if len(found) < MAX_ITEMS else Unknown(given.line)

    return call


def _first(world: World, given: Arguments) -> Value:
    return given.positional[0] if given.positional else Unknown(given.line)


def _progress_bar(world: World, given: Arguments) -> Value:
    return given.keywords["iterable"] if "iterable" in given.keywords else _first(world, given)


def _dict(world: World, given: Arguments) -> Value:
    base = given.positional[0] if given.positional else {}
    return base | given.keywords if type(base) is dict else Unknown(given.line)


def _namespace(world: World, given: Arguments) -> Value:
    return Record(dict(given.keywords), key=given.gap.key if given.gap else None)


def _vars(world: World, given: Arguments) -> Value:
    value = _first(world, given)
    return value.fields if isinstance(value, Record) else value


def _copy(world: World, given: Arguments) -> Value:
    value = _first(world, given)
    if isinstance(value, Record):
        fields = value.fields | given.keywords
        if all(type(each) in SCALARS or isinstance(each, Unknown) for each in fields.values()):
            return Record(fields, value.kind, value.key)
    if type(value) is dict and all(type(each) in SCALARS for each in value.values()):
        return dict(value)
    return value if type(value) in SCALARS else Unknown(given.line)


def _isinstance(world: World, given: Arguments) -> Value:
    value, kinds = (*given.positional, None, None)[:2]
    kinds = kinds if type(kinds) is tuple else (kinds,)
    if type(value) in SCALARS and all(isinstance(each, External) and each.path in _TYPES for each in kinds):
        return isinstance(value, tuple(_TYPES[each.path] for each in kinds))
    return Unknown(given.line)


def environment(world: World, given: Arguments) -> Value:
    """`os.environ.get` and `os.getenv`."""
    name, default = (*given.positional, given.keywords.get("default"), None)[:2]
    if name == "WORLD_SIZE":
        return accelerate.processes(world)
    is_own, text = isinstance(name, str) and "RANK" not in name and "WORLD" not in name, default
    if isinstance(default, str) and _is_digits(default):
        default = int(default)
    if is_own and type(default) in NUMBERS:
        return world.setting(("environment", name), str(name), default, Origin.OPTION, counts=True)
    why = "it depends on an environment variable"
    return (
        Unset(given.line, why, text)
        if is_own and (text is None or type(text) is str)
        else Unknown(given.line, why)
    )


def _exit(world: World, given: Arguments) -> Value:
    world.require_certainty()
    raise Raised("SystemExit", given.line)


def _named(path: str, build: Callable[[World, dict[str, Value], int], Value]) -> Modelled:
    parameters = library.SIGNATURES[path].parameters
    return lambda world, given: build(world, given.named(parameters), given.line)


def _scheduler(schedule: str | None, world: World, given: dict[str, Value], line: int) -> Value:
    return accelerate.build_scheduler(world, schedule, given, line)


def _data_loader(world: World, given: Arguments) -> Value:
    if given.gap:  # `DataLoader(data, **config.loader)`
        return loaders.foreign_loader(world, given.line)
    return loaders.data_loader(
        world, given.named(library.SIGNATURES["torch.DataLoader"].parameters), given.line
    )


def _either_scheduler(world: World, given: Arguments) -> Value:
    named = given.named(library.SIGNATURES[library.EITHER].parameters)
    if given.positional[2:] or not {"num_warmup_steps", "num_training_steps"} <= set(named):
        raise CannotFollow(given.line, "it is not clear which library's `get_scheduler` is called")
    return _scheduler(None, world, named, given.line)


_BY_SIGNATURE: dict[str, Callable[[World, dict[str, Value], int], Value]] = {
    **{path: partial(_scheduler, schedule) for path, schedule in library.SCHEDULE_OF.items()},
    **torch_schedulers.BUILDERS,
    "accelerate.Accelerator": accelerate.AcceleratorModel,
    "accelerate.DataLoaderConfiguration": lambda world, given, line: Record(given),
    "accelerate.GradientAccumulationPlugin": lambda world, given, line: Record(given),
    "argparse.ArgumentParser": Parser,
    "torchdata.StatefulDataLoader": loaders.data_loader,
    "webdataset.WebLoader": loaders.web_loader,
    "torch.BatchSampler": loaders.batch_sampler,
    "torch.DistributedSampler": loaders.distributed_sampler,
    "torch.RandomSampler": loaders.plain_sampler,
    "torch.SequentialSampler": loaders.plain_sampler,
}

FUNCTIONS: dict[str, Modelled | None] = {
    **{path: _named(path, build) for path, build in _BY_SIGNATURE.items()},
    "torch.DataLoader": _data_loader,
    library.EITHER: _either_scheduler,
    **{f"builtins.{f.__name__}": _numeric(f) for f in (int, float, round, abs, min, max, sum, divmod)},
    **{f"{p}.{f.__name__}": _numeric(f) for p in ("math", "numpy") for f in (math.ceil, math.floor)},
    **{f"math.{f.__name__}": _numeric(f) for f in (math.trunc, math.sqrt, math.log, math.log2)},
    **{f"{p}.{f.__name__}": _numeric(f) for p in ("math", "numpy") for f in (math.cos, math.sin, math.exp)},
    **dict.fromkeys(("builtins.pow", "math.pow", "numpy.power"), _power),
    "numpy.clip": _numeric(lambda value, least, most: min(max(value, least), most)),
    "builtins.range": _range,
    "tqdm.trange": _range,
    "builtins.enumerate": _lazy(enumerate),
    "builtins.iter": _lazy(iter),
    "builtins.zip": _lazy(zip, None),
    "itertools.chain": _lazy(itertools.chain, None),
    "itertools.cycle": _lazy(itertools.cycle),
    "itertools.islice": _lazy(itertools.islice),
    "itertools.count": _lazy(itertools.count, 0),
    "builtins.next": _next,
    "builtins.list": _collect(list),
    "builtins.tuple": _collect(tuple),
    "builtins.dict": _dict,
    "builtins.vars": _vars,
    "builtins.bool": lambda world, given: truth(_first(world, given), given.line),
    "builtins.isinstance": _isinstance,
    **dict.fromkeys(("copy.copy", "copy.deepcopy", "dataclasses.replace"), _copy),
    **dict.fromkeys(("tqdm.tqdm", "accelerate.tqdm", "rich.track"), _progress_bar),
    **dict.fromkeys(("diffusers.SchedulerType", "transformers.SchedulerType"), _first),
    **dict.fromkeys(library.NAMESPACES, _namespace),
    **dict.fromkeys(("os.get", "os.getenv"), environment),
    **dict.fromkeys(library.EXITS, _exit),
    "functools.partial": lambda world, given: Partial(
        _first(world, given), given.positional[1:], given.keywords
    ),
    "accelerate.PartialState": lambda world, given: accelerate.ProcessState(world),
    "accelerate.AcceleratorState": lambda world, given: accelerate.ProcessState(world),
    "accelerate.skip_first_batches": lambda world, given: accelerate.skip_first_batches(given),
    "torch.get_world_size": lambda world, given: accelerate.processes(world),
    "torch.is_initialized": lambda world, given: world.inputs.processes > 1,
    "contextlib.nullcontext": lambda world, given: None,
    # These need the evaluator, which has them.
    **dict.fromkeys(f"builtins.{name}" for name in ("len", "getattr", "hasattr", "setattr", "super")),
    **dict.fromkeys(("dataclasses.field", "torch.LambdaLR", *library.LAUNCHERS)),
}


def call_method(world: World, receiver: Value, name: str, given: Arguments) -> Value:
    """A method of a string, list or dict."""
    values, line = given.positional, given.line
    if isinstance(receiver, str):
        known = name in ("lower", "upper", "strip", "isdigit", "startswith", "endswith")
        if known and len(values) == name.endswith("with") and all(isinstance(each, str) for each in values):
            return traced(getattr(receiver, name)(*values), sources_of(receiver))
        return Unknown(line)
    if name == "copy":
        return receiver.copy()
    if isinstance(receiver, dict) and name in ("items", "keys", "values"):
        return gap_in(receiver) or list(getattr(receiver, name)())
    keyed = isinstance(receiver, dict) and bool(values) and type(values[0]) in SCALARS
    default = values[1] if values[1:] else None
    if keyed and name == "get":
        return receiver[values[0]] if values[0] in receiver else gap_in(receiver) or default
    if not (world.state.doubt or given.gap or gap_in(receiver)) and len(receiver) < MAX_ITEMS:
        if keyed and name in ("pop", "setdefault"):
            return getattr(receiver, name)(values[0], default)
        other = values[0] if values else {}
        if isinstance(receiver, dict) and name == "update" and type(other) is dict and not gap_in(other):
            return receiver.update(other | given.keywords)
        if isinstance(receiver, list) and name == "append" and values:
            return receiver.append(other)
        if isinstance(receiver, list) and name == "extend" and type(other) in (list, tuple):
            return receiver.extend(other)
    cause = Unknown(line, "a container is changed there in a way that is not followed")
    spoil([receiver, *given.everything()], cause)
    return cause
