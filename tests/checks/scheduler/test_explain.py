"""`partof explain`, driven as a user drives it."""

import json
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from collector.checks.scheduler import schedules
from collector.cli import cli, explain
from tests.support.training import SHAPES, UNSHARDED, edit, part, script

NUMBERS = (
    "scheduler_total",
    "scheduler_warmup",
    "scheduler_steps_taken",
    "optimizer_steps",
    "final_lr_fraction",
)


def run(*arguments):
    return CliRunner().invoke(cli, ["explain", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def explained(tmp_path):
    def as_json(source, options=""):
        (tmp_path / "train.py").write_text(source)
        result = run(tmp_path / "train.py", "--json", *options.split())
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return as_json


@pytest.fixture
def repo(tmp_path):
    """An old script at HEAD, fixed in the working tree."""
    file = tmp_path / "examples/train.py"
    file.parent.mkdir()
    file.write_text(SHAPES["unsharded_x_accumulation"][1])
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "a"],
    ):
        subprocess.run(["git", "-C", tmp_path, *command], check=True, capture_output=True)
    file.write_text(script())
    return tmp_path


@pytest.mark.parametrize(
    ("shape", "processes", "expected"),
    [
        ("unprepared_unsharded", 1, [48, 4, 48, 24, 0]),
        ("unprepared_unsharded", 2, [48, 4, 24, 12, 0.5455]),
        ("unprepared_sharded", 2, [24, 4, 24, 12, 0]),
    ],
)
def test_it_reproduces_the_run_measured_for_an_unprepared_scheduler(explained, shape, processes, expected):
    options = "--samples 24 --batch-size 1 --epochs 2 --accumulation 2 --schedule linear --warmup 2"
    found = explained(SHAPES[shape][1], f"{options} --processes {processes}")
    assert [found[name] for name in NUMBERS] == pytest.approx(expected, abs=1e-4)


def test_it_gives_the_rate_after_each_step(explained):
    found = explained(script(), "--samples 8 --processes 2 --epochs 1 --schedule linear --warmup 2")
    assert (found["scheduler_total"], found["scheduler_warmup"], found["lr_fractions"]) == (
        8,
        4,
        [0.5, 1, 0.5, 0],
    )


@pytest.mark.parametrize("shape", [name for name, (verdict, _) in SHAPES.items() if verdict == "old"])
def test_the_settings_that_it_chooses_expose_the_fault(explained, shape):
    found = explained(SHAPES[shape][1], "--processes 2")
    assert found["settings"]["schedule"] == "linear"
    assert "crashes" in (found["problem"] or "") or found["scheduler_total"] != found["scheduler_steps_taken"]


def test_without_settings_it_shows_the_run_of_the_reason(explained):
    found = explained(SHAPES["unsharded_x_accumulation"][1])
    assert f"for {found['scheduler_total']} steps, takes {found['scheduler_steps_taken']}." in found["reason"]


def test_a_crash_names_the_missing_option_and_one_line(explained):
    model = part("model") + "\nn = stages(args.max_train_steps)"
    found = explained(script(above="def stages(steps):\n    return steps // 4", model=model))
    cause = found["problem"].removeprefix("It crashes: ")
    assert "needs --max_train_steps" in cause and found["reason"].endswith(cause)


def test_the_manuals_example_is_what_it_prints(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs/check.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    Path("train.py").write_text(manual.split("```python\n")[1].split("```")[0])
    assert f"$ partof explain train.py\n{run('train.py').stdout}```" in manual


def test_the_printed_settings_repeat_the_run(tmp_path):
    file = tmp_path / "train.py"
    file.write_text(SHAPES["unsharded_bare"][1])
    first = run(file).stdout
    assert all(
        title in first for title in ("train.py: old", "Deciding lines", "Planned total", "Fix", "step_mode")
    )
    assert run(file, *first.split("Settings\n")[1].split("\n")[0].split()).stdout == first


@pytest.mark.parametrize(
    "source", [SHAPES["sharded_not_passed"][1], script(scale="scale = guess()"), "x = 1"]
)
def test_numbers_are_null_when_the_script_crashes_or_cannot_be_followed(explained, source):
    found = explained(source)
    assert [found[name] for name in (*NUMBERS, "lr_fractions")] == [None] * 6


def test_a_constant_schedule_runs_without_a_total(explained):
    found = explained(SHAPES["total_before_default"][1], "--schedule constant")
    assert found["scheduler_total"] is None and set(found["lr_fractions"]) == {1}


def test_piecewise_rules_are_counted_in_scheduler_steps(explained):
    options = "--samples 8 --epochs 1 --schedule piecewise_constant"
    assert explained(script(), f"{options} --step-rules 1:4,0.5:8,0.1")["lr_fractions"] == [1, 0.5, 0.5, 0.1]
    assert "--step-rules" in explained(script(), options)["problem"]


def test_polynomial_ends_at_a_fraction_that_depends_on_the_scripts_rate(explained):
    assert explained(script(), "--schedule polynomial")["final_lr_fraction"] == pytest.approx(1e-7 / 0.001)


def test_a_setting_that_the_script_lacks_is_reported(tmp_path):
    (tmp_path / "train.py").write_text(SHAPES["steps_only_x_processes"][1])
    assert "no setting for --epochs" in run(tmp_path / "train.py", "--epochs", 3).stdout


def test_the_table_shows_before_and_after_for_one_and_two_processes(repo):
    options = ["--base", "HEAD", "--samples", "8", "--epochs", "1", "--accumulation", "1"]
    table = run(repo / "examples/train.py", *options).stdout
    assert "`examples/train.py`: **old** at `HEAD`, **fixed** now" in table
    assert "| Before | 2 | 8 | 2 | 8 | 4 | 0 | 1, 0.67, 0.33, 0 |" in table
    assert "| After | 2 | 8 | 4 | 8 | 4 | 0 | 0.5, 1, 0.5, 0 |" in table
    assert table.count("| 1 | 8 | 2 | 8 | 8 | 0 |") == 2


def test_both_versions_run_under_the_settings_that_expose_the_earlier_one(repo):
    found = json.loads(run("examples/train.py", "--repo", repo, "--base", "HEAD", "--json").stdout)
    before, after = found["before"][1], found["after"][1]
    assert (found["verdict"], before["settings"]) == ("fixed", after["settings"])
    assert before["scheduler_total"] != before["scheduler_steps_taken"]


def test_a_moved_script_is_compared_with_its_old_self_and_a_new_one_with_nothing(repo):
    (repo / "examples/new.py").write_text(script())
    result = run(repo / "examples/new.py", "--base", "HEAD")
    assert result.exit_code == 2 and "Leave out --base" in result.stderr
    (repo / "examples/train.py").unlink()
    assert "**old** at `HEAD`, **fixed** now" in run(repo / "examples/new.py", "--base", "HEAD").stdout


def test_a_revision_is_read_from_the_repository(repo):
    assert (
        json.loads(run("examples/train.py", "--repo", repo, "--ref", "HEAD", "--json").stdout)["verdict"]
        == "old"
    )


def test_source_cannot_drive_the_terminal(tmp_path):
    (tmp_path / "train.py").write_text(
        edit(script(size=UNSHARDED), "scheduler.step()", "scheduler.step()  # \x1b[2J\u202e")
    )
    result = CliRunner().invoke(cli, ["explain", str(tmp_path / "train.py")], color=True)
    assert "scheduler.step()" in result.stdout and not {"\x1b", "\u202e"} & set(result.stdout)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("missing.py", "There is no file missing.py"),
        ("examples", "is a folder"),
        ("examples/train.py --processes 0", "--processes"),
        ("examples/train.py --schedule sine", "cosine"),
        ("examples/train.py --step-rules nonsense", "--step-rules must be"),
        ("examples/train.py --learning-rate nan", "--learning-rate must be"),
        ("examples/train.py --base nowhere", "nowhere"),
    ],
)
def test_a_mistake_in_the_call_exits_with_2(repo, monkeypatch, arguments, words):
    monkeypatch.chdir(repo)
    result = run(*arguments.split())
    assert result.exit_code == 2 and words in result.stderr


def test_the_command_offers_every_schedule():
    assert (*schedules.SCHEDULES, schedules.PIECEWISE) == explain.SCHEDULES
