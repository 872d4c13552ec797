"""Which assignments an expression may read, and which reads an assignment may reach."""

import ast
from collections.abc import Callable, Collection, Iterator
from copy import copy

from collector.checks.scheduler.slicing.index import Index, Scope, Statement, children, field_name, find
from collector.checks.scheduler.slicing.slice import paired


def enclosing(statement: Statement | None) -> Iterator[Statement]:
    """The statement and those around it, innermost first."""
    while statement:
        yield statement
        statement = statement.parent


def apart_from(statement: Statement, other: Statement) -> Statement:
    """The outermost statement around the first that does not hold the other."""
    shared = set(enclosing(other))
    return [statement, *(each for each in enclosing(statement) if each not in shared)][-1]


def is_inside(statement: Statement, outer: Collection[Statement]) -> bool:
    return any(each in outer for each in enclosing(statement))


def block_of(index: Index, statement: Statement) -> list[ast.stmt]:
    """The statement and its siblings."""
    holder = statement.parent.node if statement.parent else index.tree
    parts = [holder, *getattr(holder, "handlers", ()), *getattr(holder, "cases", ())]
    blocks = (getattr(part, name, []) for part in parts for name in ("body", "orelse", "finalbody"))
    return next(block for block in blocks if statement.node in block)


def always_precedes(index: Index, first: Statement, second: Statement) -> bool:
    block = block_of(index, first)
    return any(each.node in block and each.node.lineno > first.node.lineno for each in enclosing(second))


def name_of(node: ast.AST) -> str | None:
    """Of a variable or a field."""
    return node.id if isinstance(node, ast.Name) else field_name(node)


def root_of(node: ast.expr) -> ast.expr:
    """`a` of `a.b["c"]`."""
    return root_of(node.value) if isinstance(node, (ast.Attribute, ast.Subscript)) else node


def assigned(statement: Statement, place: ast.expr) -> ast.expr | None:
    """What a plain assignment gives to a variable or field that is spelt as `place` is."""
    node = statement.node
    if isinstance(node, ast.Assign):
        pairs = paired(node) or [(target, node.value) for target in node.targets]
    elif isinstance(node, (ast.AnnAssign, ast.AugAssign)) and node.value:
        pairs = [(node.target, node.value)]
    else:
        return None
    return next((value for target, value in pairs if ast.unparse(target) == ast.unparse(place)), None)


def stores(index: Index, place: ast.expr, scope: Scope) -> list[Statement]:
    """Every statement that gives a value to a variable or field."""
    if isinstance(place, ast.Name):
        owner = scope.owner(place.id)
        return owner.assignments[place.id] if owner else []
    return [each for each in index.fields.get(field_name(place) or "", ()) if assigned(each, place)]


def definitions(index: Index, place: ast.expr, user: Statement) -> list[Statement]:
    """The stores that a read may see."""
    around = {each.scope for each in enclosing(user)}
    found: list[Statement] = []
    for store in stores(index, place, user.scope):
        shares_text = store.scope in around or any(each.scope is user.scope for each in enclosing(store))
        if store.node.lineno < user.node.lineno or not shares_text:
            replaces = not isinstance(store.node, ast.AugAssign) and always_precedes(index, store, user)
            found = [store] if replaces else [*found, store]
    return found


def reads(index: Index, name: str) -> list[tuple[Statement, ast.AST, ast.AST]]:
    """Each read of a variable or field of this name: its statement, the node around it, and itself."""
    return [
        (statement, chain[-2], chain[-1])
        for statement in index.on_lines([line for line, _ in index.search(name, r"\b")])
        for chain in find(statement, lambda node: name_of(node) == name)
        if isinstance(chain[-1].ctx, ast.Load) or isinstance(chain[-2], ast.AugAssign)  # type: ignore[attr-defined]
    ]


def reads_reached(index: Index, name: str, start: Statement) -> list[tuple[Statement, ast.AST]]:
    """The reads of a variable that may see a value given to it at `start`."""
    scope, line = start.scope, start.node.lineno
    later = [
        each
        for each in scope.assignments.get(name, ())
        if each.node.lineno > line and isinstance(each.node, ast.Assign) and each.scope is scope
    ]
    return [
        (statement, node)
        for statement, _, node in reads(index, name)
        if isinstance(node, ast.Name) and statement.scope.owner(name) is scope.owner(name)
        if statement.node.lineno >= line or start.loop or statement.scope is not scope
        if not any(always_precedes(index, each, statement) for each in later)
    ]


def places(node: ast.AST) -> list[ast.AST]:
    """The variables and fields in an expression."""
    return [node] if name_of(node) else [each for child in children(node) for each in places(child)]


def rebuilt(node: ast.expr, change: Callable[[ast.expr], ast.expr]) -> ast.expr:
    """A copy of an expression, with each operand and argument changed."""
    twin = copy(node)
    for name, value in ast.iter_fields(node):
        if isinstance(value, ast.expr):
            setattr(twin, name, change(value))
        elif name in ("args", "values"):
            setattr(twin, name, list(map(change, value)))
    return twin


def given_as(index: Index, name: str) -> list[ast.expr]:
    """Every value that is given to a keyword argument or a field of this name."""
    keywords = [
        chain[-1]
        for statement in index.mentioning(name)
        for chain in find(statement, lambda node: isinstance(node, ast.keyword) and node.arg == name)
    ]
    givers = [*keywords, *(each.node for each in index.fields.get(name, ()))]
    return [each.value for each in givers if isinstance(each, (ast.keyword, ast.Assign))]
