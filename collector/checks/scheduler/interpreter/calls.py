"""Evaluates calls: of functions and classes in the file, of modelled libraries, and of anything else."""

import ast

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.interpreter.expressions import IMPORTED, INLINE, Expressions
from collector.checks.scheduler.models import loaders
from collector.checks.scheduler.models.accelerate import AcceleratorModel
from collector.checks.scheduler.models.functions import FUNCTIONS
from collector.checks.scheduler.models.loaders import LoaderModel, ceil_div
from collector.checks.scheduler.models.observations import Loader, Sampler
from collector.checks.scheduler.models.values import (
    GAP_KEY,
    SCALARS,
    Arguments,
    Class,
    Cursor,
    External,
    Frame,
    Function,
    Model,
    Native,
    Partial,
    Prepared,
    Record,
    Span,
    Super,
    Unknown,
    Value,
    gap_in,
    spoil,
    traced,
)
from collector.checks.scheduler.models.world import UNFOLLOWED
from collector.checks.scheduler.slicing import library

MAX_DEPTH = 25
_CONFIGURING = library.NAMESPACES | {"builtins.dict", "dataclasses.field"}
_HANDED_OVER = "something that the schedule depends on is handed to code that is not followed"
_ENTRUSTED = "it uses the result of code that is given the accelerator or a loader, and is not followed"


class Calls(Expressions):
    depth = 0
    discarded: ast.expr | None = None
    """The latest expression that stands as a statement, so that its value is thrown away."""

    def run_body(self, function: Function, frame: Frame) -> Value:
        raise NotImplementedError

    def evaluate_call(self, node: ast.Call, frame: Frame) -> Value:
        line = node.lineno
        if node not in self.slice.live:
            return Unknown(line, UNFOLLOWED, (line, node.col_offset))
        if type(node.func) is ast.Attribute:
            receiver = self.evaluate(node.func.value, frame)
            function = self.attribute(receiver, node.func.attr, line)
            if type(receiver) is Unknown and node.func.attr != "get" and (module := _imported(receiver)):
                function = module.member(node.func.attr)
            if isinstance(function, Unknown) or (node.func.attr == "step" and type(function) is External):
                return self._unknown_method(receiver, node.func.attr, self._arguments(node, frame), node)
        else:
            function = self.evaluate(node.func, frame)
            if type(function) is Unknown:
                function = _imported(function) or function
        kind = type(function)
        if kind is Native:
            return function.call(self.slice.constant_calls.get(node) or self._method_arguments(node, frame))
        if kind is not External:
            return self.call(function, self._arguments(node, frame, named=True, are_fields=kind is Class))
        if function.path == "builtins.super":
            return _super(frame, line)
        if not (function.path in FUNCTIONS or library.builds_scheduler(function.path)):
            given = self._arguments(node, frame)
            if library.only_reads(function.path) or self._only_builds(node, given):
                return _opaque(node, given)
            return self._unfollowed(given.everything(), line)
        configures = function.path in _CONFIGURING
        given = self._arguments(node, frame, named=configures, are_fields=True)
        return self._call_library(function.path, given)

    def _method_arguments(self, node: ast.Call, frame: Frame) -> Arguments:
        """Declaring options is a large part of every run, so constant declarations are evaluated once."""
        given, live = self._arguments(node, frame), self.slice.live
        if getattr(node.func, "attr", None) == "add_argument" and all(
            type(each) is ast.Constant or each not in live or frame.scope.external(each)
            for each in (*node.args, *(keyword.value for keyword in node.keywords))
        ):
            self.slice.constant_calls[node] = given
        return given

    def _only_builds(self, node: ast.Call, given: Arguments) -> bool:
        """Whether a call is like `model = build(args, accelerator)`, before there is a scheduler.

        Such code is trusted to leave its arguments alone. If it sets an option, the grid covers that.
        """
        if node is self.discarded or self.world.seen.schedulers:
            return False
        return all(isinstance(each, AcceleratorModel) or _is_plain(each) for each in given.everything())

    def _arguments(
        self, node: ast.Call, frame: Frame, *, named: bool = False, are_fields: bool = False
    ) -> Arguments:
        """With `named`, constants among them are settings, because the callee gives them names."""
        given, live = Arguments(node.lineno, [], {}), self.slice.live
        for argument in node.args:
            if argument not in live:
                given.positional.append(Unknown(argument.lineno))
            elif type(argument) is ast.Starred:
                given.positional += self.sequence([argument], frame)
                given.gap = gap_in(given.positional)
            elif named:
                given.positional.append(self.evaluate_named(argument, "", frame, is_field=are_fields))
            else:
                given.positional.append(self.evaluate(argument, frame))
        for keyword in node.keywords:
            if keyword.value not in live:
                value: Value = Unknown(keyword.lineno)
            elif named:
                value = self.evaluate_named(keyword.value, keyword.arg or "", frame, is_field=are_fields)
            else:
                value = self.evaluate(keyword.value, frame)
            if keyword.arg:
                given.keywords[keyword.arg] = value
            elif type(value) is dict:
                given.gap = given.gap or gap_in(value)
                given.keywords |= {name: each for name, each in value.items() if isinstance(name, str)}
            else:
                given.gap = value if isinstance(value, Unknown) else Unknown(keyword.lineno)
        return given

    def call(self, function: Value, given: Arguments) -> Value:
        kind = type(function)
        if kind is Native:
            return function.call(given)
        if kind is External:
            return self._call_library(function.path, given)
        if self.depth >= MAX_DEPTH:
            raise CannotFollow(given.line, "calls are nested too deeply")
        self.spend(given.line)
        self.depth += 1
        try:
            if kind is Function:
                return self._call_function(function, given)
            if kind is Class:
                return self._instantiate(function, given)
            if kind is Partial:
                given.positional[:0] = function.positional
                given.keywords = function.keywords | given.keywords
                return self.call(function.function, given)
            if kind is Record:
                self.slice.need_field("__call__")
                return self.call(self.attribute(function, "__call__", given.line), given)
        finally:
            self.depth -= 1
        return self._unfollowed(given.everything(), given.line)

    def _unfollowed(self, values: list[Value], line: int) -> Unknown:
        for value in values:
            inner = value.function if type(value) is Partial else value
            if type(inner) is Function and (inner.scope is INLINE or inner.scope in self.slice.acting):
                self.handed_over.append((line, inner))
        why = _origin(values)
        spoil(values, Unknown(line, _HANDED_OVER))
        return Unknown(line, why)

    def _unknown_method(self, receiver: Value, name: str, given: Arguments, node: ast.Call) -> Value:
        if name == "step" and not isinstance(receiver, Model):
            if node in self.slice.optimizer_steps:
                self.world.state.counts_updates = True
                self.world.mark_update(node)
            return Unknown(given.line)
        if name == "with_epoch":
            return loaders.stream(self.world, given)
        if name == "get" and given.positional and isinstance(given.positional[0], str):
            return self._get(receiver, given)
        if name not in library.READING_METHODS and name not in ("items", "values"):
            own_field = isinstance(receiver, Record) and name in self.slice.index.fields  # `self.model(x)`
            changed = [] if own_field or isinstance(receiver, (Model, Cursor)) else [receiver]
            self._unfollowed(
                changed + ([] if self._only_builds(node, given) else given.everything()), given.line
            )
        return _opaque(node, given)

    def _get(self, holder: Value, given: Arguments) -> Value:
        """`config.get(name, default)` or `getattr(config, name, default)`."""
        name = given.positional[0]
        self.slice.need_field(name)
        if given.positional[1:] and _lacks(holder, name):
            return given.positional[1]
        return self.attribute(holder, name, given.line)

    def _call_library(self, path: str, given: Arguments) -> Value:
        values, line = given.positional, given.line
        if modelled := FUNCTIONS.get(path):
            return modelled(self.world, given)
        if path == "builtins.len" and values:
            return self._length(values[0], line)
        if path in ("builtins.getattr", "builtins.hasattr") and values[1:] and isinstance(values[1], str):
            found = self._get(values[0], Arguments(line, values[1:]))
            if path == "builtins.getattr":
                return found
            if _lacks(values[0], values[1]):
                return False
            return found.derived() if isinstance(found, Unknown) else True
        if path == "builtins.setattr" and len(values) == 3 and isinstance(values[1], str):
            self.store(values[0], values[1], values[2], line)
            return None
        if path == "dataclasses.field":
            factory = given.keywords.get("default_factory")
            return self.call(factory, Arguments(line)) if factory else given.keywords.get("default", GAP_KEY)
        if path in library.LAUNCHERS and values:
            passed: Value = given.keywords.get("args", values[1] if values[1:] else ())
            known = type(passed) in (tuple, list)
            self.call(
                values[0],
                Arguments(line, list(passed) if known else [], gap=None if known else Unknown(line)),
            )
            return None
        if library.builds_scheduler(path):
            raise CannotFollow(line, "it builds a kind of scheduler that the check does not model")
        if library.only_reads(path):
            return Unknown(line, UNFOLLOWED)
        return self._unfollowed(given.everything(), line)

    def _length(self, value: Value, line: int) -> Value:
        world = self.world
        if type(value) is Prepared:
            value.drawn()
        if isinstance(value, LoaderModel):
            return value.seen.lost.derived() if value.seen.lost else value.length()
        if isinstance(value, Sampler):
            if value.batch_size is not None:
                return loaders.new_loader(world, Loader(line, value)).length()
            return world.length(
                ceil_div(loaders.new_loader(world, Loader(line, value)).samples(), value.replicas)
            )
        for loader in world.seen.loaders:
            if value is loader.batch_sampler:
                return world.length(LoaderModel(world, loader).unsharded())
            if value is loader.sampler.dataset:
                return world.length(LoaderModel(world, loader).samples())
        if line in self.slice.dataset_lengths and not (world.inputs.sized_by_script and type(value) is Span):
            return world.length(world.size_of(value, line))
        world.seen.measured.append((line, value))
        if type(value) is Span:
            return traced(len(value.items), value.sources)
        if type(value) in (list, tuple, dict):
            return gap.derived() if (gap := gap_in(value)) else len(value)
        return len(value) if isinstance(value, str) else Unknown(line, "a length there is not known")

    def _call_function(self, function: Function, given: Arguments) -> Value:
        scope, signature = function.scope, function.node.args
        if "unfollowed" in function.decorators:
            if scope in self.slice.acting:
                raise CannotFollow(function.node.lineno, "it goes through a generator or a decorator")
            return self._unfollowed(given.everything(), given.line)
        frame = Frame(scope, function.closure)
        names = [each.arg for each in signature.posonlyargs + signature.args]
        keyword_names = [each.arg for each in signature.kwonlyargs]
        defaults = dict(zip(names[::-1], signature.defaults[::-1], strict=False))
        defaults |= {
            name: each for name, each in zip(keyword_names, signature.kw_defaults, strict=True) if each
        }
        values = dict(zip(names, given.positional, strict=False))
        extra = dict(given.keywords)
        for name in names + keyword_names:
            if name in extra:
                values[name] = extra.pop(name)
            elif name not in values and (scope is INLINE or name in scope.needed):
                values[name] = self._omitted(function, name, defaults.get(name), given)
        if signature.vararg:
            values[signature.vararg.arg] = tuple(given.positional[len(names) :])
        if signature.kwarg:
            values[signature.kwarg.arg] = extra | ({GAP_KEY: given.gap} if given.gap else {})
        for name, value in values.items():
            if type(value) is Unknown:
                value = loaders.adopt(self.world, name, value)
            if scope is INLINE or name in scope.needed:
                frame.variables[name] = value
            if scope is not INLINE and type(value) not in SCALARS:
                self.hold((scope, name), value)
        if function.owner and given.positional:
            frame.variables["super()"] = Super(given.positional[0], function.owner)
        return self.run_body(function, frame)

    def _omitted(self, function: Function, name: str, default: ast.expr | None, given: Arguments) -> Value:
        if given.gap:
            return self._unpacked(given.gap, name, given.line)
        if default:
            return self.evaluate_named(default, name, function.closure, is_field=False)
        # Only an entry point is called without its arguments: by a launcher, or from another file.
        return self.world.outside(("parameter", function.node.lineno, name), function.node.lineno)

    def _unpacked(self, gap: Unknown, name: str, line: int) -> Value:
        return self.world.outside((*gap.key, name), line) if gap.key else gap.derived()

    def _instantiate(self, kind: Class, given: Arguments) -> Value:
        instance = Record({}, kind)
        lineage = kind.lineage()
        constructor = next((each.fields["__init__"] for each in lineage if "__init__" in each.fields), None)
        if constructor:
            self.call(Partial(constructor, [instance]), given)
            return instance
        # A dataclass, a named tuple or the like.
        names = list(dict.fromkeys(name for each in reversed(lineage) for name in _annotated(each)))
        if len(given.positional) > len(names):
            self._unfollowed(given.everything(), given.line)
            spoil([instance], Unknown(given.line))
        for name, value in [*zip(names, given.positional, strict=False), *given.keywords.items()]:
            self.store(instance, name, value, given.line)
        for name in names:
            if given.gap and name not in instance.fields and name in self.slice.fields:
                instance.fields[name] = self._unpacked(given.gap, name, given.line)
        after = next(
            (each.fields["__post_init__"] for each in lineage if "__post_init__" in each.fields), None
        )
        if after:
            self.call(after, Arguments(given.line, [instance]))
        return instance


def _annotated(kind: Class) -> list[str]:
    body = kind.scope.node.body  # type: ignore[union-attr]
    return [n.target.id for n in body if isinstance(n, ast.AnnAssign) and isinstance(n.target, ast.Name)]


def _super(frame: Frame, line: int) -> Value:
    found = frame.variables.get("super()")
    return found if found and isinstance(found.instance, Record) else Unknown(line)


def _lacks(holder: Value, name: str) -> bool:
    """Whether an object is known not to have a field."""
    if type(holder) is not Record or holder.key or name in holder.fields or gap_in(holder.fields):
        return False
    lineage = holder.kind.lineage() if holder.kind else []
    inherits_from_outside = any(len(k.bases) < len(k.scope.node.bases) for k in lineage)  # type: ignore[union-attr]
    return not inherits_from_outside and not any(name in kind.fields for kind in lineage)


def _is_plain(value: Value, depth: int = 0) -> bool:
    """Whether it is data or a configuration, and leads to no loader, scheduler or function."""
    if type(value) in SCALARS or type(value) in (Unknown, External, Span):
        return True
    inner = value.fields if isinstance(value, Record) else value
    if depth > 3 or type(inner) is not dict or len(inner) > 200:
        return False
    return all(_is_plain(each, depth + 1) for each in inner.values())


def _opaque(node: ast.Call, given: Arguments) -> Unknown:
    """The result of code that is not followed. Unless made from known objects, it may be a configuration."""
    fresh = all(type(each) in SCALARS or isinstance(each, (Unknown, External)) for each in given.everything())
    if fresh:
        return Unknown(node.lineno, UNFOLLOWED, (node.lineno, node.col_offset))
    return Unknown(node.lineno, _origin(given.everything()))


def _origin(values: list[Value]) -> str:
    """Code that has the accelerator, or a loader, may return one that is sharded already."""
    return UNFOLLOWED if all(map(_is_plain, values)) else _ENTRUSTED


def _imported(value: Unknown) -> External | None:
    """A value from another file as something to call."""
    if not value.key or value.key[0] != IMPORTED:
        return None
    whole = External(str(value.key[1]))
    return whole.member(str(value.key[-1])) if value.key[3:] else whole
