"""What one run keeps while it is followed. The functions for each kind of syntax take it as an argument."""

import ast
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum, auto
from typing import Any

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.inputs import Origin, may_count
from collector.checks.scheduler.models.operators import truth
from collector.checks.scheduler.models.values import (
    MAX_ITEMS,
    SCALARS,
    Broken,
    Frame,
    Function,
    Gap,
    Unknown,
    Value,
)
from collector.checks.scheduler.models.world import World
from collector.checks.scheduler.slicing.escapes import Holder
from collector.checks.scheduler.slicing.index import Scope
from collector.checks.scheduler.slicing.slice import Slice

MAX_DEPTH = 25
INLINE = Scope(None)
"""The scope of a lambda's or a comprehension's own variables."""
IMPORTED = "import"
"""Starts the key of a value from another file; its path follows."""


class Jump(Enum):
    BREAK = auto()
    CONTINUE = auto()
    RETURN = auto()


Handlers = Mapping[type, Callable[["Evaluator", Any, Frame], Value]]
"""What to do with each type of syntax node."""


class Evaluator:
    def __init__(self, sliced: Slice, world: World, fuel: int, handlers: Handlers) -> None:
        self._handlers = handlers
        self._depth = 0
        self.slice = sliced
        self.world = world
        self.fuel = fuel
        self.held: dict[Holder, Value] = {}
        """Every object that was given a name, so that what else is done to it can be looked up."""
        self.imported: dict[str, Unknown] = {}
        """What comes from the project's other files, which may be data or a configuration."""
        self.handed_over: list[tuple[int, Function]] = []
        """Functions with effects that were given to code that is not followed, and where."""
        self.discarded: ast.expr | None = None
        """The latest expression that stands as a statement, so that its value is thrown away."""

    def hold(self, holder: Holder, value: Value) -> None:
        """An unknown value does not displace an object: it may be unknown only until that is sliced."""
        if not isinstance(value, Unknown) or isinstance(self.held.get(holder, value), Unknown):
            self.held[holder] = value

    def spend(self, line: int) -> None:
        self.fuel -= 1
        if self.fuel < 0:
            raise CannotFollow(line, "the run does not end within the check's step limit")

    def evaluate(self, node: ast.expr, frame: Frame) -> Value:
        if type(node) is ast.Constant and type(node.value) in SCALARS:
            return node.value
        if type(node) is ast.Name and node.id in frame.variables:
            return frame.variables[node.id]
        self.fuel -= 1
        handler = self._handlers.get(type(node))
        return handler(self, node, frame) if handler else Unknown(node.lineno)

    def evaluate_named(self, node: ast.expr, name: str, frame: Frame, *, is_field: bool) -> Value:
        """Evaluate what is about to be given a name. A plain constant there is something a user may set."""
        inner = node.operand if type(node) is ast.UnaryOp else node
        value = self.evaluate(node, frame)
        if type(inner) is not ast.Constant or not (value is None or type(value) is str or may_count(value)):
            return value
        origin = Origin.FIELD if is_field else Origin.VARIABLE
        key = ("constant", node.lineno, node.col_offset)
        return self.world.setting(key, name, value, origin, counts=type(value) is not str)

    def decide(self, value: Value, node: ast.expr) -> bool:
        """Which way a branch goes. If that is unknown, it goes one way now and the other on a later try."""
        known = truth(value, node.lineno)
        if not isinstance(known, Unknown):
            return known
        if isinstance(known, Broken):
            raise known.stop()
        return self.world.inputs.choices.choose(known.key if known.settable else node, known)

    def sequence(self, nodes: list[ast.expr], frame: Frame) -> list[Value]:
        self.fuel -= len(nodes)
        items: list[Value] = []
        for node in nodes:
            if type(node) is not ast.Starred:
                items.append(self.evaluate(node, frame))
                continue
            value = self.evaluate(node.value, frame)
            plain = type(value) in (list, tuple) and len(items) + len(value) <= MAX_ITEMS
            items += value if plain else [Gap(node.lineno)]
        return items

    def run_block(self, body: list[ast.stmt], frame: Frame) -> Jump | None:
        for node in self.slice.block(body):
            self.fuel -= 1  # Loops and calls check it.
            handler = self._handlers.get(type(node))
            if handler is None:
                raise CannotFollow(node.lineno, "it uses a kind of statement that is not followed")
            jump: Jump | None = handler(self, node, frame)
            if jump:
                return jump
        return None

    @contextmanager
    def calling(self, line: int) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise CannotFollow(line, "calls are nested too deeply")
        self.spend(line)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1


class RecordingEvaluator(Evaluator):
    """A class of its own, so that the usual runs pay nothing for it."""

    def evaluate(self, node: ast.expr, frame: Frame) -> Value:
        value = super().evaluate(node, frame)
        self.world.seen.values.setdefault(node, value)
        return value
