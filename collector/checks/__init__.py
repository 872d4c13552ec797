"""Checks: source text in, verdict out. Each package here is a kind, imported when a definition names it."""

import importlib
import pkgutil
from functools import cache

from collector.checks.protocol import Check, Kind, Version
from collector.errors import InputError
from collector.records.definition import CheckSettings
from collector.text import shorten, suggestion

__all__ = ["DEFAULT_CHECK", "Check", "Kind", "Version", "build_check", "kind_of"]

DEFAULT_CHECK = CheckSettings(kind="scheduler")
"""What a command checks when it is given no tracker."""


def kind_of(settings: CheckSettings) -> Kind:
    """The kind's wording and abilities. This loads no parser."""
    return _named(settings.kind)


def build_check(settings: CheckSettings) -> Check:
    """The check that a definition's `[check]` table describes. A mistake there is an `InputError`."""
    return kind_of(settings).build(settings)


@cache
def _named(name: str) -> Kind:
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]
    if name not in names:
        hint = suggestion(name.lower(), names) or f" Choose from: {', '.join(names)}."
        raise InputError(f"`check.kind` cannot be {shorten(name, 50)!r}.{hint}")
    kind: Kind = importlib.import_module(f"{__name__}.{name}.kind").KIND
    return kind
