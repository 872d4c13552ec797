"""Finds numbers in the slice at which a script may start to behave differently, as in `min(total, 1000)`."""

import ast

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.slicing.index import field_name
from collector.checks.scheduler.slicing.slice import Slice
from collector.checks.scheduler.verdict.roles import Roles

_WITHIN_THE_GRID = 2
MAX_THRESHOLD = 2_000


def largest_threshold(sliced: Slice, roles: Roles) -> int | None:
    """The largest that the usual runs do not pass. Options are left out: they keep their defaults."""
    taken = roles.taken()
    constants = {
        setting.name: setting.default
        for key, setting in roles.settings.items()
        if setting.is_constant and key not in taken
    }
    found: list[tuple[int, int]] = []
    for node in sliced.used:
        for operand in _limits(node):
            name = getattr(operand, "id", None) or field_name(operand)
            value = operand.value if isinstance(operand, ast.Constant) else constants.get(name or "")
            is_rare_event = isinstance(node, ast.BinOp) and isinstance(value, int) and value > MAX_THRESHOLD
            if isinstance(value, int) and value > _WITHIN_THE_GRID and not is_rare_event:
                found.append((value, operand.lineno))
    if not found:
        return None
    value, line = max(found)
    if value > MAX_THRESHOLD:
        raise CannotFollow(line, "a limit there only takes effect on runs that are too long to try")
    return value


def _limits(node: ast.AST) -> list[ast.expr]:
    if type(node) is ast.Compare:
        return [node.left, *node.comparators]
    if type(node) is ast.BinOp and type(node.op) is ast.Mod:
        return [node.right]
    if type(node) is ast.Call and (getattr(node.func, "id", None) or field_name(node.func)) in (
        "min",
        "islice",
    ):
        return node.args
    return []
