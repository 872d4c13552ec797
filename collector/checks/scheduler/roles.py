"""Finds which of a script's settings are its epochs, steps, accumulation and so on, by what they do.

Accumulation, batch size, warm-up and schedule are recognised by where their values arrive. Epochs and steps
are recognised by trial: on a loader of two batches, 3 epochs make six optimizer steps and 3 steps make three.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from collector.checks.scheduler.models import Scheduler
from collector.checks.scheduler.program import Program
from collector.checks.scheduler.values import (
    LENGTH,
    NO_SOURCES,
    CannotFollow,
    Resumed,
    SettingKey,
    Sources,
    Value,
    sources_of,
)
from collector.checks.scheduler.world import Choices, Origin, Setting, World

_MAX_CANDIDATES = 12
_NO_LIMIT = 10**9


class NoScheduler(Exception):
    """This way through the script builds no scheduler."""


class Point(NamedTuple):
    """The conditions of one run. Those that the script has no setting for stay as it has them."""

    processes: int
    accumulation: int
    samples: int
    batch_size: int
    epochs: int
    steps: int | None = None
    """None: the run's length is given in epochs."""
    warmup: int = 2
    schedule: str = "linear"


@dataclass
class Roles:
    epochs: Setting | None = None
    steps: Setting | None = None
    accumulation: Setting | None = None
    batch_size: Setting | None = None
    samples: Setting | None = None
    warmup: Setting | None = None
    schedule: Setting | None = None
    workers: Setting | None = None
    steps_unset: Value = None
    """The value of `steps` that leaves the length of the run to the epochs."""
    by_epochs: bool = False
    """Whether the run's length can be given in passes over the data."""
    own_accumulation: int = 1
    own_batch_size: int = 1
    own_schedule: str = ""
    replicas: bool = False
    """Whether the script shares out the samples itself, with a distributed sampler."""
    pinned: dict[SettingKey, Value] = field(default_factory=dict)
    """Settings without a role that need some value for the script to run at all."""
    settings: dict[SettingKey, Setting] = field(default_factory=dict)
    fields_read: set[str] = field(default_factory=set)
    total_sources: Sources = NO_SOURCES
    """Of the total, when the length is given in epochs if it can be."""
    epoch_bounds: tuple[Sources, ...] = ()
    without_total: bool = False
    """Whether the code itself names a schedule that takes no total, and gives none."""
    lines: set[int] = field(default_factory=set)

    def values(self, point: Point) -> dict[SettingKey, Value]:
        given = (
            (self.epochs, point.epochs),
            (self.steps, self.steps_unset if point.steps is None else point.steps),
            (self.accumulation, point.accumulation),
            (self.batch_size, point.batch_size),
            (self.samples, point.samples),
            (self.warmup, point.warmup),
            (self.schedule, point.schedule),
            (self.workers, 1),
        )
        return self.pinned | {setting.key: value for setting, value in given if setting}

    def taken(self) -> set[SettingKey]:
        roles = (self.epochs, self.steps, self.accumulation, self.batch_size, self.samples, self.warmup)
        return {setting.key for setting in (*roles, self.schedule, self.workers) if setting}


@dataclass
class Script:
    """A program, one way through its undecided branches, and the roles of its settings that way."""

    program: Program
    choices: Choices
    roles: Roles

    def point(
        self, processes: int, accumulation: int, per_epoch: int, epochs: int, *, extra: int = 0
    ) -> Point:
        """Sizes that give each process `per_epoch` whole optimizer steps, and then `extra` more batches."""
        roles = self.roles
        accumulation = accumulation if roles.accumulation else roles.own_accumulation
        size = 2 if roles.batch_size else roles.own_batch_size
        batches = (per_epoch * processes * accumulation + extra) * (processes if roles.replicas else 1)
        return Point(processes, accumulation, batches * size, size, epochs)

    def run(self, point: Point, *, before_accelerate_1: bool = False) -> World:
        values = self.roles.values(point)
        return self.program.run(
            lambda: World(
                processes=point.processes,
                samples=point.samples,
                values=values,
                choices=self.choices,
                sized_by_script=self.roles.samples is not None,
                before_accelerate_1=before_accelerate_1,
            )
        )


def primary(world: World) -> Scheduler:
    """The scheduler that moved most; the first of them."""
    if not world.schedulers:
        raise NoScheduler
    return max(world.schedulers, key=lambda scheduler: scheduler.moves)


def discover(program: Program, choices: Choices) -> Script:
    return Script(program, choices, _Search(program, choices).roles_found())


class _Search:
    def __init__(self, program: Program, choices: Choices) -> None:
        self.program = program
        self.choices = choices
        self.roles = Roles()
        self.values: dict[SettingKey, Value] = {}
        self.assumed: set[SettingKey] = set()
        """Settings from outside the file, which have a value only while roles are being looked for."""

    def roles_found(self) -> Roles:
        roles = self.roles
        world = self._runnable()
        roles.without_total = primary(world).ignores_total and primary(world).total is None
        world = self._by_arrival(world)
        self._by_trial(world)
        taken = roles.taken()
        roles.pinned = {
            key: value
            for key, value in self.values.items()
            if key not in taken and (key not in self.assumed or value is None)
        }
        return roles

    def _trace(self, changes: Mapping[SettingKey, Value] | None = None, limit: int = 8) -> World:
        """A short run on one process, with two optimizer steps to an epoch."""
        roles, values = self.roles, {**self.values, **(changes or {})}
        batches = 2 * roles.own_accumulation
        worlds = []

        def conditions() -> World:
            worlds.append(
                World(
                    processes=1,
                    samples=batches * roles.own_batch_size,
                    batches=batches,
                    values=values,
                    choices=self.choices,
                    sized_by_script=roles.samples is not None,
                    tracing=True,
                    step_limit=limit,
                )
            )
            return worlds[-1]

        try:
            return self.program.run(conditions)
        finally:
            self.latest = worlds[-1]
            roles.settings = self.latest.settings | roles.settings
            roles.fields_read |= self.latest.fields_read

    def _try(self, changes: Mapping[SettingKey, Value], limit: int = 8) -> World | None:
        """A run with values that the script may not accept."""
        try:
            return self._trace(changes, limit)
        except (CannotFollow, Resumed):
            if self.program.fuel < 0:
                raise
            return None

    def _runnable(self) -> World:
        """A run under the defaults, with values for the settings that it cannot do without."""
        for _ in range(_MAX_CANDIDATES):
            met, failure = len(self.choices.met), None
            try:
                self._trace()
            except CannotFollow as error:
                failure = error
            world = self.latest
            wanted = {key: optional for key, optional in world.wanted.items() if key not in self.values}
            if wanted:
                self.values |= {key: None if optional else 1 for key, optional in wanted.items()}
                self.assumed |= set(wanted)
                self.choices.forget_after(met)
            elif not (world.crash and self._repair(world)):
                if failure:
                    raise failure
                return world
        raise CannotFollow(None, "too many settings come from outside the file")

    def _repair(self, world: World) -> bool:
        """Give a value to the setting whose None or 0 makes the script crash, if there is one."""
        empty = [each for each in self._candidates(world) if not self._value(each)]
        for setting in empty:
            self._try({setting.key: 1})
            crash = self.latest.crash
            if crash is None or (
                world.crash and crash[:2] != world.crash[:2] and crash.line >= world.crash.line
            ):
                self.values[setting.key] = 1
                return True
        return False

    def _value(self, setting: Setting) -> Value:
        return self.values.get(setting.key, setting.default)

    def _among(self, sources: Sources) -> list[Setting]:
        taken = self.roles.taken()
        return [each for key, each in self.roles.settings.items() if key in sources and key not in taken]

    def _only(self, value: Value) -> Setting | None:
        """The one setting that arrives as this value, unchanged."""
        found = self._among(sources_of(value))
        return found[0] if len(found) == 1 and self._value(found[0]) == value else None

    def _by_arrival(self, world: World) -> World:
        roles, scheduler = self.roles, primary(world)
        before = dict(self.values)
        roles.schedule = self._only(scheduler.schedule)
        roles.own_schedule = str(scheduler.schedule) if isinstance(scheduler.schedule, str) else ""
        if roles.schedule:
            self.values[roles.schedule.key] = "linear"
        if world.accelerator:
            roles.accumulation = self._only(world.accelerator.accumulation)
            roles.own_accumulation = 1 if roles.accumulation else int(world.accelerator.accumulation)
        if not roles.accumulation:
            roles.accumulation = self._by_hand(world)
        if roles.accumulation:
            self.values[roles.accumulation.key] = 1
        rerun = roles.own_accumulation != 1 or bool(
            roles.accumulation and before.get(roles.accumulation.key, roles.accumulation.default) != 1
        )
        loader = world.training or next((each for each in world.loaders if each.measured), None)
        if loader:
            size = loader.sampler.batch_size
            roles.batch_size = self._only(size)
            if roles.batch_size:
                self.values[roles.batch_size.key] = 1
            elif isinstance(size, int):
                roles.own_batch_size = int(size)
            roles.workers = self._only(loader.workers)
            if roles.workers:
                self.values[roles.workers.key] = 1
            self._data_size(self._among(loader.size_sources))
            rerun = rerun or roles.samples is not None or (size != 1 and bool(world.datasets))
            roles.replicas = loader.sampler.distributed
        if rerun:
            world = self._trace()
        warmup = primary(world).warmup
        found = self._among(sources_of(warmup))
        if len(found) == 1 and found[0].counts and LENGTH not in sources_of(warmup):
            scales_total = found[0].key in self._total(world)  # A share of the steps, say.
            roles.warmup = None if scales_total else found[0]
        return world

    def _by_hand(self, world: World) -> Setting | None:
        """The setting in `if step % n == 0: optimizer.step()`."""
        for sources in world.moduli:
            for setting in self._among(sources)[:1]:
                runs = [self._try({setting.key: value}, limit=4) for value in (1, 2)]
                if runs[0] and runs[1] and 0 < _per_pass(runs[1]) < _per_pass(runs[0]):
                    return setting
        return None

    def _data_size(self, settings: list[Setting]) -> None:
        """Where the script computes the size of its data: which setting is samples, and which batch size."""
        roles, ones = self.roles, {setting.key: 1 for setting in settings}
        for setting in settings[:4]:
            self._try(ones | {setting.key: 4}, limit=1)
            sizes = [loader.own_size for loader in self.latest.loaders if setting.key in loader.size_sources]
            if 4 in sizes and not roles.samples:
                roles.samples = setting
            elif not roles.batch_size and sizes == [1] * len(sizes):
                roles.batch_size = setting
        if roles.batch_size:
            self.values[roles.batch_size.key] = 1
        if roles.samples:
            self.values[roles.samples.key] = 2 * roles.own_accumulation * roles.own_batch_size

    def _total(self, world: World) -> Sources:
        return NO_SOURCES.union(*(sources_of(scheduler.total) for scheduler in world.schedulers))

    def _candidates(self, world: World) -> list[Setting]:
        """Settings that may count epochs or steps, likeliest first."""
        roles, total, taken = self.roles, self._total(world), self.roles.taken()
        found = [
            setting
            for key, setting in roles.settings.items()
            if setting.counts and key not in taken
            if setting.origin is not Origin.OPTION or key[0] != "option" or key[1] in roles.fields_read
            if setting.origin is not Origin.LITERAL or setting.default != 0 or _is_configured(setting, roles)
        ]
        found.sort(key=lambda each: (each.key not in total, each.origin is Origin.LITERAL))
        return found[:_MAX_CANDIDATES]

    def _by_trial(self, world: World) -> None:
        roles = self.roles
        trial = 7 if 3 <= world.optimizer_steps <= 6 else 3  # So that doing nothing is not taken for a role.
        by_epochs = self._find_epochs(world, {}, trial)
        by_steps = self._find_steps(world, trial)
        steps = roles.steps
        if steps and by_steps:
            roles.steps_unset = steps.default
            self._note_lines(by_steps)
            if by_epochs and (self._value(steps) or 0) > 0 and steps.key in self._total(by_epochs):
                capped = LENGTH in self._total(by_epochs)  # `min(steps, epochs * length)`
                roles.steps_unset, by_epochs = (_NO_LIMIT, by_epochs) if capped else (None, None)
            elif by_epochs and (self._value(steps) or 0) > 0:
                roles.steps_unset = _NO_LIMIT
            by_epochs = by_epochs or self._without_steps(steps, world, trial)
        elif not by_epochs:
            by_epochs = self._bounding_epochs(world) or (world if world.training and not steps else None)
        roles.by_epochs = by_epochs is not None
        shown = by_epochs or by_steps or world
        roles.total_sources, roles.epoch_bounds = self._total(shown), shown.epoch_bounds
        self._note_lines(shown)
        for name in ("epochs", "accumulation"):
            # A constant that the total does not use may be repeated there as a number, or be 1.
            setting = getattr(roles, name)
            literal = setting and setting.origin is Origin.LITERAL and not _is_configured(setting, roles)
            if literal and setting.key not in roles.total_sources and not shown.crash:
                setattr(roles, name, None)
                self.values.pop(setting.key, None)
                if name == "accumulation":
                    roles.own_accumulation = setting.default

    def _without_steps(self, steps: Setting, world: World, trial: int) -> World | None:
        """The run by epochs that a value for the steps has hidden."""
        roles = self.roles
        given = steps.origin in (Origin.OPTION, Origin.LITERAL) and (steps.default or 0) <= 0
        for unset in [steps.default] if given else [None, -1, 0]:
            roles.steps_unset = unset
            changes = {steps.key: unset}
            if roles.epochs:
                run = self._try(changes | {roles.epochs.key: trial}, 2 * trial + 1)
                if run and (given or run.optimizer_steps == 2 * trial):
                    return run
                continue
            first = self._try(changes)
            if first and (run := self._find_epochs(first, changes, trial)):
                return run
            if first and given and first.finished and first.optimizer_steps and LENGTH in self._total(first):
                return first  # The epochs are a number in the code.
        if given and self._bounding_epochs(world):
            return self._try({steps.key: steps.default})
        return None

    def _find_epochs(self, world: World, changes: dict[SettingKey, Value], trial: int) -> World | None:
        for setting in self._candidates(world):
            run = self._try(changes | {setting.key: trial}, 2 * trial + 1)
            if run and run.optimizer_steps == 2 * trial and self._counts_upwards(setting, run):
                self.roles.epochs = setting
                self.values[setting.key] = trial
                return run
        return None

    def _counts_upwards(self, setting: Setting, run: World) -> bool:
        """A constant may also be the first epoch, or a counter's start. Those bound no loop and no total."""
        arrives = setting.key in self._total(run) or any(setting.key in each for each in run.epoch_bounds)
        return arrives or setting.origin is not Origin.LITERAL

    def _bounding_epochs(self, world: World) -> World | None:
        """Epochs that the trial missed, because the loop is off by one or is left early."""
        for sources in world.epoch_bounds:
            if LENGTH not in sources and len(found := self._among(sources)) == 1:
                self.roles.epochs = found[0]
                return world
        return None

    def _find_steps(self, world: World, trial: int) -> World | None:
        for setting in self._candidates(world):
            run = self._try({setting.key: trial}, 2 * trial + 1)
            if not (run and run.finished and trial <= run.optimizer_steps < 2 * trial):
                continue
            is_option = setting.origin is not Origin.LITERAL
            if setting.key in self._total(run) or (is_option and self._stops_later(setting, run, trial)):
                self.roles.steps = setting
                return run
        return None

    def _stops_later(self, setting: Setting, run: World, trial: int) -> bool:
        shorter = self._try({setting.key: 1}, 2 * trial + 1)
        return shorter is not None and 0 < shorter.optimizer_steps < run.optimizer_steps

    def _note_lines(self, world: World) -> None:
        lines = self.roles.lines
        lines |= world.lines
        for scheduler in world.schedulers:
            sources = sources_of(scheduler.total) | sources_of(scheduler.warmup)
            lines |= {scheduler.line, *(each for each in sources if isinstance(each, int))}


def _is_configured(setting: Setting, roles: Roles) -> bool:
    """Whether a constant is a field of a configuration object, as opposed to a plain variable."""
    return setting.name in roles.fields_read


def _per_pass(world: World) -> float:
    return world.optimizer_steps / max(1, world.passes)
