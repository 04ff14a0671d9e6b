"""Try a claim with ever more means, so that a proof costs little and rests on no more than it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial

from derivations.algebra import terms as t
from derivations.algebra.claims import Claim, Condition, Equation, Fact, Property, Range
from derivations.algebra.kernel import premises
from derivations.algebra.kernel.deciding import Means, vanishes
from derivations.algebra.kernel.domain import Ground, Need, Scope, is_evident, needs
from derivations.algebra.kernel.integers import admissible, holds
from derivations.algebra.kernel.matrices import Det, InverseEntry
from derivations.algebra.kernel.polynomials import Poly, atoms_within
from derivations.algebra.kernel.premises import Premise
from derivations.algebra.kernel.relations import Relation
from derivations.algebra.kernel.solving import follows
from derivations.algebra.kernel.sums import LONGEST_WRITTEN_OUT
from derivations.algebra.kernel.workspace import (
    NO_SOURCES,
    NoNormalFormError,
    Sources,
    Workspace,
    current,
    working_in,
)
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_families, free_integers, subterms
from derivations.errors import OverBudgetError

_PLAIN_WORK = 12_000


def attempt(claim: Claim, quick: bool) -> tuple[Fact, ...] | None:
    """What a proof rests on, if one is found."""
    tried = partial(_Attempt, claim.equation.left - claim.equation.right, _relevant(claim))
    space = Workspace(limit=_PLAIN_WORK)
    try:
        if (found := tried(space, thorough=False).run()) is not None or quick:
            return found
    except OverBudgetError:
        if quick:
            raise
        # Most long steps are long for the definitions in them, which they merely carry along.
        space = Workspace(_PLAIN_WORK, limit=4 * _PLAIN_WORK, abbreviate=True)
        with suppress(OverBudgetError):
            if (found := tried(space, thorough=True).run()) is not None:
                return found
    space = Workspace(min(space.work, space.limit))
    if (found := tried(space, thorough=True).run()) is not None or not space.kept_literal:
        return found
    return tried(Workspace(space.work, unroll=LONGEST_WRITTEN_OUT), thorough=True).run()


def taken_as_defined(claim: Claim) -> tuple[Condition, ...]:
    """The conditions under which both sides have a value, as a proof would list them."""
    with working_in(Workspace()), suppress(NoNormalFormError, OverBudgetError):
        attempt = _Attempt(
            claim.equation.left - claim.equation.right, _relevant(claim), current(), thorough=False
        )
        attempt.mark_whole_numbers()
        return tuple(attempt.taken())
    return ()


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


class _Attempt:
    """A plain attempt uses signs and ranges alone. A thorough one also uses equations, and searches."""

    def __init__(self, difference: Term, facts: Sequence[Fact], space: Workspace, thorough: bool) -> None:
        self.difference, self.facts, self.space, self.thorough = difference, facts, space, thorough
        conditions = ((premises.stated(fact, facts), fact) for fact in facts if isinstance(fact, Condition))
        self.stated = [(need, fact) for need, fact in conditions if need]
        self.filled: list[Fact] = []

    def run(self) -> tuple[Fact, ...] | None:
        with working_in(self.space), suppress(NoNormalFormError):
            if self._proves():
                used = [fact for fact in (*self.facts, *self.filled) if fact in self.space.used]
                return tuple(dict.fromkeys([*used, *self.taken()]))
        return None

    def taken(self) -> list[Condition]:
        """What the claim's terms are taken to need, unless it is evident."""
        sizes = free_integers(self.difference) - {
            fact.symbol for fact in self.facts if isinstance(fact, Range)
        }
        return list(
            dict.fromkeys(need.condition() for need in self._own_needs if not is_evident(need, sizes))
        )

    def mark_whole_numbers(self) -> None:
        for need, fact in self.stated:
            if need.property in (Property.NATURAL, Property.BINARY):
                premises.mark(need._replace(property=Property.NATURAL), fact)

    def _proves(self) -> bool:
        premises.bound_integers(self.facts, self._free_integers())
        self.mark_whole_numbers()
        self._anchor_sizes()
        doubtful = self._doubtful_families()
        zeros = list(self._zeros(doubtful)) if self.thorough else []
        self.space.learn = partial(premises.learn_signs, self._premises(Ground.FORCED, Ground.ASSUMED))
        self.space.memo.clear()
        if self._holds(zeros):
            return True
        return self.thorough and self._fill_ranges() and self._holds(zeros)

    def _holds(self, zeros: Sequence[tuple[Term, Scope, Fact]]) -> bool:
        def lowered() -> tuple[list[Poly], list[Relation]]:
            entries = list(premises.entries(self.difference))
            self.space.used.update(*(entry.sources for entry in entries))
            goals = [entry.poly for entry in entries if entry.poly]
            return goals, [r for zero in zeros for r in premises.relations(*zero)] if goals else []

        goals, hypotheses = lowered()
        if self.space.stale:
            self.space.memo.clear()
            goals, hypotheses = lowered()
        if not self.thorough:
            return all(vanishes(goal, Means()) for goal in goals)
        inverses = self._inverses() if goals else {}
        return all(follows(goal, hypotheses, inverses) for goal in goals)

    def _free_integers(self) -> frozenset[str]:
        free = set(free_integers(self.difference))
        for fact in self.facts:
            every = fact.every if isinstance(fact, Condition) else ()
            free.update(name for term in _terms(fact) for name in free_integers(term) if name not in every)
        ranges = [fact for fact in self.facts if isinstance(fact, Range)]
        for _ in ranges:
            ends = [end for fact in ranges if fact.symbol in free for end in (fact.lower, fact.upper) if end]
            free.update(name for end in ends for name in end.symbols)
        return frozenset(free)

    def _anchor_sizes(self) -> None:
        """Sums are made to end at the size of an inverse, or else of the smallest matrix about as large."""
        parts = list(subterms(self.difference, *(term for fact in self.facts for term in _terms(fact))))
        inverses = [part.shape.rows for part in parts if isinstance(part, t.Inverse)]
        for size in [*inverses, *sorted({size for part in parts for size in part.shape})]:
            if size.coefficients:
                self.space.anchors.setdefault(size.coefficients, size.constant)

    @cached_property
    def _own_needs(self) -> list[Need]:
        return [need for need in needs(self.difference) if need.ground in (Ground.FORCED, Ground.ASSUMED)]

    def _premises(self, *grounds: Ground) -> list[Premise]:
        found = [(need, frozenset({fact})) for need, fact in self.stated]
        own = [(need, NO_SOURCES) for need in self._own_needs if need.ground in grounds]
        # An equation that holds has a value.
        posed = [
            (need, frozenset({fact}))
            for fact in self.facts
            if self.thorough and isinstance(fact, Equation)
            for need in needs(fact.left - fact.right)
            if need.ground is Ground.FORCED and need not in self._own_needs
        ]
        return [*found, *own, *posed]

    def _doubtful_families(self) -> set[tuple[str, int]]:
        """Those of the terms that the rules take not to be zero, though nothing says so.

        What holds wherever such a term is not zero holds where it is too, by continuity,
        unless an equation pins its families down or a sign function jumps there.
        """
        equations = [
            fact.left - fact.right for fact in self.facts if self.thorough and isinstance(fact, Equation)
        ]
        assumed = [
            n for term in [self.difference, *equations] for n in needs(term) if n.ground is Ground.ASSUMED
        ]
        jumps = assumed and any(
            isinstance(p, t.Apply) and p.function == "sign" for p in subterms(self.difference)
        )
        if not assumed or not (self.thorough or jumps):
            return set()
        self.space.learn = partial(premises.learn_signs, self._premises(Ground.FORCED))
        doubtful = {f for need in assumed if not premises.is_known(need) for f in free_families(need.subject)}
        self.space.known, self.space.atoms, self.space.memo = [], {}, {}
        if doubtful and jumps:
            raise NoNormalFormError("a sign may jump where a base is zero")
        return doubtful

    def _zeros(self, doubtful: set[tuple[str, int]]) -> Iterator[tuple[Term, Scope, Fact]]:
        """The terms that the facts make zero, but for those that marks on their families take care of."""
        symmetric = (Property.SYMMETRIC, Property.POSITIVE_DEFINITE)
        for need, source in self.stated:
            usable = need.property in symmetric or doubtful.isdisjoint(free_families(need.subject))
            if usable and not premises.mark(need, source) and (zero := premises.as_zero(need)):
                yield zero, need.scope, source
        for fact in self.facts:
            match fact:
                case Equation(t.Transpose(a), b) | Equation(a, t.Transpose(b)) if a == b:
                    if not premises.mark(Need(Property.SYMMETRIC, a), fact):
                        yield fact.left - fact.right, (), fact
                case Equation(left, right) if doubtful.isdisjoint(free_families(left - right)):
                    yield left - right, (), fact

    def _inverses(self) -> dict[InverseEntry, Sources]:
        """An entry of each inverse that exists whatever the indices are."""
        invertible = (Property.INVERTIBLE, Property.POSITIVE_DEFINITE)
        found = {
            (atom.bound, atom.argument): (atom, used)
            for need, sources in self._premises(Ground.FORCED, Ground.ASSUMED)
            if need.property in invertible
            and len(set(need.subject.shape)) == 1
            and not need.subject.is_scalar
            for entry, indices, used in premises.entries(t.Inverse(need.subject), need.scope, sources)
            for atom in atoms_within(entry)
            if isinstance(atom, InverseEntry) and admissible(indices[: len(need.scope)], {})
            if self.space.limits.keys().isdisjoint(Det.of(atom.argument, bound=atom.bound).free)
        }
        return dict(found.values())

    def _fill_ranges(self) -> bool:
        """Take each range between free limits not to be empty. False if that is nothing new."""
        for need in needs(self.difference):
            if (
                need.ground is Ground.FILLED
                and isinstance(need.subject, t.Count)
                and not need.condition().every
            ):
                gap = need.subject.value
                if not holds(gap) and not holds(gap.times(-1).plus(-1)):
                    self.filled.append(need.condition())
                    premises.constrain([gap], need.condition())
        return bool(self.filled)
