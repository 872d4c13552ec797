"""How bad an old script is, in words that hold beyond the small run that showed it."""

from contextlib import suppress

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.values import Resumed
from collector.checks.scheduler.verdict.judgement import Judgement, Trial, trials_at
from collector.checks.scheduler.verdict.roles import NoScheduler, Script
from collector.checks.scheduler.verdict.wording import has_constant_default, is_hidden_crash, name_of
from collector.text import count

_EPOCHS = 4
_SHORT_EPOCH, _LONG_EPOCH = 1, 12
"""Whole optimizer steps."""


def severity(script: Script, judgement: Judgement) -> str:
    roles, trial = script.roles, judgement.deciding
    if crash := trial.seen.crash:
        harm = f"it crashes with {crash.error}"
        harm += f" unless {name_of(roles.steps, 'a total')} is given" * bool(judgement.by_steps)
        hidden = is_hidden_crash(judgement, roles)
    else:
        harm, hidden = _harm(script, trial), has_constant_default(judgement, roles)
    if not hidden:
        return f"{harm[0].upper()}{harm[1:]}."
    schedule = f"default {roles.schedule.default}" if roles.schedule else trial.scheduler.schedule
    return f"Its {schedule} schedule hides the fault. Under a decaying one, {harm}."


def crashes(script: Script, judgement: Judgement) -> bool:
    """Whether it fails with its own defaults."""
    steps = script.roles.steps
    by_steps = steps is not None and not (steps.has_default and (steps.default or 0) <= 0)
    return bool(judgement.deciding.seen.crash) and not (by_steps or is_hidden_crash(judgement, script.roles))


def _harm(script: Script, trial: Trial) -> str:
    point, early = trial.point, trial.spare < 0
    setting = count(point.processes, "process", "processes")
    if point.accumulation > 1:
        setting += f" and accumulation {point.accumulation}"
    others = [] if _is_off_by_a_factor(trial) else _at_other_sizes(script, trial)
    if trial.even and all(_share(each) == _share(trial) for each in others):
        share = _share(trial)
        if early:
            return (
                f"with {setting} the schedule ends {share:.0%} of the way through the run, "
                "so a linear decay trains the rest at a rate of 0"
            )
        return (
            f"with {setting} the run ends {share:.0%} of the way through its schedule, "
            f"so a linear decay stops near {1 - share:.0%} of the peak rate"
        )
    text = "on sizes that do not divide evenly " * (not trial.even)
    text += "the schedule ends before the run does" if early else "the schedule outlasts the run"
    losses = [
        f"{1 - _share(each) if (each.spare < 0) == early else 0:.0%} with "
        + count(round(each.seen.optimizer_steps / max(1, each.seen.passes)), "optimizer step")
        + " an epoch"
        for each in others
    ]
    if losses:
        lost = "the run that a linear decay spends at a rate of 0" if early else "the decay that is left over"
        text += f". With {setting}, the share of {lost} is {', and '.join(losses)}"
    return text


def _share(trial: Trial) -> float:
    """The shorter of the schedule and the run, as a share of the longer."""
    lengths = (max(0, trial.scheduler.total), trial.scheduler.moves)
    return float(min(lengths) / max(lengths))


def _is_off_by_a_factor(trial: Trial) -> bool:
    """The usual case, which spares the further runs."""
    return trial.even and _share(trial) * trial.point.processes * trial.point.accumulation == 1


def _at_other_sizes(script: Script, trial: Trial) -> list[Trial]:
    found = []
    for per_epoch in (_SHORT_EPOCH + trial.even, _LONG_EPOCH):
        point = script.like(trial.point, trial.point.processes, trial.point.accumulation, per_epoch, _EPOCHS)
        with suppress(CannotFollow, NoScheduler, Resumed):
            found += [
                each
                for each in trials_at(script, point, even=trial.even)
                if each.scheduler.line == trial.scheduler.line
            ][:1]
    return found
