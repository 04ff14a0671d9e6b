"""A loss on some rows, and one pass over them for its value and derivatives."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from solvers._core import design
from solvers._core.design import Basis
from solvers._core.loss import Array, Loss
from solvers._core.rows import Block, MemoryRows, Rows

_MOST_NAMED = 12

# These three are not frozen: that would add a tenth to the time of a small fit.


@dataclass(slots=True)
class Point:
    """The loss near `theta`. A value that was not asked for is NaN, and a Hessian is None."""

    theta: Array
    value: float
    gradient: Array
    hessian: Any


@dataclass(slots=True)
class Solution:
    # The intercept, if any, and then the slopes.
    coefficients: Array
    # None where the rows are a private copy, from which it can be had later.
    value: float | None
    iterations: int


@dataclass(slots=True)
class Problem:
    loss: Loss
    settings: Mapping[str, Any]
    rows: Rows
    intercept: bool
    penalty: Callable[..., tuple[Any, Any, Any]] | None

    @property
    def size(self) -> int:
        return self.rows.width + self.intercept

    def evaluate(
        self, basis: Basis, theta: Array, value: bool = True, hessian: bool = True, rough: bool = False
    ) -> Point:
        """One pass over the rows. A `rough` one has the precision and the range of float32."""
        sums = self.rows.reduce(_block_sums, self.loss, self.settings, basis, theta, value, hessian, rough)
        return self.penalised(basis, Point(theta, sums[0], sums[1], sums[2] if hessian else None))

    def penalised(self, basis: Basis, point: Point) -> Point:
        """Add the penalty to sums over rows, in place."""
        if self.penalty is None:
            return point
        size, hessian = len(point.theta), point.hessian
        value, slope, curvature = self.penalty(basis.slopes(point.theta), **self.settings)
        point.value += value
        if basis.scale is None and basis.rotation is None:
            point.gradient[self.intercept :] += slope
            if hessian is not None:
                design.add_curvature(hessian, self.intercept, size, curvature)
            return point
        jacobian = basis.slopes(np.eye(size))
        point.gradient += slope @ jacobian
        if hessian is not None:
            half = jacobian.T @ curvature if np.ndim(curvature) == 2 else jacobian.T * curvature
            hessian += half @ jacobian
        return point

    def drop_idle_penalty(self) -> None:
        """Spare every step the calls to a penalty of strength zero."""
        if self.penalty is not None:
            value, slope, curvature = self.penalty(design.ones(self.rows.width), **self.settings)
            if not (value or np.count_nonzero(slope) or isinstance(curvature, np.ndarray) or curvature):
                self.penalty = None

    def penalty_curvature(self) -> Array:
        """The penalty's Hessian at zero: a matrix, or a vector if it is diagonal."""
        zero = np.zeros(self.rows.width)
        return np.asarray(zero + (0.0 if self.penalty is None else self.penalty(zero, **self.settings)[2]))

    def sampled_basis(self, tolerated: float) -> Basis:
        """Centre the columns if a few rows show that their offsets inflate by more than is tolerated."""
        if not self.intercept or not isinstance(self.rows, MemoryRows):
            return Basis(self.intercept)
        X = self.rows.take(slice(0, None, self.rows.count // 31 + 1))[0]
        share = design.ones(len(X)) / max(len(X), 1)
        mean = share.dot(X)
        squared = mean * mean
        variance = share.dot(X * X) - squared * (1 - 1e-9) + 1e-300
        return Basis(True, mean if squared.dot(1 / variance) > tolerated + len(mean) else None)

    def keys(self, positions: Iterable[int]) -> list[Hashable]:
        """How the user knows these columns: by name, else by position."""
        columns = self.rows.columns
        return [int(position) if columns is None else columns[position] for position in positions]

    def labels(self) -> tuple[str, ...]:
        """The names of the coefficients in a table."""
        rows = self.rows
        names = rows.columns or ([rows.name] if rows.is_vector else (f"x{j}" for j in range(rows.width)))
        return ("intercept",) * self.intercept + tuple(map(str, names))

    def describe(self, keys: list[Hashable], with_intercept: bool = False) -> str:
        named = ", ".join(map(repr, keys[:_MOST_NAMED]))
        if len(keys) > _MOST_NAMED:
            named += f" and {len(keys) - _MOST_NAMED} more"
        text = f"column{'s' * (len(keys) > 1)} {named} of {self.rows.name}"
        return (self.rows.name if self.rows.is_vector else text) + " and the intercept" * with_intercept


def _block_sums(
    block: Block,
    loss: Loss,
    settings: Mapping[str, Any],
    basis: Basis,
    theta: Array,
    value: bool,
    hessian: bool,
    rough: bool,
) -> tuple[float, Array, Any]:
    X, arrays, weights = block
    if rough:
        block = compact(block, basis, np.float32, design.NARROW)
    elif hessian and basis.rotation is None and X.shape[1] < design.NARROW and X.strides[0] > X.itemsize:
        block = basis.packed(X), arrays, weights  # Short rows, turned into columns.
    else:
        block = basis.columns(X), arrays, weights
    point = evaluate_block(block, loss, settings, theta, value, hessian, overwrite=rough)
    return point.value, point.gradient, point.hessian if hessian else 0.0


def compact(block: Block, basis: Basis, dtype: type, narrow: int = design.NARROW_IF_KEPT) -> Block:
    """A copy in these coordinates and this precision, laid out for speed."""
    X, arrays, weights = block
    Z = basis.columns(X)
    Z = design.packed(Z, basis.intercept, dtype) if Z.shape[1] < narrow else Z.astype(dtype)
    return Z, [values.astype(dtype) for values in arrays], None if weights is None else weights.astype(dtype)


def evaluate_block(
    block: Block,
    loss: Loss,
    settings: Mapping[str, Any],
    theta: Array,
    value: bool,
    hessian: bool,
    overwrite: bool = False,
) -> Point:
    """The sums over a block that is already in the coordinates of `theta`. A Hessian may `overwrite` it."""
    Z, arrays, weights = block
    count, width = Z.shape
    bordered = len(theta) > width
    score = design.scores(Z, theta) if theta[-1] or np.count_nonzero(theta) else design.zeros(count, Z.dtype)
    slope = design.per_row(loss.slope(score, *arrays, **settings), count, weights)
    point = Point(theta, math.nan, design.project(Z, slope, bordered), None)
    if value:
        values = design.per_row(loss.value(score, *arrays, **settings), count, None)
        point.value = float(values.dot(design.ones(count) if weights is None else weights))
    if hessian:
        curvature = loss.curvature(score, *arrays, **settings)
        curvature = curvature if weights is None else curvature * weights
        point.hessian = design.gram(Z, curvature, bordered, overwrite)
    return point
