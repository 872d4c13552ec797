"""Follows statements: assignments, branches, loops and definitions."""

import ast
from collections.abc import Iterator
from typing import Any

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.interpreter.assignment import assign, bind
from collector.checks.scheduler.interpreter.evaluator import Evaluator, Handlers, Jump
from collector.checks.scheduler.interpreter.invocation import relays
from collector.checks.scheduler.models.accelerate import Accumulating
from collector.checks.scheduler.models.operators import arithmetic, compare, iterate, truth
from collector.checks.scheduler.models.values import (
    GAP_KEY,
    Broken,
    Class,
    Cursor,
    Frame,
    Function,
    Model,
    Raised,
    Record,
    Span,
    Unknown,
    Value,
    sources_of,
    spoil,
    traced,
)
from collector.checks.scheduler.slicing import library
from collector.checks.scheduler.slicing.accumulation import entered
from collector.checks.scheduler.slicing.guards import Guard, guard_of, resumes
from collector.checks.scheduler.slicing.index import label

_LEAVING = (ast.Break, ast.Continue, ast.Raise, ast.Return)


def _assign(evaluator: Evaluator, node: ast.Assign | ast.AnnAssign, frame: Frame) -> None:
    if node.value is None:
        return
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    if isinstance(node.value, ast.Tuple) and isinstance(targets[0], ast.Tuple):
        value = _parts(evaluator, targets[0], node.value, frame)
    else:
        value = _value_for(evaluator, targets[0], node.value, frame)
    if evaluator.world.inputs.tracing and sources_of(value):
        computed = type(node.value) is not ast.Constant
        value = traced(value, sources_of(value) | {node.lineno}) if computed else value
    if value is not GAP_KEY:  # A dataclass field without a default.
        for target in targets:
            assign(evaluator, target, value, frame)


def _value_for(evaluator: Evaluator, target: ast.expr, node: ast.expr, frame: Frame) -> Value:
    if type(node) is not ast.Constant and type(node) is not ast.UnaryOp:
        return evaluator.evaluate(node, frame)
    is_field = frame.scope.is_class or type(target) is not ast.Name
    return evaluator.evaluate_named(node, label(target), frame, is_field=is_field)


def _parts(evaluator: Evaluator, target: ast.Tuple, value: ast.Tuple, frame: Frame) -> Value:
    if len(target.elts) != len(value.elts) or any(type(each) is ast.Starred for each in value.elts):
        return evaluator.evaluate(value, frame)
    pairs = zip(target.elts, value.elts, strict=True)
    return tuple(_value_for(evaluator, name, each, frame) for name, each in pairs)


def _augment(evaluator: Evaluator, node: ast.AugAssign, frame: Frame) -> None:
    before, change = evaluator.evaluate(node.target, frame), evaluator.evaluate(node.value, frame)
    after = arithmetic(evaluator.world, type(node.op), before, change, node.lineno)
    if type(before) in (list, dict):  # These change in place, under all their names.
        if type(after) is not type(before) or evaluator.world.state.doubt:
            spoil([before, change], Unknown(node.lineno))
            return
        before.clear()
        (before.extend if type(before) is list else before.update)(after)
        return
    if sources_of(after):
        after = traced(after, sources_of(after) | {node.lineno})
    assign(evaluator, node.target, after, frame)


def _if(evaluator: Evaluator, node: ast.If, frame: Frame) -> Jump | None:
    world = evaluator.world
    value = evaluator.evaluate(node.test, frame)
    if value is not True and value is not False:
        value = truth(value, node.lineno)
    if world.state.doubt or (value is not True and value is not False):
        return _uncertain_if(evaluator, node, value, frame)
    if value and node in evaluator.slice.alarms:
        test: Any = node.test
        world.seen.alarms.append(
            (
                node.lineno,
                evaluator.evaluate(test.left, frame),
                evaluator.evaluate(test.comparators[0], frame),
            )
        )
    jump = evaluator.run_block(node.body if value else node.orelse, frame)
    if jump is Jump.BREAK:
        world.seen.lines.add(node.lineno)
    return jump


def _uncertain_if(evaluator: Evaluator, node: ast.If, value: bool | Unknown, frame: Frame) -> Jump | None:
    body, other = evaluator.slice.block(node.body), evaluator.slice.block(node.orelse)
    if evaluator.world.state.doubt:  # On another turn of the loop it may go the other way.
        jumps = [evaluator.run_block(block, frame) for block in (node.body, node.orelse)]
        return Jump.RETURN if Jump.RETURN in jumps else None
    taken = None
    if not isinstance(value, Broken):
        if not other and (not body or type(body[0]) is ast.Raise):
            return None
        if node.orelse and type(node.orelse[0]) is ast.Raise:
            taken = True
        elif evaluator.world.state.drawing:
            taken = _usual_way(evaluator, node, body, other, frame)
        elif evaluator.world.seen.schedulers and resumes(body):
            taken = False
    if taken is None:
        taken = evaluator.decide(value, node.test)
    return evaluator.run_block(node.body if taken else node.orelse, frame)


def _usual_way(
    evaluator: Evaluator, node: ast.If, body: list[ast.stmt], other: list[ast.stmt], frame: Frame
) -> bool | None:
    """The way that a branch goes in a run with no bad batch and no early stop, if that is its purpose."""
    guards = evaluator.slice.guards
    if node not in guards:
        guards[node] = guard_of(
            node, body, other, frame.scope, evaluator.slice.index, in_batch=evaluator.world.state.in_batch
        )
    if guards[node] is Guard.STOPS_EARLY:
        for part in ast.walk(node.test):  # A known count there makes it a limit on the steps.
            if isinstance(part, (ast.Name, ast.Attribute)) and _is_plain_name(part):
                value = evaluator.evaluate(part, frame)
                if isinstance(value, int) and type(value) is not bool:
                    return None
    return guards[node] and guards[node] in (Guard.IMPROVES, Guard.TAKES_A_BATCH)


def _match(evaluator: Evaluator, node: ast.Match, frame: Frame) -> Jump | None:
    evaluator.world.require_certainty()
    subject = evaluator.evaluate(node.subject, frame)
    for case in node.cases:
        if _matches(evaluator, subject, case.pattern, frame) and (
            case.guard is None or evaluator.decide(evaluator.evaluate(case.guard, frame), case.guard)
        ):
            return evaluator.run_block(case.body, frame)
    return None


def _matches(evaluator: Evaluator, subject: Value, pattern: ast.pattern, frame: Frame) -> bool:
    if isinstance(pattern, ast.MatchOr):
        return any(_matches(evaluator, subject, each, frame) for each in pattern.patterns)
    if isinstance(pattern, ast.MatchAs) and pattern.name is None:
        return True
    if not isinstance(pattern, ast.MatchValue):
        raise CannotFollow(pattern.lineno, "it uses a kind of pattern that is not followed")
    value = evaluator.evaluate(pattern.value, frame)
    return evaluator.decide(compare(evaluator.world, ast.Eq, subject, value, pattern.lineno), pattern.value)


def _for(evaluator: Evaluator, node: ast.For, frame: Frame) -> Jump | None:
    value = evaluator.evaluate(node.iter, frame)
    items = evaluator.world.state.doubt or iterate(value, node.lineno)
    if isinstance(items, Unknown):
        _uncertain_loop(evaluator, node, items, frame)
        return None

    def turns() -> Iterator[None]:
        for item in items:
            assign(evaluator, node.target, item, frame)
            yield None

    evaluator.world.state.bounds.append(value.sources if type(value) is Span else frozenset())
    try:
        return _loop(evaluator, node, turns(), frame)
    finally:
        evaluator.world.state.bounds.pop()


def _while(evaluator: Evaluator, node: ast.While, frame: Frame) -> Jump | None:
    def turns() -> Iterator[None]:
        while (
            going := evaluator.world.state.doubt or truth(evaluator.evaluate(node.test, frame), node.lineno)
        ) is True:
            yield None
        if isinstance(going, Unknown):
            _uncertain_loop(evaluator, node, going, frame)

    return _loop(evaluator, node, turns(), frame)


def _loop(
    evaluator: Evaluator, node: ast.For | ast.While, turns: Iterator[None], frame: Frame
) -> Jump | None:
    world, jump = evaluator.world, None
    before = (world.seen.optimizer_steps, len(world.state.marks))
    for _ in turns:
        evaluator.spend(node.lineno)
        jump = evaluator.run_block(node.body, frame)
        if jump is Jump.BREAK or jump is Jump.RETURN:
            break
    if before != (world.seen.optimizer_steps, len(world.state.marks)):
        world.seen.lines.add(node.lineno)
    if jump is Jump.BREAK:
        return None
    return jump if jump is Jump.RETURN else evaluator.run_block(node.orelse, frame)


def _uncertain_loop(evaluator: Evaluator, node: ast.For | ast.While, cause: Unknown, frame: Frame) -> None:
    """Whatever the loop may assign becomes unknown. If it may do more than that, the run stops."""
    if isinstance(cause, Broken):
        raise cause.stop()
    before, evaluator.world.state.doubt = evaluator.world.state.doubt, cause
    if isinstance(node, ast.For):
        assign(evaluator, node.target, cause.derived(), frame)
    else:
        evaluator.evaluate(node.test, frame)
    if Jump.RETURN in [evaluator.run_block(block, frame) for block in (node.body, node.orelse)]:
        raise cause.stop()
    evaluator.world.state.doubt = before


def _with(evaluator: Evaluator, node: ast.With, frame: Frame) -> Jump | None:
    before = evaluator.world.state.accumulating
    try:
        for item in node.items:
            value = evaluator.evaluate(entered(item.context_expr), frame)
            if type(value) is Accumulating:
                value.accelerator.enter(value.line, trains=node not in evaluator.slice.idle)
            elif type(value) is Record and any(
                scope.name in ("__enter__", "__exit__") for scope in evaluator.slice.acting
            ):
                raise CannotFollow(node.lineno, "a context manager there bears on the schedule")
            if item.optional_vars:
                passes_itself = isinstance(value, (Model, Span, Cursor, Unknown))  # A progress bar, a file.
                assign(evaluator, item.optional_vars, value if passes_itself else Unknown(node.lineno), frame)
        return evaluator.run_block(node.body, frame)
    finally:
        evaluator.world.state.accumulating = before


def _try(evaluator: Evaluator, node: ast.Try, frame: Frame) -> Jump | None:
    try:
        jump = _attempt(evaluator, node, frame)
    except Raised:
        evaluator.run_block(node.finalbody, frame)
        raise
    return evaluator.run_block(node.finalbody, frame) or jump


def _attempt(evaluator: Evaluator, node: ast.Try, frame: Frame) -> Jump | None:
    crashed = evaluator.world.seen.crash
    for handler in node.handlers:
        recovers = any(type(each) not in _LEAVING for each in evaluator.slice.block(handler.body))
        if recovers and "StopIteration" not in _caught(handler) and not _for_unsized_data(node, handler):
            cause = Unknown(handler.lineno, "it depends on whether an exception is raised")
            if evaluator.world.state.doubt:
                evaluator.run_block(handler.body, frame)
            elif evaluator.world.inputs.choices.choose(handler, cause):
                return evaluator.run_block(handler.body, frame)
    try:
        jump = evaluator.run_block(node.body, frame)
    except Raised as raised:
        for handler in node.handlers:
            broad = {"BaseException"} if raised.name == "SystemExit" else {"BaseException", "Exception"}
            if _caught(handler) & {raised.name, *broad}:
                return evaluator.run_block(handler.body, frame)
        raise
    if (
        node.handlers
        and evaluator.world.seen.crash is not crashed
        and _caught_any(node, evaluator.world.seen.crash)
    ):
        raise CannotFollow(node.lineno, "it recovers from an error in its own arithmetic")
    return jump or evaluator.run_block(node.orelse, frame)


def _raise(evaluator: Evaluator, node: ast.Raise, frame: Frame) -> None:
    if not evaluator.world.state.doubt:
        raise Raised(_last_name(node.exc) if node.exc else "", node.lineno)


def _return(evaluator: Evaluator, node: ast.Return, frame: Frame) -> Jump:
    frame.result = evaluator.evaluate(node.value, frame) if node.value else None
    if sources_of(frame.result):
        frame.result = traced(frame.result, sources_of(frame.result) | {node.lineno})
    if evaluator.world.state.doubt:
        frame.result = evaluator.world.state.doubt.derived()
    return Jump.RETURN


def _expression(evaluator: Evaluator, node: ast.Expr, frame: Frame) -> None:
    evaluator.discarded = node.value
    evaluator.evaluate(node.value, frame)


def _function(evaluator: Evaluator, node: ast.FunctionDef, frame: Frame) -> None:
    scope = evaluator.slice.index.scopes[node]
    decorators = {_last_name(each) for each in node.decorator_list}
    if decorators - library.TRANSPARENT_DECORATORS:
        decorators.add("unfollowed")
    elif evaluator.slice.index.is_generator(scope):
        decorators.add("generator" if relays(node.body) else "unfollowed")
    closure = frame.parent if frame.scope.is_class and frame.parent else frame
    bind(evaluator, node.name, Function(node, scope, closure, frozenset(decorators)), frame)


def _class(evaluator: Evaluator, node: ast.ClassDef, frame: Frame) -> None:
    inner = Frame(evaluator.slice.index.scopes[node], frame)
    bases = [evaluator.evaluate(base, frame) for base in node.bases]
    evaluator.run_block(node.body, inner)
    kind = Class(inner.scope, [base for base in bases if isinstance(base, Class)], inner.variables)
    intercepts = {"__setattr__", "__getattribute__", "__new__"} & set(inner.scope.assignments)
    for member in kind.fields.values():
        if type(member) is Function:
            member.owner = member.owner or kind
            intercepts |= member.decorators & {"setter"}
    unfollowed = Unknown(node.lineno, "a class there intercepts its own attributes")
    bind(evaluator, node.name, unfollowed if intercepts else kind, frame)


def _last_name(node: ast.expr) -> str:
    return label(node.func if isinstance(node, ast.Call) else node)


def _caught(handler: ast.ExceptHandler) -> set[str]:
    if handler.type is None:
        return {"BaseException"}
    return {_last_name(each) for each in getattr(handler.type, "elts", [handler.type])}


def _for_unsized_data(node: ast.Try, handler: ast.ExceptHandler) -> bool:
    """A fallback for a loader without a length. The verdict is about those that have one."""
    return _caught(handler) <= {"TypeError", "NotImplementedError", "AttributeError"} and any(
        isinstance(each, ast.Call) and _last_name(each) == "len" for each in ast.walk(node.body[0])
    )


def _caught_any(node: ast.Try, crash: Any) -> bool:
    return any(_caught(handler) & {crash.error, "Exception", "BaseException"} for handler in node.handlers)


def _is_plain_name(node: ast.expr) -> bool:
    return _is_plain_name(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)


HANDLERS: Handlers = {
    ast.Assign: _assign,
    ast.AnnAssign: _assign,
    ast.AugAssign: _augment,
    ast.Expr: _expression,
    ast.If: _if,
    ast.Match: _match,
    ast.For: _for,
    ast.While: _while,
    ast.With: _with,
    ast.Try: _try,
    ast.Raise: _raise,
    ast.Return: _return,
    ast.FunctionDef: _function,
    ast.ClassDef: _class,
    ast.Break: lambda *_: Jump.BREAK,
    ast.Continue: lambda *_: Jump.CONTINUE,
    ast.Assert: lambda *_: None,
}
