"""What an edit leaves dead."""

import ast
from collections.abc import Collection, Iterable

from collector.checks.scheduler.repair import flow
from collector.checks.scheduler.repair.arithmetic import only_rounds
from collector.checks.scheduler.repair.draft import Draft
from collector.checks.scheduler.slicing.index import Index, Statement


class Leftovers:
    def __init__(self, index: Index, replaced: Iterable[ast.expr], removed: list[Statement]) -> None:
        self._index = index
        self._removed = removed
        roots = (*replaced, *(each.node for each in removed))
        self.gone = {node for root in roots for node in ast.walk(root)}
        self._overlooked: set[ast.AST] = set()

    def overlook(self, warnings: Iterable[ast.If]) -> None:
        """A warning about the old total keeps nothing alive: it is to read the new one."""
        self._overlooked = {node for warning in warnings for node in ast.walk(warning)}

    def sweep(self, feeding: set[Statement], anchor: Statement, needed: set[str], at: Statement) -> None:
        """Add the statements that fed the old arithmetic and nothing else. New lines `at` read `needed`."""
        outermost = {flow.apart_from(each, anchor) for each in feeding if each.scope is anchor.scope}
        for statement in sorted(outermost, key=lambda each: -each.node.lineno):
            if statement.node in self.gone or statement.node.lineno >= anchor.node.lineno:
                continue
            inside = set(ast.walk(statement.node))
            names = _assigned_names([statement.node])
            kept = needed if statement.node.lineno < at.node.lineno else set()
            plain = names and not names & kept and all(map(only_rounds, inside))
            alone = len(flow.block_of(self._index, statement)) == 1
            if (
                plain
                and not alone
                and not any(self._is_read(name, statement, inside) for name in names or ())
            ):
                self._removed.append(statement)
                self.gone |= inside

    def _is_read(self, name: str, start: Statement, apart: Collection[ast.AST] = ()) -> bool:
        reached = {node for _, node in flow.reads_reached(self._index, name, start)}
        return bool(reached.difference(self.gone, self._overlooked, apart))

    def is_free(self, name: str, at: Statement) -> bool:
        """Whether to assign this name there changes nothing that stays."""
        return at.scope.owner(name) in (None, at.scope) and not self._is_read(name, at)

    def frees(self, variable: ast.Name, user: Statement) -> bool:
        stores = flow.definitions(self._index, variable, user)
        return bool(stores) and all(each.node in self.gone for each in stores)

    def remove(self, draft: Draft) -> None:
        """Also an import of one name, if its last use is gone."""
        index = self._index
        names = {node.id for node in self.gone if isinstance(node, ast.Name)} & index.module.imports.keys()
        unused = {
            name
            for name in names - draft.added_words()
            if all(node in self.gone for _, _, node in flow.reads(index, name))
        }
        for node in index.tree.body:
            aliases = node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else []
            if aliases and all((each.asname or each.name) in unused for each in aliases):
                draft.remove(node)
        for statement in self._removed:
            draft.remove(statement.node)


def _assigned_names(block: list[ast.stmt]) -> set[str] | None:
    """None unless all that the statements do is to assign variables."""
    names: set[str] = set()
    for node in block:
        targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
        if isinstance(node, ast.If) and (inner := _assigned_names(node.body + node.orelse)):
            names |= inner
        elif hasattr(node, "value") and all(isinstance(each, ast.Name) for each in targets):
            names |= {each.id for each in targets if isinstance(each, ast.Name)}
        else:
            return None
    return names
