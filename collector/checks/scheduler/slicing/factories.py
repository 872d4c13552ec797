"""Finds where a file builds learning-rate schedulers. Noise schedulers are something else."""

import ast
import re
from collections.abc import Hashable
from typing import NamedTuple

from collector.checks.scheduler.slicing import library
from collector.checks.scheduler.slicing.index import (
    Chain,
    Index,
    Scope,
    Statement,
    field_name,
    find,
    label,
    unbound,
)

_WORDS = (
    ("get_", r"scheduler|\w{1,60}_schedule"),
    ("LR", r"\b|Scheduler|OnPlateau"),
    ("WarmRestarts", ""),
    ("create_scheduler", ""),
    ("ChainedScheduler", ""),
    ("_lr_scheduler", r"\("),
)
_OPTIMIZER = re.compile("optim|Adam|SGD")
_PARSING = re.compile(r"parse(?:_\w+)?$|get_(?:args|arguments|options|opts)$")


class Factory(NamedTuple):
    statement: Statement
    chain: Chain
    """Down to the call, or to the name where it is not called."""
    path: str


def find_factories(index: Index) -> list[Factory]:
    aliases = {
        name
        for scope in (index.module, *index.scopes.values())
        for name, path in scope.imports.items()
        if ("chedule" in path or "LR" in path or "Restarts" in path) and library.builds_scheduler(path)
    }
    lines = [line for name in aliases - {"get_scheduler"} for line, _ in index.search(name, r"\b")]
    lines += [line for word, then in _WORDS for line, _ in index.search(word, then, anywhere=True)]

    def may_be_factory(node: ast.AST) -> bool:
        name = (
            node.id if type(node) is ast.Name else field_name(node) if type(node) is ast.Attribute else None
        )
        return bool(name) and (name in aliases or library.builds_scheduler(f"diffusers.{name}"))

    found = []
    for statement in index.on_lines(sorted(lines)):
        for chain in find(statement, may_be_factory):
            node, parent = chain[-1], chain[-2]
            path = _path(node, statement.scope)
            called = getattr(parent, "func", None) is node
            if path and library.builds_scheduler(path) and (called or path in library.SCHEDULE_OF):
                found.append(Factory(statement, chain[:-1] if called else chain, path))
    return found


def _path(node: ast.AST, scope: Scope) -> str | None:
    assert isinstance(node, ast.expr)
    if isinstance(node, ast.Name) and (owner := scope.owner(node.id)):
        return owner.imports.get(node.id)  # Even if it is also assigned: under `except ImportError`, say.
    return unbound(node.id) if isinstance(node, ast.Name) else scope.external(node)


def steps_a_scheduler(index: Index) -> int | None:
    """The line where something named like a scheduler is stepped. A noise scheduler's step has arguments."""
    lines = [line for line, _ in index.search("sched", r"\w{0,40}\.step\(\)", anywhere=True)]
    for statement in index.on_lines(lines):
        if any(find(statement, lambda node: field_name(node) == "step")):
            return statement.node.lineno
    return None


def scheduler_from_elsewhere(index: Index) -> int | None:
    """The line that prepares a scheduler, or makes one of an optimizer that is prepared."""
    prepared = [
        (statement, node)
        for statement, chain in index.uses_of("prepare") + index.uses_of("prepare_scheduler")
        for node in getattr(chain[-2], "args", ())
    ]
    optimizers = {label(node) for each, node in prepared if _is_optimizer(node, each.scope, index)} - {""}
    for statement, node in prepared:
        values = [getattr(each.node, "value", None) for each in index.assignments_to(node, statement.scope)]
        made_of_one = any(_is_given_one_of(each, optimizers) for each in (node, *values))
        if _is_named_scheduler(node) or (made_of_one and label(node) not in optimizers):
            return statement.node.lineno
    for statement in [each for name in sorted(optimizers) for each in index.mentioning(name, r"\b")]:
        if any(
            find(statement, lambda node: _is_named_scheduler(node) and _is_given_one_of(node, optimizers))
        ):
            return statement.node.lineno
    return None


def _is_named_scheduler(node: ast.AST) -> bool:
    name = label(getattr(node, "func", node)).lower()
    return "sched" in name and "noise" not in name


def _is_given_one_of(node: ast.AST | None, names: set[str]) -> bool:
    if not isinstance(node, ast.Call) or label(node.func).startswith("prepare"):
        return False
    return any(label(each) in names for each in (*node.args, *(each.value for each in node.keywords)))


def _is_optimizer(node: ast.AST, scope: Scope, index: Index) -> bool:
    made = [getattr(each.node, "value", None) for each in index.assignments_to(node, scope)]
    return "optim" in label(node) or any(
        isinstance(each, ast.Call) and _OPTIMIZER.search(ast.unparse(each.func)) for each in made
    )


def uses_accelerate(index: Index) -> bool:
    """Whether the file imports accelerate, or uses an accelerator that comes from elsewhere."""
    scopes = (index.module, *index.scopes.values())
    if any("accelerat" in path.lower() for scope in scopes for path in scope.imports.values()):
        return True
    members = ("prepare", "prepare_scheduler", "accumulate", "sync_gradients", "num_processes")
    statements = [each for word in (*members, "Accelerator") for each in index.mentioning(word, r"\b")]
    return any(
        any(find(each, lambda node: field_name(node) in members or getattr(node, "id", "") == "Accelerator"))
        for each in statements
    )


def runs_backward_itself(index: Index) -> bool:
    """Whether the file calls `loss.backward()`, which under accelerate is the accelerator's job."""
    statements = index.mentioning(".backward", r"\(\)")
    return any(any(find(each, lambda node: field_name(node) == "backward")) for each in statements)


def is_given(index: Index, key: tuple[Hashable, ...]) -> bool:
    """Whether a setting is part of what a call such as `OmegaConf.load(path)` or `parse_args()` returns."""

    def is_that_call(node: ast.AST) -> bool:
        if type(node) is not ast.Call or (node.lineno, node.col_offset) != key[:2]:
            return False
        return field_name(node.func) in ("load", "safe_load", "full_load") or bool(
            _PARSING.match(label(node.func))
        )

    lines = [key[0]] if isinstance(key[0], int) else []
    return key[0] == "option" or any(any(find(each, is_that_call)) for each in index.on_lines(lines))


def declared_peak(index: Index) -> float | None:
    """The learning rate given to an optimizer as `lr=`, if it is a constant or an option's default."""
    for statement in index.mentioning("lr", r"\s?="):
        for chain in find(statement, lambda node: type(node) is ast.keyword and node.arg == "lr"):
            value = chain[-1].value  # type: ignore[attr-defined]
            defaults = [
                found[-1].value  # type: ignore[attr-defined]
                for option in index.fields.get(field_name(value) or "", ())
                for found in find(option, lambda node: type(node) is ast.keyword and node.arg == "default")
            ]
            for node in (value, *defaults):
                if isinstance(node, ast.Constant) and isinstance(node.value, float):
                    return node.value
    return None
