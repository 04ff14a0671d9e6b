"""The same fits by other libraries. Each takes (X, y, tolerance) and returns the intercept, then slopes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import glum
import numpy as np
import polars
import polars_ds
import scipy.linalg
import scipy.optimize
import scipy.special
import scipy.stats
import statsmodels.api as sm
from polars_ds.linear_models import GLM, LR
from sklearn import linear_model

Peer = Callable[[Any, Any, float], Any]

LAM = 1.0
MOST_ITERATIONS = 200
_FRAMES: dict[int, tuple[Any, polars.DataFrame]] = {}


def _most_iterations(solver: str) -> int:
    """An epoch of SAG costs several of another solver's iterations, so it is out of the race sooner."""
    return 30 if solver.startswith("sag") else MOST_ITERATIONS


def _with_ones(X: Any) -> Any:
    return np.column_stack([np.ones(len(X)), X])


def _stacked(X: Any, y: Any, lam: float) -> tuple[Any, Any]:
    """Ridge regression as plain least squares."""
    if not lam:
        return _with_ones(X), np.asarray(y)
    width = X.shape[1]
    return np.vstack([_with_ones(X), np.sqrt(lam) * np.eye(width, width + 1, 1)]), np.append(
        y, np.zeros(width)
    )


def _estimator(make: Callable[..., Any], **options: Any) -> Peer:
    def fit(X: Any, y: Any, tolerance: float) -> Any:
        fitted = make(tol=tolerance, **options).fit(X, y)
        return np.append(fitted.intercept_, fitted.coef_)

    return fit


def _expression(function: Callable[..., Any], **options: Any) -> Peer:
    def fit(X: Any, y: Any, tolerance: float) -> Any:
        # polars-ds gets its own kind of frame, made once and off the clock.
        if id(X) not in _FRAMES:
            _FRAMES.clear()
            _FRAMES[id(X)] = X, polars.DataFrame(np.asarray(X)).with_columns(y=np.asarray(y))
        frame = _FRAMES[id(X)][1]
        call = function(*frame.columns[:-1], target="y", add_bias=True, tol=tolerance, **options)
        found = frame.select(call).item()
        if found is None:
            raise ValueError("polars-ds takes the matrix for singular")
        values = found.to_list()
        return [values[-1], *values[:-1]]

    return fit


def _polars_lr(lam: float, solver: Any, X: Any, y: Any, _: float) -> Any:
    fitted = LR(has_bias=True, lambda_=lam, solver=solver).fit(np.asarray(X), np.asarray(y))
    return [fitted.bias(), *np.asarray(fitted.coeffs()).tolist()]


def _polars_glm(family: Any, X: Any, y: Any, tolerance: float) -> Any:
    fitted = GLM(add_bias=True, family=family, tol=tolerance).fit(np.asarray(X), np.asarray(y))
    return [fitted.bias(), *np.asarray(fitted.coeffs()).tolist()]


def _glum(family: str, lam: float, X: Any, y: Any, tolerance: float) -> Any:
    fitted = glum.GeneralizedLinearRegressor(family=family, alpha=lam / len(y), gradient_tol=tolerance).fit(
        X, y
    )
    return np.append(fitted.intercept_, fitted.coef_)


def _scipy_lstsq(lam: float, driver: Any, X: Any, y: Any, _: float) -> Any:
    return scipy.linalg.lstsq(*_stacked(X, y, lam), lapack_driver=driver)[0]


def _squares(lam: float) -> dict[str, Peer]:
    return {
        "numpy lstsq": lambda X, y, _: np.linalg.lstsq(*_stacked(X, y, lam))[0],
        "glum": partial(_glum, "normal", lam),
        **{f"scipy {driver}": partial(_scipy_lstsq, lam, driver) for driver in ("gelsd", "gelsy")},
        **{f"polars-ds LR {solver}": partial(_polars_lr, lam, solver) for solver in ("qr", "cholesky")},
        "polars-ds lin_reg": _expression(polars_ds.lin_reg, l2_reg=lam),
        **{
            f"sklearn Ridge {solver}": _estimator(
                linear_model.Ridge, alpha=lam, solver=solver, max_iter=_most_iterations(solver)
            )
            for solver in ("cholesky", "svd", "lsqr", "sparse_cg", "sag", "saga")
        },
    }


def _minimize(cumulant: Any, mean: Any, X: Any, y: Any, tolerance: float) -> Any:
    X, y = np.asarray(X, np.float64), np.asarray(y, np.float64)

    def loss(w: Any) -> tuple[float, Any]:
        score = X @ w[1:] + w[0]
        residual = (mean(score) - y) / len(y)
        return (cumulant(score) - y * score).mean(), np.append(residual.sum(), residual @ X)

    options: Any = {"gtol": tolerance, "ftol": 0, "maxiter": MOST_ITERATIONS}
    return scipy.optimize.minimize(
        loss, np.zeros(X.shape[1] + 1), jac=True, method="L-BFGS-B", options=options
    ).x


def _likelihood(family: str, discrete: Any, glm: Any, cumulant: Any, mean: Any) -> dict[str, Peer]:
    return {
        "scipy L-BFGS-B": partial(_minimize, cumulant, mean),
        "statsmodels Newton": lambda X, y, tol: discrete(y, _with_ones(X)).fit(disp=False, tol=tol).params,
        "statsmodels GLM": lambda X, y, tol: sm.GLM(y, _with_ones(X), glm).fit(tol=tol).params,
        "glum": partial(_glum, family, 0.0),
        "polars-ds GLM": partial(_polars_glm, family),
    }


PEERS: dict[str, dict[str, Peer]] = {
    "simple": {
        "scipy linregress": lambda x, y, _: scipy.stats.linregress(x, y)[1::-1],
        "numpy polyfit": lambda x, y, _: np.polyfit(x, y, 1)[::-1],
    },
    "linear": {
        **_squares(0.0),
        "sklearn LinearRegression": _estimator(linear_model.LinearRegression),
        "statsmodels pinv": lambda X, y, _: sm.OLS(y, _with_ones(X)).fit().params,
        "statsmodels qr": lambda X, y, _: sm.OLS(y, _with_ones(X)).fit(method="qr").params,
    },
    "ridge": _squares(LAM),
    "logistic": {
        **_likelihood(
            "binomial", sm.Logit, sm.families.Binomial(), partial(np.logaddexp, 0), scipy.special.expit
        ),
        "polars-ds logistic_reg": _expression(polars_ds.logistic_reg),
        **{
            # liblinear takes no infinite C, and penalises the intercept.
            f"sklearn {solver}": _estimator(
                linear_model.LogisticRegression,
                C=1e12 if solver == "liblinear" else np.inf,
                solver=solver,
                max_iter=_most_iterations(solver),
            )
            for solver in ("lbfgs", "newton-cholesky", "newton-cg", "liblinear", "sag", "saga")
        },
    },
    "poisson": {
        **_likelihood("poisson", sm.Poisson, sm.families.Poisson(), np.exp, np.exp),
        **{
            f"sklearn {solver}": _estimator(
                linear_model.PoissonRegressor, alpha=0, solver=solver, max_iter=_most_iterations(solver)
            )
            for solver in ("lbfgs", "newton-cholesky")
        },
    },
}
