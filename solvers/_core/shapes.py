"""The shapes that generated formulas take and return."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from solvers._core.inputs import is_dask, numbers
from solvers._core.loss import Array, Data
from solvers.errors import InputError, ShapeError


class Axis(NamedTuple):
    """Its length is the size called `symbol`, if there is one, plus `extra`."""

    symbol: str
    extra: int


class Declared(NamedTuple):
    name: str
    axes: tuple[Axis, ...]
    text: str


@cache
def declarations(layout: str) -> tuple[Declared, ...]:
    """Read a layout such as `X[N, M + 1], y[N], lam`."""
    found = []
    for match in re.finditer(r"(\w+)(?:\[(.*?)\])?", layout):
        parts = re.findall(r"(?=\w)([A-Za-z]\w*)?([+-]?\d+)?", (match[2] or "").replace(" ", ""))
        found.append(
            Declared(match[1], tuple(Axis(name, int(extra or 0)) for name, extra in parts), match[0])
        )
    return tuple(found)


def shaped(layout: str, *values: Data) -> tuple[Any, ...]:
    """The values as float64, once their shapes are seen to fit the layout: NumPy would broadcast a slip."""
    return measured(layout, values, {})


def measured(layout: str, values: Sequence[Data], sizes: dict[str, int]) -> tuple[Any, ...]:
    """Like `shaped`, and the sizes that it finds are added to `sizes`."""
    arrays = []
    owners: dict[str, str] = {}
    for declared, value in zip(declarations(layout), values, strict=True):
        array = _with_axes(declared, value)
        for (symbol, extra), length in zip(declared.axes, array.shape, strict=True):
            owner = owners.setdefault(symbol, declared.name)
            wanted = extra + (sizes.setdefault(symbol, length - extra) if symbol else 0)
            if length != wanted:
                source = f", where {symbol} = {sizes[symbol]} as in {owner}" if symbol else ""
                raise ShapeError(
                    f"{declared.name} has the shape {array.shape}, but must be {declared.text}{source}"
                )
        arrays.append(array[()])
    return tuple(arrays)


def _with_axes(declared: Declared, value: Data) -> Array:
    if is_dask(value):
        raise InputError(
            f"{declared.name} is a Dask collection, which only `fit` of a sum over rows can take"
        )
    values = numbers(declared.name, value)
    array = np.asarray(values[:] if values.ndim else values, dtype=np.float64)
    if array.ndim == len(declared.axes) + 1 and array.shape[-1] == 1:
        return array[..., 0]
    if array.ndim != len(declared.axes):
        wanted = declared.text if declared.axes else "a number"
        raise ShapeError(f"{declared.name} has the shape {array.shape}, but must be {wanted}")
    return array


def named(names: Sequence[str], start: Data) -> Any:
    """A start by name, from a mapping, one value for each parameter, or the values of the only one."""
    if start is None:
        return None
    if isinstance(start, Mapping):
        if set(start) != set(names):
            raise InputError(f"start must name {', '.join(names)}, not {', '.join(map(str, start))}")
        return start
    values = [start] if len(names) == 1 else start
    if not hasattr(values, "__len__") or len(values) != len(names):
        raise ShapeError(f"start must hold one value for each of {', '.join(names)}")
    return dict(zip(names, values, strict=True))


def symmetric(blocks: Sequence[Sequence[Any]]) -> Array:
    """The Hessian by all entries of all parameters, from its blocks on and below the diagonal."""
    edges = np.cumsum([0, *(math.isqrt(np.size(row[-1])) for row in blocks)])
    matrix = np.empty((edges[-1], edges[-1]))
    for number, row in enumerate(blocks):
        for left, right, block in zip(edges, edges[1:], row, strict=False):
            down, flat = slice(edges[number], edges[number + 1]), np.reshape(block, (-1, right - left))
            matrix[left:right, down], matrix[down, left:right] = flat.T, flat
    return matrix


def log_determinant(matrix: Array) -> float:
    """Without forming the determinant, which overflows. NaN where it is not positive."""
    sign, size = np.linalg.slogdet(matrix)
    return float(size) if sign > 0 else math.nan
