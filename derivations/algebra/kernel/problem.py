"""A claim, read for what bears on its proof."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Claim, Condition, Equation, Fact, Property, Range
from derivations.algebra.kernel.domain import TAKEN, Ground, Need, is_evident, needs
from derivations.algebra.kernel.integers import UNBOUNDED
from derivations.algebra.kernel.workspace import NO_SOURCES, Sources
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_families, free_integers, subterms

Premise = tuple[Need, Sources]
_WHOLE = (Property.NATURAL, Property.BINARY)


class Problem:
    def __init__(self, claim: Claim) -> None:
        self.difference = claim.equation.left - claim.equation.right
        self.facts = _relevant(claim)
        self.ranges = [fact for fact in self.facts if isinstance(fact, Range)]
        self.equations = {fact: fact.left - fact.right for fact in self.facts if isinstance(fact, Equation)}
        conditions = ((self._scoped(fact), fact) for fact in self.facts if isinstance(fact, Condition))
        self.stated = [(need, fact) for need, fact in conditions if need]

    def _scoped(self, condition: Condition) -> Need | None:
        """With the range of each index for which it is stated. None unless those ranges nest simply."""
        ranges = [fact for fact in self.ranges if fact.symbol in condition.every]
        spans = dict.fromkeys(condition.every, (ONE, UNBOUNDED))
        spans.update((fact.symbol, (fact.lower, fact.upper or UNBOUNDED)) for fact in ranges)
        outer = {index: spans.keys() & {*low.symbols, *high.symbols} for index, (low, high) in spans.items()}
        if len({fact.symbol for fact in ranges}) < len(ranges) or any(
            outer[j] for i in outer for j in outer[i]
        ):
            return None
        scope = tuple((index, *spans[index]) for index in sorted(spans, key=lambda index: len(outer[index])))
        return Need(condition.property, condition.subject, scope=scope)

    @cached_property
    def free_integers(self) -> frozenset[str]:
        free = set(free_integers(self.difference))
        for fact in self.facts:
            every = fact.every if isinstance(fact, Condition) else ()
            free.update(name for term in _terms(fact) for name in free_integers(term) if name not in every)
        for _ in self.ranges:
            ends = [
                end for fact in self.ranges if fact.symbol in free for end in (fact.lower, fact.upper) if end
            ]
            free.update(name for end in ends for name in end.symbols)
        return frozenset(free)

    @cached_property
    def sizes(self) -> list[Affine]:
        """The symbolic sizes of its inverses, and then of all its matrices, smallest first."""
        parts = list(subterms(self.difference, *(term for fact in self.facts for term in _terms(fact))))
        inverses = [part.shape.rows for part in parts if isinstance(part, t.Inverse)]
        return [
            size
            for size in [*inverses, *sorted({s for part in parts for s in part.shape})]
            if size.coefficients
        ]

    def needs(self, term: Term, *grounds: Ground) -> list[Need]:
        whole = frozenset(
            need.subject.family
            for need, _ in self.stated
            if need.property in _WHOLE and isinstance(need.subject, t.Variable)
        )
        return [need for need in needs(term, whole) if need.ground in grounds]

    def premises(self, *grounds: Ground, posed: bool) -> list[Premise]:
        """The conditions stated, those that the claim needs, and those that posed equations need to hold."""
        found = {need: frozenset[Fact]({fact}) for need, fact in self.stated}
        found |= dict.fromkeys(self.needs(self.difference, *grounds), NO_SOURCES)
        for fact, zero in self.equations.items() if posed else ():
            for need in self.needs(zero, Ground.FORCED):
                found.setdefault(need, frozenset({fact}))
        return list(found.items())

    def taken(self, terms: Iterable[Term], grounds: Sequence[Ground] = TAKEN) -> Iterator[Condition]:
        """What the terms are taken to need, unless it is evident."""
        sizes = self.free_integers.difference(fact.symbol for fact in self.ranges)
        for term in terms:
            found = self.needs(term, *grounds)
            yield from (need.condition() for need in found if not is_evident(need, sizes))


def _terms(fact: Fact) -> list[Term]:
    if isinstance(fact, Equation):
        return [fact.left, fact.right]
    return [fact.subject] if isinstance(fact, Condition) else []


def _relevant(claim: Claim) -> list[Fact]:
    """Without the facts that no chain of shared families links to the claim."""
    families = {fact: {f for term in _terms(fact) for f in free_families(term)} for fact in claim.facts}
    linked, size = {f for term in _terms(claim.equation) for f in free_families(term)}, -1
    while size < len(linked):
        size = len(linked)
        linked = linked.union(*(own for own in families.values() if own & linked))
    return [fact for fact, own in families.items() if own <= linked]
