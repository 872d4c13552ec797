"""Applies a function to many files' contents, on several cores where processes can be forked safely.

Workers live for one batch and wait for nothing, so none outlives a parent that is killed. Those of
`concurrent.futures` would, and would keep the clone's lock.
"""

import contextlib
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

K = TypeVar("K")
T = TypeVar("T")

_MOST_WORKERS = 8
_SHARE_BYTES = 200_000
"""Less than this is done sooner than a worker is started."""
_BATCH_BYTES = 16_000_000


def cores() -> int:
    """How many processes may work at once. Forking is safe only on Linux, and with no other thread."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_WORKERS)


def each(function: Callable[[bytes], T], sources: Iterable[tuple[K, bytes]]) -> Iterator[tuple[K, T]]:
    """The function's result for each source, in order."""
    for batch in _batches(sources):
        contents = [content for _, content in batch]
        workers = min(cores(), len(batch), sum(map(len, contents)) // _SHARE_BYTES)
        results = _in_parallel(function, contents, workers) if workers > 1 else _in_turn(function, contents)
        yield from zip((key for key, _ in batch), results, strict=True)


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


def _batches(sources: Iterable[tuple[K, bytes]]) -> Iterator[list[tuple[K, bytes]]]:
    batch, size = [], 0
    for source in sources:
        batch.append(source)
        size += len(source[1])
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _in_turn(function: Callable[[bytes], T], contents: Sequence[bytes]) -> Iterator[T]:
    for content in contents:
        with gc_paused():
            result = function(content)
        yield result


def _in_parallel(function: Callable[[bytes], T], contents: Sequence[bytes], workers: int) -> list[T]:
    """This process takes the first share, and that of any worker that cannot start or does not finish."""
    import multiprocessing

    context = multiprocessing.get_context("fork")
    shares = [contents[first::workers] for first in range(workers)]
    inboxes: dict[int, Connection] = {}
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            for number in range(1, workers):
                inbox, outbox = map(stack.enter_context, context.Pipe(duplex=False))
                unused = [inbox, *inboxes.values()]
                worker = context.Process(target=_work, args=(function, shares[number], outbox, unused))
                worker.start()
                stack.callback(worker.join)
                stack.callback(worker.kill)
                outbox.close()
                inboxes[number] = inbox
        done = [
            _received(inboxes.get(number)) or list(_in_turn(function, share))
            for number, share in enumerate(shares)
        ]
    return [done[at % workers][at // workers] for at in range(len(contents))]


def _work(
    function: Callable[[bytes], T], share: Sequence[bytes], outbox: "Connection", unused: "list[Connection]"
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports Ctrl+C, once.
    for inbox in unused:
        inbox.close()  # Else sending would wait for ever on a parent that has died.
    with contextlib.suppress(Exception):  # The parent meets the same error, and reports it.
        outbox.send(list(_in_turn(function, share)))


def _received(inbox: "Connection | None") -> list[T] | None:
    try:
        results: list[T] | None = inbox.recv() if inbox else None
    except (EOFError, OSError):
        return None
    return results
