"""Names that a script reads where nothing has defined them."""

import ast
import builtins
from typing import Any

from collector.checks.scheduler.slicing.index import children

_NOTEBOOK_BUILTINS = ("display", "get_ipython")
_PROVIDED = frozenset({*dir(builtins), "__file__", *_NOTEBOOK_BUILTINS})
_COMPREHENSIONS = frozenset({ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp})
_SCOPES = _COMPREHENSIONS | {ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef}
_WRAPPERS = frozenset({ast.Attribute, ast.keyword, ast.Expr, ast.Starred})
_NAMING: dict[type, str] = {ast.arg: "arg"} | dict.fromkeys(
    (ast.alias, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler), "name"
)
_READ_FROM_THE_RIGHT = _COMPREHENSIONS | {ast.AnnAssign}
_READ_TOO_EARLY = " "
"""Stands among the free names of a scope that reads a variable above its first assignment."""


def undefined_names(tree: ast.Module) -> list[tuple[str, int]]:
    """Each such name and the first line that reads it, as pyflakes finds them.

    pyflakes takes about as long as the rest of the check, so a quicker pass first clears most files.
    """
    if _free_names(tree) <= _PROVIDED:
        return []
    from pyflakes.checker import Checker
    from pyflakes.messages import UndefinedLocal, UndefinedName

    found: dict[str, int] = {}
    for message in sorted(Checker(tree, builtins=_NOTEBOOK_BUILTINS).messages, key=lambda each: each.lineno):
        if isinstance(message, (UndefinedName, UndefinedLocal)):
            found.setdefault(message.message_args[0], message.lineno)
    return list(found.items())


def _free_names(scope: ast.AST) -> set[str]:
    """What a scope reads and does not bind. In doubt a name is free.

    This is the only pass over the whole tree, so the commonest nodes are opened without a call.
    """
    bound: set[str] = set()
    read: set[str] = set()
    read_inside: set[str] = set()
    pending: list[Any] = _last_first(scope)
    while pending:
        node = pending.pop()
        kind = type(node)
        while kind in _WRAPPERS:
            node = node.value
            kind = type(node)
        if kind is ast.Name:
            if node.id not in bound:
                (bound if type(node.ctx) is ast.Store else read).add(node.id)
        elif kind is ast.Constant:
            pass
        elif kind is ast.Call:
            pending.append(node.func)
            pending += node.args
            pending += node.keywords
        elif kind is ast.Assign:
            pending += node.targets
            pending.append(node.value)
        elif kind is ast.If:
            pending += node.orelse[::-1]
            pending += node.body[::-1]
            pending.append(node.test)
        elif kind is ast.BinOp:
            pending += node.right, node.left
        elif kind is ast.Subscript:
            pending += node.slice, node.value
        elif kind is ast.Compare:
            pending += node.comparators[::-1]
            pending.append(node.left)
        elif kind is ast.Tuple or kind is ast.List:
            pending += node.elts[::-1]
        elif kind is ast.JoinedStr or kind is ast.BoolOp:
            pending += node.values[::-1]
        elif kind is ast.FormattedValue and not node.format_spec:
            pending.append(node.value)
        else:
            if kind is ast.AugAssign and type(node.target) is ast.Name and node.target.id not in bound:
                read.add(node.target.id)
            elif kind in _NAMING and (name := getattr(node, "asname", None) or getattr(node, _NAMING[kind])):
                bound.add(name.partition(".")[0])
            if kind in _SCOPES:
                read_inside |= _free_names(node)
            else:
                pending += _last_first(node)
    return {_READ_TOO_EARLY} if read & bound else (read | read_inside) - bound


def _last_first(node: ast.AST) -> list[ast.AST]:
    """A node's children, in the reverse of the order in which they are evaluated."""
    return children(node) if type(node) in _READ_FROM_THE_RIGHT else children(node)[::-1]
