"""The scheduler check as the rest of the collector sees it."""

from collector.checks.protocol import Check
from collector.records.code import Finding, Repair, Run

VERSION = 4
"""Raise it with any change that can alter a finding: stored findings are reused until it changes."""


class SchedulerCheck(Check):
    """The interpreter is imported on first use, since a refresh often has nothing to judge."""

    @property
    def id(self) -> str:
        return f"scheduler/{VERSION}"

    def reads(self, path: str) -> bool:
        return path.endswith((".py", ".ipynb"))

    def judge(self, source: bytes) -> Finding:
        from collector.checks.scheduler.verdict.examination import examine

        finding, script, _ = examine(source)
        if script:
            script.program.index.release()
        return finding

    def lines(self, source: bytes) -> list[str]:
        from collector.checks.scheduler.slicing.source import code_lines

        return code_lines(source)

    def runs(self, source: bytes) -> tuple[Run, ...]:
        from collector.checks.scheduler.explain.simulation import plotted_runs
        from collector.checks.scheduler.verdict.examination import examine

        return plotted_runs(examine(source))

    def repair(self, source: bytes) -> Repair:
        from collector.checks.scheduler.repair import repair

        return repair(source)

    def describe(self, path: str, before: bytes, after: bytes, base: str) -> dict[str, str]:
        from collector.checks.scheduler.repair.description import describe

        return describe(path, before, after, base)
