"""Writes the patch that mends a script's schedule, from what the check knows about the script.

`site` and `terms` find the scheduler's arguments and the script's own names, `arithmetic` proposes totals
and warm-ups, `sizing` writes one of each, and `proof` accepts or rejects the result.
"""

from collector.checks.scheduler.repair.attempts import repair

__all__ = ["repair"]
