"""What is worth knowing and does not change the verdict: other faults, and harmless remarks."""

from contextlib import suppress

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.observations import Scheduler
from collector.checks.scheduler.models.values import UNSET, Resumed, sources_of
from collector.checks.scheduler.slicing.accumulation import is_dropped
from collector.checks.scheduler.verdict.judgement import Judgement, Trial, trials_by_epochs, trials_by_steps
from collector.checks.scheduler.verdict.roles import NoScheduler, Script
from collector.checks.scheduler.verdict.warmup import first_miss
from collector.checks.scheduler.verdict.wording import comparison, is_hidden_crash, name_of, number
from collector.records.code import Note, Verdict
from collector.text import count, plain

PARTIAL = frozenset({"step_mode", "step_mode_since_accelerate_1", "run_ends_early", "warmup_scale"})
"""Notes that name a part of the same fix."""


def notes_on(script: Script, judgement: Judgement) -> tuple[Note, ...]:
    finders = (
        _steps,
        _warmup,
        _stale_warning,
        _hidden_epochs,
        _split_keyword,
        _nested,
        _alternating,
        _spare,
        _epoch_error,
        _not_entered,
    )
    notes: list[Note] = []
    for finder in finders:
        with suppress(CannotFollow, NoScheduler, Resumed):  # A further run that fails costs only its note.
            notes += finder(script, judgement)
    return tuple(notes)


def _stale_warning(script: Script, judgement: Judgement) -> list[Note]:
    for trial in judgement.completed:
        for line, *sides in trial.seen.alarms:
            if trial.even and trial.agrees and trial.scheduler.total in sides:
                text = (
                    "The warning after `prepare` compares the scheduler's total with a count that is not "
                    "scaled in the same way, so it fires on correct runs."
                )
                return [Note("stale_warning_check", text, line)]
    return []


def _steps(script: Script, judgement: Judgement) -> list[Note]:
    """Whether the schedule is right when the run is given in steps."""
    roles = script.roles
    if not roles.steps or (judgement.deciding.scheduler.ignores_total and not roles.schedule):
        return []
    given = f"Given {name_of(roles.steps, 'a number of steps')}"
    if not judgement.by_steps:
        return _unfollowed_steps(script, judgement, given)
    wrong, code, when = _first_wrong(judgement.by_steps), "step_mode", ""
    if _split_keyword_line(judgement):
        earlier = _first_wrong(trials_by_steps(script, before_accelerate_1=True))
        if wrong and not earlier:
            code, when = "step_mode_since_accelerate_1", " under accelerate 1.0 and later"
        elif earlier and not wrong:
            wrong, code, when = earlier, "step_mode_before_accelerate_1", " before accelerate 1.0"
    if wrong and _stops_short(wrong):
        text = f"{given}, the total is right but the loop ends too soon. {comparison(wrong, roles)}"
        return [Note("run_ends_early", text, wrong.scheduler.line)]
    if wrong:
        text = f"{given}, the schedule is wrong{when}. {comparison(wrong, roles)}"
        return [Note(code, text, wrong.scheduler.line)]
    for trial in judgement.by_steps:
        for scheduler in trial.seen.schedulers:
            if not scheduler.moves and scheduler.total is not None:
                text = f"{given}, a second schedule is planned for every step, and does not take them all."
                return [Note(code, text, scheduler.line)]
    return []


def _unfollowed_steps(script: Script, judgement: Judgement, given: str) -> list[Note]:
    """Silence would pass for a run that is right."""
    try:
        trials_by_steps(script)
    except CannotFollow as stop:
        line, crash = stop.line or judgement.deciding.scheduler.line, script.program.latest.crash
        if crash and crash == judgement.deciding.seen.crash:
            return []  # It crashes however its length is given.
        if stop.why == UNSET:
            return [Note("step_mode", f"{given}, it crashes: {stop.why}.", line)]
        return [Note("step_mode_unknown", plain(f"{given}, it cannot be followed: {stop.why}."), line)]
    return []


def _first_wrong(trials: list[Trial]) -> Trial | None:
    return next((trial for trial in trials if not trial.agrees), None)


def _stops_short(trial: Trial) -> bool:
    asked = trial.point.steps or 0
    return trial.seen.optimizer_steps < asked and trial.scheduler.total == asked * trial.stride


def _split_keyword_line(judgement: Judgement) -> int | None:
    accelerator = judgement.deciding.seen.accelerator
    return accelerator.split_keyword if accelerator else None


def _split_keyword(script: Script, judgement: Judgement) -> list[Note]:
    text = (
        "accelerate 1.0 and later ignores `Accelerator(split_batches=True)`, and the verdict assumes so. "
        "Earlier versions honour it, and then move the scheduler once per optimizer step."
    )
    line = _split_keyword_line(judgement)
    return [Note("split_keyword", text, line, harmless=True)] if line else []


def _warmup(script: Script, judgement: Judgement) -> list[Note]:
    miss = first_miss(script, judgement)
    if miss is None:
        return []
    point = miss.trial.point
    text = (
        f"The warm-up is scaled wrongly. With {count(point.processes, 'process', 'processes')} and "
        f"accumulation {point.accumulation}, a warm-up of {number(miss.meant)} optimizer steps "
        f"lasts {number(miss.lasts)}."
    )
    return [Note("warmup_scale", text, miss.trial.scheduler.line)]


def _hidden_epochs(script: Script, judgement: Judgement) -> list[Note]:
    steps, epochs = script.roles.steps, script.roles.epochs
    if not (steps and epochs and steps.has_default):
        return []
    if (steps.default or 0) <= 0 or (script.roles.steps_unset or 0) > 0:
        return []
    text = (
        f"{name_of(steps, 'The number of steps')} defaults to {steps.default}, so "
        f"{name_of(epochs, 'the number of epochs')} is ignored. The verdict is on the arithmetic as written."
    )
    return [Note("epochs_option_ignored", text, judgement.deciding.scheduler.line, harmless=True)]


def _nested(script: Script, judgement: Judgement) -> list[Note]:
    for trial in judgement.completed:
        if trial.seen.accelerator and (line := trial.seen.accelerator.nested_at):
            text = (
                "`accumulate` is entered twice for each batch, so accelerate counts each batch twice and "
                "syncs too early. Pass both models to one `accumulate`. The verdict counts it once."
            )
            return [Note("double_accumulate", text, line)]
    return []


def _alternating(script: Script, judgement: Judgement) -> list[Note]:
    for trial in judgement.completed:
        for scheduler in trial.seen.schedulers:
            if not scheduler.moves or (scheduler.skips_updates and scheduler.in_batch):
                text = "The scheduler moves on only some optimizer steps, as when two networks take turns."
                planned_for = scheduler.moves > 0 and all(each.agrees for each in judgement.completed)
                return [Note("alternating", text, scheduler.line, harmless=planned_for)]
    return []


def _spare(script: Script, judgement: Judgement) -> list[Note]:
    trials = judgement.trials
    if judgement.verdict is Verdict.OLD and _split_keyword_line(judgement):
        trials = trials_by_epochs(script, before_accelerate_1=True)
    if any(trial.seen.crash or not trial.agrees for trial in trials):
        return []
    for trial in trials:
        if trial.spare:
            text = (
                "On sizes that do not divide evenly, the plan is long by up to one optimizer step an epoch"
                + ("" if trials is judgement.trials else " where `split_batches` is honoured")
                + f". {comparison(trial, script.roles)}"
            )
            return [Note("spare_steps", text, trial.scheduler.line, harmless=True)]
    return []


def _epoch_error(script: Script, judgement: Judgement) -> list[Note]:
    crash = judgement.deciding.seen.crash
    if not crash:
        return []
    steps = name_of(script.roles.steps, "a number of steps")
    when = f"Without {steps}" if judgement.by_steps else "Given epochs"
    when += " and with a decaying schedule" * is_hidden_crash(judgement, script.roles)
    return [Note("epoch_mode_error", f"{when} it raises {crash.error}.", crash.line)]


def _not_entered(script: Script, judgement: Judgement) -> list[Note]:
    index = script.program.index
    blocks = index.uses_of("accumulate")
    sound = {statement for statement, chain in blocks if not is_dropped(chain)}
    text = (
        "`with a and b:` enters only `b`, so `accumulate` is never entered and every batch is an optimizer "
        "step. Join the two with a comma."
    )
    faulty = [each for each, _ in blocks if each not in sound and each.node not in script.program.slice.idle]
    return [Note("accumulate_not_entered", text, each.node.lineno) for each in faulty[:1]]


def on_period(scheduler: Scheduler) -> tuple[Note, ...]:
    """For a schedule without a total, such as `StepLR`."""
    if scheduler.period is None or not scheduler.wrapped or "processes" in sources_of(scheduler.period):
        return ()
    text = (
        "The scheduler is prepared, so it moves once per process on each step: on 2 processes its rate "
        "changes twice as soon. Multiply its period by the number of processes."
    )
    return (Note("period_scale", text, scheduler.line),)
