"""What the kernel proves, what it must not, and what it says that a proof rests on."""

import pytest

from derivations.algebra import terms as t
from derivations.algebra.affine import Affine
from derivations.algebra.claims import Condition, Property, Range
from derivations.algebra.proving import Proof, prove, prove_by_cancelling, taken_as_defined
from derivations.errors import OverBudgetError
from tests.algebra.steps import (
    FALSE,
    TRUE,
    D,
    absolute,
    at,
    gram,
    inv,
    invertible,
    non_zero,
    over,
    positive,
    symmetric,
)
from tests.judging.symbols import (
    A,
    B,
    N,
    T,
    X,
    a,
    b,
    c,
    claim,
    equal,
    exp,
    log,
    n,
    p,
    sigmoid,
    total,
    w,
    x_i,
    y,
)


def cases(table):
    return [
        pytest.param(claim(*row), id=f"{topic} {number}")
        for topic, rows in table.items()
        for number, row in enumerate(rows)
    ]


@pytest.mark.parametrize("true", cases(TRUE))
def test_a_true_claim_is_proved(true):
    assert prove(true)


@pytest.mark.parametrize("false", cases(FALSE))
def test_a_false_claim_is_not(false):
    assert prove(false) is None


@pytest.mark.parametrize(
    ("step", "facts"),
    [
        (claim(1 - sigmoid(a), sigmoid(-a), positive(a)), ()),
        (claim(total(a) / n, a), ()),
        (claim(a * b / b, a), (non_zero(b),)),
        (claim(log(a**2), 2 * log(a)), (positive(a**2), positive(a))),
        (claim(exp(total(log(x_i))) - 1, -1 + exp(total(log(x_i)))), (positive(x_i, ("i",)),)),
        (claim(absolute(a) + b, a + b, positive(b), positive(a)), (positive(a),)),
        (claim(T(A * A), T(A) * T(A), symmetric(A)), ()),
        (claim(D(T(w) * A * w, w), 2 * A * w, symmetric(B), symmetric(A)), (symmetric(A),)),
        (claim(a, 2 * b, equal(c, a + 1), equal(a / 2, b), equal(p, b)), (equal(a / 2, b),)),
        (
            claim(w, inv(gram) * T(X) * y, equal(gram * w, T(X) * y)),
            (equal(gram * w, T(X) * y), invertible(gram)),
        ),
        (claim(over("i", 2, N, 1), n - 1), ()),
        (claim(over("i", 3, N, 1), n - 2), (Condition(Property.NON_NEGATIVE, t.Count(N.plus(-3))),)),
    ],
)
def test_a_proof_names_what_it_rests_on_and_no_more(step, facts):
    assert prove(step) == Proof(facts)


@pytest.mark.parametrize(
    "step",
    [
        claim(a, b, equal(a - a, 1)),
        claim(a, b, equal(exp(a), 0)),
        claim(absolute(a), b, positive(a), positive(-a)),
        claim(at("x", "k"), a, Range("k", Affine(3), Affine(2))),
        claim(1 / (a - a), b / (a - a)),
    ],
)
def test_nothing_is_proved_from_a_contradiction(step):
    assert prove(step) is None


def test_cancelling_a_factor_names_the_conditions_it_needs():
    step = claim(3 * (1 - p), 2 * p, equal(3 * p**2 * (1 - p) ** 2, 2 * p**3 * (1 - p)))
    assert set(prove_by_cancelling(step).needs) == {non_zero(p), non_zero(1 - p)}
    assert prove_by_cancelling(claim(a, 1, equal(a * (a - 1), 0))).needs == (non_zero(a),)
    assert prove_by_cancelling(claim(a, 2, equal(a * (a - 1), 0))) is None
    assert prove_by_cancelling(claim(a, b, equal(2 * a, 2 * b))).needs == ()


def test_what_is_taken_as_defined_needs_no_proof():
    assert taken_as_defined(claim(log(a) / b, c * sigmoid(a) / n)) == (positive(a), non_zero(b))


def test_a_quick_proof_uses_no_equation():
    assert prove(claim(a + b, b + a), quick=True)
    assert prove(claim(a, b, equal(a, b)), quick=True) is None


def tower(height):
    return t.as_term(9) ** tower(height - 1) if height else t.as_term(9)


@pytest.mark.parametrize(
    "huge",
    [
        t.Add(tuple(map(t.Variable, "abcdefgh"))) ** 400,
        tower(5),
        t.call("factorial", t.as_term(10**9)),
    ],
)
def test_work_is_limited(huge):
    with pytest.raises(OverBudgetError):
        prove(claim(huge, a))


def test_a_sum_of_many_terms_is_not_written_out():
    assert prove(claim(over("i", 1, 10**15, x_i), at("x", 1) + over("i", 2, 10**15, x_i)))
    assert prove(claim(over("i", 1, 10**15, x_i), a)) is None
