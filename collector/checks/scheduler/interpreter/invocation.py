"""Runs a function of the script: binds its parameters, and follows its body."""

import ast
from collections.abc import Iterator

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.interpreter.assignment import assign
from collector.checks.scheduler.interpreter.evaluator import INLINE, Evaluator
from collector.checks.scheduler.interpreter.unfollowed import hand_over
from collector.checks.scheduler.models import loaders
from collector.checks.scheduler.models.operators import iterate, truth
from collector.checks.scheduler.models.values import (
    GAP_KEY,
    SCALARS,
    Arguments,
    Cursor,
    Frame,
    Function,
    Model,
    Super,
    Unknown,
    Value,
)


def call_function(evaluator: Evaluator, function: Function, given: Arguments) -> Value:
    scope, signature = function.scope, function.node.args
    if "unfollowed" in function.decorators:
        if scope in evaluator.slice.acting:
            raise CannotFollow(function.node.lineno, "it goes through a generator or a decorator")
        return hand_over(evaluator, given.everything(), given.line)
    frame = Frame(scope, function.closure)
    names = [each.arg for each in signature.posonlyargs + signature.args]
    keyword_names = [each.arg for each in signature.kwonlyargs]
    defaults = dict(zip(names[::-1], signature.defaults[::-1], strict=False))
    defaults |= {name: each for name, each in zip(keyword_names, signature.kw_defaults, strict=True) if each}
    values = dict(zip(names, given.positional, strict=False))
    extra = dict(given.keywords)
    for name in names + keyword_names:
        if name in extra:
            values[name] = extra.pop(name)
        elif name not in values and (scope is INLINE or name in scope.needed):
            values[name] = _omitted(evaluator, function, name, defaults.get(name), given)
    if signature.vararg:
        values[signature.vararg.arg] = tuple(given.positional[len(names) :])
    if signature.kwarg:
        values[signature.kwarg.arg] = extra | ({GAP_KEY: given.gap} if given.gap else {})
    for name, value in values.items():
        if type(value) is Unknown:
            value = loaders.adopt(evaluator.world, name, value)
        if scope is INLINE or name in scope.needed:
            frame.variables[name] = value
        if scope is not INLINE and type(value) not in SCALARS:
            evaluator.hold((scope, name), value)
    if function.owner and given.positional:
        frame.variables["super()"] = Super(given.positional[0], function.owner)
    return _run_body(evaluator, function, frame)


def _omitted(
    evaluator: Evaluator, function: Function, name: str, default: ast.expr | None, given: Arguments
) -> Value:
    if given.gap:
        return unpacked(evaluator, given.gap, name, given.line)
    if default:
        return evaluator.evaluate_named(default, name, function.closure, is_field=False)
    # Only an entry point is called without its arguments: by a launcher, or from another file.
    return evaluator.world.outside(("parameter", function.node.lineno, name), function.node.lineno)


def unpacked(evaluator: Evaluator, gap: Unknown, name: str, line: int) -> Value:
    return evaluator.world.outside((*gap.key, name), line) if gap.key else gap.derived()


def _run_body(evaluator: Evaluator, function: Function, frame: Frame) -> Value:
    if isinstance(function.node, ast.Lambda):
        return evaluator.evaluate(function.node.body, frame)
    if "generator" in function.decorators:
        over = [each for each in frame.variables.values() if isinstance(each, (Model, Cursor))]
        return Cursor(_generate(evaluator, function.node.body, frame), over, 1)
    evaluator.run_block(function.node.body, frame)
    return frame.result


def relays(body: list[ast.stmt]) -> bool:
    """Whether a block is nothing but loops around `yield`, so that it does nothing between two items."""
    for node in body:
        if isinstance(node, (ast.For, ast.While)):
            if node.orelse or not relays(node.body):
                return False
        elif not isinstance(node, ast.Expr) or any(isinstance(each, ast.Call) for each in ast.walk(node)):
            return False
    return True


def _generate(evaluator: Evaluator, body: list[ast.stmt], frame: Frame) -> Iterator[Value]:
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
                assign(evaluator, node.target, item, frame)
                yield from _generate(evaluator, node.body, frame)
        elif isinstance(node, ast.While):
            while (going := truth(evaluator.evaluate(node.test, frame), node.lineno)) is True:
                yield from _generate(evaluator, node.body, frame)
            if isinstance(going, Unknown):
                raise going.stop()
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.YieldFrom):
            yield from items(node.value.value)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield):
            yield evaluator.evaluate(node.value.value, frame) if node.value.value else None
