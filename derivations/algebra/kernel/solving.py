"""Use posed equations: solve them for an atom and substitute, or else search for a combination."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from derivations.algebra.kernel.deciding import Means, vanishes
from derivations.algebra.kernel.exponentials import Abs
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
from derivations.algebra.kernel.searching import SHORTEN
from derivations.algebra.kernel.variables import Element
from derivations.algebra.kernel.workspace import NO_SOURCES, NoValueError, Sources, apart, current

_SEARCHES = (SHORTEN, 15_000), (8, 25_000)
"""The dearest chain of moves, and the work, of a quick search and then of a wide one."""
_MOST_SOLUTIONS = 3


def follows(goal: Poly, hypotheses: Sequence[Relation], inverses: Mapping[InverseEntry, Sources]) -> bool:
    """`inverses` are entries of those that exist for all values of the goal's indices."""
    hypotheses = [relation for relation in map(essential, hypotheses) if relation.poly]
    trials: list[_Trial] = [(goal, hypotheses, NO_SOURCES)]
    last = trials[0]
    for last in _trials(goal, hypotheses):
        if _succeeds(last, Means()):
            return True
    trials += [last] if last[0] != goal else []
    identities = [r._replace(sources=sources) for atom, sources in inverses.items() for r in of_inverse(atom)]
    for cost, work in _SEARCHES:
        extra = _cleared(goal, hypotheses, inverses) if cost == SHORTEN else ()
        for trial in chain(trials, extra):
            absolute = list(of_signs()) if Abs in map(type, atoms_within(trial[0])) else []
            relations = (*trial[1], *absolute, *(() if cost == SHORTEN else identities))
            if _succeeds(trial, Means(relations, cost, work)):
                return True
    return False


def _succeeds(trial: _Trial, means: Means) -> bool:
    with apart() as used:
        success = vanishes(trial[0], means)
    if success:
        current().used |= used | trial[2]
    return success


def _cleared(
    goal: Poly, hypotheses: Sequence[Relation], inverses: Mapping[InverseEntry, Sources]
) -> Iterator[_Trial]:
    """The goal times each sum of matrices whose inverse it may hold."""
    for atom, sources in inverses.items():
        for index in sorted(goal.free & current().limits.keys()) if len(atom.argument) > 1 else ():
            for poly in cleared_of(atom, goal, index):
                yield poly, hypotheses, sources


_Trial = tuple[Poly, Sequence[Relation], Sources]
"""A goal, the relations that are left for it, and the facts that went into it."""


def _trials(goal: Poly, hypotheses: Sequence[Relation]) -> Iterator[_Trial]:
    """Each equation alone, the latest first, so that a proof rests on few; then all in turn."""
    for relation in reversed(hypotheses):
        for solution in _ranked(relation, goal)[:_MOST_SOLUTIONS]:
            with suppress(NoValueError):
                yield solution.put_into(goal), (), relation.sources
    with suppress(NoValueError):
        yield _eliminated(goal, hypotheses)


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
            goal, sources = image, sources | relation.sources
        others = (_put_into(other, best[0]) for other in [*pending, *unsolved])
        pending, unsolved = [other for other in others if other.poly], []
    return goal, unsolved, sources


def _put_into(relation: Relation, solution: Solution) -> Relation:
    image = solution.put_into(relation.poly)
    if image == relation.poly:
        return relation
    return essential(Relation(image, relation.indices, relation.sources | solution.relation.sources))
