"""Runs by epochs that raise an exception before a schedule is built."""

import ast
from contextlib import suppress

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.inputs import Origin
from collector.checks.scheduler.models.observations import Observations, Scheduler
from collector.checks.scheduler.models.values import Broken, Resumed
from collector.checks.scheduler.slicing.index import field_name, find
from collector.checks.scheduler.verdict.roles import NoScheduler, Point, Script


def left_unbuilt(script: Script, point: Point, seen: Observations) -> Scheduler:
    """The scheduler that the run's crash keeps from being built. Any other crash may be the check's doing."""
    assert seen.crash
    values = script.roles.values(point)
    for key, setting in script.roles.settings.items():
        if setting.origin is Origin.OUTSIDE and key in values and values[key] is None:
            raise CannotFollow(seen.crash.line, "a value there comes from outside the file")
    for scheduler in seen.schedulers:
        failed = seen.crash.line == scheduler.line or isinstance(scheduler.total, Broken)
        if failed and seen.crash.error != "ZeroDivisionError":
            return scheduler
    raise CannotFollow(seen.crash.line, seen.crash.why)


def early_crash(script: Script, point: Point) -> Observations | None:
    """A run by epochs that does arithmetic on the steps before it gives them a value."""
    steps, index, sliced = script.roles.steps, script.program.index, script.program.slice
    if not steps or script.roles.steps_unset is not None:
        return None
    name = str(steps.key[1]) if steps.key[0] == "option" else steps.name
    first = next((each for each in index.fields.get(name, ()) if isinstance(each.node, ast.Assign)), None)
    if first is None:
        return None
    early = [
        (statement, chain)
        for statement in index.on_lines(
            [line for line, _ in index.search(name, r"\b") if line < first.node.lineno]
        )
        if statement.scope is first.scope and statement.node not in sliced.statements
        if isinstance(statement.node, ast.Assign)
        for chain in find(statement, lambda node: field_name(node) == name)
        if isinstance(chain[-2], ast.BinOp)
        or (isinstance(chain[-2], ast.Call) and sliced.callees(chain[-2], statement.scope))
    ]
    for statement, chain in early:
        sliced.touch(statement, chain)
        with suppress(CannotFollow, NoScheduler, Resumed):
            seen = script.run(point)
            if seen.crash and seen.schedulers:
                # The statement says more than a line inside the function that it calls.
                seen.crash = seen.crash._replace(line=statement.node.lineno)
                return seen
    return None
