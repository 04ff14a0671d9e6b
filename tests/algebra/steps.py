"""True and false claims, by topic. Each is the two sides and then the facts."""

from fractions import Fraction
from functools import partial

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Condition, Distinct, Property, Range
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
    chance,
    cross_entropy,
    equal,
    exp,
    i,
    j,
    k,
    log,
    n,
    p,
    row_i,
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

D, inv, tr, det, count = t.Derivative, t.Inverse, t.Trace, t.Determinant, t.Count
sin, cos, tan, tanh, absolute, sign, gamma, factorial, largest, least = (
    partial(t.call, name)
    for name in "sin cos tan tanh abs sign gamma factorial max min".split()  # noqa: SIM905
)
positive, non_zero, symmetric, definite, invertible, binary = (
    partial(Condition, Property[name])
    for name in ("POSITIVE", "NON_ZERO", "SYMMETRIC", "POSITIVE_DEFINITE", "INVERTIBLE", "BINARY")
)
one, half, pi, m = t.as_term(1), t.as_term(Fraction(1, 2)), t.Pi(), count(M)
I_M, I_N, ones = t.Identity(M), t.Identity(N), t.Filled(one, N)
C, U = t.Variable("C", (), (N, N)), t.Variable("U", (), (M, N))
product = partial(t.Product, "i", ONE, N)
k_in_n, j_in_n, k_in_m = Range("k", ONE, N), Range("j", ONE, N), Range("k", ONE, M)


def at(name, *subscripts):
    return t.Variable(name, tuple(map(Affine.of, subscripts)))


def over(index, lower, upper, body):
    return t.Sum(index, Affine.of(lower), Affine.of(upper), t.as_term(body))


def matrix(*rows):
    return t.Block(tuple(tuple(map(t.as_term, row)) for row in rows))


def f(*arguments):
    return t.Unknown("f", arguments)


x_j, y_j = at("x", j), at("y", j)
mean_x, mean_y = total(x_i) / n, total(y_i) / n
s_xx, s_yy, s_xy = (
    total((x_i - mean_x) ** 2),
    total((y_i - mean_y) ** 2),
    total((x_i - mean_x) * (y_i - mean_y)),
)
line_error = total((y_i - a * x_i - b) ** 2)
gram = T(X) * X
hat = X * inv(gram) * T(X)
density = exp(-((x_i - a) ** 2) / (2 * s**2)) / sqrt(2 * pi * s**2)
partition = over("l", 1, N, exp(at("x", "l")))
softmax = exp(x) / partition
blend = (a * p + b * s) / (a + b)
score = T(row_i) * w
powers = t.tabulated(x_i ** count(j.plus(-1)), [("i", N), ("j", M)])
design = t.Block(((ones, x),))
long_x, long_w = (t.Variable(name, (), (M.plus(1),)) for name in "xw")

K = Affine.of("K")
k_in_classes = Range("k", ONE, K)
W, Y, S, P = (
    t.Variable(name, (), axes) for name, axes in zip("WYSP", [(K, M), (N, K), (M, M), (N, N)], strict=True)
)
mu, u, lam, row_k = (
    t.Variable("μ", (), (M,)),
    t.Variable("u", (), (K,)),
    t.Variable("λ"),
    t.Variable("X", (k,), (M,)),
)
times = partial(t.call, "multiply")


def share(row, label):
    def weight(index):
        return exp(T(t.Variable("W", (Affine.of(index),), (M,))) * t.Variable("X", (Affine.of(row),), (M,)))

    return weight(label) / over("l", 1, K, weight("l"))


def component(index):
    variance = at("s", index) ** 2
    return at("q", index) * exp(-((x_i - at("m", index)) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


softmax_loss = -total(over("j", 1, K, at("Y", i, j) * log(share(i, j))))
responsibility = component(k) / over("j", 1, K, component(j))
mean_row, standardised = total(row_i) / n, (x - mean_x * ones) / sqrt(s_xx / n + c)
gain, precision = S * T(X) * inv(X * S * T(X) + P), T(X) * P * X + S
posterior, beta = inv(precision) * (T(X) * P * y + S * mu), inv(gram) * T(X) * y
leverage, hidden = T(row_k) * inv(gram) * row_k, tanh(W * w)

TRUE = {
    "rational": [
        ((a + b) ** 3, a**3 + 3 * a * b * (a + b) + b**3),
        (s / p - (n - s) / (1 - p), (s - n * p) / (p * (1 - p))),
        ((a**2 - b**2) / (a - b), a + b),
        (1 / (1 + 1 / (1 + 1 / a)), (a + 1) / (2 * a + 1)),
    ],
    "exponentials": [
        (1 - sigmoid(a), sigmoid(-a)),
        (log(sigmoid(a) / (1 - sigmoid(a))), a),
        (log(1 + exp(a)), a + log(1 + exp(-a))),
        (log(1 - p**2), log(1 - p) + log(1 + p)),
        (exp(log(a * b)), a * b),
        (tanh(a), 2 * sigmoid(2 * a) - 1),
        (log(t.as_term(12)), 2 * log(t.as_term(2)) + log(t.as_term(3))),
        (
            exp(-a * (c - p) ** 2) * exp(-b * (c - s) ** 2),
            exp(-(a + b) * (c - blend) ** 2) * exp(-a * b * (p - s) ** 2 / (a + b)),
        ),
        (exp(-c / a) * exp(c / (a + b)), exp(-b * c / (a * (a + b)))),
    ],
    "roots and powers": [
        (sqrt(a**2 * b**2), absolute(a * b)),
        (sqrt(a**2 + 2 * a + 1), absolute(a + 1)),
        (sqrt(a * b) ** 2, a * b),
        (sqrt(a**2), a, positive(a)),
        (sqrt(t.as_term(8)), 2 * sqrt(t.as_term(2))),
        (1 / (sqrt(a) + 1), (sqrt(a) - 1) / (a - 1)),
        (sqrt(2 * pi * s**2) ** n, (2 * pi) ** (n / 2) * s**n, positive(s)),
        (a**b * a**c * a, a ** (b + c + 1)),
        ((1 - 1 / a) ** a, exp(a * log(1 - 1 / a))),
        ((-a) ** (2 * n), (a**2) ** n),
        ((-one) ** (n + 1), -((-one) ** n)),
        (s_xy / sqrt(s_xx * s_yy) * sqrt(s_yy / n) / sqrt(s_xx / n), s_xy / s_xx),
        (t.Norm(a * x), absolute(a) * t.Norm(x)),
        (t.Norm(x - y) * t.Norm(x - y), T(x) * x - 2 * T(x) * y + T(y) * y),
    ],
    "cases": [
        (largest(a, b) + least(a, b), a + b),
        (largest(a, b) * least(a, b), a * b),
        (sign(a - b) * absolute(a - b), a - b),
        (largest(a, t.zero()) + log(1 + exp(-absolute(a))), log(1 + exp(a))),
        (total(sign(x_i) * x_i), total(absolute(x_i))),
        (p**a * (1 - p) ** (1 - a), a * p + (1 - a) * (1 - p), binary(a), positive(p), positive(1 - p)),
        (total(y_i**2), total(y_i), binary(y)),
        (
            total(log(1 + exp(-y_i * x_i))),
            total(log(1 + exp(x_i)) - (1 + y_i) / 2 * x_i),
            Condition(Property.SIGNS, y),
        ),
    ],
    "special functions": [
        (sin(a + b), sin(a) * cos(b) + cos(a) * sin(b)),
        (1 + tan(a) ** 2, 1 / cos(a) ** 2),
        (sin(a), 2 * sin(a / 2) * cos(a / 2)),
        (cos(pi / 2 - a) + cos(pi / 3), sin(a) + half),
        (gamma(a + 1), a * gamma(a)),
        (factorial(n + 1) / factorial(n), n + 1),
        (gamma(half) ** 2 * factorial(t.as_term(4)), 24 * pi),
        (t.call("binomial", n, m) + t.call("binomial", n, m - 1), t.call("binomial", n + 1, m)),
        (D(t.call("asin", a), a), 1 / sqrt(1 - a**2)),
    ],
    "sums": [
        (s_xy, total(x_i * y_i) - n * mean_x * mean_y),
        (total(over("j", 1, N, (x_i - x_j) * (y_i - y_j))), 2 * n * s_xy),
        (total(x_i) - at("x", N), over("i", 1, N.plus(-1), x_i)),
        (total(x_i), over("i", 1, k, x_i) + over("i", k.plus(1), N, x_i), k_in_n),
        (total(at("x", N.minus(i).plus(1))), total(x_i)),
        (total(at("x", i.plus(1)) - x_i), at("x", N.plus(1)) - at("x", 1)),
        (over("i", 0, N, x_i * at("y", N.minus(i))), over("i", 0, N, y_i * at("x", N.minus(i)))),
        (total(log(x_i)), log(at("x", 1)) + over("i", 2, N, log(x_i))),
        (total(count(i) ** 3), total(count(i)) ** 2),
        (over("i", 1, 10**15, count(i)), t.as_term(10**15 * (10**15 + 1) // 2)),
        (over("i", 0, N, a ** count(i)), (1 - a ** (n + 1)) / (1 - a)),
        (total(a ** (n - count(i))), over("j", 0, N.plus(-1), a ** count(j))),
        (total(1 / (count(i) * (count(i) + 1))), n / (n + 1)),
        (
            over("i", 1, N.plus(1), a ** (n + 1 - count(i)) * x_i),
            a * total(a ** (n - count(i)) * x_i) + at("x", N.plus(1)),
        ),
        (total(over("j", 1, i, at("C", i, j))), over("j", 1, N, over("i", j, N, at("C", i, j)))),
        (total(x_i) ** 2, total(x_i**2) + 2 * total(over("j", i.plus(1), N, x_i * x_j))),
        (total(over("j", 1, i, x_j)), total((n - count(i) + 1) * x_i)),
        (over("i", 1, 5, x_i), at("x", 1) + at("x", 2) + at("x", 3) + at("x", 4) + at("x", 5)),
        (over("j", 0, M, at("x", j.plus(1)) * at("w", j.plus(1))), T(long_x) * long_w),
        (total(y_i * sigmoid(x_i)) + total(y_i * sigmoid(-x_i)), total(y_i)),
        (a * total(x_i / (a * x_i + b)) + b * total(1 / (a * x_i + b)), n),
        (total(t.Delta(i, k) * x_i), x_k, k_in_n),
    ],
    "products": [
        (log(product(density)), -n / 2 * log(2 * pi * s**2) - total((x_i - a) ** 2) / (2 * s**2)),
        (product(density), (2 * pi * s**2) ** (-n / 2) * exp(-total((x_i - a) ** 2) / (2 * s**2))),
        (product(a * exp(-a * x_i)), a**n * exp(-a * total(x_i))),
        (log(product(p**x_i * (1 - p) ** (1 - x_i))), total(x_i) * log(p) + (n - total(x_i)) * log(1 - p)),
        (log(product(a**x_i * exp(-a) / factorial(x_i))), total(x_i * log(a) - a - log(factorial(x_i)))),
        (product(x_i * y_i), product(x_i) * product(y_i)),
        (product(x_i), at("x", 1) * t.Product("i", Affine(2), N, x_i)),
        (D(log(product(a * x_i)), a), n / a),
    ],
    "derivatives": [
        (D(line_error, b), -2 * n * (mean_y - a * mean_x - b)),
        (D(total(x_i**2), x_k), 2 * x_k, k_in_n),
        (D(total(x_i**2), x_i), 2 * x_i, Range("i", ONE, N)),
        (D(squared_error, w), 2 * gram * w - 2 * T(X) * y),
        (D(cross_entropy, w), T(X) * (sigmoid(X * w) - y)),
        (D(D(cross_entropy, w), w), total(chance * (1 - chance) * row_i * T(row_i))),
        (
            D(D(cross_entropy, w), w),
            T(X) * t.Diagonal(t.call("multiply", sigmoid(X * w), sigmoid(-X * w))) * X,
        ),
        (cross_entropy, -total((y_i - 1) * score - log(1 + exp(-score)))),
        (D(squared_error, t.Variable("X", (k,), (M,))), -2 * t.Entry(y - X * w, k) * w, k_in_n),
        (D(softmax, x), t.Diagonal(softmax) - softmax * T(softmax)),
        (
            D(t.Entry(softmax, j), x_k),
            -t.Entry(softmax, j) * t.Entry(softmax, k),
            k_in_n,
            j_in_n,
            Distinct(j, k),
        ),
        (total(D(t.Entry(softmax, i), x_k)), 0, k_in_n),
        (D(t.Norm(w), w), w / t.Norm(w)),
        (D(a**b, b), a**b * log(a)),
        (D(total(sqrt(1 + (score / a) ** 2)), w), total(score * row_i / sqrt(a**2 + score**2)) / absolute(a)),
        (D(total((1 + 2 * b * x_i) ** -half), b), -total(x_i / (2 * b * x_i + 1) ** (3 * half))),
        (D(absolute(a), a), a / absolute(a)),
        (D(t.Let(a, b**2, sin(a)), b), t.Let(a, b**2, D(sin(a), a)) * 2 * b),
        (D(f(a**2, a * b), a), t.Let(p, a**2, t.Let(s, a * b, 2 * a * D(f(p, s), p) + b * D(f(p, s), s)))),
        (D(f(X * w), w), T(X) * t.Let(y, X * w, D(f(y), y))),
        (D(D(f(w), w), w), T(D(D(f(w), w), w))),
        (D(tr(T(A) * B * A), A), (B + T(B)) * A),
        (D(T(w) * A * w, A), w * T(w), symmetric(A)),
        (D(inv(A + a * B), a), -inv(A + a * B) * B * inv(A + a * B)),
        (D(log(det(A)), A), T(inv(A))),
        (D(det(A), A), det(A) * inv(A), symmetric(A)),
        (D(log(det(gram)), X), 2 * X * inv(gram)),
        (D(total(over("j", 1, i, x_j)), x_k), n - count(k) + 1, k_in_n),
        (
            D(over("i", 1, N.plus(-1), (at("x", i.plus(1)) - x_i) ** 2), x_k),
            4 * x_k - 2 * at("x", k.plus(1)) - 2 * at("x", k.plus(-1)),
            Range("k", Affine(2), N.plus(-1)),
        ),
    ],
    "matrices": [
        (squared_error, T(y) * y - 2 * T(y) * X * w + T(w) * gram * w),
        (tr(A * B * A * B * A * B), tr(B * A * B * A * B * A)),
        (hat * hat, hat),
        (tr(I_N - hat), n - m),
        (t.Norm((I_N - hat) * y) ** 2, T(y) * (I_N - hat) * y),
        (log(t.Norm((I_N - hat) * y) ** 2), log(T(y) * (I_N - hat) * y)),
        (inv(gram + a * I_M) * (gram + a * I_M), I_M),
        (inv(gram + a * I_M) * T(X) * y, T(X) * inv(X * T(X) + a * I_N) * y),
        (inv(a * A * B), inv(B) * inv(A) / a),
        (inv(gram / a + I_M / b), a * inv(gram + a / b * I_M)),
        (inv(T(inv(A))), T(A)),
        (inv(A) - inv(B), inv(A) * (B - A) * inv(B)),
        (inv(inv(A) + inv(B)), A * inv(A + B) * B),
        (inv(A + w * T(v)), inv(A) - inv(A) * w * T(v) * inv(A) / (1 + T(v) * inv(A) * w)),
        (inv(A + U * C * X), inv(A) - inv(A) * U * inv(inv(C) + X * inv(A) * U) * X * inv(A)),
        (inv(t.Diagonal(w)) * w, t.Filled(one, M)),
        (inv(matrix([a, b], [c, p])), matrix([p, -b], [-c, a]) / (a * p - b * c)),
        (inv(T(design) * design) * T(design) * y, matrix([mean_y - s_xy / s_xx * mean_x], [s_xy / s_xx])),
        (det(a * A * T(B)), a**m * det(A) * det(B)),
        (det(inv(A)) * det(A), one),
        (log(det(s**2 * A)), m * log(s**2) + log(det(A))),
        (det(t.Diagonal(x)), product(x_i)),
        (T(t.Block(((x,), (w,)))) * t.Block(((y,), (v,))), T(x) * y + T(w) * v),
        (t.Block(((ones, X),)) * t.Block(((b,), (w,))), b * ones + X * w),
        (exp(t.Block(((a,), (w,)))), t.Block(((exp(a),), (exp(w),)))),
        (t.Block(((A, U), (X, C))) * t.Block(((w,), (x,))), t.Block(((A * w + U * x,), (X * w + C * x,)))),
    ],
    "properties": [
        (D(T(w) * A * w, w), 2 * A * w, symmetric(A)),
        (T(w) * inv(A) * v, T(v) * inv(A) * w, equal(A, T(A))),
        (
            T(w + inv(A) * v) * A * (w + inv(A) * v),
            T(w) * A * w + 2 * T(v) * w + T(v) * inv(A) * v,
            definite(A),
        ),
        (A * B, T(B) * T(A), symmetric(A * B)),
        (inv(gram) * T(X) * y, T(X) * y, Condition(Property.ORTHOGONAL, X)),
        (t.Norm(X * w), t.Norm(w), Condition(Property.ORTHOGONAL, X)),
        (inv(A), T(A), Condition(Property.ORTHOGONAL, A)),
        (det(A) ** 2, one, Condition(Property.ORTHOGONAL, A)),
        ((I_M - A) * (I_M - A) * A, 0, Condition(Property.IDEMPOTENT, A)),
        (A * B, B * A, Condition(Property.DIAGONAL, A), Condition(Property.DIAGONAL, B)),
        (sqrt(det(A) ** 2), det(A), definite(A)),
        (total(x_i * (y_i - c)), total(x_i * y_i), Condition(Property.CENTRED, x)),
        (D(-T(y) * log(softmax), x), softmax - y, Condition(Property.SUMS_TO_ONE, y)),
        (total(sqrt(x_i**2)), total(x_i), Condition(Property.NATURAL, x_i, ("i",))),
        (absolute(a), a, positive(a - b), positive(b)),
        (absolute(n - 2), n - 2, positive(n - 1)),
    ],
    "equations": [
        (3 * a + 2 * c, one, equal(6 * a + 4 * c, 2)),
        (p, s / n, equal(s / p - (n - s) / (1 - p), 0)),
        (a, s_xy / s_xx, equal(D(line_error, a), 0), equal(D(line_error, b), 0)),
        (s**2, s_xx / n, equal(-n / s + s_xx / s**3, 0)),
        (s, sqrt(s_xx / n), equal(s**2, s_xx / n), positive(s)),
        (p, sigmoid(a), equal(log(p / (1 - p)), a)),
        (a, log(p / (1 - p)), equal(p, sigmoid(a))),
        (a, log(mean_y), equal(total(y_i - exp(a)), 0)),
        (a, b, equal((p + s) * a, (p + s) * b), positive(p), positive(s)),
        (p, (b - c) / (a * b - c * s), equal(a * p + c * at("q"), 1), equal(s * p + b * at("q"), 1)),
        (w, inv(gram) * T(X) * y, equal(gram * w, T(X) * y)),
        (gram * w, T(X) * y, equal(w, inv(gram) * T(X) * y)),
        (w, inv(gram + a * I_M) * T(X) * y, equal(D(squared_error + a * T(w) * w, w), 0)),
        (T(y) * y, T(X * w) * (X * w) + squared_error, equal(T(X) * (y - X * w), 0)),
        (w, total(row_i) / n, equal(total(inv(A) * (row_i - w)), 0)),
        (A, B / n, equal(n * inv(A), inv(A) * B * inv(A))),
        (w, v, equal(A * w, A * v), invertible(A)),
        (w, inv(T(powers) * powers) * T(powers) * y, equal(T(powers) * (y - powers * w), 0)),
        (
            S,
            T(X - T(U)) * inv(P) * (X - T(U)) / n,
            equal(n * inv(S), inv(S) * T(X - T(U)) * inv(P) * (X - T(U)) * inv(S)),
        ),
        (inv(B), T(A) * A, equal(A * B * T(A), I_M)),
        (inv(A) * inv(A), B, equal(A * B * A, I_M)),
        (total(y_i * log(partition)), log(partition), equal(total(y_i), 1)),
        (
            over("j", 0, M, at("w", j) * total(x_i ** count(j.plus(k)))),
            total(y_i * x_i ** count(k)),
            equal(total((over("j", 0, M, at("w", j) * x_i ** count(j)) - y_i) * x_i ** count(k)), 0),
            Range("k", Affine(0), M),
        ),
        (t.Entry(gram * w, k), t.Entry(T(X) * y, k), equal(gram * w, T(X) * y), k_in_m),
    ],
    "textbooks": [
        (
            D(softmax_loss, t.Variable("W", (k,), (M,))),
            total((share("i", "k") - at("Y", "i", "k")) * row_i),
            k_in_classes,
            Condition(Property.SUMS_TO_ONE, t.Variable("Y", (i,), (K,)), ("i",)),
            Range("i", ONE, N),
        ),
        (total(over("j", 1, K, share("i", "j"))), n),
        (over("j", 1, K, total(share("i", "j"))), n),
        (
            D(total(log(over("j", 1, K, component("j")))), at("m", "k")),
            total(responsibility * (x_i - at("m", "k")) / at("s", "k") ** 2),
            k_in_classes,
        ),
        (
            at("m", "k"),
            total(responsibility * x_i) / total(responsibility),
            equal(total(responsibility * (x_i - at("m", "k")) / at("s", "k") ** 2), 0),
            k_in_classes,
        ),
        (T(X) * (I_N - ones * T(ones) / n) * X, total((row_i - mean_row) * T(row_i - mean_row))),
        (
            D(T(y) * standardised, x),
            (y - mean_y * ones - standardised * (T(y) * standardised) / n) / sqrt(s_xx / n + c),
        ),
        ((I_M - gain * X) * S, inv(inv(S) + T(X) * inv(P) * X)),
        (gain, inv(inv(S) + T(X) * inv(P) * X) * T(X) * inv(P)),
        (
            (I_M - gain * X) * S * T(I_M - gain * X) + gain * P * T(gain),
            (I_M - gain * X) * S,
            symmetric(S),
            symmetric(P),
        ),
        (
            T(y - X * w) * P * (y - X * w) + T(w - mu) * S * (w - mu),
            T(w - posterior) * precision * (w - posterior)
            + T(y) * P * y
            + T(mu) * S * mu
            - T(posterior) * precision * posterior,
            symmetric(S),
            symmetric(P),
        ),
        (
            T(y) * inv(P + X * S * T(X)) * y,
            T(y) * inv(P) * y - T(y) * inv(P) * X * inv(inv(S) + T(X) * inv(P) * X) * T(X) * inv(P) * y,
        ),
        (
            inv(gram - row_k * T(row_k)) * (T(X) * y - row_k * at("y", "k")),
            beta - inv(gram) * row_k * (at("y", "k") - T(row_k) * beta) / (1 - leverage),
            k_in_n,
        ),
        (det(A + w * T(v)), det(A) * (1 + T(v) * inv(A) * w)),
        (det(I_M + T(X) * X), det(I_N + X * T(X))),
        (det(A * B + A), det(A) * det(B + I_M)),
        (det(inv(A) * B * A), det(B)),
        (D(t.Norm(Y - X * T(W)) ** 2, W), -2 * T(Y - X * T(W)) * X),
        (D(T(u) * hidden, W), times(u, t.Filled(one, K) - hidden**2) * T(w)),
        (
            D(T(w) * A * w / (T(w) * w), w),
            2 * (A * w - T(w) * A * w / (T(w) * w) * w) / (T(w) * w),
            symmetric(A),
        ),
        (T(w) * A * w, lam, equal(A * w, lam * w), equal(T(w) * w, 1)),
        (inv(A) * w, w / lam, equal(A * w, lam * w)),
        (T(v) * w, 0, equal(A * w, a * w), equal(A * v, b * v), symmetric(A), non_zero(a - b)),
        (
            S * S,
            A * t.Diagonal(w**2) * T(A),
            equal(S, A * t.Diagonal(w) * T(A)),
            Condition(Property.ORTHOGONAL, A),
        ),
        (
            inv(A * t.Diagonal(w) * T(A) + lam * I_M),
            A * inv(t.Diagonal(w) + lam * I_M) * T(A),
            Condition(Property.ORTHOGONAL, A),
        ),
        (
            det(A * t.Diagonal(w) * T(A)),
            t.Product("j", ONE, M, at("w", "j")),
            Condition(Property.ORTHOGONAL, A),
        ),
        (D(w / t.Norm(w), w), (I_M - w * T(w) / t.Norm(w) ** 2) / t.Norm(w)),
        (x, y / total(y_i), equal(t.call("divide", y, x), lam * ones), equal(total(x_i), 1)),
        (lam, total(y_i), equal(y, lam * x), equal(total(x_i), 1)),
        (over("i", 1, N.plus(1), x_i) / (n + 1), mean_x + (at("x", N.plus(1)) - mean_x) / (n + 1)),
        (
            over("i", 1, N.plus(1), (x_i - over("j", 1, N.plus(1), x_j) / (n + 1)) ** 2),
            s_xx + n / (n + 1) * (at("x", N.plus(1)) - mean_x) ** 2,
        ),
        (total(count(i) * a ** count(i)), a * (1 - (n + 1) * a**n + n * a ** (n + 1)) / (1 - a) ** 2),
        (count(k) * t.call("binomial", n, count(k)), n * t.call("binomial", n - 1, count(k) - 1), k_in_n),
        (largest(largest(a, b), c), largest(a, largest(b, c))),
        (total(t.call("relu", x_i)) - total(t.call("relu", -x_i)), total(x_i)),
        (log(t.call("cosh", a)), absolute(a) + log(1 + exp(-2 * absolute(a))) - log(t.as_term(2))),
        (p * a**2 + b * a + c, 0, equal(a, (-b + sqrt(b**2 - 4 * p * c)) / (2 * p))),
        (
            log(product(t.Product("j", ONE, K, at("Q", "i", "j") ** at("Y", "i", "j")))),
            total(over("j", 1, K, at("Y", "i", "j") * log(at("Q", "i", "j")))),
        ),
        (
            product(exp(-T(row_i - mu) * inv(S) * (row_i - mu) / 2) / sqrt((2 * pi) ** m * det(S))),
            exp(-total(T(row_i - mu) * inv(S) * (row_i - mu)) / 2) / sqrt((2 * pi) ** (m * n) * det(S) ** n),
        ),
        (
            sqrt(det(a * P) / (2 * pi) ** n) * sqrt(det(a * S) / (2 * pi) ** m),
            sqrt(a ** (n + m) / (2 * pi) ** (n + m) * det(P) * det(S)),
            positive(a),
        ),
        (
            log(sqrt(1 / ((2 * pi) ** n * det(a**2 * P)))),
            -n / 2 * log(2 * pi) - n / 2 * log(a**2) - log(det(P)) / 2,
        ),
        (
            S,
            total((row_i - mu) * T(row_i - mu)) / n,
            equal(D(-n / 2 * log(det(S)) - total(T(row_i - mu) * inv(S) * (row_i - mu)) / 2, S), 0),
        ),
        (
            T(W),
            inv(T(X) * P * X) * T(X) * P * Y,
            equal(
                T(X) * P * Y * inv(t.Variable("G", (), (K, K)))
                - T(X) * P * X * T(W) * inv(t.Variable("G", (), (K, K))),
                0,
            ),
        ),
        (
            inv(t.Block(((A, U), (X, C)))),
            t.Block(
                (
                    (inv(A - U * inv(C) * X), -inv(A - U * inv(C) * X) * U * inv(C)),
                    (
                        -inv(C) * X * inv(A - U * inv(C) * X),
                        inv(C) + inv(C) * X * inv(A - U * inv(C) * X) * U * inv(C),
                    ),
                )
            ),
        ),
        (total(over("j", 1, N, (1 - t.Delta(i, j)) * x_i * x_j)), total(x_i) ** 2 - total(x_i**2)),
        (
            w,
            inv(A) * v - inv(A) * mu * (T(mu) * inv(A) * v - c) / (T(mu) * inv(A) * mu),
            equal(A * w, v - lam * mu),
            equal(T(mu) * w, c),
        ),
        (sqrt(1 - sin(a) ** 2), absolute(cos(a))),
        (
            t.Norm(y - mean_y * ones) ** 2,
            t.Norm(hat * y - mean_y * ones) ** 2 + t.Norm(y - hat * y) ** 2,
            equal(hat * ones, ones),
        ),
        (log(total(sigmoid(x_i))), log(n - total(sigmoid(-x_i)))),
        (product(a), a**n),
        (over("i", 1, N.times(2), x_i), total(at("x", i.times(2)) + at("x", i.times(2).plus(-1)))),
        (x, y, equal(exp(x), exp(y))),
        (product(at("x", i.plus(1)) / x_i), at("x", N.plus(1)) / at("x", 1)),
        (product((count(i) + 1) / count(i)), n + 1),
        (log(a + sqrt(a**2 + 1)), -log(sqrt(a**2 + 1) - a)),
        (sqrt(3 + 2 * sqrt(t.as_term(2))), 1 + sqrt(t.as_term(2))),
        (a, mean_y, equal(D(log(product(a**y_i * exp(-a) / factorial(y_i))), a), 0)),
    ],
}

FALSE = {
    "signs": [
        (sqrt(a**2 * b**2), a * b),
        (exp(log(a**2) / 2), a),
        (sqrt(a * b) * absolute(a), sqrt(a * b) * a),
        (sign(a) ** 2, one),
        (sign(a ** (n + 1)) ** 2, one),
        ((a**2) ** (n / 2), a**n),
        (largest(a, t.as_term(-300)) + least(a, t.as_term(300)), 2 * a),
        (absolute(x_k), x_k, positive(x)),
        (total(absolute(x_i)), total(x_i), positive(at("x", 1))),
        (
            absolute(at("x", N)) + over("i", 1, N.plus(-1), log(x_i)),
            at("x", N) + over("i", 1, N.plus(-1), log(x_i)),
        ),
        (absolute(a), a, positive(a - b)),
        (total(absolute(x_i)), absolute(total(x_i))),
        (sqrt(1 - sin(a) ** 2), cos(a)),
        (sqrt(3 - 2 * sqrt(t.as_term(2))), 1 - sqrt(t.as_term(2))),
        (product(absolute(x_i)), product(x_i)),
        (sign((n - 1) ** n), one),
        (product(t.Delta(i, k)) ** n, one),
    ],
    "ranges": [
        (over("i", 1, N.plus(-1), x_i), over("i", 2, N, x_i)),
        (D(total(x_i**2), x_k), 2 * x_k),
        (D(over("i", 1, N.plus(-1), x_i**2), x_k), 2 * x_k, k_in_n),
        (D(t.Entry(softmax, j), x_k), -t.Entry(softmax, j) * t.Entry(softmax, k), k_in_n, j_in_n),
        (total(over("j", 1, i.plus(-1), 1 / (count(i) - 1))), n),
        (total(over("j", i.plus(2), N, 1)), total(n - count(i) - 1)),
        (total(over("j", 1, i, at("C", i, j))), total(over("j", i, N, at("C", i, j)))),
        (over("i", N.plus(2), N, 1), -one),
        (over("i", 1, N, 1), n + 1, Range("N", Affine())),
        (total(count(i) ** 2), n * (n + 1) * (2 * n + 1) / 6 + (n - 1) * (n - 2) * (n - 3)),
        (total(a ** count(i)), (1 - a ** (n + 1)) / (1 - a)),
        (at("A", k, 1), at("A", 1, k), symmetric(A)),
    ],
    "capture": [
        (t.Let(a, x_i, total(a * x_i)), total(x_i**2)),
        (D(total(x_i**2), x_i), total(2 * x_i), Range("i", ONE, N)),
        (total(x_i * total(x_i)), n * total(x_i**2)),
        (total(x_i * y_i), total(x_i) * total(y_i) / n),
        (total(x_i / total(x_i)), n),
    ],
    "matrices": [
        (A * B, B * A),
        (T(A) * A, A * T(A)),
        (tr(A * B * T(A) * B * B), tr(A * B * B * T(A) * B)),
        (inv(A * B), inv(A) * inv(B)),
        (inv(A), T(inv(A))),
        (hat, I_N),
        (det(a * A), a * det(A)),
        (det(gram), det(X * T(X))),
        (det(a * I_M + gram), det(a * I_N + X * T(X))),
        (D(inv(A + a * B), a), -inv(A + a * B) * inv(A + a * B) * B),
        (D(T(w) * A * w, A), 2 * w * T(w) - t.Diagonal(w**2), symmetric(A)),
        (X * T(X), I_N, Condition(Property.ORTHOGONAL, X)),
        (A * B, B * A, symmetric(A), symmetric(B)),
    ],
    "equations": [
        (3 * (1 - p), 2 * p, equal(3 * p**2 * (1 - p) ** 2, 2 * p**3 * (1 - p))),
        (a, b, equal(a**2, b**2)),
        (w, v, equal(A * w, A * v)),
        (X * w, y, equal(gram * w, T(X) * y)),
        (x_k, 0, equal(total(x_i), 0), k_in_n),
        (x_j, 0, equal(x_k, 0), k_in_n, j_in_n),
        (total(x_i), 0, equal(x_k, 0), k_in_n),
        (D(a**2, a), 0, equal(a**2, 1)),
        (D(a - b, a), 0, equal(a, b)),
        (D(product(x_i), at("x", 1)), 0, equal(product(x_i), 0)),
        (D(det(A), A), 0, equal(det(A), 0)),
        (p, one, equal(p**n * (p - 1), 0)),
        (a + (n - 1) ** n, (n - 1) ** n, equal((n - 1) * a, 0)),
        (p, one, equal(p**a * (p - 1), 0)),
        (p ** (n - 1), 0, equal(p, 0)),
        (a ** (n - 1), b, equal(a**n, a * b)),
        (a, b, equal(sin(a), sin(b))),
    ],
}
