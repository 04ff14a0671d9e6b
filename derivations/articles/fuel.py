"""Fuel and range: simple regression through variances. The article's ten rows were never published."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from derivations.algebra.printing import plain
from derivations.algebra.terms import Count, Number, Variable, call
from derivations.articles.figures import Figure, Figures, series
from derivations.articles.formulas import Algebra, Notation, Slip, put, solution
from derivations.articles.outcome import Erratum, Reproduction
from derivations.articles.simple import DERIVATION, MEANS, compare_lines, x_bar, y_bar
from derivations.articles.sources import Sources
from derivations.articles.tables import Array
from derivations.generating.models import SIMPLE, N, a, b, over_rows, x_i, y_i

LITRES = np.arange(10.0, 101, 10)
_X_MEAN, _X_VARIANCE, _Y_MEAN, _COVARIANCE = "55", "825", "1457.9", "22457.5"
_SLOPE, _INTERCEPT = "27.22", "-39.27"
_ASKED = np.array([23, 56, 85])
_RANGES = [f"{litres} L" for litres in _ASKED]


def reproduce(sources: Sources) -> Reproduction:
    slope = float(_COVARIANCE) / float(_X_VARIANCE)
    intercept = float(_Y_MEAN) - slope * float(_X_MEAN)
    ranges = intercept + slope * _ASKED
    litres = series(("x̄", "s_x²"), f"{_X_MEAN} {_X_VARIANCE}", (LITRES.mean(), LITRES.var()))
    by_hand = series(
        ("β", "α", *_RANGES[1:]), f"{_SLOPE} {_INTERCEPT} 1485.12 2274.5", (slope, intercept, *ranges[1:])
    )
    by_library = series(
        ("β", "α", *_RANGES),
        "27.22121212 -39.26666667 586.82121212 1485.12121212 2274.53636364",
        (slope, intercept, *ranges),
    )
    unpublished = {"ȳ": _Y_MEAN, "s_xy": _COVARIANCE, "R²": "0.9887399026294627"}
    return Reproduction(
        algebra(),
        rows=f"{len(LITRES)} simulated rows",
        simulated=True,
        comparisons=compare_lines(*simulate(), names="βα"),
        groups=(
            Figures("From x = 10, 20, …, 100", litres),
            Figures("By hand, from the printed means and variances", by_hand),
            Figures("By scikit-learn, from the same", by_library),
            Figures("From the unpublished rows", tuple(Figure(*item, None) for item in unpublished.items())),
        ),
        errata=_errata(ranges[0]),
    )


def simulate() -> tuple[Array, Array]:
    """Litres and kilometres, near the article's line and about as scattered as its rows."""
    return LITRES, np.round(27 * LITRES - 40 + np.random.default_rng(31).normal(0, 85, len(LITRES)))


def algebra() -> Algebra:
    alpha, beta, s_x, s_y, s_xy, r = map(Variable, ("α", "β", "s_x", "s_y", "s_xy", "r"))
    dx, dy, count = x_i - x_bar, y_i - y_bar, Count(N)
    spreads = {s_x: call("sqrt", over_rows(dx**2) / count), s_y: call("sqrt", over_rows(dy**2) / count)}
    notation = Notation({**MEANS, **spreads, s_xy: over_rows(dx * dy) / count, r: s_xy / (s_x * s_y)})
    slope, intercept = solution(DERIVATION, a), solution(DERIVATION, b)
    formula, fitted = notation.formula, Notation({**notation.names, beta: slope, alpha: intercept}).formula
    loss, by_beta, by_alpha = (put({a: beta, b: alpha}, t) for t in (SIMPLE.loss.term, *DERIVATION.gradients))
    residual = y_i - alpha - beta * x_i
    formulas = (
        formula("a = β, b = α", loss, over_rows(residual**2), label="L"),
        formula("partial by α", by_alpha, -2 * over_rows(residual), label="∂L/∂α"),
        formula("partial by β", by_beta, -2 * over_rows(x_i * residual), label="∂L/∂β"),
        formula("slope", slope, s_xy / s_x**2, label="β"),
        formula("by correlation", slope, r * s_y / s_x, label="β"),
        fitted("intercept", alpha, y_bar - beta * x_bar),
        fitted("R²", 1 - over_rows(residual**2) / over_rows(dy**2), r**2),
    )
    at_23 = Number(Fraction(_INTERCEPT)) + Number(Fraction(_SLOPE)) * 23
    slip = Slip(
        formula("the range at 23 L", at_23, Number(Fraction("586.86"))),
        formula("", at_23, Number(Fraction("586.79"))),
    )
    return Algebra(f"L = {plain(SIMPLE.loss.term)}", notation.definitions, formulas, (slip,))


def _errata(range_at_23: float) -> tuple[Erratum, ...]:
    slope, intercept = float(_SLOPE), float(_INTERCEPT)
    literally = zip(
        ("α", *_RANGES),
        (_INTERCEPT, "586.86", "1485.12", "2274.5"),
        (float(_Y_MEAN) - slope * float(_X_MEAN), *(intercept + slope * _ASKED)),
        ("-39.20", "586.79", "1485.05", "2274.43"),
        strict=True,
    )
    return (
        Erratum(
            "the range at 23 L",
            "The figure fits α = −39.2, which the rounded β gives, and not the printed α.",
            (Figure(_RANGES[0], "586.86", range_at_23, correction="586.82"),),
        ),
        Erratum(
            "rounded operands",
            "The sums by hand show α and β with two decimals, but their results need more. Taken as shown:",
            tuple(
                Figure(name, printed, value, correction=right) for name, printed, value, right in literally
            ),
        ),
    )
