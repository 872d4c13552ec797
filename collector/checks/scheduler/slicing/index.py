"""Where each name and field is assigned, found in one pass over the statements.

Walking every expression would cost as much as parsing. So expressions are opened only where a search of
the text says that a word occurs.
"""

import ast
import builtins
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.slicing.library import UNIMPORTED, exported_by

MAX_SEARCHES = 400
_BUILTINS = frozenset(dir(builtins)) | {"exit", "quit"}
Chain = list[ast.AST]
"""A node's ancestors from its statement down, and last the node itself."""


class Scope:
    """A module, function or class."""

    def __init__(self, statement: "Statement | None") -> None:
        self.statement = statement
        self.node = statement.node if statement else None
        self.parent = statement.scope if statement else None
        self.name: str = getattr(self.node, "name", "")
        self.is_class = isinstance(self.node, ast.ClassDef)
        self.is_method = bool(self.parent and self.parent.is_class and not self.is_class)
        self.assignments: dict[str, list[Statement]] = {}
        self.imports: dict[str, str] = {}
        self.outer: dict[str, Scope] = {}
        """Names declared `global` or `nonlocal`, and where to look for them."""
        self.returns: list[Statement] = []
        self.positional: list[str] = []
        self.parameters: list[str] = []
        self.needed: set[str] = set()
        """The names in the slice. Every other name is unknown to the evaluator."""

    def owner(self, name: str) -> "Scope | None":
        """The scope that a name belongs to, seen from this one."""
        scope: Scope | None = self
        while scope:
            if name in scope.outer:
                scope = scope.outer[name]
            elif name in scope.assignments and (scope is self or not scope.is_class):
                return scope
            else:
                scope = scope.parent
        return None

    def external(self, node: ast.expr) -> str | None:
        """The imported or built-in thing that an expression names, as package and last name."""
        root = node
        while type(root) is ast.Attribute:
            root = root.value
        if type(root) is not ast.Name:
            return None
        owner = self.owner(root.id)
        if owner is None and (root.id in UNIMPORTED or root.id in _BUILTINS):
            path = unbound(root.id)
        elif owner is None:
            return None  # It may be the variable of a comprehension or a lambda.
        elif root.id in owner.imports and not owner.assignments[root.id]:
            path = owner.imports[root.id]
        else:
            return None
        return f"{path.partition('.')[0]}.{node.attr}" if type(node) is ast.Attribute else path


class Statement:
    __slots__ = ("jumps", "loop", "node", "parent", "scope")

    def __init__(self, node: ast.stmt, parent: "Statement | None", scope: Scope, loop: "Statement | None"):
        self.node = node
        self.parent = parent
        self.scope = scope
        self.loop = loop
        self.jumps: tuple[Statement, ...] = ()
        """For a loop: the statements that may leave it or skip a turn."""


class Index:
    def __init__(self, tree: ast.Module, text: str) -> None:
        self.tree = tree
        self.text = text
        self.module = Scope(None)
        self.scopes: dict[ast.AST, Scope] = {}
        self.statements: list[Statement] = []
        self.fields: defaultdict[str, list[Statement]] = defaultdict(list)
        """Assignments to attributes, string keys, options and class members, by their name alone."""
        self.inline_assignments: defaultdict[Statement, list[Chain]] = defaultdict(list)
        """Each `:=`."""
        self.unnamed_options: list[Statement] = []
        self.alarms: list[Statement] = []
        """`if a != b:` before a call or a `raise`."""
        self._found: dict[tuple[str, str], list[tuple[int, str]]] = {}
        self._block(tree.body, None, self.module, None)
        self._starts = [statement.node.lineno for statement in self.statements]
        for statement in self.mentioning(":="):
            for chain in find(statement, lambda node: type(node) is ast.NamedExpr):
                self._assigns(chain[-1].target, statement)  # type: ignore[attr-defined]
                self.inline_assignments[statement].append(chain)

    def release(self) -> None:
        """Take the tree apart after its last use. Else it is left in cycles, which are slow to collect."""
        for statement in self.statements:
            statement.node.__dict__.clear()

    def search(self, word: str, then: str = "", *, anywhere: bool = False) -> list[tuple[int, str]]:
        """The line of each place where `word` starts a name and `then` matches, and the text of `then`."""
        if (word, then) not in self._found:
            if len(self._found) >= MAX_SEARCHES:
                raise CannotFollow(None, "too much of the file bears on the schedule")
            text, found, line, at = self.text, [], 1, 0
            is_name = not anywhere and (word[0].isalpha() or word[0] == "_")
            for match in _pattern(word, then).finditer(text):
                start = match.start()
                before = text[start - 1 : start]
                if not (is_name and (before.isalnum() or before == "_")):
                    line += text.count("\n", at, start)
                    at = start
                    found.append((line, match[1]))
            self._found[word, then] = found
        return self._found[word, then]

    def on_lines(self, lines: list[int]) -> list[Statement]:
        """The statements whose own text may be on these lines."""
        found: dict[Statement, None] = {}
        for line in dict.fromkeys(lines):
            at = bisect_right(self._starts, line) - 1
            while at >= 0 and (self.statements[at].node.end_lineno or line) >= line:
                found[self.statements[at]] = None
                if self._starts[at] < line:
                    break
                at -= 1
        return list(found)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def mentioning(self, word: str, then: str = "") -> list[Statement]:
        return self.on_lines([line for line, _ in self.search(word, then)])

    def assignments_to(self, node: ast.AST, scope: Scope) -> list[Statement]:
        """Those of a name as it is seen from a scope, or of a field."""
        if type(node) is ast.Name:
            owner = scope.owner(node.id)
            return owner.assignments[node.id] if owner else []
        return self.fields.get(field_name(node) or "", [])

    def uses_of(self, method: str, then: str = r"\(") -> list[tuple[Statement, Chain]]:
        return [
            (statement, chain)
            for statement in self.mentioning(f".{method}", then)
            for chain in find(statement, lambda node: type(node) is ast.Attribute and node.attr == method)
        ]

    def yields(self, scope: Scope) -> list[Statement]:
        return [
            statement
            for statement in self.mentioning("yield", r"\b")
            if statement.scope is scope
            and any(find(statement, lambda n: type(n) in (ast.Yield, ast.YieldFrom)))
        ]

    def is_generator(self, scope: Scope) -> bool:
        return bool(self.yields(scope))

    def _block(
        self, body: list[ast.stmt], parent: Statement | None, scope: Scope, loop: Statement | None
    ) -> None:
        for node in body:
            statement = Statement(node, parent, scope, loop)
            self.statements.append(statement)
            if type(node) is ast.Assign:
                for target in node.targets:
                    self._assigns(target, statement)
            elif type(node) is ast.Expr:
                if type(node.value) is ast.Call:
                    self._call(node.value, statement)
            elif type(node) is ast.If:
                test = node.test
                if type(test) is ast.Compare and type(test.ops[0]) is ast.NotEq:
                    self.alarms += [statement] * (type(node.body[0]) in (ast.Expr, ast.Raise))
                self._block(node.body, statement, scope, loop)
                if node.orelse:
                    self._block(node.orelse, statement, scope, loop)
            else:
                self._other(node, statement)

    def _other(self, node: ast.stmt, statement: Statement) -> None:
        scope, loop = statement.scope, statement.loop
        if isinstance(node, ast.Return):
            scope.returns.append(statement)
        elif isinstance(node, (ast.Break, ast.Continue, ast.Raise)):
            if loop:
                loop.jumps += (statement,)
        elif isinstance(node, (ast.For, ast.While, ast.AsyncFor)):
            if not isinstance(node, ast.While):
                self._assigns(node.target, statement)
            self._block(node.body, statement, scope, statement)
            self._block(node.orelse, statement, scope, loop)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            _imports(node, scope)
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef, ast.AsyncFunctionDef)):
            self._definition(node, statement)
        elif isinstance(node, (ast.With, ast.AsyncWith)):
            for item in node.items:
                if item.optional_vars:
                    self._assigns(item.optional_vars, statement)
            self._block(node.body, statement, scope, loop)
        elif isinstance(node, (ast.AugAssign, ast.AnnAssign)):
            self._assigns(node.target, statement)
        elif isinstance(node, (ast.Try, ast.TryStar)):
            for body in (node.body, *(each.body for each in node.handlers), node.orelse, node.finalbody):
                self._block(body, statement, scope, loop)
        elif isinstance(node, ast.Match):
            for case in node.cases:
                self._block(case.body, statement, scope, loop)
        elif isinstance(node, (ast.Global, ast.Nonlocal)) and scope.parent:
            home = self.module if isinstance(node, ast.Global) else scope.parent
            for name in node.names:
                scope.outer[name] = home
                if home is self.module:
                    home.assignments.setdefault(name, [])

    def _definition(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, statement: Statement
    ) -> None:
        self._names(node.name, statement)
        inner = self.scopes[node] = Scope(statement)
        if not isinstance(node, ast.ClassDef):
            given = node.args
            inner.positional = [each.arg for each in given.posonlyargs + given.args]
            inner.parameters = inner.positional + [each.arg for each in given.kwonlyargs]
            rest = [each.arg for each in (given.vararg, given.kwarg) if each]
            inner.assignments = {name: [] for name in inner.parameters + rest}
        self._block(node.body, statement, inner, None)

    def _names(self, name: str, statement: Statement) -> None:
        scope = statement.scope
        if name in scope.outer:
            scope = scope.owner(name) or scope.outer[name]
        scope.assignments.setdefault(name, []).append(statement)
        if scope.is_class:
            self.fields[name].append(statement)

    def _assigns(self, target: ast.expr, statement: Statement) -> None:
        if type(target) is ast.Name:
            self._names(target.id, statement)
        elif isinstance(target, (ast.Tuple, ast.List)):
            for element in target.elts:
                self._assigns(element, statement)
        elif isinstance(target, ast.Starred):
            self._assigns(target.value, statement)
        elif name := field_name(target):
            self.fields[name].append(statement)

    def _call(self, call: ast.Call, statement: Statement) -> None:
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
        if name == "add_argument":
            flags = [text_of(argument) for argument in call.args]
            for keyword in call.keywords:
                if keyword.arg == "dest":
                    flags = [text_of(keyword.value)]
            if flags and all(flags):
                self.fields[destination(*flags)].append(statement)
            else:
                self.unnamed_options.append(statement)
        elif name == "set_defaults":
            self.unnamed_options.append(statement)
        elif name in ("exit", "quit", "_exit") and statement.loop:
            statement.loop.jumps += (statement,)


def _imports(node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
    if isinstance(node, ast.ImportFrom):
        package = "local" if node.level else (node.module or "").partition(".")[0]
        bound = [(alias.asname or alias.name, f"{package}.{alias.name}") for alias in node.names]
        if node.names[0].name == "*":
            bound = [(name, f"{package}.{name}") for name in exported_by(package)]
    else:
        packages = [alias.name.partition(".")[0] for alias in node.names]
        bound = [(alias.asname or path, path) for alias, path in zip(node.names, packages, strict=True)]
    for name, path in bound:
        scope.assignments.setdefault(name, [])
        earlier, last = scope.imports.setdefault(name, path), path.rpartition(".")[2]
        # Two sources for one name are taken to be alike, but not two that order their parameters differently.
        if earlier != path and (last == "get_scheduler" or earlier.rpartition(".")[2] != last):
            scope.imports[name] = f"either.{last}"


@lru_cache(maxsize=512)
def _pattern(word: str, then: str) -> re.Pattern[str]:
    return re.compile(f"{re.escape(word)}({then})")


@lru_cache(maxsize=1024)
def unbound(name: str) -> str:
    """What a name that the file never binds refers to."""
    if name in UNIMPORTED:
        return UNIMPORTED[name]
    return f"builtins.{name}" if name in _BUILTINS else f"local.{name}"


@lru_cache(maxsize=1024)
def destination(*flags: str) -> str:
    """The attribute in which argparse stores an option."""
    return longest_form(*flags).lstrip("-").replace("-", "_")


@lru_cache(maxsize=1024)
def longest_form(*flags: str) -> str:
    return next((flag for flag in flags if flag.startswith("--")), flags[0])


def text_of(node: ast.AST) -> str | None:
    return node.value if type(node) is ast.Constant and isinstance(node.value, str) else None


def field_name(node: ast.AST) -> str | None:
    """`a` of `x.a` or `x["a"]`."""
    if type(node) is ast.Attribute:
        return node.attr
    return text_of(node.slice) if type(node) is ast.Subscript else None


def label(node: ast.AST) -> str:
    """The last name of `a`, `x.a` or `x["a"]`; empty for anything else."""
    return node.id if type(node) is ast.Name else field_name(node) or ""


def own_expressions(node: ast.stmt) -> list[ast.AST]:
    """A statement's expressions, without those of the statements inside it."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return [each for each in node.args.defaults + node.args.kw_defaults if each]
    return [child for child in children(node) if isinstance(child, (ast.expr, ast.withitem))]


def children(node: ast.AST) -> list[ast.AST]:
    found: list[ast.AST] = []
    for name in node._fields:
        value = getattr(node, name, None)
        if type(value) is list:
            found += [each for each in value if isinstance(each, ast.AST)]
        elif isinstance(value, ast.AST) and value._fields:
            found.append(value)
    return found


def find(statement: Statement, wanted: Callable[[ast.AST], bool]) -> Iterator[Chain]:
    """Each wanted node among a statement's own expressions."""
    pending: list[Chain] = [[statement.node, node] for node in own_expressions(statement.node)]
    while pending:
        chain = pending.pop()
        node = chain[-1]
        if wanted(node):
            yield chain
        if type(node) is not ast.Name and type(node) is not ast.Constant:
            if len(chain) > 100:
                raise CannotFollow(statement.node.lineno, "the code is nested too deeply")
            pending += [[*chain, child] for child in children(node)]
