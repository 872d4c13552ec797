"""The totals and warm-ups that may fit a script, in its own terms. The proof decides which one does."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from collector.checks.scheduler.models.values import LENGTH, NUMBERS
from collector.checks.scheduler.repair import flow
from collector.checks.scheduler.repair.refusal import Refusal
from collector.checks.scheduler.repair.site import (
    find_site,
    require_no_other_use,
    require_same_preparing,
    require_same_stepping,
)
from collector.checks.scheduler.repair.terms import Part, Role, Terms, settings_in
from collector.checks.scheduler.verdict.judgement import Judgement, Trial
from collector.checks.scheduler.verdict.roles import Script, primary

UNLESS_SPLIT = "num_processes_for_scheduler"
"""The variable for the processes, in a script that may split its batches."""
_ROUNDING = frozenset({"len", "ceil", "floor", "int", "round", "float"})


class Recount(NamedTuple):
    """Count the updates anew, from the loader's length."""

    loader: ast.expr
    shards: bool
    test: Part | None
    """What tells a run in epochs from one in steps."""


class Warmup(NamedTuple):
    value: ast.expr
    is_share: bool = False
    """It is computed from the old total, and `Arithmetic.share_of` puts the new one in its place."""


def only_rounds(node: ast.AST) -> bool:
    """Whether a node, if it is a call, has no effect and sets no limit."""
    if not isinstance(node, ast.Call):
        return True
    name = flow.name_of(node.func)
    return name in _ROUNDING or (name == "max" and "1" in map(ast.unparse, node.args))


class Arithmetic:
    def __init__(self, script: Script, judgement: Judgement) -> None:
        deciding = judgement.deciding
        self.roles, self.index = script.roles, script.program.index
        self.site = site = find_site(script, deciding.scheduler)
        self.terms = terms = Terms(script)
        self.feeding = terms.feeding(site.total.node, site.statement)
        self.warming = terms.feeding(site.warmup.node, site.statement) if site.warmup else []
        require_no_other_use(script.program.factories, site, terms.unscaled(site.total.node))
        require_same_preparing(self.index, site, self.term(Role.LOADER))
        require_same_stepping(
            self.index, site, {line for each in judgement.completed for line in each.seen.lines}
        )

        point = script.point(3, 2, 2, 2)._replace(
            steps=3 if deciding.seen.crash and self.roles.steps else None
        )
        seen = script.run(point if self.roles.by_epochs else point._replace(steps=3))
        self.trial = trial = Trial(point, seen, primary(seen), True)
        self.may_split = any(
            ast.unparse(each) != "False" for each in flow.given_as(self.index, "split_batches")
        )
        self.by_process = trial.scheduler.wrapped
        moves = point.processes if self.by_process and seen.accelerator and not seen.accelerator.splits else 1
        self.by_batch = trial.stride > moves
        loader = seen.training
        self.shards = bool(loader and loader.prepared and not trial.scheduler.sized_after_sharding)
        """Whether `prepare` shards the loader after the scheduler is built."""

    @property
    def stepping(self) -> str:
        """`steps once per process on each update`"""
        unit = "epoch" if self.trial.by_epoch else "batch" if self.by_batch else "update"
        return f"steps once{' per process' * self.by_process} on each {unit}"

    @property
    def counts_unsharded(self) -> bool:
        """Whether the total comes from the whole loader's length, which nothing divides by the processes."""
        divisions = (each.node for each in self.feeding if isinstance(each.node, ast.BinOp))
        divisors = (each.right for each in divisions if isinstance(each.op, (ast.Div, ast.FloorDiv)))
        divided = any(
            self.terms.roles.get(node) is Role.PROCESSES for each in divisors for node in ast.walk(each)
        )
        return self.shards and LENGTH in self.roles.total_sources and not divided

    def term(self, role: Role) -> ast.expr | None:
        return self.terms.find(role, self.feeding + self.warming, self.site.anchor)

    def require(self, role: Role) -> ast.expr:
        if found := self.term(role):
            return found
        why = f"The new total needs the {role.name.lower()}, which has no name where the scheduler is built."
        raise Refusal(self.site.statement.node.lineno, why)

    def of_accelerator(self, name: str) -> ast.expr:
        return ast.Attribute(self.require(Role.ACCELERATOR), name)

    def processes(self) -> ast.expr:
        return ast.Name(UNLESS_SPLIT) if self.may_split else self.of_accelerator("num_processes")

    def accumulation(self) -> ast.expr | None:
        found = self.term(Role.ACCUMULATION)
        if not found and (self.trial.scheduler.in_batch or self.trial.point.accumulation > 1):
            return self.of_accelerator("gradient_accumulation_steps")
        return found

    def scaled(self, count: ast.expr) -> ast.expr:
        """A count of updates, as steps of the scheduler."""
        for factor in (self.by_batch and self.accumulation(), self.by_process and self.processes()):
            if factor:
                count = ast.BinOp(count, ast.Mult(), factor)
        return count

    def alarms(self) -> Iterator[tuple[ast.If, ast.expr]]:
        """Each `if total != other: warn(...)` on the scheduler's total, with its other side."""
        total = ast.dump(self.site.total.node)
        for node in (each.node for each in self.index.alarms):
            assert isinstance(node, ast.If) and isinstance(node.test, ast.Compare)
            others = [side for side in (node.test.left, node.test.comparators[0]) if ast.dump(side) != total]
            if len(others) == 1:
                yield node, others[0]

    def totals(self) -> Iterator[ast.expr | Recount]:
        """The smallest change first."""
        total, shards = self.site.total.node, self.shards
        yield from self._unused_totals()
        if not shards or self.trial.by_epoch or self.trial.agrees or not self.roles.by_epochs:
            yield self.scaled(self.terms.unscaled(self._opened(total)))
        if self.roles.by_epochs and not self.trial.by_epoch:
            yield Recount(self.require(Role.LOADER), shards, self._test())

    def _unused_totals(self) -> Iterator[ast.expr]:
        """A variable that is set on both sides of a test of the steps, as by a fix left half done."""
        steps, anchor = self.term(Role.STEPS), self.site.anchor
        for test, _, _ in flow.reads(self.index, flow.name_of(steps) or "") if steps else ():
            if isinstance(test.node, ast.If) and flow.always_precedes(self.index, test, anchor):
                sides = [
                    {ast.unparse(each.targets[0]) for each in side if isinstance(each, ast.Assign)}
                    for side in (test.node.body, test.node.orelse)
                ]
                yield from map(ast.Name, sorted(sides[0] & sides[1]))

    def _test(self) -> Part | None:
        """Refuses a total that holds more than a recount would put back."""
        roles, tests = self.roles, []
        taken = roles.taken() | roles.accumulation_sources | {LENGTH, "processes"}
        for part in self.feeding:
            values = self.terms.values(part.node)
            leaves = flow.places(part.node)
            if (
                not only_rounds(part.node)
                or any(settings_in(each) - taken for each in values)
                or self._is_idle_setting(part)
            ):
                raise Refusal(part.node.lineno, "The total depends there on more than the length of the run.")
            if part.is_test:
                flips = [bool(each) for each in values] in ([True, False], [False, True])
                of_steps = all(self.terms.roles.get(each) is Role.STEPS for each in leaves)
                if not flips or not (of_steps or len(leaves) == 1):
                    raise Refusal(
                        part.node.lineno, "The total turns on a condition there, which a patch would drop."
                    )
                tests += [part] * of_steps
        return min(tests, key=lambda part: part.node.lineno, default=None)

    def _is_idle_setting(self, part: Part) -> bool:
        """As in `args.decay_steps or steps`: it gives no number today, but would if it were set."""
        node = part.node
        if not flow.name_of(node) or node in self.terms.roles:
            return False
        is_number = any(type(each) in NUMBERS for each in self.terms.values(node))
        return not is_number and not flow.definitions(self.index, node, part.statement)

    def warmups(self) -> Iterator[Warmup | None]:
        """None leaves it as it is."""
        given = self.site.warmup and self.site.warmup.node
        if given is None or ast.unparse(given) == "0":
            yield None
            return
        opened = self._opened(given)
        if any(map(self._is_total, ast.walk(opened))):
            yield Warmup(opened, is_share=True)
            return
        if any(each == 0 and LENGTH in settings_in(each) for each in self.terms.values(given)):
            raise Refusal(
                given.lineno, "The warm-up follows the data and is 0 by default, so it cannot be checked."
            )
        bare = self.terms.unscaled(opened)
        yield Warmup(self.scaled(bare))
        yield None
        if bare is not opened and self.roles.warms_up_by_share:
            yield Warmup(bare)  # Counted on the whole loader, it already holds the processes.

    def _opened(self, node: ast.expr) -> ast.expr:
        """The value of a variable that is assigned once, if it holds the option, factors or the total."""
        stores = flow.definitions(self.index, node, self.site.statement) if isinstance(node, ast.Name) else []
        plain = len(stores) == 1 and stores[0].scope is self.site.anchor.scope
        value = flow.assigned(stores[0], node) if plain else None
        if value is None:
            return node
        is_bare_warmup = self.terms.roles.get(value) is Role.WARMUP and flow.name_of(value)
        holds = self.terms.unscaled(value) is not value or any(map(self._is_total, ast.walk(value)))
        return value if is_bare_warmup or holds else node

    def _is_total(self, node: ast.AST) -> bool:
        total = self.site.total.node
        return ast.dump(node) in (ast.dump(total), ast.dump(self.terms.unscaled(total)))

    def share_of(self, total: str, node: ast.expr) -> ast.expr:
        """A warm-up with `total` in place of the old total, and with no factor of its own."""
        node = self.terms.unscaled(node)
        if self._is_total(node):
            return ast.Name(total)
        return flow.rebuilt(node, lambda child: self.share_of(total, child))
