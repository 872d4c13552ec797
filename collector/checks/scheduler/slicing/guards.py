"""What a branch that cannot be decided is for, where its form shows it: a bad batch, an early stop, a resume.

None is part of the run that a schedule is planned for. Accumulation by hand and a limit on the steps
look much the same, and are told apart by the counters that they read.
"""

import ast
from collections.abc import Iterator
from enum import Enum, auto

from collector.checks.scheduler.slicing.index import Index, Scope, field_name, label

_MAX_DEPTH = 4
_MAX_CONDITIONS = 50


class Guard(Enum):
    SKIPS_A_BATCH = auto()
    TAKES_A_BATCH = auto()
    """The other way round: the training is its body."""
    STOPS_EARLY = auto()
    IMPROVES = auto()
    """Its body resets a patience counter that its `else` raises."""
    WORSENS = auto()
    """The other way round."""


def guard_of(
    node: ast.If, body: list[ast.stmt], other: list[ast.stmt], scope: Scope, index: Index, *, in_batch: bool
) -> Guard | None:
    """`body` and `other` are the parts of its two blocks that are in the slice."""
    if in_batch and _passes(other) and _trains(node.body, scope, index):
        guard = Guard.TAKES_A_BATCH
    elif _passes(body) and (not other or (in_batch and _trains(node.orelse, scope, index))):
        guard = Guard.SKIPS_A_BATCH
    elif other:
        return Guard.IMPROVES if _resets(body, other) else Guard.WORSENS if _resets(other, body) else None
    elif isinstance(body[0], (ast.Break, ast.Return)):
        guard = Guard.STOPS_EARLY
    else:
        return None
    skips = guard is not Guard.STOPS_EARLY
    for number, (condition, home) in enumerate(_conditions(node.test, scope, index, 0)):
        if condition is None or number > _MAX_CONDITIONS:
            return None
        for part in ast.walk(condition):
            # Comparing a counter, to skip batches, is how a run is resumed.
            read = ast.walk(part) if type(part) is ast.Call else [] if skips else [part]
            if type(part) is ast.Mod or any(_is_counter(each, home, index) for each in read):
                return None
    return guard


def _passes(block: list[ast.stmt]) -> bool:
    return not block or isinstance(block[0], ast.Continue)


def _trains(block: list[ast.stmt], scope: Scope, index: Index) -> bool:
    """Whether a block, with the functions that it calls, does the training of one batch."""
    nodes = [each for statement in block for each in ast.walk(statement)]
    calls = [each.func for each in nodes if isinstance(each, ast.Call)]
    helpers = [
        each.node for call in calls for each in index.assignments_to(call, scope) if each.node in index.scopes
    ]
    nodes += [each for helper in helpers for each in ast.walk(helper)]
    called = [label(each.func) for each in nodes if isinstance(each, ast.Call)]
    return "backward" in called or called.count("step") > 1


def resumes(body: list[ast.stmt]) -> bool:
    """Whether a block is there to load a checkpoint: it may do so, and has no loop to train in."""
    nodes = [each for statement in body for each in ast.walk(statement)]
    return any(field_name(each) == "load_state" for each in nodes) and not any(
        isinstance(each, (ast.For, ast.While)) for each in nodes
    )


def _conditions(
    test: ast.expr, scope: Scope, index: Index, depth: int
) -> Iterator[tuple[ast.expr | None, Scope]]:
    """The plain conditions behind a test, through flags and helpers. None for any that lie too deep."""
    if isinstance(test, (ast.BoolOp, ast.UnaryOp)):
        for operand in test.values if isinstance(test, ast.BoolOp) else [test.operand]:
            yield from _conditions(operand, scope, index, depth)
        return
    yield (test if depth <= _MAX_DEPTH else None), scope
    for statement in index.assignments_to(test.func if isinstance(test, ast.Call) else test, scope):
        function = index.scopes.get(statement.node)
        for source in function.returns if function else [] if isinstance(test, ast.Call) else [statement]:
            guard = source.parent.node if source.parent else None
            value = None if isinstance(source.node, ast.For) else getattr(source.node, "value", None)
            for each in (value, guard.test if isinstance(guard, ast.If) else None):
                if each is not None and each is not test:
                    yield from _conditions(each, source.scope, index, depth + 1)


def _is_counter(node: ast.AST, scope: Scope, index: Index) -> bool:
    for statement in index.assignments_to(node, scope):
        source = statement.node
        if isinstance(source, ast.AugAssign):
            return True
        if isinstance(source, ast.For):
            called = {label(each.func) for each in ast.walk(source.iter) if isinstance(each, ast.Call)}
            first = source.target.elts[0] if isinstance(source.target, ast.Tuple) else source.target
            if called & {"range", "trange", "count", "enumerate"} and label(first) == label(node):
                return True
    return False


def _resets(one: list[ast.stmt], other: list[ast.stmt]) -> bool:
    """Whether `one` only assigns, and sets to 0 a counter that `other` raises."""
    raised = {label(each.target) for each in other if isinstance(each, ast.AugAssign)}
    found = False
    for node in one:
        if not isinstance(node, ast.Assign):
            return False
        targets, values = (getattr(each, "elts", [each]) for each in (node.targets[0], node.value))
        for target, value in zip(targets, values, strict=False):
            found |= label(target) in raised and isinstance(value, ast.Constant) and value.value == 0
    return found
