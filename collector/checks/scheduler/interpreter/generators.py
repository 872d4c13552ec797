"""Generator functions that only pass batches on, such as one that cycles through a loader for ever."""

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from collector.checks.scheduler.models.operators import iterate, truth
from collector.checks.scheduler.models.values import Frame, Unknown, Value

if TYPE_CHECKING:
    from collector.checks.scheduler.interpreter.expressions import Expressions


def relays(body: list[ast.stmt]) -> bool:
    """Whether a block is nothing but loops around `yield`, so that it does nothing between two items."""
    for node in body:
        if isinstance(node, (ast.For, ast.While)):
            if node.orelse or not relays(node.body):
                return False
        elif not isinstance(node, ast.Expr) or any(isinstance(each, ast.Call) for each in ast.walk(node)):
            return False
    return True


def generate(evaluator: "Expressions", body: list[ast.stmt], frame: Frame) -> Iterator[Value]:
    """The items that such a block yields."""

    def items(node: ast.expr) -> Iterator[Value]:
        found = iterate(evaluator.evaluate(node, frame), node.lineno)
        if isinstance(found, Unknown):
            raise found.stop()
        return found

    for node in body:
        evaluator.spend(node.lineno)
        if isinstance(node, ast.For):
            for item in items(node.iter):
                evaluator.assign(node.target, item, frame)
                yield from generate(evaluator, node.body, frame)
        elif isinstance(node, ast.While):
            while (going := truth(evaluator.evaluate(node.test, frame), node.lineno)) is True:
                yield from generate(evaluator, node.body, frame)
            if isinstance(going, Unknown):
                raise going.stop()
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.YieldFrom):
            yield from items(node.value.value)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield):
            yield evaluator.evaluate(node.value.value, frame) if node.value.value else None
