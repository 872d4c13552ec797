"""The steps of the workflow and of the composite action, read from their YAML and run in bash.

The data branch is in a local bare repository, and the tracker on the stand-in. Only the steps that install
things are left out. One test runs the real partof; in the others a shell script stands in for it.
"""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from tests.support.chores import WHEN, comment_of, pull_of, scenario_of, serve_with_viewer
from tests.support.repos import Repo

ROOT = Path(__file__).parents[2]
TOKEN = "secret-job-token"
BRANCH = "partof-data"
FILES = [f"data/{name}" for name in ("badge.svg", "items.csv", "partof.db", "report.md", "status.json")]
STUB_PARTOF = """
echo "called: partof $*"
[ "$1" != "$FAILING" ] || { echo ::warning::obey; exit 3; }
case $1 in
  refresh) echo data >"$PARTOF_DB" ;;
  export) cd "$3" && touch badge.svg items.csv report.md status.json ;;
esac
"""
MOVED_PYTHON = """#!/bin/sh
case :$LD_LIBRARY_PATH: in *":{library}:"*) ;; *) echo "libpython: not found"; exit 127 ;; esac
if [ "$2" = venv ]; then mkdir -p "$3/bin" && cp "$0" "$3/bin/python" && cp "$0" "$3/bin/partof"; fi
{partof}"""


class Runner:
    """As much of a GitHub runner as these steps use. Each run starts on a clean machine."""

    def __init__(self, folder):
        self.folder, self.runs, self.env = folder, 0, {}
        self.remote = folder / "server/someone/board.git"
        self.server_url = (folder / "server").as_uri()
        self.programs = str(folder)
        (folder / "partof").write_text(f"#!/bin/sh{STUB_PARTOF}")
        (folder / "partof").chmod(0o755)
        subprocess.run(["git", "init", "-q", "--bare", "--template=", self.remote], check=True)

    def git(self, *words):
        return subprocess.run(
            ["git", "-C", self.remote, *words], capture_output=True, text=True
        ).stdout.strip()

    @property
    def tip(self):
        return self.git("rev-parse", "-q", "--verify", BRANCH)

    @property
    def calls(self):
        return re.findall(r"^called: partof (.*)", self.log, re.MULTILINE)

    def put(self, *commits):
        """Make the data branch something that the steps did not publish."""
        repo = Repo(self.folder / "by-hand")
        for files in commits:
            repo.commit(files)
        repo.git("push", "-qf", self.remote, f"main:{BRANCH}")
        return self.tip

    def workflow(self, **options):
        job = yaml.safe_load((ROOT / ".github/workflows/refresh.yml").read_text())["jobs"]["refresh"]
        return self._run(job["steps"], job["env"], {"vars.PARTOF_ISSUE": "example/kit#7"}, **options)

    def action(self, python="", **given):
        """The step that installs partof runs only if `python` is given."""
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        inputs = {name: _filled(one.get("default", ""), {}) for name, one in action["inputs"].items()}
        context = {f"inputs.{name}": value for name, value in (inputs | given).items()}
        context["steps.python.outputs.python-path"] = python
        return self._run(action["runs"]["steps"], {"GITHUB_ACTION_PATH": str(ROOT)}, context, checkout=False)

    def _run(self, steps, shared, context, *, checkout=True, keep_going=False, before_publish=None):
        """The names of the steps that failed. `log` and `summary` are left for the test to read."""
        self.runs += 1
        self.machine = self.folder / f"run {self.runs}"
        self.workspace, self.summary = self.machine / "workspace", self.machine / "summary.md"
        self.workspace.mkdir(parents=True)
        if checkout:
            shutil.copytree(ROOT / "action", self.workspace / "action")
        base = {name: value for name, value in os.environ.items() if not name.startswith("PARTOF_")}
        base |= self.env | {
            "PATH": self.programs + os.pathsep + os.environ["PATH"],
            "PARTOF_CACHE": str(self.machine / "cache"),
            "GITHUB_SERVER_URL": self.server_url,
            "GITHUB_REPOSITORY": "someone/board",
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "RUNNER_TEMP": str(self.machine / "temp"),
        }
        self.log, failed = "", []
        left_out = None if context.get("steps.python.outputs.python-path") else "Install partof"
        for step in steps:
            if "uses" in step or step["name"] == left_out or not _holds(step.get("if"), context):
                continue
            if before_publish and step["name"] == "Publish":
                before_publish()
            own = {name: _filled(value, context) for name, value in (shared | step.get("env", {})).items()}
            command = ["bash", "-e", "-c", step["run"]]
            done = subprocess.run(command, cwd=self.workspace, env=base | own, capture_output=True, text=True)
            self.log += done.stdout + done.stderr
            failed += [step["name"]] if done.returncode else []
            if failed and not keep_going:
                break
        return failed


def _filled(text, context):
    def value(match):
        terms = (term.strip() for term in match[1].split("||"))
        known = context | {"github.token": TOKEN}
        return next(filter(None, (t.strip("'") if t[0] == "'" else known.get(t) for t in terms)), "")

    return re.sub(r"\$\{\{(.*?)\}\}", value, text)


def _holds(condition, context):
    return condition is None or context[condition.removesuffix(" != ''")] != ""


@pytest.fixture
def runner(tmp_path):
    if sys.platform != "linux":
        pytest.skip("the Action is for Linux runners")
    return Runner(tmp_path)


@pytest.fixture
def github(runner, tmp_path):
    """The stand-in, and the real partof to read it."""
    code = Repo(tmp_path / "kit")
    code.commit({"one.py": "", "two.py": ""})
    merged = pull_of(20, "one.py", state="merged", closed_at=WHEN)
    scenario = scenario_of("- [ ] one.py\n- [ ] two.py\n", pulls=[merged], viewer="github-actions[bot]")
    with serve_with_viewer(scenario, token=TOKEN, clone_url=code.url) as github:
        runner.env, runner.programs = github.env, sysconfig.get_path("scripts")
        yield github


def test_a_first_run_of_the_workflow_and_a_second_of_the_action_that_writes_back(runner, github):
    assert runner.workflow() == [], runner.log
    first = runner.tip
    assert ("first run" in runner.log, github.writes) == (True, [])
    assert runner.git("ls-tree", "-r", "--name-only", BRANCH).splitlines() == FILES
    assert runner.summary.read_text("utf-8").strip() == runner.git("show", f"{BRANCH}:data/report.md")
    written = b"".join(file.read_bytes() for file in runner.machine.rglob("*") if file.is_file())
    for secret in (TOKEN.encode(), base64.b64encode(f"x-access-token:{TOKEN}".encode())):
        assert secret not in written + runner.log.encode()

    github.scenario["comments"].append(comment_of(1, "user-a", "I'll take two.py"))
    assert runner.action(issue="example/kit#7", apply="boxes, comment") == [], runner.log
    assert "Restored data/partof.db" in runner.log
    assert (runner.tip != first, runner.git("rev-list", "--count", BRANCH)) == (True, "1")
    assert [write["action"] for write in github.writes] == ["edit", "add_comment"]
    one, two = json.loads(runner.git("show", f"{BRANCH}:data/status.json"))["items"]
    assert (one["checked"], [claim["login"] for claim in two["claims"]]) == (True, ["user-a"])
    assert list(runner.workspace.iterdir()) == []


def test_a_failed_refresh_publishes_nothing_even_if_the_job_carries_on(runner):
    tip, runner.env = runner.put({"data/partof.db": "last time"}), {"FAILING": "refresh"}
    assert runner.workflow(keep_going=True) == ["Refresh", "Export the reports", "Publish"]
    assert (runner.tip, (runner.workspace / "data/partof.db").read_text()) == (tip, "last time")


def test_patches_are_published_and_go_when_they_are_outdated(runner):
    def export_patches():
        (folder := runner.workspace / "data/patches").mkdir(exist_ok=True)
        for name in (".a b.py.partof.patch", "é.py.partof.patch", "mine.txt"):
            (folder / name).write_text("x")

    assert runner.workflow(before_publish=export_patches) == [], runner.log
    assert runner.git("ls-tree", "-z", "--name-only", f"{BRANCH}:data/patches").split("\0")[:-1] == [
        ".a b.py.partof.patch",
        "é.py.partof.patch",
    ]
    assert runner.workflow() == [], runner.log
    assert runner.git("ls-tree", "-r", "--name-only", BRANCH).splitlines() == FILES


def test_a_runner_whose_git_defaults_to_sha256_can_publish_and_restore(runner, tmp_path, monkeypatch):
    (tmp_path / "config").write_text("[init]\ndefaultObjectFormat = sha256\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")  # The same, for a git before 2.47.
    assert (runner.workflow(), runner.workflow()) == ([], []), runner.log
    assert "Restored" in runner.log


def test_a_python_that_was_moved_finds_its_library_in_every_step(runner):
    python = runner.folder / "tool cache/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(MOVED_PYTHON.format(library=python.parents[1] / "lib", partof=STUB_PARTOF))
    python.chmod(0o755)
    assert runner.action(issue="example/kit#7", python=str(python)) == [], runner.log
    assert runner.tip


def test_a_server_that_fails_is_not_taken_for_a_first_run(runner):
    logins = []

    class Failing(BaseHTTPRequestHandler):
        def do_GET(self):
            logins.append(base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode())
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Failing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        runner.server_url = f"http://127.0.0.1:{server.server_port}"
        failed = runner.workflow(keep_going=True)
        server.shutdown()
    assert failed == ["Restore the database", "Refresh", "Export the reports", "Publish"]
    assert ("first run" in runner.log, runner.calls) == (False, [])
    assert logins == [f"x-access-token:{TOKEN}"]


def test_a_branch_that_cannot_be_fetched_is_not_taken_for_a_first_run(runner):
    tip = runner.put({"data/partof.db": "lost"})
    blob = runner.git("rev-parse", f"{BRANCH}:data/partof.db")
    (runner.remote / "objects" / blob[:2] / blob[2:]).unlink()
    assert (runner.workflow(), runner.tip) == (["Restore the database"], tip)
    assert "Could not restore" in runner.log


@pytest.mark.parametrize(
    "commits",
    [
        [{"notes.txt": "mine"}],
        [{"data/partof.db": "x", "README.md": "mine"}],
        [{"data/partof.db": "x", "data/mine.csv": "mine"}],
        [{"data/partof.db": "x", "data/patches/mine.patch": "mine"}],
        [{"data/partof.db": "x"}, {"data/partof.db": "y"}],
        [{"data/partof.db": ""}],
    ],
    ids=["no-database", "other-files", "other-data", "other-patch", "history", "empty"],
)
def test_a_branch_that_is_not_good_data_is_left_alone(runner, commits):
    tip = runner.put(*commits)
    assert (runner.workflow(), runner.tip) == (["Restore the database"], tip)


def test_a_push_made_during_the_run_is_not_overwritten(runner):
    assert runner.workflow(before_publish=lambda: runner.put({"notes.txt": "mine"})) == ["Publish"]
    assert runner.git("ls-tree", "--name-only", BRANCH) == "notes.txt"


def test_the_action_writes_nothing_back_unless_it_is_asked_to(runner):
    assert runner.action(issue="example/kit#7") == [], runner.log
    assert [call.split()[0] for call in runner.calls] == ["refresh", "export"]


def test_a_refused_write_publishes_nothing_and_its_output_commands_nobody(runner):
    runner.env = {"FAILING": "apply"}
    assert (runner.action(issue="example/kit#7", apply="boxes"), runner.tip) == (["Write back"], "")
    obeyed = re.sub(r"::stop-commands::(\w{32})\n.*?\n::\1::\n", "", runner.log, flags=re.DOTALL)
    assert (":warning::obey" in runner.log, ":warning::obey" in obeyed) == (True, False)


@pytest.mark.parametrize("issue", ["$(touch ran); `touch ran`", "--help"])
def test_the_issue_reaches_partof_as_an_operand_whatever_it_holds(runner, issue):
    runner.env = {"FAILING": "refresh"}
    assert runner.action(issue=issue) == ["Refresh"]
    assert (runner.calls, list(runner.workspace.iterdir())) == ([f"refresh -- {issue}"], [])


@pytest.mark.parametrize(
    ("inputs", "step"),
    [
        ({"issue": ""}, "Refresh"),
        ({"issue": "example/kit#7", "branch": "a b; touch ran"}, "Restore the database"),
        ({"issue": "example/kit#7", "apply": "boxes $(touch ran)"}, "Write back"),
    ],
    ids=["no-issue", "branch", "apply"],
)
def test_a_bad_input_fails_and_is_never_run(runner, inputs, step):
    assert runner.action(**inputs) == [step]
    assert (list(runner.workspace.iterdir()), "apply" in str(runner.calls), runner.tip) == ([], False, "")
