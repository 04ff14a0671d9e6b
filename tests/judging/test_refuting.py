from fractions import Fraction

import pytest

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Condition, Distinct, Property, Range
from derivations.judging.refuting import constant_ratio, many_plans, search, survives
from derivations.judging.shrinking import counterexample
from tests.judging.symbols import (
    A,
    B,
    M,
    N,
    T,
    X,
    a,
    b,
    c,
    claim,
    cross_entropy,
    equal,
    exp,
    i,
    j,
    k,
    log,
    n,
    p,
    s,
    sigmoid,
    sqrt,
    squared_error,
    total,
    v,
    w,
    x,
    x_i,
    x_k,
    y,
    y_i,
)

P = Property
det, identity = t.Determinant, t.Identity(M)
line_error = total((y_i - a * x_i - b) ** 2)
line_is_best = equal(t.Derivative(line_error, a), 0), equal(t.Derivative(line_error, b), 0)
spread = total((x_i - c) ** 2)
likelihood_peaks = equal(t.Derivative(-n * log(s) - spread / (2 * s**2), s), 0), Condition(P.POSITIVE, s)
normal_equation = equal(t.Derivative(squared_error, w), 0)
k_in_range = Range("k", ONE, N)


def each(property_, subject):
    return Condition(property_, subject, ("i",))


# Each holds under its facts, and fails without the last of them.
NEEDS_ITS_FACTS = {
    "symmetric": claim(T(A) * A, A * T(A), Condition(P.SYMMETRIC, A)),
    "orthogonal": claim(t.Norm(X * w), t.Norm(w), Condition(P.ORTHOGONAL, X)),
    "idempotent": claim(A * A * A, A, Condition(P.IDEMPOTENT, A)),
    "projection": claim(T(A) * A, A, Condition(P.IDEMPOTENT, A), Condition(P.SYMMETRIC, A)),
    "diagonal": claim(A * B, B * A, Condition(P.DIAGONAL, A), Condition(P.DIAGONAL, B)),
    "definite": claim(t.call("abs", T(w) * A * w), T(w) * A * w, Condition(P.POSITIVE_DEFINITE, A)),
    "invertible": claim(w, 0, equal(A * w, 0), Condition(P.INVERTIBLE, A)),
    "positive": claim(total(sqrt(x_i**2)), total(x_i), each(P.POSITIVE, x_i)),
    "compound": claim(total(t.call("abs", 1 - x_i)), n - total(x_i), each(P.POSITIVE, 1 - x_i)),
    "far bound": claim(t.call("max", a, t.as_term(500)), a, Condition(P.POSITIVE, a - 500)),
    "non-zero": claim(b, c, equal(a * b, a * c), Condition(P.NON_ZERO, a)),
    "natural": claim(t.call("sin", t.Pi() * a), 0, Condition(P.NATURAL, a)),
    "binary": claim(total(y_i**2), total(y_i), each(P.BINARY, y_i)),
    "signs": claim(T(y) * y, n, Condition(P.SIGNS, y)),
    "centred": claim(total(x_i * (y_i - c)), T(x) * y, Condition(P.CENTRED, x)),
    "centred compound": claim(total(x_i), total(y_i), Condition(P.CENTRED, x - y)),
    "simplex": claim(total(sqrt(x_i**2)), 1, each(P.POSITIVE, x_i), Condition(P.SUMS_TO_ONE, x)),
    "posed simplex": claim(total(sqrt(x_i**2)), 1, each(P.POSITIVE, x_i), equal(total(x_i), 1)),
    "range": claim(t.Derivative(total(x_i**2), x_k), 2 * x_k, k_in_range),
    "large size": claim(t.call("min", n, t.as_term(100)), 100, Range("N", Affine(100))),
    "distinct": claim(t.Delta(j, k), 0, Distinct(j, k)),
    "rows": claim(
        total(t.Sum("j", ONE, M, t.Variable("X", (i, j)))),
        n,
        each(P.SUMS_TO_ONE, t.Stack("j", M, t.Variable("X", (i, j)))),
    ),
    "one entry": claim(sqrt(x_k**2), x_k, Condition(P.POSITIVE, x_k)),
    "given size": claim(total(a), 50 * a, equal(n, 50)),
    "sizes": claim(t.Trace(identity), n - 1, equal(n, t.Count(M) + 1)),
    "normal equation": claim(w, t.Inverse(T(X) * X) * T(X) * y, normal_equation),
    "system": claim(total(x_i * y_i), a * total(x_i**2) + b * total(x_i), *reversed(line_is_best)),
    "repeated": claim(s**2, spread / n, likelihood_peaks[1], likelihood_peaks[0]),
    "matrix unknown": claim(B, t.Inverse(A), equal(A * B, identity)),
    "reciprocal": claim(a, n / total(x_i), equal(n / a - total(x_i), 0)),
    "transcendental": claim(a, log(p / (1 - p)), equal(sigmoid(a), p)),
    "no closed form": claim(a * exp(a), 1, equal(a, exp(-a))),
}


@pytest.mark.parametrize("true", NEEDS_ITS_FACTS.values(), ids=NEEDS_ITS_FACTS)
def test_facts_are_respected_and_nothing_more_is_assumed(true):
    found = search(true, many_plans)
    assert found.refutation is None
    assert len(found.agreeing) >= 20
    assert search(type(true)(true.equation, true.facts[:-1]), many_plans).refutation


SMALLEST = [
    (
        claim((1 + a / 10**9) ** 2, 1 + 2 * a / 10**9),
        "at a = 1: left = 1.000000002000000001, right = 1.000000002",
    ),
    (claim(sqrt(a**2), a), "at a = -1: left = 1, right = -1"),
    (claim(t.call("min", a, t.as_term(300)), a), "at a = 301: left = 300, right = 301"),
    (claim((n - 1) * (n - 2) * (n - 3) * (n - 4) * (n - 5), 0), "at N = 6: left = 120, right = 0"),
    (claim(t.call("min", n, t.as_term(300)), n), "at N = 301: left = 300, right = 301"),
    (claim(total(x_i) ** 2, total(x_i**2)), "at N = 2, x = (1, 1): left = 4, right = 2"),
    (claim(A, T(A)), "at M = 2, A = [[0, 1], [0, 0]]: left = [[0, 1], [0, 0]], right = [[0, 0], [1, 0]]"),
    (claim(exp(a + b), exp(a) + exp(b)), "at a = 0, b = 0: left = 1, right = 2"),
    (claim(log(a**2), log(a) ** 2), "at a = 2: left = 1.386…, right = 0.4805…"),
    (claim(t.as_term(4) - 2, 3), "left = 2, right = 3"),
    (claim(3 * a, 1 + 2 * c, equal(3 * a + 2 * c, 1)), "at a = 1, c = -1: left = 3, right = -1"),
    (claim(a, 2, equal(a**2, 4)), "at a = -2: left = -2, right = 2"),
    (claim(det(A), 1, Condition(P.ORTHOGONAL, A)), "at M = 1, A₁₁ = -1: left = -1, right = 1"),
]


@pytest.mark.parametrize(("false", "words"), SMALLEST)
def test_the_counterexample_is_the_smallest(false, words):
    found = search(false, many_plans)
    assert str(counterexample(found.sampler, found.refutation)) == words


@pytest.mark.parametrize(
    "false",
    [
        claim(exp(a / 10**60), 1 + a / 10**60),
        claim(det(A + B) + det(A - B), 2 * det(A) + 2 * det(B), Range("M", Affine(2))),
        claim(t.Trace(T(X) * X + identity), t.Trace(X * T(X) + t.Identity(N))),
        claim(t.Derivative(t.Sum("i", ONE, N.minus(1), x_i**2), x_k), 2 * x_k, k_in_range),
        claim(t.Derivative(t.Sum("i", Affine(2), N, x_i**2), x_k), 2 * x_k, k_in_range),
        claim(t.Delta(j, k) * x_k, 0, k_in_range, Range("j", ONE, N)),
        claim(X * w, y, normal_equation),
        claim(total(sqrt(x_i**2)) + x_k, total(x_i) + x_k, Condition(P.POSITIVE, x_k)),
        claim(n * s**2, 2 * spread, *likelihood_peaks),
        claim(sqrt(a**2) * log(p * (1 - p)), a * log(p * (1 - p))),
        claim(A, T(A), Condition(P.IDEMPOTENT, A)),
        claim(total(x_i) ** 400, total(x_i**400)),
    ],
)
def test_what_is_nearly_true_is_refuted(false):
    assert search(false, many_plans).refutation


@pytest.mark.parametrize(
    "true",
    [
        claim((a**b) ** c, a ** (b * c)),
        claim(sqrt(a**n), a ** (n / 2)),
        claim(log(a**2), 2 * log(a)),
        claim(t.Derivative(t.call("abs", a), a), t.call("sign", a)),
        claim(t.Sum("i", Affine(3), N, t.as_term(1)), n - 2),
        claim(t.Trace(X * t.Inverse(T(X) * X) * T(X)), t.Count(M)),
        claim(t.Trace(T(X) * t.Inverse(X * T(X)) * X), n),
        claim(t.Inverse(T(X) * X) * T(X), T(X) * t.Inverse(X * T(X))),
        claim(t.Derivative(log(det(A)), A), T(t.Inverse(A))),
        claim(total(log(x_i * (1 - x_i))), total(log(x_i) + log(1 - x_i))),
        claim(log(1 + exp(1000 * a)), 1000 * a + log(1 + exp(-1000 * a))),
        claim(t.Derivative(cross_entropy, w), T(X) * (sigmoid(X * w) - y)),
        claim(n * s**2, spread, *likelihood_peaks, equal(s**2, spread / n)),
        claim(t.Let(w, v, t.Derivative(squared_error, w)), 2 * T(X) * (X * v - y)),
        claim(total(t.as_term(-1) ** t.Count(i)), (t.as_term(-1) ** n - 1) / 2),
    ],
)
def test_what_is_true_wherever_it_is_defined_is_not_refuted(true):
    found = search(true, many_plans)
    assert found.refutation is None
    assert len(found.agreeing) >= 20
    assert survives(true)


def test_facts_about_other_variables_do_not_block_the_search():
    impossible = equal(exp(c), -1), Condition(P.POSITIVE, -(s**2))
    assert survives(claim(a + a, 2 * a, *impossible))
    assert search(claim(a + a, a, *impossible), many_plans).refutation


def test_nothing_is_refuted_where_the_facts_cannot_hold():
    found = search(claim(a + a, a, equal(a**2, -1)), many_plans)
    assert not found.refutation
    assert not found.agreeing


def test_a_constant_ratio_is_found():
    gradient = t.Derivative(cross_entropy, w)
    assert constant_ratio(claim(gradient, -2 * T(X) * (sigmoid(X * w) - y))) == Fraction(-1, 2)
    assert constant_ratio(claim(total(a), a)) is None
    assert constant_ratio(claim(t.Pi() * a, a)) is None
    assert constant_ratio(claim(a - a, 0)) is None
