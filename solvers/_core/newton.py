"""Newton's method for well-behaved problems. At any sign of trouble it gives up, and `trust_region` decides."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solvers._core import design
from solvers._core.conditioning import inflation, inverse_root, is_fragile
from solvers._core.design import Basis
from solvers._core.loss import Array
from solvers._core.problem import Point, Problem, Solution, row_sums
from solvers._core.rows import Block, MemoryRows

# The estimated error of the scores, relative to their spread, at which a fit stops.
TOLERANCE = 1e-11
_SAMPLE_TOLERANCE = 1e-3
# Beyond this inflation against the first Hessian, columns are nearly dependent or the curvature is vanishing.
_MOST_INFLATION = 1e8
_MOST_PASSES = 40

Evaluate = Callable[[Array, bool], Point]


class Guide(NamedTuple):
    """What a sample says of the whole, so that most passes need no Hessian."""

    inverse: Array
    hessian: Array
    # The largest size of each column.
    reach: Array


class Reached(NamedTuple):
    theta: Array
    value: float
    passes: int
    inverse: Array
    first_hessian: Array


def solve(problem: Problem) -> Solution | None:
    rows, theta, guide = problem.rows, np.zeros(problem.size), None
    whole = rows.whole if isinstance(rows, MemoryRows) else None
    sample_rows = _sample_rows(problem)
    if whole is not None and not sample_rows:
        X = whole[0]
        basis = Basis(problem.intercept, design.ones(len(X)).dot(X) / len(X) if problem.intercept else None)
        evaluate = _on_block(problem, basis, whole, 1.0)
    else:
        basis = problem.sampled_basis()

        def evaluate(theta: Array, hessian: bool) -> Point:
            return problem.evaluate(basis, theta, hessian)

    if sample_rows and isinstance(rows, MemoryRows):
        theta, guide = _warm_start(problem, basis, rows.sample(sample_rows), sample_rows / rows.count)
    reached = iterate(evaluate, theta, guide, problem.intercept, TOLERANCE)
    if reached is None or is_fragile(basis, reached.inverse, reached.first_hessian):
        return None
    return Solution(basis.original(reached.theta), reached.value, reached.passes)


def _sample_rows(problem: Problem) -> int:
    """The size of a sample that is worth fitting first, or 0."""
    if not isinstance(problem.rows, MemoryRows) or problem.rows.count * problem.size < 2**16:
        return 0
    count = min(max(problem.rows.count // 16, 40 * problem.size), max(800 * problem.size, 2**13))
    return count if 3 * count <= problem.rows.count else 0


def _on_block(problem: Problem, basis: Basis, block: Block, share: float) -> Evaluate:
    """The loss on one block, which is `share` of all rows."""
    packed = (basis.packed(block[0]), block[1], block[2])

    def evaluate(theta: Array, hessian: bool) -> Point:
        value, gradient, matrix = row_sums(packed, problem.loss, problem.settings, theta, hessian)
        return problem.penalised(basis, Point(theta, value, gradient, matrix if hessian else None), share)

    return evaluate


def _warm_start(problem: Problem, basis: Basis, sample: Block, share: float) -> tuple[Array, Guide | None]:
    zero = np.zeros(problem.size)
    reached = iterate(
        _on_block(problem, basis, sample, share), zero, None, problem.intercept, _SAMPLE_TOLERANCE
    )
    if reached is None:
        return zero, None
    reach = np.abs(basis.packed(sample[0])).max(axis=0)
    return reached.theta, Guide(reached.inverse * share, reached.first_hessian / share, reach)


def iterate(
    evaluate: Evaluate,
    theta: Array,
    guide: Guide | None = None,
    intercept: bool = False,
    tolerance: float = TOLERANCE,
) -> Reached | None:
    point = evaluate(theta, guide is None)
    first_hessian = point.hessian if guide is None else guide.hessian
    inverse = first_hessian if guide is None else guide.inverse
    reach = _reach(first_hessian, intercept) if guide is None else guide.reach
    slack, passes, previous = 1e-12 * abs(point.value), 1, 0.0
    while passes < _MOST_PASSES and math.isfinite(point.value):
        if point.hessian is not None:
            root = inverse_root(point.hessian)
            if root is None:
                return None
            inverse = root.dot(root.T)
        step = inverse.dot(point.gradient)
        theta, decrease = point.theta - step, float(step.dot(point.gradient))
        length, size = _length(step * reach), _length((theta * reach)[intercept:])
        rate = length / previous if length < previous else 1.0
        goal = tolerance * size * (1e-2 if guide is None else 1.0)
        is_last = length * rate <= goal or abs(decrease) <= 1e-28 * abs(point.value)
        if (is_last or passes % 8 == 1) and inflation(inverse, first_hessian) > _MOST_INFLATION:
            return None
        if is_last:
            return Reached(theta, point.value - decrease / 2, passes, inverse, first_hessian)
        refresh = guide is None or (
            point.hessian is None and previous > 0 and _is_slow(rate, goal / length, len(step))
        )
        trial, passes, previous = evaluate(theta, refresh), passes + 1, length
        while not trial.value <= point.value + slack + 1e-12 * abs(point.value) and passes < _MOST_PASSES:
            step = step / (2 if trial.value - point.value < 10 * decrease else 8)
            trial, passes, previous = evaluate(point.theta - step, True), passes + 1, 0.0
        if trial.hessian is None:
            inverse = _updated(inverse, step, point.gradient - trial.gradient)
        point = trial
    return None


def _reach(hessian: Array, intercept: bool) -> Array:
    return np.sqrt(hessian.diagonal())


def _length(vector: Array) -> float:
    return math.sqrt(vector.dot(vector))


def _is_slow(rate: float, reduction: float, size: int) -> bool:
    """Whether reaching `reduction` at this rate takes longer than a new Hessian and three more passes."""
    return bool(rate ** (4 + size / 16) > reduction)


def _updated(inverse: Array, step: Array, change: Array) -> Array:
    """The BFGS update of an inverse Hessian, given that `step` changed the gradient by `change`."""
    along = step.dot(change)
    if not along > 0:
        return inverse
    image = inverse.dot(change) / along
    half = step[:, None] * (step * ((1 + image.dot(change)) / (2 * along)) - image)
    return np.asarray(inverse + half + half.T)
