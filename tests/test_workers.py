"""Work that is spread over cores. Each case runs in a process of its own, which has no other thread."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")

PREAMBLE = """
import os, sys, threading, time
from collector.workers import each
os.sched_getaffinity = lambda _: range(3)
parent = os.getpid()
sources = [(number, b"x" * (100_000 + number)) for number in range(10)]
expected = [(number, len(content)) for number, content in sources]
"""


def start(script):
    command = [sys.executable, "-c", PREAMBLE + textwrap.dedent(script)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def printed(script):
    output, errors = start(script).communicate(timeout=60)
    assert errors == ""
    return output.split()


def test_results_come_in_order_from_several_processes():
    assert printed("""
        print(list(each(len, sources)) == expected)
        print(len({pid for _, pid in each(lambda _: os.getpid(), sources)}))
    """) == ["True", "3"]


def test_little_work_or_another_thread_keeps_it_in_one_process():
    assert printed("""
        processes = lambda some: len({pid for _, pid in each(lambda _: os.getpid(), some)})
        print(processes([]), processes(sources[:3]))
        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
        print(processes(sources))
    """) == ["0", "1", "1"]


@pytest.mark.parametrize("fault", ["os._exit(9)", "1 / 0"])
def test_the_share_of_a_worker_that_fails_is_done_again(fault):
    assert printed(f"""
        fails_in_a_worker = lambda content: len(content) if os.getpid() == parent else {fault}
        print(list(each(fails_in_a_worker, sources)) == expected)
    """) == ["True"]


def test_the_work_is_done_when_no_process_can_be_started():
    assert printed("""
        def refuse():
            raise BlockingIOError
        os.fork = refuse
        print(list(each(len, sources)) == expected)
    """) == ["True"]


def test_workers_end_when_their_parent_is_killed():
    process = start("""
        def more_than_a_pipe_holds(content):
            return os.kill(parent, 9) if os.getpid() == parent else content
        list(each(more_than_a_pipe_holds, sources))
    """)
    assert process.communicate(timeout=60) == ("", "")  # It returns once no worker holds the output open.
    assert process.returncode == -signal.SIGKILL


def test_ctrl_c_is_reported_once_and_stops_the_workers():
    process = start("""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
        def slow(content):
            os.write(1, b"started\\n")
            time.sleep(600)
        try:
            list(each(slow, sources))
        except KeyboardInterrupt:
            print("stopped")
    """)
    assert [process.stdout.readline() for _ in range(3)] == ["started\n"] * 3
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60) == ("stopped\n", "")
