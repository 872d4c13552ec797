from types import SimpleNamespace

import pytest

from collector.github import writer


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that the retries would have slept."""
    asked = []
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=asked.append))
    monkeypatch.setattr(writer, "PAUSE", 0)
    return asked
