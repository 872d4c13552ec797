"""Decides by arithmetic whether a training script sizes its learning-rate schedule for the steps it takes.

`source` parses, `index` and `slice` find the statements that matter, `evaluator` follows them under
`models` of accelerate, `roles` finds the options to vary, and `judgement` and `notes` conclude.
The script is never run. Importing this package, or `schedules`, does not load the interpreter.
"""

from collector.checks.scheduler.check import SchedulerCheck

__all__ = ["SchedulerCheck"]
