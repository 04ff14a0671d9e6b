"""What a fit says beyond its coefficients: their covariance, and measures of fit."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from solvers._core import design, newton
from solvers._core.conditioning import EPSILON, Curvature, inverse_root, whiten
from solvers._core.design import Basis
from solvers._core.loss import Array, Loss
from solvers._core.problem import Problem
from solvers._core.rows import Block
from solvers.errors import InputError, NoUniqueOptimumError


class Spread(NamedTuple):
    """The uncertainty of an unpenalised fit."""

    kind: str
    # The estimate has the identity as its covariance in this basis.
    basis: Basis
    # Of Student's t. Infinite where the normal distribution applies.
    freedom: float
    # The variance of a response of weight 1.
    noise: float = math.nan

    def quantile(self, level: float) -> float:
        from scipy import special

        if not 0 < level < 1:
            raise InputError(f"level must lie between 0 and 1, such as 0.95, but is {level}")
        return -float(special.stdtrit(self.freedom, (1 - level) / 2))


class Statistics(NamedTuple):
    measures: dict[str, float]
    spread: Spread | None
    # Variance inflation factors, or why a penalised fit has none.
    inflation: Array | NoUniqueOptimumError


class Totals(NamedTuple):
    """Weighted sums over the rows at the solution."""

    observations: int
    weight: float
    log_weight: float
    score: float
    value: float
    # A bound on the rounding error of `value`.
    rounding: float


def statistics(problem: Problem, coefficients: Array, loss: float) -> Statistics:
    bare = replace(problem, penalty=None)
    at = Curvature(problem.loss.curvature, problem.settings, Basis(problem.intercept), coefficients)
    totals = Totals(*problem.rows.reduce(_totals, problem.loss, problem.settings, coefficients))
    value = loss - _penalty(problem, coefficients)
    if not abs(totals.value - value) <= totals.rounding + 1e-9 * abs(loss):
        raise InputError(f"{problem.rows.name} or its responses were changed after the fit: fit again")
    penalised = bool(problem.penalty_curvature().any()) or value != loss
    try:
        basis = whiten(bare)
        inflation, has_constant = _inflation(bare, basis)
    except NoUniqueOptimumError as error:
        inflation, has_constant = error, problem.intercept
    measures: dict[str, float] = {"observations": totals.observations}
    if not penalised:
        measures |= {
            "df_model": problem.size - has_constant,
            "df_residual": totals.observations - problem.size,
        }
    if problem.loss.quadratic:
        more, spread = _of_squares(bare, at, totals, value, has_constant, measures)
    else:
        more = {} if problem.loss.log_likelihood is None else _of_likelihood(bare, at, totals, measures)
        spread = None if penalised else _asymptotic_spread(bare, at)
    measures |= more
    if "log_likelihood" in measures and not penalised:
        misfit = -2 * measures["log_likelihood"]
        measures |= {
            "aic": misfit + 2 * problem.size,
            "bic": misfit + math.log(totals.observations) * problem.size,
        }
    return Statistics(measures, spread, inflation)


def _penalty(problem: Problem, coefficients: Array) -> float:
    if problem.penalty is None:
        return 0.0
    return float(problem.penalty(coefficients[problem.intercept :], **problem.settings)[0])


def _totals(block: Block, loss: Loss, settings: Mapping[str, Any], coefficients: Array) -> tuple[Any, ...]:
    X, arrays, given = block
    weights, score = design.per_row(1.0, len(X), given), design.scores(X, coefficients)
    value, slope, curvature = (
        f(score, *arrays, **settings) for f in (loss.value, loss.slope, loss.curvature)
    )
    error = 16 * EPSILON * design.scores(np.abs(X), np.abs(coefficients))
    steepest = abs(slope) + abs(loss.slope(0 * score, *arrays, **settings)) * (not loss.quadratic)
    rounding = error * (np.nan_to_num(steepest) + error * abs(curvature)) + 1e-9 * abs(value)
    return len(X), *(
        (weights * term).sum() for term in (1, np.log(weights) / weights, score, value, rounding)
    )


def _inflation(problem: Problem, basis: Basis) -> tuple[Array | NoUniqueOptimumError, bool]:
    """The variance inflation factors, and whether the model can fit a constant."""
    weight, sums = problem.rows.reduce(_column_sums, basis)
    assert basis.rotation is not None
    has_constant = problem.intercept or bool(sums @ sums > weight * (1 - 1e-10))
    columns = np.linalg.inv(basis.rotation)
    lengths = np.square(columns).sum(axis=0)
    if has_constant:
        centred = np.square(columns - np.outer(sums, sums @ columns) / (sums @ sums)).sum(axis=0)
        lengths = np.where(centred > 1e-26 * lengths, centred, lengths)
    return (np.square(basis.rotation).sum(axis=1) * lengths)[problem.intercept :], has_constant


def _column_sums(block: Block, basis: Basis) -> tuple[float, Array]:
    weights = design.per_row(1.0, len(block[0]), block[2])
    return weights.sum(), weights @ basis.columns(block[0])


def _squares(block: Block, loss: Loss, settings: Mapping[str, Any], level: float) -> tuple[Any, ...]:
    """Each row's loss is floor + precision * (target - score)². These are its sums at one score for all."""
    X, arrays, weights = block
    score = np.full(len(X), level)
    value, slope, curvature = (
        design.per_row(f(score, *arrays, **settings), len(X), weights)
        for f in (loss.value, loss.slope, loss.curvature)
    )
    precision = curvature[curvature > 0] / 2
    squares = np.where(curvature > 0, slope * (slope / (2 * curvature)), 0)
    floor = np.where(np.abs(value - squares) > 8 * EPSILON * squares, value - squares, 0)
    return precision.sum(), np.log(precision).sum(), slope.sum(), squares.sum(), floor.sum()


def _of_squares(
    problem: Problem, at: Curvature, totals: Totals, value: float, has_constant: bool, known: dict[str, float]
) -> tuple[dict[str, float], Spread | None]:
    from scipy import special

    precision, log_precision, slope, total, floor = problem.rows.reduce(
        _squares, problem.loss, problem.settings, 0.0
    )
    if has_constant:
        total, floor = problem.rows.reduce(
            _squares, problem.loss, problem.settings, -slope / (2 * precision)
        )[3:]
    residual, count = np.float64(max(value - floor, 0)), totals.observations
    measures = {"r_squared": 1 - residual / total if total else math.nan}
    if "df_residual" not in known:
        return measures, None
    terms, freedom = known["df_model"], known["df_residual"] or math.nan
    variance = residual / freedom
    f_statistic = (total - residual) / (terms or math.nan) / variance
    measures |= {
        "adjusted_r_squared": 1 - (1 - measures["r_squared"]) * (count - has_constant) / freedom,
        "residual_std_err": np.sqrt(variance),
        "f_statistic": f_statistic,
        "f_p_value": special.fdtrc(terms, freedom, max(f_statistic, 0)),
        "log_likelihood": (log_precision - count * (np.log(2 * np.pi * residual / count) + 1)) / 2,
    }
    basis = whiten(problem, at)
    scaled = basis._replace(rotation=np.sqrt(2 * variance) * basis.rotation)
    return measures, Spread("classical", scaled, freedom, variance)


def _asymptotic_spread(problem: Problem, at: Curvature) -> Spread:
    basis = whiten(problem, at)
    assert basis.rotation is not None
    hessian, outer = problem.rows.reduce(_information, problem.loss, at, basis)
    root = inverse_root(hessian)
    root = np.full_like(hessian, np.nan) if root is None else root
    if problem.loss.log_likelihood is not None:
        return Spread("inverse Hessian", basis._replace(rotation=basis.rotation @ root), math.inf)
    values, vectors = np.linalg.eigh(outer)
    root = root @ root.T @ (vectors * np.sqrt(np.maximum(values, 0)))
    return Spread("sandwich", basis._replace(rotation=basis.rotation @ root), math.inf)


def _information(block: Block, loss: Loss, at: Curvature, basis: Basis) -> tuple[Array, Array]:
    X, arrays, weights = block
    Z, score = basis.columns(X), design.scores(X, at.theta)
    slope, curvature = (
        design.per_row(f(score, *arrays, **at.settings), len(X), weights)
        for f in (loss.slope, loss.curvature)
    )
    return design.gram(Z, curvature, False), design.gram(Z, slope * slope, False)


def _of_likelihood(
    problem: Problem, at: Curvature, totals: Totals, known: dict[str, float]
) -> dict[str, float]:
    from scipy import special

    level = np.array([totals.score / totals.weight])
    constant = Basis(True, rotation=np.eye(problem.rows.width + 1, 1))
    null = newton.iterate(partial(problem.evaluate, constant), level, 1)
    fitted, saturated = problem.rows.reduce(_likelihoods, problem.loss, problem.settings, at.theta)
    gain = math.nan if null is None else null.value - totals.value
    measures = {
        "log_likelihood": fitted,
        "null_log_likelihood": fitted - gain,
        "pseudo_r_squared": 1 - fitted / (fitted - gain),
        "deviance": 2 * (saturated - fitted),
    }
    if "df_model" in known:
        measures["likelihood_ratio_p_value"] = float(special.chdtrc(known["df_model"], max(2 * gain, 0)))
    return measures


def _likelihoods(
    block: Block, loss: Loss, settings: Mapping[str, Any], coefficients: Array
) -> tuple[float, float]:
    """The log-likelihood of the fit, and of each row at its own best score."""
    X, arrays, weights = block
    assert loss.log_likelihood is not None
    fitted = loss.log_likelihood(design.scores(X, coefficients), *arrays, **settings)
    rows: Any = slice(None)
    if len(arrays) == 1:  # Labels and counts have few values.
        distinct, rows = np.unique(arrays[0], return_inverse=True)
        arrays = [distinct]
    best = np.zeros(len(arrays[0]))
    for step in 32.0 / 2.0 ** np.arange(50):
        best -= step * np.sign(loss.slope(best, *arrays, **settings))
    saturated = loss.log_likelihood(best, *arrays, **settings)[rows]
    return design.per_row(fitted, len(X), weights).sum(), design.per_row(saturated, len(X), weights).sum()
