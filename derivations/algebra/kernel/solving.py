"""Use posed equations: solve them for an atom and substitute, or else search for a combination."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, product
from typing import NamedTuple

from derivations.algebra.kernel.deciding import Means, vanishes
from derivations.algebra.kernel.exponentials import Abs
from derivations.algebra.kernel.integers import reach
from derivations.algebra.kernel.matrices import InverseEntry
from derivations.algebra.kernel.polynomials import Poly, atoms_within
from derivations.algebra.kernel.relations import (
    Relation,
    Solution,
    cleared_of,
    essential,
    inverted,
    of_inverse,
    of_signs,
    solutions,
)
from derivations.algebra.kernel.searching import EXTEND, SHORTEN, length, shortened, touches
from derivations.algebra.kernel.signs import knowledge
from derivations.algebra.kernel.variables import Element
from derivations.algebra.kernel.workspace import NO_SOURCES, NoValueError, Sources, apart, current

_QUICK = Means(moves=(SHORTEN,), work=15_000)
_WIDE_WORK = 25_000
_MOST_SOLUTIONS = _MOST_MULTIPLIERS = 3
_Inverses = Mapping[InverseEntry, Sources]


class _Trial(NamedTuple):
    """A goal, the relations that are left for it, and the facts that went into it."""

    goal: Poly
    relations: tuple[Relation, ...]
    sources: Sources = NO_SOURCES


def follows(goal: Poly, hypotheses: Sequence[Relation], inverses: _Inverses) -> bool:
    """`inverses` are entries of those that exist for all values of the goal's indices."""
    if any(_succeeds(trial, Means()) for trial in _substituted(goal, hypotheses)):
        return True
    relations = tuple(relation for relation in map(essential, hypotheses) if relation.poly)
    first = _Trial(goal, tuple(dict.fromkeys([*(_without(inverses, r) for r in relations), *relations])))
    trials = [first]
    with suppress(NoValueError):
        if (last := _eliminated(goal, relations)).goal != goal:
            trials.append(last)
            if _succeeds(last, Means()):
                return True
    identities = {atom: [r._replace(sources=inverses[atom]) for r in of_inverse(atom)] for atom in inverses}
    sums = [atom for atom in inverses if len(atom.argument) > 1]
    # An identity can be put in at many places, so the inverse of each sum first gets a search of its own.
    searches = [
        (chain(trials, _cleared(first, {atom: inverses[atom] for atom in sums})), _QUICK),
        *((trials, Means(tuple(identities[atom]), (SHORTEN, EXTEND), _WIDE_WORK)) for atom in sums),
        (chain(trials, _scaled(first)), Means(tuple(chain(*identities.values())), work=_WIDE_WORK)),
    ]
    return any(_succeeds(trial, means) for candidates, means in searches for trial in candidates)


def _succeeds(trial: _Trial, means: Means) -> bool:
    if means.work:
        absolute = of_signs() if Abs in map(type, atoms_within(trial.goal)) else ()
        means = replace(means, relations=(*trial.relations, *absolute, *means.relations))
    with apart() as used:
        success = vanishes(trial.goal, means)
    if success:
        current().used |= used | trial.sources
    return success


def _cleared(trial: _Trial, inverses: _Inverses) -> Iterator[_Trial]:
    """The goal times each of these matrices."""
    for atom, sources in inverses.items():
        for index in sorted(trial.goal.free & current().limits.keys()):
            yield from (
                _Trial(poly, trial.relations, sources) for poly in cleared_of(atom, trial.goal, index)
            )


def _without(inverses: _Inverses, relation: Relation) -> Relation:
    """Times each matrix whose inverse stands at one of its ends."""
    independent = not any(name in relation.indices for i in relation.indices for name in reach([i]) - {i})
    for index, (atom, sources) in product(relation.indices if independent else (), inverses.items()):
        if touches(relation.poly, atom, index):
            options = (shortened(poly, ()) for poly in cleared_of(atom, relation.poly, index))
            if poly := next((p for p in options if length(p) <= length(relation.poly)), None):
                relation = Relation(poly, relation.indices, relation.sources | sources)
    return relation


def _scaled(trial: _Trial) -> Iterator[_Trial]:
    """The goal times sums that are known not to be zero."""
    known = (k for k in (knowledge() if trial.relations else ()) if len(k.poly) > 1 and not k.indices)
    for factor in islice((k for k in known if 0 not in k.signs), _MOST_MULTIPLIERS):
        yield _Trial(trial.goal * factor.poly, trial.relations, factor.sources)


def _substituted(goal: Poly, hypotheses: Sequence[Relation]) -> Iterator[_Trial]:
    """The goal as it is, then with each equation alone, the latest first, so that a proof rests on few."""
    yield _Trial(goal, ())
    for relation in map(essential, reversed(hypotheses)):
        for solution in _ranked(relation, goal)[:_MOST_SOLUTIONS]:
            with suppress(NoValueError):
                yield _Trial(solution.put_into(goal), (), solution.relation.sources)


def _ranked(relation: Relation, goal: Poly) -> list[Solution]:
    """The solutions for atoms of the goal, plain unknowns and short values first."""
    found = list(solutions(relation))
    for undone in filter(None, map(inverted, found[:])):
        found += solutions(essential(undone))
    present = set(atoms_within(goal))
    labels = {atom.label for atom in present if isinstance(atom, Element)}

    def rank(solution: Solution) -> tuple[bool, bool, bool, int]:
        plain = isinstance(solution.atom, Element)
        absent = solution.atom.label not in labels if plain else solution.atom not in present
        return absent, not plain, solution.exponent != 1, len(solution.value)

    return sorted((s for s in found if isinstance(s.atom, Element) or not relation.indices), key=rank)


def _eliminated(goal: Poly, hypotheses: Sequence[Relation]) -> _Trial:
    pending, sources = list(hypotheses), NO_SOURCES
    unsolved: list[Relation] = []
    while pending:
        relation = pending.pop()
        best = [s for s in _ranked(relation, goal)[:1] if isinstance(s.atom, Element) and s.exponent == 1]
        if not best:
            unsolved.append(relation)
            continue
        if (image := best[0].put_into(goal)) != goal:
            goal, sources = image, sources | best[0].relation.sources
        others = (_put_into(other, best[0]) for other in [*pending, *unsolved])
        pending, unsolved = [other for other in others if other.poly], []
    return _Trial(goal, tuple(unsolved), sources)


def _put_into(relation: Relation, solution: Solution) -> Relation:
    image = solution.put_into(relation.poly)
    if image == relation.poly:
        return relation
    return essential(Relation(image, relation.indices, relation.sources | solution.relation.sources))
