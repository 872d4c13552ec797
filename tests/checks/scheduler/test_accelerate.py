"""The interpreter against real accelerate on CPU. Opt in with `-m accelerate`."""

import pytest

from collector.checks.scheduler.explain.simulation import Wishes, choose, simulate
from collector.checks.scheduler.verdict.examination import examine
from tests.support.launching import launch
from tests.support.training import SHAPES, UNSHARDED, part, script

pytestmark = pytest.mark.accelerate

_BY_HAND = """
    done = 0
    for epoch in range(epochs):
        for position, batch in enumerate(loader):
            accelerator.backward(model(batch).sum())
            if position % args.accumulation == 0 or position == len(loader) - 1:
                optimizer.step()
                scheduler.step()
                done += 1
            if done >= args.max_train_steps:
                break
"""
SCRIPTS = {name: source for name, (_, source) in SHAPES.items()} | {
    "accumulation by hand": script(accelerator="accelerator = Accelerator()", loop=_BY_HAND),
    "stepped once an epoch": script(loop=part("loop", "scheduler.step()", "pass") + "\n    scheduler.step()"),
    "inner scheduler stepped": script(loop=part("loop", "scheduler.step()", "scheduler.scheduler.step()")),
    "batches skipped": script(
        loop=part("loop", "        with ", "        if position == 1:\n            continue\n        with ")
    ),
    "distributed sampler": script(
        loader=part(
            "loader",
            "args.batch",
            "args.batch, sampler=torch.utils.data.DistributedSampler(dataset, accelerator.num_processes, 0)",
        ),
        size=UNSHARDED,
        prepare="model, optimizer, scheduler = accelerator.prepare(model, optimizer, scheduler)",
    ),
}
SIZES = [
    {"samples": 16, "batch": 2, "accumulation": 1, "epochs": 2},
    {"samples": 24, "batch": 2, "accumulation": 2, "epochs": 2},
    {"samples": 25, "batch": 2, "accumulation": 3, "epochs": 3},
    {"samples": 22, "batch": 2, "accumulation": 2, "max_train_steps": 5},
]
JOBS = [
    (name, size)
    for name in SCRIPTS
    for size in SIZES
    if "max_train_steps" in size or "steps_only" not in name
]


@pytest.fixture(scope="module", params=[1, 2], ids=["1 process", "2 processes"])
def launched(request, tmp_path_factory):
    """The count of processes, and what each job did. One launch runs them all: torch is slow to start."""
    jobs = [(SCRIPTS[name], {"warmup": 2} | size) for name, size in JOBS]
    return request.param, launch(request.param, jobs, tmp_path_factory.mktemp("accelerate"))


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_interpreter_counts_what_accelerate_does(launched, name):
    processes, runs = launched
    examination = examine(SCRIPTS[name].encode())
    compared = [(size, real) for (each, size), real in zip(JOBS, runs, strict=True) if each == name]
    assert compared
    for size, real in compared:
        steps = size.get("max_train_steps")
        epochs = size.get("epochs", 10)
        wishes = Wishes(
            size["samples"], size["batch"], processes, size["accumulation"], epochs, steps, 2, "linear"
        )
        outcome = simulate(examination.script, choose(examination, wishes), wishes)
        if isinstance(real, str):
            assert real in (outcome.problem or ""), size
        else:
            assert [outcome.total, outcome.warmup, outcome.moves, outcome.optimizer_steps] == real, size
