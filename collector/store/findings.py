"""The cache of findings, saved as it grows, so that an interrupted refresh loses no checking."""

import time
from collections import UserDict
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path

from collector.records.code import Finding
from collector.store.load import load_findings
from collector.store.save import save_findings

SECONDS_BETWEEN_SAVES = 1.0
"""The most that a process which is killed outright can lose."""


@contextmanager
def kept_findings(path: Path, check_id: str | None) -> Iterator[MutableMapping[str, Finding]]:
    """What the check has said before, by blob id. Whatever is added is saved, however the block ends."""
    if check_id is None:
        yield {}
        return
    findings = _Findings(path, check_id)
    try:
        yield findings
    finally:
        findings.save()


class _Findings(UserDict[str, Finding]):
    def __init__(self, path: Path, check_id: str) -> None:
        self.data = load_findings(path, check_id)
        self._path, self._check_id = path, check_id
        self._unsaved: dict[str, Finding] = {}
        self._saved_at = time.monotonic()

    def __setitem__(self, blob: str, finding: Finding) -> None:
        self.data[blob] = self._unsaved[blob] = finding
        if time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        if self._unsaved:
            save_findings(self._path, self._check_id, self._unsaved)
        self._unsaved, self._saved_at = {}, time.monotonic()
