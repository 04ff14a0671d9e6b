"""Losses other than the built-in ones, handed over as a generated module would."""

import numpy as np
import pytest
import statsmodels.api as sm

from solvers import ConvergenceError, DependentColumnsError, DomainError, SeparationError, engine

PSEUDO_HUBER = engine.Loss(
    name="Pseudo-Huber",
    value=lambda s, y: np.sqrt(1 + (s - y) ** 2),
    slope=lambda s, y: (s - y) / np.sqrt(1 + (s - y) ** 2),
    curvature=lambda s, y: (1 + (s - y) ** 2) ** -1.5,
)
LOG_COSH = engine.Loss(
    name="Log-cosh",
    value=lambda s, y: np.logaddexp(s - y, y - s),
    slope=lambda s, y: np.tanh(s - y),
    curvature=lambda s, y: 1 - np.tanh(s - y) ** 2,
)
CAUCHY = engine.Loss(
    name="Cauchy",
    value=lambda s, y: np.log1p((s - y) ** 2),
    slope=lambda s, y: 2 * (s - y) / (1 + (s - y) ** 2),
    curvature=lambda s, y: 2 * (1 - (s - y) ** 2) / (1 + (s - y) ** 2) ** 2,
)
GAMMA = engine.Loss(
    name="Gamma",
    value=lambda s, y: y * np.exp(-s) + s,
    slope=lambda s, y: 1 - y * np.exp(-s),
    curvature=lambda s, y: y * np.exp(-s),
    domains={"y": "positive"},
)
RATE = engine.Loss(
    name="Exponential, defined for positive scores",
    value=lambda s, y: y * s - np.log(s),
    slope=lambda s, y: y - 1 / s,
    curvature=lambda s, y: s**-2,
)
SIGNS = engine.Loss(
    name="Exponential margin",
    value=lambda s, y: np.exp(-y * s),
    slope=lambda s, y: -y * np.exp(-y * s),
    curvature=lambda s, y: np.exp(-y * s),
    domains={"y": "-1 or 1"},
)


def squares(penalty=None):
    return engine.Loss(
        name="Weighted squares",
        value=lambda s, y, c: c * (s - y) ** 2 + 1,
        slope=lambda s, y, c: 2 * c * (s - y),
        curvature=lambda s, y, c: 2 * c,
        penalty=penalty,
        quadratic=True,
    )


@pytest.fixture(params=[150, 30_000])
def X(request, random):
    return random.normal(size=(request.param, 3))


def assert_minimum(loss, X, y):
    fit = engine.fit(loss, {"X": X, "y": y}, intercept=True)
    Z, score = sm.add_constant(X), fit.predict(X)
    hessian = Z.T * loss.curvature(score, y) @ Z
    assert np.linalg.eigvalsh(hessian)[0] > 0
    assert np.abs(np.linalg.solve(hessian, loss.slope(score, y) @ Z)).max() < 1e-8 * np.abs(fit.coef).max()
    assert fit.loss == pytest.approx(loss.value(score, y).sum(), rel=1e-9)
    return fit


@pytest.mark.parametrize(("level", "scale"), [(0, 1), (1e5, 1), (0, 1e3), (0, 1e-4)])
@pytest.mark.parametrize("loss", [PSEUDO_HUBER, LOG_COSH, CAUCHY], ids=lambda loss: loss.name)
def test_robust_losses_from_far_away(loss, X, random, level, scale):
    assert_minimum(loss, X, level + scale * (X @ [1, -2, 3] + random.standard_t(2, len(X))))


@pytest.mark.parametrize("scale", [1e-9, 1, 1e30])
def test_gamma_regression(X, random, scale):
    assert_minimum(GAMMA, X, scale * random.gamma(2, np.exp(X @ [0.5, -0.2, 0.1])))


def test_a_loss_that_is_undefined_at_zero(X, random):
    y = random.exponential(1 / (3 + 0.3 * X[:, 0]))
    assert_minimum(RATE, X, y)
    with pytest.raises(ConvergenceError, match="not finite at zero"):
        engine.fit(RATE, {"X": X, "y": y})


def test_separation_and_domains_follow_from_the_loss(X):
    with pytest.raises(SeparationError, match="column 1 of A"):
        engine.fit(SIGNS, {"A": X, "t": np.sign(X[:, 1])})
    with pytest.raises(DomainError, match="y must be -1 or 1, but is 0"):
        engine.fit(SIGNS, {"X": X, "y": 1 * (X[:, 1] > 0)})


def test_a_loss_without_a_floor(X):
    with pytest.raises(ConvergenceError, match="still falling along"):
        engine.fit(squares(), {"X": X, "y": X[:, 0] ** 2, "c": -np.ones(len(X))})


def test_weights_inside_the_loss_give_the_statistics_of_weighted_least_squares(X, random):
    y, c = random.normal(X[:, 0]), random.random(len(X))
    summary = engine.fit(squares(), {"X": X, "y": y, "c": c}, intercept=True).summary()
    theirs = sm.WLS(y, sm.add_constant(X), c).fit()
    assert summary.std_err == pytest.approx(theirs.bse)
    assert summary.measures["r_squared"] == pytest.approx(theirs.rsquared)


def test_a_penalty_with_a_matrix_and_a_centre(X, random):
    y, D, centre = random.normal(X[:, 0]), 30 * np.diff(np.eye(3), axis=0), np.array([1.0, 0, 2])
    loss = squares(lambda w: (np.sum((D @ (w - centre)) ** 2), 2 * D.T @ D @ (w - centre), 2 * D.T @ D))
    for design in (X, X[:, [0, 0, 1]] * 1e4):
        expected = np.linalg.lstsq(np.vstack([design, D]), np.append(y, D @ centre))[0]
        assert engine.fit(loss, {"X": design, "y": y, "c": np.ones(len(X))}).coef == pytest.approx(expected)


def test_a_loss_that_is_no_likelihood_gets_sandwich_errors(X, random):
    y = random.gamma(2, np.exp(X[:, 0]))
    summary = engine.fit(GAMMA, {"X": X, "y": y}, intercept=True).summary()
    theirs = sm.GLM(y, sm.add_constant(X), sm.families.Gamma(sm.families.links.Log())).fit(
        cov_type="HC0", tol=1e-13
    )
    assert summary.covariance == "sandwich"
    assert summary.std_err == pytest.approx(theirs.bse, rel=1e-5)


def test_descent_keeps_its_history():
    descent = engine.descend(lambda w: w / 2, lambda w: w @ w, [4.0], 2)
    assert (descent.path.tolist(), descent.losses.tolist()) == ([[4], [2], [1]], [16, 4, 1])
    with pytest.raises(ConvergenceError, match="smaller rate"):
        engine.descend(lambda w: w * 1e100, lambda w: w @ w, [4.0], 9)


def test_closed_forms_are_solved_whatever_the_units(X):
    X = X * [1e-9, 1, 1e9]
    assert engine.solve(X.T @ X, X.T @ X @ [1e9, 2, 3e-9]) == pytest.approx([1e9, 2, 3e-9])
    X[:, 2] = X[:, 0] * 0.3
    with pytest.raises(DependentColumnsError, match="columns 0, 2"):
        engine.solve(X.T @ X, X[0])


def test_a_large_robust_fit_takes_two_passes(random):
    X = random.normal(size=(1_000_000, 6))
    y = X @ random.normal(size=6) * 3 + random.standard_t(2, len(X))
    assert assert_minimum(PSEUDO_HUBER, X, y).iterations == 2


def test_float32_hides_no_dependent_columns(random):
    X = random.normal(size=(12_000, 130))
    X[:, 7] = X[:, 3] / 3 - X[:, 90]
    y = X[:, 0] + random.normal(size=len(X))
    with pytest.raises(DependentColumnsError, match="columns 3, 7, 90"):
        engine.fit(squares(), {"X": X, "y": y, "c": np.ones(len(X))})
    with pytest.raises(DependentColumnsError, match="columns 0, 1, 2"):
        engine.fit(PSEUDO_HUBER, {"X": np.tile(X[:, [3, 7, 90]], (5, 1)), "y": np.tile(y, 5)})


def test_a_curvature_of_whole_numbers(random):
    huber = engine.Loss(
        name="Huber",
        value=lambda s, y: np.where(abs(s - y) < 2, (s - y) ** 2 / 2, 2 * abs(s - y) - 2),
        slope=lambda s, y: np.clip(s - y, -2, 2),
        curvature=lambda s, y: np.where(abs(s - y) < 2, 1, 0),
    )
    X = random.normal(size=(30_000, 10))
    assert_minimum(huber, X, X[:, 0] + random.standard_t(3, len(X)))
