"""Lesson 3: a probability of yes or no."""

import numpy as np
from matplotlib.figure import Figure

from derivations.articles.tables import Array
from examples.lessons import plots
from solvers import logistic
from solvers.engine import Descent, Fit

STUDENTS, RATE, STEPS = 80, 0.003, 1000
TRUE_WEIGHTS = np.array([-4.0, 0.8])
ASKED = np.array([2.0, 5.0, 8.0])


def solve(hours: Array, passed: Array, rate: float, steps: int) -> tuple[Array, Descent, Fit]:
    X = np.column_stack([np.ones(len(hours)), hours])
    descent = logistic.descend(X, passed, rate=rate, steps=steps)
    fit = logistic.fit(hours, passed)  # Newton's method
    return X, descent, fit


def prepare() -> dict[str, object]:
    random = np.random.default_rng(4)
    hours = random.uniform(0, 10, STUDENTS)
    passed = (TRUE_WEIGHTS[0] + TRUE_WEIGHTS[1] * hours > random.logistic(size=STUDENTS)).astype(float)
    X, descent, fit = solve(hours, passed, RATE, STEPS)
    best = np.array([fit.intercept, *fit.coef])
    labels = "intercept $w_1$", "weight of an hour $w_2$"
    return {
        "students": STUDENTS,
        "solve": solve,
        "rate": RATE,
        "steps": STEPS,
        "fit": fit,
        "descent": descent,
        "truth": TRUE_WEIGHTS,
        "true_loss": logistic.loss(TRUE_WEIGHTS, X, passed),
        "odds_factor": np.exp(fit.coef[0]),
        "even": -fit.intercept / fit.coef[0],
        "chances": list(zip(ASKED, fit.predict(ASKED), strict=True)),
        "penalties": _penalties(),
        "fit_plot": plots.fit_and_residuals(
            hours, passed, fit.predict(hours), "hours of study", "passed", "fitted probability"
        ),
        "surface": plots.descent_on_surface(
            lambda w: logistic.loss(w, X, passed), descent.path, best, *labels
        ),
    }


def _penalties() -> Figure:
    figure, axes = plots.blank("predicted probability of passing", "cost", height=2.9)
    p = np.linspace(0.01, 0.99, 200)
    axes.plot(p, -np.log(p), color=plots.BLUE, label="the student passed")
    axes.plot(p, -np.log(1 - p), "--", color=plots.RED, label="the student failed")
    axes.legend(loc="upper center")
    return figure
