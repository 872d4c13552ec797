"""When small runs prove nothing, so that the verdict must be `unknown`."""

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.models.inputs import Origin
from collector.checks.scheduler.models.observations import Scheduler
from collector.checks.scheduler.models.values import LENGTH
from collector.checks.scheduler.slicing.factories import is_given
from collector.checks.scheduler.verdict.roles import Script


def require_known_inputs(script: Script, scheduler: Scheduler, *, any_size: bool) -> None:
    """The grid says nothing about a total that depends on what the grid does not vary.

    With `any_size`, the verdict is known not to depend on how much data there is.
    """
    roles = script.roles
    taken = roles.taken() | roles.accumulation_sources
    if scheduler.includes_warmup:
        taken |= roles.warmup_sources
    for key, setting in roles.settings.items():
        guessed = key in roles.pinned or not setting.is_variable
        is_count = setting.counts and not isinstance(setting.default, float)
        if key in roles.total_sources and key not in taken and is_count and guessed:
            why = f"the total depends on {setting.name or 'a setting'}, which does not set the run's length"
            if (
                (length := roles.epochs or roles.steps)
                and length.name
                and length.key not in roles.total_sources
            ):
                why += f" ({length.name} does), so the schedule fits only if the two are chosen to match"
            raise CannotFollow(scheduler.line, why)
    measured = LENGTH in roles.total_sources or (roles.samples and roles.samples.key in roles.total_sources)
    ignores_epochs = roles.epochs and roles.epochs.key not in roles.total_sources
    if not (any_size or measured or ignores_epochs):
        raise CannotFollow(
            scheduler.line,
            "the total does not come from a `len`, so it assumes a size for the data, which may be right",
        )


def require_no_epochs(script: Script) -> None:
    """That no setting for the epochs was found is not enough to say that there is none."""
    roles, line = script.roles, script.program.line
    if roles.unproven:
        raise roles.unproven
    # Code elsewhere may have computed it from epochs; a file or a command line cannot have.
    steps = roles.steps
    if steps and steps.origin is Origin.OUTSIDE and not is_given(script.program.index, steps.key):
        raise CannotFollow(line, "the number of steps comes from outside the file")
    taken = roles.taken()
    for key, setting in roles.settings.items():
        unread = key[0] == "option" and key[1] not in roles.fields_read
        if setting.counts and key not in taken and (unread or any(key in b for b in roles.epoch_bounds)):
            raise CannotFollow(
                line, f"{setting.name} may set the length of the run in a way that was not found"
            )
