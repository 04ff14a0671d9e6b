import runpy
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from sympy import Derivative, Eq, KroneckerDelta, Ne, Product, Sum, Trace

import derivations as d
from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Condition, Property, Range
from derivations.algebra.from_sympy import UnsupportedError, from_sympy
from derivations.algebra.sympy_claims import claim_from_sympy
from derivations.algebra.to_sympy import to_sympy
from derivations.judging.verdicts import judge

N, M, i, j, k = sp.symbols("N M i j k", integer=True)
a, b = sp.symbols("a b")
s = sp.Symbol("s", positive=True)
x, z = sp.IndexedBase("x"), sp.IndexedBase("z")
X, A = sp.MatrixSymbol("X", N, M), sp.MatrixSymbol("A", M, M)
u, y = sp.MatrixSymbol("u", M, 1), sp.MatrixSymbol("y", N, 1)
rows = (i, 1, N)
mean = Sum(x[j], (j, 1, N)) / N

TRUE = {
    "log of an inner product": (d.grad(sp.log(u.T * u), u), 2 * u / Trace(u.T * u), []),
    "entry of an inner product": (d.grad((u.T * u)[0, 0], u), 2 * u, []),
    "the sum's own index": (Derivative(Sum(x[i] ** 2, rows), x[i]), 2 * x[i], []),
    "centred squares": (Sum((x[i] - mean) ** 2, rows), Sum(x[i] ** 2, rows) - N * mean**2, []),
    "renamed index": (Sum(x[i], rows), Sum(x[j], (j, 1, N)), []),
    "entries count from 0": (Sum(y[i, 0] ** 2, (i, 0, N - 1)), y.T * y, []),
    "derivative by an entry": (d.grad(y.T * y, y[k, 0]), 2 * y[k, 0], []),
    "a row": (X[k, :] * u, (X * u)[k, 0], []),
    "an entry's delta": (Derivative(x[i], x[k]), KroneckerDelta(i, k), []),
    "distinct indices": (Derivative(x[i], x[k]), 0, [Ne(i, k)]),
    "Hadamard product": (sp.HadamardProduct(y, X * u), sp.DiagMatrix(y) * X * u, []),
    "trace": (d.grad(Trace(A * A), A), 2 * A.T, []),
    "inverse": (A.I * A * u + u, 2 * u, []),
    "determinant": (sp.Determinant(sp.Transpose(A)), sp.Determinant(A), []),
    "explicit matrices": (d.grad(sp.Matrix([a * b, a]), a), sp.Matrix([b, 1]), []),
    "second derivative": (Derivative(Sum((x[i] - a) ** 2, rows), (a, 2)), 2 * N, []),
    "product": (sp.log(Product(s * sp.exp(x[i]), rows)), N * sp.log(s) + Sum(x[i], rows), []),
    "a named condition": (d.grad(u.T * A * u, u), 2 * A * u, [d.symmetric(A)]),
    "a posed equation": (X.T * X * u, X.T * y, [d.equation(X.T * (X * u - y), 0)]),
    "an inequality": (sp.sqrt(a**2), a, [a > 0]),
    "every entry": (Sum(sp.Abs(x[i]), rows), Sum(x[i], rows), [x[i] > 0]),
    "an equation for every entry": (Sum(z[i], rows), 2 * Sum(x[i], rows), [Eq(z[i], 2 * x[i])]),
    "centred data": (Sum(x[i] + 1, rows), N, [d.centred(x)]),
    "labels": (Sum(x[i] ** 2, rows), N, [d.signs(x)]),
    "softplus": (d.grad(sp.OneMatrix(1, N) * d.softplus(X * u), u), X.T * d.sigmoid(X * u), []),
    "a float from Python's division": (1 / 3 * a, a / 3, []),
}
FALSE = {
    "entries do not count from 1": (Sum(y[i, 0] ** 2, (i, 1, N - 1)), y.T * y, []),
    "the last entry is not in the sum": (Derivative(Sum(x[i] ** 2, (i, 1, N - 1)), x[k]), 2 * x[k], []),
    "no condition": (d.grad(u.T * A * u, u), 2 * A * u, []),
    "a sign": (sp.sqrt(a**2), a, []),
    "one entry is not every entry": (Sum(sp.Abs(x[i]), rows) + x[k], Sum(x[i], rows) + x[k], [x[k] > 0]),
    "an integer may be negative": (sp.Abs(k), k, []),
    "an index may be 0": (KroneckerDelta(k, 0), 0, []),
    "an index may be negative": (KroneckerDelta(k, -1), 0, []),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    assert judge(claim_from_sympy(*TRUE[name])).verdict == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_refuted(name):
    assert judge(claim_from_sympy(*FALSE[name])).verdict == "wrong"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ((a, b, [Eq(X * u - y, 0)]), "derivations.equation"),
        ((a, b, [s > 0]), "holds True"),
        ((sp.exp(X * u), y), "derivations.exp"),
        ((X + X.T, X), "cannot add N × M and M × N"),
        ((Eq(a, b), 0), "the two sides apart"),
        ((a, "__import__('os')"), "expected a SymPy expression"),
        ((a + sp.Symbol("a", positive=True), a), "two different symbols are named a"),
        ((d.grad(Sum(x[i], rows), N), 0), "cannot differentiate by N"),
    ],
)
def test_spoilt_input_is_an_error_that_says_what_to_use(arguments, advice):
    with pytest.raises(d.DerivationsError, match=advice):
        claim_from_sympy(*arguments)


@pytest.mark.parametrize("expr", [sp.Integral(a, a), Sum(a**i, (i, 0, sp.oo)), sp.I * a, Sum(i, (i, 5, 2))])
def test_what_no_term_can_hold_is_unsupported(expr):
    with pytest.raises(UnsupportedError):
        from_sympy(expr)


def test_facts_come_from_relations_and_from_symbols():
    claim = claim_from_sympy(a, s, [sp.Symbol("N", integer=True, positive=True) > 2, a >= s])
    assert set(claim.facts) == {
        Range("N", Affine(3)),
        Condition(Property.NON_NEGATIVE, t.Variable("a") - t.Variable("s")),
        Condition(Property.POSITIVE, t.Variable("s")),
    }


def test_a_term_in_sympy_has_the_value_that_numpy_gives():
    n, m, row = Affine(3), Affine(2), Affine.of("i")
    matrix, weights = t.Variable("X", (), (n, m)), t.Variable("w", (), (m,))
    score = t.Transpose(t.Variable("X", (row,), (m,))) * weights
    term = t.Sum("i", ONE, n, t.call("softplus", score)) + t.Norm(t.call("sigmoid", matrix * weights))
    data, point = np.array([[1, 2], [-1, 3], [2, 0]]), np.array([[1], [-1]])
    values = {sp.MatrixSymbol("X", 3, 2): sp.Matrix(data), sp.MatrixSymbol("w", 2, 1): sp.Matrix(point)}
    expected = np.logaddexp(0, data @ point).sum() + np.linalg.norm(1 / (1 + np.exp(-data @ point)))
    assert float(to_sympy(term).doit().subs(values).doit()) == pytest.approx(expected)


def test_the_example_script_proves_its_five_results(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/check_script.py"))
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["proved"] * 5 + ["wrong"]
