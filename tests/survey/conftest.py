import pytest

from tests.support.repos import Repo
from tests.support.surveys import Surveyor, script


@pytest.fixture
def repo(tmp_path):
    """Two old files and one that never was, a month before the tracker opens."""
    repo = Repo(tmp_path / "widgets")
    files = {"src/a.py": script("a"), "src/b.py": script("b"), "src/plain.py": script("plain", "pass")}
    repo.commit(files, on="2024-05-01")
    repo.now = repo.now.replace(month=7)
    return repo


@pytest.fixture
def survey(repo, tmp_path):
    return Surveyor(repo.url, tmp_path / "cache")
