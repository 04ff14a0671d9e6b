"""The same fits in plain NumPy. They share no code and no method with the generated solvers."""

import numpy as np

from derivations.articles.tables import Array


def with_ones(X: Array) -> Array:
    return np.column_stack([np.ones(len(X)), X])


def least_squares(X: Array, y: Array) -> Array:
    """The intercept, then the weights."""
    return np.asarray(np.linalg.lstsq(with_ones(X), y)[0], dtype=float)


def logistic_descent(X: Array, y: Array, rate: float, steps: int) -> Array:
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w -= rate * X.T @ (1 / (1 + np.exp(-X @ w)) - y)
    return w


def logistic_optimum(X: Array, y: Array) -> Array:
    """Iteratively reweighted least squares, for many more rounds than tame data need."""
    w = np.zeros(X.shape[1])
    for _ in range(25):
        p = 1 / (1 + np.exp(-X @ w))
        root = np.sqrt(p * (1 - p))
        w += np.linalg.lstsq(root[:, None] * X, (y - p) / root)[0]
    return w
