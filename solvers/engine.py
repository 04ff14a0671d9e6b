"""All that a generated module may use. These names and calls keep working in every later release."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.linalg

from solvers._core import inputs, least_squares, newton, trust_region, wide
from solvers._core.fit import Fit
from solvers._core.loss import Array, Data, Loss, Values
from solvers._core.minimising import Minimum, Objective, minimise
from solvers._core.problem import Problem, Solution
from solvers._core.rows import MemoryRows, Rows
from solvers._core.shapes import log_determinant, named, shaped, symmetric
from solvers._core.summary import Summary
from solvers.errors import ConvergenceError, DependentColumnsError, InputError, ShapeError

__all__ = [
    "Array",
    "Data",
    "Descent",
    "Fit",
    "Loss",
    "Minimum",
    "Objective",
    "Summary",
    "Values",
    "checked",
    "descend",
    "fit",
    "log_determinant",
    "minimise",
    "named",
    "shaped",
    "solve",
    "symmetric",
]


def fit(
    loss: Loss,
    data: Mapping[str, Data],
    hyperparameters: Mapping[str, Any] | None = None,
    *,
    intercept: bool = False,
    weights: Data = None,
    start: Data = None,
) -> Fit:
    """Minimise `loss`. `data` holds the design matrix, then the arrays of its row functions, by name.

    The intercept is not penalised. `weights` multiply the rows' terms. `start` has one value a column, with
    or without the intercept's before them.
    """
    settings = _settings(loss, hyperparameters) if hyperparameters else {}
    rows: Rows
    X = next(iter(data.values()))
    if type(X) is not np.ndarray and inputs.is_dask(X):
        from solvers._core.distributed import DaskRows

        rows = DaskRows(data, weights, loss.domains)
    else:
        rows = MemoryRows(data, weights, loss.domains)
    if loss.one_column and rows.width != 1:
        raise ShapeError(f"{rows.name} must be one column, but has {rows.width}")
    if not (rows.width or intercept):
        raise ShapeError(f"there is nothing to fit: {rows.name} has no columns, and there is no intercept")
    problem = Problem(loss, settings, rows, bool(intercept), loss.penalty)
    if settings and np.ndarray in map(type, settings.values()):
        _require_scalar_penalty(problem)
    first = None if start is None else _start(problem, start)
    if rows.is_small:
        return Fit(problem, _minimum(problem, first))
    with rows.at_work():
        return Fit(problem, _minimum(problem, first))


@np.errstate(all="ignore")
def _minimum(problem: Problem, start: Array | None = None) -> Solution:
    if problem.rows.width > problem.rows.count and (solution := wide.solve(problem, _minimum)):
        return solution
    if problem.loss.quadratic:
        return least_squares.solve(problem) or trust_region.solve(problem, start)
    problem.drop_idle_penalty()
    return (start is None and newton.solve(problem)) or trust_region.solve(problem, start)


def _settings(loss: Loss, hyperparameters: Mapping[str, Any]) -> dict[str, Any]:
    settings = {}
    for name, value in hyperparameters.items():
        if type(value) is not float or not math.isfinite(value):
            value = inputs.finite_array(name, value).copy()[()]
        if name in loss.domains:
            inputs.require_inside(name, value, loss.domains[name])
        settings[name] = value
    return settings


def _require_scalar_penalty(problem: Problem) -> None:
    with suppress(ValueError):
        if problem.penalty is None or not np.ndim(
            problem.penalty(np.zeros(problem.rows.width), **problem.settings)[0]
        ):
            return
    shapes = ", ".join(f"{name} has shape {np.shape(value)}" for name, value in problem.settings.items())
    raise ShapeError(f"the penalty on {problem.rows.width} coefficients is not one number: {shapes}")


def _start(problem: Problem, start: Data) -> Array:
    if isinstance(start, Mapping):
        names = problem.loss.parameters[: 1 + problem.intercept]
        given = named(names, start)
        start = np.concatenate([inputs.finite_array("start", given[name]) for name in names[::-1]], axis=None)
        if len(start) != problem.size:
            raise ShapeError(
                f"the start of {names[0]} must have one value for each of {problem.rows.width} columns"
            )
    values = np.atleast_1d(inputs.finite_array("start", start))
    if values.shape not in ((problem.size,), (problem.rows.width,)):
        raise ShapeError(f"start has shape {values.shape}, but there are {problem.rows.width} columns")
    return np.concatenate([np.zeros(problem.size - len(values)), values])


def checked(data: Mapping[str, Data], *, same_rows: bool = True) -> tuple[Array, ...]:
    """The inputs as finite float64 arrays, which may share memory with them."""
    arrays = tuple(inputs.finite_array(name, values) for name, values in data.items())
    if same_rows:
        for name, array in zip(data, arrays, strict=True):
            if not array.ndim or not len(array):
                raise ShapeError(f"{name} has no rows")
        inputs.require_same_rows(data, [len(array) for array in arrays])
    return arrays


def solve(matrix: Array, right: Array) -> Array:
    """The x with matrix @ x = right. A matrix that is singular to working precision is an error."""
    lengths = np.sqrt(np.abs(matrix).max(axis=1))
    lengths[lengths == 0] = 1
    diagonal = np.sqrt(np.abs(matrix.diagonal()))
    scale = 1 / np.where(diagonal > 0, diagonal, lengths)
    balanced = inputs.finite_array("the system", matrix * scale * scale[:, None])
    null = scipy.linalg.null_space(balanced)
    if null.size:
        columns = np.flatnonzero(np.linalg.norm(null, axis=1) > 1e-6).tolist()
        raise DependentColumnsError(
            f"the equations are singular to working precision in columns {', '.join(map(str, columns))}",
            columns,
        )
    return np.asarray((np.linalg.solve(balanced, (right.T * scale).T).T * scale).T)


@dataclass(frozen=True, eq=False)
class Descent:
    """An iteration's last coefficients, and its coefficients and loss at the start and after each step."""

    coef: Array
    path: Array = field(repr=False)
    losses: Array = field(repr=False)


def descend(
    update: Callable[[Array], Array], loss: Callable[[Array], Any], start: Data, steps: int
) -> Descent:
    """Apply `update` exactly `steps` times, keeping the history. It claims no convergence."""
    if steps < 0:
        raise InputError(f"steps must not be negative, but is {steps}")
    path, losses = [inputs.finite_array("start", start).copy()], []
    with np.errstate(all="ignore"):
        for step in range(steps + 1):
            if step:
                path.append(update(path[-1]))
            losses.append(float(loss(path[-1])))
            if not math.isfinite(losses[-1]):
                raise ConvergenceError(f"the loss is {losses[-1]} after step {step}: use a smaller rate")
    return Descent(path[-1], np.array(path), np.array(losses))
