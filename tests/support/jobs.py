"""Functions for workers. A spawned process imports them by name, so they cannot live in a test."""

import multiprocessing
import os
import time


def size_and_process(content):
    return len(content), os.getpid()


def size_unless_in_a_worker(fault, content):
    if multiprocessing.parent_process():
        return os._exit(9) if fault == "dies" else 1 / 0
    return len(content)


def stall_in_a_worker(_content):
    if multiprocessing.parent_process():
        os.write(1, b"started\n")
        time.sleep(600)
