"""Checks: source text in, verdict out. Each is imported only when a definition asks for it."""

from collector.checks.protocol import Check
from collector.errors import InputError
from collector.records.definition import CheckSettings

__all__ = ["Check", "build_check"]


def build_check(settings: CheckSettings) -> Check:
    """The check that a definition's `[check]` table describes. A mistake there is an `InputError`."""
    if settings.kind == "scheduler":
        for key in ("pattern", "regex"):
            if getattr(settings, key) is not None:
                raise InputError(
                    f'check.{key}: the scheduler check takes none. Remove it, or set kind = "pattern".'
                )
        from collector.checks.scheduler import SchedulerCheck

        return SchedulerCheck()
    from collector.checks.pattern import PatternCheck

    return PatternCheck(settings)
