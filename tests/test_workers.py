"""Work that is spread over cores."""

import errno
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent import futures
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock

from collector import workers
from tests.support import jobs
from tests.support.needs import posix_only

SOURCES = [(number, b"x" * (80_000 + number)) for number in range(21)]
SIZES = [(number, len(content)) for number, content in SOURCES]
SCRIPT = """
import signal, sys
from filelock import FileLock
from collector import workers
from tests.support.jobs import stall_in_a_worker

print("main", flush=True)  # There is no `if __name__` here, as in many a user's script.
workers.ALONE_SECONDS, workers.cores = 0, lambda: 2
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
try:
    with FileLock(sys.argv[1]):
        list(workers.each(stall_in_a_worker, [(1, b""), (2, b"")]))
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "ALONE_SECONDS", 0)


def test_results_come_in_order_from_several_processes_even_for_a_thread():
    with futures.ThreadPoolExecutor() as pool:
        results = pool.submit(list, workers.each(jobs.size_and_process, SOURCES)).result()
    assert [(key, size) for key, (size, _) in results] == SIZES
    assert len({process for _, (_, process) in results}) == 2
    assert multiprocessing.active_children() == []


def test_little_work_starts_no_process(monkeypatch):
    monkeypatch.setattr(workers, "ALONE_SECONDS", 60)
    assert {process for _, (_, process) in workers.each(jobs.size_and_process, SOURCES)} == {os.getpid()}


@pytest.mark.parametrize("fault", ["dies", "raises"])
def test_the_share_of_a_worker_that_fails_is_done_again(fault):
    assert list(workers.each(partial(jobs.size_unless_in_a_worker, fault), SOURCES)) == SIZES


@pytest.mark.parametrize("step", ["Lock", "Process"])
def test_the_work_is_done_where_no_worker_can_be_started(step, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EAGAIN, "Resource temporarily unavailable")

    monkeypatch.setattr(multiprocessing.get_context("spawn"), step, refuse)
    assert list(workers.each(len, SOURCES)) == SIZES


@pytest.fixture
def stalled(tmp_path):
    """A script that holds a lock, and whose worker is busy."""
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py", tmp_path / "lock"],
        env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            assert [process.stdout.readline() for _ in range(2)] == ["main\n", "started\n"]
            yield process
        finally:
            process.kill()


def test_no_worker_outlives_a_killed_parent_or_keeps_its_lock(stalled, tmp_path):
    stalled.kill()
    stalled.wait()
    with FileLock(tmp_path / "lock", timeout=0):
        assert stalled.communicate(timeout=60)[0] == ""  # It returns once no worker holds the output open.


@posix_only
def test_ctrl_c_is_reported_once_and_stops_the_workers(stalled):
    os.killpg(stalled.pid, signal.SIGINT)
    assert stalled.communicate(timeout=60) == ("stopped\n", "")
