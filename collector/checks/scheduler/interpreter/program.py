"""A parsed script, sliced from its scheduler, that can be followed under any conditions."""

import ast

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.interpreter import expressions, statements
from collector.checks.scheduler.interpreter.calls import call
from collector.checks.scheduler.interpreter.evaluator import INLINE, Evaluator, RecordingEvaluator
from collector.checks.scheduler.interpreter.members import attribute
from collector.checks.scheduler.models.functions import FUNCTIONS
from collector.checks.scheduler.models.inputs import Inputs
from collector.checks.scheduler.models.observations import Observations
from collector.checks.scheduler.models.values import (
    Arguments,
    Class,
    Cursor,
    External,
    Frame,
    Function,
    Halt,
    Model,
    Native,
    Partial,
    Raised,
    Record,
    Unknown,
    Value,
)
from collector.checks.scheduler.models.world import World
from collector.checks.scheduler.slicing.accumulation import idle_blocks, is_dropped
from collector.checks.scheduler.slicing.escapes import Watcher
from collector.checks.scheduler.slicing.factories import find_factories
from collector.checks.scheduler.slicing.index import Index, Scope, field_name, find, label
from collector.checks.scheduler.slicing.slice import Slice

FUEL = 400_000
"""The statements and expressions that all runs of one file may take together."""
_MAX_ATTEMPTS = 12
_HANDLERS = {**expressions.HANDLERS, **statements.HANDLERS}
_LIBRARY_STATE = (
    *("gradient_accumulation_steps", "sync_gradients", "step_scheduler_with_optimizer", "split_batches"),
    *("even_batches", "step_with_optimizer", "last_epoch"),
)
"""Fields that change the counts if the script assigns to them."""


class Program:
    def __init__(self, tree: ast.Module, text: str) -> None:
        self.index = Index(tree, text)
        self.slice = Slice(self.index, FUNCTIONS)
        self.watcher = Watcher(self.slice)
        self.fuel = FUEL
        self.factories = find_factories(self.index)
        self.latest = Observations()
        """Of the latest run, even if it could not be followed to its end."""

    @property
    def line(self) -> int:
        """Where the first scheduler is built."""
        return self.factories[0].statement.node.lineno

    def cut(self) -> None:
        """Slice from the schedulers, their steps and the accumulation."""
        index, sliced = self.index, self.slice
        for statement, chain, _ in self.factories:
            sliced.touch(statement, chain)
            self.watcher.follow(statement, chain)
        accumulations = [each for each in index.uses_of("accumulate", r"\b") if not is_dropped(each[1])]
        sliced.idle = {each.node for each in idle_blocks(index)}
        for statement, chain in accumulations:
            sliced.touch(statement, chain)
            receiver = getattr(chain[-1], "value", None)
            if isinstance(receiver, ast.Name):  # The first run would find this, and have to be repeated.
                self.watcher.watch((statement.scope.owner(receiver.id), receiver.id))
            if type(statement.node) is not ast.With:
                self.watcher.follow(statement, chain[:-1])
        for statement, chain in index.uses_of("step"):
            step = chain[-2]
            if not isinstance(step, ast.Call) or len(step.args) + len(step.keywords) > 1:
                continue  # A noise scheduler's.
            if not step.args and not _on_assigned_variable(chain[-1], statement.scope):
                sliced.touch(statement, chain[:-1])
            if all(each.node in sliced.idle for each, _ in accumulations):
                sliced.keep(statement)  # Without its receiver, which is only needed if it is a scheduler.
                sliced.act(statement.scope)
                sliced.live.add(step)
                sliced.optimizer_steps.add(step)
        for name in _LIBRARY_STATE:
            if any(isinstance(each.node, (ast.Assign, ast.AugAssign)) for each in index.fields.get(name, ())):
                sliced.need_field(name)
        for statement in index.unnamed_options:
            sliced.keep_whole(statement)
            sliced.act(statement.scope)
        for word in ("exec", "globals", "locals"):
            for statement in index.mentioning(word, r"\("):
                if type(statement.node) is not ast.If and any(find(statement, _changes_variables)):
                    raise CannotFollow(statement.node.lineno, "it changes variables by their names")
        self.watcher.settle()
        self._seed_alarms()
        self.watcher.settle()

    def run(self, inputs: Inputs) -> Observations:
        """Follow the script once. If that shows the slice to be too small, grow it and try again."""
        for _ in range(_MAX_ATTEMPTS):
            size, world = self.slice.size(), World(inputs, self.slice.adopted)
            self.latest = world.seen
            evaluator = (RecordingEvaluator if inputs.recording else Evaluator)(
                self.slice, world, self.fuel, _HANDLERS
            )
            failure = None
            try:
                self._follow(evaluator)
            except Halt:
                pass
            except CannotFollow as error:
                failure = error
            self.fuel = evaluator.fuel
            self._learn(evaluator)
            if self.slice.size() == size or self.fuel < 0:
                if failure:
                    raise failure
                return world.seen
        raise CannotFollow(None, "too much of the file bears on the schedule")

    def _follow(self, evaluator: Evaluator) -> None:
        world, frame = evaluator.world, Frame(self.index.module, None)
        try:
            evaluator.run_block(self.index.tree.body, frame)
            if not world.seen.schedulers:
                evaluator.handed_over.clear()
                self._enter_from_outside(evaluator, frame)
        except Raised as raised:
            if raised.name != "SystemExit" and not world.seen.optimizer_steps:
                raise CannotFollow(raised.line, "it raises an exception") from None
        for line, function in evaluator.handed_over:
            if function.scope is not INLINE or _steps(function):
                raise CannotFollow(line, "a function that bears on the schedule is called from elsewhere")
        if world.state.unentered:
            raise CannotFollow(world.state.unentered[0], "accumulation is not entered by a `with` there")
        world.seen.finished = True
        world.end_update()

    def _enter_from_outside(self, evaluator: Evaluator, frame: Frame) -> None:
        """The module built no scheduler by itself, so call what another file or a launcher would."""
        called = {
            label(node.func)
            for node in self.slice.live
            if isinstance(node, ast.Call) and self._may_lead_to_a_function(node)
        }
        entries = [scope for scope in self.slice.acting if scope.name not in called and scope.node]
        instances: dict[Scope, Value] = {}
        for scope in sorted(entries, key=_first_line):
            home = scope.parent if scope.is_method and scope.parent else scope
            value = frame.variables.get(home.name) if home.parent is self.index.module else None
            line = _first_line(scope)
            if isinstance(value, Class) and home.name not in called:
                if home not in instances:
                    instances[home] = call(evaluator, value, Arguments(line))
                if scope.name not in ("__init__", "__post_init__"):
                    self.slice.need_field(scope.name)
                    call(evaluator, attribute(evaluator, instances[home], scope.name, line), Arguments(line))
            elif isinstance(value, Function):
                call(evaluator, value, Arguments(line))

    def _may_lead_to_a_function(self, node: ast.Call) -> bool:
        """Not one at the top level, which has been followed, nor `model.train()` in a trainer's own class."""
        receiver = getattr(node.func, "value", None)
        for statement in self.index.on_lines([node.lineno]):
            scope = statement.scope
            if scope.is_method and scope.parent and receiver and label(node.func) in scope.parent.assignments:
                return isinstance(receiver, ast.Call) or label(receiver) in scope.positional[:1]
            if scope is not self.index.module:
                return True
        return False

    def _learn(self, evaluator: Evaluator) -> None:
        """Grow the slice by what the run showed: which names hold objects, which lengths are of data."""
        world = evaluator.world
        for holder, value in evaluator.held.items():
            if isinstance(value, Unknown) and not value.children:
                continue
            if type(value) is Function:
                if value.scope is INLINE and _steps(value):
                    self.watcher.watch(holder)
                continue
            if isinstance(value, (list, tuple, dict)) and type(value) not in (External, Native):
                items = value.values() if isinstance(value, dict) else value
                nested = any(isinstance(each, (Model, Record, list, dict, tuple)) for each in items)
                if nested or not isinstance(value, tuple):
                    self.watcher.watch(holder, nested=nested)
            elif isinstance(value, (Model, Record, Cursor, Partial, Native)) or _holds_state(value, world):
                self.watcher.watch(holder)
        for drawn in world.seen.drawn:
            self.slice.adopted.update(
                (name, value.line) for name, value in world.seen.named if value is drawn
            )
        for line, value in world.seen.measured:
            if any(value is loader.sampler.dataset for loader in world.seen.loaders):
                self.slice.dataset_lengths.add(line)
        self.watcher.settle()

    def _seed_alarms(self) -> None:
        """Add each `if a != b: warn(...)` that compares something that the schedule depends on."""
        for statement in self.index.alarms:
            node, scope = statement.node, statement.scope
            assert isinstance(node, ast.If) and isinstance(node.test, ast.Compare)
            sides = [node.test.left, node.test.comparators[0]]
            if not any(isinstance(side, ast.Constant) for side in sides) and any(
                (isinstance(side, ast.Name) and side.id in scope.needed)
                or field_name(side) in self.slice.fields
                for side in sides
            ):
                self.slice.keep(statement)
                self.slice.alarms.add(node)


def _on_assigned_variable(method: ast.AST, scope: Scope) -> bool:
    """Whether a method's receiver can only be a scheduler by an assignment, which the watcher would see."""
    name = getattr(getattr(method, "value", None), "id", "")
    owner = scope.owner(name)
    assignments = owner.assignments[name] if owner else []
    return bool(assignments) and all(isinstance(each.node, ast.Assign) for each in assignments)


def _steps(function: Function) -> bool:
    return any(field_name(node) == "step" for node in ast.walk(function.node))


def _first_line(scope: Scope) -> int:
    return scope.node.lineno if scope.node else 0


def _changes_variables(node: ast.AST) -> bool:
    if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "exec":
        return True
    changed = field_name(node) == "update" or (
        isinstance(node, ast.Subscript) and type(node.ctx) is ast.Store
    )
    inner = getattr(node, "value", None)
    return (
        changed and isinstance(inner, ast.Call) and getattr(inner.func, "id", None) in ("globals", "locals")
    )


def _holds_state(value: Value, world: World) -> bool:
    """Whether an unknown object was given a scheduler or the like, or is a configuration that was set."""
    key = value.key if isinstance(value, Unknown) else None
    if isinstance(value, Unknown) and any(
        isinstance(each, Model) for each in (value.children or {}).values()
    ):
        return True
    return key is not None and any(each[: len(key)] == key for each in world.inputs.values)
