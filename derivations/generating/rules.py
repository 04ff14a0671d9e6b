"""A derivative worked out one named rule at a time. These are proposals: each is judged before it is kept."""

from __future__ import annotations

from derivations.algebra import terms as t
from derivations.algebra.affine import Affine
from derivations.algebra.claims import Equation, Property
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_integers, subterms
from derivations.generating.building import (
    UNIT,
    add,
    addends,
    factored,
    multiply,
    rewritten,
    size,
    softmax_score,
    total,
    transposed,
)
from derivations.generating.calculus import depends, differentiated, partial
from derivations.generating.chains import Proposals
from derivations.generating.entries import sifted
from derivations.generating.layout import Layout
from derivations.generating.matrices import Axes, authors_form, is_listed, matrix_form, typical_entry
from derivations.generating.tidying import tidied

MATRIX_FORM, SYMMETRY = "matrix form", "symmetry"
LINEAR = "derivative of a linear function"
_FUNCTION_NAMES = {
    "log": "the logarithm",
    "exp": "the exponential",
    "sqrt": "the square root",
    "sigmoid": "the sigmoid",
}


def finishes(term: Term, layout: Layout) -> Proposals:
    """Last touches, from which no second derivative starts."""
    found = matrix_form(*typical_entry(term, layout), layout)
    if not term.is_scalar and not is_listed(found):
        yield MATRIX_FORM, (term := found)
    yield (
        SYMMETRY,
        rewritten(
            term,
            lambda part: (
                part.matrix if isinstance(part, t.Transpose) and layout.is_symmetric(part.matrix) else None
            ),
        ),
    )


def simplified(term: Term, layout: Layout) -> Term:
    scalar, axes = typical_entry(term, layout)
    return authors_form(tidied(sifted(scalar, layout.ranges), layout), axes, layout)


def directly(body: Term, by: t.Variable, layout: Layout) -> tuple[Term, Axes]:
    """A typical entry of the derivative, in one go."""
    scalar, axes = typical_entry(body, layout)
    finest, more_axes = typical_entry(by, layout, free_integers(scalar) | {axis.letter for axis in axes})
    assert isinstance(finest, t.Variable)
    return partial(
        scalar, finest, layout.ranges
    ), axes if by.is_scalar else more_axes if body.is_scalar else (axes[0], more_axes[0])


def worked_out(body: Term, by: t.Variable, layout: Layout) -> Proposals:
    """The steps from the derivative of a scalar or a column to its simplest form."""
    rules = _Rules(by, layout)
    term = rules.pending(body)
    if not isinstance(term, t.Derivative):
        yield "linearity" if depends(body, by) else "derivative of a constant", term
    while waiting := [rules.name(part.body) for part in subterms(term) if isinstance(part, t.Derivative)]:
        name = min(waiting, key=lambda name: name == LINEAR)
        term = rules.applied(name, term)
        yield name, term
    yield from _simplifications(term, layout)


def _simplifications(term: Term, layout: Layout) -> Proposals:
    scalar, axes = typical_entry(term, layout)
    if (
        any(isinstance(part, t.Delta) for part in subterms(term))
        and (picked := sifted(scalar, layout.ranges)) != scalar
    ):
        yield "Kronecker's delta picks one term of its sum", (term := authors_form(picked, axes, layout))
    shorter = simplified(term, layout)
    # Separate terms, such as a loss and its penalty, are merged only for a clear gain.
    if size(shorter) < size(term) * (
        0.75 if isinstance(term, t.Add) and not isinstance(shorter, t.Add) else 1
    ):
        yield "collecting terms", (term := shorter)
    if (shorter := rewritten(term, lambda part: UNIT if _is_stated_one(part, layout) else None)) != term:
        yield "the entries sum to one", simplified(shorter, layout)


def _is_stated_one(term: Term, layout: Layout) -> bool:
    match term:
        case t.Sum(index, _, _, t.Variable() as variable) if (
            variable.indices[-1:] == (Affine.of(index),) and variable.family not in layout.parameters
        ):
            sums = [
                fact.left
                for fact in layout.facts
                if isinstance(fact, Equation) and fact.right in (UNIT, t.Filled(UNIT, *fact.right.shape))
            ]
            stated = subterms(*layout.stated(Property.SUMS_TO_ONE), *sums)
            return any(isinstance(part, t.Variable) and part.family == variable.family for part in stated)
    return False


class _Rules:
    def __init__(self, by: t.Variable, layout: Layout) -> None:
        self.by, self.layout = by, layout

    def varies(self, term: Term) -> bool:
        return depends(term, self.by)

    def is_linear(self, body: Term) -> bool:
        """Whether the variable meets only sums and products with constants."""
        if not self.varies(body) or isinstance(body, t.Variable):
            return True
        varying = [child for child in body.children if self.varies(child)]
        is_scaling = isinstance(body, t.Multiply) and len(varying) == 1
        is_scaling |= isinstance(body, t.Divide) and not self.varies(body.denominator)
        passes = is_scaling or isinstance(body, t.Add | t.Sum | t.Transpose | t.Trace | t.Entry | t.Filled)
        return passes and all(map(self.is_linear, varying))

    def pending(self, body: Term) -> Term:
        """The derivative, moved inside sums and past constant factors."""
        whole = t.Derivative(body, self.by)
        if not self.varies(body):
            return t.zero(whole.shape)
        if body == self.by and body.is_scalar:
            return UNIT
        if self.is_linear(body):
            return whole
        varying, constant = factored(body).partition(self.varies)
        match body:
            case t.Add():
                return add(*map(self.pending, addends(body)))
            case t.Sum(index, lower, upper, inner):
                return total(index, lower, upper, self.pending(inner))
            case t.Multiply() | t.Divide() if not any(map(self.varies, constant.matrices)) and factored(
                varying.term
            ) != factored(body):
                slope = self.pending(varying.term)
                return multiply(constant.term, transposed(slope) if constant.matrices else slope)
            case t.Multiply() | t.Divide() if varying.term == UNIT and len(constant.matrices) == 1:
                return multiply(constant._replace(matrices=()).term, self.pending(*constant.matrices))
        return whole

    def name(self, body: Term) -> str:
        if self.is_linear(body):
            return LINEAR
        match body:
            case _ if not body.is_scalar:
                return "chain rule, entry by entry"
            case t.Power(t.Norm(), t.Number(2)):
                return "derivative of a squared norm"
            case t.Determinant():
                return "Jacobi's formula for a determinant"
            case t.Trace():
                return "derivative of a trace"
            case t.Multiply() if _is_of_matrices(body):
                is_quadratic = all(map(self.is_linear, body.factors))
                return "derivative of a quadratic form" if is_quadratic else "chain rule, entry by entry"
            case t.Divide() if softmax_score(body):
                return "derivative of the softmax"
            case t.Apply("log", (t.Sum(_, _, _, t.Apply("exp")),)):
                return "derivative of a log-sum-exp, which is the softmax"
            case t.Entry(t.Inverse()):
                return "derivative of an inverse"
            case t.Multiply() | t.Divide() | t.Product():
                _, above, below, _ = factored(body)
                return (
                    "product rule"
                    if not below
                    else "quotient rule"
                    if above
                    else "chain rule for a reciprocal"
                )
            case t.Power(_, exponent):
                return f"chain rule for {'the square' if exponent == t.as_term(2) else 'a power'}"
            case t.Apply(function):
                return f"chain rule for {_FUNCTION_NAMES.get(function, function)}"
        return "chain rule"

    def applied(self, name: str, term: Term) -> Term:
        def rule(part: Term) -> Term | None:
            if not isinstance(part, t.Derivative) or self.name(part.body) != name:
                return None
            if name == LINEAR or _is_of_matrices(part.body):
                scalar, axes = directly(part.body, self.by, self.layout)
                return authors_form(
                    scalar if name == LINEAR else tidied(scalar, self.layout), axes, self.layout
                )
            return differentiated(part.body, self.pending, self.varies)

        return rewritten(term, rule)


def _is_of_matrices(body: Term) -> bool:
    """Whether no rule for scalars reaches into the term."""
    if isinstance(body, t.Power) and isinstance(body.base, t.Norm):
        return True
    found = factored(body)
    parts = [*found.above, *found.below] if isinstance(body, t.Multiply) else body.children
    is_inner_product = isinstance(body, t.Multiply) and len(parts) == 1
    return is_inner_product or not body.is_scalar or not all(part.is_scalar for part in parts)
