import subprocess
import sys
from functools import reduce

import pytest

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Condition, Property
from derivations.algebra.proving import Proof
from derivations.judging import verdicts
from derivations.judging.conditions import missing_condition
from derivations.judging.verdicts import judge
from derivations.results import Kind, Verdict
from tests.judging.symbols import (
    A,
    B,
    M,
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
    log,
    n,
    sigmoid,
    sqrt,
    squared_error,
    total,
    w,
    x_i,
    y,
    y_i,
)

P = Property
mean = total(x_i) / n
f = t.Unknown("f", (a,))


@pytest.fixture(autouse=True)
def _no_remembered_verdicts():
    judge.cache_clear()
    yield
    judge.cache_clear()


def test_a_proof_lists_what_it_rests_on():
    normal_equation = equal(t.Derivative(squared_error, w), 0)
    step = judge(claim(w, t.Inverse(T(X) * X) * T(X) * y, normal_equation, Condition(P.POSITIVE, a)))
    assert step.verdict is Verdict.PROVED
    assert len(step.assumptions) == 2
    assert "XᵀX is invertible" in step.assumptions


def test_what_is_plainly_defined_is_no_assumption():
    step = judge(claim(1 - 1 / (1 + exp(-a)), 1 / (1 + exp(a))))
    assert (step.verdict, step.assumptions) == (Verdict.PROVED, ())


def test_a_true_step_without_a_proof_is_tested(monkeypatch):
    monkeypatch.setattr(verdicts, "prove", lambda _: None)
    step = judge(claim(t.Derivative(cross_entropy, w), T(X) * (sigmoid(X * w) - y)))
    assert step.verdict is Verdict.TESTED
    assert "points" in step.message


def test_a_step_that_is_both_proved_and_refuted_is_an_internal_error(monkeypatch):
    monkeypatch.setattr(verdicts, "prove", lambda _, quick: Proof(()))
    step = judge(claim(a + a, a))
    assert (step.verdict, step.kind) == (Verdict.UNCHECKED, Kind.INTERNAL_ERROR)


def test_a_wrong_step_says_whether_it_is_false_or_does_not_follow():
    assert judge(claim(a + a, a)).kind is Kind.FALSE_STEP
    step = judge(claim(3 * a, 1 + 2 * c, equal(3 * a + 2 * c, 1)))
    assert (step.verdict, step.kind) == (Verdict.WRONG, Kind.DOES_NOT_FOLLOW)
    assert set(step.counterexample.values) == {"a", "c"}


@pytest.mark.parametrize(
    "empty",
    [
        claim(log(-exp(a)), log(-exp(a))),
        claim(1 / (a - a), 1 / (a - a)),
        claim(a**2 + 2, 1, equal(a**2, -1)),
    ],
)
def test_a_step_that_has_a_value_nowhere_is_unchecked(empty):
    assert judge(empty).verdict is Verdict.UNCHECKED


def test_an_unknown_function_can_be_proved_but_never_refuted():
    assert judge(claim(t.Derivative(f**2, a), 2 * f * t.Derivative(f, a))).verdict is Verdict.PROVED
    for unknowable in claim(t.Derivative(f, a), f), claim(a, 0, equal(f, b)):
        step = judge(unknowable)
        assert (step.verdict, step.kind) == (Verdict.UNCHECKED, Kind.UNDEFINED)


@pytest.mark.parametrize(
    "huge",
    [
        reduce(lambda tower, _: t.as_term(9) ** tower, range(6), t.as_term(9)),
        reduce(lambda tower, _: exp(tower), range(9), a**2 + 2),
        t.Sum("i", ONE, Affine(10**15), t.Count(i) ** 2),
        t.Trace(t.Identity(Affine(10**9))),
        t.call("factorial", t.as_term(10) ** 10**6),
        reduce(lambda term, _: term * term + 1, range(200), a),
        reduce(lambda term, _: t.Derivative(term, a), range(40), exp(a**2)),
        reduce(lambda term, _: term + 1, range(5000), a),
    ],
    ids=range(8),
)
def test_a_huge_step_ends_in_a_refutation_or_over_budget(huge):
    step = judge(claim(huge, -1))
    assert step.verdict is Verdict.WRONG or step.kind is Kind.OVER_BUDGET


@pytest.mark.parametrize(
    ("refuted", "condition"),
    [
        (claim(t.Derivative(T(w) * A * w, w), 2 * A * w), "A is symmetric"),
        (claim(t.Norm(X * w), t.Norm(w)), "X has orthonormal columns"),
        (claim(t.Inverse(T(X) * X) * T(X) * y, T(X) * y), "X has orthonormal columns"),
        (claim(t.Trace(A * A), t.Trace(A)), "A is idempotent"),
        (claim(w, 0, equal(A * w, 0)), "A is invertible"),
        (claim(b, c, equal(a * b, a * c)), "a is not zero"),
        (
            claim(3 * (1 - a), 2 * a, equal(3 * a**2 * (1 - a) ** 2, 2 * a**3 * (1 - a))),
            "a(1 − a) is not zero",
        ),
        (claim(sqrt(a**2), a), "a is positive"),
        (claim(a, sqrt(b), equal(a**2, b)), "a is positive"),
        (claim(total(x_i * (y_i - c)), total(x_i * y_i)), "x sums to zero"),
        (claim(total(x_i * log(c)), log(c)), "x sums to one"),
        (claim(total(y_i**2), total(y_i)), "yᵢ is in {0, 1} for every i"),
        (claim(total(y_i**2), n), "yᵢ is in {-1, 1} for every i"),
    ],
)
def test_the_missing_condition_is_named(refuted, condition):
    _, step = missing_condition(refuted)
    assert (step.verdict, step.condition) == (Verdict.CONDITIONAL, condition)
    assert step.counterexample == judge(refuted).counterexample


@pytest.mark.parametrize(
    "slip",
    [
        claim(A * B, B * A),
        claim(t.Inverse(A) * w, A * w),
        claim(t.Inverse(T(X) * X) * w, T(X) * X * w),
        claim(t.Inverse(A) * t.Inverse(A) * B, t.Inverse(A) * B),
        claim(a**2, a),
        claim(total(x_i**2), total(x_i)),
        claim(total(y_i**2), total(y_i), Condition(P.POSITIVE, y)),
        claim(total((x_i - mean) ** 2), total(x_i**2) + n * mean**2),
        claim(total(x_i) ** 2, total(x_i)),
        claim(sqrt(a**2), a, Condition(P.POSITIVE, -a)),
        claim(t.Trace(A), t.Count(M)),
    ],
)
def test_a_plain_slip_gets_no_excuse(slip):
    assert judge(slip).verdict is Verdict.WRONG
    assert missing_condition(slip) is None


def test_judging_imports_no_numpy():
    code = "import sys, derivations.judging.conditions; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
