"""Scripts that fill in their number of steps twice: before `prepare`, and again under a flag after it.

    flag = False
    if steps is None:          # the default
        steps = ...
        flag = True
    ...
    if flag:                   # the recount
        steps = ...

If only the scheduler reads the first value, the default and the flag can go, and the recount can test
`steps is None` itself.
"""

import ast
from typing import NamedTuple

from collector.checks.scheduler.repair import flow
from collector.checks.scheduler.repair.site import Site
from collector.checks.scheduler.slicing import library
from collector.checks.scheduler.slicing.index import Index, Scope, Statement


class Deferral(NamedTuple):
    lowering: Statement
    """`flag = False`."""
    default: Statement
    recount: Statement
    store: Statement
    """The recount's assignment to the steps."""


def find_deferral(index: Index, site: Site, steps: ast.expr) -> Deferral | None:
    """The shape above, with nothing else in its default."""
    stores = flow.stores(index, steps, site.anchor.scope)
    before = [each for each in stores if each.node.lineno < site.anchor.node.lineno and each.parent]
    after = [each for each in stores if each.node.lineno > site.anchor.node.lineno]
    if not before or not after or not (default := before[-1].parent) or not (recount := after[0].parent):
        return None
    flag = getattr(recount.node, "test", None)
    if not (
        isinstance(default.node, ast.If) and isinstance(recount.node, ast.If) and isinstance(flag, ast.Name)
    ):
        return None
    settings = flow.stores(index, flag, recount.scope)
    if [ast.unparse(flow.assigned(each, flag) or flag) for each in settings] != ["False", "True"]:
        return None
    plain = not default.node.orelse and set(default.node.body) == {before[-1].node, settings[1].node}
    certain = flow.always_precedes(index, default, site.anchor) and (
        flow.always_precedes(index, default, recount) and not recount.loop
    )
    unconditional = recount.parent is default.parent or (
        recount.parent and recount.parent.node is recount.scope.node
    )
    return Deferral(settings[0], default, recount, after[0]) if plain and certain and unconditional else None


def is_read_early(index: Index, deferral: Deferral, steps: ast.expr, gone: set[ast.AST]) -> bool:
    """Whether anything that stays may read the flag, or the steps between the default and the recount."""
    default, recount = deferral.default, deferral.recount
    flag = recount.node.test  # type: ignore[attr-defined]
    if any(node is not flag and node not in gone for _, _, node in flow.reads(index, flag.id)):
        return True
    holder = ast.unparse(flow.root_of(steps))

    def may_run_between(statement: Statement) -> bool:
        if statement.scope is recount.scope and statement.node.lineno >= recount.node.lineno:
            return False
        if statement.scope is default.scope:
            return statement.node.lineno > default.node.lineno
        shared = statement.scope.owner(holder) is default.scope.owner(holder)
        return shared or (statement.scope.is_method and default.scope.is_method)

    for each, _, node in flow.reads(index, flow.name_of(steps) or ""):
        is_alike = isinstance(node, ast.Name) == isinstance(steps, ast.Name)
        if node not in gone and is_alike and may_run_between(each):
            return True

    def is_used_between(keeper: ast.expr) -> bool:
        """An optimizer or a model that is built from the options is only given to the libraries there."""
        return any(
            may_run_between(each) and not _is_field(index, around) and not _sets_up(each)
            for each, around, _ in flow.reads(index, flow.name_of(keeper) or "")
        )

    # Options that are handed over whole, as to a tracker, would show the steps unset. So may what keeps them.
    whole = ast.unparse(getattr(steps, "value", steps))
    return any(
        may_run_between(each) or any(map(is_used_between, _keepers(each, default)))
        for each, around, node in flow.reads(index, flow.name_of(getattr(steps, "value", steps)) or "")
        if ast.unparse(node) == whole and node not in gone
        if not _is_field(index, around)
        and not _is_ignored(index, each.scope, around, node, flow.name_of(steps))
    )


def _keepers(statement: Statement, default: Statement) -> list[ast.expr]:
    """`saver` of an earlier `saver = Saver(args)`."""
    is_above = statement.scope is default.scope and statement.node.lineno < default.node.lineno
    return [each for each in getattr(statement.node, "targets", ()) if is_above and flow.name_of(each)]


def _sets_up(statement: Statement) -> bool:
    """Whether it builds a scheduler or prepares something."""
    call = getattr(statement.node, "value", None)
    if not isinstance(call, ast.Call):
        return False
    path = statement.scope.external(call.func) or ""
    return flow.name_of(call.func) in library.PREPARING or library.builds_scheduler(path)


def _is_field(index: Index, node: ast.AST) -> bool:
    """As opposed to a method, or `__dict__`."""
    name = flow.name_of(node)
    return bool(name and name != "__dict__" and f"{ast.unparse(node)}(" not in index.text)


def _is_ignored(index: Index, scope: Scope, call: ast.AST, options: ast.AST, field: str | None) -> bool:
    """Whether options are given to a function in the file that reads only their other fields."""
    if not (isinstance(call, ast.Call) and options in call.args):
        return False
    callees = [index.scopes.get(each.node) for each in flow.stores(index, call.func, scope)]
    if len(callees) != 1 or not (callee := callees[0]) or len(call.args) > len(callee.positional):
        return False
    parameter = callee.positional[call.args.index(options)]
    return all(
        flow.name_of(around) not in (None, field)
        for each, around, _ in flow.reads(index, parameter)
        if each.scope.owner(parameter) is callee
    )
