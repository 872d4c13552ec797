"""How one version of a script is worse than another, though it has not become old."""

from collections.abc import Iterator

from collector.checks.protocol import Version
from collector.checks.scheduler.verdict.examination import examine
from collector.checks.scheduler.verdict.judgement import Judgement
from collector.checks.scheduler.verdict.notes import PARTIAL
from collector.checks.scheduler.verdict.roles import Roles
from collector.checks.scheduler.verdict.wording import name_of
from collector.records.code import Note, Verdict


def losses(before: Version, after: Version) -> tuple[Note, ...]:
    """A fixed script has lost its warm-up or its step mode, or any script has been broken."""
    was, now = before.finding, after.finding
    faults = set((*PARTIAL, "step_mode_unknown") if was.verdict is Verdict.FIXED else ())
    if was.relevant:
        faults.add("syntax_error")
    faults -= {note.code for note in was.notes}
    texts = {note.text for note in was.notes}
    notes = [
        note
        for note in now.notes
        if note.code in faults or (note.code == "undefined_name" and note.text not in texts)
    ]
    if was.verdict is now.verdict is Verdict.FIXED:
        notes += _dropped(before.source, after.source)
    return tuple(notes)


def _dropped(before: bytes, after: bytes) -> Iterator[Note]:
    """A script with no warm-up or no step mode has no fault, so only its earlier version shows the loss."""
    (_, old, earlier), (finding, new, later) = examine(before), examine(after)
    if not (old and earlier and new and later):
        return
    had, has = old.roles, new.roles
    if had.warmup and not had.warmup.is_variable and _is_constant(has):
        option = name_of(had.warmup, "its option")
        yield Note("warmup_lost", f"The warm-up no longer follows {option}.", finding.line)
    elif _warms_up(had, earlier) and not _warms_up(has, later):
        yield Note("warmup_lost", "The schedule has lost its warm-up.", finding.line)
    if had.steps and not has.steps:
        option = name_of(had.steps, "a number of steps")
        yield Note(
            "step_mode_lost", f"The length of the run can no longer be given by {option}.", finding.line
        )


def _is_constant(roles: Roles) -> bool:
    """Whether the warm-up follows neither an option of its own nor the length of the run."""
    inputs = [each for key, each in roles.settings.items() if key in roles.warmup_sources]
    own = any(not each.is_variable and each != roles.accumulation for each in inputs)
    return not own and not roles.warms_up_by_share


def _warms_up(roles: Roles, judgement: Judgement) -> bool:
    """A run's own warm-up says so only if it is a literal: a share rounds to 0, and a variable is varied."""
    if not _is_constant(roles):
        return True
    return bool(roles.warmup.default if roles.warmup else judgement.deciding.scheduler.warmup)
