"""A function applied to many items in several processes, any of which may die or be interrupted."""

import os
import signal
from collections.abc import Callable, Generator, Sequence
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_processes(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Generator[tuple[Item, Result | None], None, None]:
    """Each item with its result, in any order; with None if it kills the process that works on it."""
    if workers <= 1:
        yield from ((item, function(item)) for item in items)
        return
    lost = yield from _pooled(function, items, workers)
    # One death takes the whole pool with it. Trying each item alone shows which was to blame.
    for item in lost:
        if (yield from _pooled(function, [item], 1)):
            yield item, None


def _pooled(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Generator[tuple[Item, Result], None, list[Item]]:
    """Yield the results as they come, and return the items that got none."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import active_children

    lost = dict.fromkeys(items)
    others = active_children()
    with ProcessPoolExecutor(workers, initializer=_follow_parent) as pool:
        try:
            futures = {pool.submit(function, item): item for item in items}
            for future in as_completed(futures):
                yield futures[future], future.result()
                del lost[futures[future]]
        except BrokenExecutor:
            pass
        except BaseException:
            # Closing the pool would wait for all its work.
            for worker in set(active_children()).difference(others):
                worker.kill()
            raise
    return list(lost)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it however it ends."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
