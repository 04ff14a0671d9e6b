"""Expectations, against plain NumPy on a random distribution with unequal probabilities."""

import random

import numpy as np
import pytest

from derivations import check, check_text

GENERATOR = np.random.default_rng(0)
WEIGHTS = GENERATOR.dirichlet(np.ones(7))
X, Y = GENERATOR.normal(1, 1, (2, 7))


def covariance(first, second):
    return np.cov(first, second, aweights=WEIGHTS, ddof=0)[0, 1]


VALUES = {
    "E[X^2]": WEIGHTS @ X**2,
    "E[Y^2]": WEIGHTS @ Y**2,
    "E[X]^2": (WEIGHTS @ X) ** 2,
    "E[XY]": WEIGHTS @ (X * Y),
    "E[X] E[Y]": (WEIGHTS @ X) * (WEIGHTS @ Y),
    "E[(X - Y)^2]": WEIGHTS @ (X - Y) ** 2,
    "E[X(X + Y)]": WEIGHTS @ (X * (X + Y)),
    r"\mathrm{Var}(X)": covariance(X, X),
    r"\mathrm{Var}(Y)": covariance(Y, Y),
    r"\mathrm{Var}(X + Y)": covariance(X + Y, X + Y),
    r"\mathrm{Cov}(X, Y)": covariance(X, Y),
    r"\mathrm{Cov}(X, X - Y)": covariance(X, X - Y),
}
IDENTITIES = [
    {r"\mathrm{Var}(X)": 1, "E[X^2]": -1, "E[X]^2": 1},
    {r"\mathrm{Cov}(X, Y)": 1, "E[XY]": -1, "E[X] E[Y]": 1},
    {"E[(X - Y)^2]": 1, "E[X^2]": -1, "E[XY]": 2, "E[Y^2]": -1},
    {"E[X(X + Y)]": 1, "E[X^2]": -1, "E[XY]": -1},
    {r"\mathrm{Var}(X + Y)": 1, r"\mathrm{Var}(X)": -1, r"\mathrm{Var}(Y)": -1, r"\mathrm{Cov}(X, Y)": -2},
    {r"\mathrm{Cov}(X, X - Y)": 1, r"\mathrm{Var}(X)": -1, r"\mathrm{Cov}(X, Y)": 1},
]


@pytest.mark.parametrize("seed", range(24))
def test_a_combination_of_moments_is_proved_to_vanish_exactly_when_it_does(seed):
    draw = random.Random(seed)
    terms = [term for identity in draw.sample(IDENTITIES, 2) for term in identity.items()]
    if seed % 2:
        terms[draw.randrange(len(terms))] = draw.choice(list(VALUES)), draw.choice([-1, 1, 2])
    vanishes = abs(sum(factor * VALUES[moment] for moment, factor in terms)) < 1e-12
    step = check(" ".join(f"{factor:+} {moment}" for moment, factor in terms), "0")
    assert (step.verdict == "proved") == bool(step) == vanishes


def test_stated_moments_are_used():
    report = check_text(
        r"Assume $E[y_i] = \mu$ and $\mathrm{Var}(y_i) = \sigma^2$."
        r"$$E[\bar y] = \mu$$ $$E[y_i^2] = \sigma^2 + \mu^2$$ $$E[y_i^2] = \sigma^2$$"
    )
    assert [step.verdict for step in report][2:] == ["proved", "proved", "unchecked"]


def test_least_squares_is_unbiased_and_the_step_says_what_is_not_random():
    *_, step = check_text(
        r"Let $y = X\beta + \varepsilon$ with $E[\varepsilon] = 0$, and $\hat\beta = (X^T X)^{-1} X^T y$."
        r"$$E[\hat\beta] = (X^T X)^{-1} X^T E[y] = \beta$$"
    )
    assert step.verdict == "proved"
    assert "X, β are not random" in step.assumptions


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("E[xy]", "xy"),
        ("E[x^2]", "x E[x]"),
        ("E[X | Y]", "E[X]"),
        ("E[ab]", "E[a] E[b]"),
        (r"E[\theta^2]", r"E[\theta]^2"),
    ],
)
def test_what_is_averaged_is_not_taken_for_a_constant(left, right):
    assert not check(left, right)
