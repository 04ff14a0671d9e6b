"""Logistic regression: from the cross-entropy to gradient descent. The article has no data and no figures."""

from __future__ import annotations

import numpy as np

from derivations.algebra.printing import plain
from derivations.algebra.terms import (
    Derivative,
    Diagonal,
    Filled,
    Stack,
    Term,
    Transpose,
    Variable,
    as_term,
    call,
)
from derivations.articles import peers
from derivations.articles.formulas import Algebra, Notation, Slip, X_ij, put, w_j
from derivations.articles.outcome import Comparison, Reproduction
from derivations.articles.sources import Sources
from derivations.articles.tables import Array
from derivations.generating.deriving import derive
from derivations.generating.models import LOGISTIC, N, X, i, over_rows, score_i, w, y, y_i
from solvers import logistic

ROWS, RATE, STEPS = 200, 0.01, 50
_WEIGHTS = ("w₀", "w₁", "w₂")

z, z_i = Variable("z", (), (N,)), Variable("z", (i,))
p, p_i = Variable("p", (), (N,)), Variable("p", (i,))
probabilities = call("sigmoid", X * w)
decay = call("exp", -z_i)
_NOTATION = Notation({z: X * w, p: call("sigmoid", z)})


def reproduce(sources: Sources) -> Reproduction:
    features, labels = simulate()
    design = peers.with_ones(features)
    fit, descent = logistic.fit(features, labels), logistic.descend(design, labels, rate=RATE, steps=STEPS)
    optimum, descended = (
        peers.logistic_optimum(design, labels),
        peers.logistic_descent(design, labels, RATE, STEPS),
    )
    comparisons = (
        Comparison.of("logistic.fit", _WEIGHTS, (fit.intercept, *fit.coef), optimum),
        Comparison.of(f"logistic.descend, {STEPS} steps", _WEIGHTS, descent.path[-1], descended),
    )
    return Reproduction(algebra(), f"{ROWS} simulated rows", simulated=True, comparisons=comparisons)


def simulate() -> tuple[Array, Array]:
    random = np.random.default_rng(3)
    features = random.normal(size=(ROWS, 2))
    return features, (features @ [2, -1] + 0.5 > random.logistic(size=ROWS)).astype(float)


def algebra() -> Algebra:
    formula, loss, derivation = _NOTATION.formula, LOGISTIC.loss.term, derive(LOGISTIC.loss)
    (gradient,) = derivation.gradients
    odds, rate = p_i / (1 - p_i), Variable("η")
    rewritten = -over_rows((y_i - 1) * z_i - call("log", 1 + decay))
    printed = Transpose(X) * (probabilities - y)
    curvature = Diagonal(call("multiply", p, Filled(as_term(1), N) - p))
    formulas = (
        formula("odds", odds, call("exp", score_i)),
        formula("logit", call("log", odds), score_i),
        formula("by the logit", loss, -over_rows(y_i * call("log", odds) + call("log", 1 - p_i)), label="L"),
        formula("rewritten", loss, rewritten, label="L"),
        formula("gradient", gradient, printed, label="∂L/∂w"),
        formula("update rule", w - rate * gradient, w - rate * printed, label="w − η ∂L/∂w"),
        formula("Hessian", derivation.hessians[0][0], Transpose(X) * curvature * X, label="∂²L/∂w∂wᵀ"),
    )
    return Algebra(f"L = {plain(loss)}", _NOTATION.definitions, formulas, _slips(rewritten))


def _slips(loss: Term) -> tuple[Slip, ...]:
    formula, partial = _NOTATION.formula, Derivative(put(_NOTATION.names, loss), w_j)
    first, second = (y_i - 1) * X_ij, decay / (1 + decay) * X_ij
    slipped, corrected = -over_rows(first - second), -over_rows(first + second)
    recovered = -over_rows((y_i - 1 / (1 + decay)) * X_ij)
    column = Variable("x⁽ʲ⁾", (), (N,))
    columns = Notation({column: Stack("i", N, X_ij)})
    product = Transpose(column) * (probabilities - y)
    return (
        Slip(
            formula("the sign of the second term", partial, slipped, label="∂L/∂wⱼ"),
            formula("", partial, corrected, label="∂L/∂wⱼ"),
        ),
        Slip(
            formula("the next line undoes that slip", slipped, recovered), formula("", corrected, recovered)
        ),
        Slip(
            columns.misshapen(
                "lost brackets",
                f"∂L/∂wⱼ = {plain(Transpose(column) * probabilities)} − y",
                lambda: (partial, Transpose(column) * probabilities - y),
            ),
            columns.formula("", partial, product, label="∂L/∂wⱼ"),
        ),
    )
