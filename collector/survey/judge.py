"""Applies a check to blobs, each of them once."""

from collections.abc import Iterable, Iterator, MutableMapping

from collector.checks import Check
from collector.progress import Progress, counted
from collector.records.code import Finding, Verdict
from collector.repo import MAX_BLOB_BYTES, Repository
from collector.workers import each

TOO_LARGE = Finding(
    verdict=Verdict.UNKNOWN, reason=f"It is too large to read: over {MAX_BLOB_BYTES >> 20} MiB."
)
NOT_HELD = Finding(
    verdict=Verdict.UNKNOWN, reason="The partial clone that was given lacks this file's content."
)
UNCOVERED = Finding(
    verdict=Verdict.NOT_APPLICABLE, reason="It is not among the files that the check covers.", relevant=False
)

Versions = Iterable[tuple[str, str | None]]
"""Paths with their blobs. The path decides which parts of the check apply."""


class Judge:
    def __init__(
        self, repository: Repository, check: Check, findings: MutableMapping[str, Finding], progress: Progress
    ) -> None:
        self.repository, self.check, self.progress = repository, check, progress
        self._findings = findings

    def learn(self, versions: Versions, noun: str = "file") -> None:
        """Judge those that have no finding yet. Ask for many at once: they make one download."""
        due = self._due(versions)
        total = sum(map(len, due.values()))
        for key, finding in counted(self._judged(due), "Checking", total, noun, self.progress):
            self._findings[key] = finding

    def obtain(self, versions: Versions) -> None:
        """Download now what `learn` will be asked for in small portions."""
        self.repository.obtain({blob for blobs in self._due(versions).values() for blob in blobs})

    def knows(self, path: str, blob: str) -> bool:
        return self.finding(path, blob) is not NOT_HELD

    def finding(self, path: str, blob: str) -> Finding:
        """What `learn` found. A blob that could not be obtained is `unknown`, and is not cached."""
        part = self.check.for_file(path)
        return self._findings.get(self._key(part, blob), NOT_HELD) if part else UNCOVERED

    def _key(self, part: Check, blob: str) -> str:
        return blob if part is self.check else f"{blob}:{part.id}"

    def _due(self, versions: Versions) -> dict[Check, dict[str, str]]:
        """For each part of the check, the cache's key by the blob."""
        due: dict[Check, dict[str, str]] = {}
        for path, blob in versions:
            part = self.check.for_file(path)
            if blob and part and (key := self._key(part, blob)) not in self._findings:
                due.setdefault(part, {})[blob] = key
        return due

    def _judged(self, due: dict[Check, dict[str, str]]) -> Iterator[tuple[str, Finding]]:
        for part, keys in due.items():
            yield from each(part.judge, self._readable(keys))

    def _readable(self, keys: dict[str, str]) -> Iterator[tuple[str, bytes]]:
        for blob, source in self.repository.read(keys):
            if source is None:
                self._findings[keys[blob]] = TOO_LARGE
            else:
                yield keys[blob], source
