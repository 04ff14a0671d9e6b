"""The second derivative along any direction, vᵀHv, written so that its sign can be read off."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE
from derivations.algebra.claims import Property
from derivations.algebra.terms import Term
from derivations.algebra.walking import subterms
from derivations.generating.building import (
    add,
    addends,
    factored,
    is_zero,
    multiply,
    negative,
    power,
    rewritten,
    softmax_score,
    total,
    transposed,
)
from derivations.generating.calculus import depends, differential, softmax_mean
from derivations.generating.entries import entry, sifted
from derivations.generating.layout import Layout
from derivations.generating.matrices import matrix_form
from derivations.generating.preparing import split_logarithm
from derivations.generating.tidying import tidied

_NOT_NEGATIVE = (Property.POSITIVE, Property.NON_NEGATIVE, Property.NATURAL, Property.BINARY)
_DEFINED_EVERYWHERE = ("exp", "sigmoid", "softplus", "cosh", "sinh", "tanh", "sin", "cos", "atan", "erf")


def curvatures(loss: Term, directions: Mapping[t.Variable, t.Variable], layout: Layout) -> Iterator[Term]:
    """Ways to write it. `directions` has a variable of the same shape for each parameter."""

    def of_entry(variable: Term) -> Term:
        assert isinstance(variable, t.Variable)
        parameter = next(parameter for parameter in directions if depends(variable, parameter))
        return entry(t.Variable(directions[parameter].name, variable.indices))

    def along(term: Term) -> Term:
        return differential(term, of_entry, directions)

    def varies(term: Term) -> bool:
        return any(depends(term, parameter) for parameter in directions)

    def second(term: Term, between: Callable[[Term], Term]) -> Term:
        varying, constant = factored(term).partition(varies)
        match term:
            case t.Add():
                return add(*(second(addend, between) for addend in addends(term)))
            case t.Sum(index, lower, upper, body):
                return total(index, lower, upper, second(body, between))
            case t.Multiply() | t.Divide() if factored(varying.term) != factored(term):
                return multiply(constant.term, second(varying.term, between))
            case t.Apply("log", (t.Sum(_, _, _, t.Apply("exp", (score,))) as whole,)) if is_zero(
                along(along(score))
            ):
                # The curvature of a log-sum-exp is a variance, under the softmax weights.
                mean = softmax_mean(whole, along)
                return softmax_mean(whole, lambda u: power(add(along(u), negative(mean)), 2))
        return along(between(along(term)))

    for between in (lambda slope: slope, lambda slope: tidied(slope, layout)):
        raw = sifted(second(rewritten(entry(loss), split_logarithm), between), layout.ranges)
        weights = {size for parameter in directions for size in parameter.axes}
        for form, sizes in product((tidied(raw, layout), raw), (layout.in_vectors, weights, ())):
            yield matrix_form(form, (), layout, sizes)


def provisos(term: Term, parameters: Sequence[t.Variable], layout: Layout) -> list[t.Variable] | None:
    """The data that must not be negative for the term not to be; None if that would not be enough."""

    def of_all(parts: Sequence[Term]) -> list[t.Variable] | None:
        found = [provisos(part, parameters, layout) for part in parts]
        return (
            None if None in found else list(dict.fromkeys(needed for each in found for needed in each or ()))
        )

    if _is_never_negative(term, layout):
        return []
    match term:
        case t.Variable() if not any(depends(term, parameter) for parameter in parameters):
            return [term]
        case t.Multiply(factors) if factored(term).above == (term,):
            half = len(factors) // 2
            is_square = all(transposed(factors[at]) == factors[-1 - at] for at in range(half))
            return of_all(factors[half : len(factors) - half]) if is_square else None
        case t.Add(terms):
            return of_all(terms)
        case t.Sum(_, _, _, inner) | t.Inverse(inner) | t.Diagonal(t.Variable() as inner):
            return of_all([inner])
        case t.Power(inner, _) if term.is_scalar:
            return of_all([inner])
        case t.Multiply() | t.Divide() if (found := factored(term)).above != (term,) and found.number > 0:
            return of_all([*found.above, *found.below])
    return None


def _is_never_negative(term: Term, layout: Layout) -> bool:
    """Of a square matrix: whether it is positive semi-definite."""
    if ONE not in term.shape:
        return term in layout.stated(Property.POSITIVE_DEFINITE)
    match term:
        case t.Number(value):
            return value >= 0
        case t.Count(value):
            return value.symbol is not None
        case t.Variable():
            return layout.holds_of_all(term, *_NOT_NEGATIVE)
        case t.Power(_, t.Number(value)) if value % 2 != 1:
            return True
        case t.Pi() | t.Norm() | t.Apply("exp" | "sigmoid" | "cosh" | "sqrt" | "softplus"):
            return True
        case t.Add((t.Number(1), rest)) if _is_at_most_one(negative(rest), layout):
            return True
        case t.Divide() if softmax_score(term):
            return True
    return term in layout.stated(*_NOT_NEGATIVE)


def _is_at_most_one(term: Term, layout: Layout) -> bool:
    base = term.base if isinstance(term, t.Power) and term.exponent == t.as_term(2) else term
    if isinstance(base, t.Variable):
        return layout.holds_of_all(base, Property.BINARY)
    return isinstance(base, t.Apply) and base.function in ("sigmoid", "tanh")


def has_gaps(loss: Term, parameters: Sequence[t.Variable], layout: Layout) -> bool:
    """Whether the loss may lack a value somewhere. 1/a² curves upwards, but is convex only on each side of 0."""

    def is_positive(term: Term) -> bool:
        match term:
            case t.Number(value):
                return value > 0
            case t.Apply("exp" | "sigmoid" | "cosh") | t.Add(
                (t.Number(1), t.Multiply((t.Number(-1), t.Apply("sigmoid"))))
            ):
                return True
            case t.Add(terms):
                return any(map(is_positive, terms)) and provisos(term, parameters, layout) == []
        return isinstance(term, t.Sum) and is_positive(term.body)

    for part in subterms(entry(loss)):
        match part:
            case t.Power(_, t.Number(exponent)) if exponent.denominator == 1:
                pass
            case t.Divide(_, inner) | t.Power(inner, _) | t.Apply(_, (inner,)) | t.Inverse(inner):
                is_total = isinstance(part, t.Apply) and part.function in _DEFINED_EVERYWHERE
                if not is_total and any(depends(inner, p) for p in parameters) and not is_positive(inner):
                    return True
    return False
