"""The gradient in extra precision. Near a minimum it is a difference of large terms."""

import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from solvers._core import design, exact
from solvers._core.design import Basis
from solvers._core.loss import Array, Loss
from solvers._core.problem import Point, Problem
from solvers._core.rows import Block

_EXACT_ROWS = 3072


def evaluate_exactly(problem: Problem, basis: Basis, theta: Array) -> Point:
    """Value and gradient, in a basis without rotation whose columns are at most 1 in size."""
    sums = problem.rows.reduce(_exact_sums, problem.loss, problem.settings, basis, theta, merge=exact.add)
    total = sums[0] + sums[1]
    return problem.penalised(basis, Point(theta, float(total[0]), total[1:], None))


def _exact_sums(block: Block, *arguments: Any) -> exact.Pair:
    """In short pieces, as extra precision takes eight temporary copies."""
    X, arrays, weights = block
    cuts = (slice(first, first + _EXACT_ROWS) for first in range(0, len(X) or 1, _EXACT_ROWS))
    pieces = ((X[cut], [a[cut] for a in arrays], None if weights is None else weights[cut]) for cut in cuts)
    return functools.reduce(exact.add, (_exact_piece(piece, *arguments) for piece in pieces))


def _exact_piece(
    block: Block, loss: Loss, settings: Mapping[str, Any], basis: Basis, theta: Array
) -> exact.Pair:
    """The value, followed by the gradient."""
    X, arrays, weights = block
    X, zero = design.packed(X, False), np.zeros(len(X))
    high, low = exact.split(basis.packed(X))
    if basis.shift is not None and basis.scale is not None:
        low[:, 1:] += exact.two_sum(X, -basis.shift)[1] * basis.scale
    score = exact.product((theta, np.zeros_like(theta)), (high.T, low.T))
    # The slope is linear around zero if the loss is quadratic, and otherwise around the score's high part.
    anchor, offset = (zero, score) if loss.quadratic else (score[0], (score[1], zero))
    curvature, slope = (f(anchor, *arrays, **settings) for f in (loss.curvature, loss.slope))
    slope = exact.two_sum(*exact.add(exact.times(offset, curvature), (slope, zero)))
    values = loss.value(score[0], *arrays, **settings) + score[1] * (slope[0] - curvature * score[1] / 2)
    gradient = exact.product(slope if weights is None else exact.times(slope, weights), (high, low))
    return np.append(design.per_row(values, len(X), weights).sum(), gradient[0]), np.append(0.0, gradient[1])


def original(basis: Basis, theta: Array, step: Array) -> Array:
    """`basis.original(theta + step)`, without losing the intercept in the difference of large terms."""
    coefficients = basis.original(theta + step)
    if basis.shift is not None and basis.scale is not None:
        high, low = exact.times((theta[1:], step[1:]), -basis.shift * basis.scale)
        coefficients[0] = math.fsum([theta[0], step[0], *high, *low])
    return coefficients
