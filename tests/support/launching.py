"""Launches training scripts under real accelerate, on CPU."""

import json
import os
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from tests.support.needs import lacking


def launch(processes, jobs, folder):
    """For each source and its options: total, warm-up, scheduler steps and updates, or an error's name."""
    if not (find_spec("torch") and find_spec("accelerate")):
        lacking("torch and accelerate are not installed: pip install '.[accelerate]'")
    given = [(source, [f"--{name}={value}" for name, value in options.items()]) for source, options in jobs]
    (folder / "jobs.json").write_text(json.dumps(given))
    worker = Path(__file__).with_name("under_accelerate.py")
    shared = {
        "ACCELERATE_USE_CPU": "true",
        "OMP_NUM_THREADS": "1",
        "WORLD_SIZE": str(processes),
        "LOCAL_WORLD_SIZE": str(processes),
        "MASTER_ADDR": "127.0.0.1",
        "GLOO_SOCKET_IFNAME": next(
            (name for _, name in socket.if_nameindex() if name.startswith("lo")), "lo"
        ),
    }
    with (folder / "log").open("w") as log:
        workers = [
            subprocess.Popen(
                [sys.executable, "-P", worker, folder / "jobs.json", folder / "results.json"],
                env=os.environ | shared | {"RANK": str(rank), "LOCAL_RANK": str(rank)},
                stdout=log,
                stderr=log,
            )
            for rank in range(processes)
        ]
        try:
            statuses = [each.wait(timeout=600) for each in workers]
        finally:
            for each in workers:
                each.kill()
                each.wait()
    assert statuses == [0] * processes, (folder / "log").read_text()[-4000:]
    results = json.loads((folder / "results.json").read_text())
    assert results["processes"] == processes
    return results["runs"]
