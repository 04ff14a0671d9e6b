"""The second derivative along any direction, vᵀHv, written so that its sign can be read off."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE
from derivations.algebra.claims import Property
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_integers, subterms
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
from derivations.generating.chains import Chain, chain_from, result
from derivations.generating.entries import entry, sifted
from derivations.generating.layout import Layout
from derivations.generating.matrices import matrix_form
from derivations.generating.preparing import split_logarithm
from derivations.generating.targets import Target
from derivations.generating.tidying import tidied

_MOST_BLOCKS_INSERTED = 3
_NOT_NEGATIVE = (Property.POSITIVE, Property.NON_NEGATIVE, Property.NATURAL, Property.BINARY)
_DEFINED_EVERYWHERE = ("exp", "sigmoid", "softplus", "cosh", "sinh", "tanh", "sin", "cos", "atan", "erf")


Blocks = Mapping[tuple[Target, Target], Chain]


class Convexity(NamedTuple):
    directions: Mapping[t.Variable, t.Variable]
    """For each parameter, a variable of its shape."""
    chain: Chain
    provisos: list[t.Variable]
    """The data that must not be negative."""
    has_gaps: bool


def convexity_of(loss: Term, blocks: Blocks, layout: Layout) -> Convexity | None:
    """`blocks` holds the upper triangle of the Hessian."""
    parameters = list(dict.fromkeys(one.parameter for one, _ in blocks))
    # Among many scalars, one whose own curvature has no evident sign spares a long search.
    own = [result(chain) for (one, other), chain in blocks.items() if one == other and one.row == one.column]
    if own[2:] and any(term.is_scalar and provisos(term, parameters, layout) is None for term in own):
        return None
    ranks = dict(sorted((parameter.family for parameter in parameters), key=lambda family: -family[1]))
    names = {name: layout.new_name(("uvhd", "vuhd", "VUD")[rank]) for name, rank in ranks.items()}
    directions = {p: t.Variable(names[p.name], p.indices, p.axes) for p in parameters}
    start = add(*(_along(pair, chain[0].equation.left, names, layout) for pair, chain in blocks.items()))
    inserted = add(*(_along(pair, result(chain), names, layout) for pair, chain in blocks.items()))
    for curvature in dict.fromkeys(_curvatures(loss, directions, layout)):
        if (needed := provisos(curvature, [*directions, *directions.values()], layout)) is not None:
            proposals = [("inserting the Hessian", inserted), ("gathering the terms into squares", curvature)]
            chain = chain_from(start, proposals[len(blocks) > _MOST_BLOCKS_INSERTED :], layout)
            if chain and result(chain) == curvature:
                return Convexity(directions, chain, needed, _has_gaps(loss, parameters, layout))
            break
    return None


def _along(pair: tuple[Target, Target], block: Term, names: Mapping[str, str], layout: Layout) -> Term:
    """What one block of the Hessian adds to vᵀHv."""
    one, other = pair
    left, right = (t.Variable(names[view.name], view.indices, view.axes) for view in (one.row, other.column))
    if left.is_scalar and not right.is_scalar:
        left, right = right, left
    found = factored(multiply(transposed(left), block, right))
    term, free = found._replace(number=Fraction(1)).term, free_integers(left) | free_integers(right)
    for index in reversed([index for index in layout.ranges if index in free]):
        term = t.Sum(index, *layout.ranges[index], term)
    return multiply(t.Number(found.number * (1 if one == other else 2)), term)


def _curvatures(loss: Term, directions: Mapping[t.Variable, t.Variable], layout: Layout) -> Iterator[Term]:
    """Ways to write vᵀHv, the best first."""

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
            case t.Apply("log", (t.Sum(_, _, _, t.Apply("exp", (u,))) as whole,)) if is_zero(along(along(u))):
                # The curvature of a log-sum-exp is a variance, under the softmax weights.
                mean = softmax_mean(whole, along)
                return softmax_mean(whole, lambda score: power(add(along(score), negative(mean)), 2))
        return along(between(along(term)))

    for between in (lambda slope: slope, lambda slope: tidied(slope, layout)):
        raw = sifted(second(rewritten(entry(loss), split_logarithm), between), layout.ranges)
        weights = {size for parameter in directions for size in parameter.axes}
        for form, sizes in product((tidied(raw, layout), raw), (layout.in_vectors, weights, ())):
            yield matrix_form(form, (), layout, sizes)


def provisos(term: Term, parameters: Sequence[t.Variable], layout: Layout) -> list[t.Variable] | None:
    """The data that must not be negative for the term not to be, whatever the `parameters`; else None."""

    def of_all(parts: Sequence[Term]) -> list[t.Variable] | None:
        found = [provisos(part, parameters, layout) for part in parts]
        if None in found:
            return None
        return list(dict.fromkeys(needed for each in found for needed in each or ()))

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


def _has_gaps(loss: Term, parameters: Sequence[t.Variable], layout: Layout) -> bool:
    """Whether the parameters are confined, or the loss may lack a value, as 1/a² does at 0."""

    def is_positive(term: Term) -> bool:
        match term:
            case t.Number(value):
                return value > 0
            case t.Apply("exp" | "sigmoid" | "cosh"):
                return True
            case t.Add((t.Number(1), t.Multiply((t.Number(-1), t.Apply("sigmoid"))))):
                return True
            case t.Add(terms):
                return any(map(is_positive, terms)) and provisos(term, parameters, layout) == []
        return isinstance(term, t.Sum) and is_positive(term.body)

    if any(depends(subject, p) for subject in layout.stated(*Property) for p in parameters):
        return True
    for part in subterms(entry(loss)):
        match part:
            case t.Power(_, t.Number(exponent)) if exponent.denominator == 1:
                pass
            case t.Divide(_, inner) | t.Power(inner, _) | t.Apply(_, (inner,)) | t.Inverse(inner):
                is_total = isinstance(part, t.Apply) and part.function in _DEFINED_EVERYWHERE
                if not is_total and any(depends(inner, p) for p in parameters) and not is_positive(inner):
                    return True
    return False
