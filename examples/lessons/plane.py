"""Lesson 2: several inputs at once."""

import numpy as np

from derivations.articles import multiple as article
from derivations.articles.tables import Array
from examples.lessons import plots
from solvers import linear
from solvers.engine import Fit

STEPS = 12
DIALS = "ABCD"


def solve(settings: Array, output: Array) -> tuple[Fit, Fit, Array]:
    fit = linear.fit(settings, output)  # adds the ones itself
    scaled = (settings - settings.mean(axis=0)) / settings.std(axis=0)
    scaled_fit = linear.fit(scaled, output)
    return fit, scaled_fit, scaled


def prepare() -> dict[str, object]:
    rows = article.make_rows()
    settings, output = rows[:, :-1], rows[:, -1]
    fit, scaled_fit, scaled = solve(settings, output)
    predicted = fit.predict(settings)
    # What is left for dials A and C to explain when the other weights are at their best.
    shown = [0, 2]
    rest = output - predicted + scaled[:, shown] @ scaled_fit.coef[shown]
    labels = (f"standardised weight of dial {DIALS[column]}" for column in shown)
    surface, path = plots.least_squares_descent(scaled[:, shown], rest, 0.2, STEPS, *labels, to_scale=True)
    columns = (DIALS, article.TRUE_WEIGHTS, fit.coef, settings.std(axis=0), scaled_fit.coef)
    return {
        "rows": len(rows),
        "solve": solve,
        "fit": fit,
        "dials": list(zip(*columns, strict=True)),
        "largest": DIALS[np.abs(fit.coef).argmax()],
        "strongest": DIALS[np.abs(scaled_fit.coef).argmax()],
        "steps": STEPS,
        "gap": np.linalg.norm(path[-1] - scaled_fit.coef[shown]) / np.linalg.norm(scaled_fit.coef[shown]),
        "fit_plot": plots.fit_and_residuals(
            predicted, output, predicted, "predicted output", "output", "perfect prediction"
        ),
        "surface": surface,
    }
