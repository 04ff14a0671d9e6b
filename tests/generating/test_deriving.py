"""Derived formulas, evaluated by SymPy, against finite differences of the same loss in NumPy."""

import numpy as np
import pytest
import sympy as sp
from scipy import optimize

import derivations as d
from derivations.algebra.printing import describe
from derivations.generating import rules
from derivations.generating.chains import UnprovedError

N, M, i, j, k = sp.symbols("N M i j k", integer=True, positive=True)
a, b, c = sp.symbols("a b c")
s = sp.Symbol("s", positive=True)
X, w, y = sp.MatrixSymbol("X", N, M), sp.MatrixSymbol("w", M, 1), sp.MatrixSymbol("y", N, 1)
u, v, z, beta = map(sp.IndexedBase, ["u", "v", "z", "beta"])
ones, residual, rows = sp.OneMatrix(N, 1), y - X * w, (i, 1, N)

rng = np.random.default_rng(0)
DESIGN, RESPONSE, INPUT = rng.normal(size=(4, 2)), rng.normal(size=4), rng.normal(size=4)


def value(expr, point):
    """The expression at 4 rows and 2 columns, where `point` has the parameters' values."""
    arrays = {"X": DESIGN, "y": RESPONSE, "u": INPUT, "v": RESPONSE, "z": DESIGN, **point}
    expr = sp.sympify(expr).subs({N: 4, M: 2})
    expr = expr.replace(lambda e: isinstance(e, sp.Sum), lambda e: e.doit(deep=False))
    entries = {e: arrays[e.base.name][tuple(int(n) - 1 for n in e.indices)] for e in expr.atoms(sp.Indexed)}
    matrices = {m: sp.ImmutableMatrix(arrays[m.name]) for m in expr.atoms(sp.MatrixSymbol)}
    expr = expr.xreplace({old: sp.sympify(new) for old, new in (entries | matrices).items()}).doit()
    expr = sp.Matrix(expr) if expr.is_Matrix else sp.Matrix([expr])
    return np.array(expr.doit().evalf(), float)


def slopes(function, point, step=1e-4):
    moves = np.eye(len(point)) * step
    return np.array([(function(point + move) - function(point - move)) / (2 * step) for move in moves])


VECTOR_LOSSES = {
    "ridge": (
        residual.T * residual + 3 * w.T * w,
        lambda w: np.sum((RESPONSE - DESIGN @ w) ** 2) + 3 * w @ w,
    ),
    "logistic": (
        ones.T * d.softplus(X * w) - y.T * X * w,
        lambda w: np.sum(np.logaddexp(0, DESIGN @ w) - RESPONSE * (DESIGN @ w)),
    ),
    "log-cosh by entries": (
        sp.Sum(sp.log(sp.cosh(residual[i, 0])), (i, 0, N - 1)),
        lambda w: np.log(np.cosh(RESPONSE - DESIGN @ w)).sum(),
    ),
    "log of an inner product": (sp.log(w.T * w), lambda w: np.log(w @ w)),
}


@pytest.mark.parametrize("name", VECTOR_LOSSES)
def test_gradient_and_hessian_of_a_vector(name):
    loss, reference = VECTOR_LOSSES[name]
    derivation, point = d.derive(loss, wrt=w), np.array([0.4, -0.7])
    curvature = slopes(lambda p: slopes(reference, p), point)
    assert value(derivation.gradient, {"w": point}).ravel() == pytest.approx(
        slopes(reference, point), abs=1e-6
    )
    assert value(derivation.hessian, {"w": point}) == pytest.approx(curvature, abs=1e-5)
    assert all(line.step.verdict == "proved" and line.rule for line in derivation.steps)


def test_an_indexed_vector_gives_a_function_matrix_or_a_typical_entry():
    loss = sp.Sum(sp.exp(v[i] * sp.Sum(z[i, j] * beta[j], (j, 1, M))), rows)
    point = np.array([0.4, -0.7])
    expected = slopes(lambda p: np.exp(RESPONSE * (DESIGN @ p)).sum(), point)
    whole, typical = d.derive(loss, wrt=beta).gradient, d.derive(loss, wrt=beta[j]).gradient
    assert value(whole[1, 0], {"beta": point}).item() == pytest.approx(expected[1])
    assert value(typical.subs(j, 1), {"beta": point}).item() == pytest.approx(expected[0])


def test_blocks_of_a_hessian_are_found_by_symbol_or_by_name():
    shifted = residual - b * ones
    hessian = d.derive(shifted.T * shifted, wrt=[w, b]).hessian
    assert value(hessian[w, b], {}).ravel() == pytest.approx(2 * DESIGN.sum(axis=0))
    assert (hessian[w, b].shape, hessian["b", "w"].shape, hessian[b, b]) == ((M, 1), (1, M), 2 * N)


CLOSED_FORMS = {
    "line": (
        sp.Sum((v[i] - a * u[i] - b) ** 2, rows),
        [a, b],
        lambda p: np.sum((RESPONSE - p[0] * INPUT - p[1]) ** 2),
    ),
    "parabola": (
        sp.Sum((v[i] - a * u[i] ** 2 - b * u[i] - c) ** 2, rows),
        [a, b, c],
        lambda p: np.sum((RESPONSE - np.polyval(p, INPUT)) ** 2),
    ),
    "Gaussian": (
        N * sp.log(s) + sp.Sum((v[i] - a) ** 2, rows) / (2 * s**2),
        [a, s],
        lambda p: 4 * np.log(abs(p[1])) + np.sum((RESPONSE - p[0]) ** 2) / (2 * p[1] ** 2),
    ),
    "rate": (
        -sp.log(sp.Product(s * sp.exp(-s * v[i] ** 2), rows)),
        [s],
        lambda p: np.sum(p[0] * RESPONSE**2 - np.log(abs(p[0]))),
    ),
}


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_a_closed_form_is_where_an_optimiser_stops(name):
    loss, parameters, reference = CLOSED_FORMS[name]
    solution = d.derive(loss, wrt=parameters).solution
    found = [value(solution[p] if len(parameters) > 1 else solution, {}).item() for p in parameters]
    best = optimize.minimize(reference, np.ones(len(parameters)), method="Nelder-Mead", tol=1e-12)
    assert found == pytest.approx(best.x, abs=1e-6)


def test_least_squares_reads_as_in_a_textbook():
    derivation = d.derive(residual.T * residual, wrt=w)
    assert "XᵀXw = Xᵀy" in [describe(line.equation) for line in derivation.steps]
    assert derivation.solution == (X.T * X).I * X.T * y
    assert any("invertible" in assumption for assumption in derivation.assumptions)


def test_there_is_no_closed_form_for_a_logistic_loss():
    assert d.derive(VECTOR_LOSSES["logistic"][0], wrt=w).solution is None


@pytest.mark.parametrize(
    ("loss", "claim"),
    [
        (a**4 + sp.exp(a), "is convex, and"),
        (a**2 + 1 / (a - 1) ** 2, "is convex on any convex set"),
        (a**3, None),
        (a**2 + 3 * a * b + b**2, None),
        (-(a**2), None),
    ],
)
def test_convexity_is_claimed_only_where_it_holds(loss, claim):
    note = d.derive(loss, wrt=sorted(loss.free_symbols, key=str)).markdown()
    assert claim in note if claim else "convex" not in note.lower()


@pytest.mark.parametrize(
    ("loss", "wrt", "cause"),
    [
        (sp.Sum(abs(v[i] - a), rows), a, r"not smooth: \|"),
        (sp.Max(0, 1 - a * b), a, "not smooth: max"),
        (sp.sqrt((a - b) ** 2), a, "not smooth: √"),
        (sp.loggamma(a), a, "cannot be written"),
        (residual, w, "must be a scalar, but .* is N × 1"),
        (a**2, b, "b is not a variable of the loss, which has a"),
        (a**2, [a, a], "named twice"),
        (a**2, None, "name the parameters"),
        (beta[k] ** 2, beta, "the shape of beta is unclear"),
    ],
)
def test_refusals_name_the_cause(loss, wrt, cause):
    with pytest.raises(d.DerivationsError, match=cause):
        d.derive(loss, wrt=wrt)


def test_a_faulty_rule_cannot_hand_on_its_result(monkeypatch):
    sound = rules.differentiated
    monkeypatch.setattr(rules, "differentiated", lambda *arguments: 2 * sound(*arguments))
    with pytest.raises(UnprovedError, match="could not prove"):
        d.derive(sp.exp(a), wrt=a)
