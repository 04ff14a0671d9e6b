"""Entries of inverses, and determinants. A matrix is its entry at two bound indices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derivations.algebra.affine import ONE, Affine
from derivations.algebra.kernel.exponentials import product
from derivations.algebra.kernel.indicators import indicators, is_zero
from derivations.algebra.kernel.integers import limits
from derivations.algebra.kernel.polynomials import (
    UNIT,
    ZERO,
    Atom,
    Parts,
    Poly,
    Rational,
    added,
)
from derivations.algebra.kernel.quotients import (
    common_factors,
    primitive,
    product_of,
    raised,
    reciprocal,
    scaled,
)
from derivations.algebra.kernel.replacing import renamed_canonically, substitute
from derivations.algebra.kernel.sums import written_out
from derivations.algebra.kernel.workspace import number, remembered

_LARGEST_EXPLICIT = 4


class Square(NamedTuple):
    indices: tuple[str, ...]
    entry: Poly

    @property
    def size(self) -> Affine:
        return limits(self.indices[0])[1]

    def at(self, row: Affine, column: Affine) -> Poly:
        return substitute(self.entry, dict(zip(self.indices, (row, column), strict=True)))


class InverseEntry(Atom):
    """Labelled with whether the matrix is symmetric."""

    def places(self) -> tuple[int, ...]:
        return number("inverse"), number("inverse" if self.label else "inverse column")

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(inverse(Square(parts.bound, parts.arguments[0]), *parts.indices), exponent)

    def needs(self) -> tuple[Poly, ...]:
        return (determinant(Square(self.bound, self.argument)),)


class Det(Atom):
    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(determinant(Square(parts.bound, parts.arguments[0])), exponent)


class _Standard(NamedTuple):
    """A matrix as `scale` times `matrix` or its transpose."""

    scale: Poly
    matrix: Square
    transposed: bool
    symmetric: bool


@remembered
def _standard(square: Square) -> _Standard:
    entry, scale = square.entry, UNIT
    if not entry:
        return _Standard(ZERO, Square(square.indices, UNIT), False, True)
    if all(atom.free <= set(square.indices) and not atom.condition.constant for atom in indicators(entry)):
        entry, scale = _without_scalars(entry, square.indices)
    indices, (straight,) = renamed_canonically(square.indices, entry)
    _, (turned,) = renamed_canonically(square.indices[::-1], entry)
    chosen = min(straight, turned, key=lambda option: sorted(option.terms))
    content, chosen_entry = primitive(chosen)
    return _Standard(
        scale.times(content), Square(indices, chosen_entry), chosen != straight, straight == turned
    )


def _without_scalars(entry: Poly, indices: tuple[str, ...]) -> tuple[Poly, Poly]:
    """The entry and a scalar, such that the entry has no scalar denominator or common factor."""
    lowest: dict[Atom, Rational] = dict(common_factors(entry))
    for monomial in entry.terms:
        lowest.update((atom, e) for atom, e in monomial if e < min(0, lowest.get(atom, 0)))
    scalars = tuple(sorted(item for item in lowest.items() if item[0].free.isdisjoint(indices)))
    return scaled(entry, tuple((atom, -e) for atom, e in scalars)), product_of(scalars)


def _cells(square: Square) -> list[list[Poly]] | None:
    values = written_out(ONE, square.size)
    if values is None or len(values) > _LARGEST_EXPLICIT:
        return None
    return [[square.at(row, column) for column in values] for row in values]


def _expanded(cells: Sequence[Sequence[Poly]]) -> Poly:
    return added(cell * _cofactor(cells, 0, column) for column, cell in enumerate(cells[0]) if cell)


def _cofactor(cells: Sequence[Sequence[Poly]], row: int, column: int) -> Poly:
    minor = [[*line[:column], *line[column + 1 :]] for position, line in enumerate(cells) if position != row]
    return (_expanded(minor) if minor else UNIT).times((-1) ** (row + column))


def _diagonal(square: Square) -> Poly | None:
    """The entry at the first index twice, if all off the diagonal are zero."""
    row, column = map(Affine.of, square.indices)
    delta = is_zero(row.minus(column)).lone
    if delta and all((delta, 1) in monomial for monomial in square.entry.terms):
        return square.at(row, row)
    return None


def _inverted(square: Square) -> Square | None:
    """The matrix of which this one is the inverse, if it is written as one."""
    atom = square.entry.lone
    if isinstance(atom, InverseEntry) and atom.argument.free.difference(atom.bound).isdisjoint(
        square.indices
    ):
        for order in (1, -1):
            if atom.indices[::order] == tuple(map(Affine.of, square.indices)):
                return Square(atom.bound[::order], atom.argument)
    return None


@remembered
def inverse(square: Square, row: Affine, column: Affine) -> Poly:
    if cells := _cells(square):
        positions = range(len(cells))
        adjugate = added(
            where * _cofactor(cells, j, i)
            for i in positions
            for j in positions
            if (where := is_zero(row.plus(-i - 1)) * is_zero(column.plus(-j - 1)))
        )
        return adjugate * reciprocal(_expanded(cells))
    scale, matrix, transposed, symmetric = _standard(square)
    if transposed or (symmetric and column < row):
        row, column = column, row
    if (diagonal := _diagonal(matrix)) is not None:
        entry = is_zero(row.minus(column)) * reciprocal(substitute(diagonal, {matrix.indices[0]: row}))
    elif original := _inverted(matrix):
        entry = original.at(row, column)
    else:
        entry = (
            InverseEntry.of(matrix.entry, label=symmetric, indices=(row, column), bound=matrix.indices) ** 1
        )
    return entry * reciprocal(scale)


@remembered
def determinant(square: Square) -> Poly:
    if cells := _cells(square):
        return _expanded(cells)
    scale, matrix, _, _ = _standard(square)
    if (diagonal := _diagonal(matrix)) is not None:
        value = product(matrix.indices[0], diagonal)
    elif original := _inverted(matrix):
        value = reciprocal(determinant(original))
    else:
        value = Det.of(matrix.entry, bound=matrix.indices) ** 1
    return value * product(square.indices[0], scale)
