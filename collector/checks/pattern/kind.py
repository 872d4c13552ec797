"""The pattern check's entry in the registry of kinds."""

from collector.checks.pattern.growth import added_matches
from collector.checks.pattern.rules import settle
from collector.checks.protocol import Check, Kind
from collector.records.definition import CheckSettings


def _build(settings: CheckSettings) -> Check:
    from collector.checks.pattern.check import PatternCheck

    return PatternCheck.of(settings)


KIND = Kind(build=_build, settle=settle, worse=added_matches, counts_matches=True)
