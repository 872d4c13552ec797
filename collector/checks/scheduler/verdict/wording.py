"""The sentences of a finding: its reason, how bad it is, and the fix."""

from collector.checks.scheduler.models.inputs import Setting
from collector.checks.scheduler.models.values import NUMBERS
from collector.checks.scheduler.schedules import WITHOUT_TOTAL, rate
from collector.checks.scheduler.verdict.judgement import Judgement, Trial
from collector.checks.scheduler.verdict.roles import Roles
from collector.records.code import Verdict
from collector.text import count, shorten


def name_of(setting: Setting | None, otherwise: str) -> str:
    return shorten(setting.name, 60) if setting and setting.name else otherwise


def number(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) else f"{value:,.2f}".rstrip("0")


def comparison(trial: Trial, roles: Roles) -> str:
    """`2 processes, 4 batches, 3 epochs: planned for 24 steps, takes 12.`"""
    point, loader = trial.point, trial.seen.training
    parts = [count(point.processes, "process", "processes")]
    if point.accumulation > 1:
        parts.append(f"accumulation {point.accumulation}")
    if loader:
        parts.append(count(-(-point.samples // point.batch_size), "batch", "batches"))
    if point.steps is not None:
        parts.append(count(point.steps, "optimizer step"))
    elif roles.epochs:
        parts.append(count(point.epochs, "epoch"))
    total, moves = trial.scheduler.total, trial.scheduler.moves
    return f"{', '.join(parts)}: planned for {number(total)} step{'s' * (total != 1)}, takes {number(moves)}."


def reason(judgement: Judgement, roles: Roles) -> str:
    trial = judgement.deciding
    if crash := trial.seen.crash:
        return f"Given epochs, the schedule cannot be built: {crash.why} ({crash.error})."
    if judgement.verdict is Verdict.NOT_APPLICABLE:
        lead = f"The run's length can only be given in steps ({name_of(roles.steps, 'a constant')})"
        fixed_constant = trial.scheduler.ignores_total and not roles.schedule
        return (
            f"{lead}, and the schedule is constant."
            if fixed_constant
            else f"{lead}. {comparison(trial, roles)}"
        )
    sentences = [comparison(trial, roles)]
    if judgement.verdict is Verdict.FIXED:
        sentences.append("The other sizes tried agree too.")
    if (loader := trial.seen.training) and loader.foreign:
        sentences.append(f"The loader from line {loader.line} is taken to be a plain DataLoader.")
    return " ".join(sentences)


def severity(judgement: Judgement, roles: Roles) -> str:
    trial = judgement.deciding
    scheduler, crash = trial.scheduler, trial.seen.crash
    default = roles.schedule.default if roles.schedule else scheduler.schedule
    hidden = isinstance(default, str) and default in WITHOUT_TOTAL
    if crash:
        harm = f"it crashes with {crash.error} unless {name_of(roles.steps, 'a total')} is given"
        if not (hidden and crash.error == "ValueError"):
            return _sentence(harm)
    else:
        setting = count(trial.point.processes, "process", "processes")
        if trial.point.accumulation > 1:
            setting += f" and accumulation {trial.point.accumulation}"
        if not trial.even:
            size = "by a few steps" if trial.spare < 0 else "by more than one optimizer step an epoch"
            way = "ends before the run does" if trial.spare < 0 else "outlasts the run"
            harm = f"on sizes that do not divide evenly the schedule {way}, {size}"
        elif trial.spare > 0:
            left = rate("linear", scheduler.moves, 0, scheduler.total)
            harm = (
                f"with {setting} the run ends {1 - left:.0%} of the way through its schedule, "
                f"so a linear decay stops near {left:.0%} of the peak rate"
            )
        else:
            share = max(0, scheduler.total) / scheduler.moves
            harm = (
                f"with {setting} the schedule ends {share:.0%} of the way through the run, "
                "so a linear decay trains the rest at a rate of 0"
            )
    if not hidden:
        return _sentence(harm)
    kind = "default " if roles.schedule else ""
    return f"Its {kind}{default} schedule hides the fault. Under a decaying one, {harm}."


def fix(judgement: Judgement, roles: Roles) -> str:
    """What the total and the warm-up should be, for the way that this script steps its scheduler."""
    trial = next((each for each in judgement.by_steps + judgement.trials if not each.seen.crash), None)
    trial = trial or judgement.deciding
    seen, scheduler = trial.seen, trial.scheduler
    accelerator, loader = seen.accelerator, seen.training
    if roles.by_epochs and judgement.deciding.by_epoch:
        return _once_an_epoch(judgement.deciding, roles)
    if scheduler.wrapped and accelerator and not accelerator.splits:
        why, factor = (
            "The scheduler is prepared, so it moves once per process on each optimizer step",
            "processes",
        )
    elif scheduler.wrapped:
        why, factor = (
            "The scheduler is prepared and batches are split, so it moves once per optimizer step",
            "",
        )
    elif any(each.stride > 1 for each in (*judgement.trials, *judgement.by_steps)):
        why, factor = (
            "The scheduler is not prepared to follow the optimizer, so it moves once per batch",
            "accumulation",
        )
    else:
        why, factor = (
            "The scheduler is not prepared to follow the optimizer, and moves once per optimizer step",
            "",
        )
    scale = f" × {factor}" if factor else ""
    shards = loader and loader.prepared and not (accelerator and accelerator.splits)
    batches = "ceil(batches / processes)" if shards and not scheduler.sized_after_sharding else "batches"
    totals = []
    if roles.by_epochs:
        totals.append(f"{name_of(roles.epochs, 'epochs')} × ceil({batches} / accumulation){scale} steps")
    if roles.steps:
        totals.append(f"{name_of(roles.steps, 'steps')}{scale}" + " when that is given" * roles.by_epochs)
    warmup = f", and pass {name_of(roles.warmup, 'the warm-up')}{scale} as the warm-up"
    warms_up = type(scheduler.warmup) in NUMBERS and (roles.warmup or scheduler.warmup)
    text = f"{why}: plan {', or '.join(totals)}{warmup if warms_up else ''}."
    if scheduler.skips_updates:
        text += " Count only the optimizer steps on which this scheduler moves."
    return text


def _once_an_epoch(trial: Trial, roles: Roles) -> str:
    seen, scheduler = trial.seen, trial.scheduler
    total = name_of(roles.epochs, "epochs")
    if scheduler.wrapped and seen.accelerator and not seen.accelerator.splits:
        total += " × processes"
    return f"The scheduler is stepped once an epoch: plan {total} steps, or step it with the optimizer."


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
