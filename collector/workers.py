"""Applies a function to many files' contents, on every core.

Workers are spawned, not forked: that works on every system and from any thread, and they inherit no lock.
The function must therefore be one that `pickle` can send. Whatever a worker cannot do is done here.
"""

import contextlib
import gc
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from types import ModuleType
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")

ALONE_SECONDS = 0.15
"""Work that ends sooner than this would end before a worker had started."""
CHUNK_BYTES = 150_000

_CHUNKS_PER_WORKER = 3
_MOST_CORES = 61  # Windows can wait for no more processes.


def cores() -> int:
    """How many processes may work at once."""
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(allowed or 1, _MOST_CORES)


def each(function: Callable[[bytes], T], sources: Iterable[tuple[K, bytes]]) -> Iterator[tuple[K, T]]:
    """The function's result for each source, in order, as soon as it is known."""
    remaining, spent = iter(sources), 0.0
    for key, content in remaining:
        start = time.perf_counter()
        (result,) = _apply(function, [content])
        spent += time.perf_counter() - start
        yield key, result
        if spent >= ALONE_SECONDS and cores() > 1:
            yield from _shared(function, remaining, cores() - 1)


@contextlib.contextmanager
def gc_paused() -> Iterator[None]:
    """Hold off garbage collection for one file, or it walks the syntax tree over and over as it grows."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _apply(function: Callable[[bytes], T], contents: Iterable[bytes]) -> list[T]:
    return list(map(gc_paused()(function), contents))


def _shared(
    function: Callable[[bytes], T], sources: Iterable[tuple[K, bytes]], workers: int
) -> Iterator[tuple[K, T]]:
    """This process is one of the team: it takes the next chunk whenever the workers have enough."""
    import multiprocessing

    try:
        pool = futures.ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker)
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        return
    pending: deque[tuple[list[K], list[bytes], futures.Future[list[T]]]] = deque()

    def start(contents: list[bytes]) -> futures.Future[list[T]]:
        if sum(not future.done() for *_, future in pending) < workers * _CHUNKS_PER_WORKER:
            with contextlib.suppress(OSError, futures.BrokenExecutor), _spawning():
                return pool.submit(_apply, function, contents)
        done_here: futures.Future[list[T]] = futures.Future()
        done_here.set_result(_apply(function, contents))
        return done_here

    def oldest() -> Iterator[tuple[K, T]]:
        keys, contents, future = pending.popleft()
        return zip(keys, _apply(function, contents) if future.exception() else future.result(), strict=True)

    try:
        for keys, contents in _chunks(sources):
            pending.append((keys, contents, start(contents)))
            while pending and pending[0][-1].done():
                yield from oldest()
        while pending:
            yield from oldest()
    finally:
        pool.shutdown(cancel_futures=True)


def _chunks(sources: Iterable[tuple[K, bytes]]) -> Iterator[tuple[list[K], list[bytes]]]:
    keys, contents, size = [], [], 0
    for key, content in sources:
        keys.append(key)
        contents.append(content)
        size += len(content)
        if size >= CHUNK_BYTES:
            yield keys, contents
            keys, contents, size = [], [], 0
    if keys:
        yield keys, contents


@contextlib.contextmanager
def _spawning() -> Iterator[None]:
    """A worker that starts now does not run the main script again, and holds back Ctrl-C until prepared."""
    with contextlib.ExitStack() as undo:
        undo.callback(sys.modules.update, __main__=sys.modules["__main__"])
        sys.modules["__main__"] = ModuleType("__main__")
        if sys.platform != "win32":
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, blocked)
        yield


def _prepare_worker() -> None:
    """End without a word at Ctrl-C, which the parent reports, and when the parent dies, however it dies."""
    import multiprocessing

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
