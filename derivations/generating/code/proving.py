"""Back from index notation to terms, so that the kernel proves each formula before it becomes code."""

from __future__ import annotations

from fractions import Fraction

import sympy

from derivations.algebra import terms
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Claim, Equation, Fact, Range
from derivations.algebra.functions import FUNCTIONS
from derivations.algebra.terms import Term, Variable
from derivations.generating.code.functions import DEFINITIONS
from derivations.generating.code.indexed import (
    Binder,
    Determinant,
    Expr,
    Index,
    LogSumExp,
    Total,
    free_indices,
)
from derivations.generating.code.vocabulary import Vocabulary
from derivations.judging.verdicts import judge
from derivations.results import Verdict


class Prover:
    """Proves formulas of one loss, given the facts that are stated with it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._sizes = {symbol: name for name, symbol in vocabulary.sizes.items()}
        self._lifted: dict[Expr, Term] = {}

    def require(
        self, what: str, wanted: Term, formula: Expr, *at: Expr, facts: tuple[Fact, ...] = ()
    ) -> None:
        """Refuse unless `formula` is proved to be `wanted`, at every value of the indices in `at`."""
        indices = sorted(frozenset().union(*map(free_indices, (formula, *at))), key=str)
        ranges = (Range(index.name, ONE, self.affine(index.size)) for index in indices)
        claim = Claim(Equation(wanted, self.term(formula)), (*self.vocabulary.loss.facts, *ranges, *facts))
        step = judge(claim)
        if step.verdict is not Verdict.PROVED:
            raise self.vocabulary.refusal(f"{what} is not proved ({step.verdict}: {step.message})")

    def entry(self, matrix: Term, *at: Expr) -> Term:
        return terms.Entry(matrix, *map(self.affine, at)) if at else matrix

    def variable(self, expr: Expr) -> Variable:
        name, subscripts = (expr.base.name, expr.indices) if expr.is_Indexed else (expr.name, ())
        if name not in self.vocabulary.arrays:
            return Variable(f"#{name}")
        (family, _), head = self.vocabulary.arrays[name].key
        return Variable(family, (*head, *map(self.affine, subscripts)))

    def affine(self, expr: Expr) -> Affine:
        value = Affine()
        for symbol, factor in expr.as_coefficients_dict().items():
            name = 1 if symbol == 1 else self._sizes.get(symbol) or symbol.name
            value = value.plus(Affine.of(name).times(int(factor)))
        return value

    def term(self, expr: Expr) -> Term:
        if expr not in self._lifted:
            self._lifted[expr] = self._binder(expr) if isinstance(expr, Binder) else self._lift(expr)
        return self._lifted[expr]

    def _lift(self, expr: Expr) -> Term:
        if expr.is_Rational:
            return terms.Number(Fraction(expr.p, expr.q))
        if expr in (sympy.pi, sympy.E):
            return terms.Pi() if expr == sympy.pi else terms.call("exp", terms.as_term(1))
        if isinstance(expr, Index) or expr in self._sizes:
            return terms.Count(self.affine(expr))
        if expr.is_Symbol or expr.is_Indexed:
            return self.variable(expr)
        if isinstance(expr, sympy.KroneckerDelta):
            return terms.Delta(*map(self.affine, expr.args))
        if expr.func in DEFINITIONS:
            return self.term(DEFINITIONS[expr.func](*expr.args))
        name = expr.func.__name__
        if not (expr.is_Add or expr.is_Mul or expr.is_Pow or name in FUNCTIONS):
            raise self.vocabulary.refusal(f"its formulas need {expr.func}, about which nothing can be proved")
        parts = tuple(map(self.term, expr.args))
        if expr.is_Pow:
            return terms.Power(*parts)
        return (
            terms.Add(parts)
            if expr.is_Add
            else terms.Multiply(parts)
            if expr.is_Mul
            else terms.Apply(name, parts)
        )

    def _binder(self, expr: Binder) -> Term:
        body, index, *rest = expr.args
        name, size, inner = index.name, self.affine(index.size), self.term(body)
        if isinstance(expr, Total):
            return terms.Sum(name, ONE, size, inner)
        if isinstance(expr, LogSumExp):
            return terms.call("log", terms.Sum(name, ONE, size, terms.call("exp", inner)))
        if not rest:
            return terms.Product(name, ONE, size, inner)
        matrix = terms.Stack(name, size, terms.Transpose(terms.Stack(rest[0].name, size, inner)))
        if isinstance(expr, Determinant):
            return terms.Determinant(matrix)
        return self.entry(terms.Inverse(matrix), *rest[1:])
