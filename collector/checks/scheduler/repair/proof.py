"""What a patched script must show before its patch is offered."""

from dataclasses import replace

from collector.checks.scheduler.models.inputs import Origin
from collector.checks.scheduler.models.values import NUMBERS
from collector.checks.scheduler.repair.refusal import Refusal
from collector.checks.scheduler.verdict.examination import Examination
from collector.checks.scheduler.verdict.judgement import Trial, trials_by_epochs, trials_by_steps
from collector.checks.scheduler.verdict.notes import PARTIAL
from collector.checks.scheduler.verdict.roles import Point, Script, primary
from collector.records.code import Verdict

SIZING = PARTIAL | {"step_mode_before_accelerate_1"}
"""The notes that a patch must clear."""
_LONG_EPOCH = 1000
"""Updates in an epoch, so that a warm-up of a small share of the run is not rounded away."""


def prove(before: Examination, after: Examination) -> None:
    """Raises a refusal, about the scheduler's line, unless the schedule is mended and the run is the same."""
    old, new, finding = before.script, after.script, after.finding
    assert old

    def refusal(why: str) -> Refusal:
        return Refusal(before.finding.line, why)

    for note in before.finding.notes:
        if note.code == "epoch_mode_error" and any(each.code == note.code for each in finding.notes):
            raise Refusal(note.line, f"{note.text} A new total for the scheduler does not mend that.")
    wanted = Verdict.FIXED if old.roles.by_epochs else Verdict.NOT_APPLICABLE
    faults = [note.text for note in finding.notes if note.code in SIZING]
    if not new or finding.verdict is not wanted or faults:
        said = finding.fix or (faults[0] if faults and finding.verdict is wanted else finding.reason)
        raise refusal(f"A new total would not be enough. With one, the check says: {said}")
    # The check gives no note on a run by steps that it cannot follow, so the absence of one proves nothing.
    if old.roles.steps and not (after.judgement and after.judgement.by_steps):
        raise refusal("With a new total, the check cannot follow a run that is given in steps.")
    if any(note.code == "split_keyword" for note in finding.notes):
        earlier = trials_by_epochs(new, before_accelerate_1=True) if new.roles.by_epochs else []
        earlier += trials_by_steps(new, before_accelerate_1=True) if new.roles.steps else []
        if not all(not trial.seen.crash and trial.agrees for trial in earlier):
            raise refusal("A new total would be wrong before accelerate 1.0.")
    for steps in [None] * old.roles.by_epochs + [5, 9] * bool(old.roles.steps):
        if why := _changes_the_run(old, new, steps):
            raise refusal(why)
    if _crashes_without_warmup(new) and not _crashes_without_warmup(old):
        raise refusal("The warm-up is None unless it is given, so to scale it would raise TypeError.")
    if not _keeps_warmup(old, new):
        raise refusal("The warm-up could not be made to last as long on several processes as on one.")


def _trial(script: Script, point: Point, step_limit: int | None = None) -> Trial:
    seen = script.trace(point, steps=step_limit) if step_limit else script.run(point)
    return Trial(point, seen, primary(seen), True)


def _changes_the_run(old: Script, new: Script, steps: int | None) -> str | None:
    """Two epochs of three updates, or a number of steps below or above that."""
    for processes, accumulation in [(1, 1)] * (steps is None) + [(2, 2)]:
        point = old.point(processes, accumulation, 3, 2)._replace(steps=steps)
        was, now = _trial(old, point), _trial(new, point)
        if now.seen.crash:
            return f"With a new total, {now.seen.crash.why}."
        if was.seen.crash:
            continue
        if now.seen.optimizer_steps not in (was.seen.optimizer_steps, steps):
            return "A new total would change how long the script trains."
        if was.agrees and not now.agrees:
            return "A new total would spoil a run that is right today."
        shares = {was.scheduler.total * each for each in (1, point.accumulation, 1 / point.accumulation)}
        if processes == 1 and now.scheduler.total not in shares:
            return (
                "The total differs from the run's length even on one process without accumulation, "
                "which may be meant. Decide whether the total or the loop is right."
            )
    return None


def _crashes_without_warmup(script: Script) -> bool:
    """The other runs all set one, but a constant schedule needs none."""
    roles = script.roles
    if not roles.warmup or roles.warmup.origin is not Origin.OPTION or roles.warmup.default is not None:
        return False
    point = script.point(1, 1, 2, 2)._replace(steps=3 if roles.steps else None, schedule="constant")
    return bool(replace(script, roles=replace(roles, warmup=None)).run(point).crash)


def changes_warmup(old: Script, new: Script) -> bool:
    point = old.point(3, 2, 2, 2)._replace(steps=3 if old.roles.steps else None)
    return bool(_trial(old, point, 1).scheduler.warmup != _trial(new, point, 1).scheduler.warmup)


def _keeps_warmup(old: Script, new: Script) -> bool:
    """In updates, it must be what the script asked for on one process without accumulation."""

    def lengths(script: Script, processes: int, accumulation: int, steps: int | None) -> list[float]:
        point = old.point(processes, accumulation, _LONG_EPOCH, 2)._replace(steps=steps, warmup=50)
        trial = _trial(script, point, step_limit=3)
        if trial.seen.crash or type(trial.scheduler.warmup) not in NUMBERS or not trial.stride:
            return []
        return [trial.scheduler.warmup / trial.stride / each for each in (1, point.accumulation)]

    for steps in [None] * old.roles.by_epochs + [_LONG_EPOCH] * bool(old.roles.steps):
        asked, found = lengths(old, 1, 1, steps), lengths(new, 3, 2, steps)
        if asked and found and all(abs(found[0] - each) > 1 for each in asked):
            return False
    return True
