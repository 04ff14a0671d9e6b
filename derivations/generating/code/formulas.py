"""The formulas that a module computes, in safe form. None leaves this file unproved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import sympy

from derivations.algebra.claims import Loss
from derivations.algebra.printing import plain
from derivations.algebra.terms import Derivative, Term, as_term
from derivations.generating.code.functions import log_cosh, sigmoid, softplus
from derivations.generating.code.indexed import Expr, Index, Total
from derivations.generating.code.lowering import lower
from derivations.generating.code.proving import Prover
from derivations.generating.code.spelling import spell_out
from derivations.generating.code.splitting import SCORE, RowSum, Squares, as_row_sum, as_squares
from derivations.generating.code.stabilising import avoid_cancellation, avoid_overflow
from derivations.generating.code.tidying import tidy, with_one_softplus
from derivations.generating.code.vocabulary import Array, Vocabulary


class Formula(NamedTuple):
    """An array, as its entry at `axes`."""

    entry: Expr
    axes: tuple[Index, ...] = ()


class Formulas:
    def __init__(self, loss: Loss) -> None:
        self.vocabulary = Vocabulary(loss)
        self.prover = Prover(self.vocabulary)
        self.parameters = self.vocabulary.parameters
        self.stable = Formula(tidy(avoid_overflow(lower(loss.term, self.vocabulary))))
        self.value = self._finished("the safe form of the loss", loss.term, self.stable)

    def gradient(self, derived: Sequence[Term]) -> list[Formula]:
        """The derivation's gradient by each parameter."""
        return [
            self._finished(f"the gradient by {array.name}", self.prover.entry(wanted, *ours.axes), ours)
            for array, wanted, ours in zip(self.parameters, derived, self._gradient, strict=True)
        ]

    def hessian(self) -> list[list[Formula]]:
        """The blocks on and below the diagonal, row by row."""
        return [
            [self._proved_derivative("the Hessian", part, array) for array in self.parameters[: row + 1]]
            for row, part in enumerate(self._gradient)
        ]

    def closed_form(self, solutions: Mapping[str, Term]) -> dict[str, Formula]:
        """Left as they were derived: multiplying centred sums out would make them cancel."""
        found = {}
        arrays = dict(zip(map(plain, self.vocabulary.loss.parameters), self.parameters, strict=True))
        for name, solution in solutions.items():
            array = arrays[name]
            axes = array.indices()
            formula = Formula(lower(solution, self.vocabulary, *axes), axes)
            found[array.name] = self._finished("the closed form", self.prover.entry(solution, *axes), formula)
        return found

    @cached_property
    def row_sum(self) -> RowSum | None:
        found = as_row_sum(self.stable.entry, self.vocabulary)
        if found:
            self.prover.require("the split into rows", self.prover.term(self.stable.entry), found.whole)
        return found

    def row_formulas(self, rows: RowSum) -> list[Expr]:
        """One row's loss and its two derivatives by the score."""
        chain = [with_one_softplus(rows.value)]
        wanted = [self.prover.term(rows.value)]
        for _ in range(2):
            wanted.append(Derivative(self.prover.term(chain[-1]), self.prover.variable(SCORE)))
            chain.append(_differentiate(chain[-1], SCORE))
        pairs = zip(wanted, chain, strict=True)
        return [
            self._quick(self._finished("a row's formula", term, Formula(ours)).entry) for term, ours in pairs
        ]

    def careful_slope(self, rows: RowSum, response: Expr) -> Expr | None:
        """σ(t) - y as (1 - y)σ(t) - yσ(-t), which keeps its digits as it nears zero at y = 1."""
        slope = _differentiate(with_one_softplus(rows.value), SCORE)
        at_zero, at_one = (slope.xreplace({response: sympy.Integer(label)}) for label in (0, 1))
        if slope.diff(response).has(response) or avoid_overflow(at_one) == at_one:
            return None
        careful = (1 - response) * at_zero + response * avoid_overflow(at_one)
        return self._finished("the careful slope", self.prover.term(slope), Formula(careful)).entry

    def penalty(self, rows: RowSum) -> list[Formula]:
        """Its value, gradient and Hessian; of a diagonal Hessian only the diagonal."""
        value = Formula(rows.penalty)
        gradient = self._derivative(value, rows.weights)
        hessian = self._proved_derivative("the penalty's Hessian", gradient, rows.weights)
        diagonal = tidy(hessian.entry).as_independent(sympy.KroneckerDelta, as_Add=False)
        if diagonal[1] == sympy.KroneckerDelta(*hessian.axes):
            entry = diagonal[0].xreplace({hessian.axes[1]: hessian.axes[0]})
            hessian = Formula(entry, gradient.axes if entry.has(Index) else ())
        return [
            self._finished("the safe form of the penalty", self.prover.term(rows.penalty), value),
            self._proved_derivative("the penalty's gradient", value, rows.weights),
            hessian,
        ]

    def log_likelihood(self, rows: RowSum, normalisers: Term) -> Expr:
        """Minus one row's loss and its entry of `normalisers`."""
        whole = -with_one_softplus(rows.value) - lower(normalisers, self.vocabulary, rows.row)
        return self._quick(
            self._finished("the likelihood", self.prover.term(whole), Formula(avoid_overflow(whole))).entry
        )

    def mean(self, rows: RowSum, response: Expr) -> Expr | None:
        """The response at which the slope is zero, if the slope is linear in it."""
        slope = _differentiate(with_one_softplus(rows.value), SCORE)
        rate = tidy(slope.diff(response))
        if rate == 0 or rate.has(response):
            return None
        mean = tidy(avoid_overflow(-tidy(slope.xreplace({response: 0})) / rate))
        if mean == SCORE or mean.free_symbols != {SCORE}:
            return None
        self.prover.require("the predicted mean", as_term(0), slope.xreplace({response: mean}))
        return self._quick(self._sharpened(mean))

    @cached_property
    def squares(self) -> Squares | None:
        return as_squares(self.stable.entry, self.vocabulary)

    @property
    def is_nonlinear(self) -> bool:
        """Whether it fits a curve or a link through its rows, so that no closed form is worth looking for."""
        if self.row_sum and self.row_sum.weights.shape:
            return bool(_differentiate(_differentiate(self.row_sum.value, SCORE), SCORE).has(SCORE))
        if not self.squares:
            return False
        residual = Formula(self.squares.residual, (self.squares.row,))
        return any(self.vocabulary.varies(self._derivative(residual, by).entry) for by in self.parameters)

    def residuals(self) -> tuple[Formula, list[Formula]] | None:
        """If the loss is a sum of squares: what is squared, and its derivative by each parameter."""
        found = self.squares
        if not found:
            return None
        residual = Formula(found.residual, (found.row,))
        whole = found.scale * Total.over(found.residual**2, found.row) + found.constant
        self.prover.require("the sum of squares", self.prover.term(self.stable.entry), whole)
        columns = [self._proved_derivative("the Jacobian", residual, array) for array in self.parameters]
        return self._finished("the residual", self.prover.term(residual.entry), residual), columns

    @cached_property
    def _gradient(self) -> list[Formula]:
        return [self._derivative(self.stable, array) for array in self.parameters]

    def _derivative(self, formula: Formula, by: Array) -> Formula:
        at = by.indices(after=len(formula.axes))
        return Formula(_differentiate(formula.entry, by.at(*at)), formula.axes + at)

    def _proved_derivative(self, what: str, formula: Formula, by: Array) -> Formula:
        variable = self.prover.variable(by.at(*by.indices(after=len(formula.axes))))
        return self._finished(
            what, Derivative(self.prover.term(formula.entry), variable), self._derivative(formula, by)
        )

    def _finished(self, what: str, wanted: Term, formula: Formula) -> Formula:
        self.prover.require(what, wanted, formula.entry, *formula.axes)
        return Formula(self._sharpened(formula.entry), formula.axes)

    def _sharpened(self, expr: Expr) -> Expr:
        def require(before: Expr, after: Expr) -> None:
            self.prover.require("a form that does not cancel", self.prover.term(before), after)

        return spell_out(avoid_cancellation(expr, require), self.prover, (log_cosh,))

    def _quick(self, expr: Expr) -> Expr:
        return spell_out(expr, self.prover, (sigmoid, softplus))


def _differentiate(expr: Expr, by: Expr) -> Expr:
    return tidy(avoid_overflow(expr.diff(by)))
