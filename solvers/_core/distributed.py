"""The loop over row blocks for Dask collections. Each partition is reduced where it lies."""

import functools
import itertools
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import dask.array
import numpy as np
from dask.delayed import delayed

from solvers._core import inputs
from solvers._core.loss import Data, Domain
from solvers._core.rows import WEIGHTS, MemoryRows, Result, add
from solvers.errors import AlignmentError, InputError, ShapeError

_MERGED_AT_ONCE = 16


class DaskRows:
    is_small = is_copy = False

    def __init__(self, data: Mapping[str, Data], weights: Data, domains: Mapping[str, Domain]) -> None:
        self.name, X = next(iter(data.items()))
        self.columns, self.is_vector = inputs.column_names(X), X.ndim == 1
        named = dict(data) if weights is None else {**data, WEIGHTS: weights}
        self._arguments = list(named), weights is not None, domains
        try:
            self._read(_as_given(named) or _recut(named))
        except ShapeError:  # Equally many partitions of unknown length need not be cut at the same rows.
            self._read(_recut(named))

    def _read(self, partitions: list[list[Any]]) -> None:
        """The first pass counts the rows and checks every value, so that later ones need not."""
        self._parts = list(zip(*partitions, strict=True))
        self.count, self.width = self._merged(_checked_shape, lambda a, b: (a[0] + b[0], a[1]))

    def reduce(
        self, function: Callable[..., Result], *arguments: Any, merge: Callable[[Any, Any], Any] = add
    ) -> Result:
        return self._merged(lambda rows: rows.reduce(function, *arguments, merge=merge), merge)

    def _merged(self, function: Callable[[MemoryRows], Result], merge: Callable[[Any, Any], Any]) -> Result:
        task = delayed(functools.partial(_on_partition, function, *self._arguments))
        results = [task(number, *part) for number, part in enumerate(self._parts)]
        while len(results) > 1:
            groups = (
                results[first : first + _MERGED_AT_ONCE] for first in range(0, len(results), _MERGED_AT_ONCE)
            )
            results = [delayed(_merge_all)(merge, *group) for group in groups]
        (result,) = results[0].compute()
        if isinstance(result, InputError):
            raise result
        return result  # type: ignore[no-any-return]

    def require_finite(self) -> None:
        """That was checked on construction."""

    def at_work(self) -> AbstractContextManager[None]:
        return nullcontext()


def _checked_shape(rows: MemoryRows) -> tuple[int, int]:
    rows.require_finite()
    return rows.count, rows.width


@np.errstate(all="ignore")
def _on_partition(
    function: Callable[[MemoryRows], Any],
    names: list[str],
    weighted: bool,
    domains: Any,
    number: int,
    *parts: Data,
) -> list[Any]:
    """The result, or the fault in the input: returned, so that the first in row order is the one reported."""
    data = dict(zip(names, parts, strict=True))
    weights = data.pop(WEIGHTS) if weighted else None
    try:
        return [function(MemoryRows(data, weights, domains))]
    except InputError as error:
        return [type(error)(f"in partition {number}, {error}")]


@np.errstate(all="ignore")
def _merge_all(merge: Callable[[Any, Any], Any], *boxed: list[Any]) -> list[Any]:
    results = [result for (result,) in boxed]
    faults = [result for result in results if isinstance(result, InputError)]
    return faults[:1] or [functools.reduce(merge, results)]


def _as_given(data: Mapping[str, Data]) -> list[list[Any]]:
    """Each input as a list of delayed parts, or nothing if they cannot be paired."""
    parts = [_delayed_parts(values) if inputs.is_dask(values) else [] for values in data.values()]
    return parts if len(set(map(len, parts))) == 1 else []


def _recut(data: Mapping[str, Data]) -> list[list[Any]]:
    """Each input as a list of delayed parts, cut at the same rows as the first."""
    arrays = [_as_array(name, values) for name, values in data.items()]
    inputs.require_same_rows(dict.fromkeys(data), [len(array) for array in arrays])
    _require_same_index({name: values.index for name, values in data.items() if hasattr(values, "loc")})
    return [_delayed_parts(array.rechunk({0: arrays[0].chunks[0]})) for array in arrays]


def _require_same_index(indexes: Mapping[str, Data]) -> None:
    labels = [
        (name, index.to_dask_array(lengths=True) if inputs.is_dask(index) else np.asarray(index))
        for name, index in indexes.items()
    ]
    for (first, ours), (second, theirs) in itertools.pairwise(labels):
        differs = dask.array.asarray(ours != theirs)
        if differs.any().compute():
            raise AlignmentError(
                f"the indexes of {first} and {second} differ, first at row {differs.argmax().compute()}: "
                "align them, or pass arrays to pair the rows by position"
            )


def _delayed_parts(collection: Data) -> list[Any]:
    if isinstance(collection, dask.array.Array):
        return list(_whole_rows(collection).to_delayed().ravel())
    return list(collection.to_delayed())


def _whole_rows(array: Data) -> Data:
    if array.ndim not in (1, 2):
        raise ShapeError(f"a Dask array of shape {array.shape} is neither a matrix nor a vector")
    return array.rechunk({1: -1}) if array.ndim == 2 and array.numblocks[1] > 1 else array


def _as_array(name: str, values: Data) -> Data:
    if not inputs.is_dask(values):
        return dask.array.from_array(inputs.finite_array(name, values), name=False)
    if not isinstance(values, dask.array.Array):
        return values.to_dask_array(lengths=True)
    # Finding the sizes changes the array, so a copy takes it.
    return values.copy().compute_chunk_sizes() if np.isnan(values.shape[0]) else values


def map_rows(X: Data, function: Callable[[Data], Data]) -> Data:
    """A lazy vector with one value for each row of X."""
    if isinstance(X, dask.array.Array):
        X = _whole_rows(X if X.ndim > 1 else X[:, None])
        return X.map_blocks(function, drop_axis=1, meta=np.empty(0))
    return X.map_partitions(function, meta=(None, np.float64))
