"""What a finding says besides its verdict, and the runs that the page plots."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import pytest

from collector.checks.scheduler import SchedulerCheck
from collector.checks.scheduler.schedules import SCHEDULES, curves, rate
from tests.support.training import BY_ACCUMULATION, SHAPES, UNPREPARED, UNSHARDED, edit, part, script

ROOT = Path(__file__).parents[3]
DEFAULT_STEPS = ('"--max_train_steps", type=int, default=None', '"--max_train_steps", type=int, default=5000')


def judge(source):
    return SchedulerCheck().judge(source.encode())


def warning(compared):
    lines = f"total = steps * scale\nif total != {compared}:\n    print('The loader has another length.')"
    return script(resize=f"{part('resize')}\n{lines}")


NOTED = {
    "nothing": (script(), set(), False),
    "a stale warning": (warning("args.max_train_steps"), {"stale_warning_check"}, False),
    "a sound warning": (warning("args.max_train_steps * accelerator.num_processes"), set(), False),
    "a bare warm-up": (
        script(build=part("build", "args.warmup * scale", "args.warmup")),
        {"warmup_scale"},
        True,
    ),
    "a warm-up by accumulation": (
        script(build=part("build", "args.warmup * scale", "args.warmup * args.accumulation")),
        {"warmup_scale"},
        True,
    ),
    "a warm-up that is a share": (
        script(build=part("build", "args.warmup * scale", "steps * scale // 10")),
        set(),
        False,
    ),
    "bare steps": (
        script(build=part("build", "=steps * scale", "=args.max_train_steps or steps * scale")),
        {"step_mode"},
        True,
    ),
    "no total given steps": (
        script(
            size=part(
                "size",
                "steps = args.epochs * per_epoch if args.max_train_steps is None else args.max_train_steps",
                "if args.max_train_steps is None:\n    steps = args.epochs * per_epoch",
            )
        ),
        {"step_mode"},
        True,
    ),
    "steps that cannot be followed": (
        script(size=part("size", "else args.max_train_steps", "else args.misspelt")),
        {"step_mode_unknown"},
        False,
    ),
    "epochs from the unsharded length": (
        script(
            size=part("size") + "\nunsharded = len(loader)",
            resize=part("resize", "epochs = math.ceil(args.max_train_steps / per_epoch)", "")
            + "\nepochs = math.ceil(steps / unsharded) if given else args.epochs",
            model=part("model") + "\ngiven = args.max_train_steps is not None",
        ),
        {"run_ends_early"},
        True,
    ),
    "a default for the steps": (edit(script(), *DEFAULT_STEPS), {"epochs_option_ignored"}, False),
    "nested accumulation": (
        script(
            loop=part("loop", "accumulate(model)", "accumulate(model), accelerator.accumulate(optimizer)")
        ),
        {"double_accumulate"},
        False,
    ),
    "dropped batches": (SHAPES["sharded_x_processes_drop_last"][1], {"spare_steps"}, False),
    "the ignored keyword": (
        SHAPES["sharded_x_processes_split_keyword"][1],
        {"split_keyword", "step_mode_before_accelerate_1"},
        False,
    ),
    "right before accelerate 1": (
        SHAPES["stream_bare_split_keyword"][1],
        {"split_keyword", "step_mode_since_accelerate_1", "warmup_scale", "spare_steps"},
        False,
    ),
    "taking turns": (SHAPES["unsharded_x_processes_alternating"][1], {"alternating", "step_mode"}, False),
    "a crash": (SHAPES["sharded_not_passed"][1], {"epoch_mode_error"}, False),
    "a crash elsewhere": (
        script(
            above="def stages(steps):\n    return steps // 4",
            model=part("model") + "\nn = stages(args.max_train_steps)",
        ),
        {"epoch_mode_error"},
        False,
    ),
}


@pytest.mark.parametrize("case", NOTED)
def test_notes_name_other_faults(case):
    source, codes, partial = NOTED[case]
    finding = judge(source)
    assert ({note.code for note in finding.notes}, finding.partial) == (codes, partial)
    assert all(note.line in finding.lines for note in finding.notes)
    assert bool(finding.fix) == (partial or finding.verdict == "old")


def test_a_crash_for_want_of_a_warm_up_is_not_blamed_on_the_steps():
    finding = judge(script(build=part("build", "num_warmup_steps=args.warmup * scale, ", "")))
    assert finding.fix == "Give the scheduler a warm-up, which may be 0."
    assert "--max_train_steps" not in f"{finding.severity} {finding.notes}"


def test_a_variable_is_not_called_unset_where_a_branch_was_guessed():
    size = "if torch.rand(1) > 0:\n    steps = 4\nif torch.rand(1) < 1:\n    steps = 5"
    finding = judge(script(size=size))
    assert (finding.verdict, "before it has a value" in finding.reason) == ("unknown", False)


def test_a_default_for_the_steps_does_not_hide_old_arithmetic():
    assert judge(edit(script(size=UNSHARDED), *DEFAULT_STEPS)).verdict == "old"


def test_every_labelled_fault_and_every_note_is_documented():
    with (ROOT / "tests/cases/scheduler/verdicts.csv").open(newline="") as file:
        labelled = {code for row in csv.DictReader(file) for code in row["other_fault"].split(";") if code}
    tested = {code for _, codes, _ in NOTED.values() for code in codes}
    documented = set(re.findall(r"^\| `(\w+)`", (ROOT / "docs/check.md").read_text(), re.MULTILINE))
    assert labelled <= tested <= documented


def test_the_reason_has_numbers_and_the_lines_hold_the_arithmetic():
    source = SHAPES["unsharded_x_processes"][1]
    finding, lines = judge(source), source.split("\n")
    assert finding.reason == "2 processes, 4 batches, 3 epochs: planned for 24 steps, takes 12."
    assert "get_scheduler(" in lines[finding.line - 1]
    shown = "\n".join(lines[line - 1] for line in finding.lines)
    assert all(
        text in shown for text in ("len(loader)", "steps * scale", "prepare(", "scheduler.step()", "break")
    )
    assert "backward" not in shown


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (script(size=UNSHARDED), "Its default constant schedule hides the fault"),
        (
            edit(script(size=UNSHARDED), '"constant"', '"cosine"'),
            "With 2 processes the run ends 50% of the way",
        ),
        (SHAPES["loader_first_bare"][1], "the schedule ends 50% of the way through the run"),
        (SHAPES["unsharded_bare"][1], "on sizes that do not divide evenly the schedule ends before the run"),
        (SHAPES["sharded_not_passed"][1], "It crashes with TypeError unless --max_train_steps is given."),
        (SHAPES["total_before_default"][1], "Under a decaying one, it crashes with ValueError"),
    ],
    ids=["hidden", "late", "early", "uneven", "crash", "hidden crash"],
)
def test_severity_says_how_bad_it_is(source, words):
    assert words in judge(source).severity


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            script(size=UNSHARDED),
            "--epochs × ceil(ceil(batches / processes) / accumulation) × processes steps",
        ),
        (
            script(size=UNSHARDED, scale=BY_ACCUMULATION, prepare=UNPREPARED),
            "/ accumulation) × accumulation steps",
        ),
        (SHAPES["loader_first_bare"][1], "--epochs × ceil(batches / accumulation) × processes steps"),
        (SHAPES["sharded_x_processes_split_config"][1], "--epochs × ceil(batches / accumulation) steps"),
        (script(size=UNSHARDED).replace("epochs", "num_epochs"), "plan --num_epochs ×"),
    ],
    ids=["prepared", "not prepared", "loader first", "split", "its own option"],
)
def test_the_fix_is_the_one_for_this_script(source, words):
    assert words in judge(source).fix


def test_runs_cover_the_grid_and_a_fixed_script_follows_the_intended_curve():
    runs = SchedulerCheck().runs(script().encode())
    assert sorted((run.processes, run.accumulation) for run in runs) == [
        (p, a) for p in (1, 2, 4, 8) for a in (1, 2, 4)
    ]
    for run in runs:
        for schedule in SCHEDULES:
            actual, intended = curves(run, schedule)
            assert actual == pytest.approx(intended)


def test_an_old_script_leaves_the_intended_curve_on_several_processes_only():
    runs = SchedulerCheck().runs(script(size=UNSHARDED).encode())
    ends = {run.processes: curves(run, "linear")[0][-1] for run in runs}
    assert ends[1] == 0 and 0.5 < ends[2] < ends[4] < ends[8]


DROPPING = part("loader", "args.batch", "args.batch, drop_last=True")
ROUNDED_DOWN = "steps = args.epochs * {}(len(loader) // accelerator.num_processes / args.accumulation)"


@pytest.mark.parametrize("rounding", ["int", "round"])
def test_dropping_batches_does_not_hide_an_accumulation_that_is_left_over(rounding):
    finding = judge(script(loader=DROPPING, size=ROUNDED_DOWN.format(rounding)))
    assert finding.verdict == "old" and " is 0%" not in finding.severity


@pytest.mark.parametrize(
    "source",
    [
        *(SHAPES[name][1] for name in ("unsharded_x_accumulation", "unsharded_bare", "total_before_default")),
        script(loader=DROPPING, size=ROUNDED_DOWN.format("int")),
    ],
    ids=["even", "uneven", "by steps", "dropped batches"],
)
def test_the_first_run_to_plot_is_the_one_in_the_reason(source):
    run = SchedulerCheck().runs(source.encode())[0]
    told = f"{run.sizes}: planned for {run.scheduler_total} steps, takes {run.positions[-1]}."
    assert run.scheduler_total != run.positions[-1] and judge(source).reason.endswith(told)


@pytest.mark.parametrize(
    ("source", "crashes"),
    [
        (SHAPES["sharded_not_passed"][1], True),
        (edit(SHAPES["sharded_not_passed"][1], *DEFAULT_STEPS), False),
        (SHAPES["total_before_default"][1], False),
    ],
    ids=["always", "not with its default steps", "not with its default schedule"],
)
def test_a_script_crashes_only_if_it_does_with_its_defaults(source, crashes):
    assert judge(source).crashes == crashes


def test_a_script_that_crashes_has_no_runs():
    assert SchedulerCheck().runs(SHAPES["sharded_not_passed"][1].encode()) == ()


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("linear", [0.5, 1, 0.5, 0, 0]),
        ("cosine", [0.5, 1, 0.5, 0, 1]),
        ("cosine_with_restarts", [0.5, 1, 0.5, 0, 0]),
        ("polynomial", [0.5, 1, 0.5005, 0.001, 0.001]),
        ("constant", [1, 1, 1, 1, 1]),
        ("constant_with_warmup", [0.5, 1, 1, 1, 1]),
    ],
)
def test_rates_in_the_warm_up_halfway_at_the_end_and_past_it(schedule, expected):
    assert [rate(schedule, step, 2, 10) for step in (1, 2, 6, 10, 18)] == pytest.approx(expected)


def test_plotting_does_not_load_the_interpreter():
    code = "import sys, collector.checks.scheduler.schedules\n"
    code += "sys.exit('collector.checks.scheduler.slicing.index' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
