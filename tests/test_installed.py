"""The distribution declares what it imports, and works when it is installed outside the checkout."""

import ast
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.browser import chromium, running_page, visit

ROOT = Path(__file__).parents[1]
PACKAGES = {"collector", "dashboard"}


def run(*arguments):
    done = subprocess.run([sys.executable, "-m", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The project as it is now, with a database lying in data/."""
    folder = tmp_path_factory.mktemp("source")
    for name in (*PACKAGES, "data"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    (folder / "data/partof.db").write_text("x")
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    """Built from the source distribution."""
    folder = tmp_path_factory.mktemp("dist")
    run("build", "--no-isolation", "--outdir", folder, source)
    return next(folder.glob("*.whl"))


def test_the_dependencies_are_exactly_what_the_code_imports():
    modules = set()
    for file in (file for package in PACKAGES for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    outside = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - PACKAGES
    providers = packages_distributions()
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    # One with a marker only steers the version of another's dependency.
    direct = {canonicalize_name(one.name) for one in map(Requirement, declared) if not one.marker}
    assert {canonicalize_name(providers[module][0]) for module in outside} == direct


def test_the_wheel_holds_every_file_of_the_two_packages_and_the_snapshot_but_no_database(source, wheel):
    files = (file for package in PACKAGES for file in (source / package).rglob("*") if file.is_file())
    bundled = {"collector/data/diffusers-8384.json", "collector/data/diffusers-8384.toml"}
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info" not in name}
    assert names == {file.relative_to(source).as_posix() for file in files} | bundled


@pytest.mark.browser
def test_an_installed_partof_opens_on_the_snapshot_when_github_is_unreachable(wheel, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, symlinks=sys.platform != "win32")
    paths = {name: Path(path) for name, path in sysconfig.get_paths("venv", {"base": home}).items()}
    python, partof = (
        paths["scripts"] / (name + sysconfig.get_config_var("EXE")) for name in ("python", "partof")
    )
    run("pip", "--python", python, "install", "--no-deps", "--no-compile", "--no-index", wheel)
    # It borrows the dependencies. A folder that is added this way does not bring the checkout with it.
    (paths["purelib"] / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (tmp_path / "dashboard.py").write_text("raise SystemExit('a file in the current folder was run')")
    db = tmp_path / "partof.db"
    with (
        chromium() as browser,
        running_page("--db", db, command=[partof], cwd=tmp_path) as server,
        visit(browser, server.url) as page,
    ):
        text = page.inner_text("body")
    for expected in ("2026-08-23", "reconstructed", "partial", "still"):
        assert expected in text
    assert not db.exists()
