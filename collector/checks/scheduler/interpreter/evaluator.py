"""Follows the sliced statements of a script for one run."""

import ast
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import Any

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.interpreter.calls import Calls
from collector.checks.scheduler.interpreter.expressions import INLINE
from collector.checks.scheduler.interpreter.generators import generate, relays
from collector.checks.scheduler.models.accelerate import Accumulating, SchedulerModel
from collector.checks.scheduler.models.loaders import adopt
from collector.checks.scheduler.models.operators import arithmetic, compare, iterate, truth
from collector.checks.scheduler.models.values import (
    GAP_KEY,
    SCALARS,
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
    gap_in,
    sources_of,
    spoil,
    traced,
)
from collector.checks.scheduler.slicing import library
from collector.checks.scheduler.slicing.guards import Guard, guard_of, resumes
from collector.checks.scheduler.slicing.index import field_name


class Jump(Enum):
    BREAK = auto()
    CONTINUE = auto()
    RETURN = auto()


class Evaluator(Calls):
    def run_block(self, body: list[ast.stmt], frame: Frame) -> Jump | None:
        for node in self.slice.block(body):
            self.fuel -= 1  # Loops and calls check it.
            handler = _HANDLERS.get(type(node))
            if handler is None:
                raise CannotFollow(node.lineno, "it uses a kind of statement that is not followed")
            if jump := handler(self, node, frame):
                return jump
        return None

    def run_body(self, function: Function, frame: Frame) -> Value:
        if isinstance(function.node, ast.Lambda):
            return self.evaluate(function.node.body, frame)
        if "generator" in function.decorators:
            over = [each for each in frame.variables.values() if isinstance(each, (Model, Cursor))]
            return Cursor(generate(self, function.node.body, frame), over, 1)
        self.run_block(function.node.body, frame)
        return frame.result

    def assign(self, target: ast.expr, value: Value, frame: Frame) -> None:
        if type(target) is ast.Name:
            self.bind(target.id, value, frame)
        elif isinstance(target, (ast.Tuple, ast.List)):
            for element, part in zip(target.elts, self._unpack(value, target), strict=True):
                self.assign(element, part, frame)
        elif isinstance(target, ast.Starred):
            self.assign(target.value, value, frame)
        elif isinstance(target, ast.Attribute):
            self.store(self.evaluate(target.value, frame), target.attr, value, target.lineno)
        elif isinstance(target, ast.Subscript):
            holder = self.evaluate(target.value, frame)
            self.store(holder, self.evaluate(target.slice, frame), value, target.lineno)

    def bind(self, name: str, value: Value, frame: Frame) -> None:
        if name in frame.scope.outer:
            owner = frame.scope.owner(name)
            while frame.scope is not owner and frame.parent:
                frame = frame.parent
        if self.world.state.doubt and type(value) is not Function:
            value = self.world.state.doubt.derived()
        if frame.scope is INLINE:
            frame.variables[name] = value
            return
        if type(value) not in SCALARS:
            if type(value) is Unknown:
                value = adopt(self.world, name, value)
            self.hold((None if frame.scope.is_class else frame.scope, name), value)
            former = frame.variables.get(name)
            if type(former) is SchedulerModel and type(value) is SchedulerModel and former is not value:
                former.seen.replaced = True
        if name in frame.scope.needed:
            frame.variables[name] = value

    def store(self, holder: Value, key: Value, value: Value, line: int) -> None:
        """Assign to an attribute or an item."""
        if self.world.state.doubt:
            spoil([value], self.world.state.doubt)
            value = self.world.state.doubt.derived()
        if isinstance(key, str) and key and type(value) not in SCALARS:
            if type(value) is Unknown:
                value = adopt(self.world, key, value)
            self.hold((None, key), value)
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

    def _unpack(self, value: Value, target: ast.Tuple | ast.List) -> list[Value]:
        count, line = len(target.elts), target.lineno
        if isinstance(value, Unknown):
            return [self.item(value, position, line) for position in range(count)]
        if type(value) in (tuple, list) and not gap_in(value):
            star = next((at for at, each in enumerate(target.elts) if type(each) is ast.Starred), None)
            if star is None and len(value) == count:
                return list(value)
            if star is not None and len(value) >= count - 1:
                end = len(value) - (count - star - 1)
                return [*value[:star], list(value[star:end]), *value[end:]]
        spoil([value], Unknown(line))
        return [Unknown(line) for _ in range(count)]

    def _assign(self, node: ast.Assign | ast.AnnAssign, frame: Frame) -> None:
        if node.value is None:
            return
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if isinstance(node.value, ast.Tuple) and isinstance(targets[0], ast.Tuple):
            value = self._parts(targets[0], node.value, frame)
        else:
            value = self._value_for(targets[0], node.value, frame)
        if self.world.inputs.tracing and sources_of(value):
            computed = type(node.value) is not ast.Constant
            value = traced(value, sources_of(value) | {node.lineno}) if computed else value
        if value is not GAP_KEY:  # A dataclass field without a default.
            for target in targets:
                self.assign(target, value, frame)

    def _value_for(self, target: ast.expr, node: ast.expr, frame: Frame) -> Value:
        if type(node) is not ast.Constant and type(node) is not ast.UnaryOp:
            return self.evaluate(node, frame)
        is_field = frame.scope.is_class or type(target) is not ast.Name
        return self.evaluate_named(node, _label(target), frame, is_field=is_field)

    def _parts(self, target: ast.Tuple, value: ast.Tuple, frame: Frame) -> Value:
        if len(target.elts) != len(value.elts) or any(type(each) is ast.Starred for each in value.elts):
            return self.evaluate(value, frame)
        pairs = zip(target.elts, value.elts, strict=True)
        return tuple(self._value_for(name, each, frame) for name, each in pairs)

    def _augment(self, node: ast.AugAssign, frame: Frame) -> None:
        before, change = self.evaluate(node.target, frame), self.evaluate(node.value, frame)
        after = arithmetic(self.world, type(node.op), before, change, node.lineno)
        if type(before) in (list, dict):  # These change in place, under all their names.
            if type(after) is not type(before) or self.world.state.doubt:
                spoil([before, change], Unknown(node.lineno))
                return
            before.clear()
            (before.extend if type(before) is list else before.update)(after)
            return
        if sources_of(after):
            after = traced(after, sources_of(after) | {node.lineno})
        self.assign(node.target, after, frame)

    def _if(self, node: ast.If, frame: Frame) -> Jump | None:
        world = self.world
        value = self.evaluate(node.test, frame)
        if value is not True and value is not False:
            value = truth(value, node.lineno)
        if world.state.doubt or (value is not True and value is not False):
            return self._uncertain_if(node, value, frame)
        if value and node in self.slice.alarms:
            test: Any = node.test
            world.seen.alarms.append(
                (node.lineno, self.evaluate(test.left, frame), self.evaluate(test.comparators[0], frame))
            )
        jump = self.run_block(node.body if value else node.orelse, frame)
        if jump is Jump.BREAK:
            world.seen.lines.add(node.lineno)
        return jump

    def _uncertain_if(self, node: ast.If, value: bool | Unknown, frame: Frame) -> Jump | None:
        body, other = self.slice.block(node.body), self.slice.block(node.orelse)
        if self.world.state.doubt:  # On another turn of the loop it may go the other way.
            jumps = [self.run_block(block, frame) for block in (node.body, node.orelse)]
            return Jump.RETURN if Jump.RETURN in jumps else None
        taken = None
        if not isinstance(value, Broken):
            if not other and (not body or type(body[0]) is ast.Raise):
                return None
            if node.orelse and type(node.orelse[0]) is ast.Raise:
                taken = True
            elif self.world.state.drawing:
                taken = self._usual_way(node, body, other, frame)
            elif self.world.seen.schedulers and resumes(body):
                taken = False
        if taken is None:
            taken = self.decide(value, node.test)
        return self.run_block(node.body if taken else node.orelse, frame)

    def _usual_way(
        self, node: ast.If, body: list[ast.stmt], other: list[ast.stmt], frame: Frame
    ) -> bool | None:
        """The way that a branch goes in a run with no bad batch and no early stop, if that is its purpose."""
        guards = self.slice.guards
        if node not in guards:
            guards[node] = guard_of(node, body, other, frame.scope, self.slice.index)
        if guards[node] is Guard.STOPS_EARLY:
            for part in ast.walk(node.test):  # A known count there makes it a limit on the steps.
                if isinstance(part, (ast.Name, ast.Attribute)) and _is_plain_name(part):
                    value = self.evaluate(part, frame)
                    if isinstance(value, int) and type(value) is not bool:
                        return None
        return guards[node] and guards[node] is Guard.IMPROVES

    def _match(self, node: ast.Match, frame: Frame) -> Jump | None:
        self.world.require_certainty()
        subject = self.evaluate(node.subject, frame)
        for case in node.cases:
            if self._matches(subject, case.pattern, frame) and (
                case.guard is None or self.decide(self.evaluate(case.guard, frame), case.guard)
            ):
                return self.run_block(case.body, frame)
        return None

    def _matches(self, subject: Value, pattern: ast.pattern, frame: Frame) -> bool:
        if isinstance(pattern, ast.MatchOr):
            return any(self._matches(subject, each, frame) for each in pattern.patterns)
        if isinstance(pattern, ast.MatchAs) and pattern.name is None:
            return True
        if not isinstance(pattern, ast.MatchValue):
            raise CannotFollow(pattern.lineno, "it uses a kind of pattern that is not followed")
        value = self.evaluate(pattern.value, frame)
        return self.decide(compare(self.world, ast.Eq, subject, value, pattern.lineno), pattern.value)

    def _for(self, node: ast.For, frame: Frame) -> Jump | None:
        value = self.evaluate(node.iter, frame)
        items = self.world.state.doubt or iterate(value, node.lineno)
        if isinstance(items, Unknown):
            self._uncertain_loop(node, items, frame)
            return None

        def turns() -> Iterator[None]:
            for item in items:
                self.assign(node.target, item, frame)
                yield None

        self.world.state.bounds.append(value.sources if type(value) is Span else frozenset())
        try:
            return self._loop(node, turns(), frame)
        finally:
            self.world.state.bounds.pop()

    def _while(self, node: ast.While, frame: Frame) -> Jump | None:
        def turns() -> Iterator[None]:
            while (
                going := self.world.state.doubt or truth(self.evaluate(node.test, frame), node.lineno)
            ) is True:
                yield None
            if isinstance(going, Unknown):
                self._uncertain_loop(node, going, frame)

        return self._loop(node, turns(), frame)

    def _loop(self, node: ast.For | ast.While, turns: Iterator[None], frame: Frame) -> Jump | None:
        world, jump = self.world, None
        before = (world.seen.optimizer_steps, len(world.state.marks))
        for _ in turns:
            self.spend(node.lineno)
            jump = self.run_block(node.body, frame)
            if jump is Jump.BREAK or jump is Jump.RETURN:
                break
        if before != (world.seen.optimizer_steps, len(world.state.marks)):
            world.seen.lines.add(node.lineno)
        if jump is Jump.BREAK:
            return None
        return jump if jump is Jump.RETURN else self.run_block(node.orelse, frame)

    def _uncertain_loop(self, node: ast.For | ast.While, cause: Unknown, frame: Frame) -> None:
        """Whatever the loop may assign becomes unknown. If it may do more than that, the run stops."""
        if isinstance(cause, Broken):
            raise cause.stop()
        before, self.world.state.doubt = self.world.state.doubt, cause
        if isinstance(node, ast.For):
            self.assign(node.target, cause.derived(), frame)
        else:
            self.evaluate(node.test, frame)
        if Jump.RETURN in [self.run_block(block, frame) for block in (node.body, node.orelse)]:
            raise cause.stop()
        self.world.state.doubt = before

    def _with(self, node: ast.With, frame: Frame) -> Jump | None:
        before = self.world.state.accumulating
        try:
            for item in node.items:
                value = self.evaluate(item.context_expr, frame)
                if type(value) is Accumulating:
                    value.accelerator.enter(value.line)
                    self.world.state.unentered -= 1
                elif type(value) is Record and any(
                    scope.name in ("__enter__", "__exit__") for scope in self.slice.acting
                ):
                    raise CannotFollow(node.lineno, "a context manager there bears on the schedule")
                if item.optional_vars:
                    passes_itself = isinstance(
                        value, (Model, Span, Cursor, Unknown)
                    )  # A progress bar, a file.
                    self.assign(item.optional_vars, value if passes_itself else Unknown(node.lineno), frame)
            return self.run_block(node.body, frame)
        finally:
            self.world.state.accumulating = before

    def _try(self, node: ast.Try, frame: Frame) -> Jump | None:
        try:
            jump = self._attempt(node, frame)
        except Raised:
            self.run_block(node.finalbody, frame)
            raise
        return self.run_block(node.finalbody, frame) or jump

    def _attempt(self, node: ast.Try, frame: Frame) -> Jump | None:
        crashed = self.world.seen.crash
        for handler in node.handlers:
            recovers = any(type(each) not in _LEAVING for each in self.slice.block(handler.body))
            if recovers and "StopIteration" not in _caught(handler) and not _for_unsized_data(node, handler):
                cause = Unknown(handler.lineno, "it depends on whether an exception is raised")
                if self.world.state.doubt:
                    self.run_block(handler.body, frame)
                elif self.world.inputs.choices.choose(handler, cause):
                    return self.run_block(handler.body, frame)
        try:
            jump = self.run_block(node.body, frame)
        except Raised as raised:
            for handler in node.handlers:
                broad = {"BaseException"} if raised.name == "SystemExit" else {"BaseException", "Exception"}
                if _caught(handler) & {raised.name, *broad}:
                    return self.run_block(handler.body, frame)
            raise
        if (
            node.handlers
            and self.world.seen.crash is not crashed
            and _caught_any(node, self.world.seen.crash)
        ):
            raise CannotFollow(node.lineno, "it recovers from an error in its own arithmetic")
        return jump or self.run_block(node.orelse, frame)

    def _raise(self, node: ast.Raise, frame: Frame) -> None:
        if not self.world.state.doubt:
            raise Raised(_last_name(node.exc) if node.exc else "", node.lineno)

    def _return(self, node: ast.Return, frame: Frame) -> Jump:
        frame.result = self.evaluate(node.value, frame) if node.value else None
        if sources_of(frame.result):
            frame.result = traced(frame.result, sources_of(frame.result) | {node.lineno})
        if self.world.state.doubt:
            frame.result = self.world.state.doubt.derived()
        return Jump.RETURN

    def _expression(self, node: ast.Expr, frame: Frame) -> None:
        self.discarded = node.value
        self.evaluate(node.value, frame)

    def _function(self, node: ast.FunctionDef, frame: Frame) -> None:
        scope = self.slice.index.scopes[node]
        decorators = {_last_name(each) for each in node.decorator_list}
        if decorators - library.TRANSPARENT_DECORATORS:
            decorators.add("unfollowed")
        elif self.slice.index.is_generator(scope):
            decorators.add("generator" if relays(node.body) else "unfollowed")
        closure = frame.parent if frame.scope.is_class and frame.parent else frame
        self.bind(node.name, Function(node, scope, closure, frozenset(decorators)), frame)

    def _class(self, node: ast.ClassDef, frame: Frame) -> None:
        inner = Frame(self.slice.index.scopes[node], frame)
        bases = [self.evaluate(base, frame) for base in node.bases]
        self.run_block(node.body, inner)
        kind = Class(inner.scope, [base for base in bases if isinstance(base, Class)], inner.variables)
        intercepts = {"__setattr__", "__getattribute__", "__new__"} & set(inner.scope.assignments)
        for member in kind.fields.values():
            if type(member) is Function:
                member.owner = member.owner or kind
                intercepts |= member.decorators & {"setter"}
        unfollowed = Unknown(node.lineno, "a class there intercepts its own attributes")
        self.bind(node.name, unfollowed if intercepts else kind, frame)


_LEAVING = (ast.Break, ast.Continue, ast.Raise, ast.Return)


def _label(target: ast.expr) -> str:
    return target.id if type(target) is ast.Name else field_name(target) or ""


def _last_name(node: ast.expr) -> str:
    return _label(node.func if isinstance(node, ast.Call) else node)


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


def _is_position(key: Value, items: list[Value]) -> bool:
    return isinstance(key, int) and -len(items) <= key < len(items) and not gap_in(items)


def _is_plain_name(node: ast.expr) -> bool:
    return _is_plain_name(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)


_HANDLERS: dict[type, Callable[[Evaluator, Any, Frame], Jump | None]] = {
    ast.Assign: Evaluator._assign,
    ast.AnnAssign: Evaluator._assign,
    ast.AugAssign: Evaluator._augment,
    ast.Expr: Evaluator._expression,
    ast.If: Evaluator._if,
    ast.Match: Evaluator._match,
    ast.For: Evaluator._for,
    ast.While: Evaluator._while,
    ast.With: Evaluator._with,
    ast.Try: Evaluator._try,
    ast.Raise: Evaluator._raise,
    ast.Return: Evaluator._return,
    ast.FunctionDef: Evaluator._function,
    ast.ClassDef: Evaluator._class,
    ast.Break: lambda *_: Jump.BREAK,
    ast.Continue: lambda *_: Jump.CONTINUE,
    ast.Assert: lambda *_: None,
}
