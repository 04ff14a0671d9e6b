"""The solvers as scikit-learn estimators, with its parameters and defaults. Needs the extra `sklearn`."""

from typing import Any, Self

import numpy as np
from scipy.special import expit, log_expit

from solvers import linear, logistic, poisson, ridge
from solvers.engine import Array, Data, Fit
from solvers.errors import DependentColumnsError, DomainError, MissingExtraError, TooFewRowsError

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.metrics import d2_tweedie_score
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise MissingExtraError(
        "solvers.estimators needs scikit-learn 1.7 or later: pip install 'derivations[sklearn]'"
    ) from error

__all__ = ["LinearRegression", "LogisticRegression", "PoissonRegressor", "Ridge"]


class _Linear(BaseEstimator):  # type: ignore[misc]
    fit_intercept: bool
    coef_: Array
    intercept_: Any

    def _solve(self, X: Array, y: Array, weights: Array | None) -> Fit:
        raise NotImplementedError

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True)
        self.coef_, self.intercept_ = self._shortest(X, y, _weights(sample_weight, len(y)))
        return self

    def _shortest(self, X: Array, y: Array, weights: Array | None) -> tuple[Array, float]:
        """The fit, or where dependent columns leave many, the one with the shortest coefficients."""
        try:
            fit = self._solve(X, y, weights)
        except (DependentColumnsError, TooFewRowsError) as error:
            tied = np.isin(np.arange(X.shape[1]), np.array(error.columns))
        else:
            return fit.coef, fit.intercept
        rows = X[:, tied] if weights is None else X[weights > 0][:, tied]
        origin = rows[0].astype(np.float64) * self.fit_intercept
        span = _row_space(rows, origin)
        if not span.size and tied.all() and not self.fit_intercept:
            return np.zeros(X.shape[1]), 0.0
        fit = self._solve(np.hstack([(X[:, tied] - origin) @ span, X[:, ~tied]]), y, weights)
        coef = np.empty(X.shape[1])
        coef[tied], coef[~tied] = span @ fit.coef[: span.shape[1]], fit.coef[span.shape[1] :]
        return coef, fit.intercept - origin @ coef[tied]

    def _scores(self, X: Data) -> Array:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False) @ self.coef_.ravel() + self.intercept_)


def _weights(sample_weight: Data, count: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    if not weights.any():
        raise DomainError("the sample weights are all zero")
    return weights if weights.ndim else np.full(count, weights)


def _row_space(rows: Array, origin: Array) -> Array:
    """An orthonormal basis for rows - origin. The rank is judged in units of each column's own rounding."""
    centred = rows - origin
    noise = 1e-12 * np.linalg.norm(centred, axis=0) + 1e-15 * np.sqrt(len(rows)) * np.abs(origin)
    noise[noise == 0] = 1
    _, singular, directions = np.linalg.svd(centred / noise, full_matrices=False)
    return np.linalg.qr((directions[singular > 1] * noise).T)[0]


class LinearRegression(RegressorMixin, _Linear):  # type: ignore[misc]
    """Least squares. Dependent columns get the solution of minimum norm."""

    def __init__(self, *, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def _solve(self, X: Array, y: Array, weights: Array | None) -> Fit:
        return linear.fit(X, y, intercept=self.fit_intercept, weights=weights)

    def predict(self, X: Data) -> Array:
        return self._scores(X)


class Ridge(RegressorMixin, _Linear):  # type: ignore[misc]
    """Minimises the sum of squares plus `alpha` |w|²."""

    def __init__(self, alpha: float = 1.0, *, fit_intercept: bool = True) -> None:
        self.alpha, self.fit_intercept = alpha, fit_intercept

    def _solve(self, X: Array, y: Array, weights: Array | None) -> Fit:
        return ridge.fit(X, y, lam=self.alpha, intercept=self.fit_intercept, weights=weights)

    def predict(self, X: Data) -> Array:
        return self._scores(X)


class PoissonRegressor(RegressorMixin, _Linear):  # type: ignore[misc]
    """Minimises the mean negative log-likelihood plus `alpha` |w|² / 2."""

    def __init__(self, *, alpha: float = 1.0, fit_intercept: bool = True) -> None:
        self.alpha, self.fit_intercept = alpha, fit_intercept

    def _solve(self, X: Array, y: Array, weights: Array | None) -> Fit:
        lam = self.alpha * (len(y) if weights is None else np.abs(weights).sum()) / 2
        return poisson.fit(X, y, lam=lam, intercept=self.fit_intercept, weights=weights)

    def predict(self, X: Data) -> Array:
        return np.exp(self._scores(X))

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The share of the deviance that is explained."""
        return float(d2_tweedie_score(y, self.predict(X), sample_weight=sample_weight, power=1))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags


class LogisticRegression(ClassifierMixin, _Linear):  # type: ignore[misc]
    """Two classes. Minimises the negative log-likelihood plus |w|² / (2 `C`); `C=math.inf` has no penalty."""

    def __init__(self, *, C: float = 1.0, fit_intercept: bool = True) -> None:
        self.C, self.fit_intercept = C, fit_intercept

    def _solve(self, X: Array, y: Array, weights: Array | None) -> Fit:
        if not self.C > 0:
            raise DomainError(f"C must be positive, but is {self.C}")
        return logistic.fit(X, y, lam=0.5 / self.C, intercept=self.fit_intercept, weights=weights)

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        X, y = validate_data(self, X, y)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if (count := len(self.classes_)) != 2:
            raise DomainError(
                f"Only binary classification is supported. y has {count} class{'es' * (count > 1)}"
            )
        coef, intercept = self._shortest(X, labels.astype(np.float64), _weights(sample_weight, len(y)))
        self.coef_, self.intercept_ = coef[None], np.array([intercept])
        return self

    def decision_function(self, X: Data) -> Array:
        return self._scores(X)

    def predict(self, X: Data) -> Data:
        is_second = self._scores(X) > 0
        return self.classes_[is_second.astype(np.intp)]

    def predict_proba(self, X: Data) -> Array:
        return np.asarray(expit(np.outer(self._scores(X), [-1, 1])))

    def predict_log_proba(self, X: Data) -> Array:
        return np.asarray(log_expit(np.outer(self._scores(X), [-1, 1])))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
