"""Finds which of a script's settings are its epochs, steps, accumulation and so on, by what they do.

Accumulation, batch size, warm-up and schedule are recognised by where their values arrive. Epochs and steps
are recognised by trial: on a loader of two batches, 3 epochs make six optimizer steps and 3 steps make three.
"""

from collections.abc import Mapping

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.interpreter.program import Program
from collector.checks.scheduler.models.inputs import Choices, Inputs, Origin, Setting
from collector.checks.scheduler.models.observations import Loader, Observations
from collector.checks.scheduler.models.values import (
    LENGTH,
    NO_SOURCES,
    Resumed,
    SettingKey,
    Sources,
    Unknown,
    Value,
    sources_of,
)
from collector.checks.scheduler.verdict.roles import Roles, Script, primary

_MAX_CANDIDATES = 12
_ASSUMED = 20
"""For a setting from outside the file: too large to end a trial run, be it the epochs or the steps."""
_NO_LIMIT = 10**9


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
        self.trial = 3
        self.failure: CannotFollow | None = None

    def roles_found(self) -> Roles:
        roles = self.roles
        seen = self._runnable()
        scheduler = primary(seen)
        # Only a branch that decides the name of the schedule could give it a total.
        settled = scheduler.by_own_factory or not self.choices.taken
        if (
            scheduler.ignores_total
            and scheduler.total is None
            and settled
            and scheduler.parts == len(self.program.factories)
        ):
            roles.without_total = scheduler
            return roles
        seen = self._by_arrival(seen)
        self._by_trial(seen)
        taken = roles.taken()
        for setting in self._among(roles.warmup_sources):
            # Epochs of warm-up: some, so that they can be judged, and fewer than those of the shortest run.
            if setting.counts and (scheduler.includes_warmup or not (setting.default or setting.is_variable)):
                self.values[setting.key] = 1
        roles.pinned = {
            key: value
            for key, value in self.values.items()
            if key not in taken and (key not in self.assumed or value is None)
        }
        return roles

    def _trace(
        self, changes: Mapping[SettingKey, Value] | None = None, limit: int = 8, per_epoch: int = 2
    ) -> Observations:
        """A short run on one process, which ends after `limit` optimizer steps at the latest."""
        roles, values = self.roles, {**self.values, **(changes or {})}
        batches = per_epoch * roles.own_accumulation
        inputs = Inputs(
            processes=1,
            samples=batches * roles.own_batch_size,
            batches=batches,
            values=values,
            choices=self.choices,
            sized_by_script=roles.samples is not None,
            tracing=True,
            step_limit=limit,
        )
        try:
            return self.program.run(inputs)
        finally:
            roles.settings = self.program.latest.settings | roles.settings
            roles.fields_read |= self.program.latest.fields_read

    def _try(
        self, changes: Mapping[SettingKey, Value], limit: int = 8, per_epoch: int = 2
    ) -> Observations | None:
        """A run with values that the script may not accept."""
        try:
            return self._trace(changes, limit, per_epoch)
        except CannotFollow as error:
            if self.program.fuel < 0:
                raise
            self.failure = error
        except Resumed:
            self.failure = None
        return None

    def _runnable(self) -> Observations:
        """A run under the defaults, with values for the settings that it cannot do without."""
        for _ in range(_MAX_CANDIDATES):
            met, failure = len(self.choices.met), None
            try:
                self._trace()
            except CannotFollow as error:
                failure = error
            seen = self.program.latest
            wanted = {key: optional for key, optional in seen.wanted.items() if key not in self.values}
            if wanted:
                self.values |= {key: None if optional else _ASSUMED for key, optional in wanted.items()}
                self.assumed |= set(wanted)
                self.choices.forget_after(met)
            elif not (seen.crash and self._repair(seen)):
                if failure:
                    raise failure
                return seen
        raise CannotFollow(None, "too many settings come from outside the file")

    def _repair(self, seen: Observations) -> bool:
        """Give a value to the setting whose None or 0 makes the script crash, if there is one."""
        empty = [each for each in self._candidates(seen) if not self._value(each)]
        for setting in empty:
            self._try({setting.key: 1})
            crash = self.program.latest.crash
            if crash is None or (
                seen.crash and crash[:2] != seen.crash[:2] and crash.line >= seen.crash.line
            ):
                self.values[setting.key] = 1
                return True
        return False

    def _value(self, setting: Setting) -> Value:
        return self.values.get(setting.key, setting.default)

    def _among(self, sources: Sources) -> list[Setting]:
        taken = self.roles.taken() | self.roles.accumulation_sources
        return [each for key, each in self.roles.settings.items() if key in sources and key not in taken]

    def _only(self, value: Value) -> Setting | None:
        """The one setting that arrives as this value, unchanged."""
        return _likeliest([each for each in self._among(sources_of(value)) if self._value(each) == value])

    def _by_arrival(self, seen: Observations) -> Observations:
        """Find the roles that show in where a value ends up, and give a run with small values for them."""
        roles, scheduler = self.roles, primary(seen)
        roles.schedule = self._only(scheduler.schedule)
        roles.own_schedule = str(scheduler.schedule) if isinstance(scheduler.schedule, str) else ""
        if roles.schedule:
            self.values[roles.schedule.key] = "linear"
        accumulated = self._find_accumulation(seen)
        if accumulated and not seen.training:  # No accumulation was filled, so nothing was trained.
            seen = self._trace()
        if self._find_sizes(seen) or accumulated:
            seen = self._trace()
        self._find_warmup(seen)
        return seen

    def _find_accumulation(self, seen: Observations) -> bool:
        """Whether the run that was seen accumulated."""
        roles = self.roles
        if seen.accelerator:
            roles.accumulation = self._only(seen.accelerator.accumulation)
            if not roles.accumulation:
                roles.own_accumulation = int(seen.accelerator.accumulation)
                roles.accumulation_sources = sources_of(seen.accelerator.accumulation)
        roles.accumulation = roles.accumulation or self._by_hand(seen)
        if not roles.accumulation:
            return roles.own_accumulation != 1
        was, self.values[roles.accumulation.key] = self._value(roles.accumulation), 1
        return roles.own_accumulation != 1 or was != 1

    def _find_sizes(self, seen: Observations) -> bool:
        """The batch size and its like. Whether their new values change the run."""
        roles, loader = self.roles, _loader(seen)
        if loader is None:
            return False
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
        roles.replicas = loader.sampler.distributed
        return roles.samples is not None or (size != 1 and bool(seen.datasets))

    def _find_warmup(self, seen: Observations) -> None:
        roles, scheduler = self.roles, primary(seen)
        warmup = scheduler.warmup
        if LENGTH in sources_of(warmup):  # It is a share of the run, and not a number of steps.
            return
        counts = [each for each in self._among(sources_of(warmup)) if each.counts]
        roles.warmup = _likeliest([each for each in counts if each.key not in self._total(seen)])
        if scheduler.includes_warmup:
            alike = [each for each in counts if self._value(each) and abs(self._value(each) - warmup) <= 1]
            roles.warmup = roles.warmup or _likeliest(alike)
            if roles.warmup:
                self.values[roles.warmup.key] = 1  # A trial run must outlast it.

    def _by_hand(self, seen: Observations) -> Setting | None:
        """The setting in `if step % n == 0: optimizer.step()`."""
        loader = _loader(seen)
        size = self._only(loader.sampler.batch_size) if loader else None
        small = {size.key: 1} if size else {}  # Or a total that is counted from the samples may be 0.
        for sources in seen.moduli:
            for setting in self._among(sources)[:1]:
                runs = [self._try(small | {setting.key: value}, limit=7, per_epoch=6) for value in (1, 3)]
                if runs[0] and runs[1] and 0 < _per_pass(runs[1]) < _per_pass(runs[0]):
                    return setting
        return None

    def _data_size(self, settings: list[Setting]) -> None:
        """Where the script computes the size of its data: which setting is samples, and which batch size."""
        roles, ones = self.roles, {setting.key: 1 for setting in settings}
        for setting in settings[:4]:
            self._try(ones | {setting.key: 4}, limit=1)
            sizes = [
                loader.own_size
                for loader in self.program.latest.loaders
                if setting.key in loader.size_sources
            ]
            if 4 in sizes and not roles.samples:
                roles.samples = setting
            elif not roles.batch_size and sizes == [1] * len(sizes):
                roles.batch_size = setting
        if roles.batch_size:
            self.values[roles.batch_size.key] = 1
        if roles.samples:
            self.values[roles.samples.key] = 2 * roles.own_accumulation * roles.own_batch_size

    def _total(self, seen: Observations) -> Sources:
        return NO_SOURCES.union(*(sources_of(scheduler.total) for scheduler in seen.schedulers))

    def _candidates(self, seen: Observations) -> list[Setting]:
        """Settings that may count epochs or steps, likeliest first."""
        roles, total, taken = self.roles, self._total(seen), self.roles.taken()
        taken |= {key for key in roles.settings if key in roles.accumulation_sources}
        found = [
            setting
            for key, setting in roles.settings.items()
            if setting.counts and key not in taken
            if setting.origin is not Origin.OPTION or key[0] != "option" or key[1] in roles.fields_read
            if setting.default != 0 or not setting.is_variable  # Those are counters.
        ]
        found.sort(key=lambda each: (each.key not in total, each.is_constant))
        return found[:_MAX_CANDIDATES]

    def _by_trial(self, seen: Observations) -> None:
        roles = self.roles
        self.trial = 7 if 3 <= seen.optimizer_steps <= 6 else 3  # So that no effect is not taken for a role.
        by_epochs = self._find_epochs(seen, {})
        by_steps = self._find_steps(seen)
        if roles.steps and by_steps:
            self._note_lines(by_steps)
            by_epochs = self._with_steps_unset(roles.steps, by_epochs, seen)
        elif not by_epochs:
            by_epochs = seen if self._find_bound(seen) or seen.training else None
        roles.by_epochs = by_epochs is not None
        shown = by_epochs or by_steps or seen
        roles.total_sources, roles.epoch_bounds = self._total(shown), shown.epoch_bounds
        roles.warmup_sources = sources_of(primary(shown).warmup) if shown.schedulers else NO_SOURCES
        self._note_lines(shown)
        # A constant that the total does not use may be repeated there as a number, or be 1: it stays.
        if roles.epochs and self._stays(roles.epochs, shown):
            roles.epochs = None
        if roles.accumulation and self._stays(roles.accumulation, shown):
            roles.own_accumulation, roles.accumulation = roles.accumulation.default, None

    def _stays(self, setting: Setting, seen: Observations) -> bool:
        stays = setting.is_variable and setting.key not in self._total(seen) and not seen.crash
        if stays:
            self.values.pop(setting.key, None)
        return stays

    def _probe(self, changes: Mapping[SettingKey, Value]) -> Observations | None:
        return self._try(changes, 2 * self.trial + 1)

    def _with_steps_unset(
        self, steps: Setting, by_epochs: Observations | None, seen: Observations
    ) -> Observations | None:
        """Find the value of the steps that leaves the run to the epochs, and give that run."""
        roles = self.roles
        unset_by_default = steps.has_default and type(steps.default) is not str and (steps.default or 0) <= 0
        if by_epochs and (self._value(steps) or 0) <= 0:
            roles.steps_unset = self._value(steps)
            return by_epochs
        if by_epochs and (LENGTH in self._total(by_epochs) or steps.key not in self._total(by_epochs)):
            roles.steps_unset = _NO_LIMIT  # The steps only cap the run.
            return by_epochs
        for unset in [steps.default] if unset_by_default else [None, -1, 0]:
            roles.steps_unset, changes = unset, {steps.key: unset}
            run = self._probe(changes)
            if run is None:
                roles.unproven = roles.unproven or (None if self.program.latest.crash else self.failure)
            elif roles.epochs:
                if unset_by_default or run.optimizer_steps == 2 * self.trial:
                    return run
            elif found := self._find_epochs(run, changes):
                return found
            elif LENGTH in self._total(run) and run.optimizer_steps:
                self._find_bound(run)
                return run
            elif unset_by_default and run.crash and (self._find_bound(run) or self._find_bound(seen)):
                return run
            elif cause := next((each.total for each in run.schedulers if type(each.total) is Unknown), None):
                roles.unproven = CannotFollow(cause.line, cause.why)
            elif not run.crash and any(not each.is_variable for each in self._among(self._total(run))):
                roles.unproven = CannotFollow(primary(run).line, "another setting may give the run's length")
        return None

    def _find_epochs(self, seen: Observations, changes: dict[SettingKey, Value]) -> Observations | None:
        for setting in self._candidates(seen):
            run = self._probe(changes | {setting.key: self.trial})
            if not run or run.optimizer_steps != 2 * self.trial:
                continue
            # A constant may also be the first epoch or a counter's start, which bound no loop and no total.
            arrives = any(setting.key in sources for sources in (self._total(run), *run.epoch_bounds))
            if arrives or not setting.is_constant:
                self.roles.epochs = setting
                self.values[setting.key] = self.trial
                return run
        return None

    def _find_bound(self, seen: Observations) -> bool:
        """Find epochs that the trial missed, because the loop is off by one or is left early."""
        for sources in seen.epoch_bounds:
            found = _likeliest([each for each in self._among(sources) if each.counts])
            if found and (LENGTH not in sources or {found.key, LENGTH} <= self._total(seen)):
                self.roles.epochs = found
                return True
        return False

    def _find_steps(self, seen: Observations) -> Observations | None:
        for setting in self._candidates(seen):
            run = self._probe({setting.key: self.trial})
            if not (run and run.finished and 0 < run.optimizer_steps < 2 * self.trial):
                continue
            total = self._total(run)
            as_asked = run.optimizer_steps >= self.trial
            if setting.key in total and LENGTH not in total:
                # A loop that skips batches may end sooner. Then it must take the place of the length.
                found = as_asked or (LENGTH in self._total(seen) and self._shortens(setting, run))
            elif setting.key in total:  # As in `min(steps, epochs * length)`.
                found = as_asked and primary(run).total == self.trial and self._shortens(setting, run)
            else:
                found = as_asked and not setting.is_variable and self._shortens(setting, run)
            if found:
                self.roles.steps = setting
                return run
        return None

    def _shortens(self, setting: Setting, run: Observations) -> bool:
        shorter = self._probe({setting.key: 1})
        return shorter is not None and 0 < shorter.optimizer_steps < run.optimizer_steps

    def _note_lines(self, seen: Observations) -> None:
        lines = self.roles.lines
        lines |= seen.lines
        for scheduler in seen.schedulers:
            sources = sources_of(scheduler.total) | sources_of(scheduler.warmup)
            lines |= {scheduler.line, *(each for each in sources if isinstance(each, int))}


def _likeliest(settings: list[Setting]) -> Setting | None:
    """The only one, or else the only one that is not a constant in the code."""
    options = [each for each in settings if not each.is_constant] or settings
    return options[0] if len(options) == 1 else None


def _loader(seen: Observations) -> Loader | None:
    return seen.training or next((each for each in seen.loaders if each.measured), None)


def _per_pass(seen: Observations) -> float:
    return seen.optimizer_steps / max(1, seen.passes)
