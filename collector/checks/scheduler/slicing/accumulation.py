"""The `accumulate` blocks of a script: which are entered, and which of those train."""

import ast

from collector.checks.scheduler.slicing.index import Chain, Index, Statement, label

_WITHOUT_GRADIENTS = ("no_grad", "inference_mode")


def entered(node: ast.expr) -> ast.expr:
    """What `with a and b:` enters. A context manager is true, so that is `b` alone."""
    if isinstance(node, ast.BoolOp) and all(isinstance(each, ast.Call) for each in node.values):
        return node.values[-1 if isinstance(node.op, ast.And) else 0]
    return node


def is_dropped(chain: Chain) -> bool:
    """Whether a `with` names this `accumulate`, and then enters something else."""
    return isinstance(chain[1], ast.withitem) and entered(chain[1].context_expr) not in chain


def idle_blocks(index: Index) -> set[Statement]:
    """Those of a loop that only evaluates. They count batches as the others do, and update nothing."""
    blocks = [statement for statement, _ in index.uses_of("accumulate") if type(statement.node) is ast.With]
    lines = [each.node.lineno for method in ("backward", "step") for each, _ in index.uses_of(method)]

    def trains(block: Statement) -> bool:
        around = block.loop.node if block.loop else block.scope.node
        return around is None or any(around.lineno <= line <= (around.end_lineno or line) for line in lines)

    others = {each for each in blocks if not trains(each)}
    return others if len(others) < len(blocks) else set(filter(_lacks_gradients, others))


def _lacks_gradients(block: Statement | None) -> bool:
    while block:
        node = block.node
        around = [each.context_expr for each in getattr(node, "items", ())] + getattr(
            node, "decorator_list", []
        )
        if any(label(getattr(each, "func", each)) in _WITHOUT_GRADIENTS for each in map(entered, around)):
            return True
        block = block.parent
    return False
