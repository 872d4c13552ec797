"""Turns the ISSUE argument into a tracker and its definition."""

from collector.definition.targets import (
    Target,
    bundled_definition,
    default_ref,
    load_check,
    load_definition,
    resolve_target,
)

__all__ = ["Target", "bundled_definition", "default_ref", "load_check", "load_definition", "resolve_target"]
