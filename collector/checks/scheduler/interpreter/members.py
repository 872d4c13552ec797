"""Reads attributes and items."""

import math

from collector.checks.scheduler.interpreter.assignment import part_of
from collector.checks.scheduler.interpreter.evaluator import Evaluator
from collector.checks.scheduler.interpreter.invocation import call_function
from collector.checks.scheduler.models.functions import call_method
from collector.checks.scheduler.models.values import (
    GAP_KEY,
    SCALARS,
    Arguments,
    Class,
    External,
    Function,
    Model,
    Native,
    Partial,
    Record,
    Super,
    Unknown,
    Value,
    gap_in,
)

_ENUMERATED = {
    *("accelerate.DEEPSPEED", "accelerate.FSDP", "accelerate.MEGATRON_LM", "accelerate.MULTI_GPU"),
    *("accelerate.NO", "accelerate.TPU", "accelerate.XLA"),
}


def attribute(evaluator: Evaluator, holder: Value, name: str, line: int) -> Value:
    if isinstance(holder, Model):
        return holder.get(name, line)
    if type(holder) is Record:
        if name == "__dict__":
            return holder.fields
        if name not in evaluator.slice.fields:
            return Unknown(line)
        if name in holder.fields:
            evaluator.world.seen.fields_read.add(name)
            return holder.fields[name]
        return _inherited(evaluator, holder, holder.kind.lineage() if holder.kind else [], name, line)
    if isinstance(holder, Unknown):
        return part_of(evaluator, holder, name, line) if name in evaluator.slice.fields else holder.derived()
    if type(holder) is External:
        member = holder.member(name)
        if member.path in _ENUMERATED:
            return name
        if member.path in ("math.pi", "numpy.pi"):
            return math.pi
        return name.lower() if holder.path.endswith(".SchedulerType") else member
    if type(holder) is Class:
        return _inherited(evaluator, holder, holder.lineage(), name, line)
    if type(holder) is Super and holder.instance.kind:
        lineage = holder.instance.kind.lineage()
        later = lineage[lineage.index(holder.after) + 1 :] if holder.after in lineage else []
        return _inherited(evaluator, holder.instance, later, name, line)
    if isinstance(holder, (str, list, dict)):
        return Native(lambda given: call_method(evaluator.world, holder, name, given))
    return Unknown(line)


def _inherited(
    evaluator: Evaluator, holder: Record | Class, lineage: list[Class], name: str, line: int
) -> Value:
    instance = holder if isinstance(holder, Record) else None
    value = next((kind.fields[name] for kind in lineage if name in kind.fields), GAP_KEY)
    if type(value) is not Function and (gap := gap_in(holder.fields)):
        return gap.derived()
    if value is GAP_KEY:
        if instance and instance.key:
            return evaluator.world.outside((*instance.key, name), line)
        return Unknown(line)
    evaluator.world.seen.fields_read.add(name)
    if type(value) is not Function or "staticmethod" in value.decorators:
        return value
    if "classmethod" in value.decorators:
        return Partial(value, [instance.kind if instance else holder])
    if instance and value.decorators & {"property", "cached_property"}:
        with evaluator.calling(line):
            result = call_function(evaluator, value, Arguments(line, [instance]))
        if "cached_property" in value.decorators:
            instance.fields[name] = result
        return result
    return Partial(value, [instance]) if instance else value


def item(evaluator: Evaluator, holder: Value, key: Value, line: int) -> Value:
    if type(key) not in SCALARS:
        return key.derived() if isinstance(key, Unknown) else Unknown(line)
    if type(holder) is dict:
        evaluator.world.seen.fields_read.add(key)
        return holder[key] if key in holder else (gap_in(holder) or Unknown(line)).derived()
    if type(holder) in (list, tuple):
        if gap := gap_in(holder):
            return gap.derived()
        return holder[key] if isinstance(key, int) and -len(holder) <= key < len(holder) else Unknown(line)
    if isinstance(holder, Unknown):
        return part_of(evaluator, holder, key, line)
    if holder == External("os.environ") and key == "WORLD_SIZE":
        return evaluator.world.inputs.processes
    if type(holder) is Record and isinstance(key, str) and not _defines(holder, "__getitem__"):
        return attribute(evaluator, holder, key, line)
    return Unknown(line)


def get_or_default(evaluator: Evaluator, holder: Value, given: Arguments) -> Value:
    """`config.get(name, default)` or `getattr(config, name, default)`."""
    name = given.positional[0]
    evaluator.slice.need_field(name)
    if given.positional[1:] and lacks(holder, name):
        return given.positional[1]
    return attribute(evaluator, holder, name, given.line)


def lacks(holder: Value, name: str) -> bool:
    """Whether an object is known not to have a field."""
    if type(holder) is not Record or holder.key or name in holder.fields or gap_in(holder.fields):
        return False
    lineage = holder.kind.lineage() if holder.kind else []
    inherits_from_outside = any(len(k.bases) < len(k.scope.node.bases) for k in lineage)  # type: ignore[union-attr]
    return not inherits_from_outside and not any(name in kind.fields for kind in lineage)


def _defines(instance: Record, method: str) -> bool:
    return bool(instance.kind) and any(method in k.scope.assignments for k in instance.kind.lineage())  # type: ignore[union-attr]
