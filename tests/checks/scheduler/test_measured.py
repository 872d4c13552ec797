"""The interpreter against runs that were measured under real accelerate 1.x."""

import csv
from functools import cache
from pathlib import Path

import pytest

from collector.checks.scheduler.explain.simulation import Wishes, choose, simulate
from collector.checks.scheduler.verdict.examination import examine
from tests.support.training import SHAPES

with (Path(__file__).parents[2] / "cases/scheduler/measured.csv").open(newline="") as file:
    ROWS = list(csv.DictReader(file))


@cache
def examined(shape):
    return examine(SHAPES[shape][1].encode())


def outcome_of(row):
    numbers = ("samples", "batch", "processes", "accumulation", "epochs", "max_train_steps", "warmup")
    wishes = Wishes(*(int(row[name]) if row[name] else None for name in numbers), row["schedule"])
    examination = examined(row["shape"])
    return simulate(examination.script, choose(examination, wishes), wishes)


def test_every_measured_shape_has_a_script():
    assert {row["shape"] for row in ROWS} == set(SHAPES)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gets_its_verdict(shape):
    finding = examined(shape).finding
    assert (finding.verdict, finding.relevant) == (SHAPES[shape][0], True), finding.reason


@pytest.mark.parametrize("shape", SHAPES)
def test_counts_and_final_rate_match_every_measured_run(shape):
    for row in (row for row in ROWS if row["shape"] == shape):
        outcome = outcome_of(row)
        if row["error"]:
            assert row["error"] in outcome.problem
            assert outcome.total is outcome.rates is None
            continue
        counts = ("scheduler_total", "scheduler_warmup", "scheduler_steps_taken", "optimizer_steps")
        found = [outcome.total, outcome.warmup, outcome.moves, outcome.optimizer_steps]
        assert found == [int(row[name]) for name in counts], row
        assert outcome.final_rate == pytest.approx(float(row["final_lr_fraction"]), abs=1e-4), row
