"""Newton's method for well-behaved problems. At any sign of trouble it leaves them to `trust_region`.

It steers by gradients alone, because the loss itself costs more and resolves only half the digits.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import daxpy, ddot, dger

from solvers._core import design
from solvers._core.conditioning import inflates_less, inverse_of, is_fragile, suits_float32
from solvers._core.design import Basis
from solvers._core.loss import Array
from solvers._core.problem import Point, Problem, Solution, compact, evaluate_block
from solvers._core.rows import Block, MemoryRows

# The estimated error of the scores, relative to their spread, at which a fit stops.
TOLERANCE = 1e-10
# Two passes are tried if the sample forecasts this error for them. Its own noise swells the forecast.
_CLOSE_FORECAST = 1e-8
# From this far, as a share of the whole decrease, no forecast is worth making.
_FAR_NOISE = 1e-3
# Beyond this inflation against the first Hessian, columns are nearly dependent or curvature is vanishing.
_MOST_INFLATION = 1e6
_MOST_PASSES = 40
# While steps shrink this briskly, a Hessian waits for a decrease after which one more pass will finish.
_BRISK_RATE, _LAST_HESSIAN = 0.08, 2e-6
# While steps are longer than 1e-4 of the way, float32's noise cannot mislead them.
_ROUGH_DECREASE = 1e-8
# The second stage of a warm start reads two blocks in this many.
_STRIDE = 8

# (theta, whether the value is wanted, whether the Hessian is, whether float32 will do)
Evaluate = Callable[[Array, bool, bool, bool], Point]


class Guide(NamedTuple):
    """What a sample says of the whole, so that most passes need no Hessian."""

    inverse: Array
    first_hessian: Array
    # The largest size of each column.
    reach: Array
    # The factor by which each step should shrink the next one's decrease.
    rate: float
    # Whether passes that only steer can be taken in float32.
    is_rough: bool
    # Whether a Hessian at the start promises an end after two passes.
    is_close: bool = False


class Reached(NamedTuple):
    theta: Array
    value: float
    passes: int
    inverse: Array
    first_hessian: Array


def solve(problem: Problem) -> Solution | None:
    rows, reached = problem.rows, None
    count = _sample_rows(rows.count, problem.size) if isinstance(rows, MemoryRows) else 0
    if isinstance(rows, MemoryRows) and rows.whole is not None and not count:
        X, arrays, weights = rows.whole  # It is copied anyway, so centring is free.
        basis = Basis(problem.intercept, design.ones(len(X)).dot(X) / len(X) if problem.intercept else None)
        evaluate = _evaluator(problem, basis, (basis.packed(X), arrays, weights))
    else:
        basis = problem.sampled_basis(_MOST_INFLATION / 1000)
        evaluate = partial(problem.evaluate, basis)
    if isinstance(rows, MemoryRows) and count:
        reached = _guided(problem, rows, basis, count)
    # A sample misleads if it lacks an outlier or a rare column.
    reached = reached or iterate(evaluate, np.zeros(problem.size), rows.count, None, problem.intercept)
    if reached is None or is_fragile(basis, reached.inverse, reached.first_hessian):
        return None
    return Solution(basis.original(reached.theta), reached.value, reached.passes)


def _guided(problem: Problem, rows: MemoryRows, basis: Basis, count: int) -> Reached | None:
    """The fit that starts from a sample of `count` rows."""
    theta, guide = _warm_start(problem, rows, basis, count)
    if guide is None:
        return None
    # One block is rounded once for all rough passes, until a Hessian uses it up.
    kept = compact(rows.whole, basis, np.float32) if guide.is_rough and rows.whole else None

    def evaluate(theta: Array, value: bool, hessian: bool, rough: bool) -> Point:
        nonlocal kept
        if not (rough and kept):
            return problem.evaluate(basis, theta, value, hessian, rough)
        point = evaluate_block(kept, problem.loss, problem.settings, theta, value, hessian, overwrite=True)
        kept = None if hessian else kept
        return problem.penalised(basis, point)

    return iterate(evaluate, theta, rows.count, guide, problem.intercept)


def _sample_rows(rows: int, size: int) -> int:
    """The size of a sample that is worth fitting first, or 0."""
    if rows * size < 2**15 or rows < 60 * size:
        return 0
    return min(max(rows // 16, 40 * size, 1280), max(800 * size, 2**13), rows // 3)


def _evaluator(problem: Problem, basis: Basis, block: Block, needs_value: bool = True) -> Evaluate:
    """`problem.evaluate` for one block that is already in this basis, and in its own precision."""
    loss, settings = problem.loss, problem.settings

    def evaluate(theta: Array, value: bool, hessian: bool, _: bool) -> Point:
        point = evaluate_block(block, loss, settings, theta, value and needs_value, hessian)
        if not needs_value:
            point.value = 0.0  # Any finite value lets the fit stop at this pass.
        return problem.penalised(basis, point)

    return evaluate


def _warm_start(problem: Problem, rows: MemoryRows, basis: Basis, count: int) -> tuple[Array, Guide | None]:
    """The fit to a sample, in float32 if that suits it, and on large data a step on a quarter of the rows."""
    zero, rate = np.zeros(problem.size), problem.size / count
    for dtype in (np.float32, np.float64):
        sample = compact(rows.sample(count), basis, dtype)
        on_sample = _evaluator(problem, basis, sample, needs_value=False)
        # The sample's own noise is the root of the rate, so this tolerance loses nothing.
        reached = iterate(on_sample, zero, 1, tolerance=2 * rate)
        if reached is not None and suits_float32(reached.inverse, reached.first_hessian):
            break
    if reached is None:
        return zero, None
    reach = np.ones(problem.size)
    reach[problem.size - sample[0].shape[1] :] = np.abs(sample[0]).max(axis=0, initial=0)
    is_rough = dtype is np.float32
    theta, guide = reached.theta, Guide(reached.inverse, reached.first_hessian, reach, rate, is_rough)
    if len(rows.starts) < 2 * _STRIDE:
        return theta, guide
    halves = (_thinned_gradient(problem, rows, basis, theta, first, is_rough) for first in (0, _STRIDE // 2))
    return _second_stage(on_sample, theta, guide, *halves)


def _thinned_gradient(
    problem: Problem, rows: MemoryRows, basis: Basis, theta: Array, first: int, rough: bool
) -> Array:
    part, share = rows.thinned(first, _STRIDE)
    point = replace(problem, rows=part, penalty=None).evaluate(basis, theta, False, False, rough)
    point.gradient /= share
    return problem.penalised(basis, point).gradient


def _second_stage(
    on_sample: Evaluate, theta: Array, guide: Guide, one: Array, other: Array
) -> tuple[Array, Guide]:
    """A step by two estimates of the gradient, unless they disagree, as they do for sorted rows."""

    def square(gradient: Array) -> float:
        return float(gradient @ guide.inverse @ gradient)

    gradient = (one + other) / 2
    decrease, noise = square(gradient), square(one - gradient)
    if not 2 * noise < decrease:
        return theta, guide
    step, scale = guide.inverse.dot(gradient), theta @ guide.first_hessian @ theta
    if noise > _FAR_NOISE * scale:
        return theta - step, guide
    before, middle, after = (
        on_sample(theta + side * step, False, False, False).gradient for side in (1, 0, -1)
    )
    # The share by which the Hessian changes along this step, and so along the error that is left, squared.
    drift = square((before + after) / 2 - middle) / decrease * noise / decrease
    is_close = noise * drift * drift < _CLOSE_FORECAST**2 * scale
    return theta - step, guide._replace(is_close=bool(is_close))


def iterate(
    evaluate: Evaluate,
    theta: Array,
    rows: int,
    guide: Guide | None = None,
    intercept: bool = False,
    tolerance: float = TOLERANCE,
) -> Reached | None:
    """Newton steps from `theta`; with a guide, BFGS steps for as long as they are the cheaper way."""
    rough = may_be_rough = guide is not None and guide.is_rough
    point = evaluate(theta, False, guide is None or guide.is_close, rough)
    inverse, first_hessian = (None, point.hessian) if guide is None else (guide.inverse, guide.first_hessian)
    scale = 0.0 if guide is None else ddot(theta, first_hessian.dot(theta))
    passes, previous, last = 1, 0.0, theta
    while passes < _MOST_PASSES:
        if point.hessian is not None:
            inverse = inverse_of(point.hessian)
            if rough and not suits_float32(inverse, point.hessian):
                point = evaluate(point.theta, False, True, False)
                inverse, may_be_rough = inverse_of(point.hessian), False
        if inverse is None:
            return None
        step = inverse.dot(point.gradient)
        # The step's squared length under the Hessian, which is twice the fall in the loss that it promises.
        theta, decrease = point.theta - step, ddot(step, point.gradient)
        if not 0 <= decrease < math.inf:
            return None
        scale, rate = scale or decrease, decrease / previous if decrease < previous else 1.0
        # How much the next decrease should shrink, and how small this one must be for a stop. Newton's
        # method squares its error row by row, and the whole step might lie in one row.
        shrink = rate * rate if guide is None else rate
        strictness = max(shrink / tolerance**2, rows / (10 * tolerance) if guide is None else 0)
        is_near = decrease * strictness <= scale
        if (is_near or passes % 4 == 0) and not inflates_less(inverse, first_hessian, _MOST_INFLATION):
            return None
        if is_near and math.isfinite(point.value):
            reach = np.sqrt(first_hessian.diagonal()) if guide is None else guide.reach
            if guide is not None and previous:  # A rare column may settle more slowly than the rest.
                slowest = math.sqrt(_squared(step * reach) / (_squared(last * reach) + 1e-300))
                strictness = max(strictness, (min(slowest, 1) / tolerance) ** 2)
            if _is_negligible(step * reach, theta * reach, intercept, strictness):
                return Reached(theta, point.value - decrease / 2, passes, inverse, first_hessian)
        may_be_last = decrease * shrink * (rows / tolerance if guide is None else strictness) <= 30 * scale
        if guide is not None and point.hessian is not None:  # Two steps with a new Hessian cube the error.
            may_be_last = guide.is_close or decrease <= (100 * tolerance) ** (2 / 3) * scale
        refresh = guide is None or (
            point.hessian is None
            and _is_due(rate if previous else guide.rate, guide, decrease / (scale + 1e-300), strictness)
        )
        # The step after a Hessian's is too short for float32, as is any that may be the last.
        is_far = not may_be_last and point.hessian is None and decrease > _ROUGH_DECREASE * scale
        rough = may_be_rough and is_far
        trial, passes, previous = evaluate(theta, may_be_last, refresh, rough), passes + 1, decrease
        # A slope that has turned round and is as steep as before shows an overshoot.
        while (
            not (turned := -ddot(step, trial.gradient)) <= 0.9 * decrease
            and not is_near
            and passes < _MOST_PASSES
        ):
            fraction = 0.5 if turned < 20 * decrease else 0.125
            step, decrease = fraction * step, fraction * decrease
            trial, passes, previous = evaluate(point.theta - step, False, True, rough), passes + 1, 0.0
        if trial.hessian is None:
            inverse = _updated(inverse, step, point.gradient - trial.gradient)
        point, last = trial, step
    return None


def _is_negligible(step: Array, theta: Array, intercept: bool, strictness: float) -> bool:
    """The stopping test again, without the curvature's weights, under which a rare column hardly counts."""
    if intercept:
        theta[0] *= 1e-3  # A large level says little about the precision that the slopes need.
    return _squared(step) * strictness <= _squared(theta)


def _squared(vector: Array) -> float:
    return float(ddot(vector, vector))


def _is_due(rate: float, guide: Guide, share: float, strictness: float) -> bool:
    """Whether to take a Hessian next, when the last decrease was this share of the whole."""
    if rate < _BRISK_RATE and share * rate > _LAST_HESSIAN:
        return False
    # Finishing at this rate must take longer than a new Hessian and the passes after it.
    return bool(rate ** (2 + len(guide.reach) / (40 if guide.is_rough else 16)) * share * strictness > 1)


def _updated(inverse: Array, step: Array, change: Array) -> Array:
    """The BFGS update of an inverse Hessian, given that `step` changed the gradient by `change`."""
    along = ddot(step, change)
    if not along > 0:
        return inverse
    image = inverse.dot(change)
    half = daxpy(step, image, len(step), -(along + ddot(image, change)) / (2 * along))
    # inverse - (half stepᵀ + step halfᵀ) / along
    updated = dger(-1 / along, half, step, a=inverse.T)
    return np.asarray(dger(-1 / along, step, half, a=updated, overwrite_a=True))
