"""The distribution works when it is installed outside the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.browser import chromium, running_page, visit
from tests.support.needs import lacking
from tests.support.repos import Repo

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the project as it is now, with a database lying in data/."""
    repo = Repo(tmp_path_factory.mktemp("source"))
    for name in ("collector", "dashboard", "data", "tests"):
        shutil.copytree(ROOT / name, repo.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    repo.commit(
        {name: (ROOT / name).read_bytes() for name in ("pyproject.toml", "README.md")}
        | {"data/partof.db": "x"}
    )
    return repo


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder)
    probe = [folder / "bin/pip", "download", "--no-deps", "--retries=0", "--timeout=10", "hatchling"]
    if subprocess.run(probe, cwd=folder, capture_output=True).returncode:
        lacking("the package index cannot be reached")
    yield folder
    shutil.rmtree(folder)  # Hundreds of megabytes, which pytest would keep for three runs.


@pytest.fixture(scope="module")
def wheel(source, venv, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, source.path)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_two_packages_and_no_database(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"collector", "dashboard"}
    assert sorted(name for name in names if "/data/" in name) == [
        "collector/data/diffusers-8384.json",
        "collector/data/diffusers-8384.toml",
    ]


@pytest.mark.parametrize("origin", ["wheel", "git URL"])
def test_an_installed_partof_opens_on_the_snapshot_when_github_is_unreachable(
    origin, wheel, source, venv, tmp_path
):
    with chromium() as browser:
        run(venv / "bin/pip", "uninstall", "-y", "partof")
        run(venv / "bin/pip", "install", "--no-compile", wheel if origin == "wheel" else f"git+{source.url}")
        site = next(venv.glob("lib/*/site-packages"))
        assert not any((site / name).exists() for name in ("data", "tests"))
        (tmp_path / "dashboard.py").write_text("raise SystemExit('a file in the current folder was run')")
        db = tmp_path / "partof.db"
        with (
            running_page("--db", db, command=[venv / "bin/partof"], cwd=tmp_path) as server,
            visit(browser, server.url) as page,
        ):
            text = page.inner_text("body")
    for expected in ("2026-08-23", "reconstructed", "partial", "still"):
        assert expected in text
    assert not db.exists()
