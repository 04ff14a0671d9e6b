"""Look for multiples of known relations that add up to a goal.

Nothing here has to be right for a proof to be: a `Multiple` is zero whatever it is asked for,
and `Span` does the adding. Starting from the goal's monomials, a term of a relation is matched against
part of a monomial, which suggests a multiple; its other terms are new monomials to match.
Cheap moves go first.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count
from math import ceil
from typing import NamedTuple

from derivations.algebra.affine import Affine
from derivations.algebra.kernel.indicators import IsZero
from derivations.algebra.kernel.integers import Values, bound_index, limits
from derivations.algebra.kernel.matrices import InverseEntry
from derivations.algebra.kernel.polynomials import UNIT, Atom, Monomial, Poly, Rational, atoms_within, single
from derivations.algebra.kernel.relations import Multiple, Relation, Span, of_inverse
from derivations.algebra.kernel.replacing import substitute
from derivations.algebra.kernel.signs import guesses, non_zero
from derivations.algebra.kernel.sums import opened
from derivations.algebra.kernel.variables import Element
from derivations.algebra.kernel.workspace import NoValueError, Sources, current, remembered, spend

SHORTEN, EXCHANGE, EXTEND, INSERT = MOVES = 0, 2, 3, 4
"""By what each costs: replace a relation's longest term, or any; put in I or 1 at an end, or anywhere."""
_DEAREST = 8


class _Flat(NamedTuple):
    """A monomial as one summand and the indices that it is summed over."""

    indices: tuple[str, ...]
    factors: Monomial

    @property
    def size(self) -> tuple[int, int]:
        """How many factors have subscripts, and how many there are."""
        degrees = [(atom, ceil(max(exponent, -exponent))) for atom, exponent in self.factors]
        indexed = sum(degree for atom, degree in degrees if atom.uses and not isinstance(atom, IsZero))
        return indexed, sum(degree for _, degree in degrees)


@remembered
def _flat(monomial: Monomial) -> _Flat:
    indices, body = opened(monomial)
    return _Flat(indices, next(iter(body.terms))) if len(body) == 1 else _Flat((), monomial)


def length(poly: Poly) -> int:
    """The number of factors with subscripts in all its terms."""
    return sum(_flat(monomial).size[0] for monomial in poly.terms)


def touches(poly: Poly, inverse: InverseEntry, index: str) -> bool:
    """Whether a term has an entry of the same inverse at this index."""
    atoms = (atom for monomial in poly.terms for atom, _ in _flat(monomial).factors)
    return any(atom.arguments == inverse.arguments and index in atom.free for atom in atoms)


def combines(goal: Poly, relations: Sequence[Relation], moves: Sequence[int]) -> bool:
    """Whether a combination is found by these kinds of move."""
    span, order = Span(), count()
    costs: dict[Monomial, int] = {}
    queue: list[tuple[int, int, int, Monomial]] = []
    seen: set[Poly] = set()

    def visit(poly: Poly, cost: int) -> None:
        for monomial in poly.terms:
            if cost < costs.get(monomial, _DEAREST + 1):
                costs[monomial] = cost
                for move in moves:
                    heappush(queue, (cost + move, next(order), move, monomial))

    visit(goal, 0)
    while queue and queue[0][0] <= _DEAREST:
        cost, _, move, monomial = heappop(queue)
        fresh = [(zero, s) for zero, s in _multiples(monomial, move, tuple(relations)) if zero not in seen]
        for zero, sources in fresh:
            seen.add(zero)
            span.add(zero, sources)
            visit(zero, cost)
        if fresh and goal in span:
            return True
    return False


def shortened(poly: Poly, relations: Sequence[Relation]) -> Poly:
    """Equal to the polynomial, with each term that a relation can replace by shorter ones replaced."""
    for monomial, c in poly:
        size = _flat(monomial).size
        for zero, sources in _multiples(monomial, SHORTEN, tuple(relations)):
            if monomial in zero.terms and all(_flat(m).size < size for m in zero.terms if m != monomial):
                current().used |= sources
                return shortened(poly - zero.times(Fraction(c) / zero.terms[monomial]), relations)
    return poly


@remembered
def _multiples(monomial: Monomial, move: int, given: tuple[Relation, ...]) -> list[tuple[Poly, Sources]]:
    target = _flat(monomial)
    inverses = (r for atom, _ in target.factors if isinstance(atom, InverseEntry) for r in of_inverse(atom))
    found: dict[Poly, Sources] = {}
    for relation in dict.fromkeys([*given, *inverses]):
        for multiple in _moves(relation, target, move):
            with suppress(NoValueError):
                found.setdefault(multiple.of(relation), relation.sources)
    return [item for item in found.items() if item[0]]


def _moves(relation: Relation, target: _Flat, move: int) -> Iterator[Multiple]:
    patterns = [_flat(monomial) for monomial in relation.poly.terms]
    longest = max(pattern.size for pattern in patterns)
    for pattern in patterns:
        spend(1)
        if _is_identity(pattern, relation):
            if move >= EXTEND:
                yield from _insertions(pattern, relation, target, at_ends=move == EXTEND)
        elif not pattern.factors:
            if move == EXTEND:
                yield Multiple({}, single(target.factors), UNIT, target.indices)
        elif move == EXCHANGE or (move == SHORTEN and pattern.size == longest):
            yield from _matches(pattern, relation, target, may_divide=move == EXCHANGE)


def _is_identity(pattern: _Flat, relation: Relation) -> bool:
    indexed = [atom for atom, _ in pattern.factors if not atom.free.isdisjoint(relation.indices)]
    return len(indexed) == 1 and isinstance(indexed[0], IsZero) and len(relation.indices) == 2


def _insertions(pattern: _Flat, relation: Relation, target: _Flat, at_ends: bool) -> Iterator[Multiple]:
    """Cut a chain of matrices at an index, to put a product that equals the identity in between."""
    span = limits(relation.indices[0])
    scalars = single(factor for factor in pattern.factors if not isinstance(factor[0], IsZero))
    present = {atom.argument for atom, _ in target.factors if isinstance(atom, InverseEntry)}
    own = [atom.argument for atom in atoms_within(relation.poly) if isinstance(atom, InverseEntry)]
    if pattern.indices or (own and own[-1] in present):
        return
    new = bound_index(*span, [*single(target.factors).free, *target.indices])
    links = [(a, e) for a, e in target.factors if e > 0 and isinstance(a, Element | InverseEntry)]
    # Of the factors at an index, the one with the fewest subscripts is cut off.
    cuts = {i.symbol: (a, e) for a, e in sorted(links, key=lambda f: -len(f[0].indices)) for i in a.indices}
    for old, (atom, exponent) in cuts.items():
        is_end = len(atom.indices) == 1 or old not in target.indices
        if old and current().limits.get(old) == span and is_end == at_ends:
            rest = single(factor for factor in target.factors if factor[0] is not atom)
            moved = rest * substitute(atom**exponent, {old: Affine.of(new)})
            for pair in ((old, new), (new, old)):
                values = dict(zip(relation.indices, map(Affine.of, pair), strict=True))
                yield Multiple(values, moved, scalars, (new, *target.indices))


def _matches(pattern: _Flat, relation: Relation, target: _Flat, may_divide: bool) -> Iterator[Multiple]:
    variables = {*relation.indices, *pattern.indices}
    available = dict(target.factors)
    wanted = [f for f in pattern.factors if not f[0].free.isdisjoint(variables) or _holds(available, *f)]
    missing = single(factor for factor in pattern.factors if factor not in wanted)
    if not wanted or (missing.value is None and not (may_divide and non_zero(missing))):
        return
    for values, rest in _embeddings(wanted, variables, {}, available):
        inner = [values[index].symbol if index in values else None for index in pattern.indices]
        outer = {index: values[index] for index in relation.indices if index in values}
        factor = single(sorted(rest.items()))
        outside = {*factor.free, *(name for value in outer.values() for name in value.symbols)}
        if len(set(inner)) == len(inner) and all(
            name in target.indices and name not in outside and limits(name) == limits(index)
            for name, index in zip(inner, pattern.indices, strict=True)
        ):
            yield Multiple(outer, factor, missing, [i for i in target.indices if i not in inner])


def _holds(available: dict[Atom, Rational], atom: Atom, exponent: Rational) -> bool:
    return available.get(atom, 0) * exponent >= exponent * exponent


def _embeddings(
    wanted: Sequence[tuple[Atom, Rational]],
    variables: set[str],
    values: Values,
    available: dict[Atom, Rational],
) -> Iterator[tuple[Values, dict[Atom, Rational]]]:
    """Values of the variables at which the wanted factors are among those available, and what is left."""
    if not wanted:
        yield values, available
        return
    chosen = max(
        wanted, key=lambda factor: (len(factor[0].free.intersection(values)), len(factor[0].arguments))
    )
    atom, exponent = chosen
    unknown = sorted(atom.free.intersection(variables).difference(values))
    for candidate in available:
        spend(1)
        if (
            type(candidate) is type(atom)
            and candidate.label == atom.label
            and _holds(available, candidate, exponent)
        ):
            for guess in guesses(unknown, atom, candidate):
                if _image(atom, exponent, {**values, **guess}) is candidate:
                    left = {**available, candidate: available[candidate] - exponent}
                    others = [factor for factor in wanted if factor is not chosen]
                    yield from _embeddings(
                        others, variables, {**values, **guess}, {a: e for a, e in left.items() if e}
                    )


def _image(atom: Atom, exponent: Rational, values: Values) -> Atom | None:
    try:
        images = substitute(atom**exponent, values).atoms
    except NoValueError:
        return None
    return images[0] if len(images) == 1 else None
