"""The rules of differentiation for scalars. SymPy differentiates each function; the rest is ours."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import cache

import sympy as sp

from derivations.algebra import terms as t
from derivations.algebra.affine import Affine
from derivations.algebra.from_sympy import from_sympy
from derivations.algebra.printing import plain
from derivations.algebra.sympy_claims import Limits
from derivations.algebra.terms import Term
from derivations.algebra.to_sympy import to_sympy
from derivations.algebra.walking import (
    free_families,
    free_integers,
    subterms,
)
from derivations.errors import DerivationsError
from derivations.generating.building import (
    UNIT,
    ZERO,
    add,
    addends,
    divide,
    factored,
    is_zero,
    multiply,
    negative,
    power,
    size,
    softmax_score,
    total,
)
from derivations.generating.entries import clear_of, delta, entry, over, sifted, substituted

_ARGUMENT = t.Variable("·")
_MINUS = t.as_term(-1)
Slope = Callable[[Term], Term]


class NotDifferentiableError(DerivationsError):
    """A loss with a kink, a jump, or a function whose derivative we cannot write."""


def depends(term: Term, variable: t.Variable) -> bool:
    """Whether the term may vary with the variable. b₁ and b₂ are views of one family, but apart."""
    if variable.family not in free_families(term):
        return False
    if not variable.indices or free_integers(t.Variable(variable.name, variable.indices)):
        return True
    views = (
        part for part in subterms(term) if isinstance(part, t.Variable) and part.family == variable.family
    )
    return any(not is_zero(_overlap(view, variable)) for view in views)


def _overlap(first: t.Variable, second: t.Variable) -> Term:
    return multiply(UNIT, *(delta(a, b) for a, b in zip(first.indices, second.indices, strict=False)))


@cache
def _derivative_of(function: str) -> Term | None:
    symbol = sp.Symbol(_ARGUMENT.name)
    derivative = to_sympy(t.call(function, _ARGUMENT)).diff(symbol)
    if function == "softplus":
        return t.call("sigmoid", _ARGUMENT)
    if derivative.has(sp.polygamma):
        return None
    found = factored(from_sympy(derivative))
    return found._replace(above=tuple(sorted(found.above, key=size))).term


def differentiated(term: Term, slope: Slope, varies: Callable[[Term], bool]) -> Term:
    """One rule: the derivative of a scalar, given the `slope` of each of its parts."""
    match term:
        case t.Add():
            return add(*map(slope, addends(term)))
        case t.Sum(index, lower, upper, body):
            return total(index, lower, upper, slope(body))
        case t.Product(index, lower, upper, body):
            return multiply(term, total(index, lower, upper, divide(slope(body), body)))
        case t.Divide(_, t.Sum() as whole) if score := softmax_score(term):
            return multiply(term, add(slope(score), negative(softmax_mean(whole, slope))))
        case t.Apply("log", (t.Sum(_, _, _, t.Apply("exp")) as whole,)):
            return softmax_mean(whole, slope)
        case t.Multiply() | t.Divide():
            return _of_quotient(term, slope, varies)
        case t.Power(base, exponent) if not varies(exponent):
            return multiply(exponent, power(base, add(exponent, _MINUS)), slope(base))
        case t.Power(base, exponent):
            by_base = multiply(divide(exponent, base), slope(base))
            return multiply(term, add(multiply(t.call("log", base), slope(exponent)), by_base))
        case t.Apply(function, (argument,)) if (outer := _derivative_of(function)) is not None:
            return multiply(substituted(outer, _ARGUMENT, argument), slope(argument))
    raise NotDifferentiableError(
        f"the derivative of {plain(term)} cannot be written with the known functions"
    )


def softmax_mean(whole: t.Sum, of_score: Slope) -> Term:
    """Σₗ pₗ f(uₗ), where pₗ is the share of exp(uₗ) in `whole`."""
    (score,) = whole.body.children
    return total(whole.index, whole.lower, whole.upper, multiply(whole.body / whole, of_score(score)))


def _of_quotient(term: Term, slope: Slope, varies: Callable[[Term], bool]) -> Term:
    varying, constant = factored(term).partition(varies)
    above, below = varying.above, varying.below
    if not below:
        parts = (multiply(*above[:at], *above[at + 1 :], slope(factor)) for at, factor in enumerate(above))
        return multiply(constant.term, add(*parts))
    if not above and len(below) == 1:
        return multiply(constant.term, differentiated(_reciprocal(*below), slope, varies))
    top, bottom = multiply(UNIT, *above), multiply(*below)
    numerator = add(multiply(bottom, slope(top)), multiply(_MINUS, top, slope(bottom)))
    return multiply(constant.term, divide(numerator, power(bottom, 2)))


def _reciprocal(term: Term) -> Term:
    base, exponent = (term.base, term.exponent) if isinstance(term, t.Power) else (term, UNIT)
    return base ** negative(exponent)


def differential(
    term: Term, of_entry: Slope, variables: Collection[t.Variable], free: frozenset[str] = frozenset()
) -> Term:
    """The change in a term in index form, given the change in each entry; `free` are the indices in that."""
    done: dict[Term, Term] = {}

    def varies(part: Term) -> bool:
        return any(depends(part, variable) for variable in variables)

    def through(
        inverse: Term, left: Callable[[Affine], Term], right: Callable[[Affine, Affine], Term], *beside: Term
    ) -> Term:
        """Σ left(a) dA(a, b) right(a, b), for the matrix A inside `inverse`."""
        assert isinstance(inverse, t.Inverse)
        size = inverse.shape.rows
        avoided: list[Term | Affine] = [inverse, *beside, *map(Affine.of, free)]

        def row(a: Affine) -> Term:
            return over(
                size,
                lambda b: multiply(left(a), slope(entry(inverse.matrix, a, b)), right(a, b)),
                *avoided,
                a,
            )

        return over(size, row, *avoided)

    def change(part: Term) -> Term:
        match part:
            case t.Variable():
                return of_entry(part)
            case t.Sum(index) | t.Product(index) if index in free:
                return slope(clear_of(part, free))
            case t.Entry(t.Inverse() as inverse, row, column):
                inner = through(
                    inverse,
                    lambda a: t.Entry(inverse, row, a),
                    lambda _, b: t.Entry(inverse, b, column),
                    part,
                )
                return multiply(_MINUS, inner)
            case t.Determinant(matrix):
                inverse = t.Inverse(matrix)
                return multiply(part, through(inverse, lambda _: UNIT, lambda a, b: t.Entry(inverse, b, a)))
        return differentiated(part, slope, varies)

    def slope(part: Term) -> Term:
        if part not in done:
            done[part] = change(part) if varies(part) else ZERO
        return done[part]

    return slope(term)


def partial(term: Term, by: t.Variable, ranges: Mapping[str, Limits]) -> Term:
    """The derivative of a term in index form by one entry, whose free indices have `ranges`."""

    def of_entry(variable: Term) -> Term:
        assert isinstance(variable, t.Variable)
        return _overlap(variable, by)

    return sifted(differential(term, of_entry, [by], free_integers(by)), ranges)
