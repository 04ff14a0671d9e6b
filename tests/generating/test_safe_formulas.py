"""Rewriting and emitting, against mpmath at 2000 digits and against NumPy written by hand."""

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import cosh, erf, exp, log, sqrt, tanh

import derivations
from derivations.generating.code.signs import keeps_domain

t, u = sympy.symbols("t u")
LARGE, SMALL = (-800, -40, 0.3, 40, 800), (-1e-12, 1e-12, 0.3)


@pytest.mark.parametrize(
    ("loss", "points"),
    [
        (log(1 + exp(t)), LARGE),
        (log(2 * exp(t) + 3 * exp(-t)), LARGE),
        (-log(1 - 1 / (1 + exp(-t))), LARGE),
        (exp(t) / (1 + exp(t)), LARGE),
        (exp(t) / (1 + exp(t)) ** 2, LARGE),
        (log(cosh(t)), LARGE),
        (tanh(t), LARGE),
        (-log(exp(-(t**2)) / sqrt(2 * sympy.pi)), LARGE),
        (-log(1 + erf(t)), (-30, -5, 0.3)),
        (log(1 + t**2), SMALL),
        (exp(t) - 1, SMALL),
        (3 * sqrt(4 + t**2) - 6, SMALL),
        (tanh(sqrt(1 + t**2) - 1), SMALL),
        (log(t**2), (-2, 2)),
    ],
    ids=str,
)
def test_a_formula_keeps_its_digits_at_the_extremes(loss, points):
    module = derivations.derive(loss, wrt=t).lambdify()
    for order, function in enumerate((module.loss, module.gradient, module.hessian)):
        exact = sympy.lambdify(t, loss.diff(t, order), "mpmath")
        for point in points:
            with mpmath.workdps(2000), np.errstate(over="raise", invalid="raise", divide="raise"):
                # A second derivative may be the small difference of two terms near 1.
                slack = 1e-15 if order == 2 else 1e-300
                assert function(point) == pytest.approx(float(exact(mpmath.mpf(point))), rel=1e-9, abs=slack)


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [
        (log(t**2), 2 * log(t), False),
        (log(t * u), log(t) + log(u), False),
        (t + 1, (t**2 - 1) / (t - 1), False),
        (log(t * exp(u)), log(t) + u, True),
        (log(t**u), u * log(t), True),
        (log(1 / t), -log(t), True),
    ],
    ids=str,
)
def test_a_rewrite_may_not_narrow_the_domain(before, after, kept):
    assert keeps_domain(before, after) is kept


n, p = sympy.symbols("n p", integer=True, positive=True)
SHAPES = {"A": (n, p), "B": (p, n), "C": (n, n), "W": (p, p)}


@st.composite
def chains(draw):
    """A closed product of matrices and their transposes, with W in it."""
    chain, size = [("W", False)], p
    while size != p or len(chain) == 1 or (len(chain) < 4 and draw(st.booleans())):
        fitting = [
            (name, flip) for name, shape in SHAPES.items() for flip in (False, True) if shape[flip] == size
        ]
        name, flip = draw(st.sampled_from(fitting if len(chain) < 4 else [("A", False)]))
        chain.append((name, flip))
        size = SHAPES[name][not flip]
    return chain


@settings(max_examples=12, deadline=None, derandomize=True)
@given(chains())
def test_any_chain_of_matrices_is_emitted_with_its_axes_in_place(chain):
    rng = np.random.default_rng(0)
    values = {name: rng.normal(size=[{n: 3, p: 2}[size] for size in SHAPES[name]]) for name, _ in chain}
    W = values.pop("W")

    def by_hand(W):
        return np.trace(
            np.linalg.multi_dot(
                [values.get(name, W).T if flip else values.get(name, W) for name, flip in chain]
            )
        )

    symbols = {name: sympy.MatrixSymbol(name, *shape) for name, shape in SHAPES.items()}
    loss = sympy.Trace(sympy.MatMul(*(symbols[name].T if flip else symbols[name] for name, flip in chain)))
    module = derivations.derive(loss, wrt=symbols["W"]).lambdify()
    steps = 1e-6 * np.eye(4).reshape(4, 2, 2)
    slopes = [(by_hand(W + h) - by_hand(W - h)) / 2e-6 for h in steps]
    bends = [
        (module.gradient(W + h, **values) - module.gradient(W - h, **values)).ravel() / 2e-6 for h in steps
    ]
    assert module.loss(W, **values) == pytest.approx(by_hand(W))
    assert module.gradient(W, **values).ravel() == pytest.approx(slopes, abs=1e-6)
    assert module.hessian(W, **values) == pytest.approx(np.array(bends), abs=1e-6)
