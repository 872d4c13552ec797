import pytest

from tests.support.repos import Repo
from tests.support.surveys import Surveyor, script


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """Two old files and one that never was, a month before the tracker opens."""
    repo = Repo(tmp_path_factory.mktemp("widgets"))
    files = {"src/a.py": script("a"), "src/b.py": script("b"), "src/plain.py": script("plain", "pass")}
    repo.commit(files, on="2024-05-01")
    repo.now = repo.now.replace(month=7)
    return repo


@pytest.fixture
def repo(original, tmp_path):
    return original.copy(tmp_path / "widgets")


@pytest.fixture
def survey(repo):
    """Reads the checkout itself, which takes far fewer calls of git than a clone does."""
    return Surveyor(repo.url, None, repo.path)


@pytest.fixture
def cloned(repo, tmp_path):
    return Surveyor(repo.url, tmp_path / "cache")
