import random
from fractions import Fraction

import pytest

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Claim, Condition, Distinct, Equation, Property, Range
from derivations.algebra.printing import describe, latex, plain
from derivations.judging.verdicts import judge
from derivations.meaning.losses import loss_from_latex

N, M, i, j = map(Affine.of, "NMij")
X, w, y = t.Variable("X", (), (N, M)), t.Variable("w", (), (M,)), t.Variable("y", (), (N,))
a, b, x_i, row = t.Variable("a"), t.Variable("b"), t.Variable("x", (i,)), t.Variable("X", (i,), (M,))
total = t.Sum("i", ONE, N, x_i)

CASES = [
    (
        t.Transpose(X) * (t.call("sigmoid", X * w) - y),
        "Xᵀ(σ(Xw) − y)",
        r"X^\top (\operatorname{sigmoid}(X w) - y)",
    ),
    (t.Sum("i", ONE, N, (x_i - t.Variable("x̄")) ** 2), "Σᵢ (xᵢ − x̄)²", r"\sum_{i=1}^{N} (x_i - \bar{x})^2"),
    (a - (b - 1), "a − (b − 1)", "a - (b - 1)"),
    (a - -b, "a − (−b)", "a - (-b)"),
    ((-a) ** 2, "(−a)²", "(-a)^2"),
    (-2 * a * 3, "−2a·3", r"-2 a \cdot 3"),
    (a / (2 * b), "a/(2b)", r"\frac{a}{2 b}"),
    (t.as_term(Fraction(1, 2)) * a, "(1/2)a", r"\frac{1}{2} a"),
    (t.as_term(Fraction(101, 100)), "1.01", "1.01"),
    (total * a, "(Σᵢ xᵢ)a", r"\left(\sum_{i=1}^{N} x_i\right) a"),
    (total + x_i, "(Σᵢ xᵢ) + xᵢ", r"\left(\sum_{i=1}^{N} x_i\right) + x_i"),
    (X * (t.Transpose(w) * w), "X(wᵀw)", r"X (w^\top w)"),
    (t.Inverse(t.Transpose(X) * X), "(XᵀX)⁻¹", r"(X^\top X)^{-1}"),
    (t.Variable("β̂", (i, j.plus(1))), "β̂ᵢ,ⱼ₊₁", r"\hat{\beta}_{i, j + 1}"),
    (t.Variable("X", (i, j)) * t.Variable("RSS"), "Xᵢⱼ RSS", r"X_{ij} \mathrm{RSS}"),
    (t.Variable("λ") * t.Variable("w0"), "λw0", r"\lambda w_{0}"),
]


@pytest.mark.parametrize(("term", "unicode", "tex"), CASES)
def test_brackets_stand_only_where_they_are_needed(term, unicode, tex):
    assert (plain(term), latex(term)) == (unicode, tex)


def test_the_authors_spellings_are_kept():
    spellings = {"X[1]": r"\mathbf{x}^{(#)}", "w": r"\theta", "sigmoid": "g"}
    assert latex(t.call("sigmoid", t.Transpose(row) * w), spellings) == r"g((\mathbf{x}^{(i)})^\top \theta)"


def test_facts_read_as_sentences():
    assert describe(Condition(Property.POSITIVE, x_i, ("i",))) == "xᵢ is positive for every i"
    assert describe(Range("i", ONE, N.minus(1))) == "1 ≤ i ≤ N − 1"
    assert describe(Distinct(i, j)) == "i ≠ j"


def random_scalar(rng, depth):
    if not depth:
        return rng.choice(
            [a, b, t.as_term(-2), t.as_term(Fraction(3, 4)), t.Transpose(w) * w, t.Norm(X * w - y)]
        )
    left, right = random_scalar(rng, depth - 1), random_scalar(rng, rng.randrange(depth))
    entry = t.Variable("y", (i,))
    forms = [
        left + right,
        left - right,
        left * right,
        left / (1 + right**2),
        -left,
        left**2,
        t.call("exp", left),
    ]
    return rng.choice([*forms, t.Sum("i", ONE, N, entry * left), t.Transpose(y) * (left * y)])


@pytest.mark.parametrize("seed", range(30))
def test_latex_is_read_back_with_the_same_meaning(seed):
    term = a + random_scalar(random.Random(seed), 3)
    shapes = [
        r"X \in \mathbb{R}^{N \times M}",
        r"w \in \mathbb{R}^M",
        r"y \in \mathbb{R}^N",
        r"a, b \in \mathbb{R}",
    ]
    read = loss_from_latex(latex(term), ["a"], shapes).term
    assert judge(Claim(Equation(read, term)))
