"""Newton's method for everything else: poor conditioning, far starts, no convexity, and no optimum at all."""

import math
from dataclasses import replace

import numpy as np

from solvers._core.conditioning import Curvature, whiten
from solvers._core.design import Basis
from solvers._core.loss import Array
from solvers._core.newton import TOLERANCE
from solvers._core.problem import Point, Problem, Solution
from solvers._core.separation import require_no_separation
from solvers.errors import ConvergenceError, DependentColumnsError

_MOST_PASSES = 500
# Curvature this far below the largest seen suggests that the loss levels off without a minimum.
_VANISHING = 1e-7
# Below this ratio of the Hessian's eigenvalues, the basis is made anew for the rows that still have curvature.
_LOPSIDED = 1e-5
_MOST_RENEWALS = 20


def solve(problem: Problem, start: Array | None) -> Solution:
    problem = replace(
        problem, loss=replace(problem.loss, slope=problem.loss.careful_slope or problem.loss.slope)
    )
    problem.rows.require_finite()
    # Steps are taken in `basis`, which may be renewed, and measured in `plain`, where they are changes of score.
    basis = plain = whiten(problem)
    point = _first_point(problem, basis, start)
    # A given start may lie so far out that the curvature has vanished before it can be watched.
    cleared = start is not None and require_no_separation(problem, plain, basis.original(point.theta))
    radius, previous, peak, renewals = math.inf, 0.0, 0.0, 0
    for passes in range(1, _MOST_PASSES):
        values, vectors = np.linalg.eigh(point.hessian)
        peak = max(peak, values[-1])
        is_vanishing = renewals > 0 or values[0] <= _VANISHING * peak
        if is_vanishing and not cleared:
            cleared = require_no_separation(problem, plain, basis.original(point.theta))
        if previous and abs(values[0]) < _LOPSIDED * values[-1] and renewals < _MOST_RENEWALS:
            basis, point = _renewed(problem, basis, point)
            radius, previous, renewals = math.inf, 0.0, renewals + 1
            continue
        step, is_newton = _step(values, vectors, point, radius)
        decrease, length = float(step @ point.gradient), math.hypot(*step)
        change, position = (
            v if basis is plain else plain.internal(basis.original(v)) for v in (step, point.theta)
        )
        is_noise = not is_vanishing and decrease <= 1e-28 * abs(point.value)
        if is_newton and (
            is_noise or _has_arrived(math.hypot(*change), previous, position, problem.intercept)
        ):
            return Solution(basis.original(point.theta - step), point.value - decrease / 2, passes)
        trial = problem.evaluate(basis, point.theta - step)
        if _is_finite(trial) and _is_better(trial, point, step):
            point, radius, previous = trial, max(radius, 3 * length), math.hypot(*change) * is_newton
        else:
            radius, previous = min(length / 4, _first_radius(point) if radius == math.inf else radius), 0.0
        if radius <= 1e-17 * math.hypot(*point.theta):
            break
    raise _failure(problem, basis, point, passes)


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


def _first_radius(point: Point) -> float:
    return 100 * max(math.hypot(*point.theta), 1.0)


def _step(values: Array, vectors: Array, point: Point, radius: float) -> tuple[Array, bool]:
    """Newton's step if it goes downhill and fits the radius, else a damped one that does."""
    along = point.gradient @ vectors
    if values[0] > 1e-15 * values[-1] and math.hypot(*(along / values)) < radius:
        return vectors @ (along / values), True
    radius = _first_radius(point) if radius == math.inf else radius
    damped = along / (np.abs(values) + math.hypot(*along) / radius + 1e-300)
    if values[0] < 0 and not abs(damped[0]) > 1e-8 * radius:
        damped[0] = radius  # A saddle has no slope to follow.
    return vectors @ damped, False


def _has_arrived(length: float, previous: float, position: Array, intercept: bool) -> bool:
    size = math.hypot(*position[intercept:])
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
    return renewed, problem.evaluate(renewed, renewed.internal(basis.original(point.theta)))


def _failure(problem: Problem, basis: Basis, point: Point, passes: int) -> ConvergenceError:
    flattest = np.linalg.eigh(point.hessian)[1][:, 0]
    movement = np.abs(basis.slopes(flattest) / basis.scale)
    keys = problem.keys(np.flatnonzero(movement > 0.1 * movement.max(initial=0)))
    return ConvergenceError(
        f"no minimum after {passes} passes over the rows: the loss is {point.value:.6g}, and flat or still "
        f"falling along {problem.describe(keys) if keys else 'the intercept'}"
    )
