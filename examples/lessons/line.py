"""Lesson 1: a straight line through noisy readings."""

import numpy as np

from derivations.articles import simple as article
from derivations.articles.tables import Array
from examples.lessons import plots
from solvers import simple
from solvers.engine import Fit

STEPS = 2000


def solve(minutes: Array, level: Array) -> tuple[Fit, float, float]:
    a, b = simple.closed_form(minutes, level)  # our two formulas
    fit = simple.fit(minutes, level)  # with statistics
    return fit, a, b


def prepare() -> dict[str, object]:
    minutes, level = article.simulate()
    fit, a, b = solve(minutes, level)
    design = np.column_stack([minutes, np.ones(len(minutes))])
    surface, path = plots.least_squares_descent(design, level, 0.8, STEPS, "slope $a$", "intercept $b$")
    return {
        "rows": len(minutes),
        "true_slope": article.TRUE_SLOPE,
        "true_intercept": article.TRUE_INTERCEPT,
        "solve": solve,
        "a": a,
        "b": b,
        "fit": fit,
        "summary": fit.summary(),
        "true_loss": simple.loss(article.TRUE_SLOPE, article.TRUE_INTERCEPT, minutes, level),
        "steps": STEPS,
        "reached": path[-1],
        "fit_plot": plots.fit_and_residuals(minutes, level, fit.predict(minutes), "minutes", "level (cm)"),
        "surface": surface,
    }
