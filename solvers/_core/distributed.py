"""The loop over row blocks for Dask collections. Each partition is reduced where it lies."""

import functools
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import dask.array
import numpy as np
from dask.delayed import delayed

from solvers._core import inputs
from solvers._core.loss import Data, Domain
from solvers._core.rows import WEIGHTS, MemoryRows, Result, add
from solvers.errors import InputError, ShapeError

_MERGED_AT_ONCE = 16


class DaskRows:
    is_small = False

    def __init__(self, data: Mapping[str, Data], weights: Data, domains: Mapping[str, Domain]) -> None:
        self.name, X = next(iter(data.items()))
        self.columns, self.is_vector = inputs.column_names(X), np.ndim(X) == 1
        named = dict(data) if weights is None else {**data, WEIGHTS: weights}
        parts = zip(*_partitions(named), strict=True)
        self._parts = [(dict(zip(named, part, strict=True)), weights is not None, domains) for part in parts]
        # This first pass also checks every value, so later ones need not.
        self.count, self.width = self._merged(_checked_shape, lambda a, b: (a[0] + b[0], a[1]))

    def reduce(
        self, function: Callable[..., Result], *arguments: Any, merge: Callable[[Any, Any], Any] = add
    ) -> Result:
        return self._merged(lambda rows: rows.reduce(function, *arguments, merge=merge), merge)

    def _merged(self, function: Callable[[MemoryRows], Result], merge: Callable[[Any, Any], Any]) -> Result:
        results = [delayed(_on_partition)(function, number, *part) for number, part in enumerate(self._parts)]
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
    function: Callable[[MemoryRows], Any], number: int, data: dict[str, Data], weighted: bool, domains: Any
) -> list[Any]:
    """The result, or the fault in the input: returned, so that the first in row order is the one reported."""
    data = dict(data)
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


def _partitions(data: Mapping[str, Data]) -> list[list[Any]]:
    """Each input as a list of delayed parts, cut at the same rows."""
    leader = next(values for values in data.values() if inputs.is_dask(values))
    if all(_is_cut_like(values, leader) for values in data.values()):
        return [_delayed_parts(values) for values in data.values()]
    arrays = [_as_array(name, values) for name, values in data.items()]
    inputs.require_same_rows(dict.fromkeys(data), [len(array) for array in arrays])
    for name, values in data.items():
        if (
            hasattr(values, "index")
            and hasattr(leader, "index")
            and values is not leader
            and hasattr(values, "ndim")
        ):
            _require_same_index(name, values, leader)
    cuts = next(
        array for array, values in zip(arrays, data.values(), strict=True) if values is leader
    ).chunks[0]
    return [_delayed_parts(array.rechunk({0: cuts})) for array in arrays]


def _require_same_index(name: str, values: Data, leader: Data) -> None:
    from solvers.errors import AlignmentError

    ours, theirs = (
        index.to_dask_array(lengths=True) if inputs.is_dask(index) else np.asarray(index)
        for index in (leader.index, values.index)
    )
    differs = ours != theirs
    if differs.any().compute():
        raise AlignmentError(
            f"the index of {name} differs from the others, first at row {differs.argmax().compute()}: "
            "align them, or pass arrays to pair the rows by position"
        )


def _is_cut_like(values: Data, leader: Data) -> bool:
    """Whether partitions can be paired as they are. Where lengths are unknown, each pair is checked later."""
    if not inputs.is_dask(values):
        return False
    ours, theirs = (_lengths(collection) for collection in (values, leader))
    return len(ours) == len(theirs) and not np.any(np.abs(ours - theirs) > 0)


def _lengths(collection: Data) -> Any:
    if isinstance(collection, dask.array.Array):
        return np.array(collection.chunks[0], dtype=np.float64)
    return np.full(collection.npartitions, np.nan)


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
