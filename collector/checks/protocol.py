"""What every check offers."""

from typing import Protocol

from collector.records.code import Finding, Run


class Check(Protocol):
    """Source in, finding out. A check never runs the source, never sees its path, and never raises."""

    @property
    def id(self) -> str:
        """Its name, version and settings. Findings are cached by this and the blob id."""

    def judge(self, source: bytes) -> Finding: ...

    def runs(self, source: bytes) -> tuple[Run, ...]:
        """What the page needs to plot this file; empty when there is nothing to plot."""
