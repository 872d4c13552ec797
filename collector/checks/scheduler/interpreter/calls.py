"""Evaluates calls: of functions and classes in the file, of modelled libraries, and of anything else."""

import ast

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.interpreter.assignment import store
from collector.checks.scheduler.interpreter.evaluator import IMPORTED, Evaluator
from collector.checks.scheduler.interpreter.invocation import call_function, unpacked
from collector.checks.scheduler.interpreter.members import attribute, get_or_default, lacks
from collector.checks.scheduler.interpreter.unfollowed import hand_over, only_builds, opaque
from collector.checks.scheduler.models import loaders, torch_schedulers
from collector.checks.scheduler.models.functions import FUNCTIONS
from collector.checks.scheduler.models.loaders import LoaderModel, ceil_div
from collector.checks.scheduler.models.observations import Loader, Sampler
from collector.checks.scheduler.models.values import (
    GAP_KEY,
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
    Unknown,
    Value,
    gap_in,
    spoil,
    traced,
)
from collector.checks.scheduler.models.world import UNFOLLOWED
from collector.checks.scheduler.slicing import library

_CONFIGURING = library.NAMESPACES | {"builtins.dict", "dataclasses.field"}


def evaluate_call(evaluator: Evaluator, node: ast.Call, frame: Frame) -> Value:
    line = node.lineno
    if node not in evaluator.slice.live:
        return Unknown(line, UNFOLLOWED, (line, node.col_offset))
    if type(node.func) is ast.Attribute:
        receiver = evaluator.evaluate(node.func.value, frame)
        function = attribute(evaluator, receiver, node.func.attr, line)
        if type(receiver) is Unknown and node.func.attr != "get" and (module := _imported(receiver)):
            function = module.member(node.func.attr)
        if isinstance(function, Unknown) or (node.func.attr == "step" and type(function) is External):
            return _unknown_method(
                evaluator, receiver, node.func.attr, _arguments(evaluator, node, frame), node
            )
    else:
        function = evaluator.evaluate(node.func, frame)
        if type(function) is Unknown:
            function = _imported(function) or function
    kind = type(function)
    if kind is Native:
        return function.call(
            evaluator.slice.constant_calls.get(node) or _method_arguments(evaluator, node, frame)
        )
    if kind is not External:
        return call(
            evaluator, function, _arguments(evaluator, node, frame, named=True, are_fields=kind is Class)
        )
    if function.path == "builtins.super":
        return _super(frame, line)
    if not (function.path in FUNCTIONS or library.builds_scheduler(function.path)):
        given = _arguments(evaluator, node, frame)
        if library.only_reads(function.path) or only_builds(evaluator, node, given):
            return opaque(node, given)
        return hand_over(evaluator, given.everything(), line)
    configures = function.path in _CONFIGURING
    given = _arguments(evaluator, node, frame, named=configures, are_fields=True)
    return _call_library(evaluator, function.path, given)


def _method_arguments(evaluator: Evaluator, node: ast.Call, frame: Frame) -> Arguments:
    """Declaring options is a large part of every run, so constant declarations are evaluated once."""
    given, live = _arguments(evaluator, node, frame), evaluator.slice.live
    if getattr(node.func, "attr", None) == "add_argument" and all(
        type(each) is ast.Constant or each not in live or frame.scope.external(each)
        for each in (*node.args, *(keyword.value for keyword in node.keywords))
    ):
        evaluator.slice.constant_calls[node] = given
    return given


def _arguments(
    evaluator: Evaluator, node: ast.Call, frame: Frame, *, named: bool = False, are_fields: bool = False
) -> Arguments:
    """With `named`, constants among them are settings, because the callee gives them names."""
    given, live = Arguments(node.lineno, [], {}), evaluator.slice.live
    for argument in node.args:
        if argument not in live:
            given.positional.append(Unknown(argument.lineno))
        elif type(argument) is ast.Starred:
            given.positional += evaluator.sequence([argument], frame)
            given.gap = gap_in(given.positional)
        elif named:
            given.positional.append(evaluator.evaluate_named(argument, "", frame, is_field=are_fields))
        else:
            given.positional.append(evaluator.evaluate(argument, frame))
    for keyword in node.keywords:
        if keyword.value not in live:
            value: Value = Unknown(keyword.lineno)
        elif named:
            value = evaluator.evaluate_named(keyword.value, keyword.arg or "", frame, is_field=are_fields)
        else:
            value = evaluator.evaluate(keyword.value, frame)
        if keyword.arg:
            given.keywords[keyword.arg] = value
        elif type(value) is dict:
            given.gap = given.gap or gap_in(value)
            given.keywords |= {name: each for name, each in value.items() if isinstance(name, str)}
        else:
            given.gap = value if isinstance(value, Unknown) else Unknown(keyword.lineno)
    return given


def call(evaluator: Evaluator, function: Value, given: Arguments) -> Value:
    kind = type(function)
    if kind is Native:
        return function.call(given)
    if kind is External:
        return _call_library(evaluator, function.path, given)
    with evaluator.calling(given.line):
        if kind is Function:
            return call_function(evaluator, function, given)
        if kind is Class:
            return _instantiate(evaluator, function, given)
        if kind is Partial:
            given.positional[:0] = function.positional
            given.keywords = function.keywords | given.keywords
            return call(evaluator, function.function, given)
        if kind is Record:
            evaluator.slice.need_field("__call__")
            return call(evaluator, attribute(evaluator, function, "__call__", given.line), given)
    return hand_over(evaluator, given.everything(), given.line)


def _unknown_method(
    evaluator: Evaluator, receiver: Value, name: str, given: Arguments, node: ast.Call
) -> Value:
    if name == "step" and not isinstance(receiver, Model):
        if node in evaluator.slice.optimizer_steps:
            evaluator.world.state.counts_updates = True
            evaluator.world.mark_update(node)
        return Unknown(given.line)
    if name == "with_epoch":
        return loaders.stream(evaluator.world, given)
    if name == "get" and given.positional and isinstance(given.positional[0], str):
        return get_or_default(evaluator, receiver, given)
    if name not in library.READING_METHODS and name not in ("items", "values"):
        own_field = (
            isinstance(receiver, Record) and name in evaluator.slice.index.fields
        )  # `evaluator.model(x)`
        changed = [] if own_field or isinstance(receiver, (Model, Cursor)) else [receiver]
        hand_over(
            evaluator,
            changed + ([] if only_builds(evaluator, node, given) else given.everything()),
            given.line,
        )
    return opaque(node, given)


def _call_library(evaluator: Evaluator, path: str, given: Arguments) -> Value:
    values, line = given.positional, given.line
    if modelled := FUNCTIONS.get(path):
        return modelled(evaluator.world, given)
    if path == "builtins.len" and values:
        return _length(evaluator, values[0], line)
    if path in ("builtins.getattr", "builtins.hasattr") and values[1:] and isinstance(values[1], str):
        found = get_or_default(evaluator, values[0], Arguments(line, values[1:]))
        if path == "builtins.getattr":
            return found
        if lacks(values[0], values[1]):
            return False
        return found.derived() if isinstance(found, Unknown) else True
    if path == "builtins.setattr" and len(values) == 3 and isinstance(values[1], str):
        store(evaluator, values[0], values[1], values[2], line)
        return None
    if path == "dataclasses.field":
        factory = given.keywords.get("default_factory")
        return (
            call(evaluator, factory, Arguments(line)) if factory else given.keywords.get("default", GAP_KEY)
        )
    if path == "torch.LambdaLR":
        named = given.named(library.SIGNATURES[path].parameters)
        rule: Value = named.get("lr_lambda")
        if type(rule) in (list, tuple) and len(set(map(id, rule))) == 1:  # One for each group of parameters.
            rule = rule[0]
        return torch_schedulers.from_function(
            evaluator.world, named, line, lambda step: call(evaluator, rule, Arguments(line, [step]))
        )
    if path in library.LAUNCHERS and values:
        passed: Value = given.keywords.get("args", values[1] if values[1:] else ())
        known = type(passed) in (tuple, list)
        call(
            evaluator,
            values[0],
            Arguments(line, list(passed) if known else [], gap=None if known else Unknown(line)),
        )
        return None
    if library.builds_scheduler(path):
        raise CannotFollow(line, "it builds a kind of scheduler that the check does not model")
    if library.only_reads(path):
        return Unknown(line, UNFOLLOWED)
    return hand_over(evaluator, given.everything(), line)


def _length(evaluator: Evaluator, value: Value, line: int) -> Value:
    world = evaluator.world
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
    if line in evaluator.slice.dataset_lengths and not (world.inputs.sized_by_script and type(value) is Span):
        return world.length(world.size_of(value, line))
    world.seen.measured.append((line, value))
    if type(value) is Span:
        return traced(len(value.items), value.sources)
    if type(value) in (list, tuple, dict):
        return gap.derived() if (gap := gap_in(value)) else len(value)
    return len(value) if isinstance(value, str) else Unknown(line, "a length there is not known")


def _instantiate(evaluator: Evaluator, kind: Class, given: Arguments) -> Value:
    instance = Record({}, kind)
    lineage = kind.lineage()
    constructor = next((each.fields["__init__"] for each in lineage if "__init__" in each.fields), None)
    if constructor:
        call(evaluator, Partial(constructor, [instance]), given)
        return instance
    # A dataclass, a named tuple or the like.
    names = list(dict.fromkeys(name for each in reversed(lineage) for name in _annotated(each)))
    if len(given.positional) > len(names):
        hand_over(evaluator, given.everything(), given.line)
        spoil([instance], Unknown(given.line))
    for name, value in [*zip(names, given.positional, strict=False), *given.keywords.items()]:
        store(evaluator, instance, name, value, given.line)
    for name in names:
        if given.gap and name not in instance.fields and name in evaluator.slice.fields:
            instance.fields[name] = unpacked(evaluator, given.gap, name, given.line)
    after = next((each.fields["__post_init__"] for each in lineage if "__post_init__" in each.fields), None)
    if after:
        call(evaluator, after, Arguments(given.line, [instance]))
    return instance


def _annotated(kind: Class) -> list[str]:
    body = kind.scope.node.body  # type: ignore[union-attr]
    return [n.target.id for n in body if isinstance(n, ast.AnnAssign) and isinstance(n.target, ast.Name)]


def _super(frame: Frame, line: int) -> Value:
    found = frame.variables.get("super()")
    return found if found and isinstance(found.instance, Record) else Unknown(line)


def _imported(value: Unknown) -> External | None:
    """A value from another file as something to call."""
    if not value.key or value.key[0] != IMPORTED:
        return None
    whole = External(str(value.key[1]))
    return whole.member(str(value.key[-1])) if value.key[3:] else whole
