"""Requests and time of a refresh beside a plain PyGithub loop, and how they grow with the tracker.

    python -m benchmarks.polling [--rounds 3] [--items 500]

GitHub is the project's stand-in, on loopback. Exits with 1 if a goal is missed.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from unittest import mock

from markdown_it import MarkdownIt
from msgspec.structs import replace

from benchmarks import plain_loop
from collector.board import build_board
from collector.reading import read_thread
from collector.usecases.loading import choose_target
from collector.usecases.refresh import refresh
from tests.support import scenarios
from tests.support.fetching import TOKEN, fetch
from tests.support.standin import serve
from tests.support.standin.samples import large

LATENCY = 0.1
missed = []


def report(name, value, goal, *, at_least=False, note=""):
    met = value >= goal if at_least else value <= goal
    if not met:
        missed.append(name)
    aim = f"{'at least' if at_least else 'at most'} {goal}"
    print(f"  {name:38}{round(value, 1):>6}  {aim:12} {'ok' if met else 'MISSED':7}{note}", flush=True)


def seconds(work, clock=time.perf_counter):
    start = clock()
    work()
    return clock() - start


def name_of(scenario):
    return f"{scenario['repo']}#{scenario['number']}"


def cold_refresh(api_url, issue):
    """All that `partof refresh --no-code` does after start-up: fetch, read, build the board and store it."""
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "partof.db")
        return refresh(db, choose_target(db, issue), api_url=api_url, code=False)


def cold_process(api_url, issue):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "collector", "refresh", issue, "--no-code", "--api-url", api_url]
        subprocess.run([*command, "--db", Path(folder, "partof.db")], check=True, stderr=subprocess.DEVNULL)


def count_requests(scenario):
    print("diffusers: requests")
    for name, token, goal in (("token", TOKEN, 3), ("no token", None, 30)):
        with serve(scenario) as github:
            thread = fetch(github, token)
            report(f"{name}, cold", len(github.requests), goal)
            github.requests.clear()
            fetch(github, token, previous=thread)
            report(f"{name}, nothing changed", len(github.requests), 2)


def race_the_loop(scenario, rounds):
    issue, repo, number = name_of(scenario), scenario["repo"], scenario["number"]
    with serve(scenario) as github:
        cold_refresh(github.url, issue)  # so that every import is done
        github.requests.clear()
        plain_loop.read(github.url, repo, number, TOKEN)
        print(
            f"diffusers: times faster than the loop ({len(github.requests)} requests), at {LATENCY:g} s each"
        )
        github.latency = LATENCY
        loop_command = [sys.executable, "-m", "benchmarks.plain_loop", github.url, repo, str(number)]
        races = (
            ("start-up aside", 15, cold_refresh, lambda: plain_loop.read(github.url, repo, number, TOKEN)),
            ("whole process", 6, cold_process, lambda: subprocess.run(loop_command, check=True)),
        )
        for name, goal, ours, loop in races:
            own = median(seconds(lambda run=ours: run(github.url, issue)) for _ in range(rounds))
            plain = median(seconds(loop) for _ in range(rounds))
            report(name, plain / own, goal, at_least=True, note=f"{own:.2f} s against {plain:.2f} s")


def measure_client(api_url, issue, items, rounds):
    """Runs in a process of its own, so that the stand-in's time and memory are not counted."""
    tracker = cold_refresh(api_url, issue)
    thread, code = tracker.thread, scenarios.code_of(large(items))
    bodies = [thread.issue.body, *(c.body for c in thread.comments), *(p.body for p in thread.pulls)]
    bodies += [comment.body for pull in thread.pulls for comment in pull.comments]
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])

    def read_and_board():
        reading = read_thread(thread, tracker.definition, code)
        build_board(replace(tracker, code=code, reading=reading), tracker.refreshed_at)

    def cpu(work):
        return median(seconds(work, time.process_time) for _ in range(rounds))

    figures = {
        "markdown": cpu(lambda: [len(parser.parse(body)) for body in bodies]),
        "reading": cpu(read_and_board),
        "refresh": cpu(lambda: cold_refresh(api_url, issue)),
    }
    tracemalloc.start()
    cold_refresh(api_url, issue)
    return {**figures, "memory": tracemalloc.get_traced_memory()[1] / 2**20}


def measure_size(items, rounds):
    scenario = large(items)
    with (
        serve(scenario, live=False) as github,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        fetch(github, TOKEN)
        requests = len(github.requests)
        figures = pool.submit(measure_client, github.url, name_of(scenario), items, rounds).result()
    return {**figures, "requests": requests}


def grow(items, rounds):
    print(f"{items:,} items, {4 * items:,} comments, {items:,} pull requests, token (CPU time)")
    small = measure_size(items, rounds)
    report("requests, cold", small["requests"], max(40, 40 * items // 500))
    note = f"{small['reading']:.2f} s against {small['markdown']:.2f} s"
    report("reading and board / Markdown parsing", small["reading"] / small["markdown"], 5, note=note)
    big = measure_size(10 * items, rounds)
    print(f"ten times that ({big['requests']} requests): growth")
    for key, name, unit in (
        ("refresh", "time of a cold refresh", "s"),
        ("reading", "time of reading and board", "s"),
        ("memory", "peak memory of a cold refresh", "MiB"),
    ):
        report(name, big[key] / small[key], 12, note=f"{small[key]:.2f} to {big[key]:.2f} {unit}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--items", type=int, default=500)
    options = parser.parse_args()
    diffusers = scenarios.load("diffusers-8384")
    with mock.patch.dict(os.environ, GITHUB_TOKEN=TOKEN, NO_PROXY="127.0.0.1"):
        count_requests(diffusers)
        race_the_loop(diffusers, options.rounds)
        grow(options.items, options.rounds)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
