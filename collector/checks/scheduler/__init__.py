"""Decides by arithmetic whether a training script sizes its learning-rate schedule for the steps it takes.

Each package builds on those before it: `slicing` finds the statements that matter, `models` imitates the
libraries, `interpreter` follows the statements, `verdict` concludes, and `explain` shows the arithmetic.
The script is never run. Importing this package, or `schedules`, loads none of them.
"""

from collector.checks.scheduler.check import SchedulerCheck

__all__ = ["SchedulerCheck"]
