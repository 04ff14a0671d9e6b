import numpy as np
import pytest
from scipy.special import expit

from solvers import linear, logistic, poisson, ridge

MEANS = {linear: lambda score: score, ridge: lambda score: score, logistic: expit, poisson: np.exp}


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture(params=MEANS, ids=lambda module: module.__name__)
def model(request):
    return request.param


@pytest.fixture
def respond(random):
    """Draws responses of a model, for columns of about unit size."""

    def draw(model, X, level=0.2):
        mean = MEANS[model](level + X @ random.normal(size=X.shape[1]) / np.sqrt(2 * X.shape[1]))
        if model is logistic:
            return 1.0 * (random.random(len(X)) < mean)
        return 1.0 * random.poisson(mean) if model is poisson else random.normal(mean)

    return draw


@pytest.fixture
def distance():
    """How far a fit is from its optimum, relative to its size: one textbook Newton step, in long double."""

    def measure(model, fit, X, y, weights=1.0, lam=None):
        lam = (model is ridge) * 1.0 if lam is None else lam
        X, coef = np.asarray(X, np.longdouble), np.asarray(fit.coef)
        mean = MEANS[model](X @ coef + fit.intercept)
        variance = mean * (1 - mean) if model is logistic else mean if model is poisson else np.ones(len(X))
        centre = np.average(X, axis=0, weights=variance * weights)
        units = np.sqrt(np.average((X - centre) ** 2, axis=0, weights=variance * weights))
        units[units == 0] = 1
        Z = np.column_stack([np.ones(len(X)), (X - centre) / units])
        penalty = np.append(0, lam * (1 if model in (linear, ridge) else 2) / units**2)
        gradient = ((mean - y) * weights) @ Z + penalty * np.append(0, coef * units)
        hessian = (Z.T * variance * weights).astype(float) @ Z.astype(float) + np.diag(penalty).astype(float)
        step = np.linalg.solve(hessian, gradient.astype(float))
        reach = np.abs(X - centre).max(axis=0)
        return np.abs(step * np.append(1, reach / units)).max() / max(np.abs(coef * reach).max(), 1)

    return measure
