"""Simple regression: the line y = ax + b."""

from __future__ import annotations

import numpy as np

from derivations.algebra.printing import plain
from derivations.algebra.terms import Count, Derivative, Term, Variable
from derivations.articles import peers
from derivations.articles.figures import Figure, Figures, series
from derivations.articles.formulas import Algebra, Notation, Slip, solution
from derivations.articles.outcome import Comparison, Reproduction
from derivations.articles.sources import NOTEBOOKS, SIMPLE_FILE, Sources
from derivations.articles.tables import Array
from derivations.generating.deriving import derive
from derivations.generating.models import SIMPLE, N, a, b, over_rows, x_i, y_i
from solvers import simple

DERIVATION = derive(SIMPLE.loss)
x_bar, y_bar = Variable("x̄"), Variable("ȳ")
MEANS: dict[Variable, Term] = {x_bar: over_rows(x_i) / Count(N), y_bar: over_rows(y_i) / Count(N)}

ROWS, TRUE_SLOPE, TRUE_INTERCEPT = 50, 4, 50
_X_MEAN, _Y_MEAN, _SLOPE, _INTERCEPT = "24.5", "147.4394527007682", "3.8460887159267987", "53.21027916056161"
_TABLE_ROWS = [0, 1, 2, 47, 48, 49]
_Y_ROUNDING = 5e-7  # the rows survive with six decimals only


def reproduce(sources: Sources) -> Reproduction:
    rows = sources.rows(SIMPLE_FILE, ("x", "y"), ROWS)
    x, y = simulate() if rows is None else rows.T
    groups = [group.skipped() if rows is None else group for group in _figures(x, y)]
    by_hand = Figure("b = ȳ − ax̄", _INTERCEPT, float(_Y_MEAN) - float(_SLOPE) * float(_X_MEAN))
    return Reproduction(
        algebra(),
        rows=f"{ROWS} simulated rows" if rows is None else f"the {ROWS} rows of {SIMPLE_FILE}",
        simulated=rows is None,
        comparisons=compare_lines(x, y),
        groups=(*groups, Figures("From the printed figures alone", (by_hand,))),
        remedy=f"--data DIR with {SIMPLE_FILE}, from {NOTEBOOKS}" if rows is None else None,
    )


def simulate() -> tuple[Array, Array]:
    """As the article made its rows, but with a seed."""
    x = np.arange(ROWS, dtype=float)
    return x, TRUE_SLOPE * x + TRUE_INTERCEPT + np.random.default_rng(1).normal(0, 8, ROWS)


def compare_lines(x: Array, y: Array, names: str = "ab") -> tuple[Comparison, ...]:
    fit, peer = simple.fit(x, y), peers.least_squares(x, y)[::-1]
    return (
        Comparison.of("simple.fit", names, (*fit.coef, fit.intercept), peer),
        Comparison.of("simple.closed_form", names, simple.closed_form(x, y), peer),
    )


def algebra() -> Algebra:
    notation = Notation(MEANS)
    formula = notation.formula
    by_a, by_b = DERIVATION.gradients
    slope, intercept = solution(DERIVATION, a), solution(DERIVATION, b)
    residual, dx, dy = y_i - (a * x_i + b), x_i - x_bar, y_i - y_bar
    printed_slope = over_rows(dx * dy) / over_rows(dx**2)
    formulas = (
        formula("partial by a", by_a, -2 * over_rows(x_i * residual), label="∂L/∂a"),
        formula("partial by b", by_b, 2 * Count(N) * b - 2 * over_rows(y_i - a * x_i), label="∂L/∂b"),
        formula("slope", slope, printed_slope, label="a"),
        Notation({**MEANS, a: slope}).formula("intercept", intercept, y_bar - a * x_bar, label="b"),
    )
    centred = Derivative(over_rows((dy - a * dx) ** 2), a)
    slips = (
        Slip(
            formula("the wrong variable", by_a, -2 * over_rows(residual), label="∂L/∂a"),
            formula("", by_b, -2 * over_rows(residual), label="∂L/∂b"),
        ),
        Slip(
            formula("a lost factor of −2", centred, over_rows(dx * (dy - a * dx))),
            formula("", centred, -2 * over_rows(dx * (dy - a * dx))),
        ),
    )
    return Algebra(f"L = {plain(SIMPLE.loss.term)}", notation.definitions, formulas, slips)


def _figures(x: Array, y: Array) -> tuple[Figures, ...]:
    fit = simple.fit(x, y)
    dx, dy = x - x.mean(), y - y.mean()
    # a and b are linear in y, so these bound what its rounding does to them.
    slope_error = float(_Y_ROUNDING * np.abs(dx).sum() / (dx @ dx))
    line = (
        Figure("x̄", _X_MEAN, x.mean()),
        Figure("ȳ", _Y_MEAN, y.mean(), _Y_ROUNDING),
        Figure("a", _SLOPE, fit.coef[0], slope_error),
        Figure("b", _INTERCEPT, fit.intercept, _Y_ROUNDING + abs(x.mean()) * slope_error),
    )

    def column(name: str, printed: str, values: Array, uncertainty: float = 0) -> tuple[Figure, ...]:
        return series((f"{name}[{row}]" for row in _TABLE_ROWS), printed, values[_TABLE_ROWS], uncertainty)

    table = (
        *column("y", "45.010787 62.315182 66.829897 245.844440 238.553507 246.184165", y),
        *column("x̃", "-24.5 -23.5 -22.5 22.5 23.5 24.5", dx),
        *column("ỹ", "-102.428666 -85.124271 -80.609556 98.404987 91.114054 98.744713", dy, 2 * _Y_ROUNDING),
    )
    return Figures("The line", line), Figures("The table of rows, plain and centred", table)
