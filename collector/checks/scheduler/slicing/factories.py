"""Finds where a file builds learning-rate schedulers. Noise schedulers are something else."""

import ast
from collections.abc import Hashable
from typing import NamedTuple

from collector.checks.scheduler.slicing import library
from collector.checks.scheduler.slicing.index import Chain, Index, Scope, Statement, field_name, find, unbound

_WORDS = (
    ("get_", r"scheduler|\w{1,60}_schedule"),
    ("LR", r"\b|Scheduler|OnPlateau"),
    ("WarmRestarts", ""),
    ("create_scheduler", ""),
    ("_lr_scheduler", r"\("),
)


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


def reads_a_file(index: Index, key: tuple[Hashable, ...]) -> bool:
    """Whether a setting is part of what a call such as `OmegaConf.load(path)` returns."""

    def is_that_call(node: ast.AST) -> bool:
        if type(node) is not ast.Call or (node.lineno, node.col_offset) != key[:2]:
            return False
        return field_name(node.func) in ("load", "safe_load", "full_load")

    lines = [key[0]] if isinstance(key[0], int) else []
    return any(any(find(each, is_that_call)) for each in index.on_lines(lines))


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
