"""Multiple regression: the normal equation, and weights on a common scale."""

from __future__ import annotations

import random

import numpy as np

from derivations.algebra.affine import ONE
from derivations.algebra.claims import Equation
from derivations.algebra.printing import plain
from derivations.algebra.terms import Entry, Inverse, Sum, Transpose, Variable, zero
from derivations.articles import peers
from derivations.articles.figures import Figure, Figures, series
from derivations.articles.formulas import (
    Algebra,
    Formula,
    Notation,
    Slip,
    X_i,
    X_ij,
    j,
    solution,
    w_j,
)
from derivations.articles.outcome import Comparison, Crosscheck, Erratum, Reproduction
from derivations.articles.sources import MULTIPLE_FILE, Sources
from derivations.articles.tables import Array
from derivations.generating.deriving import derive
from derivations.generating.models import LINEAR, M, X, i, over_rows, w, y, y_i
from solvers import linear

DERIVATION = derive(LINEAR.loss)
ROWS, TRUE_WEIGHTS = 50, (2, -3, 5, 10)
_COLUMNS = ("x1", "x2", "x3", "x4", "y")
_WEIGHTS = ("w₀", "w₁", "w₂", "w₃", "w₄")
_Y_ROUNDING = 5e-9  # the notebook shows eight decimals
_RAW = {
    0: "0 0 0 0 -5.092",
    1: "1 1 9 1 55.14354986",
    48: "48 3 2 0 89.69",
    49: "49 4 1 1 101.47423445",
}
_STANDARDISED = {
    0: "-1.69 -1.41 -1.56 -1",
    1: "-1.62 -0.70 1.56 1",
    48: "1.62 0.70 -0.87 -1",
    49: "1.69 1.41 -1.21 1",
}
_AXIS = Erratum("a plot's axis", "The scatter plot is said to show x₂ against x₁. It shows y against x₁.")


def reproduce(sources: Sources) -> Reproduction:
    made, read = make_rows(), sources.rows(MULTIPLE_FILE, _COLUMNS, ROWS)
    rows = made if read is None else read
    origin = ", made anew from the article's seed" if read is None else f" of {MULTIPLE_FILE}"
    return Reproduction(
        algebra(),
        rows=f"the {ROWS} rows{origin}",
        simulated=False,
        comparisons=compare_planes(rows[:, :-1], rows[:, -1], _WEIGHTS),
        groups=_figures(rows),
        crosschecks=() if read is None else (_crosscheck(read, made),),
        errata=(_AXIS,),
    )


def make_rows() -> Array:
    """The article's own x₁ to x₄ and y: its notebook seeded the noise, and had drawn 752 numbers before."""
    noise = random.Random(1)
    for _ in range(752):
        noise.random()
    features = np.array([(row, row % 5, -row % 10, row % 2) for row in range(ROWS)], dtype=float)
    target = features @ TRUE_WEIGHTS + [noise.uniform(-10, 10) for _ in range(ROWS)]
    return np.column_stack([features, target])


def standardise(features: Array, ddof: int = 0) -> Array:
    return np.asarray((features - features.mean(axis=0)) / features.std(axis=0, ddof=ddof))


def compare_planes(features: Array, target: Array, names: tuple[str, ...]) -> tuple[Comparison, ...]:
    fit, peer = linear.fit(features, target), peers.least_squares(features, target)
    normal = linear.closed_form(peers.with_ones(features), target)
    return (
        Comparison.of("linear.fit", names, (fit.intercept, *fit.coef), peer),
        Comparison.of("linear.closed_form", names, normal, peer),
    )


def weights_formula() -> Formula:
    printed = Inverse(Transpose(X) * X) * Transpose(X) * y
    return Notation({}).formula("solution", solution(DERIVATION, w), printed, label="w")


def algebra() -> Algebra:
    notation, loss = Notation({}), LINEAR.loss.term
    formula = notation.formula
    (gradient,) = DERIVATION.gradients
    Xt, yt, wt = Transpose(X), Transpose(y), Transpose(w)
    mean, scale, w_0 = Variable("m", (j,)), Variable("s", (j,)), Variable("w₀")
    rescaled = (w_0 + Sum("j", ONE, M, mean * w_j)) + Sum("j", ONE, M, scale * w_j * ((X_ij - mean) / scale))
    formulas = (
        formula("as a sum", loss, over_rows((y_i - Transpose(X_i) * w) ** 2), label="L"),
        formula("expanded", loss, yt * y - 2 * yt * X * w + wt * Xt * X * w, label="L"),
        formula("gradient", gradient, -2 * Xt * y + 2 * Xt * X * w, label="∂L/∂w"),
        formula("normal equation", Xt * X * w, Xt * y, Equation(gradient, zero(w.shape))),
        weights_formula(),
        formula("standardising", w_0 + Sum("j", ONE, M, w_j * X_ij), rescaled),
    )
    prediction = Entry(X * w, i)
    slip = Slip(
        notation.misshapen(
            "one weight where the vector belongs",
            f"{plain(prediction)} = {plain(Transpose(X_i) * Variable('w', (i,)))}",
            lambda: (prediction, Transpose(X_i) * Variable("w", (i,))),
        ),
        formula("", prediction, Transpose(X_i) * w),
    )
    return Algebra(f"L = {plain(loss)}", (), formulas, (slip,))


def _figures(rows: Array) -> tuple[Figures, ...]:
    features, target = rows[:, :-1], rows[:, -1]
    scaled = standardise(features)
    fit, scaled_fit = linear.fit(features, target), linear.fit(scaled, target)
    weights = series(_WEIGHTS, "-0.78 2.069 -4.28 5.41 11.69", (fit.intercept, *fit.coef))
    scaled_weights = series(
        _WEIGHTS, "71.54 29.85 -6.05 15.54 5.84", (scaled_fit.intercept, *scaled_fit.coef)
    )
    return (
        Figures("The weights", weights),
        Figures("The weights of standardised columns", scaled_weights),
        Figures("The table of rows", _table(_RAW, rows)),
        Figures("The table of standardised rows", _table(_STANDARDISED, scaled)),
    )


def _table(printed: dict[int, str], rows: Array) -> tuple[Figure, ...]:
    columns = ("x₁", "x₂", "x₃", "x₄", "y")[: rows.shape[1]]
    lines = (series((f"{name}[{row}]" for name in columns), printed[row], rows[row]) for row in printed)
    return tuple(figure for line in lines for figure in line)


def _crosscheck(read: Array, made: Array) -> Crosscheck:
    """The weights have two decimals, too few to notice a small change in one row."""
    differing = np.argwhere(np.abs(read - made) > 2 * _Y_ROUNDING)
    if not len(differing):
        return Crosscheck(f"{MULTIPLE_FILE} holds the very rows that the article's seed gives", True)
    row, column = differing[0]
    found = f"{_COLUMNS[column]} = {read[row, column]:.10g} in row {row}"
    return Crosscheck(
        f"{MULTIPLE_FILE} has {found}; the article's seed gives {made[row, column]:.10g}", False
    )
