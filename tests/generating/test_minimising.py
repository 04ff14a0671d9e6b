"""The SciPy route returns a minimum or raises: it never hands back the place where it stopped."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import special

import derivations
import solvers

rng = np.random.default_rng(3)
X = rng.normal(size=(90, 2))
SOFTMAX = (
    r"L = \sum_{i=1}^n \left( \log \sum_{k=1}^K e^{\sum_{j=1}^p X_{ij} W_{jk}}"
    r" - \sum_{k=1}^K Y_{ik} \sum_{j=1}^p X_{ij} W_{jk} \right)"
)
DECAY = r"L = \sum_{i=1}^n (y_i - a e^{-b x_i})^2"
TIMES = np.linspace(0, 3, 20)


@cache
def solver(note, wrt):
    return derivations.derive(note, wrt=wrt).lambdify()


@pytest.mark.parametrize(
    ("loss", "wrt", "start"),
    [
        ("L = a^3", "a", None),
        ("L = e^{-a}", "a", None),
        ("L = -a^2", "a", None),
        ("L = a^2 - b^2", "a,b", None),
        ("L = a b", "a,b", None),
        ("L = a^2 + b", "a,b", None),
        ("L = (a - b)^2 + a + b", "a,b", None),
        (r"L = \log a", "a", None),
        (r"L = 1 + e^{-a^2}", "a", [50]),
        (r"L = 1 + (a - b)^2 + e^{-a - b}", "a,b", None),
        (r"L = \frac{1}{1 + a^2}", "a", [1]),
    ],
)
def test_a_loss_without_a_minimum_is_an_error(loss, wrt, start):
    with pytest.raises(solvers.SolverError):
        solver(loss, wrt).fit(start=start)


@pytest.mark.parametrize(
    ("loss", "wrt", "wanted"),
    [
        ("L = 100 (b - a^2)^2 + (1 - a)^2", "a,b", [1, 1]),
        ("L = (a^2 - 4)^2 + b^2", "a,b", [2, 0]),
        (r"L = a - 3 \log a + e^{b} - b", "a,b", [3, 0]),
        (r"L = \cosh(a - 7) + (a - 7)^4", "a", [7]),
        ("L = (a - 2)^4", "a", [2]),
        ("L = a^4 + (b - 1)^2", "a,b", [0, 1]),
    ],
)
def test_saddles_valleys_and_edges_are_passed(loss, wrt, wanted):
    assert np.abs(solver(loss, wrt).fit().coef) == pytest.approx(wanted, abs=1e-6)


def test_a_level_direction_is_a_minimum_but_not_an_isolated_one():
    Y = np.eye(3)[rng.integers(3, size=len(X))]
    fit = solver(SOFTMAX, "W").fit(X, Y)
    assert not fit.isolated
    assert X.T @ (special.softmax(X @ fit.coef, axis=1) - Y) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("mixed", [False, True])
def test_separated_classes_are_an_error(mixed):
    labels = np.where(X[:, 0] > 0, 0, rng.integers(1, 3, len(X)) if mixed else 1 + (X[:, 1] > 0))
    with pytest.raises(solvers.ConvergenceError, match="W"):
        solver(SOFTMAX, "W").fit(X, np.eye(3)[labels])


def test_a_covariance_matrix_stays_symmetric():
    loss = r"L = n \log \det \Sigma + \sum_{i=1}^n \mathbf{x}_i^\top \Sigma^{-1} \mathbf{x}_i"
    module = derivations.derive(loss, wrt=r"\Sigma", given=[r"\Sigma = \Sigma^\top"]).lambdify()
    assert module.fit(X).coef == pytest.approx(X.T @ X / len(X), rel=1e-8)


@pytest.mark.parametrize("start", [None, [1, 2], np.array([1, 2]), {"b": 2, "a": 1}])
def test_a_start_is_a_sequence_or_a_mapping(start):
    fit = solver(DECAY, "a,b").fit(TIMES, 5 * np.exp(-0.7 * TIMES), start=start)
    assert fit.params == pytest.approx({"a": 5, "b": 0.7}, rel=1e-10)


@pytest.mark.parametrize(
    ("y", "start", "error", "cause"),
    [
        (np.r_[TIMES[1:], np.nan], None, solvers.NonFiniteError, "row 19"),
        (TIMES[1:], None, solvers.ShapeError, "n = 20"),
        (pd.Series(TIMES)[::-1], None, solvers.AlignmentError, "indexes"),
        (TIMES, [1], solvers.ShapeError, "each of a, b"),
        (TIMES, {"a": 1, "c": 1}, solvers.InputError, "must name a, b"),
        (TIMES, [1, -1e4], solvers.ConvergenceError, "not finite at the start"),
    ],
)
def test_bad_input_is_named(y, start, error, cause):
    with pytest.raises(error, match=cause):
        solver(DECAY, "a,b").fit(pd.Series(TIMES), y, start=start)


GAUSSIAN = r"L = n \log \sigma + \frac{1}{2\sigma^2} \sum_{i=1}^n (x_i - \mu)^2"


@pytest.mark.parametrize(("mean", "spread"), [(0, 1e-9), (1e6, 1e-4), (1e9, 1), (5, 1e9)])
def test_parameters_of_very_different_scale_all_get_their_digits(mean, spread):
    x = mean + spread * X[:, 0]
    fit = solver(GAUSSIAN, "mu,sigma").fit(x, start=[0, 1])
    assert np.abs(fit.coef) == pytest.approx([abs(x.mean()), x.std()], rel=1e-9, abs=0)


@pytest.mark.parametrize("x", [[2.0], [1.0] * 5, [0.1] * 7])
def test_a_likelihood_that_grows_without_bound_is_an_error(x):
    with pytest.raises(solvers.ConvergenceError):
        solver(GAUSSIAN, "mu,sigma").fit(x)


@pytest.mark.parametrize("start", [(3, -1), {"b": -1, "a": 3}])
def test_a_start_on_the_engine_is_in_the_order_of_the_parameters(start):
    module = solver(r"L = \sum_{i=1}^n (y_i - \sin(a x_i + b))^2", "a,b")
    fit = module.fit(TIMES, np.sin(3.1 * TIMES - 0.9), start=start)
    assert fit.params == pytest.approx({"a": 3.1, "b": -0.9})
