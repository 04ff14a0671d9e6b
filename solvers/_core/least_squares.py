"""Quadratic losses: one Newton step from zero, then as much refinement as the data ask for."""

import math

import numpy as np
from scipy.linalg.blas import dgemm, dscal

from solvers._core import design, refining
from solvers._core.conditioning import (
    EPSILON,
    Curvature,
    inflates_less,
    inflation,
    inverse_of,
    is_fragile,
    suits_float32,
    whiten,
)
from solvers._core.design import Basis
from solvers._core.loss import Array
from solvers._core.problem import Point, Problem, Solution
from solvers._core.rows import MemoryRows

# One step is off by about epsilon * inflation * |y|. It stands if that is within 1e-13 of the residuals.
_HARMLESS_GROWTH = 500
# Up to this inflation, a second step in float64 is as good as QR.
_PLAIN_INFLATION = 1e4
# With so few rows the time goes to NumPy's calls, not to arithmetic, and extra precision is cheap.
_FEW_ROWS = 1024
_MOST_REFINEMENTS, _MOST_ROUGH_PASSES = 12, 6
# From this size on, float32 saves more time on the Gram matrix than the passes that make up for it take.
_ROUGH_WIDTH, _ROUGH_ROWS_A_COLUMN = 128, 20


def solve(problem: Problem) -> Solution | None:
    """The minimum, or None where the loss is not convex or refinement stalls."""
    return (
        _solve_briefly(problem)
        or _solve_roughly(problem)
        or _solve_plainly(problem)
        or _solve_exactly(problem)
    )


def _solve_briefly(problem: Problem) -> Solution | None:
    """Few, equally weighted, well-conditioned rows, in the fewest calls: one Gram matrix of [1, X, slope]."""
    rows, loss, settings, first = problem.rows, problem.loss, problem.settings, problem.intercept
    if type(rows) is not MemoryRows or not rows.is_copy or rows.weights is not None:
        return None
    count, size = rows.count, first + rows.width
    arguments = design.zeros(count), *rows.arrays
    curvature = loss.curvature(*arguments, **settings)
    if not 0 < count <= _FEW_ROWS or type(curvature) is np.ndarray or not curvature > 0:
        return None
    Z = np.empty((size + 1, count))
    Z[0], Z[first:size], Z[size] = 1.0, rows.X.T, loss.slope(*arguments, **settings)
    gram = dgemm(1.0, Z.T, Z.T, 0.0, None, True) if size < design.NARROW_IF_KEPT else Z.dot(Z.T)
    if problem.penalty is not None:
        _, slope, bend = problem.penalty(design.zeros(rows.width), **settings)
        if np.count_nonzero(slope):
            return None
        design.add_curvature(gram, first, size, bend / curvature)
    inverse = inverse_of(gram)
    # The slope's own inflation is (|y| / |residuals|)², and it swells the others.
    if inverse is None or not inflates_less(inverse, gram, 4 * _HARMLESS_GROWTH):
        return None
    return Solution(dscal(1 / curvature / inverse.item(-1), inverse[:size, size]), None, 1)


def _solve_roughly(problem: Problem) -> Solution | None:
    """Many well-conditioned columns: a Gram matrix in float32, then steps in float64 until they vanish."""
    rows = problem.rows
    if (
        rows.width < _ROUGH_WIDTH
        or rows.count < _ROUGH_ROWS_A_COLUMN * rows.width
        or type(rows) is not MemoryRows
    ):
        return None
    basis = problem.sampled_basis(_HARMLESS_GROWTH / 5)
    origin = problem.evaluate(basis, np.zeros(problem.size), value=False, rough=True)
    inverse = inverse_of(origin.hessian)
    if (
        inverse is None
        or not suits_float32(inverse, origin.hessian)
        or is_fragile(basis, inverse, origin.hessian)
    ):
        return None
    theta, units, previous = _step(origin, inverse)[0], np.sqrt(origin.hessian.diagonal()), 0.0
    for iteration in range(2, _MOST_ROUGH_PASSES + 1):
        point = problem.evaluate(basis, theta, hessian=False)
        theta, value = _step(point, inverse)
        length, size = np.abs((theta - point.theta) * units).max(), np.abs(theta * units).max()
        # The error left after this step is about length * (length / previous).
        if length * length <= EPSILON * size * previous and math.isfinite(value):
            return Solution(basis.original(theta), _refined(point.value, value), iteration)
        previous = length
    return None


def _solve_plainly(problem: Problem) -> Solution | None:
    few = problem.rows.count <= _FEW_ROWS
    basis = problem.sampled_basis(_HARMLESS_GROWTH / 5)
    origin = problem.evaluate(basis, np.zeros(problem.size))
    inverse = inverse_of(origin.hessian)
    if inverse is None:
        return None
    theta, value = _step(origin, inverse)
    inflated = inflation(inverse, origin.hessian)
    if inflated > _PLAIN_INFLATION or not math.isfinite(value) or is_fragile(basis, inverse, origin.hessian):
        return None
    total = abs(origin.value - value) + abs(value)
    if inflated**2 * total < _HARMLESS_GROWTH**2 * abs(value):
        # The residuals give more digits of the loss than this difference does, if they can be had later.
        return Solution(basis.original(theta), None if problem.rows.is_copy else value, 1)
    if few and not _is_enough(basis, theta, inverse, total / problem.rows.count + inflated * abs(value)):
        return None
    point = problem.evaluate(basis, theta, hessian=False)
    theta, value = _step(point, inverse)
    return Solution(basis.original(theta), _refined(point.value, value), 2)


def _is_enough(basis: Basis, theta: Array, inverse: Array, squares: float) -> bool:
    """Whether rounding errors relative to this sum of squares leave every coefficient over 13 digits."""
    variances = basis.original(basis.original(inverse).T).diagonal()
    return bool((EPSILON**2 * squares * variances <= (3e-14 * basis.original(theta)) ** 2).all())


def _refined(before: float, after: float) -> float:
    """The loss after a correction, which rounding must not take below zero in a perfect fit."""
    return max(after, min(before, 0.0))


def _step(point: Point, inverse: Array) -> tuple[Array, float]:
    step = inverse.dot(point.gradient)
    return point.theta - step, point.value - 0.5 * float(step.dot(point.gradient))


def _solve_exactly(problem: Problem) -> Solution | None:
    """Iterative refinement with the residuals, and their products with the columns, in extra precision."""
    problem.rows.require_finite()
    zero = np.zeros(problem.size)
    whitened = whiten(
        problem, Curvature(problem.loss.curvature, problem.settings, Basis(problem.intercept), zero)
    )
    basis, root = whitened._replace(rotation=None), whitened.rotation
    assert root is not None
    theta = -root @ (problem.evaluate(basis, zero, False, False).gradient @ root)
    previous = float(np.abs(theta).max())
    for iteration in range(2, _MOST_REFINEMENTS):
        point = refining.evaluate_exactly(problem, basis, theta)
        step = -root @ (point.gradient @ root)
        length, size = float(np.abs(step).max()), float(np.abs(theta).max())
        # The error left after this step is about length * (length / previous).
        settled = length <= 1e-15 * size or length / size * (length / previous) <= 1e-19
        stalled = iteration > 3 and length > previous / 2
        harmless = length <= 1e-9 * size or abs(step @ point.gradient) <= 1e-28 * abs(point.value)
        if settled or (stalled and harmless):
            value = _refined(point.value, point.value + 0.5 * float(step @ point.gradient))
            return Solution(refining.original(basis, theta, step), value, iteration)
        theta, previous = theta + step, length
    return None
