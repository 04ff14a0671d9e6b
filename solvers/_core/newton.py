"""Newton's method for well-behaved problems. At any sign of trouble it leaves them to `trust_region`.

It steers by gradients alone, because the loss itself costs more and resolves only half the digits.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from solvers._core import design
from solvers._core.conditioning import inflation, inverse_of, is_fragile, suits_float32
from solvers._core.design import Basis
from solvers._core.loss import Array
from solvers._core.problem import Point, Problem, Solution, evaluate_block
from solvers._core.rows import MemoryRows

# The estimated error of the scores, relative to their spread, at which a fit stops.
TOLERANCE = 1e-10
_SAMPLE_TOLERANCE = 1e-2
# Two passes are tried if the sample forecasts this error for them. Its own noise swells the forecast.
_CLOSE_FORECAST = 1e-8
# Beyond this inflation against the first Hessian, columns are nearly dependent or curvature is vanishing.
_MOST_INFLATION = 1e6
_MOST_PASSES = 40
# The second stage of a warm start reads two blocks in this many.
_STRIDE = 8

# (theta, whether the value is wanted, whether the Hessian is)
Evaluate = Callable[[Array, bool, bool], Point]


class Guide(NamedTuple):
    """What a sample says of the whole, so that most passes need no Hessian."""

    inverse: Array
    first_hessian: Array
    # The largest size of each column.
    reach: Array
    # The factor by which each step should shrink the next one's decrease.
    rate: float
    # Whether Hessians can be taken in float32.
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
    rows, theta, guide = problem.rows, np.zeros(problem.size), None
    if isinstance(rows, MemoryRows) and (count := _sample_rows(rows.count, problem.size)):
        basis = problem.sampled_basis(_MOST_INFLATION / 1000)
        theta, guide = _warm_start(problem, rows, basis, rows.sample(count))
        evaluate: Evaluate = partial(problem.evaluate, basis)
        if guide is not None and guide.is_rough:
            evaluate = _roughly(evaluate)
    else:
        if isinstance(rows, MemoryRows) and rows.whole is not None and problem.intercept:
            X = rows.whole[0]  # It is copied anyway, so centring is free.
            basis = Basis(True, design.ones(len(X)).dot(X) / len(X))
        else:
            basis = problem.sampled_basis(_MOST_INFLATION / 1000)
        evaluate = _evaluator(problem, basis)
    reached = iterate(evaluate, theta, rows.count, guide, problem.intercept)
    if reached is None or is_fragile(basis, reached.inverse, reached.first_hessian):
        return None
    return Solution(basis.original(reached.theta), reached.value, reached.passes)


def _sample_rows(rows: int, size: int) -> int:
    """The size of a sample that is worth fitting first, or 0."""
    if rows * size < 2**16:
        return 0
    count = min(max(rows // 16, 40 * size), max(800 * size, 2**13))
    return count if 3 * count <= rows else 0


def _evaluator(problem: Problem, basis: Basis) -> Evaluate:
    """`problem.evaluate`, but rows that fit in one block are laid out once for all Hessians."""
    if not isinstance(problem.rows, MemoryRows) or problem.rows.whole is None:
        return partial(problem.evaluate, basis)
    X, arrays, weights = problem.rows.whole
    evaluate = partial(evaluate_block, (basis.packed(X), arrays, weights), problem.loss, problem.settings)
    if problem.penalty is None:
        return evaluate
    return lambda *arguments: problem.penalised(basis, evaluate(*arguments))


def _roughly(evaluate: Callable[..., Point]) -> Evaluate:
    """Hessians in float32, until one is unfit for it. They only steer, so they cost no digits."""
    rough = True

    def attempt(theta: Array, value: bool, hessian: bool) -> Point:
        nonlocal rough
        point = evaluate(theta, value, hessian, rough)
        if hessian and rough and not suits_float32(inverse_of(point.hessian), point.hessian):
            rough = False
            return evaluate(theta, value, hessian)
        return point

    return attempt


def _warm_start(
    problem: Problem, rows: MemoryRows, basis: Basis, sample: MemoryRows
) -> tuple[Array, Guide | None]:
    zero, on_sample = np.zeros(problem.size), _evaluator(replace(problem, rows=sample), basis)
    if not sample.is_copy:
        on_sample = _roughly(on_sample)
    reached = iterate(on_sample, zero, 1, tolerance=_SAMPLE_TOLERANCE)
    if reached is None:
        return zero, None
    theta, _, _, inverse, first_hessian = reached
    reach = sample.reduce(lambda block: abs(basis.columns(block[0])).max(axis=0, initial=0), merge=np.maximum)
    reach = np.append([1.0] * problem.intercept, reach)
    guide = Guide(
        inverse, first_hessian, reach, problem.size / sample.count, suits_float32(inverse, first_hessian)
    )
    if len(rows.starts) < 2 * _STRIDE:
        return theta, guide
    gradients = [_thinned_gradient(problem, rows, basis, theta, first) for first in (0, _STRIDE // 2)]
    return _second_stage(on_sample, theta, guide, *gradients)


def _thinned_gradient(problem: Problem, rows: MemoryRows, basis: Basis, theta: Array, first: int) -> Array:
    part, share = rows.thinned(first, _STRIDE)
    point = replace(problem, rows=part, penalty=None).evaluate(basis, theta, False, False)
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
    step = guide.inverse.dot(gradient)
    before, after = on_sample(theta, False, True), on_sample(theta - step, False, False)
    # The share by which the Hessian changes along this step, and so along the error that is left, squared.
    drift = square(after.gradient - before.gradient + before.hessian.dot(step)) / decrease * noise / decrease
    is_close = noise * drift * drift < _CLOSE_FORECAST**2 * (theta @ guide.first_hessian @ theta)
    return after.theta, guide._replace(is_close=bool(is_close))


def iterate(
    evaluate: Evaluate,
    theta: Array,
    rows: int,
    guide: Guide | None = None,
    intercept: bool = False,
    tolerance: float = TOLERANCE,
) -> Reached | None:
    """Newton steps from `theta`; with a guide, BFGS steps for as long as they are the cheaper way."""
    point = evaluate(theta, False, guide is None or guide.is_close)
    if guide is None:
        inverse, first_hessian, scale = None, point.hessian, 0.0
    else:
        inverse, first_hessian, scale = (
            guide.inverse,
            guide.first_hessian,
            float(theta @ guide.first_hessian @ theta),
        )
    passes, previous, last = 1, 0.0, theta
    while passes < _MOST_PASSES:
        inverse = inverse if point.hessian is None else inverse_of(point.hessian)
        if inverse is None:
            return None
        step = inverse.dot(point.gradient)
        # The step's squared length under the Hessian, which is twice the fall in the loss that it promises.
        theta, decrease = point.theta - step, float(step.dot(point.gradient))
        if not 0 <= decrease < math.inf:
            return None
        scale, rate = scale or decrease, decrease / previous if decrease < previous else 1.0
        # How much the next decrease should shrink, and how small this one must be for a stop. Newton's
        # method squares its error row by row, and the whole step might lie in one row.
        shrink = rate * rate if guide is None else rate
        strictness = max(shrink / tolerance**2, rows / (10 * tolerance) if guide is None else 0)
        is_near = decrease * strictness <= scale
        if (is_near or passes % 4 == 0) and inflation(inverse, first_hessian) > _MOST_INFLATION:
            return None
        if is_near and math.isfinite(point.value):
            reach = np.sqrt(first_hessian.diagonal()) if guide is None else guide.reach
            if guide is not None and previous:  # A rare column may settle more slowly than the rest.
                slowest = float(np.linalg.norm(step * reach) / np.linalg.norm(last * reach))
                strictness = max(strictness, (min(slowest, 1) / tolerance) ** 2)
            if _is_negligible(step * reach, theta * reach, intercept, strictness):
                return Reached(theta, point.value - decrease / 2, passes, inverse, first_hessian)
        may_be_last = decrease * shrink * (rows / tolerance if guide is None else strictness) <= 30 * scale
        if guide is not None and point.hessian is not None:  # Two steps with a new Hessian cube the error.
            may_be_last = guide.is_close or decrease <= (100 * tolerance) ** (2 / 3) * scale
        refresh = guide is None or (
            point.hessian is None
            and _is_slow(rate if previous else None, guide, scale / (decrease * strictness + 1e-300))
        )
        trial, passes, previous = evaluate(theta, may_be_last, refresh), passes + 1, decrease
        # A slope that has turned round and is as steep as before shows an overshoot.
        while (
            not (turned := -step.dot(trial.gradient)) <= 0.9 * decrease
            and not is_near
            and passes < _MOST_PASSES
        ):
            fraction = 0.5 if turned < 20 * decrease else 0.125
            step, decrease = fraction * step, fraction * decrease
            trial, passes, previous = evaluate(point.theta - step, False, True), passes + 1, 0.0
        if trial.hessian is None:
            inverse = _updated(inverse, step, point.gradient - trial.gradient)
        point, last = trial, step
    return None


def _is_negligible(step: Array, theta: Array, intercept: bool, strictness: float) -> bool:
    """The stopping test again, without the curvature's weights, under which a rare column hardly counts."""
    if intercept:
        theta[0] *= 1e-3  # A large level says little about the precision that the slopes need.
    return bool(step.dot(step) * strictness <= theta.dot(theta))


def _is_slow(rate: float | None, guide: Guide, reduction: float) -> bool:
    """Whether reaching `reduction` at this rate takes longer than a new Hessian and three more passes."""
    if rate is None:  # A Hessian after the first step lasts only if the sample has brought us close.
        rate = guide.rate if guide.rate < 2e-3 else 0.0
    return bool(rate ** (4 + len(guide.reach) / (80 if guide.is_rough else 16)) > reduction)


def _updated(inverse: Array, step: Array, change: Array) -> Array:
    """The BFGS update of an inverse Hessian, given that `step` changed the gradient by `change`."""
    along = step.dot(change)
    if not along > 0:
        return inverse
    image = inverse.dot(change) / along
    half = step[:, None] * (step * ((1 + image.dot(change)) / (2 * along)) - image)
    return np.asarray(inverse + half + half.T)
