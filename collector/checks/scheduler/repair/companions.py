"""The faults that go with a wrong total, and lie outside its arithmetic."""

import ast

from collector.checks.scheduler.repair import flow
from collector.checks.scheduler.repair.arithmetic import Arithmetic
from collector.checks.scheduler.repair.deferring import find_deferral
from collector.checks.scheduler.repair.draft import Draft
from collector.checks.scheduler.repair.terms import Role


def recount_always(draft: Draft, arithmetic: Arithmetic) -> None:
    """Given steps, a run ends early if its updates per epoch are recounted only when it is given epochs."""
    index, steps = arithmetic.index, arithmetic.term(Role.STEPS)
    if deferral := steps and find_deferral(index, arithmetic.site, steps):
        body = flow.block_of(index, deferral.store)
        for node in body[: body.index(deferral.store.node)]:
            if isinstance(node, ast.Assign):
                draft.lift(node, deferral.recount.node)


def scale_warning(draft: Draft, arithmetic: Arithmetic, line: int) -> None:
    """Scale the side of `if total != steps: warn(...)` that is not the scheduler's total."""
    for alarm, other in arithmetic.alarms():
        if alarm.lineno == line:
            draft.replace(other, draft.spell(arithmetic.scaled(arithmetic.terms.unscaled(other))))
