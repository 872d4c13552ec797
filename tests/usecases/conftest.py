from pathlib import Path

import pytest

from tests.support.project import DEFINITION, project
from tests.support.standin import serve


@pytest.fixture(autouse=True)
def db(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PARTOF_DB", str(tmp_path / "partof.db"))
    monkeypatch.setenv("PARTOF_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GITHUB_TOKEN", "for-the-stand-in")
    Path("t.toml").write_text(DEFINITION)
    return tmp_path / "partof.db"


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return project(tmp_path_factory.mktemp("project"))


@pytest.fixture
def github(built, monkeypatch):
    repo, scenario = built
    with serve(scenario, clone_url=repo.url) as server:
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        yield server
