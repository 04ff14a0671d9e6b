"""Losses as authors write them, against the same losses written in NumPy."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
import sympy
from scipy import optimize, special, stats

import derivations
from derivations.generating import modules
from derivations.meaning.losses import read_loss
from derivations.reading.files import read_text
from solvers import engine

N, M, K = 60, 3, 4
rng = np.random.default_rng(5)
X = rng.normal(size=(N, M))
TRUTH = X @ [0.8, -0.5, 0.3]
Y = TRUTH + 1 + 0.5 * rng.standard_t(4, N)
C = rng.uniform(0.5, 2, N)
LABELS = (rng.random(N) < special.expit(TRUTH)).astype(float)
ONE_HOT = np.eye(K)[rng.integers(K, size=N)]
COUNTS = rng.poisson(C * np.exp(TRUTH)).astype(float)
TIMES = rng.gamma(3, np.exp(TRUTH) / 3)
OMEGA = np.eye(N) + 0.3 * np.eye(N, k=1) + 0.3 * np.eye(N, k=-1)
SHAPES = r"Let $X \in \mathbb{R}^{n \times p}$, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^p$."
MANY = r"$X \in \mathbb{R}^{n \times p}$, $W \in \mathbb{R}^{p \times K}$, $Y \in \mathbb{R}^{n \times K}$."
ROWS = r"We have $\mathbf{x}_i \in \mathbb{R}^p$ and $\mathbf{w} \in \mathbb{R}^p$."


class Case(NamedTuple):
    note: str
    wrt: str
    data: tuple
    reference: Callable
    shapes: tuple = ((M,),)
    settings: dict | None = None
    by_rows: bool = True


CASES = {
    "weighted least squares": Case(
        ROWS + r"$$L = \sum_{i=1}^n c_i (y_i - \mathbf{x}_i^\top \mathbf{w})^2$$",
        "w",
        (X, Y, C),
        lambda w: C @ (Y - X @ w) ** 2,
    ),
    "ridge with an intercept": Case(
        ROWS + r"$$L = \sum_{i=1}^n (y_i - \mathbf{w}^\top \mathbf{x}_i - b)^2 + \lambda \|\mathbf{w}\|^2$$",
        "w,b",
        (X, Y),
        lambda w, b: np.sum((Y - X @ w - b) ** 2) + 7 * w @ w,
        ((M,), ()),
        {"lam": 7},
    ),
    "logistic with signs": Case(
        ROWS + r"The labels are $y_i \in \{-1, 1\}$."
        r"$$L = \frac{1}{n} \sum_{i=1}^n \log\left(1 + e^{-y_i \mathbf{w}^\top \mathbf{x}_i}\right)$$",
        "w",
        (X, 2 * LABELS - 1),
        lambda w: np.mean(np.log(1 + np.exp((1 - 2 * LABELS) * (X @ w)))),
    ),
    "gamma": Case(
        ROWS + r"With $\mu_i = \exp(\mathbf{x}_i^\top \mathbf{w})$,"
        r"$$L = \sum_{i=1}^n \left( \frac{y_i}{\mu_i} + \log \mu_i \right)$$",
        "w",
        (X, TIMES),
        lambda w: np.sum(TIMES / np.exp(X @ w) + X @ w),
    ),
    "pseudo-Huber": Case(
        ROWS + r"$$L = \sum_{i=1}^n \delta^2 \left( \sqrt{1 + \left(\frac{y_i - \mathbf{x}_i^\top \mathbf{w}}"
        r"{\delta}\right)^2} - 1 \right)$$",
        "w",
        (X, Y),
        lambda w: np.sum(special.pseudo_huber(0.7, Y - X @ w)),
        settings={"delta": 0.7},
    ),
    "log-cosh": Case(
        ROWS + r"$$L = \sum_{i=1}^n \log \cosh(y_i - \mathbf{x}_i^\top \mathbf{w})$$",
        "w",
        (X, Y),
        lambda w: np.sum(np.log(np.cosh(Y - X @ w))),
    ),
    "softmax": Case(
        MANY + r"$$L = -\sum_{i=1}^n \sum_{k=1}^K Y_{ik} \log \frac{\exp(\sum_{j=1}^p X_{ij} W_{jk})}"
        r"{\sum_{m=1}^K \exp(\sum_{j=1}^p X_{ij} W_{jm})} + \frac{\lambda}{2} \|W\|_F^2$$",
        "W",
        (X, ONE_HOT),
        lambda W: -np.sum(ONE_HOT * special.log_softmax(X @ W, axis=1)) + 0.25 * np.sum(W**2),
        ((M, K),),
        {"lam": 0.5},
        by_rows=False,
    ),
    "Gaussian": Case(
        r"$$L = \frac{n}{2} \log(2\pi\sigma^2) + \frac{1}{2\sigma^2} \sum_{i=1}^n (x_i - \mu)^2$$",
        r"\mu,\sigma^2",
        (Y,),
        lambda mean, variance: -np.sum(stats.norm.logpdf(Y, mean, np.sqrt(variance))),
        ((), ()),
        by_rows=False,
    ),
    "expanded squares": Case(
        SHAPES + r"$$L = y^\top y - 2 w^\top X^\top y + w^\top X^\top X w$$",
        "w",
        (X, Y),
        lambda w: np.sum((Y - X @ w) ** 2),
    ),
    "weights from zero": Case(
        r"$$L = \sum_{i=1}^n (y_i - \sum_{j=0}^p w_j x_{ij})^2 + \lambda \sum_{j=1}^p w_j^2$$",
        "w",
        (X, Y),
        lambda w: np.sum((Y - X @ w) ** 2) + 9 * w[1:] @ w[1:],
        settings={"lam": 9},
    ),
    "Poisson with exposure": Case(
        ROWS + r"$$L = \sum_{i=1}^n \left( t_i e^{\mathbf{x}_i^\top \mathbf{w}}"
        r" - y_i \log(t_i e^{\mathbf{x}_i^\top \mathbf{w}}) + \log y_i! \right)$$",
        "w",
        (X, COUNTS, C),
        lambda w: -np.sum(stats.poisson.logpmf(COUNTS, C * np.exp(X @ w))),
    ),
    "Bernoulli likelihood": Case(
        ROWS + r"With $q_i = \frac{e^{\mathbf{w}^\top \mathbf{x}_i}}{1 + e^{\mathbf{w}^\top \mathbf{x}_i}}$,"
        r"$$L = -\log \prod_{i=1}^n q_i^{y_i} (1 - q_i)^{1 - y_i}$$",
        "w",
        (X, LABELS),
        lambda w: -np.sum(stats.bernoulli.logpmf(LABELS, special.expit(X @ w))),
    ),
    "probit": Case(
        ROWS + r"$$L = -\sum_{i=1}^n \log \frac{1 + \operatorname{erf}"
        r"(y_i \mathbf{w}^\top \mathbf{x}_i / \sqrt{2})}{2}$$",
        "w",
        (X, 2 * LABELS - 1),
        lambda w: -np.sum(stats.norm.logcdf((2 * LABELS - 1) * (X @ w))),
    ),
    "Cauchy": Case(
        ROWS + r"$$L = \sum_{i=1}^n \log(1 + (y_i - b - \mathbf{x}_i^\top \mathbf{w})^2 / s^2)$$",
        "b,w",
        (X, Y),
        lambda b, w: np.sum(np.log(1 + (Y - b - X @ w) ** 2 / 4)),
        ((), (M,)),
        {"s": 2},
    ),
    "generalised least squares": Case(
        SHAPES + r"The matrix $\Omega \in \mathbb{R}^{n \times n}$ is symmetric."
        r"$$L = (y - Xw)^\top \Omega^{-1} (y - Xw)$$",
        "w",
        (X, Y, OMEGA),
        lambda w: (Y - X @ w) @ np.linalg.inv(OMEGA) @ (Y - X @ w),
        by_rows=False,
    ),
    "a prior and a metric": Case(
        SHAPES + r"Let $m \in \mathbb{R}^p$ and $\Gamma \in \mathbb{R}^{k \times p}$."
        r"$$L = \frac{1}{n} \|Xw - y\|^2 + \|\Gamma (w - m)\|^2$$",
        "w",
        (X, Y, X[:2], C[:M]),
        lambda w: np.mean((Y - X @ w) ** 2) + np.sum((X[:2] @ (w - C[:M])) ** 2),
    ),
    "smoothing": Case(
        r"Let $u \in \mathbb{R}^n$."
        r"$$L = \sum_{i=1}^n (y_i - u_i)^2 + \lambda \sum_{i=1}^{n-1} (u_{i+1} - u_i)^2$$",
        "u",
        (Y[:6],),
        lambda u: np.sum((Y[:6] - u) ** 2) + 3 * np.sum(np.diff(u) ** 2),
        ((6,),),
        {"lam": 3},
        by_rows=False,
    ),
    "several responses": Case(
        MANY + r"$$L = \|Y - XW\|_F^2 + \alpha \operatorname{tr}(W^\top W)$$",
        "W",
        (X, ONE_HOT),
        lambda W: np.sum((ONE_HOT - X @ W) ** 2) + 2 * np.sum(W**2),
        ((M, K),),
        {"alpha": 2},
        by_rows=False,
    ),
    "regression with a scale": Case(
        SHAPES + r"Here $s > 0$. $$L = n \log s + \frac{\|y - Xw\|^2}{2 s^2}$$",
        "w,s",
        (X, Y),
        lambda w, s: N / 2 * np.log(s**2) + np.sum((Y - X @ w) ** 2) / (2 * s**2),
        ((M,), ()),
        by_rows=False,
    ),
}


@cache
def solver(name):
    return derivations.derive(
        read_loss(read_text(CASES[name].note), "L", CASES[name].wrt.split(","))
    ).lambdify()


def unpacked(case, point):
    edges = np.cumsum([np.prod(shape, dtype=int) for shape in case.shapes])[:-1]
    return [part.reshape(shape) for part, shape in zip(np.split(point, edges), case.shapes, strict=True)]


def flat(values):
    return np.concatenate(list(values) if isinstance(values, tuple | list) else [values], axis=None)


def size(case):
    return sum(np.prod(shape, dtype=int) for shape in case.shapes)


def optimum(case):
    def loss(point):
        return case.reference(*unpacked(case, point))

    return optimize.minimize(loss, np.ones(size(case)), jac="3-point", options={"gtol": 1e-9}).x


def differences(function, point):
    return np.array([(function(point + h) - function(point - h)) / 2e-6 for h in 1e-6 * np.eye(len(point))])


@pytest.mark.parametrize("name", CASES)
def test_the_fit_agrees_with_an_independent_optimiser(name):
    case = CASES[name]
    fit = solver(name).fit(*case.data, **case.settings or {})
    found = list(fit.params.values())
    assert isinstance(fit, engine.Fit) == case.by_rows
    assert flat(found[::-1] if case.wrt == "b,w" else found) == pytest.approx(optimum(case), abs=1e-6)
    assert fit.loss == pytest.approx(case.reference(*unpacked(case, optimum(case))), rel=1e-9)


@pytest.mark.parametrize("name", CASES)
def test_the_formulas_agree_with_numpy_and_with_differences(name):
    case, module = CASES[name], solver(name)
    point = np.random.default_rng(1).uniform(0.2, 1, size(case))

    def at(function):
        return lambda point: function(*unpacked(case, point), *case.data, **case.settings or {})

    assert at(module.loss)(point) == pytest.approx(case.reference(*unpacked(case, point)), rel=1e-12)
    assert flat(at(module.gradient)(point)) == pytest.approx(differences(at(module.loss), point), abs=1e-6)
    by_differences = differences(lambda point: flat(at(module.gradient)(point)), point)
    assert at(module.hessian)(point) == pytest.approx(by_differences, abs=1e-5)


@pytest.mark.parametrize(
    "name", ["logistic with signs", "log-cosh", "softmax", "Bernoulli likelihood", "probit"]
)
def test_scores_of_800_stay_finite(name):
    case, module = CASES[name], solver(name)
    weights = np.linspace(-800, 900, size(case)).reshape(case.shapes[0])
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        for function in (module.loss, module.gradient, module.hessian):
            assert np.isfinite(function(weights, *case.data, **case.settings or {})).all()


@pytest.mark.parametrize(("name", "digits"), [("pseudo-Huber", 14), ("log-cosh", 6)])
def test_a_tiny_residual_keeps_its_digits(name, digits):
    value = solver(name).loss([0.0], [[1.0]], [1e-9], **CASES[name].settings or {})
    assert value == pytest.approx(0.5e-18, rel=10**-digits, abs=0)


def test_the_curvature_of_a_far_outlier_keeps_its_digits():
    assert solver("pseudo-Huber").hessian([0.0], [[1.0]], [1e9], delta=1) == pytest.approx(
        1e-27, rel=1e-12, abs=0
    )


def test_a_small_system_is_solved_and_not_inverted():
    loss = r"\sum_{i=1}^n (y_i - a - b x_i - c x_i^2)^2"
    derivation = derivations.derive(loss, wrt="c,b,a")
    assert derivation.lambdify().closed_form(C, Y) == pytest.approx(np.polyfit(C, Y, 2))
    assert "np.eye" not in modules.source(derivation)


def sympy_losses():
    n, p, i, j = sympy.symbols("n p i j", integer=True, positive=True)
    design, y, w = sympy.MatrixSymbol("X", n, p), sympy.MatrixSymbol("y", n, 1), sympy.MatrixSymbol("w", p, 1)
    x, c, v, t = map(sympy.IndexedBase, "xcwy")
    mean, variance = sympy.Symbol("mu"), sympy.Symbol("v", positive=True)
    residual = t[i] - sympy.Sum(x[i, j] * v[j], (j, 1, p))
    squares = sympy.Sum((x[i] - mean) ** 2, (i, 1, n))
    return {
        "weighted least squares": (sympy.Sum(c[i] * residual**2, (i, 1, n)), v),
        "log-cosh": (sympy.Sum(sympy.log(sympy.cosh(residual)), (i, 1, n)), v),
        "Gaussian": (n * sympy.log(2 * sympy.pi * variance) / 2 + squares / (2 * variance), [mean, variance]),
        "expanded squares": ((y - design * w).T * (y - design * w), w),
    }


@pytest.mark.parametrize("name", sympy_losses())
def test_a_loss_in_sympy_gives_the_same_fit(name):
    loss, wrt = sympy_losses()[name]
    fit = derivations.derive(loss, wrt=wrt).lambdify().fit(*CASES[name].data)
    assert flat(list(fit.params.values())) == pytest.approx(optimum(CASES[name]), abs=1e-6)
