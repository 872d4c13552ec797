"""The scheduler check as the rest of the collector sees it."""

from collector.checks.protocol import Check
from collector.records.code import Finding, Repair, Run

VERSION = 6
"""Raise it with any change that can alter a finding or a patch: stored ones are reused until then."""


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
        from collector.checks.scheduler.verdict.examination import examine

        return repair(source, examine(source))

    def study(self, source: bytes) -> tuple[tuple[Run, ...], Repair]:
        from collector.checks.scheduler.explain.simulation import plotted_runs
        from collector.checks.scheduler.repair import repair
        from collector.checks.scheduler.verdict.examination import examine

        examination = examine(source)
        mended = repair(source, examination)  # First, so that it is the patch that `partof fix` gives.
        runs = plotted_runs(examination)
        if examination.script:
            examination.script.program.index.release()
        return runs, mended

    def describe(self, path: str, before: bytes, after: bytes, base: str) -> dict[str, str]:
        from collector.checks.scheduler.repair.description import describe

        return describe(path, before, after, base)
