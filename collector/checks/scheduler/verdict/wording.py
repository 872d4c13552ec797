"""A finding's reason, and the phrases that its other sentences share."""

from collector.checks.scheduler.models.inputs import Setting
from collector.checks.scheduler.models.loaders import ceil_div
from collector.checks.scheduler.schedules import WITHOUT_TOTAL
from collector.checks.scheduler.verdict.judgement import Judgement, Trial
from collector.checks.scheduler.verdict.roles import Roles
from collector.records.code import Verdict
from collector.text import count, shorten


def name_of(setting: Setting | None, otherwise: str) -> str:
    return shorten(setting.name, 60) if setting and setting.name else otherwise


def number(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) else f"{value:,.2f}".rstrip("0")


def sizes(trial: Trial, roles: Roles) -> str:
    """`4 batches, 3 epochs`"""
    point, loader = trial.point, trial.seen.training
    # A script may divide its batch size. A loader that is not prepared may hold one process's share only.
    batches = loader.batches if loader and loader.prepared else ceil_div(point.samples, point.batch_size)
    parts = [count(batches, "batch", "batches")] if loader else []
    if point.steps is not None:
        made = trial.seen.optimizer_steps
        parts.append(
            count(point.steps, "optimizer step") + f" asked for and {made} made" * (made != point.steps)
        )
    elif roles.epochs:
        parts.append(count(point.epochs, "epoch"))
    return ", ".join(parts)


def comparison(trial: Trial, roles: Roles) -> str:
    """`2 processes, 4 batches, 3 epochs: planned for 24 steps, takes 12.`"""
    point, total, moves = trial.point, trial.scheduler.total, trial.scheduler.moves
    accumulation = f"accumulation {point.accumulation}" * (point.accumulation > 1)
    parts = filter(None, [count(point.processes, "process", "processes"), accumulation, sizes(trial, roles)])
    return f"{', '.join(parts)}: planned for {number(total)} step{'s' * (total != 1)}, takes {number(moves)}."


def has_constant_default(judgement: Judgement, roles: Roles) -> bool:
    default = roles.schedule.default if roles.schedule else judgement.deciding.scheduler.schedule
    return isinstance(default, str) and default in WITHOUT_TOTAL


def is_hidden_crash(judgement: Judgement, roles: Roles) -> bool:
    """Whether it is the scheduler that refuses a missing total, which the default schedule does not need."""
    crash = judgement.deciding.seen.crash
    return crash is not None and crash.error == "ValueError" and has_constant_default(judgement, roles)


def crash_cause(judgement: Judgement, roles: Roles) -> str | None:
    """`line 9 needs --steps, which is still None (TypeError)`, if a run by epochs crashes."""
    crash = judgement.deciding.seen.crash
    if crash is None:
        return None
    # Runs that differ only in having the steps get through, so the steps are what is missing.
    if judgement.by_steps and roles.steps_unset is None:
        steps = name_of(roles.steps, "the number of steps")
        return f"line {crash.line} needs {steps}, which is still None ({crash.error})"
    return f"{crash.why} ({crash.error} on line {crash.line})"


def reason(judgement: Judgement, roles: Roles) -> str:
    trial, shown = judgement.deciding, judgement.shown
    if cause := crash_cause(judgement, roles):
        kind = "a decaying" if is_hidden_crash(judgement, roles) else "the"
        text = f"Given epochs, {kind} schedule cannot be built: {cause}."
        return f"{text} Given steps, it is wrong. {comparison(shown, roles)}" if shown else text
    if judgement.verdict is Verdict.NOT_APPLICABLE:
        lead = f"The run's length can only be given in steps ({name_of(roles.steps, 'a constant')})"
        if shown is None:
            return f"{lead}, and the schedule is constant."
        if not shown.agrees:
            lead += ", so the fault with epochs cannot occur, but its schedule is wrong all the same"
        return f"{lead}. {comparison(shown, roles)}"
    sentences = [comparison(trial, roles)]
    if judgement.verdict is Verdict.FIXED:
        sentences.append("The other sizes tried agree too.")
    if (loader := trial.seen.training) and loader.foreign:
        sentences.append(f"The loader from line {loader.line} is taken to be a plain DataLoader.")
    return " ".join(sentences)
