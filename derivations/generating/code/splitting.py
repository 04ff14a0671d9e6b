"""Recognising the two kinds of loss that have a solver of their own: row sums, and sums of squares."""

from __future__ import annotations

from dataclasses import dataclass

import sympy
from sympy import Add, Mul

from derivations.generating.code.indexed import Expr, Index, Total, free_indices, rewrite
from derivations.generating.code.signs import is_positive
from derivations.generating.code.tidying import tidy
from derivations.generating.code.vocabulary import Array, Vocabulary

SCORE = sympy.Symbol("score")


@dataclass(frozen=True)
class RowSum:
    """Σᵢ value(scoreᵢ, data of row i) + penalty(weights), where scoreᵢ = xᵢ·weights + intercept."""

    design: Array
    weights: Array
    intercept: Array | None
    per_row: tuple[Array, ...]
    row: Index
    score: Expr
    value: Expr
    penalty: Expr

    def entry(self, array: Array) -> Expr:
        return array.at(self.row + self.design.first[0] - 1)

    @property
    def whole(self) -> Expr:
        return Total.over(self.value.xreplace({SCORE: self.score}), self.row) + self.penalty


@dataclass(frozen=True)
class Squares:
    """scale · Σᵢ residualᵢ² + constant, with a scale that is not negative."""

    scale: Expr
    residual: Expr
    row: Index
    constant: Expr


def as_row_sum(loss: Expr, vocabulary: Vocabulary) -> RowSum | None:
    parameters = vocabulary.parameters
    orders = [(parameters[0], None)] if len(parameters) == 1 else [parameters, parameters[::-1]]
    for weights, intercept in orders if len(parameters) <= 2 else ():
        if len(weights.shape) > 1 or weights.domain or (intercept and (intercept.shape or intercept.domain)):
            continue
        for design in vocabulary.data:
            fits = design.shape and design.shape[1:] == weights.shape
            if fits and (found := _split(loss, vocabulary, design, weights, intercept)):
                return found
    return None


def _split(
    loss: Expr, vocabulary: Vocabulary, design: Array, weights: Array, intercept: Array | None
) -> RowSum | None:
    row, *column = design.indices()
    entry = design.at(
        *(index + first - 1 for index, first in zip(design.indices(), design.first, strict=True))
    )
    product = entry * weights.at(*column)
    product = Total.over(product, *column) if column else product
    offset = intercept.symbol if intercept else sympy.S.Zero
    summand, penalty = _by_rows(loss, row, design, vocabulary)
    put = {product: SCORE - offset} if column else {weights.symbol: (SCORE - offset) / entry}
    value = summand.xreplace(put)
    if vocabulary.varies(value):
        value = tidy(value)
    per_row = tuple(a for a in vocabulary.data if a.shape == (row.size,) and a is not design)
    found = RowSum(design, weights, intercept, per_row, row, product + offset, value, penalty)
    return found if _suits_the_engine(found, vocabulary) else None


def _suits_the_engine(rows: RowSum, vocabulary: Vocabulary) -> bool:
    """A row sees its score and its own data; the penalty sees a vector of weights and nothing of the rows."""
    without_data = rows.value.xreplace({rows.entry(array): sympy.Dummy() for array in rows.per_row})
    if vocabulary.varies(rows.value) or not rows.value.has(SCORE) or without_data.has(sympy.Indexed, Index):
        return False
    unseen = (array.symbol for array in (rows.design, *rows.per_row, rows.intercept) if array)
    return bool(rows.per_row and not rows.penalty.has(*unseen) and (rows.weights.shape or rows.penalty == 0))


def _by_rows(loss: Expr, row: Index, design: Array, vocabulary: Vocabulary) -> tuple[Expr, Expr]:
    """The summand of all that is summed over rows, with its share of any constant, and the rest."""
    summand, rest = [], []
    for term in _terms(rewrite(loss, lambda part: _rows_outermost(part, row.size))):
        sums = [f for f in Mul.make_args(term) if isinstance(f, Total) and f.args[1].size == row.size]
        if len(sums) == 1 and (sums[0].has(design.symbol) or not vocabulary.varies(term)):
            body, index = sums[0].opened()
            for part in Add.make_args(body.xreplace({index: row})):
                if vocabulary.varies(part) and row not in free_indices(part):
                    rest.append(term / sums[0] * part * row.size)
                else:
                    summand.append(term / sums[0] * part)
        elif vocabulary.varies(term) or term.has(sympy.Indexed):
            rest.append(term)
        else:
            summand.append(term / row.size)
    return Add(*summand), Add(*rest)


def _terms(expr: Expr) -> list[Expr]:
    """With the brackets around sums opened, as in (Σ r² + λ Σ w²) / N."""
    if expr.is_Add:
        return [term for part in expr.args for term in _terms(part)]
    for factor in Mul.make_args(expr):
        if factor.is_Add and factor.has(Total):
            return [term for part in factor.args for term in _terms(expr / factor * part)]
    return [expr]


def _rows_outermost(expr: Expr, rows: Expr) -> Expr:
    """wᵀ(Xᵀy) as Σᵢ yᵢ (xᵢ·w)."""
    if isinstance(expr, Total) and expr.args[1].size != rows and not free_indices(expr):
        body, column = expr.opened()
        for factor in Mul.make_args(body):
            if isinstance(factor, Total) and factor.args[1].size == rows:
                inner, row = factor.opened(body)
                return Total.over(Total.over(body / factor * inner, column), row)
    return expr


def as_squares(loss: Expr, vocabulary: Vocabulary) -> Squares | None:
    varying = [term for term in _terms(loss) if vocabulary.varies(term)]
    if len(varying) != 1:
        return None
    scale, whole = varying[0].as_independent(*(p.symbol for p in vocabulary.parameters), as_Add=False)
    if not isinstance(whole, Total) or not is_positive(scale, or_zero=True):
        return None
    body, row = whole.opened()
    roots = []
    for factor in Mul.make_args(body):
        base, exponent = factor.as_base_exp()
        if not exponent.is_even and (vocabulary.varies(factor) or not is_positive(factor, or_zero=True)):
            return None
        roots.append(base ** (exponent / 2))
    return Squares(scale, Mul(*roots), row, Add(*_terms(loss)) - varying[0])
