"""Per-frame work on several threads. FFmpeg, zlib and NumPy all release the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from vsr_shootout import hardware

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8  # each holds a frame or two


def thread_count() -> int:
    return min(len(hardware.cores()), _MAX_THREADS)


def mapped(function: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    """Like `map`, on the lane's cores. Unlike `Executor.map`, it takes only a few items ahead."""
    threads = thread_count()
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
