import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx, fmpq
from scipy import special

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.functions import FUNCTIONS
from derivations.errors import OverBudgetError
from derivations.judging.arithmetic import entries, size
from derivations.judging.evaluating import Budget, NoValueError, Scope, value_of
from tests.judging.symbols import (
    A,
    B,
    M,
    N,
    T,
    X,
    a,
    b,
    cross_entropy,
    exp,
    i,
    k,
    log,
    n,
    row_i,
    sqrt,
    total,
    v,
    w,
    x,
    x_i,
    x_k,
    y,
)

SIZES = {"N": 4, "M": 3, "k": 2}
SHAPES = {"X": (4, 3), "A": (3, 3), "B": (3, 3), "w": (3,), "v": (3,), "x": (4,), "y": (4,), "a": (), "b": ()}
number = t.as_term


def drawn(seed):
    random = np.random.default_rng(seed)
    return {name: np.array(random.uniform(0.1, 0.9, shape)) for name, shape in SHAPES.items()}


def evaluated(term, data):
    def lookup(family, place):
        return fmpq(*float(data[family[0]][tuple(k - 1 for k in place)]).as_integer_ratio())

    with ctx.workprec(128):
        value = Scope(lookup, Budget()).value(term, SIZES)
    return np.array([float(arb(cell)) for cell in entries(value)]).reshape(size(value)).squeeze()


def differences(function, data, name, step=1e-5):
    """Central differences, with the variable's axes last."""
    slopes = []
    for move in step * np.eye(data[name].size).reshape(-1, *data[name].shape):
        up, down = (function(data | {name: data[name] + side * move}) for side in (1, -1))
        slopes.append((up - down) / (2 * step))
    return np.moveaxis(np.array(slopes), 0, -1).reshape(np.shape(slopes[0]) + data[name].shape)


TERMS = {
    "product": (
        a * T(X) * (X * w - y) * (T(w) * v),
        lambda X, w, y, v, a, **_: a * X.T @ (X @ w - y) * (w @ v),
    ),
    "outer": (x * T(w) / b, lambda x, w, b, **_: np.outer(x, w) / b),
    "rows": (total(x_i * row_i * T(row_i)), lambda X, x, **_: X.T @ np.diag(x) @ X),
    "index": (total(t.Count(i) * x_i) / n + x_k, lambda x, **_: np.arange(1, 5) @ x / 4 + x[1]),
    "delta": (total(t.Delta(i, k) * x_i**3), lambda x, **_: x[1] ** 3),
    "factors": (t.Product("i", Affine(2), N, x_i**a), lambda x, a, **_: np.prod(x[1:] ** a)),
    "inverse": (t.Inverse(A + t.Identity(M)) * B, lambda A, B, **_: np.linalg.solve(A + np.eye(3), B)),
    "determinant": (t.Determinant(exp(A) * B), lambda A, B, **_: np.linalg.det(np.exp(A) @ B)),
    "trace": (t.Trace(A * t.Diagonal(w) * T(B)), lambda A, B, w, **_: np.trace(A @ np.diag(w) @ B.T)),
    "norm": (t.Norm(X * A), lambda X, A, **_: np.linalg.norm(X @ A)),
    "entry": (t.Entry(X * A, N, k), lambda X, A, **_: (X @ A)[3, 1]),
    "stack": (t.Stack("i", N, x_i * T(row_i)) * w, lambda X, x, w, **_: x * (X @ w)),
    "block": (
        t.Block(((X, y), (T(w), a))) * t.Filled(b, M.plus(1)),
        lambda X, y, w, a, b, **_: np.block([[X, y[:, None]], [w, a]]).sum(axis=1) * b,
    ),
    "entrywise": (
        t.call("divide", w**-2, t.call("max", v, a)),
        lambda w, v, a, **_: w**-2 / np.maximum(v, a),
    ),
    "let": (t.Let(w, A * w, t.Derivative(T(w) * B * w, w)), lambda A, B, w, **_: (B + B.T) @ A @ w),
    "likelihood": (
        cross_entropy,
        lambda X, y, w, **_: np.sum(np.logaddexp(0, X @ w) - y * (X @ w)),
    ),
}


@pytest.mark.parametrize(("term", "expected"), TERMS.values(), ids=TERMS)
def test_values_and_derivatives_agree_with_numpy(term, expected):
    data = drawn(1)
    assert evaluated(term, data) == pytest.approx(expected(**data), rel=1e-9)
    for variable in a, b, w, v, x, A, X:
        try:
            derivative = t.Derivative(term, variable)
        except t.ShapeError:
            continue
        slopes = differences(lambda moved: expected(**moved), data, variable.name)
        assert evaluated(derivative, data) == pytest.approx(slopes, rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("name", ["likelihood", "determinant", "norm", "factors"])
@pytest.mark.parametrize(("first", "second"), [(w, w), (x, x), (x, a), (A, a)])
def test_second_derivatives_agree_with_finite_differences(name, first, second):
    (term, expected), data = TERMS[name], drawn(2)

    def slopes(moved):
        return differences(lambda inner: expected(**inner), moved, first.name, 1e-4)

    found = evaluated(t.Derivative(t.Derivative(term, first), second), data)
    assert found == pytest.approx(differences(slopes, data, second.name, 1e-4), rel=1e-4, abs=1e-5)


def test_nested_derivatives_are_not_confused():
    term = t.Derivative(a * t.Let(b, a, t.Derivative(a + b, b)), a)
    assert evaluated(term, drawn(0)) == 1


REFERENCES = {
    "gamma": math.gamma,
    "erf": math.erf,
    "max": max,
    "min": min,
    "cot": lambda u: 1 / math.tan(u),
    "sec": lambda u: 1 / math.cos(u),
    "csc": lambda u: 1 / math.sin(u),
    "coth": lambda u: 1 / math.tanh(u),
    "sech": lambda u: 1 / math.cosh(u),
    "sigmoid": special.expit,
    "logit": special.logit,
    "softplus": lambda u: np.logaddexp(0, u),
    "relu": lambda u: max(u, 0),
    "factorial": lambda u: math.gamma(u + 1),
    "binomial": special.binom,
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_has_its_value_and_two_derivatives(name):
    reference, arity = REFERENCES.get(name) or getattr(np, name), FUNCTIONS[name].arity
    term, data, step = t.call(name, *(a, b)[:arity]), drawn(3), 1e-4
    low, middle, high = (reference(*(data["a"] + move, data["b"])[:arity]) for move in (-step, 0, step))
    slope = t.Derivative(term, a)
    assert evaluated(term, data) == pytest.approx(middle)
    assert evaluated(slope, data) == pytest.approx((high - low) / (2 * step), rel=1e-4)
    curvature = (high - 2 * middle + low) / step**2
    assert evaluated(t.Derivative(slope, a), data) == pytest.approx(curvature, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize(
    ("term", "value"),
    [
        (number(1) / 3 + number(10) ** -2, fmpq(103, 300)),
        (sqrt(number(Fraction(9, 4))), fmpq(3, 2)),
        (exp(log(number(1))), 1),
        (t.call("binomial", number(10), number(3)), 120),
        (number(-2) ** (number(6) / 2), -8),
        (number(-1) ** (number(10) ** 100 + 1), -1),
        (t.Sum("i", ONE, Affine(0), t.Count(i)), 0),
    ],
)
def test_a_closed_term_is_exact_where_it_can_be(term, value):
    assert type(value_of(term)) is fmpq
    assert value_of(term) == value


def test_a_ball_contains_the_value_to_the_precision_asked_for():
    ball = value_of(4 * t.call("atan", number(1)), precision=300)
    with ctx.workprec(400):
        assert ball.contains(arb.pi())
        assert ball.rad() < arb(2) ** -290


@pytest.mark.parametrize(
    "term",
    [a, n, number(1) / 0, log(number(0)), sqrt(number(-1)), number(0) ** 0, t.call("factorial", number(-1))],
)
def test_a_term_without_a_value_is_an_error(term):
    with pytest.raises(NoValueError):
        value_of(term)


def test_a_huge_sum_is_refused():
    with pytest.raises(OverBudgetError):
        value_of(t.Sum("i", ONE, Affine(10**15), t.Count(i)))
