"""The atoms without arguments: entries of families, sizes and indices as numbers, and π."""

from __future__ import annotations

from typing import NamedTuple

from derivations.algebra.affine import Affine
from derivations.algebra.claims import Fact, Property
from derivations.algebra.kernel.indicators import is_zero
from derivations.algebra.kernel.integers import covering
from derivations.algebra.kernel.polynomials import (
    IDEMPOTENT,
    POSITIVE,
    UNIT,
    Atom,
    Parts,
    Poly,
    Rational,
    Signs,
    added,
    constant,
)
from derivations.algebra.kernel.quotients import raised
from derivations.algebra.kernel.workspace import current, number, remembered

_SQUARES = {Property.BINARY: IDEMPOTENT, Property.SIGNS: UNIT}


class Mark(NamedTuple):
    """A property of the entries of a family at `subscripts`, for every value of `indices`."""

    property: Property
    subscripts: tuple[Affine, ...]
    indices: tuple[str, ...]
    source: Fact


class Element(Atom):
    def places(self) -> tuple[int, ...]:
        count = len(self.indices)
        marks = current().marks.get((self.label, count), ())
        last = count - 2 if any(mark.property is Property.SYMMETRIC for mark in marks) else count
        return tuple(number((self.label, count, min(position, last))) for position in range(count))

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(element(self.label, parts.indices), exponent)


@remembered
def element(name: str, subscripts: tuple[Affine, ...]) -> Poly:
    if (name, len(subscripts)) not in current().marks:
        return Element.of(label=name, indices=subscripts) ** 1
    front, pair = subscripts[:-2], subscripts[-2:]
    if len(set(pair)) == 2 and has(Property.DIAGONAL, name, subscripts):
        return is_zero(pair[0].minus(pair[1])) * element(name, (*front, pair[0], pair[0]))
    if pair > pair[::-1] and has(Property.SYMMETRIC, name, subscripts):
        subscripts = front + pair[::-1]
    square = next((value for kind, value in _SQUARES.items() if has(kind, name, subscripts)), None)
    return Element.of(label=name, indices=subscripts, power=None if square is None else (2, square)) ** 1


def has(wanted: Property, name: str, subscripts: tuple[Affine, ...]) -> bool:
    space = current()
    for mark in space.marks.get((name, len(subscripts)), ()):
        if mark.property is wanted and covering(mark.subscripts, mark.indices, subscripts) is not None:
            space.used.add(mark.source)
            return True
    return False


class Integer(Atom):
    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(integer(parts.indices[0]), exponent)

    def growth(self, index: str, exponent: Rational) -> Rational | None:
        return 0 if exponent > 0 else None


def integer(value: Affine) -> Poly:
    terms = ((Integer.of(indices=(Affine.of(name),)) ** 1).times(c) for name, c in value.coefficients)
    return added([constant(value.constant), *terms])


def as_affine(poly: Poly) -> Affine | None:
    total = Affine()
    for monomial, c in poly:
        if not isinstance(c, int) or any(not isinstance(atom, Integer) or e != 1 for atom, e in monomial):
            return None
        if len(monomial) > 1:
            return None
        total = total.plus(monomial[0][0].indices[0].times(c) if monomial else c)
    return total


def is_whole(atom: Atom) -> bool:
    if isinstance(atom, Element):
        return has(Property.NATURAL, atom.label, atom.indices)
    return isinstance(atom, Integer)


class CircleConstant(Atom):
    def signs(self) -> Signs:
        return POSITIVE


def pi() -> Poly:
    return CircleConstant.of() ** 1
