"""Polynomials that are known to be zero, and the ways to get more of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from derivations.algebra.affine import ONE, Affine
from derivations.algebra.kernel.exponentials import Abs, Exp, Log, exp, log, magnitude
from derivations.algebra.kernel.indicators import indicators, is_zero
from derivations.algebra.kernel.integers import Values, admissible, covering, free_index, limits, within
from derivations.algebra.kernel.matrices import InverseEntry, Square, inverse
from derivations.algebra.kernel.polynomials import (
    ZERO,
    Atom,
    Monomial,
    Poly,
    Rational,
    atoms_within,
    exact,
    multiplied,
)
from derivations.algebra.kernel.quotients import content_of, factored, numerator, raised, reciprocal
from derivations.algebra.kernel.replacing import rewrite, substitute
from derivations.algebra.kernel.signs import knowledge, non_zero
from derivations.algebra.kernel.sums import sum_over, summed
from derivations.algebra.kernel.variables import Element
from derivations.algebra.kernel.workspace import (
    NO_SOURCES,
    NoNormalFormError,
    Sources,
    apart,
    current,
    remembered,
    spend,
)


class Relation(NamedTuple):
    """`poly` is zero for every value of the indices."""

    poly: Poly
    indices: tuple[str, ...] = ()
    sources: Sources = NO_SOURCES


class Multiple(NamedTuple):
    """Of a relation at `values`: times `factor`, which has a value, over `divisor`, summed over `indices`."""

    values: Values
    factor: Poly
    divisor: Poly
    indices: Sequence[str]

    def of(self, relation: Relation) -> Poly:
        """Zero, however the parts were chosen."""
        complete = relation.poly.free.intersection(relation.indices) <= self.values.keys()
        if not (complete and admissible(relation.indices, self.values) and non_zero(self.divisor)):
            return ZERO
        return summed(
            self.indices, self.factor * reciprocal(self.divisor) * substitute(relation.poly, self.values)
        )


@remembered
def essential(relation: Relation) -> Relation:
    """Without denominators, repeated factors and factors that cannot be zero."""
    poly = numerator(relation.poly)
    with apart() as used:
        if poly and not indicators(poly):
            atoms = [atom for atom, _ in factored(poly).factors]
            bases = (atom.argument if isinstance(atom, Abs) else content_of(atom) for atom in atoms)
            poly = multiplied(base for base in bases if not non_zero(base))
    if poly.value:
        raise NoNormalFormError("the facts contradict each other")
    return Relation(poly, relation.indices, relation.sources | used)


def of_inverse(atom: InverseEntry) -> tuple[Relation, ...]:
    """A A⁻¹ = I and A⁻¹ A = I, wherever the atom has a value."""
    return _of_square(Square(atom.bound, atom.argument))


@remembered
def _of_square(square: Square) -> tuple[Relation, ...]:
    indices = free_index(ONE, square.size), free_index(ONE, square.size)
    i, j = map(Affine.of, indices)
    taken = square.entry.free.difference(square.indices)
    right = sum_over(ONE, square.size, taken, lambda k: square.at(i, k) * inverse(square, k, j))
    left = sum_over(ONE, square.size, taken, lambda k: square.at(k, i) * inverse(square, j, k))
    return tuple(Relation(poly - is_zero(i.minus(j)), indices) for poly in dict.fromkeys((right, left)))


def cleared_of(atom: InverseEntry, goal: Poly, index: str) -> Iterator[Poly]:
    """The goal times an invertible matrix or its transpose: zero at every index only if the goal is."""
    if limits(index) == limits(atom.bound[0]):
        for order in (1,) if atom.label else (1, -1):
            yield _times(Square(atom.bound[::order], atom.argument), goal, Affine.of(index))


def _times(square: Square, goal: Poly, row: Affine) -> Poly:
    """Where the goal holds the inverse itself, its product is the identity without being multiplied out."""
    rest, identities = goal, ZERO
    for column in (Affine.of(name) for name in sorted(goal.free - set(row.symbols))):
        atom = inverse(square, row, column).lone if within(column, ONE, square.size) else None
        if atom and (c := goal.terms.get(((atom, 1),))):
            rest, identities = rest - (atom**1).times(c), identities + is_zero(row.minus(column)).times(c)
    return identities + sum_over(
        ONE, square.size, (), lambda k: square.at(row, k) * substitute(rest, {row.symbols[0]: k})
    )


def of_signs() -> Iterator[Relation]:
    """|ab| = ab where only the sign of the product is known."""
    for known in knowledge():
        if -1 not in known.signs and (difference := numerator(magnitude(known.poly, 1) - known.poly)):
            yield Relation(difference, known.indices, known.sources)


class Solution(NamedTuple):
    """A power of an atom equals `value`, for every value of the relation's indices."""

    atom: Atom
    exponent: Rational
    value: Poly
    relation: Relation = Relation(ZERO)

    def put_into(self, poly: Poly) -> Poly:
        def rule(atom: Atom, exponent: Rational) -> Poly | None:
            values = self._matching(atom) if exponent % self.exponent == 0 else None
            return (
                None if values is None else raised(substitute(self.value, values), exponent // self.exponent)
            )

        return rewrite(poly, rule)

    def _matching(self, atom: Atom) -> Values | None:
        indices = self.relation.indices
        if not indices:
            return {} if atom is self.atom else None
        if not isinstance(atom, Element) or (atom.label, len(atom.indices)) != (
            self.atom.label,
            len(self.atom.indices),
        ):
            return None
        values = covering(self.atom.indices, indices, atom.indices)
        return (
            values if values is not None and self.value.free.isdisjoint(set(indices) - set(values)) else None
        )


def solutions(relation: Relation) -> Iterator[Solution]:
    """For each atom that occurs to just one power, with a coefficient that is not zero."""
    poly = relation.poly
    inner = set(atoms_within(*(argument for atom in poly.atoms for argument in atom.arguments)))
    for atom in [] if indicators(poly) else poly.atoms:
        exponents = {e for monomial in poly.terms for a, e in monomial if a is atom}
        if len(exponents) == 1 and atom not in inner and (exponent := min(exponents)) > 0:
            factor = atom, exponent
            slope = Poly({tuple(f for f in m if f != factor): c for m, c in poly if factor in m})
            if non_zero(slope):
                rest = Poly({m: c for m, c in poly if factor not in m})
                yield Solution(atom, exponent, -rest * reciprocal(slope), relation)


def inverted(solution: Solution) -> Relation | None:
    """The same equation with an exponential, logarithm or power undone."""
    atom, exponent, value, relation = solution
    if isinstance(atom, Exp):
        poly = atom.argument.times(exponent) - log(value)
    elif isinstance(atom, Log) and exponent == 1:
        poly = magnitude(atom.argument, 1) - exp(value)
    elif exponent != 1:
        root = 1 / Fraction(exponent)
        poly = magnitude(atom**exponent, root) - magnitude(value, root)
    else:
        return None
    return relation._replace(poly=poly)


class Span:
    """The rational combinations of some polynomials that are zero, in echelon form."""

    def __init__(self) -> None:
        self._columns: dict[Monomial, int] = {}
        self._rows: dict[int, tuple[dict[int, Rational], Sources]] = {}

    def add(self, zero: Poly, sources: Sources) -> None:
        row, sources = self._reduced(zero, sources)
        if row:
            self._rows[max(row)] = row, sources

    def __contains__(self, poly: Poly) -> bool:
        row, sources = self._reduced(poly, NO_SOURCES)
        if not row:
            current().used |= sources
        return not row

    def _reduced(self, poly: Poly, sources: Sources) -> tuple[dict[int, Rational], Sources]:
        row = {self._columns.setdefault(monomial, len(self._columns)): c for monomial, c in poly}
        while row and (pivot := max(row)) in self._rows:
            other, more = self._rows[pivot]
            spend(len(other))
            ratio, sources = exact(Fraction(row[pivot], other[pivot])), sources | more
            for column, c in other.items():
                if value := row.pop(column, 0) - ratio * c:
                    row[column] = value
        return row, sources
