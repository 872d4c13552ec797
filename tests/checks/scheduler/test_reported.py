"""The kinds of fault that were met in other people's code: a model-labelled script of each, and variants."""

import csv
import json
import sys
from pathlib import Path

import pytest

from collector.checks.scheduler import SchedulerCheck
from collector.checks.scheduler.explain.explanation import as_markdown, compare, explain
from collector.checks.scheduler.explain.simulation import Wishes
from collector.checks.scheduler.explain.terminal import as_text
from tests.support.training import UNSHARDED, edit, part, script

CASES = Path(__file__).parents[2] / "cases/scheduler/reported"
with (CASES / "expected.csv").open(newline="") as file:
    EXPECTED = {row["file"]: row["verdict"] for row in csv.DictReader(file)}


def case(number, *replacements):
    return edit(next(CASES.glob(f"{number:02}_*")).read_text(), *replacements)


def judge(source):
    return SchedulerCheck().judge(source.encode())


def conclusion(source):
    finding = judge(source)
    return finding.verdict, *(note.code for note in finding.notes)


def outcome(source, **wishes):
    return explain(source.encode(), Wishes(batch_size=4, **wishes)).outcome


@pytest.mark.parametrize("name", EXPECTED)
def test_each_script_gets_its_verdict(name):
    finding = judge((CASES / name).read_text())
    assert (finding.verdict, finding.relevant) == (EXPECTED[name], True), finding.reason


VALIDATION = (
    "        with torch.no_grad():\n            with acc.accumulate(net):\n                print(net(rows))"
)
HPARAMS = "board.add_hparams(vars(opt), {})"
GUARD = "if rows is not None:"
VARIANTS = {
    "a helper's scheduler under another name": (
        case(2, "make_scheduler", "plan", "scheduler", "decay"),
        ("unknown",),
    ),
    "a helper's scheduler that is not prepared": (
        case(
            2,
            "feed, scheduler = acc.prepare(net, sgd, feed, scheduler)",
            "feed = acc.prepare(net, sgd, feed)",
        ),
        ("unknown",),
    ),
    "an overshoot that the outer loop stops": (
        case(3) + "    if done >= budget:\n        break\n",
        ("fixed",),
    ),
    "a total from the samples, with accumulation by hand": (
        case(
            3,
            "math.ceil(len(feed) / opt.accum)",
            "math.ceil(len(feed.dataset) / (opt.batch * opt.accum * acc.num_processes))",
            "batch_size=4",
            "batch_size=opt.batch",
            "opt = ",
            'cli.add_argument("--batch", type=int, default=64)\nopt = ',
            "i % opt",
            "(i + 1) % opt",
        ),
        ("fixed",),
    ),
    "no overshoot": (case(3, "i % opt", "(i + 1) % opt"), ("fixed",)),
    "validation that accumulates": (case(4), ("fixed",)),
    "validation with gradients": (
        case(4, VALIDATION, "        with acc.accumulate(net):\n            print(net(rows))"),
        ("fixed",),
    ),
    "validation in a function": (
        case(
            4,
            f"    for rows in held:\n{VALIDATION}",
            "    score(held)",
            "cli = ",
            "def score(data):\n    for rows in data:\n        with acc.accumulate(net):\n"
            "            net(rows)\ncli = ",
        ),
        ("fixed",),
    ),
    "a right warm-up in epochs": (case(5), ("old",)),
    "a short warm-up in epochs": (case(6), ("fixed", "warmup_scale")),
    "a warm-up in epochs, mended": (
        case(6, "warmup_epochs * per_epoch", "warmup_epochs * per_epoch * acc.num_processes"),
        ("fixed",),
    ),
    "a warm-up in epochs that is off by default": (
        case(6, 'warmup_epochs", type=int, default=1', 'warmup_epochs", type=int, default=0'),
        ("fixed", "warmup_scale"),
    ),
    "a short warm-up by ratio": (
        case(6, "opt.warmup_epochs * per_epoch", "int(0.1 * opt.epochs * per_epoch)"),
        ("fixed", "warmup_scale"),
    ),
    "a batch size that is shared out": (
        case(
            6,
            "warmup_epochs * per_epoch",
            "warmup_epochs * per_epoch * acc.num_processes",
            "batch_size=4",
            "batch_size=12 // opt.accum",
        ),
        ("fixed",),
    ),
    "options given to a tracker": (
        case(11, HPARAMS, "import wandb\nrun = wandb.init()\nrun.config.update(opt)"),
        ("old",),
    ),
    "options given to any method of a writer": (case(11, "add_hparams", "add_anything"), ("old",)),
    "options saved by a helper's object": (case(11, HPARAMS, "net.save_config(opt)"), ("old",)),
    "options given to a class below the scheduler": (
        case(11, "for _ in", "from mylib import Sampler\nsampler = Sampler(opt)\nfor _ in"),
        ("old",),
    ),
    "options given to a helper's object": (case(11, HPARAMS, "net.configure(opt)"), ("unknown",)),
    "accumulation that training does not enter": (
        case(
            4,
            "with acc.accumulate(net):\n            acc",
            "with acc.accumulate(net) and acc.autocast():\n            acc",
        ),
        ("old", "accumulate_not_entered"),
    ),
    "accumulation that is entered last": (
        case(
            4,
            "with acc.accumulate(net):\n            acc",
            "with acc.autocast() and acc.accumulate(net):\n            acc",
        ),
        ("fixed",),
    ),
    "a parser from elsewhere": (case(13), ("not_applicable", "step_mode")),
    "options parsed elsewhere": (
        case(13, "build_parser().parse_args()", "parse_args()", "build_parser", "parse_args"),
        ("not_applicable", "step_mode"),
    ),
    "steps computed elsewhere": (
        case(13, "build_parser().parse_args()", "plan_run()", "build_parser", "plan_run"),
        ("unknown",),
    ),
    "a parser that another file adds to": (
        case(
            13,
            "opt = build_parser()",
            "import argparse\nopt = argparse.ArgumentParser(parents=[build_parser()])",
        ),
        ("not_applicable", "step_mode"),
    ),
    "options written out by a helper": (
        case(11, HPARAMS, "from mylib import dump_args\ndump_args(opt)"),
        ("old",),
    ),
    "a batch that is not None": (case(15), ("not_applicable",)),
    "a batch that is not empty": (case(15, GUARD, "if len(rows) > 0:"), ("not_applicable",)),
    "a bad batch that is reported": (
        case(15, GUARD, "if rows is None:\n            print('bad')\n        else:"),
        ("not_applicable",),
    ),
    "accumulation by hand that the smallest epoch does not fill": (
        case(
            15,
            "for rows in feed",
            "for i, rows in enumerate(feed, 1)",
            GUARD,
            "if i % opt.accum == 0:",
            "opt = ",
            'cli.add_argument("--accum", type=int, default=8)\nopt = ',
        ),
        ("not_applicable",),
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_other_scripts_of_the_same_kinds(name):
    source, expected = VARIANTS[name]
    assert conclusion(source) == expected, judge(source).reason


def test_a_model_and_a_noise_scheduler_that_are_prepared_are_no_learning_rate_scheduler():
    source = case(
        2, "scheduler = make_scheduler(sgd, ", "scheduler = make_noise(", "scheduler", "noise_scheduler"
    )
    assert not judge(source).relevant


def test_explain_shows_an_overshoot():
    found = outcome(case(3))
    assert found.moves > found.total


def test_validation_makes_no_optimizer_steps():
    assert outcome(case(4), samples=32, processes=2, accumulation=2, epochs=3).optimizer_steps == 6


def test_a_right_warm_up_is_not_to_be_scaled():
    assert "warm-up already has the right length" in judge(case(5)).fix


def test_a_warm_up_that_is_a_share_of_a_wrong_total_is_mended_with_it():
    finding = judge(script(size=UNSHARDED, build=part("build", "args.warmup * scale", "steps * scale // 10")))
    assert "needs no change of its own" in finding.fix and "as the warm-up" not in finding.fix


def test_the_intended_curve_warms_up_for_the_epoch_that_was_asked():
    found = outcome(case(6), samples=32, processes=2, accumulation=1)
    assert (found.rates.index(1) + 1, found.intended.index(1) + 1) == (2, 4)
    assert "× processes steps for each epoch of warm-up" in judge(case(6)).fix


@pytest.mark.parametrize("number", [3, 7])
def test_a_right_total_is_not_asked_for_again(number):
    fix = judge(case(number)).fix
    assert "loop makes" in fix and "plan" not in fix


def test_severity_gives_the_harm_for_short_and_long_epochs():
    assert "25% with 2 optimizer steps an epoch, and 4% with 13" in judge(case(8)).severity
    assert outcome(case(8), samples=72, processes=2, accumulation=8, epochs=100).rates[150:] == (0,) * 50


def test_epochs_may_be_a_float():
    assert outcome(case(9), samples=32, processes=2, accumulation=1, epochs=10).total == 80


def test_later_syntax_that_cannot_be_read_names_the_version():
    finding = judge(script(above="def broken(:"))
    assert f"not valid Python 3.{sys.version_info.minor}" in finding.reason
    assert [note.code for note in finding.notes] == ["syntax_error"]


def notebook(*cells, output=""):
    prose = {"cell_type": "markdown", "source": ["# get_scheduler(\n"]}
    code = [{"cell_type": "code", "source": cell, "outputs": [{"text": output}]} for cell in cells]
    return json.dumps({"cells": [prose, *code], "nbformat": 4}, indent=1)


def test_a_notebook_is_judged_by_its_code_cells_without_ipythons_commands():
    commands = "!pip install a \\\n    b\n%load_ext c\nfiles = !ls\nif files:\n    %cd d\nlen?"
    source = notebook(
        commands, "%%bash\nfor a in b; do", "%%time\n" + script(size=UNSHARDED), output="x" * 10**6
    )
    finding, lines = judge(source), SchedulerCheck().lines(source.encode())
    assert finding.verdict == "old" and "get_scheduler(" in lines[finding.line - 1]
    assert [(note.harmless, "code cell 3" in note.text) for note in finding.notes] == [(True, True)]
    assert "scheduler.step()" in as_text("a.ipynb", explain(source.encode(), Wishes()))


def test_a_notebook_without_a_scheduler_is_irrelevant_and_a_damaged_one_unknown():
    assert not judge(notebook("some words, and no Python")).relevant
    assert "not a valid notebook" in judge(notebook(script())[:-5]).reason


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("print(missing, missing)", ["missing"]),
        ("print(later)\nlater = 1", ["later"]),
        ("tally += 1", ["tally"]),
        ("def inner(a: Kind):\n    return a, steps", ["Kind"]),
        ("[each for each in loader]\nprint(each)", ["each"]),
        ("try:\n    import a.b as c\nexcept OSError as error:\n    print(c, error, __file__)", []),
        ("try:\n    display_all\nexcept NameError:\n    pass", []),
    ],
)
def test_an_undefined_name_is_noted_once(code, names):
    finding = judge(script(resize=f"{part('resize')}\n{code}"))
    noted = [note.text.split("`")[1] for note in finding.notes if note.code == "undefined_name"]
    assert (finding.verdict, noted) == ("fixed", names)


@pytest.mark.parametrize(
    "parts",
    [
        {"resize": part("resize", "args.max_train_steps is None", "gone")},
        {"build": part("build", "args.warmup * scale", "gone")},
        {"build": part("build", "=steps * scale", "=gone")},
    ],
    ids=["a condition", "the warm-up", "the total"],
)
def test_an_undefined_name_that_the_schedule_needs_is_the_reason(parts):
    finding = judge(script(**parts))
    assert (finding.verdict, finding.crashes, finding.fix) == ("unknown", True, None)
    assert "`gone` is not defined" in finding.reason
    assert [note.code for note in finding.notes] == ["undefined_name"]


def test_only_faults_are_still_open():
    dropping = part("loader", "args.batch", "args.batch, drop_last=True")
    before, after = (script(loader=dropping, **parts).encode() for parts in ({"size": UNSHARDED}, {}))
    assert [note.code for note in judge(after.decode()).notes] == ["spare_steps"]
    assert "Still open" not in as_markdown("a.py", compare(before, after, Wishes()), "main")
    assert "Still open (1 point)" in as_markdown("a.py", compare(before, after + b"oops", Wishes()), "main")
