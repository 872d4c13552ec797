"""What to change in a script, in its own terms. What it already has right is not asked for."""

from collections.abc import Set

from collector.checks.scheduler.models.values import NUMBERS
from collector.checks.scheduler.verdict.judgement import Judgement, Trial
from collector.checks.scheduler.verdict.roles import Roles
from collector.checks.scheduler.verdict.wording import name_of, number


def fix(judgement: Judgement, roles: Roles, codes: Set[str]) -> str:
    """`codes` are those of the finding's notes."""
    if roles.by_epochs and judgement.deciding.by_epoch:
        return _once_an_epoch(judgement.deciding, roles)
    built = judgement.deciding.scheduler
    if judgement.deciding.seen.crash and built.warmup is None and type(built.total) in NUMBERS:
        return "Give the scheduler a warm-up, which may be 0."
    trial = (judgement.by_steps or judgement.completed or [judgement.deciding])[0]
    why, factor = _stepping(trial, judgement)
    scale = f" × {factor}" if factor else ""
    wrong = [each for each in judgement.completed if not each.agrees]
    unbuilt = any(each.seen.crash for each in judgement.trials)
    changes = []
    if unbuilt or not all(_plans_well(each, factor) for each in wrong):
        changes.append(_totals(trial, roles, scale))
    follows = bool(changes) and roles.warms_up_by_share and roles.warmup_follows_total
    if "warmup_scale" in codes and not follows:
        changes.append(_warmup(trial, roles, scale))
    sentences = [f"{why}: {', and '.join(changes)}."] if changes else []
    is_judged = type(trial.scheduler.warmup) in NUMBERS and (roles.warmup or roles.warms_up_by_share)
    if follows:
        sentences.append("The warm-up is a share of the total, and needs no change of its own.")
    elif changes and is_judged and "warmup_scale" not in codes:
        sentences.append("The warm-up already has the right length, and must keep it.")
    if (crash := judgement.deciding.seen.crash) and not unbuilt:
        sentences.append(f"Give {name_of(roles.steps, 'the steps')} its value above line {crash.line}.")
    if "alternating" in codes:
        sentences.append("Count only the optimizer steps on which each scheduler moves.")
    else:
        sentences += _loop(wrong, factor, roles)
    return " ".join(sentences) or f"{why}: {_totals(trial, roles, scale)}, and step it each time."


def _stepping(trial: Trial, judgement: Judgement) -> tuple[str, str]:
    """How the scheduler moves, and what its steps must therefore be multiplied by."""
    accelerator = trial.seen.accelerator
    if trial.scheduler.wrapped and accelerator and not accelerator.splits:
        return "The scheduler is prepared, so it moves once per process on each optimizer step", "processes"
    if trial.scheduler.wrapped:
        return "The scheduler is prepared and batches are split, so it moves once per optimizer step", ""
    if any(each.stride > 1 for each in judgement.completed):
        return (
            "The scheduler is not prepared to follow the optimizer, so it moves once per batch",
            "accumulation",
        )
    return "The scheduler is not prepared to follow the optimizer, and moves once per optimizer step", ""


def _due(trial: Trial) -> int:
    """The optimizer steps that the run was asked for."""
    return trial.point.steps or trial.seen.passes * trial.due_per_epoch or trial.seen.optimizer_steps


def _plans_well(trial: Trial, factor: str) -> bool:
    """Whether the total is already the one that would be advised."""
    return bool(trial.scheduler.total == _due(trial) * (getattr(trial.point, factor) if factor else 1))


def _per_epoch(trial: Trial, scale: str) -> str:
    accelerator, loader = trial.seen.accelerator, trial.seen.training
    shards = loader and loader.prepared and not (accelerator and accelerator.splits)
    batches = (
        "ceil(batches / processes)" if shards and not trial.scheduler.sized_after_sharding else "batches"
    )
    return f"ceil({batches} / accumulation){scale}"


def _totals(trial: Trial, roles: Roles, scale: str) -> str:
    totals = []
    if roles.by_epochs:
        totals.append(f"{name_of(roles.epochs, 'epochs')} × {_per_epoch(trial, scale)} steps")
    if roles.steps:
        totals.append(f"{name_of(roles.steps, 'steps')}{scale}" + " when that is given" * roles.by_epochs)
    return "plan " + ", or ".join(totals) + ", the warm-up included" * (trial.scheduler.parts > 1)


def _warmup(trial: Trial, roles: Roles, scale: str) -> str:
    if roles.warmup:
        return f"pass {name_of(roles.warmup, 'the warm-up')}{scale} as the warm-up"
    if any(each and each.key in roles.warmup_sources for each in (roles.epochs, roles.steps)):
        return "take the warm-up's share from the total that the scheduler is given"
    return f"pass {_per_epoch(trial, scale)} steps for each epoch of warm-up"


def _loop(wrong: list[Trial], factor: str, roles: Roles) -> list[str]:
    """The right total is not enough where the loop makes other steps than it was asked for."""
    for trial in wrong:
        made, due = trial.seen.optimizer_steps, _due(trial)
        asked, loader = trial.point.epochs * trial.due_per_epoch, trial.seen.training
        ends_by_count = loader and (trial.seen.passes != trial.point.epochs or not loader.at_end)
        miscounts = ends_by_count and asked not in (0, made) and not _plans_well(trial, factor)
        if roles.epochs and not trial.point.steps and miscounts:
            return [
                f"The loop makes {number(made)} optimizer steps where {name_of(roles.epochs, 'the epochs')} "
                f"asks for {number(asked)}: correct the count at which it ends."
            ]
        if made != due and (trial.point.steps or _plans_well(trial, factor)):
            given = (
                f"Given {name_of(roles.steps, 'steps')}, the"
                if trial.point.steps and roles.by_epochs
                else "The"
            )
            change = "end it as soon as they are made"
            if made < due:
                change = "let it run until they are made, counting the loader's batches after `prepare`"
            if not trial.point.steps:
                change = "step the optimizer once for each full accumulation, and at the end of an epoch"
            return [
                f"{given} loop makes {number(made)} optimizer steps where {number(due)} are due: {change}."
            ]
    return []


def _once_an_epoch(trial: Trial, roles: Roles) -> str:
    accelerator, total = trial.seen.accelerator, name_of(roles.epochs, "epochs")
    if trial.scheduler.wrapped and accelerator and not accelerator.splits:
        total += " × processes"
    return f"The scheduler is stepped once an epoch: plan {total} steps, or step it with the optimizer."
