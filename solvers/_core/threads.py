"""Threads over row blocks. BLAS barely parallelises tall, thin products, so its threads are borrowed."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_POOL: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)
# BLAS's thread count belongs to the process. Two fits that each saved and restored it could leave it at one.
_BORROWING = threading.Lock()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def borrowed(most: int) -> Iterator[None]:
    """Let `spread` use as many threads as BLAS may, up to `most`, while BLAS itself uses one."""
    if not _BORROWING.acquire(blocking=False):
        yield
        return
    try:
        allowed = max((library.num_threads for library in _blas().lib_controllers), default=1)
        if allowed == 1:
            yield
            return
        count = min(most, allowed)
        with _blas().limit(limits=1), ThreadPoolExecutor(count) as pool:
            token = _POOL.set(pool if count > 1 else None)
            try:
                yield
            finally:
                _POOL.reset(token)
    finally:
        _BORROWING.release()


def spread(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`map`, on the borrowed threads if there are any."""
    pool = _POOL.get()
    return map(function, items) if pool is None or len(items) == 1 else pool.map(function, items)
