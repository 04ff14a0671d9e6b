"""The loop over row blocks. Everything else in the engine sees the data only through `reduce`."""

import copy
import functools
import operator
from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager, nullcontext
from types import SimpleNamespace
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from solvers._core import design, inputs, threads
from solvers._core.loss import Array, Data, Domain
from solvers.errors import ShapeError

# Some rows of the design matrix, of each other array, and of the weights. No weight is zero.
Block: TypeAlias = tuple[Array, list[Array], Array | None]
Result = TypeVar("Result")

WEIGHTS = "weights"
_FLOAT = np.dtype(np.float64)
# A block fits the cache, yet is long enough for threads to spend their time in NumPy, outside the GIL.
_BLOCK_VALUES = 220_000
_BLOCK_ROWS = (4096, 65536)
# Blocks are summed in this many runs whatever the number of threads, so that rounding does not depend on it.
_RUNS = 16
# Inputs up to this size are copied, so a fit's statistics survive later changes to them.
_COPIED_VALUES = 2**15
# BLAS splits longer vectors over its threads, which wait milliseconds for one another on a busy machine.
_UNSPLIT_ROWS = 10_000
_THREADED_VALUES = 2**20
# Wider blocks are the kind of product that BLAS's own threads are good at.
_BLAS_WIDTH = 512


def add(left: Any, right: Any) -> Any:
    return tuple(map(operator.add, left, right))


class Rows(Protocol):
    """A design matrix and the arrays that go with it, in memory or not."""

    name: str
    columns: tuple[Hashable, ...] | None
    count: int
    width: int
    is_vector: bool
    # Whether `at_work` can be skipped.
    is_small: bool
    # Whether the user's later changes to the input cannot reach these rows.
    is_copy: bool

    def reduce(
        self, function: Callable[..., Result], *arguments: Any, merge: Callable[[Any, Any], Any] = add
    ) -> Result:
        """`function(block, *arguments)` of every block, merged in order."""

    def require_finite(self) -> None:
        """Raise for the first NaN or infinity. This costs a pass, so it waits until a sum is not finite."""

    def at_work(self) -> AbstractContextManager[None]:
        """The context in which `reduce` is fastest."""


def forgotten(rows: Rows) -> Any:
    """What a stored fit remembers of its rows."""
    return SimpleNamespace(
        **{key: getattr(rows, key) for key in ("name", "columns", "count", "width", "is_vector")}
    )


class MemoryRows:
    """Rows in this process, read in float64 a block at a time."""

    columns: tuple[Hashable, ...] | None = None
    index: Any = None
    weights: Any = None
    has_zero_weights = is_vector = False
    is_small = True
    _blocks = slice(None)

    def __init__(self, data: Mapping[str, Data], weights: Data, domains: Mapping[str, Domain]) -> None:
        if weights is not None:
            data, domains = {**data, WEIGHTS: weights}, {**domains, WEIGHTS: "non-negative"}
        self.name, *self.names = data
        X, *arrays = data.values()
        if not _are_ready(X, arrays):
            X, arrays = self._read(data)
        if X.ndim == 1:
            X, self.is_vector = X[:, None], True
        self.count, self.width = X.shape
        for name in domains:
            if name in self.names:
                inputs.require_inside(name, arrays[self.names.index(name)], domains[name], self.index)
        self.is_copy = self.count * (self.width + 1) <= _COPIED_VALUES
        if self.is_copy:
            X, arrays = X.astype(float), [values.astype(float) for values in arrays]
        self.X, self.arrays = X, arrays
        if weights is not None:
            self.weights = arrays.pop()
            self.has_zero_weights = not self.weights.all()
            if self.has_zero_weights:
                self.require_finite()  # These rows never reach a sum.
        # All rows as one block, if they fit in one.
        self.whole: Block | None = X, arrays, self.weights
        if self.has_zero_weights or not self.is_copy:
            self.whole = self.take(slice(None)) if self.count <= self.block_rows else None
            self.is_small = self.count <= _UNSPLIT_ROWS and self.whole is not None

    def _read(self, data: Mapping[str, Data]) -> tuple[Any, list[Any]]:
        X, *arrays = [inputs.numbers(name, values) for name, values in data.items()]
        if X.ndim not in (1, 2):
            raise ShapeError(
                f"{self.name} must be a matrix with a row an observation, but has shape {X.shape}"
            )
        arrays = list(map(_as_vector, self.names, arrays))
        self.index = inputs.require_same_rows(data, [len(X), *map(len, arrays)])
        self.columns = inputs.column_names(data[self.name])
        return X, arrays

    @property
    def block_rows(self) -> int:
        return min(max(_BLOCK_VALUES // (self.width + 1) // 256 * 256, _BLOCK_ROWS[0]), _BLOCK_ROWS[1])

    @property
    def starts(self) -> range:
        return range(0, self.count, self.block_rows)[self._blocks]

    def take(self, rows: Any) -> Block:
        weights = None if self.weights is None else np.asarray(self.weights[rows], np.float64)
        # `take` gathers rows faster than indexing does, but would first copy an array of another layout.
        gathers = type(rows) is np.ndarray and type(self.X) is np.ndarray and self.X.flags.c_contiguous
        X = np.asarray(self.X.take(rows, axis=0) if gathers else self.X[rows], np.float64)
        arrays = [np.asarray(values[rows], np.float64) for values in self.arrays]
        if weights is None or not self.has_zero_weights:
            return X, arrays, weights
        kept = weights > 0
        return X[kept], [values[kept] for values in arrays], weights[kept]

    def like(self, block: Block) -> "MemoryRows":
        """Other rows under the same names."""
        X, arrays, weights = block
        return MemoryRows(dict(zip([self.name, *self.names], [X, *arrays], strict=False)), weights, {})

    def sample(self, count: int) -> Block:
        """One row from each of `count` equal stretches, weighted to stand for it.

        The rows are scattered within their stretches, so that neither order nor a period biases them.
        """
        stretches, length = np.arange(float(count)), self.count / count
        turns = stretches * stretches * 0.6180339887498949
        X, arrays, weights = self.take(((stretches + (turns - np.floor(turns))) * length).astype(np.intp))
        return X, arrays, design.per_row(length, len(X), weights)

    def thinned(self, first: int, stride: int) -> tuple["MemoryRows", float]:
        """Rows whose `reduce` visits only every so many blocks, and their share of all rows."""
        rows = copy.copy(self)
        rows._blocks = slice(first, None, stride)
        return rows, sum(min(self.block_rows, self.count - start) for start in rows.starts) / self.count

    def reduce(
        self, function: Callable[..., Result], *arguments: Any, merge: Callable[[Any, Any], Any] = add
    ) -> Result:
        if self.whole is not None:
            return function(self.whole, *arguments)
        size, starts = self.block_rows, self.starts
        length = -(-len(starts) // _RUNS)

        @np.errstate(all="ignore")
        def run(first: int) -> Result:
            blocks = (self.take(slice(start, start + size)) for start in starts[first : first + length])
            return functools.reduce(merge, (function(block, *arguments) for block in blocks))

        return functools.reduce(merge, threads.spread(run, range(0, len(starts), length)))

    def at_work(self) -> AbstractContextManager[None]:
        if self.is_small or self.width > _BLAS_WIDTH:
            return nullcontext()
        # Memory bandwidth limits narrow data, and each thread holds a few blocks.
        most = max(4, self.width // 8)
        # With one or two columns, NumPy's calls are so short that threads only queue for the GIL.
        pays = self.width > 2 and self.count * (self.width + 4) > _THREADED_VALUES
        return threads.borrowed(most if pays else 1)

    def require_finite(self) -> None:
        for first in range(0, self.count, self.block_rows):
            X = self.X[first : first + self.block_rows]
            values = X[:, 0] if self.is_vector else X
            inputs.require_finite(self.name, values, index=self.index, columns=self.columns, first=first)
        for name, values in zip(self.names, [*self.arrays, self.weights], strict=False):
            inputs.require_finite(name, values, index=self.index)


def _are_ready(X: Data, arrays: list[Data]) -> bool:
    """Whether these are float64 arrays of matching shapes, which need no reading."""
    if type(X) is not np.ndarray or X.dtype is not _FLOAT or not 0 < X.ndim < 3:
        return False
    shape = (len(X),)
    for values in arrays:
        if type(values) is not np.ndarray or values.dtype is not _FLOAT or values.shape != shape:
            return False
    return True


def _as_vector(name: str, values: Any) -> Any:
    if values.ndim == 2 and values.shape[1] == 1:
        return values[:][:, 0]
    if values.ndim != 1:
        raise ShapeError(f"{name} must hold one number a row, but has shape {values.shape}")
    return values
