"""Newton's method for everything else: poor conditioning, far starts, no convexity, and no optimum at all."""

import math
from dataclasses import replace

import numpy as np

from solvers._core import refining
from solvers._core.conditioning import CHOLESKY_INFLATION, Curvature, inflation, whiten
from solvers._core.design import Basis
from solvers._core.loss import Array
from solvers._core.newton import TOLERANCE
from solvers._core.problem import Point, Problem, Solution
from solvers._core.separation import require_no_separating_column, require_no_separating_combination
from solvers.errors import ConvergenceError, DependentColumnsError

_MOST_PASSES = 500
# Curvature this far below the largest seen suggests that the loss levels off without a minimum.
_VANISHING = 1e-7
# Below this ratio of the Hessian's eigenvalues, the basis is made anew for the rows that have curvature.
_LOPSIDED = 1e-5
_MOST_RENEWALS = 20


def solve(problem: Problem, start: Array | None) -> Solution:
    loss = problem.loss
    problem = replace(problem, loss=replace(loss, slope=loss.careful_slope or loss.slope))
    problem.rows.require_finite()
    basis = whiten(problem)
    require_no_separating_column(problem)
    # A given start may lie so far out that the curvature has vanished before it can be watched.
    if start is not None:
        require_no_separating_combination(problem, basis, start)
    return _descend(problem, basis, _first_point(problem, basis, start), may_separate=start is None)


def _descend(problem: Problem, plain: Basis, point: Point, may_separate: bool) -> Solution:
    """Steps are taken in a basis that follows the curvature, and measured in `plain`, as changes of score."""
    basis, radius, previous, peak, renewals = plain, math.inf, 0.0, 0.0, 0
    for passes in range(1, _MOST_PASSES):
        values, vectors = np.linalg.eigh(point.hessian)
        peak = max(peak, values[-1])
        is_vanishing = renewals > 0 or values[0] <= _VANISHING * peak
        if is_vanishing and may_separate:
            require_no_separating_combination(problem, plain, basis.original(point.theta))
            may_separate = False
        if previous and abs(values[0]) < _LOPSIDED * values[-1] and renewals < _MOST_RENEWALS:
            basis, point = _renewed(problem, basis, point)
            radius, previous, renewals = math.inf, 0.0, renewals + 1
            continue
        step, is_newton = _step(values, vectors, point, radius)
        decrease, length = float(step @ point.gradient), math.hypot(*step)
        change = math.hypot(*plain.converted(step, basis))
        is_noise = not is_vanishing and decrease <= 1e-28 * abs(point.value)
        if is_newton and (
            is_noise or _has_arrived(change, previous, plain.converted(point.theta, basis), plain)
        ):
            coefficients = _polished(problem, basis, point.theta - step, vectors / np.sqrt(values))
            return Solution(coefficients, point.value - decrease / 2, passes)
        trial = problem.evaluate(basis, point.theta - step)
        if _is_finite(trial) and _is_better(trial, point, step):
            point, radius, previous = trial, max(radius, 3 * length), change * is_newton
        else:
            radius, previous = min(length / 4, _bounded(radius, point)), 0.0
        if radius <= 1e-17 * math.hypot(*point.theta):
            break
    raise _failure(problem, basis, point, passes)


def _polished(problem: Problem, basis: Basis, theta: Array, root: Array) -> Array:
    """Undo the harm of rounding nearly dependent columns as they were rotated. root rootᵀ is H⁻¹."""
    assert basis.rotation is not None
    root, hessian_root = basis.rotation @ root, np.linalg.inv(basis.rotation @ root)
    if inflation(root @ root.T, hessian_root.T @ hessian_root) < CHOLESKY_INFLATION:
        return basis.original(theta)
    theta, basis = basis.rotation @ theta, basis._replace(rotation=None)
    for _ in range(2):
        theta = theta - root @ (refining.evaluate_exactly(problem, basis, theta).gradient @ root)
    return basis.original(theta)


def _is_finite(point: Point) -> bool:
    return math.isfinite(point.value + point.gradient.sum() + point.hessian.sum())


def _first_point(problem: Problem, basis: Basis, start: Array | None) -> Point:
    """The start, or else the first constant score at which the loss is defined."""
    levels = (0.0, 1.0, -1.0, 0.5) if problem.intercept else (0.0,)
    for coefficients in (
        [level * np.eye(1, problem.size)[0] for level in levels] if start is None else [start]
    ):
        point = problem.evaluate(basis, basis.internal(coefficients))
        if _is_finite(point):
            return point
    raise ConvergenceError(
        f"the loss or its derivatives are not finite at {'zero' if start is None else 'the start'}: "
        "rescale the response, or pass a start at which they are"
    )


def _bounded(radius: float, point: Point) -> float:
    """The radius is infinite until Newton's step first fails."""
    return radius if radius < math.inf else 100 * max(math.hypot(*point.theta), 1.0)


def _step(values: Array, vectors: Array, point: Point, radius: float) -> tuple[Array, bool]:
    """Newton's step if it goes downhill and fits the radius, else a damped one that does."""
    along = point.gradient @ vectors
    if values[0] > 1e-15 * values[-1] and math.hypot(*(along / values)) < radius:
        return vectors @ (along / values), True
    radius = _bounded(radius, point)
    damped = along / (np.abs(values) + math.hypot(*along) / radius + 1e-300)
    if values[0] < 0 and not abs(damped[0]) > 1e-8 * radius:
        damped[0] = radius  # A saddle has no slope to follow.
    return vectors @ damped, False


def _has_arrived(length: float, previous: float, position: Array, basis: Basis) -> bool:
    size = math.hypot(*position[basis.intercept :])
    if length < previous / 2:
        return length * (length / previous) <= 1e-3 * TOLERANCE * size
    # Steps that are this short and no longer shrink are rounding noise.
    return length <= (TOLERANCE if previous else 1e-3 * TOLERANCE) * size + 1e-14 * math.hypot(*position)


def _is_better(trial: Point, point: Point, step: Array) -> bool:
    rise, before, after = trial.value - point.value, step @ point.gradient, step @ trial.gradient
    # Rounding can hide a fall in the value, which a slope that has eased still shows. It can also hide both.
    has_eased = abs(after) < 0.9 * before
    if rise <= 1e-10 * abs(point.value):
        return bool(rise < 0 or has_eased or before <= 1e-24 * abs(point.value))
    return bool(has_eased and after >= 0)


def _renewed(problem: Problem, basis: Basis, point: Point) -> tuple[Basis, Point]:
    try:
        renewed = whiten(problem, Curvature(problem.loss.curvature, problem.settings, basis, point.theta))
    except DependentColumnsError:
        return basis, point
    return renewed, problem.evaluate(renewed, renewed.converted(point.theta, basis))


def _failure(problem: Problem, basis: Basis, point: Point, passes: int) -> ConvergenceError:
    flattest = np.linalg.eigh(point.hessian)[1][:, 0]
    movement = np.abs(basis._replace(scale=None).slopes(flattest))
    keys = problem.keys(np.flatnonzero(movement > 0.1 * movement.max(initial=0)))
    return ConvergenceError(
        f"no minimum after {passes} passes over the rows: the loss is {point.value:.6g}, and flat or still "
        f"falling along {problem.describe(keys) if keys else 'the intercept'}"
    )
