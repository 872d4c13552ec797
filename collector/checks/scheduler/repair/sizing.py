"""Writes one total and one warm-up into a script."""

import ast
import textwrap

from collector.checks.scheduler.repair import flow
from collector.checks.scheduler.repair.arithmetic import UNLESS_SPLIT, Arithmetic, Recount, Warmup
from collector.checks.scheduler.repair.deferring import Deferral, find_deferral, is_read_early
from collector.checks.scheduler.repair.draft import Draft
from collector.checks.scheduler.repair.leftovers import Leftovers
from collector.checks.scheduler.repair.site import PER_EPOCH, Argument, require_same_loader
from collector.checks.scheduler.repair.terms import Role
from collector.checks.scheduler.slicing.index import Statement

# The names of huggingface/diffusers#8312, which reviewers there know.
_TOTAL = "num_training_steps_for_scheduler"
_WARMUP = "num_warmup_steps_for_scheduler"
_UPDATES = "num_update_steps_per_epoch"
_SHARDED = "len_{}_after_sharding"


class Sizing:
    """One attempt at a patch."""

    def __init__(
        self, draft: Draft, arithmetic: Arithmetic, total: ast.expr | Recount, warmup: Warmup | None
    ) -> None:
        self.draft, self.arithmetic, self.total = draft, arithmetic, total
        self.index, self.site = arithmetic.index, arithmetic.site
        self.steps = arithmetic.term(Role.STEPS)
        self.warmup = warmup
        self.deferral: Deferral | None = None
        self.sharded = ""
        """The variable for a process's batches, if one is written."""
        self.needs_math = False
        self.at = self.site.anchor
        if isinstance(total, Recount) and self.steps:
            self._find_place(total, self.steps)
        if isinstance(total, Recount) and total.shards:
            require_same_loader(self.index, total.loader, self.at)
        self.leftovers = self._leftovers(self.deferral)

    def _find_place(self, recount: Recount, steps: ast.expr) -> None:
        """A recount must see the steps as the user gave them."""
        defaults = [
            outer
            for store in flow.definitions(self.index, steps, self.site.statement)
            if (outer := flow.apart_from(store, self.at)) is not store and store.scope is self.at.scope
        ]
        self.at = defaults[0] if defaults else self.at
        deferral = find_deferral(self.index, self.site, steps) if recount.shards and recount.test else None
        if deferral and not is_read_early(self.index, deferral, steps, self._leftovers(deferral).gone):
            self.deferral = deferral if deferral.default is self.at else None

    def _leftovers(self, deferral: Deferral | None) -> Leftovers:
        arithmetic, site = self.arithmetic, self.site
        replaced = [*site.total.copies, *(site.warmup.copies if site.warmup and self.warmup else ())]
        own = [arithmetic.term(role) for role in Role] if isinstance(self.total, Recount) else [self.total]
        needed = {
            node.id
            for root in (*own, self._warmup_for(""))
            for node in (ast.walk(root) if root else ())
            if isinstance(node, ast.Name)
        }
        leftovers = Leftovers(self.index, replaced, [deferral.default, deferral.lowering] if deferral else [])
        leftovers.overlook(alarm for alarm, _ in arithmetic.alarms())
        feeding = {part.statement for part in arithmetic.feeding + arithmetic.warming}
        leftovers.sweep(feeding, site.anchor, needed, self.at)
        return leftovers

    def write(self) -> None:
        draft, site = self.draft, self.site
        whole = site.total.parameter != PER_EPOCH
        total = self._name(_TOTAL if whole else "num_steps_per_epoch_for_scheduler", site.total)
        if isinstance(self.total, Recount):
            lines = self._recount(self.total, total)
        elif isinstance(self.total, ast.Name) or draft.spell(self.total) == draft.spell(site.total.node):
            lines, total = [], draft.spell(self.total)
        else:
            lines = self._assign(total, self.total)
        texts = dict.fromkeys(site.total.copies, total)
        if site.warmup and self.warmup and (value := self._warmup_for(total)):
            warmup = draft.spell(value)
            if self.deferral or warmup != draft.spell(site.warmup.node):
                name = self._name(_WARMUP, site.warmup)
                added = self._assign(name, value)
                lines, warmup = lines + added if self.warmup.is_share else added + lines, name
            texts |= dict.fromkeys(site.warmup.copies, warmup)
        if lines or self._joins():
            apart = not (self.deferral or self._joins())
            draft.insert(self.at.node, self._opening() + lines + [""] * apart)
        if self.needs_math:
            draft.add_import("math")
        self._pass(texts)
        if self.deferral:
            self._recount_later(self.deferral, total)
        self.leftovers.remove(draft)

    def _warmup_for(self, total: str) -> ast.expr | None:
        if self.warmup and self.warmup.is_share:
            return self.arithmetic.share_of(total, self.warmup.value)
        return self.warmup.value if self.warmup else None

    def _name(self, usual: str, given: Argument | None = None) -> str:
        """The script's own variable if it is now free, else the usual name, numbered if that is taken."""
        own = given and given.node
        if isinstance(own, ast.Name) and self.leftovers.frees(own, self.site.statement):
            return own.id
        names = (usual, *(f"{usual}_{suffix}" for suffix in ("when_sharded", *range(2, 100))))
        return next(name for name in names if self.leftovers.is_free(name, self.at))

    def _assign(self, name: str, value: ast.expr, depth: int = 0) -> list[str]:
        return self.draft.assignment(name, value, self.draft.room(self.at.node, depth))

    def _opening(self) -> list[str]:
        """A comment that gives the reason for the arithmetic."""
        arithmetic = self.arithmetic
        shards = isinstance(self.total, Recount) and self.total.shards
        text = "`prepare` shards the batches, and the" if shards else "The"
        text += f" scheduler {arithmetic.stepping}."
        lines = []
        if arithmetic.may_split and (shards or arithmetic.by_process):
            text += (
                " With split batches it steps only once, but accelerate 1.0 and later ignore"
                " `Accelerator(split_batches=True)`, so read the setting that is in effect."
            )
            splits, processes = map(arithmetic.of_accelerator, ("split_batches", "num_processes"))
            lines = self._assign(UNLESS_SPLIT, ast.IfExp(splits, ast.Constant(1), processes))
        return [
            f"# {line}" for line in textwrap.wrap(text, max(40, self.draft.room(self.at.node) - 2))
        ] + lines

    def _recount(self, recount: Recount, name: str) -> list[str]:
        arithmetic, draft, steps = self.arithmetic, self.draft, self.steps
        unset = arithmetic.roles.steps_unset
        branches = steps is not None and (unset is None or unset <= 0)
        count: ast.expr = ast.Call(ast.Name("len"), [recount.loader], [])
        lines = []
        if recount.shards:
            self.sharded = self._name(_SHARDED.format((flow.name_of(recount.loader) or "").strip("_")))
            share = self._divided(count, arithmetic.processes(), down=self._drops_last(recount.loader))
            lines, count = self._assign(self.sharded, share, branches), ast.Name(self.sharded)
        if accumulation := arithmetic.accumulation():
            updates = self._name(_UPDATES)
            lines += self._assign(updates, self._divided(count, accumulation), branches)
            count = ast.Name(updates)
        if self.site.total.parameter != PER_EPOCH:
            count = ast.BinOp(arithmetic.require(Role.EPOCHS), ast.Mult(), count)
        lines += self._assign(name, arithmetic.scaled(count), branches)
        if not (steps and branches):
            return lines
        sides = [lines, self._assign(name, arithmetic.scaled(steps), 1)]
        if isinstance(default := self.at.node, ast.If) and self._joins():
            draft.insert(default.body[-1], sides[0], after=True)
            last, added = (
                (default.orelse[-1], sides[1])
                if default.orelse
                else (default, ["else:", *draft.indented(sides[1])])
            )
            draft.insert(last, added, after=True)
            return []
        if recount.test:
            test = draft.spell(recount.test.node)
            sides = sides if arithmetic.terms.values(recount.test.node)[0] else sides[::-1]
        else:
            test = f"not {draft.spell(steps)}" if unset is None else f"{draft.spell(steps)} <= 0"
        return [f"if {test}:", *draft.indented(sides[0]), "else:", *draft.indented(sides[1])]

    def _joins(self) -> bool:
        """Whether the recount goes into the script's own `if steps is None:`, which stays."""
        test, default = isinstance(self.total, Recount) and self.total.test, self.at.node
        if not (test and isinstance(default, ast.If) and test.node is default.test):
            return False
        stays = default not in self.leftovers.gone and not (self.warmup and self.warmup.is_share)
        plain = not any(isinstance(each, ast.If) for each in default.orelse)
        return stays and plain and bool(self.arithmetic.terms.values(test.node)[0])

    def _drops_last(self, loader: ast.expr) -> bool:
        """Then accelerate drops the batches that do not go round. An option might turn that off."""
        index, seen = self.index, self.arithmetic.trial.seen.training
        given = [each for each in flow.given_as(index, "drop_last") if ast.unparse(each) != "drop_last"]
        constant = given and all(isinstance(each, ast.Constant) for each in given)
        built = (loader, *flow.given_as(index, "batch_sampler"))
        one_way = all(len(flow.definitions(index, each, self.at)) <= 1 for each in built)
        return bool(constant and one_way and seen and seen.sampler.drop_last is True)

    def _divided(self, count: ast.expr, by: ast.expr, *, down: bool = False) -> ast.expr:
        if down:
            return ast.BinOp(count, ast.FloorDiv(), by)
        for name, path in self.index.module.imports.items():
            if path in ("math", "math.ceil") and self.at.scope.owner(name) is self.index.module:
                ceil = ast.Name(f"{name}.ceil" if path == "math" else name)
                return ast.Call(ceil, [ast.BinOp(count, ast.Div(), by)], [])
        self.needs_math = True
        return ast.Call(ast.Name("math.ceil"), [ast.BinOp(count, ast.Div(), by)], [])

    def _pass(self, texts: dict[ast.expr, str]) -> None:
        site = self.site
        factories = site.total.copies | (site.warmup.copies if site.warmup else {})
        calls: dict[tuple[Statement, ast.AST], dict[ast.expr, str]] = {}
        for node, text in texts.items():
            if text != self.draft.spell(node):
                calls.setdefault((factories[node].statement, factories[node].chain[-1]), {})[node] = text
        for (statement, call), own in calls.items():
            assert isinstance(call, ast.Call)
            self.draft.replace_arguments(statement.node, call, own)

    def _recount_later(self, deferral: Deferral, total: str) -> None:
        """The recount after `prepare` tests the steps itself, and warns if the loader surprised it."""
        draft, default, recount = self.draft, deferral.default.node, deferral.recount.node
        assert isinstance(default, ast.If) and isinstance(recount, ast.If)
        assert isinstance(self.total, Recount) and self.steps
        draft.replace(recount.test, draft.spell(default.test))
        if logger := self._logger(deferral.recount):
            loader = ast.unparse(self.total.loader).replace('"', "'")
            message = [
                f'f"The learning rate schedule was planned for {{{self.sharded}}} batches per process, "',
                f'f"but each process has {{len({loader})}}, so it will not end when training does."',
            ]
            warning = [f"{logger}.warning(", *draft.indented(message), ")"]
            test = f"if {total} != {draft.spell(self.arithmetic.scaled(self.steps))}:"
            draft.insert(deferral.store.node, [test, *draft.indented(warning)], after=True)

    def _logger(self, at: Statement) -> str | None:
        module = self.index.module
        for name, statements in module.assignments.items():
            calls = [getattr(each.node, "value", None) for each in statements]
            made = [flow.name_of(each.func) for each in calls if isinstance(each, ast.Call)]
            if made in (["get_logger"], ["getLogger"]) and at.scope.owner(name) is module:
                return name
        return None
