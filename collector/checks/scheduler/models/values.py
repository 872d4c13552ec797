"""What the evaluator computes with, besides Python's own numbers, strings, tuples, lists and dicts."""

import ast
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.slicing.index import Scope

Value = Any
SettingKey = tuple[Hashable, ...]
Sources = frozenset[Hashable]
"""Where a number came from: setting keys, the lines that computed it, and `LENGTH`."""

LENGTH = "length"
NO_SOURCES: Sources = frozenset()
UNSET = "a variable is read there before it has a value"
MAX_ITEMS = 1_000
LARGEST = 2**64


class Halt(Exception):
    """The simulated script has ended: it exited or crashed, or a probe has seen enough."""


class Resumed(Exception):
    """This way through the script resumes from a checkpoint, which says nothing about a whole run."""


class Raised(Exception):
    """An exception inside the simulated script, which it may catch."""

    def __init__(self, name: str, line: int) -> None:
        super().__init__(name)
        self.name = name
        self.line = line


class Unknown:
    """A value that the check cannot compute, with the line to blame.

    One with a `key` can be told from others on every run. If it is also `settable` (a field of a
    configuration read from a file, say), a number can be put in its place.
    """

    __slots__ = ("children", "key", "line", "settable", "why")

    def __init__(
        self,
        line: int,
        why: str = "a value there cannot be computed",
        key: SettingKey | None = None,
        *,
        settable: bool = False,
    ) -> None:
        self.line = line
        self.why = why
        self.key = key
        self.settable = settable
        self.children: dict[Hashable, Value] | None = None

    def derived(self) -> "Unknown":
        """Something computed from this value."""
        return type(self)(self.line, self.why)

    def stop(self) -> Exception:
        """What to raise when the run cannot go on without this value."""
        return CannotFollow(self.line, self.why)


class Broken(Unknown):
    """The result of arithmetic that raises. The run goes on, to learn what the script meant to do."""

    __slots__ = ()

    def stop(self) -> Exception:
        return Halt()


class Imaginary(Unknown):
    """A complex number: what a decay such as `(1 - step / total) ** 0.9` gives once it is past its total."""

    __slots__ = ()


class Prepared(Unknown):
    """What `accelerator.prepare` makes of an unknown value. To draw from it shows that it is a loader."""

    __slots__ = ("drawn",)

    def __init__(self, source: Unknown, drawn: list[Unknown]) -> None:
        super().__init__(source.line, source.why)
        self.drawn: Callable[[], None] = lambda: drawn.append(source)

    def derived(self) -> Unknown:
        return Unknown(self.line, self.why)


class Unset(Unknown):
    """An environment variable that switches something on. Like an option, it is taken to keep its default."""

    __slots__ = ("default",)

    def __init__(self, line: int, why: str, default: str | None) -> None:
        super().__init__(line, why)
        self.default = default

    def derived(self) -> Unknown:
        return Unknown(self.line, self.why)


class Gap(Unknown):
    """Stands in a list for any number of unknown items."""

    __slots__ = ()


GAP_KEY = object()
"""In a dict, the key of a `Gap` that stands for any other entries."""


class TracedInt(int):
    sources: Sources


class TracedFloat(float):
    sources: Sources


class TracedText(str):
    sources: Sources


_TRACED: dict[type, type] = {int: TracedInt, float: TracedFloat, str: TracedText}
_TRACED |= {kind: kind for kind in _TRACED.values()}
NUMBERS = frozenset({int, float, bool, TracedInt, TracedFloat})
SCALARS = NUMBERS | {str, TracedText, type(None)}


def traced(value: Value, sources: Sources) -> Value:
    """A number or string that remembers its sources; anything else as it is."""
    kind = _TRACED.get(type(value))
    if kind is None or not sources:
        return value
    result = kind(value)
    result.sources = sources
    return result


def sources_of(value: Value) -> Sources:
    return getattr(value, "sources", NO_SOURCES)


def gap_in(container: Value) -> Unknown | None:
    """Why a list or dict is not known in full, if it is not."""
    if isinstance(container, dict):
        return container.get(GAP_KEY)
    return next((item for item in container if type(item) is Gap), None)


class External(NamedTuple):
    """Something imported or built in, as its package and last name: `torch.DataLoader`."""

    path: str

    def member(self, name: str) -> "External":
        return External(f"{self.path.partition('.')[0]}.{name}")


@dataclass(slots=True, eq=False)
class Frame:
    """The variables of one call."""

    scope: Scope
    parent: "Frame | None"
    variables: dict[str, Value] = field(default_factory=dict)
    result: Value = None


@dataclass(slots=True, eq=False)
class Function:
    node: ast.FunctionDef | ast.Lambda
    scope: Scope
    closure: Frame
    decorators: frozenset[str] = frozenset()
    owner: "Class | None" = None


@dataclass(slots=True, eq=False)
class Class:
    scope: Scope
    bases: list["Class"]
    fields: dict[str, Value]

    def lineage(self) -> list["Class"]:
        """This class and its bases in the file, nearest first."""
        found = [self]
        for each in found:
            found += [base for base in each.bases if base not in found]
        return found


@dataclass(slots=True, eq=False)
class Record:
    """An instance of a class in the file, or a namespace."""

    fields: dict[Any, Value]
    kind: Class | None = None
    key: SettingKey | None = None
    """Set when fields that are not known here may still be options."""


class Super(NamedTuple):
    instance: Record
    after: Class


@dataclass(slots=True, eq=False)
class Arguments:
    line: int
    positional: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    gap: Unknown | None = None
    """Set when `*` or `**` unpacked something unknown."""

    def named(self, parameters: tuple[str, ...]) -> dict[str, Value]:
        if self.gap:
            raise self.gap.stop()
        return dict(zip(parameters, self.positional, strict=False)) | self.keywords

    def everything(self) -> list[Value]:
        return [*self.positional, *self.keywords.values()]


@dataclass(slots=True, eq=False)
class Partial:
    """A bound method, or `functools.partial`."""

    function: Value
    positional: list[Value]
    keywords: dict[str, Value] = field(default_factory=dict)


class Native(NamedTuple):
    """A method of a model."""

    call: Callable[[Arguments], Value]


@dataclass(slots=True, eq=False)
class Span:
    """A `range`, which remembers where its length came from."""

    items: range
    sources: Sources


@dataclass(slots=True, eq=False)
class Cursor:
    """An iterator. `over` is what it draws from."""

    items: Iterator[Value]
    over: list[Value]
    depth: int


class Model:
    """A library object that the check imitates. What it does not imitate is unknown."""

    lost: Unknown | None = None

    def get(self, name: str, line: int) -> Value:
        raise NotImplementedError

    def set(self, name: str, value: Value, line: int) -> None:
        self.lose(Unknown(line, "it changes the inner state of a library object"))

    def lose(self, cause: Unknown) -> None:
        self.lost = self.lost or cause


def spoil(values: list[Value], cause: Unknown) -> None:
    """Forget the state of everything reachable from `values`: code that is not followed has had it."""
    seen: dict[int, Value] = {}
    pending = list(values)
    while pending:
        value = pending.pop()
        if type(value) in SCALARS or id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, Model):
            value.lose(cause)
        elif isinstance(value, Record):
            value.key = None
            pending.append(value.fields)
        elif isinstance(value, Unknown):
            pending += (value.children or {}).values()
            if value.key is not None:
                value.key = value.children = None
                value.line, value.why, value.settable = cause.line, cause.why, False
        elif isinstance(value, dict):
            pending += value.values()
            value.update({key: cause.derived() for key in value})
            value[GAP_KEY] = Gap(cause.line, cause.why)
        elif isinstance(value, list):
            pending += value
            value[:] = [Gap(cause.line, cause.why)]
        elif isinstance(value, Cursor):
            pending += value.over
        elif isinstance(value, Partial):
            pending += [value.function, *value.positional, *value.keywords.values()]
        elif isinstance(value, Native):
            pending.append(getattr(value.call, "__self__", None))
        elif type(value) is tuple:
            pending += value
