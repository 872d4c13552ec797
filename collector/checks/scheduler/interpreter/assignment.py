"""Gives values to names, attributes and items."""

import ast

from collector.checks.scheduler.interpreter.evaluator import INLINE, Evaluator
from collector.checks.scheduler.models.accelerate import SchedulerModel
from collector.checks.scheduler.models.loaders import adopt
from collector.checks.scheduler.models.values import (
    SCALARS,
    Class,
    Frame,
    Function,
    Model,
    Record,
    Unknown,
    Value,
    gap_in,
    spoil,
)


def assign(evaluator: Evaluator, target: ast.expr, value: Value, frame: Frame) -> None:
    if type(target) is ast.Name:
        bind(evaluator, target.id, value, frame)
    elif isinstance(target, (ast.Tuple, ast.List)):
        for element, part in zip(target.elts, _unpack(evaluator, value, target), strict=True):
            assign(evaluator, element, part, frame)
    elif isinstance(target, ast.Starred):
        assign(evaluator, target.value, value, frame)
    elif isinstance(target, ast.Attribute):
        store(evaluator, evaluator.evaluate(target.value, frame), target.attr, value, target.lineno)
    elif isinstance(target, ast.Subscript):
        holder = evaluator.evaluate(target.value, frame)
        store(evaluator, holder, evaluator.evaluate(target.slice, frame), value, target.lineno)


def bind(evaluator: Evaluator, name: str, value: Value, frame: Frame) -> None:
    if name in frame.scope.outer:
        owner = frame.scope.owner(name)
        while frame.scope is not owner and frame.parent:
            frame = frame.parent
    if evaluator.world.state.doubt and type(value) is not Function:
        value = evaluator.world.state.doubt.derived()
    if frame.scope is INLINE:
        frame.variables[name] = value
        return
    if type(value) not in SCALARS:
        if type(value) is Unknown:
            value = adopt(evaluator.world, name, value)
        evaluator.hold((None if frame.scope.is_class else frame.scope, name), value)
        former = frame.variables.get(name)
        if type(former) is SchedulerModel and type(value) is SchedulerModel and former is not value:
            former.seen.replaced = True
    if name in frame.scope.needed:
        frame.variables[name] = value


def store(evaluator: Evaluator, holder: Value, key: Value, value: Value, line: int) -> None:
    """Assign to an attribute or an item."""
    if evaluator.world.state.doubt:
        spoil([value], evaluator.world.state.doubt)
        value = evaluator.world.state.doubt.derived()
    if isinstance(key, str) and key and type(value) not in SCALARS:
        if type(value) is Unknown:
            value = adopt(evaluator.world, key, value)
        evaluator.hold((None, key), value)
    if type(key) not in SCALARS:
        spoil([holder, value], Unknown(line, "a field whose name is not known is set there"))
    elif isinstance(holder, (Record, Class)):
        holder.fields[key] = value
    elif isinstance(holder, Model):
        holder.set(key, value, line)
    elif isinstance(holder, Unknown):
        holder.children = holder.children or {}
        holder.children[key] = value
    elif type(holder) is dict or (type(holder) is list and _is_position(key, holder)):
        holder[key] = value
    else:
        spoil([holder, value], Unknown(line))


def part_of(evaluator: Evaluator, holder: Unknown, name: str | int, line: int) -> Value:
    """A part of an unknown value. It is the same on each reading, and may be an option."""
    if holder.children is None:
        holder.children = {}
    if name not in holder.children:
        if holder.key is None or len(holder.key) > 12:
            holder.children[name] = holder.derived()
        elif isinstance(name, str):
            holder.children[name] = evaluator.world.outside((*holder.key, name), line)
        else:
            holder.children[name] = Unknown(holder.line, holder.why, (*holder.key, name))
    return holder.children[name]


def _unpack(evaluator: Evaluator, value: Value, target: ast.Tuple | ast.List) -> list[Value]:
    count, line = len(target.elts), target.lineno
    if isinstance(value, Unknown):
        return [part_of(evaluator, value, position, line) for position in range(count)]
    if type(value) in (tuple, list) and not gap_in(value):
        star = next((at for at, each in enumerate(target.elts) if type(each) is ast.Starred), None)
        if star is None and len(value) == count:
            return list(value)
        if star is not None and len(value) >= count - 1:
            end = len(value) - (count - star - 1)
            return [*value[:star], list(value[star:end]), *value[end:]]
    spoil([value], Unknown(line))
    return [Unknown(line) for _ in range(count)]


def _is_position(key: Value, items: list[Value]) -> bool:
    return isinstance(key, int) and -len(items) <= key < len(items) and not gap_in(items)
