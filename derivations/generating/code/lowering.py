"""From a shaped term to one of its entries in index notation."""

from __future__ import annotations

from dataclasses import dataclass, field

import sympy
from sympy import Add, KroneckerDelta, Mul

from derivations.algebra import terms
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.functions import FUNCTIONS
from derivations.algebra.printing import plain
from derivations.algebra.terms import Term
from derivations.generating.code.functions import NUMPY, absolute
from derivations.generating.code.indexed import (
    Binder,
    Determinant,
    Expr,
    Index,
    InverseEntry,
    Total,
    free_indices,
    fresh_index,
)
from derivations.generating.code.vocabulary import Vocabulary
from derivations.generating.entries import entry

_BY_NAME = {function.__name__: function for function in NUMPY} | {"sqrt": sympy.sqrt}


class Product(Binder):
    """Of positive factors. Stabilising turns it into a sum of logarithms."""


def lower(term: Term, vocabulary: Vocabulary, *at: Expr) -> Expr:
    """The entry of `term` at a row and a column; those left out are 1."""
    scope = _Scope(vocabulary)
    match term:
        case terms.Entry(terms.Multiply((terms.Inverse() as inverse, right)), row) if (
            right.shape.columns == ONE
        ):
            # One unknown of a small system. Written out term by term, it would need the inverse itself.
            index = scope.fresh(right.shape.rows)
            weight = scope.whole_matrix_entry(inverse, scope.integer(row), index)
            return Total.whole(weight * scope.entry(right, index), index)
    return scope.entry(term, *at)


@dataclass(frozen=True)
class _Scope:
    vocabulary: Vocabulary
    indices: dict[str, Expr] = field(default_factory=dict)

    def entry(self, matrix: Term, *at: Expr) -> Expr:
        named = {f"#{len(self.indices) + axis}": value for axis, value in enumerate(at)}
        return _Scope(self.vocabulary, self.indices | named).scalar(entry(matrix, *map(Affine.of, named)))

    def scalar(self, term: Term) -> Expr:
        match term:
            case terms.Number(value):
                return sympy.Rational(value.numerator, value.denominator)
            case terms.Pi():
                return sympy.pi
            case terms.Count(value):
                return self.integer(value)
            case terms.Variable(_, indices):
                array = self.vocabulary.array(term)
                return array.at(*map(self.integer, indices[len(array.key[1]) :]))
            case terms.Add(parts) | terms.Multiply(parts):
                return (Add if isinstance(term, terms.Add) else Mul)(*map(self.scalar, parts))
            case terms.Divide(numerator, denominator):
                return self.scalar(numerator) / self.scalar(denominator)
            case terms.Power(base, exponent):
                inner, power = self.scalar(base), self.scalar(exponent)
                return (inner.args[0] if isinstance(inner, absolute) and power.is_even else inner) ** power
            case terms.Apply(name, arguments) if name in _BY_NAME:
                return _BY_NAME[name](*map(self.scalar, arguments))
            case terms.Apply(name, arguments) if definition := FUNCTIONS[name].definition:
                return self.scalar(definition(*arguments))
            case terms.Delta(left, right):
                return KroneckerDelta(self.integer(left), self.integer(right))
            case terms.Sum(name, low, high, body) | terms.Product(name, low, high, body):
                index = self.fresh(high.minus(low).plus(1))
                inner = _Scope(self.vocabulary, self.indices | {name: index + self.integer(low) - 1})
                return (Total if isinstance(term, terms.Sum) else Product).over(inner.scalar(body), index)
            case terms.Entry(matrix, row, column):
                return self.whole_matrix_entry(matrix, self.integer(row), self.integer(column))
            case terms.Determinant(matrix):
                return Determinant.over(*self.opened(matrix))
        raise self.vocabulary.refusal(f"there is no NumPy code for {plain(term)}")

    def whole_matrix_entry(self, matrix: Term, row: Expr, column: Expr) -> Expr:
        match matrix:
            case terms.Inverse(terms.Diagonal(vector)):
                return KroneckerDelta(row, column) / self.entry(vector, row)
            case terms.Inverse(inner):
                return InverseEntry.over(*self.opened(inner), row, column)
            case terms.Block(rows) if all(cell.is_scalar for cells in rows for cell in cells):
                cells = ((r, c, cell) for r, cells in enumerate(rows, 1) for c, cell in enumerate(cells, 1))
                return Add(
                    *(KroneckerDelta(row, r) * KroneckerDelta(column, c) * self.entry(x) for r, c, x in cells)
                )
        raise self.vocabulary.refusal(f"there is no NumPy code for {plain(matrix)}")

    def opened(self, matrix: Term) -> tuple[Expr, Index, Index]:
        row = self.fresh(matrix.shape.rows)
        column = self.fresh(matrix.shape.columns, row)
        return self.entry(matrix, row, column), row, column

    def fresh(self, size: Affine, *beside: Expr) -> Index:
        count = self.integer(size)
        if free_indices(count):
            raise self.vocabulary.refusal(f"a range of {size} terms changes with another index")
        return fresh_index(count, *beside, *self.indices.values())

    def integer(self, value: Affine) -> Expr:
        return self.vocabulary.integer(value, self.indices)
