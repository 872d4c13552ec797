"""Evaluates expressions. Whatever is outside the slice, or not modelled, is `Unknown`."""

import ast
from collections.abc import Iterator

from collector.checks.scheduler.interpreter.assignment import assign, store
from collector.checks.scheduler.interpreter.calls import evaluate_call
from collector.checks.scheduler.interpreter.evaluator import IMPORTED, INLINE, Evaluator, Handlers
from collector.checks.scheduler.interpreter.members import attribute, item
from collector.checks.scheduler.models.operators import arithmetic, compare, iterate, truth
from collector.checks.scheduler.models.values import (
    GAP_KEY,
    MAX_ITEMS,
    SCALARS,
    UNSET,
    External,
    Frame,
    Function,
    Gap,
    Record,
    Unknown,
    Value,
    gap_in,
)
from collector.checks.scheduler.slicing import library
from collector.checks.scheduler.slicing.index import Scope, unbound


def _name(evaluator: Evaluator, node: ast.Name, frame: Frame) -> Value:
    name = node.id
    current: Frame | None = frame
    while current:
        if name in current.variables:
            return current.variables[name]
        scope = current.scope
        if name in scope.imports:
            return _import(evaluator, scope.imports[name], node.lineno)
        if name in scope.assignments and not scope.is_class:
            is_unset = current is frame and _is_surely_unset(evaluator, name, scope)
            return Unknown(node.lineno, UNSET) if is_unset else Unknown(node.lineno)
        current = current.parent
    return "__main__" if name == "__name__" else _import(evaluator, unbound(name), node.lineno)


def _is_surely_unset(evaluator: Evaluator, name: str, scope: Scope) -> bool:
    """For a local variable with no value: a branch that was only guessed may have skipped its assignment."""
    world, stores = evaluator.world, scope.assignments[name]
    has_guessed = world.inputs.choices.taken or world.state.doubt
    if has_guessed or name not in scope.needed or name in scope.parameters:
        return False
    plain = (type(each.node) is ast.Assign and each.scope is scope and not each.loop for each in stores)
    return bool(stores) and all(plain)


def _import(evaluator: Evaluator, path: str, line: int) -> Value:
    if library.is_known(path):
        return External(path)
    if path not in evaluator.imported:
        evaluator.imported[path] = evaluator.world.outside((IMPORTED, path, path.rpartition(".")[2]), line)
    return evaluator.imported[path]


def _dotted(evaluator: Evaluator, node: ast.Attribute, frame: Frame) -> Value:
    holder, name = evaluator.evaluate(node.value, frame), node.attr
    if type(holder) is Record and name in holder.fields and name in evaluator.slice.fields:  # `args.epochs`
        evaluator.world.seen.fields_read.add(name)
        return holder.fields[name]
    return attribute(evaluator, holder, name, node.lineno)


def _subscript(evaluator: Evaluator, node: ast.Subscript, frame: Frame) -> Value:
    holder = evaluator.evaluate(node.value, frame)
    if type(node.slice) is ast.Slice and type(holder) is tuple and not gap_in(holder):
        bounds: list[Value] = [
            each and evaluator.evaluate(each, frame) for each in (node.slice.lower, node.slice.upper)
        ]
        if not node.slice.step and all(each is None or isinstance(each, int) for each in bounds):
            return holder[slice(*bounds)]
    key = evaluator.evaluate(node.slice, frame)
    if isinstance(key, str) and node in evaluator.slice.used:
        evaluator.slice.need_field(key)  # It may be computed, so that the slice could not know it.
    elif isinstance(key, str):
        return Unknown(node.lineno)
    return item(evaluator, holder, key, node.lineno)


def _binary(evaluator: Evaluator, node: ast.BinOp, frame: Frame) -> Value:
    left, right = evaluator.evaluate(node.left, frame), evaluator.evaluate(node.right, frame)
    return arithmetic(evaluator.world, type(node.op), left, right, node.lineno)


def _unary(evaluator: Evaluator, node: ast.UnaryOp, frame: Frame) -> Value:
    value = evaluator.evaluate(node.operand, frame)
    if type(node.op) is ast.Not:
        known = truth(value, node.lineno)
        return known.derived() if isinstance(known, Unknown) else not known
    kind = {ast.USub: ast.Sub, ast.UAdd: ast.Add}.get(type(node.op), ast.Invert)
    return arithmetic(evaluator.world, kind, 0, value, node.lineno)


def _boolean(evaluator: Evaluator, node: ast.BoolOp, frame: Frame) -> Value:
    settles = type(node.op) is ast.Or
    unknown = None
    for operand in node.values:
        value = evaluator.evaluate(operand, frame)
        known = truth(value, node.lineno)
        if isinstance(known, Unknown):
            if node in evaluator.slice.live and operand is not node.values[-1]:  # The rest may have effects.
                if evaluator.decide(known, operand) is settles:
                    return known
                continue
            unknown = unknown or known
        elif known is settles:
            # `unknown and False` is false, but which false value is not known.
            return unknown if unknown and type(value) is not bool and value is not None else value
    return unknown or value


def _compare(evaluator: Evaluator, node: ast.Compare, frame: Frame) -> Value:
    left = evaluator.evaluate(node.left, frame)
    for kind, operand in zip(node.ops, node.comparators, strict=True):
        right = evaluator.evaluate(operand, frame)
        result = compare(evaluator.world, type(kind), left, right, node.lineno)
        if result is not True:
            return result
        left = right
    return True


def _conditional(evaluator: Evaluator, node: ast.IfExp, frame: Frame) -> Value:
    if node not in evaluator.slice.used:
        return Unknown(node.lineno)
    taken = evaluator.decide(evaluator.evaluate(node.test, frame), node.test)
    return evaluator.evaluate(node.body if taken else node.orelse, frame)


def _dict(evaluator: Evaluator, node: ast.Dict, frame: Frame) -> Value:
    evaluator.fuel -= len(node.keys)
    result: dict[Value, Value] = {}
    for key_node, value_node in zip(node.keys, node.values, strict=True):
        key = evaluator.evaluate(key_node, frame) if key_node else None
        value = evaluator.evaluate_named(value_node, key if type(key) is str else "", frame, is_field=True)
        if key_node and type(key) in SCALARS:
            result[key] = value
            if isinstance(key, str) and key and type(value) not in SCALARS:
                evaluator.hold((None, key), value)
        elif not key_node and type(value) is dict and not gap_in(value):
            result |= value
        else:  # It may replace any entry so far.
            result = {each: Unknown(node.lineno) for each in result} | {GAP_KEY: Gap(node.lineno)}
    return result


def _comprehension(
    evaluator: Evaluator, node: ast.ListComp | ast.GeneratorExp | ast.DictComp, frame: Frame
) -> Value:
    if node not in evaluator.slice.used:
        return Unknown(node.lineno)
    parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
    inner = Frame(INLINE, frame)
    items: list[Value] = []
    for unknown in _turns(evaluator, node.generators, inner):
        if unknown or len(items) >= MAX_ITEMS:
            cause = unknown or Unknown(node.lineno)
            before, evaluator.world.state.doubt = evaluator.world.state.doubt, cause
            evaluator.sequence(parts, inner)  # Stops the run if it has an effect.
            evaluator.world.state.doubt = before
            return cause.derived()
        items.append([evaluator.evaluate(part, inner) for part in parts])
    if not isinstance(node, ast.DictComp):
        return [each for (each,) in items]
    result: dict[Value, Value] = {}
    for key, value in items:
        store(evaluator, result, key, value, node.lineno)
    return result


def _turns(evaluator: Evaluator, clauses: list[ast.comprehension], frame: Frame) -> Iterator[Unknown | None]:
    clause, line = clauses[0], clauses[0].iter.lineno
    items = iterate(evaluator.evaluate(clause.iter, frame), line)
    if isinstance(items, Unknown):
        assign(evaluator, clause.target, items.derived(), frame)
        yield items
        return
    for each in items:
        evaluator.spend(line)
        assign(evaluator, clause.target, each, frame)
        tests = [truth(evaluator.evaluate(test, frame), line) for test in clause.ifs]
        if unknown := next((test for test in tests if isinstance(test, Unknown)), None):
            yield unknown
        elif all(tests):
            yield from _turns(evaluator, clauses[1:], frame) if clauses[1:] else [None]


def _walrus(evaluator: Evaluator, node: ast.NamedExpr, frame: Frame) -> Value:
    value = evaluator.evaluate(node.value, frame)
    while frame.scope is INLINE and frame.parent:
        frame = frame.parent
    assign(evaluator, node.target, value, frame)
    return value


HANDLERS: Handlers = {
    ast.Name: _name,
    ast.Attribute: _dotted,
    ast.Subscript: _subscript,
    ast.Call: evaluate_call,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.Compare: _compare,
    ast.IfExp: _conditional,
    ast.Tuple: lambda it, node, frame: tuple(it.sequence(node.elts, frame)),
    ast.Set: lambda it, node, frame: tuple(it.sequence(node.elts, frame)),
    ast.List: lambda it, node, frame: it.sequence(node.elts, frame),
    ast.Dict: _dict,
    ast.ListComp: _comprehension,
    ast.GeneratorExp: _comprehension,
    ast.DictComp: _comprehension,
    ast.NamedExpr: _walrus,
    ast.Lambda: lambda _, node, frame: Function(node, INLINE, frame),
}
