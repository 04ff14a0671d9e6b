"""Applying a fit to new rows, in whatever form they come."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from solvers._core import design, inputs
from solvers._core.inference import Spread
from solvers._core.loss import Array, Data
from solvers._core.problem import Problem
from solvers._core.rows import Block, MemoryRows
from solvers.errors import AlignmentError, ShapeError


def mean(X: Array, problem: Problem, coefficients: Array) -> Array:
    score = design.scores(X, coefficients)
    return score if problem.loss.mean is None else np.asarray(problem.loss.mean(score))


def bound(
    X: Array, problem: Problem, coefficients: Array, spread: Spread, weight: float, reach: float
) -> Array:
    """The prediction, plus `reach` standard deviations of a new response around it."""
    variance = np.square(spread.basis.columns(X)).sum(axis=1) + spread.noise / weight
    return np.asarray(mean(X, problem, coefficients) + reach * np.sqrt(variance))


def by_row(problem: Problem, X: Data, function: Callable[..., Array], *arguments: Any) -> Data:
    """`function(block, problem, *arguments)` for all rows of X: a Series for pandas, and lazily for Dask."""
    X = _in_fitted_order(problem, X)
    if inputs.is_dask(X):
        from solvers._core.distributed import map_rows

        return map_rows(X, lambda part: by_row(problem, part, function, *arguments))
    name, width = problem.rows.name, problem.rows.width
    if not inputs.is_pandas(X) or (X.ndim == 1 and width > 1):
        X = inputs.numbers(name, X)
        if X.ndim == 0 or (X.ndim == 1 and len(X) == width > 1):  # One observation.
            return float(by_row(problem, X.reshape(1, -1), function, *arguments)[0])
    rows = MemoryRows({name: X}, None, {})
    if rows.width != width:
        raise ShapeError(f"{name} has shape {X.shape}, but the fit has {width} column{'s' * (width != 1)}")

    def of_block(block: Block) -> list[Array]:
        if not np.isfinite(block[0]).all():
            rows.require_finite()
        return [function(block[0], problem, *arguments)]

    with np.errstate(over="ignore"):
        values = np.concatenate(rows.reduce(of_block, merge=list.__add__))
    if not inputs.is_pandas(X):
        return values
    import pandas

    return pandas.Series(values, index=X.index)


def _in_fitted_order(problem: Problem, X: Data) -> Data:
    """The fitted columns of a frame, by name. Other columns are ignored."""
    fitted, given = problem.rows.columns, inputs.column_names(X)
    if fitted is not None and len(fitted) > 1 and inputs.is_pandas(X) and X.ndim == 1:
        given = tuple(X.index)  # One row of a frame.
    if fitted is None or given is None or given == fitted:
        return X
    counts = Counter(given)
    missing = [name for name in fitted if name not in counts]
    if missing:
        raise AlignmentError(f"the fit needs {problem.describe(missing)}, which the new rows lack")
    if len(set(fitted)) < len(fitted) or any(counts[name] > 1 for name in fitted):
        raise AlignmentError(
            f"{problem.rows.name} repeats a column name, so its columns must be those fitted"
        )
    return X[list(fitted)]
