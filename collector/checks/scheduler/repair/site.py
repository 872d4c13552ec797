"""Where a script builds its scheduler, which arguments size it, and how far it moves on an update."""

import ast
from typing import NamedTuple

from collector.checks.scheduler.models.observations import Scheduler
from collector.checks.scheduler.repair import flow
from collector.checks.scheduler.repair.refusal import Refusal
from collector.checks.scheduler.slicing import library
from collector.checks.scheduler.slicing.factories import Factory
from collector.checks.scheduler.slicing.index import Index, Statement, field_name, find
from collector.checks.scheduler.verdict.roles import Script

PER_EPOCH = "steps_per_epoch"
_TOTALS = ("num_training_steps", "T_max", "total_steps", "total_iters", PER_EPOCH)
_WARMUPS = ("num_warmup_steps",)
_OWN_WAY = "Another scheduler is sized there in a way of its own."


class Argument(NamedTuple):
    parameter: str
    node: ast.expr
    copies: dict[ast.expr, Factory]
    """Itself, and the same expression where it is given to the script's other schedulers."""


class Site(NamedTuple):
    statement: Statement
    anchor: Statement
    """The statement that holds every scheduler that is built there, so that new lines go above it."""
    total: Argument
    warmup: Argument | None


def find_site(script: Script, scheduler: Scheduler) -> Site:
    index, line = script.program.index, scheduler.line
    calls = [each for each in script.program.factories if isinstance(each.chain[-1], ast.Call)]
    main = next((each for each in calls if each.chain[-1].lineno == line), None)  # type: ignore[attr-defined]
    total = main and _argument(main, _TOTALS, calls)
    if not main or not total or scheduler.parts > 1:
        raise Refusal(line, "The scheduler's total is not written as an argument of this call.")
    # accelerate divides the total of DeepSpeed's stand-in by the processes, but not its warm-up.
    warmup = _argument(main, _WARMUPS, [each for each in calls if "DummyScheduler" not in each.path])
    users = [each.statement for argument in (total, warmup) if argument for each in argument.copies.values()]
    first = min(users, key=lambda each: each.node.lineno)
    anchor = next(
        each
        for each in flow.enclosing(first)
        if all(flow.always_precedes(index, each, user) or flow.is_inside(user, [each]) for user in users)
        if not index.lines[each.node.lineno - 1].lstrip().startswith("elif")
    )
    return Site(main.statement, anchor, total, warmup)


def _given(factory: Factory) -> dict[str, ast.expr]:
    call = factory.chain[-1]
    assert isinstance(call, ast.Call)
    signature = library.SIGNATURES.get(factory.path)
    names = signature.parameters if signature else map(str, range(len(call.args)))
    return dict(zip(names, call.args, strict=False)) | {each.arg or "": each.value for each in call.keywords}


def _argument(main: Factory, parameters: tuple[str, ...], calls: list[Factory]) -> Argument | None:
    given = _given(main)
    parameter = next((name for name in parameters if name in given), None)
    if parameter is None:
        return None
    spelling, copies = ast.dump(given[parameter]), {}
    for factory in calls:
        for name, node in _given(factory).items():
            constant = isinstance(node, ast.Constant)
            alike = ast.dump(node) == spelling and (name in parameters or not constant)
            if alike and factory.statement.scope is main.statement.scope:
                copies[node] = factory
            elif name in parameters and factory.path in library.SCHEDULE_OF:
                raise Refusal(node.lineno, _OWN_WAY)
    return Argument(parameter, given[parameter], copies)


def require_no_other_use(factories: list[Factory], site: Site, count: ast.expr) -> None:
    """A scheduler that another option selects, such as a `LambdaLR`, would keep the old `count`."""
    for factory in factories:
        # accelerate itself divides the total of DeepSpeed's stand-in by the processes.
        if factory not in site.total.copies.values() and "DummyScheduler" not in factory.path:
            for node in ast.walk(factory.chain[-1]):
                if isinstance(node, ast.expr) and flow.name_of(node) and ast.dump(node) == ast.dump(count):
                    raise Refusal(node.lineno, _OWN_WAY)


def require_same_preparing(index: Index, site: Site, loader: ast.expr | None) -> None:
    """The check saw one way through the options. The factors must hold for the other ways too."""
    for place in (*getattr(site.statement.node, "targets", ()), *filter(None, [loader])):

        def prepares(node: ast.AST, spelling: str = ast.unparse(place)) -> bool:
            is_prepare = isinstance(node, ast.Call) and field_name(node.func) in library.PREPARING
            return is_prepare and spelling in map(ast.unparse, node.args)  # type: ignore[attr-defined]

        found = [each for each in index.mentioning(".prepare") if any(find(each, prepares))]
        nodes = {each.node for each in found}
        outer = [
            flow.apart_from(each, site.statement).node for each in found if each.scope is site.anchor.scope
        ]
        if outer and not _always(outer, nodes):
            raise Refusal(
                outer[0].lineno,
                f"`{ast.unparse(place)}` is prepared on only some branches, which need different totals.",
            )


def require_same_loader(index: Index, loader: ast.expr, at: Statement) -> None:
    """The loader that is counted `at` a statement must be the one that is then prepared."""
    later = [each for each in flow.stores(index, loader, at.scope) if each.node.lineno > at.node.lineno]
    if later and not any(find(later[0], lambda node: field_name(node) in library.PREPARING)):
        raise Refusal(
            later[0].node.lineno, "The loader may be replaced there, after its batches are counted."
        )


def require_same_stepping(index: Index, site: Site, seen: set[int]) -> None:
    """`seen` holds the lines that the check's runs went through."""
    for value in flow.given_as(index, "step_scheduler_with_optimizer"):
        if not isinstance(value, ast.Constant):
            why = "A setting decides there how far the scheduler moves, and each way needs another total."
            raise Refusal(value.lineno, why)
    steps = {f"{ast.unparse(each)}.step" for each in getattr(site.statement.node, "targets", ())}
    for statement in index.mentioning(".step", r"\(") if seen else ():
        for *_, node in find(statement, lambda node: field_name(node) == "step"):
            if ast.unparse(node) in steps and statement.node.lineno not in seen:
                raise Refusal(
                    statement.node.lineno,
                    "The scheduler is also stepped there, under options that the check does not try.",
                )


def _always(block: list[ast.stmt], wanted: set[ast.stmt]) -> bool:
    return any(
        _always(node.body, wanted) and _always(node.orelse, wanted)
        if isinstance(node, ast.If)
        else node in wanted or _always(getattr(node, "body", []), wanted)
        for node in block
    )
