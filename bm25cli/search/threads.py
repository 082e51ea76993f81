"""Shares out work that lets go of the interpreter: reading in a kernel, and matching in RE2."""

from __future__ import annotations

from bm25cli.indexing.freshness import usable_cores

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from concurrent.futures import Future
    from typing import TypeVar

    Item = TypeVar("Item")
    Result = TypeVar("Result")

WARM_UP = 8  # items; fewer do not repay the import
_MOST_THREADS = 8


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], was_free: Callable[[Result], bool] = lambda _: True
) -> Iterator[Result]:
    """The results in order, worked out a little ahead. Threads are used only while the results tell that the
    interpreter `was_free`, since they slow each other down when they queue for it."""
    threads = min(usable_cores(), _MOST_THREADS)
    pool = None
    pending: list[Future[Result]] = []
    streak = 0
    try:
        for item in items:
            if streak < WARM_UP or threads == 1:
                while pending:
                    yield pending.pop(0).result()
                result = work(item)
            else:
                from concurrent.futures import ThreadPoolExecutor

                pool = pool or ThreadPoolExecutor(threads)
                pending.append(pool.submit(work, item))
                if len(pending) <= 2 * threads:
                    continue
                result = pending.pop(0).result()
            streak = streak + 1 if was_free(result) else 0
            yield result
        while pending:
            yield pending.pop(0).result()
    finally:
        if pool is not None:
            pool.shutdown(cancel_futures=True)
