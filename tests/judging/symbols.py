"""Terms that the tests of judging share."""

from functools import partial

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Claim, Equation

N, M, i, j, k = map(Affine.of, "NMijk")
n = t.Count(N)
a, b, c, p, s = map(t.Variable, "abcps")
X = t.Variable("X", (), (N, M))
A, B = (t.Variable(name, (), (M, M)) for name in "AB")
w, v = (t.Variable(name, (), (M,)) for name in "wv")
x, y = (t.Variable(name, (), (N,)) for name in "xy")
x_i, y_i, x_k = t.Variable("x", (i,)), t.Variable("y", (i,)), t.Variable("x", (k,))
row_i = t.Variable("X", (i,), (M,))

T = t.Transpose
total = partial(t.Sum, "i", ONE, N)
exp, log, sqrt, sigmoid = (partial(t.call, name) for name in ("exp", "log", "sqrt", "sigmoid"))
squared_error = T(y - X * w) * (y - X * w)
chance = sigmoid(T(row_i) * w)
cross_entropy = total(-y_i * log(chance) - (1 - y_i) * log(1 - chance))


def equal(left, right):
    left = t.as_term(left)
    return Equation(left, t.zero(left.shape) if right == 0 else t.as_term(right))


def claim(left, right, *facts):
    return Claim(equal(left, right), facts)
