"""The coordinates in which a fit is computed, and the products of one block of the design matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from solvers._core.loss import Array

# OpenBLAS has kernels for small products that are twice as fast as its symmetric one. These sizes reach them.
_STACK_ROWS = 256
_STACK_WIDTH = {"rows": 60, "columns": 32}
_ONES = np.ones(2**15)
_ONES.flags.writeable = False


@dataclass(frozen=True, slots=True)
class Basis:
    """The score is [1, (x - shift) * scale] @ rotation @ theta, with the 1 only if there is an intercept."""

    intercept: bool
    shift: Array | None = None
    scale: Array | None = None
    rotation: Array | None = None

    def columns(self, X: Array) -> Array:
        """A block in these coordinates. Unless rotated it lacks the column of ones, which saves a copy."""
        if self.rotation is not None:
            return self.packed(X) @ self.rotation
        if self.shift is not None:
            X = X - self.shift
        return X if self.scale is None else X * self.scale

    def packed(self, X: Array) -> Array:
        """A new column-major block with its column of ones, not yet rotated."""
        Z = np.empty((len(X), X.shape[1] + self.intercept), order="F")
        rest = Z[:, self.intercept :]
        rest[...] = X
        if self.intercept:
            Z[:, 0] = 1.0
        if self.shift is not None:
            rest -= self.shift
        if self.scale is not None:
            rest *= self.scale
        return Z

    def slopes(self, theta: Array) -> Array:
        """The coefficients of the user's columns. `theta` may be a matrix of such vectors, side by side."""
        if self.rotation is not None:
            theta = self.rotation @ theta
        return theta[self.intercept :] if self.scale is None else (theta[self.intercept :].T * self.scale).T

    def original(self, theta: Array) -> Array:
        """The intercept, if any, and then the slopes."""
        if self.shift is None and self.scale is None and self.rotation is None:
            return theta
        slopes = self.slopes(theta)
        if not self.intercept:
            return slopes
        level = theta[:1] if self.rotation is None else self.rotation[:1] @ theta
        return np.concatenate([level if self.shift is None else level - self.shift @ slopes, slopes])

    def internal(self, coefficients: Array) -> Array:
        """The inverse of `original`."""
        theta = coefficients.copy()
        if self.shift is not None:
            theta[0] += self.shift @ coefficients[1:]
        if self.scale is not None:
            theta[self.intercept :] /= self.scale
        return theta if self.rotation is None else np.linalg.solve(self.rotation, theta)


def ones(count: int) -> Array:
    return _ONES[:count] if count <= len(_ONES) else np.ones(count)


def per_row(values: Any, count: int, weights: Array | None) -> Array:
    """What a row function returned, as one weighted value a row."""
    if weights is not None:
        return weights * values  # type: ignore[no-any-return]
    return values if getattr(values, "ndim", 0) else np.full(count, values, np.float64)


def scores(Z: Array, theta: Array) -> Array:
    """Z @ theta, where Z may lack its column of ones."""
    if len(theta) == Z.shape[1]:
        return _times(Z, theta)
    score = _times(Z, theta[1:])
    score += theta[0]
    return score


def _times(Z: Array, theta: Array) -> Array:
    return Z[:, 0] * theta if len(theta) == 1 else Z @ theta


def project(Z: Array, values: Array, bordered: bool) -> Array:
    """Zᵀ values. If `bordered`, a column of ones is put before Z."""
    product = values @ Z
    return np.concatenate([[values.dot(ones(len(Z)))], product]) if bordered else product


def gram(Z: Array, weights: Any, bordered: bool) -> Array:
    """Zᵀ diag(weights) Z for weights of either sign, or one scalar. If `bordered`, as in `project`."""
    if not getattr(weights, "ndim", 0):
        inner = weights * _squared(Z)
    elif len(Z) < _STACK_ROWS:
        inner = (Z.T * weights).dot(Z)
    else:
        rooted = Z * np.sqrt(np.abs(weights))[:, None]
        inner = _squared(rooted)
        if weights.min() < 0:
            inner -= 2 * _squared(rooted[weights < 0])
    if not bordered:
        return inner  # type: ignore[no-any-return]
    whole = np.empty((len(inner) + 1, len(inner) + 1))
    whole[1:, 1:] = inner
    whole[0] = whole[:, 0] = project(Z, per_row(weights, len(Z), None), True)
    return whole


def _squared(Z: Array) -> Array:
    count, width = Z.shape
    if count < 4 * _STACK_ROWS or not 1 < width <= _STACK_WIDTH["columns" if Z.flags.fnc else "rows"]:
        return Z.T @ Z
    even = count - count % _STACK_ROWS
    stack, rest = Z[:even].reshape(-1, _STACK_ROWS, width), Z[even:]
    product = np.empty((width, width))
    # NumPy sends Zᵀ Z to the symmetric kernel. Leaving out one column keeps it from noticing.
    product[1:] = (stack[:, :, 1:].mT @ stack).sum(axis=0) + rest[:, 1:].T @ rest
    product[0, 1:] = product[1:, 0]
    product[0, 0] = Z[:, 0] @ Z[:, 0]
    return product
