"""Evaluates expressions. Whatever is outside the slice, or not modelled, is `Unknown`."""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.functions import call_method
from collector.checks.scheduler.models.inputs import Origin
from collector.checks.scheduler.models.operators import arithmetic, compare, iterate, truth
from collector.checks.scheduler.models.values import (
    GAP_KEY,
    MAX_ITEMS,
    SCALARS,
    Arguments,
    Broken,
    Class,
    External,
    Frame,
    Function,
    Gap,
    Model,
    Native,
    Partial,
    Record,
    Super,
    Unknown,
    Value,
    gap_in,
)
from collector.checks.scheduler.models.world import World
from collector.checks.scheduler.slicing import library
from collector.checks.scheduler.slicing.escapes import Holder
from collector.checks.scheduler.slicing.index import Scope, unbound
from collector.checks.scheduler.slicing.slice import Slice

INLINE = Scope(None)
"""The scope of a lambda's or a comprehension's own variables."""
IMPORTED = "import"
"""Starts the key of a value from another file; its path follows."""

_ENUMERATED = {
    *("accelerate.DEEPSPEED", "accelerate.FSDP", "accelerate.MEGATRON_LM", "accelerate.MULTI_GPU"),
    *("accelerate.NO", "accelerate.TPU", "accelerate.XLA"),
}


class Expressions:
    def __init__(self, sliced: Slice, world: World, fuel: int) -> None:
        self.slice = sliced
        self.world = world
        self.fuel = fuel
        self.held: dict[Holder, Value] = {}
        """Every object that was given a name, so that what else is done to it can be looked up."""
        self.imported: dict[str, Unknown] = {}
        """What comes from the project's other files, which may be data or a configuration."""
        self.handed_over: list[tuple[int, Function]] = []
        """Functions with effects that were given to code that is not followed, and where."""

    def call(self, function: Value, given: Arguments) -> Value:
        raise NotImplementedError

    def evaluate_call(self, node: ast.Call, frame: Frame) -> Value:
        raise NotImplementedError

    def assign(self, target: ast.expr, value: Value, frame: Frame) -> None:
        raise NotImplementedError

    def store(self, holder: Value, key: Value, value: Value, line: int) -> None:
        raise NotImplementedError

    def hold(self, holder: Holder, value: Value) -> None:
        """An unknown value does not displace an object: it may be unknown only until that is sliced."""
        if not isinstance(value, Unknown) or isinstance(self.held.get(holder, value), Unknown):
            self.held[holder] = value

    def spend(self, line: int) -> None:
        self.fuel -= 1
        if self.fuel < 0:
            raise CannotFollow(line, "the run does not end within the check's step limit")

    def evaluate(self, node: ast.expr, frame: Frame) -> Value:
        if type(node) is ast.Constant and type(node.value) in SCALARS:
            return node.value
        if type(node) is ast.Name and node.id in frame.variables:
            return frame.variables[node.id]
        self.fuel -= 1
        handler = _HANDLERS.get(type(node))
        return handler(self, node, frame) if handler else Unknown(node.lineno)

    def evaluate_named(self, node: ast.expr, name: str, frame: Frame, *, is_field: bool) -> Value:
        """Evaluate what is about to be given a name. A plain constant there is something a user may set."""
        inner = node.operand if type(node) is ast.UnaryOp else node
        value = self.evaluate(node, frame)
        if type(inner) is not ast.Constant or not (value is None or type(value) in (int, str)):
            return value
        origin = Origin.FIELD if is_field else Origin.VARIABLE
        key = ("constant", node.lineno, node.col_offset)
        return self.world.setting(key, name, value, origin, counts=type(value) is not str)

    def decide(self, value: Value, node: ast.expr) -> bool:
        """Which way a branch goes. If that is unknown, it goes one way now and the other on a later try."""
        known = truth(value, node.lineno)
        if not isinstance(known, Unknown):
            return known
        if isinstance(known, Broken):
            raise known.stop()
        return self.world.inputs.choices.choose(known.key if known.settable else node, known)

    def attribute(self, holder: Value, name: str, line: int) -> Value:
        if isinstance(holder, Model):
            return holder.get(name, line)
        if type(holder) is Record:
            if name == "__dict__":
                return holder.fields
            if name not in self.slice.fields:
                return Unknown(line)
            if name in holder.fields:
                self.world.seen.fields_read.add(name)
                return holder.fields[name]
            return self._inherited(holder, holder.kind.lineage() if holder.kind else [], name, line)
        if isinstance(holder, Unknown):
            return self._child(holder, name, line) if name in self.slice.fields else holder.derived()
        if type(holder) is External:
            member = holder.member(name)
            if member.path in _ENUMERATED:
                return name
            return name.lower() if holder.path.endswith(".SchedulerType") else member
        if type(holder) is Class:
            return self._inherited(holder, holder.lineage(), name, line)
        if type(holder) is Super and holder.instance.kind:
            lineage = holder.instance.kind.lineage()
            later = lineage[lineage.index(holder.after) + 1 :] if holder.after in lineage else []
            return self._inherited(holder.instance, later, name, line)
        if isinstance(holder, (str, list, dict)):
            return Native(lambda given: call_method(self.world, holder, name, given))
        return Unknown(line)

    def _inherited(self, holder: Record | Class, lineage: list[Class], name: str, line: int) -> Value:
        instance = holder if isinstance(holder, Record) else None
        value = next((kind.fields[name] for kind in lineage if name in kind.fields), GAP_KEY)
        if type(value) is not Function and (gap := gap_in(holder.fields)):
            return gap.derived()
        if value is GAP_KEY:
            if instance and instance.key:
                return self.world.outside((*instance.key, name), line)
            return Unknown(line)
        self.world.seen.fields_read.add(name)
        if type(value) is not Function or "staticmethod" in value.decorators:
            return value
        if "classmethod" in value.decorators:
            return Partial(value, [instance.kind if instance else holder])
        if instance and value.decorators & {"property", "cached_property"}:
            result = self.call(value, Arguments(line, [instance]))
            if "cached_property" in value.decorators:
                instance.fields[name] = result
            return result
        return Partial(value, [instance]) if instance else value

    def _child(self, holder: Unknown, name: str | int, line: int) -> Value:
        """A part of an unknown value. It is the same on each reading, and may be an option."""
        if holder.children is None:
            holder.children = {}
        if name not in holder.children:
            if holder.key is None or len(holder.key) > 12:
                holder.children[name] = holder.derived()
            elif isinstance(name, str):
                holder.children[name] = self.world.outside((*holder.key, name), line)
            else:
                holder.children[name] = Unknown(holder.line, holder.why, (*holder.key, name))
        return holder.children[name]

    def item(self, holder: Value, key: Value, line: int) -> Value:
        if type(key) not in SCALARS:
            return key.derived() if isinstance(key, Unknown) else Unknown(line)
        if type(holder) is dict:
            self.world.seen.fields_read.add(key)
            return holder[key] if key in holder else (gap_in(holder) or Unknown(line)).derived()
        if type(holder) in (list, tuple):
            if gap := gap_in(holder):
                return gap.derived()
            return (
                holder[key] if isinstance(key, int) and -len(holder) <= key < len(holder) else Unknown(line)
            )
        if isinstance(holder, Unknown):
            return self._child(holder, key, line)
        if holder == External("os.environ") and key == "WORLD_SIZE":
            return self.world.inputs.processes
        if type(holder) is Record and isinstance(key, str) and not _defines(holder, "__getitem__"):
            return self.attribute(holder, key, line)
        return Unknown(line)

    def _name(self, node: ast.Name, frame: Frame) -> Value:
        name = node.id
        current: Frame | None = frame
        while current:
            if name in current.variables:
                return current.variables[name]
            scope = current.scope
            if name in scope.imports:
                return self._import(scope.imports[name], node.lineno)
            if name in scope.assignments and not scope.is_class:
                return Unknown(node.lineno)
            current = current.parent
        return "__main__" if name == "__name__" else self._import(unbound(name), node.lineno)

    def _import(self, path: str, line: int) -> Value:
        if library.is_known(path):
            return External(path)
        if path not in self.imported:
            self.imported[path] = self.world.outside((IMPORTED, path, path.rpartition(".")[2]), line)
        return self.imported[path]

    def _dotted(self, node: ast.Attribute, frame: Frame) -> Value:
        holder, name = self.evaluate(node.value, frame), node.attr
        if type(holder) is Record and name in holder.fields and name in self.slice.fields:  # `args.epochs`
            self.world.seen.fields_read.add(name)
            return holder.fields[name]
        return self.attribute(holder, name, node.lineno)

    def _subscript(self, node: ast.Subscript, frame: Frame) -> Value:
        holder = self.evaluate(node.value, frame)
        if type(node.slice) is ast.Slice and type(holder) is tuple and not gap_in(holder):
            bounds: list[Value] = [
                each and self.evaluate(each, frame) for each in (node.slice.lower, node.slice.upper)
            ]
            if not node.slice.step and all(each is None or isinstance(each, int) for each in bounds):
                return holder[slice(*bounds)]
        key = self.evaluate(node.slice, frame)
        if isinstance(key, str) and node in self.slice.used:
            self.slice.need_field(key)  # It may be computed, so that the slice could not know it.
        elif isinstance(key, str):
            return Unknown(node.lineno)
        return self.item(holder, key, node.lineno)

    def _binary(self, node: ast.BinOp, frame: Frame) -> Value:
        left, right = self.evaluate(node.left, frame), self.evaluate(node.right, frame)
        return arithmetic(self.world, type(node.op), left, right, node.lineno)

    def _unary(self, node: ast.UnaryOp, frame: Frame) -> Value:
        value = self.evaluate(node.operand, frame)
        if type(node.op) is ast.Not:
            known = truth(value, node.lineno)
            return known.derived() if isinstance(known, Unknown) else not known
        kind = {ast.USub: ast.Sub, ast.UAdd: ast.Add}.get(type(node.op), ast.Invert)
        return arithmetic(self.world, kind, 0, value, node.lineno)

    def _boolean(self, node: ast.BoolOp, frame: Frame) -> Value:
        settles = type(node.op) is ast.Or
        unknown = None
        for operand in node.values:
            value = self.evaluate(operand, frame)
            known = truth(value, node.lineno)
            if isinstance(known, Unknown):
                if node in self.slice.live and operand is not node.values[-1]:  # The rest may have effects.
                    if self.decide(known, operand) is settles:
                        return known
                    continue
                unknown = unknown or known
            elif known is settles:
                # `unknown and False` is false, but which false value is not known.
                return unknown if unknown and type(value) is not bool and value is not None else value
        return unknown or value

    def _compare(self, node: ast.Compare, frame: Frame) -> Value:
        left = self.evaluate(node.left, frame)
        for kind, operand in zip(node.ops, node.comparators, strict=True):
            right = self.evaluate(operand, frame)
            result = compare(self.world, type(kind), left, right, node.lineno)
            if result is not True:
                return result
            left = right
        return True

    def _conditional(self, node: ast.IfExp, frame: Frame) -> Value:
        if node not in self.slice.used:
            return Unknown(node.lineno)
        taken = self.decide(self.evaluate(node.test, frame), node.test)
        return self.evaluate(node.body if taken else node.orelse, frame)

    def sequence(self, nodes: list[ast.expr], frame: Frame) -> list[Value]:
        self.fuel -= len(nodes)
        items: list[Value] = []
        for node in nodes:
            if type(node) is not ast.Starred:
                items.append(self.evaluate(node, frame))
                continue
            value = self.evaluate(node.value, frame)
            plain = type(value) in (list, tuple) and len(items) + len(value) <= MAX_ITEMS
            items += value if plain else [Gap(node.lineno)]
        return items

    def _dict(self, node: ast.Dict, frame: Frame) -> Value:
        self.fuel -= len(node.keys)
        result: dict[Value, Value] = {}
        for key_node, value_node in zip(node.keys, node.values, strict=True):
            key = self.evaluate(key_node, frame) if key_node else None
            value = self.evaluate_named(value_node, key if type(key) is str else "", frame, is_field=True)
            if key_node and type(key) in SCALARS:
                result[key] = value
                if isinstance(key, str) and key and type(value) not in SCALARS:
                    self.hold((None, key), value)
            elif not key_node and type(value) is dict and not gap_in(value):
                result |= value
            else:  # It may replace any entry so far.
                result = {each: Unknown(node.lineno) for each in result} | {GAP_KEY: Gap(node.lineno)}
        return result

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.DictComp, frame: Frame) -> Value:
        if node not in self.slice.used:
            return Unknown(node.lineno)
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        inner = Frame(INLINE, frame)
        items: list[Value] = []
        for unknown in self._turns(node.generators, inner):
            if unknown or len(items) >= MAX_ITEMS:
                cause = unknown or Unknown(node.lineno)
                before, self.world.state.doubt = self.world.state.doubt, cause
                self.sequence(parts, inner)  # Stops the run if it has an effect.
                self.world.state.doubt = before
                return cause.derived()
            items.append([self.evaluate(part, inner) for part in parts])
        if not isinstance(node, ast.DictComp):
            return [item for (item,) in items]
        result: dict[Value, Value] = {}
        for key, value in items:
            self.store(result, key, value, node.lineno)
        return result

    def _turns(self, clauses: list[ast.comprehension], frame: Frame) -> Iterator[Unknown | None]:
        clause, line = clauses[0], clauses[0].iter.lineno
        items = iterate(self.evaluate(clause.iter, frame), line)
        if isinstance(items, Unknown):
            self.assign(clause.target, items.derived(), frame)
            yield items
            return
        for item in items:
            self.spend(line)
            self.assign(clause.target, item, frame)
            tests = [truth(self.evaluate(test, frame), line) for test in clause.ifs]
            if unknown := next((test for test in tests if isinstance(test, Unknown)), None):
                yield unknown
            elif all(tests):
                yield from self._turns(clauses[1:], frame) if clauses[1:] else [None]

    def _walrus(self, node: ast.NamedExpr, frame: Frame) -> Value:
        value = self.evaluate(node.value, frame)
        while frame.scope is INLINE and frame.parent:
            frame = frame.parent
        self.assign(node.target, value, frame)
        return value


def _defines(instance: Record, method: str) -> bool:
    return bool(instance.kind) and any(method in k.scope.assignments for k in instance.kind.lineage())  # type: ignore[union-attr]


_HANDLERS: dict[type, Callable[[Expressions, Any, Frame], Value]] = {
    ast.Name: Expressions._name,
    ast.Attribute: Expressions._dotted,
    ast.Subscript: Expressions._subscript,
    ast.Call: lambda it, node, frame: it.evaluate_call(node, frame),
    ast.BinOp: Expressions._binary,
    ast.UnaryOp: Expressions._unary,
    ast.BoolOp: Expressions._boolean,
    ast.Compare: Expressions._compare,
    ast.IfExp: Expressions._conditional,
    ast.Tuple: lambda it, node, frame: tuple(it.sequence(node.elts, frame)),
    ast.Set: lambda it, node, frame: tuple(it.sequence(node.elts, frame)),
    ast.List: lambda it, node, frame: it.sequence(node.elts, frame),
    ast.Dict: Expressions._dict,
    ast.ListComp: Expressions._comprehension,
    ast.GeneratorExp: Expressions._comprehension,
    ast.DictComp: Expressions._comprehension,
    ast.NamedExpr: Expressions._walrus,
    ast.Lambda: lambda _, node, frame: Function(node, INLINE, frame),
}
