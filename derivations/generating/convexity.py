"""The second derivative along any direction, vᵀHv, written so that its sign can be read off."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from derivations.algebra import terms as t
from derivations.algebra.claims import Property
from derivations.algebra.terms import Term
from derivations.generating.building import (
    add,
    addends,
    factored,
    is_zero,
    multiply,
    negative,
    power,
    softmax_score,
    total,
    transposed,
)
from derivations.generating.calculus import depends, differential, softmax_mean
from derivations.generating.entries import entry, sifted
from derivations.generating.layout import Layout
from derivations.generating.matrices import authors_form, matrix_form
from derivations.generating.tidying import tidied

_NOT_NEGATIVE = (Property.POSITIVE, Property.NON_NEGATIVE, Property.NATURAL, Property.BINARY)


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
        raw = sifted(second(entry(loss), between), layout.ranges)
        for form in (tidied(raw, layout), raw):
            yield authors_form(form, (), layout)
            yield matrix_form(form, (), layout, {size for parameter in directions for size in parameter.axes})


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
        case t.Add(terms):
            return of_all(terms)
        case t.Sum(_, _, _, inner) | t.Power(inner, _):
            return of_all([inner])
        case t.Multiply() | t.Divide() if (found := factored(term)).above != (term,) and found.number > 0:
            return of_all([*found.above, *found.below])
    return None


def _is_never_negative(term: Term, layout: Layout) -> bool:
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
        case t.Multiply(factors) if factored(term).above == (term,):
            return _is_a_square(factors, layout)
    return term in layout.stated(*_NOT_NEGATIVE)


def _is_at_most_one(term: Term, layout: Layout) -> bool:
    base = term.base if isinstance(term, t.Power) and term.exponent == t.as_term(2) else term
    if isinstance(base, t.Variable):
        return layout.holds_of_all(base, Property.BINARY)
    return isinstance(base, t.Apply) and base.function in ("sigmoid", "tanh")


def _is_a_square(factors: Sequence[Term], layout: Layout) -> bool:
    """uᵀu, or uᵀAu with A positive definite."""
    half = len(factors) // 2
    middle = [m.matrix if isinstance(m, t.Inverse) else m for m in factors[half : len(factors) - half]]
    mirrored = all(transposed(factors[at]) == factors[-1 - at] for at in range(half))
    return mirrored and all(matrix in layout.stated(Property.POSITIVE_DEFINITE) for matrix in middle)
