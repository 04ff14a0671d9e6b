"""A loss on some rows, and one pass over them for its value and derivatives."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from solvers._core import design
from solvers._core.design import Basis
from solvers._core.loss import Array, Loss
from solvers._core.rows import Block, MemoryRows, Rows

_MOST_NAMED = 12


class Point(NamedTuple):
    """The loss near `theta`. A Hessian that was not asked for is None."""

    theta: Array
    value: float
    gradient: Array
    hessian: Any


class Solution(NamedTuple):
    # The intercept, if any, and then the slopes.
    coefficients: Array
    value: float
    iterations: int


class Problem(NamedTuple):
    loss: Loss
    settings: Mapping[str, Any]
    rows: Rows
    intercept: bool

    @property
    def size(self) -> int:
        return self.rows.width + self.intercept

    def evaluate(self, basis: Basis, theta: Array, hessian: bool) -> Point:
        sums = self.rows.reduce(_block_sums, self.loss, self.settings, basis, theta, hessian)
        return self.penalised(basis, Point(theta, sums[0], sums[1], sums[2] if hessian else None))

    def penalised(self, basis: Basis, point: Point, share: float = 1.0) -> Point:
        """Add `share` of the penalty to sums over rows. Their arrays are reused."""
        if self.loss.penalty is None:
            return point
        theta, total, gradient, hessian = point
        value, slope, curvature = self.loss.penalty(basis.slopes(theta), **self.settings)
        first, is_matrix = int(self.intercept), getattr(curvature, "ndim", 0) == 2
        if basis.scale is None and basis.rotation is None:
            gradient[first:] += slope if share == 1 else share * slope
            if hessian is not None and is_matrix:
                hessian[first:, first:] += share * curvature
            elif hessian is not None:
                hessian.flat[first * (len(theta) + 1) :: len(theta) + 1] += share * curvature
        else:
            jacobian = basis.slopes(np.eye(len(theta)))
            gradient += share * (slope @ jacobian)
            if hessian is not None:
                hessian += (
                    share * (jacobian.T @ curvature if is_matrix else jacobian.T * curvature) @ jacobian
                )
        return Point(theta, total + share * value, gradient, hessian)

    def penalty_curvature(self) -> Array:
        """The penalty's Hessian at zero: a matrix, or a vector if it is diagonal."""
        zero = np.zeros(self.rows.width)
        curvature = 0.0 if self.loss.penalty is None else self.loss.penalty(zero, **self.settings)[2]
        return np.asarray(zero + curvature)

    def sampled_basis(self) -> Basis:
        """Centre the columns if a few rows show an offset that would cost digits. It also costs a copy."""
        if not self.intercept or not isinstance(self.rows, MemoryRows):
            return Basis(self.intercept)
        X = self.rows.take(slice(0, None, self.rows.count // 31 + 1))[0]
        share = design.ones(len(X)) / max(len(X), 1)
        mean = share @ X
        squared = mean * mean
        offsets = squared / (share @ (X * X) - squared * (1 - 1e-9) + 1e-300)
        return Basis(True, mean if offsets.sum() > 100 + len(mean) else None)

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
    block: Block, loss: Loss, settings: Mapping[str, Any], basis: Basis, theta: Array, hessian: bool
) -> tuple[float, Array, Any]:
    X, arrays, weights = block
    return row_sums((basis.columns(X), arrays, weights), loss, settings, theta, hessian)


def row_sums(
    block: Block, loss: Loss, settings: Mapping[str, Any], theta: Array, hessian: bool
) -> tuple[float, Array, Any]:
    """Value, gradient and Hessian (or 0) of a block that is already in the coordinates of `theta`."""
    Z, arrays, weights = block
    count, bordered = len(Z), len(theta) > Z.shape[1]
    score = design.scores(Z, theta) if np.count_nonzero(theta) else np.zeros(count)
    values = design.per_row(loss.value(score, *arrays, **settings), count, None)
    value = float(values.dot(design.ones(count) if weights is None else weights))
    gradient = design.project(
        Z, design.per_row(loss.slope(score, *arrays, **settings), count, weights), bordered
    )
    if not hessian:
        return value, gradient, 0.0
    curvature = loss.curvature(score, *arrays, **settings)
    return value, gradient, design.gram(Z, curvature if weights is None else curvature * weights, bordered)
