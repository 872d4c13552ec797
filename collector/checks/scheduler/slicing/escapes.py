"""Follows objects forwards, to every statement that may change them without assigning to a name.

The slice finds assignments. This finds `scheduler.step()`, `setattr(args, ...)`, `helper(args)` and the
calls of functions that hold such statements, through aliases, parameters and returned values.
"""

import ast

from collector.checks.scheduler.slicing import library
from collector.checks.scheduler.slicing.index import Chain, Scope, Statement, field_name, find
from collector.checks.scheduler.slicing.slice import Slice, paired

Holder = tuple[Scope | None, str]
"""A variable, or with no scope a field."""

_EXPOSING = ("step", "scheduler", "__dict__")
# Skips plain reads such as `args.seed`, which are most mentions; captures the name of a called method.
_USE = rf"\.\w+(?=\()|(?=\.(?:{'|'.join(_EXPOSING)})\b)|(?![\w.])"
_CALLED_FOR_AN_INSTANCE = ("__init__", "__post_init__", "__call__", "__enter__", "__exit__")
_CONTAINERS = (ast.Tuple, ast.List, ast.Set, ast.Dict)
_CARRIERS = (ast.withitem, ast.Starred, ast.keyword, ast.IfExp, ast.BoolOp, ast.BinOp, ast.Await)


class Watcher:
    def __init__(self, sliced: Slice) -> None:
        self.slice = sliced
        self.index = sliced.index
        self._watched: set[tuple[Holder, bool, bool]] = set()
        self._settled = 0

    def settle(self) -> None:
        """Add the calls of every function that has come to matter."""
        acting = self.slice.acting
        while self._settled < len(acting):
            scope = acting[self._settled]
            self._settled += 1
            if scope.is_method and scope.parent and scope.name in _CALLED_FOR_AN_INSTANCE:
                self._watch_definition(scope.parent)
            else:
                self._watch_definition(scope)

    def watch(self, holder: Holder, *, nested: bool = False, returned: bool = False) -> None:
        """Follow what a holder holds: an object, a container of them, or a function that returns one."""
        if (holder, nested, returned) in self._watched:
            return
        self._watched.add((holder, nested, returned))
        scope, name = holder
        first, last = 0, len(self.index.text)
        if scope and scope.node:
            first, last = scope.node.lineno, scope.node.end_lineno or last
        lines = [
            line
            for line, method in self.index.search(name, _USE)
            if first <= line <= last and method[1:] not in library.READING_METHODS
        ]

        def is_mention(node: ast.AST) -> bool:
            named = (type(node) is ast.Name and node.id == name) if scope else field_name(node) == name
            return named and type(node.ctx) is ast.Load  # type: ignore[attr-defined]

        for statement in self.index.on_lines(lines):
            if scope is None or statement.scope.owner(name) is scope:
                for chain in find(statement, is_mention):
                    called = getattr(chain[-2], "func", None) is chain[-1]
                    self.follow(statement, chain[:-1] if returned and called else chain, nested=nested)

    def follow(self, statement: Statement, chain: Chain, *, nested: bool = False) -> None:
        """Follow the value of the last node of `chain` outwards, to wherever it ends up."""
        for at in range(len(chain) - 2, 0, -1):
            parent, node = chain[at], chain[at + 1]
            if isinstance(parent, ast.Attribute):
                if getattr(chain[at - 1], "func", None) is parent:
                    self._method_called(statement, chain, parent.attr)
                    return
                if parent.attr not in _EXPOSING:
                    return
                if type(parent.ctx) is not ast.Load:
                    self.slice.touch(statement, chain)
                    return
                if parent.attr == "scheduler" and parent.attr in self.index.fields:
                    return  # A field of the script's own, which is watched if it holds anything.
                continue
            if isinstance(parent, ast.Subscript):
                if parent.value is node and type(parent.ctx) is not ast.Load:
                    self.slice.touch(statement, chain)
                if parent.value is not node or field_name(parent) or type(parent.ctx) is not ast.Load:
                    return
            elif isinstance(parent, ast.Call):
                if not self._passes_through(statement, chain, at, nested=nested):
                    return
            elif isinstance(parent, _CONTAINERS):
                pairs = paired(chain[0]) if at == 1 and isinstance(chain[0], ast.Assign) else []
                nested = nested or not pairs
                for key in getattr(parent, "keys", ()):
                    if isinstance(key, ast.Constant) and isinstance(key.value, str) and key.value:
                        self.watch((None, key.value))
            elif isinstance(parent, ast.NamedExpr):
                self._watch_target(parent.target, statement, nested=nested)
            elif isinstance(parent, (ast.comprehension, ast.Lambda, ast.Yield)):
                self.slice.touch(statement, chain)
                return
            elif not isinstance(parent, _CARRIERS):
                return
        self._lands(statement, chain, nested=nested)

    def _method_called(self, statement: Statement, chain: Chain, name: str) -> None:
        members = self.index.fields.get(name, ())
        for member in members:
            if (method := self.index.scopes.get(member.node)) and method.positional:
                self.watch((method, method.positional[0]))
        harmless = name in library.READING_METHODS or name.startswith("prepare")
        if name in library.METHODS - library.READING_METHODS - library.PREPARING or not (members or harmless):
            self.slice.touch(statement, chain)

    def _passes_through(self, statement: Statement, chain: Chain, at: int, *, nested: bool) -> bool:
        """Handle a call that is given the value. True if the call's result still leads to it."""
        call, node = chain[at], chain[at + 1]
        assert isinstance(call, ast.Call)
        if call.func is node:
            self.slice.touch(statement, chain)
            return False
        if path := statement.scope.external(call.func):
            if path in library.WRAPPING:
                if isinstance(node, ast.keyword) and node.arg and path != "tqdm.tqdm":
                    self.watch((None, node.arg), nested=nested)
                is_copy = path == "builtins.dict" and not (nested or isinstance(node, ast.keyword))
                return not is_copy
            if library.only_reads(path):
                return False
        elif (method := field_name(call.func)) and method not in self.index.fields:
            if method in library.PREPARING or method == "skip_first_batches":
                return True
            if library.is_named_for_reading(method) or self._is_recorder(call.func, statement.scope):
                return False
        elif callees := self.slice.callees(call, statement.scope):
            holders = [(callee, _parameter(call, node, callee)) for callee in callees]
            if all(name and not self.index.is_generator(callee) for callee, name in holders):
                for holder in holders:
                    self.watch(holder, nested=nested)
                return False
        self.slice.touch(statement, chain)
        return False

    def _is_recorder(self, node: ast.expr, scope: Scope) -> bool:
        """Whether it is part of an object such as `SummaryWriter(...)`, wherever that was assigned."""
        made = [
            each.scope.external(chain[-1].func) or ""  # type: ignore[attr-defined]
            for each in self.index.assignments_to(node, scope)
            for chain in find(each, lambda node: type(node) is ast.Call)
            if not any(type(above) is ast.Call for above in chain[:-1])
        ]
        if made:
            return all({path, path.partition(".")[0]} & library.RECORDERS for path in made)
        return isinstance(node, (ast.Attribute, ast.Subscript)) and self._is_recorder(node.value, scope)

    def _lands(self, statement: Statement, chain: Chain, *, nested: bool) -> None:
        node = statement.node
        if isinstance(node, ast.Assign):
            pairs = paired(node) if len(chain) > 2 else []
            for target in [target for target, value in pairs if value is chain[2]] or node.targets:
                self._watch_target(target, statement, nested=nested)
                if isinstance(target, (ast.Attribute, ast.Subscript)) and not statement.scope.is_method:
                    self.slice.touch(statement, chain)  # Whatever is done to its new home matters too.
        elif isinstance(node, (ast.AnnAssign, ast.AugAssign)) or (isinstance(node, ast.For) and nested):
            self._watch_target(node.target, statement, nested=nested and not isinstance(node, ast.For))
        elif isinstance(node, ast.Return):
            self._watch_definition(statement.scope, nested=nested, returned=True)
        elif isinstance(node, ast.With):  # It may be an accumulation that was made elsewhere.
            self.slice.touch(statement, chain)
        elif isinstance(node, ast.ClassDef):
            self._watch_definition(self.index.scopes[node])
        elif isinstance(node, ast.FunctionDef):  # It is a parameter's default.
            inner = self.index.scopes[node]
            for name in inner.parameters:
                self.watch((inner, name), nested=nested)

    def _watch_target(self, target: ast.expr, statement: Statement, *, nested: bool) -> None:
        if isinstance(target, ast.Name):
            self.watch((statement.scope.owner(target.id), target.id), nested=nested)
        elif isinstance(target, (ast.Tuple, ast.List)):
            for element in target.elts:
                self._watch_target(element, statement, nested=False)
        elif name := field_name(target):
            self.watch((None, name), nested=nested)
        elif isinstance(target, (ast.Subscript, ast.Starred)):
            self._watch_target(target.value, statement, nested=True)

    def _watch_definition(self, scope: Scope, *, nested: bool = False, returned: bool = False) -> None:
        if scope.parent:
            holder = (None if scope.is_method else scope.parent, scope.name)
            self.watch(holder, nested=nested, returned=returned)


def _parameter(call: ast.Call, argument: ast.AST, callee: Scope) -> str:
    """The parameter that receives an argument; empty if that is not plain to see."""
    if isinstance(argument, ast.keyword):
        return argument.arg if argument.arg and argument.arg in callee.parameters else ""
    if any(isinstance(each, ast.Starred) for each in call.args):
        return ""
    names = callee.positional[callee.is_method :]
    return next((name for name, each in zip(names, call.args, strict=False) if each is argument), "")
