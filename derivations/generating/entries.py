"""Index form: one entry of a term, written with scalars, sums and Kronecker deltas alone.

An inverse, a determinant and a block matrix stay whole, behind an `Entry`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.sympy_claims import Limits
from derivations.algebra.terms import Term
from derivations.algebra.walking import (
    BINDERS,
    free_families,
    free_integers,
    rebuild,
    substitute_integers,
    subterms,
    unused_name,
)
from derivations.generating.building import (
    UNIT,
    ZERO,
    add,
    addends,
    built,
    divide,
    factored,
    multiply,
    power,
    remade,
    total,
)

_Binder = TypeVar("_Binder", bound=t.Sum | t.Product | t.Stack)


def _taken(*parts: Term | Affine) -> set[str]:
    return {name for p in parts for name in (p.symbols if isinstance(p, Affine) else free_integers(p))}


def over(size: Affine, body: Callable[[Affine], Term], *beside: Term | Affine) -> Term:
    """The sum of `body` over an index that is free in nothing `beside` it."""
    if size == ONE or (
        not size.symbols
        and any(isinstance(p, t.Block) for p in subterms(*(b for b in beside if isinstance(b, Term))))
    ):
        return add(*(body(Affine(position + 1)) for position in range(size.constant)))
    index = unused_name("k", _taken(size, *beside))
    return total(index, ONE, size, body(Affine.of(index)))


def delta(left: Affine, right: Affine) -> Term:
    return built(t.Delta(left, right))


def reindexed(term: _Binder, index: str) -> _Binder:
    """The same sum, product or stack over another index, which is not free in it."""
    fields: tuple[Any, ...] = (
        index,
        *term.fields[1:-1],
        substitute_integers(term.body, {term.index: Affine.of(index)}),
    )
    return type(term)(*fields)


def clear_of(term: _Binder, taken: Collection[str]) -> _Binder:
    """With an index that is none of `taken`."""
    return reindexed(term, unused_name(term.index, free_integers(term).union(taken)))


@lru_cache(maxsize=1 << 14)
def entry(term: Term, row: Affine = ONE, column: Affine = ONE) -> Term:
    row, column = (
        ONE if size == ONE else index for size, index in zip(term.shape, (row, column), strict=True)
    )
    match term:
        case t.Variable(name, indices, axes):
            return t.Variable(name, (*indices, *(row, column)[: len(axes)]))
        case t.Multiply((*first, last)):
            return (
                _entry_of_product(t.Multiply(tuple(first)), last, row, column)
                if first
                else entry(last, row, column)
            )
        case t.Apply("multiply" | "divide" as function, arguments):
            return (multiply if function == "multiply" else divide)(
                *(entry(a, row, column) for a in arguments)
            )
        case t.Power(t.Norm(matrix), t.Number(exponent)):
            return power(_squared_norm(matrix), exponent / 2)
        case t.Norm(matrix):
            return t.call("sqrt", _squared_norm(matrix))
        case t.Sum(_, lower, upper):
            clear = clear_of(term, _taken(row, column))
            return total(clear.index, lower, upper, entry(clear.body, row, column))
        case t.Let(variable, value, body):
            return entry(substituted(body, variable, value), row, column)
        case t.Add() | t.Divide() | t.Power() | t.Apply() | t.Product() | t.Unknown():
            return built(rebuild(term, lambda child: entry(child, row, column)))
    return _entry_of_matrix(term, row, column)


def _entry_of_matrix(term: Term, row: Affine, column: Affine) -> Term:
    match term:
        case t.Transpose(matrix):
            return entry(matrix, column, row)
        case t.Entry(matrix, inner_row, inner_column):
            return entry(matrix, inner_row, inner_column)
        case t.Stack(index, _, body):
            return entry(substitute_integers(body, {index: row}), ONE, column)
        case t.Filled(value):
            return entry(value)
        case t.Identity():
            return delta(row, column)
        case t.Diagonal(vector):
            return multiply(delta(row, column), entry(vector, row))
        case t.Trace(matrix):
            return over(matrix.shape.rows, lambda k: entry(matrix, k, k), matrix)
        case t.Inverse(matrix) if matrix.is_scalar:
            return divide(UNIT, entry(matrix))
        case t.Block(rows) if not _taken(row, column) and all(
            cell.is_scalar for cells in rows for cell in cells
        ):
            return entry(rows[row.constant - 1][column.constant - 1])
    return term if term.is_scalar else t.Entry(term, row, column)


def _entry_of_product(left: Term, right: Term, row: Affine, column: Affine) -> Term:
    if left.is_scalar or right.is_scalar:
        return multiply(entry(left, row, column), entry(right, row, column))
    return over(
        left.shape.columns,
        lambda k: multiply(entry(left, row, k), entry(right, k, column)),
        left,
        right,
        row,
        column,
    )


def _squared_norm(matrix: Term) -> Term:
    rows, columns = matrix.shape
    return over(rows, lambda i: over(columns, lambda j: power(entry(matrix, i, j), 2), matrix, i), matrix)


def substituted(term: Term, variable: t.Variable, value: Term) -> Term:
    """The term with `value` for `variable`, and its entries and rows for those of the variable."""
    fixed = len(variable.indices)

    def visit(part: Term) -> Term:
        if variable.family not in free_families(part):
            return part
        if isinstance(part, t.Variable):
            return (
                _view(value, part.indices[fixed:], part.axes)
                if part.indices[:fixed] == variable.indices
                else part
            )
        return remade(clear_of(part, _taken(value)) if isinstance(part, BINDERS) else part, visit)

    return visit(term)


def _view(matrix: Term, indices: tuple[Affine, ...], axes: tuple[Affine, ...]) -> Term:
    if not indices:
        return matrix
    if not axes:
        return entry(matrix, *indices)
    index = unused_name("k", _taken(matrix, *indices))
    return t.Stack(index, axes[0], entry(matrix, *indices, Affine.of(index)))


def sifted(term: Term, ranges: Mapping[str, Limits]) -> Term:
    """Carry out each sum against a delta whose other index, by `ranges`, is surely within its limits."""
    if not any(isinstance(part, t.Delta) for part in subterms(term)):
        return term
    if not isinstance(term, t.Sum):
        return remade(term, lambda child: sifted(child, ranges))
    index, lower, upper = term.index, term.lower, term.upper

    def picks(left: Affine, right: Affine) -> Affine | None:
        gap = left.minus(right)
        sign = dict(gap.coefficients).get(index, 0)
        value = Affine.of(index).minus(gap.times(sign))
        return value if abs(sign) == 1 and _is_within(value, (lower, upper), ranges) else None

    kept, picked = [], []
    for value, rest in _by_delta(sifted(term.body, {**ranges, index: (lower, upper)}), picks):
        if value is None:
            kept.append(rest)
        else:
            picked.append(sifted(substitute_integers(rest, {index: value}), ranges))
    return add(*picked, total(index, lower, upper, add(ZERO, *kept)))


def _is_within(value: Affine, limits: Limits, ranges: Mapping[str, Limits]) -> bool:
    extremes = (value.substitute({name: known[end] for name, known in ranges.items()}) for end in (0, 1))
    margins = next(extremes).minus(limits[0]), limits[1].minus(next(extremes))
    # Every size is at least 1.
    is_safe = all(c > 0 for affine in (value, *margins) for _, c in affine.coefficients)
    return is_safe and all(margin.evaluate(dict.fromkeys(margin.symbols, 1)) >= 0 for margin in margins)


def _by_delta(
    term: Term, picks: Callable[[Affine, Affine], Affine | None]
) -> list[tuple[Affine | None, Term]]:
    """The term as a sum of parts, each with the index value that its delta picks, if it has one."""
    parts: list[tuple[Affine | None, Term]] = []
    match term:
        case t.Delta(left, right) if (value := picks(left, right)) is not None:
            return [(value, UNIT)]
        case t.Add():
            parts = [part for addend in addends(term) for part in _by_delta(addend, picks)]
        case t.Sum(index, lower, upper, body):
            inner = _by_delta(body, lambda a, b: None if index in _taken(a, b) else picks(a, b))
            parts = [(value, total(index, lower, upper, rest)) for value, rest in inner]
        case t.Multiply() | t.Divide():
            parts = list(_distributed(term, picks))
    return parts if any(value is not None for value, _ in parts) else [(None, term)]


def _distributed(
    term: Term, picks: Callable[[Affine, Affine], Affine | None]
) -> Iterator[tuple[Affine | None, Term]]:
    found = factored(term)
    for position, factor in enumerate(found.above):
        if factor != term and (parts := _by_delta(factor, picks)) != [(None, factor)]:
            for value, rest in parts:
                above = (*found.above[:position], rest, *found.above[position + 1 :])
                product = multiply(found._replace(above=above).term)
                yield from _by_delta(product, picks) if value is None else [(value, product)]
            return
