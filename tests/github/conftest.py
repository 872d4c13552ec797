import pytest

from collector.github import retry


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that the readers would have slept."""
    asked = []
    monkeypatch.setattr(retry, "sleep", asked.append)
    return asked
