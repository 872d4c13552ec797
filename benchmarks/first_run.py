"""How long a first `partof` takes to open its page, beside a first `partof refresh --no-history`.

    python -m benchmarks.first_run PATH_TO_DIFFUSERS [--rounds N]

Each is a whole process with an empty database and cache. It reads the tracker from the stand-in and clones
the code from the folder, so the network's delay is left out. Exits with 1 if the ratio is over 2.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from collector.workers import cores
from tests.support.browser import free_port
from tests.support.scenarios import load
from tests.support.standin import serve

GOAL = 2.0


@contextmanager
def first_run(command, environment):
    """The process, and a function that gives the seconds since it started."""
    with tempfile.TemporaryDirectory() as folder:
        places = {"PARTOF_DB": f"{folder}/partof.db", "PARTOF_CACHE": folder}
        start = time.perf_counter()
        with subprocess.Popen(
            command, env=environment | places, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            try:
                yield process, lambda: time.perf_counter() - start
            finally:
                process.terminate()


def wait_for(process, words):
    if not any(words in line for line in process.stdout):
        sys.exit(f"partof ended without saying {words!r}.")


def one_round(partof, options, environment):
    with first_run([partof, "refresh", "--no-history", *options], environment) as (process, elapsed):
        wait_for(process, "Refreshed")
        process.wait()
        baseline = elapsed()
    serving = ["--no-browser", f"--port={free_port()}"]
    with first_run([partof, *serving, *options], environment) as (process, elapsed):
        wait_for(process, "The page is running")
        page = elapsed()
        wait_for(process, "The burn-down is on the page")
        return baseline, page, elapsed()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repo", type=Path, help="a full clone of huggingface/diffusers")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    scenario, partof = load("diffusers-8384"), Path(sys.executable).with_name("partof")
    options = [f"--repo={arguments.repo.resolve().as_uri()}"]
    with serve(scenario) as github:
        environment = os.environ | github.env | {"GITHUB_TOKEN": "stand-in"}
        rounds = [one_round(partof, options, environment) for _ in range(arguments.rounds)]
    baseline, page, whole = map(statistics.median, zip(*rounds, strict=True))
    print(f"Medians of {len(rounds)} rounds, on {cores()} cores")
    print(f"refresh --no-history  {baseline:5.1f} s")
    print(f"the page is open      {page:5.1f} s  {page / baseline:.2f}x")
    print(f"with its burn-down    {whole:5.1f} s  {whole / baseline:.2f}x")
    sys.exit(page > GOAL * baseline)


if __name__ == "__main__":
    main()
