import numpy as np
import pytest
from sklearn import linear_model
from sklearn.utils.estimator_checks import check_estimator

from solvers import estimators, linear, logistic, poisson, ridge

PAIRS = [
    ("LinearRegression", linear, {}),
    ("Ridge", ridge, {}),
    ("LogisticRegression", logistic, {"solver": "newton-cholesky", "tol": 1e-12}),
    ("PoissonRegressor", poisson, {"solver": "newton-cholesky", "tol": 1e-12}),
]


@pytest.mark.parametrize("name", estimators.__all__)
def test_scikit_learns_own_checks(name):
    check_estimator(getattr(estimators, name)(), on_skip=None)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shape", [(60, 5), (12, 30)])
@pytest.mark.parametrize(("name", "model", "options"), PAIRS)
def test_defaults_match_scikit_learn_on_dependent_columns(
    random, respond, name, model, options, shape, intercept
):
    X, weights = random.normal(size=shape), random.random(shape[0])
    X[:, 1], X[:, 3] = 3 * X[:, 0] + 1, 2
    y = respond(model, X / 2)
    ours = getattr(estimators, name)(fit_intercept=intercept).fit(X, y, weights)
    theirs = getattr(linear_model, name)(fit_intercept=intercept, **options).fit(X, y, weights)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-7)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=1e-7)
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y))


def test_minimum_norm_keeps_a_small_column(random):
    X = random.normal(size=(40, 2))[:, [0, 0, 1]] * [1e9, 1e9, 1e-9]
    coef = np.array([1e-9, 1e-9, 1e9])
    assert estimators.LinearRegression().fit(X, X @ coef).coef_ == pytest.approx(coef, rel=1e-12, abs=0)
