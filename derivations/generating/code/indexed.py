"""Index notation in SymPy, with sums that are safe to compare, substitute into and differentiate.

Every expression is one scalar entry of an array, whose axes are its free indices. A bound index is numbered
by how deeply sums nest below it, so sums that differ only in the name of their index are equal.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, ClassVar, TypeAlias

import sympy
from sympy import Add, KroneckerDelta, Mul

Expr: TypeAlias = Any
"""A SymPy expression. SymPy ships no types."""


class Index(sympy.Symbol):  # type: ignore[misc]
    """Runs from 1 to `size`. Free indices have positive numbers and bound ones negative."""

    number: int
    size: Expr

    @staticmethod
    @cache
    def of(number: int, size: Expr) -> Index:
        index = Index(f"[{number}:{size}]", integer=True)
        index.number, index.size = number, size
        return index


@lru_cache(maxsize=1 << 14)
def _indices(expr: Expr) -> frozenset[Index]:
    return frozenset({expr}) if isinstance(expr, Index) else frozenset().union(*map(_indices, expr.args))


def free_indices(expr: Expr) -> frozenset[Index]:
    return frozenset(index for index in _indices(expr) if index.number > 0)


def fresh_index(size: Expr, *beside: Expr) -> Index:
    taken = [index.number for expr in beside for index in free_indices(expr)]
    return Index.of(max(taken, default=0) + 1, size)


class Binder(sympy.Expr):  # type: ignore[misc]
    """Its arguments are a body, the `arity` indices that it binds there, then any subscripts of its own."""

    arity: ClassVar[int] = 1
    is_commutative = True

    @classmethod
    def over(cls, body: Expr, *indices: Expr) -> Expr:
        depth = min((index.number for index in _indices(body) if index.number < 0), default=0)
        bound = {index: Index.of(depth - n, index.size) for n, index in enumerate(indices[: cls.arity], 1)}
        return cls(body.xreplace(bound), *bound.values(), *indices[cls.arity :])

    def opened(self, *beside: Expr) -> tuple[Expr, ...]:
        """The arguments of `over`, with indices that are free neither here nor in `beside`."""
        freed: dict[Index, Index] = {}
        for index in self.args[1 : 1 + self.arity]:
            freed[index] = fresh_index(index.size, self, *beside, *freed.values())
        return tuple(argument.xreplace(freed) for argument in self.args)


class Total(Binder):
    """A sum. `over` moves constant factors out of it and contracts Kronecker's deltas."""

    @classmethod
    def over(cls, body: Expr, *indices: Expr) -> Expr:
        (index,) = indices
        inside = [factor for factor in Mul.make_args(body) if index in free_indices(factor)]
        outside = Mul(*(factor for factor in Mul.make_args(body) if factor not in inside))
        if not inside:
            return index.size * body
        for factor in inside:
            rest = [other for other in inside if other is not factor]
            if (value := _selected(factor, index)) is not None:
                return outside * Mul(*rest).xreplace({index: value})
            # A bracket over three indices would be a huge array, where its terms are matrix products.
            if factor.is_Add and (_holds_delta(factor) or len(free_indices(factor)) > 2):
                return Add(*(outside * cls.over(Mul(term, *rest), index) for term in factor.args))
            if isinstance(factor, Total) and _narrower_swapped(factor, Mul(*rest), index):
                inner, other = factor.opened(*inside)
                return outside * cls.over(cls.over(Mul(inner, *rest), index), other)
        contents, bare = zip(*map(without_content, inside), strict=True)
        return Mul(*contents, outside, cls.whole(Mul(*bare), index))

    @classmethod
    def whole(cls, body: Expr, index: Index) -> Expr:
        """The sum just as it is given."""
        return super().over(body, index)

    def _eval_derivative(self, variable: Expr) -> Expr:
        body, index = self.opened(variable)
        return Total.over(body.diff(variable), index)


class LogSumExp(Binder):
    def _eval_derivative(self, variable: Expr) -> Expr:
        body, index = self.opened(variable)
        return Total.over(sympy.exp(body - self) * body.diff(variable), index)


class Determinant(Binder):
    arity = 2

    def _eval_derivative(self, variable: Expr) -> Expr:
        body, row, column = self.opened(variable)
        inverse = InverseEntry.over(body, row, column, column, row)
        return self * total(inverse * body.diff(variable), row, column)


class InverseEntry(Binder):
    arity = 2

    def _eval_derivative(self, variable: Expr) -> Expr:
        body, row, column, first, last = self.opened(variable)
        left, right = (InverseEntry.over(body, row, column, *at) for at in ((first, row), (column, last)))
        return -total(left * body.diff(variable) * right, row, column)


def total(body: Expr, *indices: Index) -> Expr:
    for index in reversed(indices):
        body = Total.over(body, index)
    return body


def _selected(factor: Expr, index: Index) -> Expr | None:
    """The one value of the index that a delta lets through, if it is sure to lie in the index's range."""
    if not isinstance(factor, KroneckerDelta) or index not in factor.args:
        return None
    value = Add(*factor.args) - index
    if isinstance(value, Index):
        return value if (index.size - value.size).is_nonnegative else None
    return value if value.is_Integer and value > 0 and (index.size - value).is_nonnegative else None


def without_content(expr: Expr) -> tuple[Expr, Expr]:
    """Undo SymPy's habit of multiplying a number into a bracket."""
    sizes = {abs(term.as_coeff_Mul()[0]) for term in Add.make_args(expr)}
    content = sizes.pop() if len(sizes) == 1 else sympy.S.One
    content *= -1 if all(term.as_coeff_Mul()[0] < 0 for term in Add.make_args(expr)) else 1
    return content, expr / content


def _narrower_swapped(inner: Total, rest: Expr, index: Index) -> bool:
    """Whether (AB)v is cheaper as A(Bv), which forms a vector where the other forms a matrix."""
    body, other = inner.opened(rest)
    reached = [free_indices(factor) for factor in Mul.make_args(body) if index in free_indices(factor)]
    formed = free_indices(rest).union(*reached) - {index}
    return len(formed | {other}) < len(free_indices(inner))


def _holds_delta(expr: Expr) -> bool:
    if expr.is_Add or expr.is_Mul:
        return any(map(_holds_delta, expr.args))
    return isinstance(expr, KroneckerDelta)


def rewrite(expr: Expr, rule: Callable[[Expr], Expr]) -> Expr:
    """Apply `rule` to every compound part, innermost first. It never sees a loose bound index."""

    @cache
    def visit(part: Expr) -> Expr:
        if part.is_Atom or isinstance(part, sympy.Indexed | KroneckerDelta):
            return part
        if isinstance(part, Binder):
            body, *indices = part.opened()
            return rule(part if visit(body) == body else part.over(visit(body), *indices))
        arguments = tuple(map(visit, part.args))
        return rule(part if arguments == part.args else part.func(*arguments))

    return visit(expr)
