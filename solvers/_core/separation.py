"""Whether a loss can be lowered for ever.

A row "escapes" upwards if its loss never rises with its score, as a logistic row with y = 1 does. There is no
minimum if some direction moves such rows their way, at least one of them strictly, and leaves all others
alone.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from solvers._core import design
from solvers._core.design import Basis
from solvers._core.loss import Array, Loss
from solvers._core.problem import Problem
from solvers._core.rows import Block
from solvers.errors import SeparationError

# A score beyond any data, whose square is still finite.
_FAR = 1e100
# Margins are relative to a row's size. One below the first is a violation, one above the second is strict.
_VIOLATED, _STRICT = -1e-10, 1e-6
_MOST_ROUNDS = 100


def require_no_separating_column(problem: Problem) -> None:
    """The usual case, which one pass decides exactly."""
    extremes = problem.rows.reduce(_extremes, problem.loss, problem.settings, merge=np.minimum)
    lowest, highest = extremes[0], -extremes[1]
    if problem.intercept and np.inf in lowest[:, 0]:
        raise SeparationError("all responses are of one extreme class, so no intercept is best")
    penalty = problem.penalty_curvature()
    free = (penalty.diagonal() if penalty.ndim == 2 else penalty) == 0
    alone = np.flatnonzero(_separate_alone(lowest[:, 1:], highest[:, 1:], problem.intercept) & free)
    if len(alone):
        raise _error(problem, alone, "{} each separate" if len(alone) > 1 else "{} separates")


def require_no_separating_combination(problem: Problem, basis: Basis, best: Array) -> None:
    """The general case. `best` holds the best coefficients so far."""
    penalty = problem.penalty_curvature()
    moved = None if penalty.ndim == 1 and penalty.all() else _combination(problem, basis, best, penalty)
    if moved is None:
        return
    # A gap between the classes lets bystanders into the direction. Try without them.
    minor = moved < 0.2 * moved.max()
    if moved[minor].any() and not penalty.any():
        fewer = _combination(problem, basis, best, 1.0 * minor)
        moved = moved if fewer is None else fewer
    raise _error(problem, np.flatnonzero(moved > 1e-7 * moved.max()), "a combination of {} separates")


def _error(problem: Problem, positions: Any, subject: str) -> SeparationError:
    keys = problem.keys(positions)
    return SeparationError(
        f"{subject.format(problem.describe(keys))} the responses, completely or in some rows, so the loss "
        "keeps falling as the coefficients grow: drop or merge columns, or fit with a penalty",
        keys,
    )


def _escapes(block: Block, loss: Loss, settings: Mapping[str, Any]) -> Array:
    """For each row: 1 if it escapes upwards, -1 if downwards, and 0 if it has a best score."""
    count, arrays = len(block[0]), block[1]
    above, middle, below = (
        design.per_row(loss.slope(np.full(count, score), *arrays, **settings), count, None)
        for score in (_FAR, 0.0, -_FAR)
    )
    # The slope at the other end must point the same way, or a bounded loss would seem to escape.
    up, down = (above <= 0) & (middle <= 0) & (below < 0), (below >= 0) & (middle >= 0) & (above > 0)
    return np.asarray(up * 1.0 - down)


def _extremes(block: Block, loss: Loss, settings: Mapping[str, Any]) -> Array:
    """Minima and negated maxima of 1 and each column, over the rows that cannot go down, and those not up."""
    columns, escapes = design.packed(block[0], True).T, _escapes(block, loss, settings)
    groups = [columns.compress(escapes >= 0, axis=1), columns.compress(escapes <= 0, axis=1)]
    lowest = [group.min(axis=1, initial=np.inf) for group in groups]
    return np.array([lowest, [-group.max(axis=1, initial=-np.inf) for group in groups]])


def _separate_alone(lowest: Array, highest: Array, intercept: bool) -> Any:
    """For each column, whether a threshold on it parts the rows."""
    varies = lowest.min(axis=0) < highest.max(axis=0)
    if not intercept:
        lowest, highest = np.minimum(lowest, 0), np.maximum(highest, 0)
    return varies & ((highest[1] <= lowest[0]) | (highest[0] <= lowest[1]))


class Margins(NamedTuple):
    """How a direction treats the rows."""

    # The rows it treats worst, each as its margin, its escape, and its values.
    worst: Array
    best: float
    # The sum over rows of escape * row, whose product with a direction is its total margin.
    pull: Array

    def merge(self, other: "Margins") -> "Margins":
        worst = _worst(np.vstack([self.worst, other.worst]))
        return Margins(worst, max(self.best, other.best), self.pull + other.pull)


def _worst(rows: Array) -> Array:
    _, distinct = np.unique(rows[:, 0], return_index=True)
    return rows[distinct[: 50 + 2 * rows.shape[1]]]


def _normalised(basis: Basis, X: Array) -> Array:
    Z = basis.packed(X)
    return np.asarray(Z / np.maximum(np.abs(Z).max(axis=1, keepdims=True), 1e-300))


def _margins(
    block: Block, loss: Loss, settings: Mapping[str, Any], basis: Basis, direction: Array
) -> Margins:
    Z, escapes = _normalised(basis, block[0]), _escapes(block, loss, settings)
    movement = Z @ direction
    margins = np.where(escapes, escapes * movement, -np.abs(movement))
    return Margins(_worst(np.column_stack([margins, escapes, block[0]])), margins.max(initial=0), escapes @ Z)


def _combination(problem: Problem, basis: Basis, best: Array, penalty: Array) -> Array | None:
    """How far each column moves in a separating direction that is free of the penalty, if there is one.

    Candidates come from a linear program on the few rows that have refuted earlier candidates.
    """

    def judge(basis: Basis, direction: Array) -> Margins:
        direction = direction / (np.abs(direction).max() or 1.0)
        return problem.rows.reduce(
            _margins, problem.loss, problem.settings, basis, direction, merge=Margins.merge
        )

    plain = Basis(basis.intercept, basis.shift, basis.scale)
    direction = plain.internal(best)
    margins = judge(plain, direction)
    if margins.worst[0, 0] > -_VIOLATED and not penalty.any():
        return np.abs(direction[basis.intercept :])
    kept = margins.worst
    basis = _around(kept[:, 2:], plain)
    pull = judge(basis, direction).pull
    fixed = (penalty if penalty.ndim == 2 else np.diag(penalty)) @ basis.slopes(np.eye(problem.size))
    for _ in range(_MOST_ROUNDS if pull.any() else 0):
        direction = _best_direction(
            pull, _normalised(basis, kept[:, 2:]), kept[:, 1], fixed[fixed.any(axis=1)]
        )
        if np.abs(direction).max() < 0.5:
            return None
        margins = judge(basis, direction)
        if margins.worst[0, 0] >= _VIOLATED:
            return np.abs(direction[basis.intercept :]) if margins.best > _STRICT else None
        kept = np.vstack([kept, margins.worst])
    return None


def _around(X: Array, basis: Basis) -> Basis:
    """Coordinates that suit the rows near the boundary, whatever outliers lie elsewhere."""
    assert basis.scale is not None
    shift = np.median(X, axis=0) if basis.intercept else None
    distances = np.abs(X if shift is None else X - shift).T
    spread = np.array([np.median(column[column > 0]) if column.any() else 0.0 for column in distances])
    return Basis(basis.intercept, shift, np.where(spread > 0, 1 / spread, basis.scale))


def _best_direction(pull: Array, Z: Array, escapes: Array, fixed: Array) -> Array:
    from scipy.optimize import linprog  # Slow to import, and rarely needed.

    free = escapes != 0
    still = np.vstack([Z[~free], fixed / np.abs(fixed).max(axis=1, keepdims=True)])
    program = linprog(
        -pull,
        A_ub=-escapes[free, None] * Z[free],
        b_ub=np.zeros(free.sum()),
        A_eq=still,
        b_eq=np.zeros(len(still)),
        bounds=(-1, 1),
        options={"primal_feasibility_tolerance": -_VIOLATED},
    )
    return np.zeros_like(pull) if program.x is None else np.asarray(program.x)
