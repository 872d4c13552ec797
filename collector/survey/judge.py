"""Applies a check to blobs, each of them once."""

import time
from collections.abc import Iterable, Iterator, MutableMapping

from collector.checks import Check
from collector.progress import Progress
from collector.records.code import Finding, Verdict
from collector.repo import MAX_BLOB_BYTES, Repository
from collector.text import count
from collector.workers import each

TOO_LARGE = Finding(
    verdict=Verdict.UNKNOWN, reason=f"It is too large to read: over {MAX_BLOB_BYTES >> 20} MiB."
)
NOT_HELD = Finding(
    verdict=Verdict.UNKNOWN, reason="The partial clone that was given lacks this file's content."
)

_WORTH_ANNOUNCING = 50
_SECONDS_BETWEEN_REPORTS = 10.0


class Judge:
    def __init__(
        self, repository: Repository, check: Check, findings: MutableMapping[str, Finding], progress: Progress
    ) -> None:
        self.repository, self.check, self.progress = repository, check, progress
        self._findings = findings

    def learn(self, blobs: Iterable[str | None], noun: str = "file") -> None:
        """Judge those of `blobs` that have no finding yet. Ask for many at once: they make one download."""
        due = self.unjudged(blobs)
        if len(due) >= _WORTH_ANNOUNCING:
            self.progress(f"Checking {count(len(due), noun)}")
        reported = time.monotonic()
        for done, (blob, finding) in enumerate(each(self.check.judge, self._readable(due)), 1):
            self._findings[blob] = finding
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                self.progress(f"Checked {done:,} of {count(len(due), noun)}")
                reported = time.monotonic()

    def _readable(self, blobs: list[str]) -> Iterator[tuple[str, bytes]]:
        for blob, source in self.repository.read(blobs):
            if source is None:
                self._findings[blob] = TOO_LARGE
            else:
                yield blob, source

    def unjudged(self, blobs: Iterable[str | None]) -> list[str]:
        return [blob for blob in dict.fromkeys(blobs) if blob and blob not in self._findings]

    def knows(self, blob: str) -> bool:
        return blob in self._findings

    def finding(self, blob: str) -> Finding:
        """What `learn` found. A blob that could not be obtained is `unknown`, and is not cached."""
        return self._findings.get(blob, NOT_HELD)
