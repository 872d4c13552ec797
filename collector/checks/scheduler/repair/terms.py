"""The script's own expressions for its epochs, steps, loader and so on, recognised by their values.

The check follows the script once given epochs and once given steps, with a different number in each role.
An expression has a role if it holds that number and comes from that setting alone.
"""

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from collector.checks.scheduler.models.accelerate import AcceleratorModel
from collector.checks.scheduler.models.loaders import LoaderModel
from collector.checks.scheduler.models.values import NUMBERS, Sources, Value, sources_of
from collector.checks.scheduler.repair import flow
from collector.checks.scheduler.repair.refusal import Refusal
from collector.checks.scheduler.slicing.index import Statement, children
from collector.checks.scheduler.verdict.roles import Script


class Role(Enum):
    EPOCHS = auto()
    STEPS = auto()
    WARMUP = auto()
    ACCUMULATION = auto()
    PROCESSES = auto()
    LOADER = auto()
    ACCELERATOR = auto()


SCALES = (Role.ACCUMULATION, Role.PROCESSES)
_GIVEN = (*SCALES, Role.EPOCHS, Role.LOADER, Role.ACCELERATOR)
"""Roles whose value is taken as it is, however the script arrives at it."""


class Part(NamedTuple):
    """An expression that bears on another."""

    node: ast.expr
    statement: Statement
    is_test: bool = False


def settings_in(value: Value) -> Sources:
    return frozenset(each for each in sources_of(value) if not isinstance(each, int))


class Terms:
    def __init__(self, script: Script) -> None:
        roles = script.roles
        self.index = script.program.index
        point = script.point(3, 2, 5, 7)._replace(warmup=11)
        points = [point] * roles.by_epochs + [point._replace(steps=13)] * bool(roles.steps)
        self._runs = [script.trace(each) for each in points]
        self.roles: dict[ast.AST, Role] = {}
        for each, seen in zip(points, self._runs, strict=True):
            settings = (
                (Role.EPOCHS, roles.epochs, each.epochs),
                (Role.STEPS, roles.steps, each.steps),
                (Role.WARMUP, roles.warmup, each.warmup),
                (Role.ACCUMULATION, roles.accumulation, each.accumulation),
            )
            known: dict[tuple[Sources, Value], Role] = {
                (frozenset({setting.key}), value): role for role, setting, value in settings if setting
            }
            known[frozenset({"processes"}), each.processes] = Role.PROCESSES
            if seen.accelerator and (given := settings_in(seen.accelerator.accumulation)):
                known[given, seen.accelerator.accumulation] = Role.ACCUMULATION
            for node, value in seen.values.items():
                if type(value) in NUMBERS and (role := known.get((settings_in(value), value))):
                    self.roles[node] = role
                elif isinstance(value, AcceleratorModel):
                    self.roles[node] = Role.ACCELERATOR
                elif (
                    isinstance(value, LoaderModel) and seen.training and value.seen.line == seen.training.line
                ):
                    self.roles[node] = Role.LOADER

    def values(self, node: ast.expr) -> list[Value]:
        """Given epochs and then given steps, on the runs that reach it."""
        return [seen.values[node] for seen in self._runs if node in seen.values]

    def find(self, role: Role, feeding: list[Part], at: Statement) -> ast.expr | None:
        """How to spell a role at a statement: as the old arithmetic does, or else as the lines above do."""

        def usable(node: ast.AST) -> bool:
            if self.roles.get(node) is not role or not isinstance(node, ast.expr) or not flow.name_of(node):
                return False
            if not isinstance(root := flow.root_of(node), ast.Name) or not (owner := at.scope.owner(root.id)):
                return False
            is_made_later = flow.stores(self.index, node, at.scope) and not flow.definitions(
                self.index, node, at
            )
            if role is Role.ACCELERATOR and is_made_later and root is not node:
                return False
            return root.id in (*owner.parameters, *owner.imports) or bool(
                flow.definitions(self.index, root, at)
            )

        def distance(node: ast.expr) -> tuple[bool, int, int]:
            elsewhere = all(each.scope is not at.scope for each in self.index.on_lines([node.lineno]))
            return elsewhere, ast.unparse(node).count("."), abs(node.lineno - at.node.lineno)

        own = [part.node for part in feeding if part.statement.scope is at.scope and usable(part.node)]
        if role is Role.STEPS:  # The setting itself, and not a variable that falls back on the epochs.
            assigned = {node for node in own if flow.definitions(self.index, node, at)}
            own.sort(key=lambda node: (node in assigned, node in assigned and isinstance(node, ast.Name)))
        others = [node for node in self.roles if isinstance(node, ast.expr) and usable(node)]
        return own[0] if own else min(others, key=distance, default=None)

    def feeding(self, node: ast.expr, statement: Statement) -> list[Part]:
        """An expression, and all that it may be computed from. The check must have seen each alternative."""
        found: dict[ast.expr, Part] = {}
        pending = [Part(node, statement)]
        for part in pending:
            if part.node not in found:
                found[part.node] = part
                pending += self._sources(part, statement)
        return list(found.values())

    def _sources(self, part: Part, origin: Statement) -> Iterator[Part]:
        node, statement = part.node, part.statement
        if self.roles.get(node) in _GIVEN or (
            isinstance(node, ast.Call) and flow.name_of(node.func) == "len"
        ):
            return
        if not flow.name_of(node):
            for child in node.args if isinstance(node, ast.Call) else children(node):
                if isinstance(node, ast.IfExp) and child is node.test:
                    yield Part(child, statement, is_test=True)
                elif isinstance(child, ast.expr):
                    yield (
                        self._seen(child, statement)
                        if isinstance(node, ast.IfExp)
                        else Part(child, statement)
                    )
            return
        for store in flow.definitions(self.index, node, statement):
            if value := flow.assigned(store, node):
                yield self._seen(value, store)
                for branch in flow.enclosing(store.parent):
                    if isinstance(branch.node, ast.If) and not flow.is_inside(origin, [branch]):
                        yield Part(branch.node.test, branch, is_test=True)

    def _seen(self, node: ast.expr, statement: Statement) -> Part:
        if not self.values(node) and not isinstance(node, ast.Constant):
            raise Refusal(
                node.lineno,
                "The schedule is sized there in another way, under options that the check does not try.",
            )
        return Part(node, statement)

    def formulas(self, node: ast.expr, statement: Statement) -> list[str]:
        """An expression with its variables written out, given epochs and then given steps."""
        return [ast.unparse(self._written_out(node, statement, seen.values, 6)) for seen in self._runs]

    def _written_out(
        self, node: ast.expr, statement: Statement, values: dict[ast.expr, Value], depth: int
    ) -> ast.expr:
        if isinstance(node, ast.IfExp) and (node.body in values) != (node.orelse in values):
            node = node.body if node.body in values else node.orelse
        if not flow.name_of(node):
            return flow.rebuilt(node, lambda child: self._written_out(child, statement, values, depth))
        stores = [
            (value, store)
            for store in flow.definitions(self.index, node, statement)
            if (value := flow.assigned(store, node)) and value in values
        ]
        # A setting is known by its name, and so is what `prepare` returns.
        is_setting = self.roles.get(node) in _GIVEN or type(values.get(node)) not in NUMBERS
        if is_setting or not (stores and depth) or isinstance(stores[-1][1].node, ast.AugAssign):
            return node
        return self._written_out(*stores[-1], values, depth - 1)

    def unscaled(self, node: ast.expr) -> ast.expr:
        """A product without its factors for the processes and the accumulation."""
        if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)):
            return node
        if self.roles.get(node.right) in SCALES:
            return self.unscaled(node.left)
        return self.unscaled(node.right) if self.roles.get(node.left) in SCALES else node
