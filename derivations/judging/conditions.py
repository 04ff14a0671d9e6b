"""The one customary condition under which a refuted claim holds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import chain, pairwise
from operator import mul

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Claim, Condition, Equation, Property, Range
from derivations.algebra.printing import describe
from derivations.algebra.proving import prove_by_cancelling
from derivations.algebra.terms import Term, Variable
from derivations.algebra.walking import free_families, free_integers, subterms, unused_name
from derivations.errors import OverBudgetError
from derivations.judging import arithmetic as a
from derivations.judging import sampling
from derivations.judging.arithmetic import NoValueError
from derivations.judging.evaluating import Budget, Family
from derivations.judging.points import Point
from derivations.judging.refuting import first_plans, search, survives
from derivations.judging.verdicts import judge
from derivations.results import Kind, Step, Verdict

P = Property
_LABEL_LETTERS = "yYtT"
_MOST_VIEWS = 60


def missing_condition(claim: Claim) -> tuple[Condition, Step] | None:
    """The step is `conditional`, and keeps the counterexample that shows why the condition is needed."""
    for condition in chain(_cancelled(claim), plausible_conditions(claim)):
        if not (step := judge(Claim(claim.equation, (*claim.facts, condition)))):
            continue
        if (refuted := judge(claim)).verdict is not Verdict.WRONG:
            return None
        words = describe(condition)
        return condition, replace(
            refuted,
            verdict=Verdict.CONDITIONAL,
            kind=Kind.MISSING_CONDITION,
            message="this needs a condition that is not stated",
            assumptions=tuple(other for other in step.assumptions if other != words),
            condition=words,
        )
    return None


def plausible_conditions(claim: Claim) -> Iterator[Condition]:
    """Those under which it holds at a few points."""
    return (condition for condition in _candidates(claim) if _is_plausible(claim, condition))


def _cancelled(claim: Claim) -> Iterator[Condition]:
    """That the factor by which an equation was divided is not zero."""
    with suppress(OverBudgetError):
        if _posed(claim) and (proof := prove_by_cancelling(claim)) and proof.needs:
            yield Condition(P.NON_ZERO, reduce(mul, (need.subject for need in proof.needs)))


def _posed(claim: Claim) -> list[Equation]:
    return [fact for fact in sampling.relevant_facts(claim) if isinstance(fact, Equation)]


def _candidates(claim: Claim) -> list[Condition]:
    """The mildest conditions first."""
    posed = _posed(claim)
    parts = list(subterms(*(side for fact in (claim.equation, *posed) for side in sampling.terms_of(fact))))
    views = [part for part in parts if isinstance(part, Variable)][:_MOST_VIEWS]
    found = [c for view in views for c in _conditions_on(view, _lengths(view, parts, claim), parts)]
    order = [P.INVERTIBLE, P.NON_ZERO, P.SYMMETRIC, P.POSITIVE, P.CENTRED, P.SUMS_TO_ONE]
    order += [P.BINARY, P.SIGNS, P.ORTHOGONAL, P.IDEMPOTENT]
    by_family = {(c.property, free_families(c.subject)): c for c in reversed(found) if c not in claim.facts}
    wanted = [c for c in reversed(by_family.values()) if posed or c.property not in order[:2]]
    return sorted(wanted, key=lambda condition: order.index(condition.property))


def _lengths(view: Variable, parts: list[Term], claim: Claim) -> list[Affine | None]:
    """How far each of its subscripts runs from 1, where the claim says so."""
    ends = {f.symbol: f.upper for f in claim.facts if isinstance(f, Range) and f.lower == ONE}
    free = free_integers(claim.equation.left) | free_integers(claim.equation.right)
    for part in reversed(parts):
        if isinstance(part, t.Sum | t.Product) and part.lower == ONE and free >= set(part.upper.symbols):
            ends[part.index] = part.upper
    return [*(ends.get(index.symbol or "") for index in view.indices), *view.axes]


def _conditions_on(view: Variable, lengths: list[Affine | None], parts: list[Term]) -> Iterator[Condition]:
    taken = {name for part in parts for name in free_integers(part)} - {i.symbol for i in view.indices}
    names = tuple(unused_name(letter, taken) for letter in "ijklmn"[: len(lengths)])

    def spanning(axes: int, *properties: Property) -> Iterator[Condition]:
        """On the last `axes` subscripts, for every value of the others."""
        kept = len(lengths) - axes
        sizes = tuple(length for length in lengths[kept:] if length)
        if kept >= 0 and len(sizes) == axes:
            subject = Variable(view.name, tuple(map(Affine.of, names[:kept])), sizes)
            yield from (Condition(property_, subject, names[:kept]) for property_ in properties)

    is_matrix = len(view.axes) == 2 or (len(lengths) == 2 and not view.axes)
    if is_matrix and lengths[-1] == lengths[-2]:
        yield from spanning(2, P.INVERTIBLE, P.SYMMETRIC, P.IDEMPOTENT)
    if is_matrix:
        yield from spanning(2, P.ORTHOGONAL)
    if len(view.axes) < 2:
        yield from spanning(0, P.NON_ZERO, P.POSITIVE)
        yield from spanning(1, P.CENTRED, P.SUMS_TO_ONE)
        # A lone y is a label only in a likelihood; in a polynomial, {0, 1} would excuse any lost square.
        if view.name[0] in _LABEL_LETTERS and (lengths or (view.name == "y" and _has_likelihood(parts))):
            yield from spanning(0, P.BINARY, P.SIGNS)


def _has_likelihood(parts: list[Term]) -> bool:
    exponents = (part.exponent for part in parts if isinstance(part, t.Power))
    return any(isinstance(part, t.Apply) for part in parts) or any(map(free_families, exponents))


def _is_plausible(claim: Claim, condition: Condition) -> bool:
    repaired = Claim(claim.equation, (*claim.facts, condition))
    if not survives(repaired):
        return False
    if _posed(claim):
        right = claim.equation.right
        vanishes = Claim(Equation(right, t.zero(right.shape)), repaired.facts)
        return condition.property is not P.CENTRED or not (free_families(right) and survives(vanishes))
    found = search(repaired, first_plans, all_facts=True)
    try:
        return bool(found.agreeing) and not _is_absurd(found.sampler, found.agreeing[-1].point, condition)
    except OverBudgetError:
        return False


def _is_absurd(sampler: sampling.Sampler, point: Point, condition: Condition) -> bool:
    """Whether the condition leaves its variable no freedom, or reduces a part of the result to a constant.

    An author who knew that XᵀX is the identity, or that a mean is 0, would not have kept it on the right.
    """
    (family,) = free_families(condition.subject)
    others = list(_redrawn(sampler, point, family))
    if all(other.used == point.used for other in others):
        return True
    varied = _varied(point, family)
    return any(
        _is_constant(part, [point, *others]) and not _is_constant(part, [point, varied])
        for part in _parts(sampler.equation.right)
        if family in free_families(part) and point.integers.keys() >= free_integers(part)
    )


def _redrawn(sampler: sampling.Sampler, point: Point, family: Family) -> Iterator[Point]:
    for style in [sampling.generic, sampling.probability] * 4:
        kept = {key: value for key, value in point.drawn.items() if key[0] != family}
        with suppress(NoValueError):
            yield sampler.compare(replace(sampler.point(point.integers, {}, style), drawn=kept)).point


def _varied(point: Point, family: Family) -> Point:
    """The family's values, each moved a little, with no regard for its conditions."""
    moved = [(key, value) for key, value in point.used.items() if key[0] == family]
    values = {key: value + a.UNIT / (7 + rank) for rank, (key, value) in enumerate(moved)}
    return replace(point, used=point.used | values)


def _parts(term: Term) -> Iterator[Term]:
    """The subterms, the sum of each addend, and each product of two neighbouring factors."""
    for part in subterms(term):
        yield part
        if isinstance(part, t.Sum) and isinstance(part.body, t.Add):
            yield from (replace(part, body=addend) for addend in part.body.terms)
        for pair in pairwise(_factors(part)):
            with suppress(t.ShapeError):
                yield t.Multiply(pair)


def _factors(term: Term) -> list[Term]:
    return (
        [f for factor in term.factors for f in _factors(factor)] if isinstance(term, t.Multiply) else [term]
    )


def _is_constant(term: Term, points: list[Point]) -> bool:
    try:
        first, *others = [point.scope(Budget(20_000)).value(term, point.integers) for point in points]
    except NoValueError:
        return False
    return not any(a.is_nonzero(gap) for other in others for gap in a.entries(other - first))
