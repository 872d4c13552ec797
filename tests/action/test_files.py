"""What the workflow, the action and the hosted page's requirements promise without being run."""

import re
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
WORKFLOW = yaml.safe_load((ROOT / ".github/workflows/refresh.yml").read_text())
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@pytest.mark.parametrize(
    "steps", [WORKFLOW["jobs"]["refresh"]["steps"], ACTION["runs"]["steps"]], ids=["workflow", "action"]
)
def test_actions_are_pinned_by_commit_and_no_expression_reaches_a_shell(steps):
    assert all(re.fullmatch(r"[\w/-]+@[0-9a-f]{40}", step["uses"]) for step in steps if "uses" in step)
    assert not any("${{" in step.get("run", "") for step in steps)


def test_the_workflow_runs_alone_on_a_schedule_with_the_least_permissions():
    triggers = WORKFLOW[True]  # YAML 1.1 reads `on` as true
    job = WORKFLOW["jobs"]["refresh"]
    assert (set(triggers), triggers["schedule"][0]["cron"].split()[1]) == (
        {"schedule", "workflow_dispatch"},
        "*/6",
    )
    assert (WORKFLOW["permissions"], job["permissions"]) == ({}, {"contents": "write"})
    assert WORKFLOW["concurrency"]["cancel-in-progress"] is False
    assert job["steps"][0]["with"]["persist-credentials"] is False


def test_the_documented_use_of_the_action_is_ten_lines_with_real_inputs():
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/deployment.md").read_text("utf-8"), re.DOTALL)[1]
    (step,) = yaml.safe_load(example)["jobs"]["partof"]["steps"]
    assert len(example.splitlines()) <= 10
    assert set(step["with"]) == {name for name, one in ACTION["inputs"].items() if one.get("required")}


def test_every_dependency_is_pinned_to_a_version_that_the_project_accepts():
    lines = (ROOT / "action/constraints.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    pins = {canonicalize_name(name): version for name, version in pins.items()}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    for needed in map(
        Requirement, [*project["project"]["dependencies"], *project["build-system"]["requires"]]
    ):
        if not needed.marker or needed.marker.evaluate({"sys_platform": "linux"}):
            assert pins[canonicalize_name(needed.name)] in needed.specifier


def test_community_cloud_finds_the_requirements_before_any_other_file():
    found = [
        name for name in ("uv.lock", "Pipfile", "environment.yml") if (ROOT / "dashboard" / name).exists()
    ]
    constraints = re.search(r"^--constraint (.*)", (ROOT / "dashboard/requirements.txt").read_text(), re.M)[1]
    assert (found, (ROOT / "dashboard" / constraints).is_file()) == ([], True)
