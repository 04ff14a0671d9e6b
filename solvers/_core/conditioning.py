"""Coordinates in which the columns are orthonormal, or the error that says why there are none."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.linalg.blas import dasum, ddot

from solvers._core import design
from solvers._core.design import Basis
from solvers._core.loss import Array, RowFunction
from solvers._core.problem import Problem
from solvers._core.rows import Block
from solvers.errors import DependentColumnsError, TooFewRowsError

EPSILON = float(np.finfo(np.float64).eps)
# The Gram matrix loses as many digits as its largest variance inflation has. Beyond this, QR replaces it.
CHOLESKY_INFLATION = 1e6
# Columns are dependent if they become so when changed by QR's own error, or by the rounding of their values.
_FACTORING_ERROR = 1e-13
_ROUNDING_ERROR = 2 * EPSILON
# Up to this inflation, and with a diagonal far from underflow, float32 gives an inverse about three digits.
_ROUGH_INFLATION, _ROUGH_DIAGONAL = 4e3, 1e-20
_HUGE = 1e250
_IDENTITIES = {size: np.eye(size, order="F") for size in range(16)}


def inverse_root(matrix: Array) -> Array | None:
    """The upper triangular P with P Pᵀ = matrix⁻¹, or None if the matrix is not positive definite."""
    factor, failed = lapack.dpotrf(matrix)
    return None if failed else lapack.dtrtri(factor, 0, 0, 1)[0]


def inverse_of(matrix: Array) -> Array | None:
    """The inverse, or None if the matrix is not positive definite."""
    if (identity := _IDENTITIES.get(len(matrix))) is not None:  # One call instead of three.
        _, inverse, failed = lapack.dposv(matrix, identity)
        return None if failed else inverse
    root = inverse_root(matrix)
    return None if root is None else root.dot(root.T)


def inflation(inverse: Array, matrix: Array) -> float:
    """The largest variance inflation: a condition number free of the columns' units."""
    diagonal = inverse.diagonal()
    factors = diagonal * matrix.diagonal()
    # This catches NaN, and columns so small that their squares underflow.
    return factors.item(factors.argmax()) if dasum(diagonal) + dasum(factors) < _HUGE else math.inf


def inflates_less(inverse: Array, matrix: Array, bound: float) -> bool:
    """Whether `inflation` is within a bound. The factors' sum is quicker, and mostly settles it."""
    size = len(matrix)
    total = ddot(inverse, matrix, size, 0, size + 1, 0, size + 1)
    return (total <= bound and dasum(inverse) < _HUGE) or inflation(inverse, matrix) <= bound


def suits_float32(inverse: Array | None, matrix: Array) -> bool:
    """Whether this Hessian can steer a fit when its products are taken in float32."""
    is_sound = inverse is not None and inflates_less(inverse, matrix, _ROUGH_INFLATION)
    return bool(is_sound and matrix.diagonal().min() > _ROUGH_DIAGONAL)


def is_fragile(basis: Basis, inverse: Array, matrix: Array) -> bool:
    """Whether a column varies by little more than the rounding of its offset."""
    shift = basis.shift
    return shift is not None and (shift * shift).dot(inverse.diagonal()[1:]) * matrix.item(0) > 1e26


@dataclass(frozen=True)
class Curvature:
    """Weights rows by the size of the loss's curvature at a point."""

    function: RowFunction
    settings: Mapping[str, Any]
    basis: Basis
    theta: Array


def _weights(block: Block, curvature: Curvature | None) -> Array:
    X, arrays, weights = block
    if curvature is None:
        return design.per_row(1.0, len(X), weights)
    score = design.scores(curvature.basis.columns(X), curvature.theta)
    return np.abs(design.per_row(curvature.function(score, *arrays, **curvature.settings), len(X), weights))


class Survey(NamedTuple):
    """What one pass shows of the rows that have weight."""

    rows: int
    weight: float
    mean: Array
    low: Array
    high: Array

    def merge(self, other: "Survey") -> "Survey":
        weight = self.weight + other.weight
        mean = self.mean + (other.mean - self.mean) * (other.weight / weight if weight else 0.0)
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return Survey(self.rows + other.rows, weight, mean, low, high)


def _survey(block: Block, curvature: Curvature | None) -> Survey:
    X, weights = design.packed(block[0], False), _weights(block, curvature)
    weight = float(weights.sum())
    mean = (weights / (weight or 1.0)) @ X
    return Survey(len(X), weight, mean, X.min(axis=0, initial=np.inf), X.max(axis=0, initial=-np.inf))


def _gram(block: Block, basis: Basis, curvature: Curvature | None) -> Array:
    plain = curvature is None and block[2] is None
    return design.gram(basis.packed(block[0]), 1.0 if plain else _weights(block, curvature), False)


def _triangle(block: Block, basis: Basis, curvature: Curvature | None) -> Array:
    Z = basis.packed(block[0])
    Z *= np.sqrt(_weights(block, curvature))[:, None]
    return np.asarray(np.linalg.qr(Z, mode="r"))


def _stacked(upper: Array, lower: Array) -> Array:
    return np.asarray(np.linalg.qr(np.vstack([upper, lower]), mode="r"))


def whiten(problem: Problem, curvature: Curvature | None = None) -> Basis:
    """The basis in which Zᵀ diag(weights) Z, plus the penalty's Hessian, is the identity, and |Z| ≤ 1."""
    survey = problem.rows.reduce(_survey, curvature, merge=Survey.merge)
    penalty = problem.penalty_curvature()
    require_rows(problem, survey.rows)
    basis = _standardised(problem, survey, penalty)
    root = _penalty_root(penalty) @ basis.slopes(np.eye(problem.size))
    gram = problem.rows.reduce(_gram, basis, curvature, merge=np.add) + root.T @ root
    rotation = inverse_root(gram)
    noise = _noise(basis, survey, np.sqrt(gram.diagonal()))
    if (
        rotation is None
        or inflation(rotation @ rotation.T, gram) > CHOLESKY_INFLATION
        or np.linalg.norm(rotation.T * noise) > 1
    ):
        triangle = _stacked(problem.rows.reduce(_triangle, basis, curvature, merge=_stacked), root)
        _require_independent(problem, basis, triangle, noise)
        rotation = lapack.dtrtri(triangle)[0]
    return Basis(basis.intercept, basis.shift, basis.scale, rotation)


def _standardised(problem: Problem, survey: Survey, penalty: Array) -> Basis:
    # Clipping makes a constant column exactly zero, and a power of two scales without rounding.
    shift = np.clip(survey.mean, survey.low, survey.high) if problem.intercept else np.zeros_like(survey.low)
    reach = np.maximum(survey.high - shift, shift - survey.low)
    # A penalised column is not scaled up so far that its penalty overflows.
    reach = np.maximum(reach, 1e-100 * np.sqrt(np.abs(penalty.diagonal() if penalty.ndim == 2 else penalty)))
    scale = np.ldexp(1.0, -np.clip(np.frexp(reach)[1], -1000, 1024))
    return Basis(problem.intercept, shift if problem.intercept else None, scale)


def _penalty_root(penalty: Array) -> Array:
    if penalty.ndim == 1:
        return np.diag(np.sqrt(np.maximum(penalty, 0)))[penalty > 0]
    values, vectors = np.linalg.eigh(penalty)
    kept = values > len(values) * EPSILON * values.max()
    return np.asarray((vectors[:, kept] * np.sqrt(values[kept])).T)


def _offsets(basis: Basis) -> Array | float:
    """How many columns of ones were taken from each scaled column."""
    if basis.shift is None or basis.scale is None:
        return 0.0
    return np.concatenate([[0.0], basis.shift * basis.scale])


def _noise(basis: Basis, survey: Survey, lengths: Array) -> Array:
    """How far each column can be trusted. A constant one is exact, however large."""
    varies = np.concatenate([[False] * basis.intercept, survey.low < survey.high])
    noise = _FACTORING_ERROR * lengths + _ROUNDING_ERROR * lengths[0] * np.abs(_offsets(basis)) * varies
    return np.where(noise > 0, noise, 1.0)


def require_rows(problem: Problem, count: int) -> None:
    penalty = problem.penalty_curvature()
    needed = problem.size - (
        np.count_nonzero(penalty > 0) if penalty.ndim == 1 else len(_penalty_root(penalty))
    )
    if count < max(needed, 1):
        keys = problem.keys(range(problem.rows.width))
        raise TooFewRowsError(
            f"{count} row{'s' * (count != 1)} with weight cannot determine the {problem.size} coefficients "
            f"of {problem.describe(keys, problem.intercept)}: add rows, drop columns, or fit with a penalty",
            keys,
        )


def _require_independent(problem: Problem, basis: Basis, triangle: Array, noise: Array) -> None:
    _, singular, directions = np.linalg.svd(triangle / noise)
    null = directions[singular <= 1]
    if not len(null):
        return
    # A column takes part if what it adds to a vanishing combination stands out from the noise.
    lengths = np.linalg.norm(triangle, axis=0)
    share = np.linalg.norm(null, axis=0)
    part = share * lengths / noise
    involved = (share > 0.01) | (part > max(1e3, 1e-10 * part.max()))
    keys = problem.keys(np.flatnonzero(involved[problem.intercept :]))
    if len(keys) == 1:
        fault = "constant: drop it or the intercept" if problem.intercept else "zero: drop it"
        cause = f"{problem.describe(keys)} is {fault}"
    else:
        terms = null / noise * involved * (_offsets(basis) - np.eye(1, problem.size))
        with_intercept = problem.intercept and bool(abs(terms.sum(axis=1)).max() > 1e-6 * abs(terms).max())
        named = problem.describe(keys, with_intercept)
        cause = f"{named} are linearly dependent: drop {len(null)} of the columns"
    remedy = "a larger penalty" if problem.penalty_curvature().any() else "a penalty"
    raise DependentColumnsError(f"{cause}, or fit with {remedy}", keys)
