"""What comes before differentiating: refuse a kink, and write the loss as a teacher would."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Loss
from derivations.algebra.printing import plain
from derivations.algebra.terms import Term
from derivations.algebra.walking import substitute_integers, subterms
from derivations.generating.building import (
    UNIT,
    add,
    factored,
    multiply,
    negative,
    power,
    rewritten,
    softmax_score,
    total,
)
from derivations.generating.calculus import NotDifferentiableError, depends
from derivations.generating.chains import Proposals
from derivations.generating.entries import entry, substituted
from derivations.generating.layout import Layout
from derivations.generating.matrices import authors_form

FROM_ONE = "counting from 1"
_KINKED = ("abs", "sign", "max", "min", "relu")


def rewritings(loss: Loss, layout: Layout) -> Proposals:
    """Each named rewriting of the loss that makes it simpler to differentiate."""
    term = loss.term
    rules = {
        "definitions written out": _written_out,
        "square of an absolute value": _without_bars,
        FROM_ONE: _from_one,
        "definition of the sigmoid": as_sigmoid,
        "rules of logarithms": split_logarithm,
    }
    for name, rule in rules.items():
        if (changed := rewritten(term, rule)) != term:
            yield name, (term := changed)
    regrouped = authors_form(entry(term), (), layout)
    if _awkward_parts(regrouped, layout) < _awkward_parts(term, layout):
        yield "regrouping the entries", regrouped


def _awkward_parts(term: Term, layout: Layout) -> tuple[bool, int, int]:
    """Arrays listed entry by entry, entrywise functions, and the ways in which parameters are subscripted."""
    parts = list(subterms(term))
    views = {
        (v.family, len(v.indices))
        for v in parts
        if isinstance(v, t.Variable) and v.family in layout.parameters
    }
    powers = sum(isinstance(part, t.Power | t.Apply) and not part.is_scalar for part in parts)
    return any(isinstance(part, t.Stack) for part in parts), powers, len(views)


def require_smooth(term: Term, loss: Loss) -> None:
    def kinks(part: Term) -> Iterator[Term]:
        match part:
            case t.Power(t.Norm() as norm, exponent) if _is_even(exponent):
                part = norm
            case t.Apply("sqrt", (t.Power(_, t.Number(2)),)) | t.Norm():
                yield part
            case t.Apply(function) if function in _KINKED:
                yield part
        for child in part.children:
            yield from kinks(child)

    for part in kinks(term):
        if any(depends(part, parameter) for parameter in loss.parameters):
            raise NotDifferentiableError(
                f"{loss.name} is not smooth: {plain(part)} has points with no derivative"
            )


def _is_even(exponent: Term) -> bool:
    return isinstance(exponent, t.Number) and exponent.value % 2 == 0


def _written_out(term: Term) -> Term | None:
    return substituted(term.body, term.variable, term.value) if isinstance(term, t.Let) else None


def _from_one(term: Term) -> Term | None:
    if not isinstance(term, t.Sum) or term.lower != Affine():
        return None
    index = Affine.of(term.index)
    is_ahead = any(isinstance(part, t.Variable) and index.plus(1) in part.indices for part in subterms(term))
    body = substitute_integers(term.body, {term.index: index.minus(1)})
    return t.Sum(term.index, ONE, term.upper.plus(1), body) if is_ahead else None


def _without_bars(term: Term) -> Term | None:
    match term:
        case t.Power(t.Apply("abs", (inner,)), exponent) if _is_even(exponent):
            return power(inner, exponent)
    return None


def as_sigmoid(term: Term) -> Term | None:
    match term:
        case t.Divide(numerator, t.Add((first, second))) if UNIT in (first, second):
            rising = second if first == UNIT else first
            if isinstance(rising, t.Apply) and rising.function == "exp" and numerator in (UNIT, rising):
                (argument,) = rising.arguments
                return t.call("sigmoid", argument if numerator == rising else negative(argument))
    return None


def split_logarithm(term: Term) -> Term | None:
    """Take exponentials, powers and long products out of a logarithm."""
    if not (isinstance(term, t.Apply) and term.function == "log" and term.is_scalar):
        return None
    (argument,) = term.arguments
    if isinstance(argument, t.Divide) and (score := softmax_score(argument)):
        return add(score, negative(t.call("log", argument.denominator)))
    taken, rest = factored(argument).partition(lambda factor: _logarithm_of(factor) is not None)
    if not taken.above and not taken.below:
        return None
    parts = [*map(_logarithm, taken.above), *(negative(_logarithm(factor)) for factor in taken.below)]
    if rest.number == 1 and not rest.above and rest.below:
        return add(*parts, negative(t.call("log", multiply(*rest.below))))
    return add(*parts, *([] if rest.term == UNIT else [t.call("log", rest.term)]))


def _logarithm(term: Term) -> Term:
    whole = t.call("log", term)
    return _logarithm_of(term) or split_logarithm(whole) or whole


def _logarithm_of(factor: Term) -> Term | None:
    match factor:
        case t.Apply("exp", (exponent,)):
            return exponent
        case t.Power(base, exponent) if not isinstance(exponent, t.Number | t.Count):
            return multiply(exponent, _logarithm(base))
        case t.Product(index, lower, upper, body):
            return total(index, lower, upper, _logarithm(body))
    return None
