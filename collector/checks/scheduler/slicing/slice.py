"""The statements that can affect the scheduler, found by working backwards from where it is built.

A name is either in the slice with every assignment to it, or unknown to the evaluator. The same holds for
fields, which are told apart by name alone. So leaving something out can give `unknown`, never a wrong number.
"""

import ast
from collections import defaultdict
from collections.abc import Container, Iterable
from typing import Any

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.slicing import library
from collector.checks.scheduler.slicing.guards import Guard
from collector.checks.scheduler.slicing.index import (
    Chain,
    Index,
    Scope,
    Statement,
    children,
    field_name,
    own_expressions,
    text_of,
)

MAX_STATEMENTS = 1_500


class Slice:
    def __init__(self, index: Index, modelled: Container[str]) -> None:
        self.index = index
        self.modelled = modelled
        """The library functions whose results can be computed."""
        self.statements: set[ast.AST] = set()
        self.live: set[ast.AST] = set()
        """The calls to make and the arguments to evaluate."""
        self.fields: set[str] = set()
        self.acting: list[Scope] = []
        """Functions that matter for what they do, so that every call of them matters too."""
        self.used: set[ast.AST] = set()
        """The expressions whose values are needed."""
        self.optimizer_steps: set[ast.AST] = set()
        """In a script that never accumulates through accelerate: the calls that may step an optimizer."""
        self.idle: set[ast.AST] = set()
        """The `accumulate` blocks that train nothing."""
        self.constant_calls: dict[ast.AST, Any] = {}
        """The evaluator's cache of arguments that are the same on every run."""
        self.alarms: set[ast.AST] = set()
        """Warnings about the total, whose conditions are recorded."""
        self.dataset_lengths: set[int] = set()
        """Lines that take the length of something that is later given to a loader."""
        self.guards: dict[ast.AST, Guard | None] = {}
        """The evaluator's cache of what each undecided branch is for."""
        self.adopted: set[tuple[str, int]] = set()
        """Names given a value from another file that is later prepared and drawn from, and its line."""
        self._calls: defaultdict[Scope, list[tuple[ast.Call, Scope]]] = defaultdict(list)
        self._blocks: dict[int, list[ast.stmt]] = {}

    def size(self) -> int:
        """Grows whenever the slice does."""
        learnt = len(self.dataset_lengths) + len(self.adopted)
        return len(self.statements) + len(self.live) + len(self.used) + learnt

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        """The part of a block that is in the slice."""
        kept = self._blocks.get(id(body))
        if kept is None:
            kept = self._blocks[id(body)] = [node for node in body if node in self.statements]
        return kept

    def keep(self, statement: Statement) -> None:
        """Add a statement, and whatever decides whether it runs."""
        node = statement.node
        if node in self.statements:
            return
        if len(self.statements) >= MAX_STATEMENTS:
            raise CannotFollow(node.lineno, "too much of the file bears on the schedule")
        self.statements.add(node)
        self._blocks.clear()
        self.guards.clear()
        if statement.parent:
            self.keep(statement.parent)
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            self._keep_definition(node, statement)
        elif isinstance(node, (ast.If, ast.While)):
            self.use(node.test, statement.scope)
        elif isinstance(node, ast.For):
            self.use(node.iter, statement.scope)
        elif isinstance(node, ast.Match):
            for part in (node.subject, *(each for case in node.cases for each in (case.pattern, case.guard))):
                if part:
                    self.use(part, statement.scope)
        for jump in statement.jumps:
            if isinstance(jump.node, (ast.Break, ast.Continue)) or _ends_at_a_count(jump):
                self.keep_whole(jump)

    def keep_whole(self, statement: Statement) -> None:
        self.keep(statement)
        if not isinstance(statement.node, ast.Raise):
            for node in own_expressions(statement.node):
                self.use(node, statement.scope)

    def touch(self, statement: Statement, chain: Chain) -> None:
        """Add a statement for the effect of the last node of `chain`."""
        self.keep(statement)
        self.act(statement.scope)
        self.live.update(chain[1:])
        for node in chain[1:]:
            if type(node) is ast.Call:
                self.use(node.func, statement.scope)
            self.use(node, statement.scope)
        if not isinstance(statement.node, ast.With):
            self.keep_whole(statement)

    def act(self, scope: Scope) -> None:
        if scope.parent and not scope.is_class and scope not in self.acting:
            self.acting.append(scope)

    def need_name(self, name: str, seen_from: Scope) -> None:
        scope = seen_from.owner(name)
        if scope is None or name in scope.needed:
            return
        scope.needed.add(name)
        for statement in scope.assignments[name]:
            self._keep_assignment(statement, name)
            if statement.scope is not scope:
                self.act(statement.scope)
        for call, caller in list(self._calls.get(scope, ())):
            self._pass(call, caller, scope, name)

    def need_field(self, name: str) -> None:
        if name in self.fields:
            return
        self.fields.add(name)
        for statement in self.index.fields.get(name, ()):
            scope = statement.scope
            if scope.is_class:
                scope.needed.add(name)
            self._keep_assignment(statement, name)
            if not _fills_new_instance(statement):
                self.act(scope)

    def use(self, node: ast.AST, scope: Scope) -> None:
        """Add what the value of an expression depends on."""
        if type(node) is ast.Constant or node in self.used:
            return
        self.used.add(node)
        if type(node) is ast.Name:
            if type(node.ctx) is ast.Load:
                self.need_name(node.id, scope)
        elif type(node) is ast.Call:
            self._use_call(node, scope)
        elif type(node) is ast.Attribute and (path := scope.external(node)) and library.is_known(path):
            pass
        elif type(node) is not ast.JoinedStr:
            if (name := field_name(node)) and type(node.ctx) is ast.Load:  # type: ignore[attr-defined]
                self.need_field(name)
            for child in children(node):
                self.use(child, scope)

    def callees(self, call: ast.Call, scope: Scope) -> list[Scope] | None:
        """The functions in the file that a call runs; None if it may run something else."""
        if type(call.func) is not ast.Name or not (owner := scope.owner(call.func.id)):
            return None
        found: list[Scope] = []
        for statement in owner.assignments[call.func.id]:
            inner = self.index.scopes.get(statement.node)
            if inner and inner.is_class:
                methods = inner.assignments.get("__init__")
                inner = self.index.scopes.get(methods[0].node) if methods else None
            if inner is None:
                return None
            found.append(inner)
        return found or None

    def _keep_definition(self, node: ast.FunctionDef | ast.ClassDef, statement: Statement) -> None:
        statement.scope.needed.add(node.name)
        if isinstance(node, ast.ClassDef):
            inner = self.index.scopes[node]
            for name in ("__init__", "__post_init__"):
                for method in inner.assignments.get(name, ()):
                    self.keep(method)
            if any(isinstance(base, ast.Name) and not statement.scope.external(base) for base in node.bases):
                for call in self.index.mentioning("__init__", r"\(") + self.index.mentioning("__post_init__"):
                    if call.scope.parent is inner:  # It runs a constructor of a base in this file.
                        self.keep_whole(call)
        else:
            for each in self.index.scopes[node].returns:
                self.keep_whole(each)
            for each in self.index.yields(self.index.scopes[node]):
                self.keep_whole(each)
        for other in statement.scope.assignments.get(node.name, ()):  # A later one may replace it.
            self._keep_assignment(other, node.name)
        for expression in node.bases if isinstance(node, ast.ClassDef) else own_expressions(node):
            self.use(expression, statement.scope)

    def _keep_assignment(self, statement: Statement, name: str) -> None:
        node, scope = statement.node, statement.scope
        self.keep(statement)
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            return
        for chain in self.index.inline_assignments.get(statement, ()):
            self.touch(statement, chain)
        if isinstance(node, ast.AnnAssign):
            self._use_all([node.target, *filter(None, [node.value])], scope)
        elif isinstance(node, ast.Assign) and (pairs := paired(node)):
            # `model, loader = accelerator.prepare(model, loader)`: the loader does not depend on the model.
            if isinstance(node.value, ast.Call):
                self.live.add(node.value)
                self.use(node.value.func, scope)
            for target, value in pairs:
                if name in (getattr(target, "id", None), field_name(target)):
                    self._use_all([target, value], scope)
        else:
            self.keep_whole(statement)

    def _use_all(self, nodes: Iterable[ast.AST], scope: Scope) -> None:
        for node in nodes:
            self.live.add(node)
            self.use(node, scope)

    def _use_call(self, call: ast.Call, scope: Scope) -> None:
        function = call.func
        signature = None
        if path := scope.external(function):
            if path not in self.modelled:
                return
            self._refuse_if_replaced(path)
            signature = library.SIGNATURES.get(path)
        elif type(function) is ast.Attribute and function.attr not in self.index.fields:
            if function.attr not in library.METHODS:
                return
            signature = library.METHOD_SIGNATURES.get(function.attr)
        self._use_all([call, function], scope)
        if callees := self.callees(call, scope):
            for callee in callees:
                self._calls[callee].append((call, scope))
                for name in list(callee.needed):
                    self._pass(call, scope, callee, name)
            return
        if signature is None or any(type(argument) is ast.Starred for argument in call.args):
            self._use_all(call.args + [keyword.value for keyword in call.keywords], scope)
            for argument in call.args[:2]:  # The name in `config.get("a")` or `getattr(args, "a")`.
                if text := text_of(argument):
                    self.need_field(text)
            if any(keyword.arg is None for keyword in call.keywords):
                self._need_members(function, scope)
            return
        given: list[tuple[str | None, ast.expr]] = [
            *zip(signature.parameters, call.args, strict=False),
            *((k.arg, k.value) for k in call.keywords),
        ]
        self._use_all([value for name, value in given if name is None or name in signature.used], scope)
        if any(name is None for name, _ in given):
            self._need_fields(signature.used)
        if any(name == "batch_sampler" for name, _ in given):
            self._need_fields(("batch_size", "drop_last"))

    def _refuse_if_replaced(self, path: str) -> None:
        for statement in self.index.fields.get(path.partition(".")[2], ()):
            if any(statement.scope.external(each) == path for each in getattr(statement.node, "targets", ())):
                raise CannotFollow(statement.node.lineno, "it replaces a library's function")

    def _need_fields(self, names: Iterable[str]) -> None:
        for name in sorted(names):
            self.need_field(name)

    def _need_members(self, function: ast.expr, scope: Scope) -> None:
        """For `**` into a method: any of its parameters may be filled from a field."""
        for statement in self.index.fields.get(field_name(function) or "", ()):
            if method := self.index.scopes.get(statement.node):
                self._need_fields(method.parameters)

    def _pass(self, call: ast.Call, caller: Scope, callee: Scope, name: str) -> None:
        """Add the argument that a call gives for a name in the function."""
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        if name not in callee.parameters:
            given = callee.node.args  # type: ignore[union-attr]
            if name in [each.arg for each in (given.vararg, given.kwarg) if each]:
                self._use_all([*call.args, *keywords.values()], caller)
            return
        if None in keywords:
            self.need_field(name)
            self._use_all([keyword.value for keyword in call.keywords if keyword.arg is None], caller)
        positional = callee.positional[callee.is_method :]
        if name in keywords:
            self._use_all([keywords[name]], caller)
        elif any(type(argument) is ast.Starred for argument in call.args):
            self._use_all(call.args, caller)
        elif name in positional:
            self._use_all(call.args[positional.index(name) :][:1], caller)


def paired(node: ast.Assign) -> list[tuple[ast.expr, ast.expr]]:
    """The targets of `a, b = x, y` or `a, b = accelerator.prepare(x, y)`, each with its own value."""
    target, value = node.targets[0], node.value
    if len(node.targets) > 1 or not isinstance(target, (ast.Tuple, ast.List)):
        return []
    if isinstance(value, ast.Call) and field_name(value.func) == "prepare":
        values = value.args
    elif isinstance(value, ast.Tuple):
        values = value.elts
    else:
        return []
    if len(values) != len(target.elts) or any(type(each) is ast.Starred for each in values):
        return []
    if any(isinstance(each, (ast.Starred, ast.Tuple, ast.List)) for each in target.elts):
        return []
    return list(zip(target.elts, values, strict=True))


def _fills_new_instance(statement: Statement) -> bool:
    """`self.a = ...` in a constructor matters only if the instance does, and then the call is sliced."""
    scope, node = statement.scope, statement.node
    if scope.name not in ("__init__", "__post_init__") or not isinstance(node, ast.Assign):
        return False
    holder = getattr(node.targets[0], "value", None)
    return isinstance(holder, ast.Name) and [holder.id] == scope.positional[:1]


def _ends_at_a_count(jump: Statement) -> bool:
    """Whether a `raise` or an exit is guarded by a counter. Other ones report errors, and are left out."""
    test = getattr(jump.parent.node, "test", None) if jump.parent else None
    if not isinstance(test, ast.Compare):
        return False
    for side in (test.left, *test.comparators):
        owner = jump.scope.owner(side.id) if isinstance(side, ast.Name) else None
        assignments = owner.assignments[side.id] if owner and isinstance(side, ast.Name) else []
        if any(isinstance(each.node, (ast.AugAssign, ast.For)) for each in assignments):
            return True
    return False
