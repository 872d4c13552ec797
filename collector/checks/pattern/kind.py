"""The pattern check's entry in the registry of kinds."""

from collector.checks.protocol import Check, Kind
from collector.records.definition import CheckSettings


def _build(settings: CheckSettings) -> Check:
    from collector.checks.pattern.check import PatternCheck

    return PatternCheck(settings)


KIND = Kind(build=_build, settle=lambda settings, _: settings, worse=lambda *_: (), counts_matches=True)
