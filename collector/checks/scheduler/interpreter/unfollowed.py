"""What is assumed of code that is not followed: what it may change, and what its result may be."""

import ast
import re

from collector.checks.scheduler.interpreter.evaluator import INLINE, Evaluator
from collector.checks.scheduler.models.accelerate import AcceleratorModel
from collector.checks.scheduler.models.values import (
    SCALARS,
    Arguments,
    External,
    Function,
    Partial,
    Record,
    Span,
    Unknown,
    Value,
    spoil,
)
from collector.checks.scheduler.models.world import UNFOLLOWED
from collector.checks.scheduler.slicing.index import label

_MAKING = re.compile("[A-Z]|(?:get|build|make|create|find)_")
_HANDED_OVER = "something that the schedule depends on is handed to code that is not followed"


_ENTRUSTED = "it uses the result of code that is given the accelerator or a loader, and is not followed"


def hand_over(evaluator: Evaluator, values: list[Value], line: int) -> Unknown:
    for value in values:
        inner = value.function if type(value) is Partial else value
        if type(inner) is Function and (inner.scope is INLINE or inner.scope in evaluator.slice.acting):
            evaluator.handed_over.append((line, inner))
    why = _origin(values)
    spoil(values, Unknown(line, _HANDED_OVER))
    return Unknown(line, why)


def only_builds(evaluator: Evaluator, node: ast.Call, given: Arguments) -> bool:
    """Whether a call is like `model = build(args, accelerator)`.

    Such code is trusted to leave its arguments alone. If it sets an option, the grid covers that. Once there
    is a scheduler the grid does not, so then only a class or a function named for making something is.
    """
    if node is evaluator.discarded:
        return False
    if evaluator.world.seen.schedulers and not _MAKING.match(label(node.func)):
        return False
    return all(isinstance(each, AcceleratorModel) or _is_plain(each) for each in given.everything())


def opaque(node: ast.Call, given: Arguments) -> Unknown:
    """The result of code that is not followed. Unless made from known objects, it may be a configuration."""
    fresh = all(type(each) in SCALARS or isinstance(each, (Unknown, External)) for each in given.everything())
    if fresh:
        return Unknown(node.lineno, UNFOLLOWED, (node.lineno, node.col_offset))
    return Unknown(node.lineno, _origin(given.everything()))


def _is_plain(value: Value, depth: int = 0) -> bool:
    """Whether it is data or a configuration, and leads to no loader, scheduler or function."""
    if type(value) in SCALARS or type(value) in (Unknown, External, Span):
        return True
    inner = value.fields if isinstance(value, Record) else value
    if depth > 3 or type(inner) is not dict or len(inner) > 200:
        return False
    return all(_is_plain(each, depth + 1) for each in inner.values())


def _origin(values: list[Value]) -> str:
    """Code that has the accelerator, or a loader, may return one that is sharded already."""
    return UNFOLLOWED if all(map(_is_plain, values)) else _ENTRUSTED
