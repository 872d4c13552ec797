"""Scripts before and after `partof fix`, on two real processes. Opt in with `-m accelerate`."""

import pytest
from click.testing import CliRunner

from collector.cli import cli
from tests.support.launching import launch
from tests.support.mendable import MENDABLE

pytestmark = pytest.mark.accelerate

WARMUP = 2
SIZES = {
    "even": {"samples": 24, "batch": 2, "accumulation": 3, "epochs": 2},
    "uneven": {"samples": 30, "batch": 2, "accumulation": 3, "epochs": 3},
    "steps": {"samples": 24, "batch": 2, "accumulation": 3, "max_train_steps": 3},
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repair")
    for name, source in MENDABLE.items():
        (folder / f"{name}.py").write_text(source)
    assert CliRunner().invoke(cli, ["fix", str(folder), "--write"]).exit_code == 0
    jobs = {}
    for name, before in MENDABLE.items():
        # So that a false alarm fails the run.
        after = (folder / f"{name}.py").read_text().replace("logger.warning(", "raise ValueError(")
        for size, options in SIZES.items():
            for version, source in (("before", before), ("after", after)):
                jobs[name, size, version] = source, options | {"warmup": WARMUP}
    return dict(zip(jobs, launch(2, jobs.values(), folder), strict=True))


def fits(run):
    """Whether the schedule ends with the run, after a warm-up of as many updates as were asked for."""
    if isinstance(run, str):
        return False
    total, warmup, moves, updates = run
    return total == moves and warmup * updates == WARMUP * moves


@pytest.mark.parametrize("name", MENDABLE)
def test_the_schedule_ends_with_the_run_only_after_the_patch(runs, name):
    assert not fits(runs[name, "even", "before"])
    assert fits(runs[name, "even", "after"])
    assert fits(runs[name, "steps", "after"])
    total, warmup, moves, _ = runs[name, "uneven", "after"]
    assert 0 <= total - moves <= SIZES["uneven"]["epochs"] * warmup / WARMUP, "one update an epoch at most"
    for size in SIZES:
        before, after = runs[name, size, "before"], runs[name, size, "after"]
        assert isinstance(before, str) or before[-1] == after[-1], "it trains for as long as it did"
