"""Faults that are worth knowing about and do not change the verdict."""

import ast
from contextlib import suppress

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.values import NUMBERS, Resumed
from collector.checks.scheduler.slicing.index import Chain, Statement, field_name, find
from collector.checks.scheduler.verdict.judgement import Judgement, Trial, trials_by_epochs, trials_by_steps
from collector.checks.scheduler.verdict.roles import NoScheduler, Script
from collector.checks.scheduler.verdict.wording import comparison, name_of, number
from collector.records.code import Note, Verdict
from collector.text import count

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
    )
    notes: list[Note] = []
    for finder in finders:
        with suppress(CannotFollow, NoScheduler, Resumed):  # A further run that fails costs only its note.
            notes += finder(script, judgement)
    return tuple(notes)


def _all(judgement: Judgement) -> list[Trial]:
    return [trial for trial in judgement.trials + judgement.by_steps if not trial.seen.crash]


def _stale_warning(script: Script, judgement: Judgement) -> list[Note]:
    for trial in _all(judgement):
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
    return [Note("split_keyword", text, line)] if line else []


def _warmup(script: Script, judgement: Judgement) -> list[Note]:
    warmup = script.roles.warmup
    if not warmup or (warmup.is_variable and warmup.default == 0):
        return []
    for trial in _all(judgement):
        given, point = trial.scheduler.warmup, trial.point
        if trial.even and type(given) in NUMBERS and given != point.warmup * trial.stride:
            text = (
                f"The warm-up is scaled wrongly. With {count(point.processes, 'process', 'processes')} and "
                f"accumulation {point.accumulation}, a warm-up of {point.warmup} optimizer steps "
                f"lasts {number(given / max(1, trial.stride))}."
            )
            return [Note("warmup_scale", text, trial.scheduler.line)]
    return []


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
    return [Note("epochs_option_ignored", text, judgement.deciding.scheduler.line)]


def _nested(script: Script, judgement: Judgement) -> list[Note]:
    for trial in _all(judgement):
        if trial.seen.accelerator and (line := trial.seen.accelerator.nested_at):
            text = (
                "`accumulate` is entered twice for each batch, so accelerate counts each batch twice and "
                "syncs too early. Pass both models to one `accumulate`. The verdict counts it once."
            )
            return [Note("double_accumulate", text, line)]
    return []


def _alternating(script: Script, judgement: Judgement) -> list[Note]:
    for trial in _all(judgement):
        for scheduler in trial.seen.schedulers:
            if not scheduler.moves or (scheduler.skips_updates and scheduler.in_batch):
                text = "The scheduler moves on only some optimizer steps, as when two networks take turns."
                return [Note("alternating", text, scheduler.line)]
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
            return [Note("spare_steps", text, trial.scheduler.line)]
    return []


def _epoch_error(script: Script, judgement: Judgement) -> list[Note]:
    crash = judgement.deciding.seen.crash
    steps = script.roles.steps
    if not crash and steps and script.roles.by_epochs and script.roles.steps_unset is None:
        early = _early_uses(script, str(steps.key[1]) if steps.key[0] == "option" else steps.name)
        if early:
            for statement, chain in early:
                script.program.slice.touch(statement, chain)
            crash = script.run(judgement.deciding.point).crash
    if not crash:
        return []
    text = f"Without {name_of(steps, 'a number of steps')} it can raise {crash.error}: {crash.why}."
    return [Note("epoch_mode_error", text, crash.line)]


def _early_uses(script: Script, name: str) -> list[tuple[Statement, Chain]]:
    """Arithmetic on the steps, outside the slice, above the statement that gives them a value."""
    index, sliced = script.program.index, script.program.slice
    stores = [each for each in index.fields.get(name, ()) if isinstance(each.node, ast.Assign)]
    if not stores or not name:
        return []
    first = stores[0]
    lines = [line for line, _ in index.search(name, r"\b") if line < first.node.lineno]
    return [
        (statement, chain)
        for statement in index.on_lines(lines)
        if statement.scope is first.scope and statement.node not in sliced.statements
        if isinstance(statement.node, ast.Assign)
        for chain in find(statement, lambda node: field_name(node) == name)
        if isinstance(chain[-2], ast.BinOp)
        or (isinstance(chain[-2], ast.Call) and sliced.callees(chain[-2], statement.scope))
    ]
