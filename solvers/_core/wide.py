"""Fits with more columns than rows, without a matrix of columns by columns."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from solvers._core.conditioning import require_rows
from solvers._core.loss import Array
from solvers._core.problem import Problem, Solution
from solvers._core.rows import MemoryRows


def solve(problem: Problem, minimise: Callable[[Problem], Solution]) -> Solution | None:
    """Under a penalty on the length of w alone, the minimum lies in the span of the rows: fit it there."""
    rows = problem.rows
    require_rows(problem, rows.count)
    if problem.penalty is None or not isinstance(rows, MemoryRows) or rows.width < 2 * rows.count:
        return None
    constant, slope, curvature = problem.penalty(np.zeros(rows.width), **problem.settings)
    if np.ndim(curvature) or not curvature > 0 or np.any(slope):
        return None

    def penalty(u: Array, **_: Any) -> tuple[float, Array, float]:
        return constant + curvature * (u @ u) / 2, curvature * u, curvature

    rows.require_finite()
    X, arrays, weights = rows.take(slice(None))
    if not len(X):
        return None
    shift = X.mean(axis=0) * problem.intercept
    span, triangle = np.linalg.qr((X - shift).T)
    solution = minimise(replace(problem, rows=rows.like((triangle.T, arrays, weights)), penalty=penalty))
    level, inner = np.split(solution.coefficients, [int(problem.intercept)])
    slopes = span @ inner
    return replace(solution, coefficients=np.concatenate([level - shift @ slopes, slopes]))
