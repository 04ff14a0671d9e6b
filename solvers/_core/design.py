"""The coordinates in which a fit is computed, and the products of one block of the design matrix."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.blas import daxpy

from solvers._core.loss import Array

# OpenBLAS has kernels for products of so many terms that are twice as fast as its symmetric one, or more.
_SMALL_PRODUCT = 10**6
# Up to these widths, stacks of such products pay: with weights or by columns, and on plain rows.
_STACKED_WIDTH, _STACKED_ROW_WIDTH = 31, 60
# NumPy and BLAS are slow along short rows. Below these widths, turning a block into columns pays at once, and
# when it is read often.
NARROW, NARROW_IF_KEPT = 8, _STACKED_WIDTH
# It is turned in pieces that fit the innermost cache.
_TURNED_VALUES = 12_000
_FLOAT = np.dtype(np.float64)
# Read-only vectors in both precisions, of which a slice is cheaper than a new one. The zeros take no memory.
_ONES: dict[Any, Array] = {dtype: np.ones(2**16, dtype) for dtype in (_FLOAT, np.dtype(np.float32))}
_ZEROS = {dtype: np.broadcast_to(np.zeros(1, dtype), 2**28) for dtype in _ONES}
for _kept in _ONES.values():
    _kept.flags.writeable = False


class Basis(NamedTuple):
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
        Z = packed(X, self.intercept)
        rest = Z[:, self.intercept :]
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
        whole = np.empty((len(slopes) + 1, *theta.shape[1:]))
        level = theta[0] if self.rotation is None else self.rotation[0].dot(theta)
        whole[0], whole[1:] = level if self.shift is None else level - self.shift.dot(slopes), slopes
        return whole

    def internal(self, coefficients: Array) -> Array:
        """The inverse of `original`."""
        theta = coefficients.copy()
        if self.shift is not None:
            theta[0] += self.shift @ coefficients[1:]
        if self.scale is not None:
            theta[self.intercept :] /= self.scale
        return theta if self.rotation is None else np.asarray(np.linalg.solve(self.rotation, theta), float)

    def converted(self, theta: Array, source: "Basis") -> Array:
        return theta if source is self else self.internal(source.original(theta))


def packed(X: Array, bordered: bool, dtype: type = np.float64) -> Array:
    """A column-major copy. If `bordered`, a column of ones is put before X."""
    Z: Array = np.empty((len(X), X.shape[1] + bordered), dtype, "F")
    if X.size > _TURNED_VALUES and X.flags.c_contiguous:
        length = max(_TURNED_VALUES // X.shape[1], 256)
        for first in range(0, len(X), length):
            Z[first : first + length, bordered:] = X[first : first + length]
    else:
        Z[:, bordered:] = X
    if bordered:
        Z[:, 0] = 1.0
    return Z


def ones(count: int, dtype: np.dtype[Any] = _FLOAT) -> Array:
    return _ONES[dtype][:count] if count <= 2**16 else np.ones(count, dtype)


def zeros(count: int, dtype: np.dtype[Any] = _FLOAT) -> Array:
    return _ZEROS[dtype][:count]


def per_row(values: Any, count: int, weights: Array | None) -> Array:
    """What a row function returned, as one weighted value a row."""
    if weights is not None:
        return np.asarray(weights * values)
    return values if type(values) is np.ndarray and values.ndim else np.full(count, values, np.float64)


def scores(Z: Array, theta: Array) -> Array:
    """Z @ theta, where Z may lack its column of ones."""
    width, theta = Z.shape[1], np.asarray(theta, Z.dtype)
    slopes = theta if len(theta) == width else theta[1:]
    # `dot` is quicker to call and always frees the GIL, but it would copy a block that has gaps.
    score = Z[:, 0] * slopes if width == 1 else Z.dot(slopes) if Z.flags.forc else Z @ slopes
    if slopes is not theta:
        score += theta[0]
    return score


def project(Z: Array, values: Array, bordered: bool) -> Array:
    """Zᵀ values. If `bordered`, a column of ones is put before Z."""
    values = np.asarray(values, Z.dtype)
    product = values.dot(Z) if Z.flags.forc else values @ Z
    if not bordered:
        return np.asarray(product, float)
    whole = np.empty(len(product) + 1)
    whole[0], whole[1:] = values.dot(ones(len(Z), Z.dtype)), product
    return whole


def add_curvature(matrix: Array, first: int, end: int, curvature: Any) -> None:
    """Add a matrix, a diagonal or a multiple of I to rows and columns `first` to `end`, in place."""
    if isinstance(curvature, float) and first < end:
        stride = len(matrix) + 1
        daxpy(_ONES[_FLOAT], matrix.ravel("K"), end - first, curvature, 0, 1, first * stride, stride)
    elif np.ndim(curvature) == 2:
        matrix[first:end, first:end] += curvature
    else:
        diagonal = np.arange(first, end)
        matrix[diagonal, diagonal] += curvature


def gram(Z: Array, weights: Any, bordered: bool, overwrite: bool = False) -> Array:
    """Zᵀ diag(weights) Z for weights of either sign, or one scalar. If `bordered`, as in `project`.

    The products are taken in the precision of Z. They fit the cache better if they may `overwrite` it.
    """
    is_scalar = not getattr(weights, "ndim", 0)
    border = project(Z, ones(len(Z), Z.dtype) if is_scalar else weights, True) if bordered else None
    whole = inner = np.asarray(_squared(Z) if is_scalar else _weighted(Z, weights, overwrite), float)
    if border is not None:
        whole = np.empty((len(border), len(border)))
        whole[0] = whole[:, 0] = border
        whole[1:, 1:] = inner
    return weights * whole if is_scalar else whole


def _weighted(Z: Array, weights: Array, overwrite: bool) -> Array:
    width, weights = Z.shape[1], np.asarray(weights, Z.dtype)
    if width <= _STACKED_WIDTH and Z.flags.c_contiguous:
        weighted = weights.repeat(width).reshape(Z.shape)  # Broadcasting along short rows is slower.
        weighted *= Z
        return _product(weighted.T, Z)
    if width <= (NARROW if overwrite else _STACKED_WIDTH):
        return _product(Z.T * weights, Z)
    rooted = np.multiply(Z, np.sqrt(np.abs(weights))[:, None], out=Z if overwrite else None)
    product = _squared(rooted)
    return product - 2 * _squared(rooted[weights < 0]) if weights.min(initial=0) < 0 else product


def _squared(Z: Array) -> Array:
    count, width = Z.shape
    if count < 1024 or not 1 < width <= (_STACKED_WIDTH if Z.flags.fnc else _STACKED_ROW_WIDTH):
        return Z.T.dot(Z) if Z.flags.forc else Z.T @ Z
    product = np.empty((width, width))
    # NumPy sends Zᵀ Z to the symmetric kernel. Leaving out one column keeps it from noticing.
    product[1:] = _product(Z.T[1:], Z)
    product[0, 1:] = product[1:, 0]
    product[0, 0] = Z[:, 0] @ Z[:, 0]
    return product


def _product(left: Array, right: Array) -> Array:
    """left @ right, as a sum of small products."""
    count, width = right.shape
    if count * width * width <= _SMALL_PRODUCT:
        return left.dot(right) if left.flags.forc else left @ right
    length = 1024 if width <= _STACKED_WIDTH else 256
    even = count - count % length
    lefts = left.T[:even].reshape(-1, length, len(left))
    rights = right[:even].reshape(-1, length, width)
    return np.asarray((lefts.mT @ rights).sum(axis=0) + left[:, even:] @ right[even:])
