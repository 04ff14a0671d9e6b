"""The only place that may say that a claim is proved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from derivations.algebra import terms as t
from derivations.algebra.claims import Claim, Condition, Equation, Fact, Property
from derivations.algebra.kernel.attempting import attempt, taken_as_defined
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_families
from derivations.errors import OverBudgetError

__all__ = ["Proof", "prove", "prove_by_cancelling", "taken_as_defined"]

_MOST_FACTORS = 12


@dataclass(frozen=True)
class Proof:
    facts: tuple[Fact, ...] = ()
    """Those of the claim's facts that were used, then what its terms were taken to need for a value."""
    needs: tuple[Condition, ...] = ()
    """Those of `facts` that `prove_by_cancelling` added; with any, the claim as it stands is not proved."""


@lru_cache(maxsize=4096)
def prove(claim: Claim, quick: bool = False) -> Proof | None:
    """A proof that the sides are equal wherever the facts hold and both have a value.

    None says nothing about its truth. Raises `OverBudgetError` when the counted work passes its limit.
    A `quick` proof uses no equations and little work, which suits a claim that is expected to be false.
    """
    try:
        facts = attempt(claim, quick)
    except RecursionError:
        raise OverBudgetError("the step is nested too deeply to be proved") from None
    return None if facts is None else Proof(facts)


def prove_by_cancelling(claim: Claim) -> Proof | None:
    """A proof that may divide the posed equations by factors, which it then `needs` to be non-zero."""
    if proof := prove(claim):
        return proof
    sides = (
        side
        for fact in reversed(claim.facts)
        if isinstance(fact, Equation)
        for side in (fact.left, fact.right)
    )
    factors = dict.fromkeys(
        islice((factor for side in sides for factor in _factors(side)), 10 * _MOST_FACTORS)
    )
    needs = [
        Condition(Property.NON_ZERO, factor)
        for factor in islice(factors, _MOST_FACTORS)
        # To exclude the very solution that is claimed would prove it of nothing.
        if not prove(Claim(Equation(factor, t.zero()), (claim.equation,)))
    ]
    proof = prove(Claim(claim.equation, (*claim.facts, *needs))) if needs else None
    if proof is None:
        return None
    for need in needs[:]:
        fewer = [other for other in needs if other != need]
        if shorter := prove(Claim(claim.equation, (*claim.facts, *fewer))):
            proof, needs = shorter, fewer
    return Proof(tuple(dict.fromkeys([*proof.facts, *needs])), tuple(needs))


def _factors(term: Term, is_factor: bool = False) -> Iterator[Term]:
    """The scalars with a variable that are written as factors, outside any sum; the outermost first."""
    match term:
        case t.Multiply(parts):
            yield from (factor for part in parts for factor in _factors(part, is_factor=True))
        case t.Power(part, _) | t.Divide(part, _):
            yield from _factors(part, is_factor=True)
        case _:
            if is_factor and term.is_scalar and free_families(term):
                yield term
            for part in term.terms if isinstance(term, t.Add) else ():
                yield from _factors(part)
