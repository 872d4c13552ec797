"""The scheduler check's entry in the registry of kinds."""

from collector.checks.protocol import Check, Kind, ReadFile, Version
from collector.checks.scheduler import SchedulerCheck
from collector.errors import InputError
from collector.records.code import Note
from collector.records.definition import CheckSettings


def _build(_settings: CheckSettings) -> Check:
    return SchedulerCheck()


def _settle(settings: CheckSettings, _read: ReadFile) -> CheckSettings:
    for key in ("pattern", "regex", "rewrite", "rules"):
        if getattr(settings, key):
            raise InputError(f'`check.{key}` belongs to the pattern check. Set `kind = "pattern"`.')
    return settings


def _worse(before: Version, after: Version) -> tuple[Note, ...]:
    from collector.checks.scheduler.verdict.losses import losses

    return losses(before, after)


KIND = Kind(
    build=_build,
    settle=_settle,
    worse=_worse,
    noun="script",
    plots=True,
    explains=True,
    unpacks=(".ipynb",),
    # The right factor differs between scripts, so the reference's formula may be wrong for this one.
    follow="Lay the fix out as #{reference} does, but use this script's own arithmetic.",
)
