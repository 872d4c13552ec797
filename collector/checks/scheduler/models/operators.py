"""Python's operators over the evaluator's values, bounded in time and size."""

import ast
import operator
from collections.abc import Callable, Iterator

from collector.checks.scheduler.models.loaders import LoaderModel
from collector.checks.scheduler.models.values import (
    GAP_KEY,
    LARGEST,
    MAX_ITEMS,
    NUMBERS,
    SCALARS,
    Cursor,
    External,
    Imaginary,
    Model,
    Prepared,
    Record,
    Span,
    Unknown,
    Unset,
    Value,
    gap_in,
    sources_of,
    traced,
)
from collector.checks.scheduler.models.world import World

_ARITHMETIC: dict[type, Callable[[Value, Value], Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_ORDER: dict[type, Callable[[Value, Value], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def not_numbers(world: World, values: list[Value], line: int) -> Unknown | None:
    """The result of arithmetic on `values`, if any of them is not a number."""
    unknown = [world.want(value) for value in values if isinstance(value, Unknown)]
    if unknown:
        return unknown[0]
    if any(value is None for value in values):
        return world.fail(line, "TypeError", "a number that it needs is still None")
    return None if all(type(value) in NUMBERS for value in values) else Unknown(line)


def arithmetic(world: World, kind: type, left: Value, right: Value, line: int) -> Value:
    if type(left) not in NUMBERS or type(right) not in NUMBERS:
        if kind is ast.Add and type(left) is type(right) and type(left) in (list, tuple, str):
            return left + right if len(left) + len(right) <= MAX_ITEMS else Unknown(line)
        if kind is ast.BitOr and type(left) is type(right) is dict and not gap_in(right):
            return left | right
        return Unknown(line) if isinstance(left, str) else not_numbers(world, [left, right], line)
    if kind not in _ARITHMETIC:
        return Unknown(line)
    if (kind is ast.Pow and abs(right) > 64) or abs(left) > LARGEST or abs(right) > LARGEST:
        return Unknown(line, "a number there is too large")
    try:
        result = _ARITHMETIC[kind](left, right)
    except ZeroDivisionError:
        return world.fail(line, "ZeroDivisionError", "it divides by zero")
    except (OverflowError, TypeError):
        return Unknown(line)
    if type(result) is complex:
        return Imaginary(line, "it takes a root of a negative number")
    if not abs(result) <= LARGEST:
        return Unknown(line, "a number there is too large")
    if not world.inputs.tracing:
        return result
    if kind is ast.Mod and sources_of(right) not in world.seen.moduli:
        world.seen.moduli.append(sources_of(right))
    return traced(result, sources_of(left) | sources_of(right))


def compare(world: World, kind: type, left: Value, right: Value, line: int) -> Value:
    if kind in _ORDER:
        if type(left) in NUMBERS and type(right) in NUMBERS:
            return _ORDER[kind](left, right)
        return not_numbers(world, [left, right], line)
    membership = kind in (ast.In, ast.NotIn)
    result = _contains(right, left, line) if membership else _equal(world, left, right, line)
    return result if isinstance(result, Unknown) else result is (kind in (ast.Eq, ast.Is, ast.In))


def _equal(world: World, left: Value, right: Value, line: int) -> bool | Unknown:
    if type(left) in SCALARS and type(right) in SCALARS:
        return bool(left == right)
    for one, other in ((left, right), (right, left)):
        if type(one) is Unset and isinstance(other, str):
            return one.default == other
        if isinstance(one, Unknown):
            wanted = other is None or type(other) in NUMBERS
            return world.want(one, optional=other is None) if wanted else one.derived()
    if isinstance(left, External) or isinstance(right, External):
        return left == right or Unknown(line)
    return False if left is None or right is None else left is right or Unknown(line)


def _contains(container: Value, item: Value, line: int) -> bool | Unknown:
    if type(item) not in SCALARS:
        return item.derived() if isinstance(item, Unknown) else Unknown(line)
    if isinstance(container, str) and isinstance(item, str):
        return item in container
    if type(container) in (list, tuple, dict):
        if any(type(each) in SCALARS and each == item for each in container):
            return True
        return Unknown(line) if any(type(each) not in SCALARS for each in container) else False
    return container.derived() if isinstance(container, Unknown) else Unknown(line)


def truth(value: Value, line: int) -> bool | Unknown:
    if type(value) in SCALARS:
        return bool(value)
    if isinstance(value, Unknown):
        return value
    if type(value) in (list, tuple, dict):
        return gap_in(value) or bool(value)
    if isinstance(value, Span):
        return bool(value.items)
    return True if isinstance(value, (Model, Record)) else Unknown(line)


def iterate(value: Value, line: int) -> Iterator[Value] | Unknown:
    if isinstance(value, LoaderModel):
        return value.seen.lost or value.batches()
    if isinstance(value, Cursor):
        lost = (each.seen.lost for each in value.over if isinstance(each, LoaderModel) and each.seen.lost)
        return next(lost, None) or value.items
    if isinstance(value, Span):
        return iter(value.items)
    if type(value) in (list, tuple, dict):
        return gap_in(value) or iter([each for each in value if each is not GAP_KEY])
    if type(value) is Prepared:
        value.drawn()
    if isinstance(value, Unknown):
        return value.derived()
    return Unknown(line, "the length of a loop there is not known")
