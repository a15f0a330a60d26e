"""Running an iterator ahead of its consumer."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")

_END: Any = object()


def prefetched(iterable: Iterable[Item], depth: int) -> Generator[Item, None, None]:
    """The items of `iterable`, made on one other thread and at most `depth` ahead, from the first `next` on.

    An error is raised where its item would have come. Closing the result stops the thread and closes the iterator.
    """
    iterator = iter(iterable)
    pool = ThreadPoolExecutor(1, thread_name_prefix="prefetch")
    try:
        ahead = deque(pool.submit(next, iterator, _END) for _ in range(max(1, depth)))
        while (item := ahead.popleft().result()) is not _END:
            ahead.append(pool.submit(next, iterator, _END))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)
        if isinstance(iterator, Generator):
            iterator.close()
