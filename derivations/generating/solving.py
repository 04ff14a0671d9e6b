"""Closed forms: solve "every gradient is zero" for one parameter after another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy as sp

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Equation, Property
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_integers, subterms
from derivations.generating.building import (
    Factors,
    add,
    addends,
    divide,
    factored,
    is_zero,
    multiply,
    negative,
    power,
    rewritten,
    size,
    total,
)
from derivations.generating.calculus import depends
from derivations.generating.chains import Chain, Line, judged
from derivations.generating.entries import substituted
from derivations.generating.layout import Layout
from derivations.generating.matrices import Axes, authors_form, is_listed, matrix_form, typical_entry
from derivations.generating.rules import directly
from derivations.generating.tidying import Letters, tidied
from derivations.results import Verdict

REARRANGING = "rearranging"


class Root(NamedTuple):
    parameter: t.Variable
    value: Term
    system: Equation
    """The equations that the value solves."""
    eliminated: Root | None = None
    """The solved parameter that was put into the loss first."""
    is_linear: bool = True


class ClosedForm(NamedTuple):
    roots: list[Root]
    chain: Chain
    """The equations that lead to the roots, each of which follows from those before."""


def closed_form(loss: Term, posed: Mapping[t.Variable, Equation], layout: Layout) -> ClosedForm | None:
    unknowns = list(posed)
    if any(_is_entangled(equation.left, unknowns, layout) for equation in posed.values()):
        return None
    roots = _roots(loss, unknowns, layout) or []
    lines: dict[Equation, Line] = {}
    # What follows from the gradient alone comes first, before any parameter has a value.
    steps = sorted(
        (step for root in roots for step in _steps(root)), key=lambda step: step.rule != REARRANGING
    )
    for rule, equation, source in steps:
        facts = [source] if source and source in lines else [*posed.values(), *lines]
        line = lines.get(equation) or judged(rule, equation, layout, *facts)
        if line.verdict == Verdict.PROVED:
            lines[equation] = line
    is_solved = roots and all(_steps(root)[-1].equation in lines for root in roots)
    return ClosedForm(roots, tuple(lines.values())) if is_solved else None


def _is_entangled(gradient: Term, parameters: Sequence[t.Variable], layout: Layout) -> bool:
    """Whether a parameter shares a function or a divisor with one row's data, and so is stuck."""
    for part in subterms(typical_entry(gradient, layout)[0]):
        match part:
            case t.Apply(_, (inner, *_)) | t.Divide(_, inner) | t.Power(_, inner):
                if free_integers(inner) - layout.sizes and any(depends(inner, p) for p in parameters):
                    return True
    return False


def _roots(loss: Term, parameters: Sequence[t.Variable], layout: Layout) -> list[Root] | None:
    """Each value is in terms of the data and of the parameters before it."""
    if not parameters:
        return []
    alone = {parameter: _root(loss, parameter, layout) for parameter in parameters}
    found = _decoupled(list(alone.values()), parameters)
    # With the best intercept in the loss, the slope meets only centred sums, which keep their digits.
    for root in sorted(
        (root for root in alone.values() if root and root.parameter.is_scalar),
        key=lambda r: size(r.system.left),
    ):
        if found is None and root.is_linear:
            profile = substituted(loss, root.parameter, root.value)
            others = [_root(profile, other, layout) for other in parameters if other != root.parameter]
            found = _decoupled([other and other._replace(eliminated=root) for other in others], parameters)
    if found is None:
        return _together(loss, parameters, layout)
    rest = _roots(loss, [parameter for parameter in parameters if parameter != found.parameter], layout)
    return None if rest is None else [found, *rest]


class _Step(NamedTuple):
    rule: str
    equation: Equation
    source: Equation | None = None
    """The one equation that it follows from, if one is enough."""


def _steps(root: Root) -> list[_Step]:
    found = _steps(root.eliminated) if root.eliminated else []
    if root.system.left != root.parameter:
        found.append(_Step("substituting this" if root.eliminated else REARRANGING, root.system))
    match root:
        case Root(_, t.Entry(column), Equation(t.Multiply((t.Block(), unknowns)))):
            solved = Equation(unknowns, column)
        case _:
            solved = Equation(root.parameter, root.value)
    is_inverted = any(isinstance(part, t.Inverse) for part in subterms(root.value))
    rule = "multiplying by the inverse" if is_inverted else "isolating the parameter"
    return [*found, _Step(rule, solved, root.system)]


def _decoupled(candidates: Sequence[Root | None], parameters: Sequence[t.Variable]) -> Root | None:
    return next(
        (r for r in candidates if r and not any(depends(r.value, other) for other in parameters)), None
    )


def _root(loss: Term, parameter: t.Variable, layout: Layout) -> Root | None:
    scalar, axes = directly(loss, parameter, layout)
    scalar = tidied(scalar, layout)
    if parameter.shape.columns != ONE:
        return _matrix_root(scalar, axes, parameter, layout)
    slope, square = directly(matrix_form(scalar, axes, layout, ()), parameter, layout)
    if depends(slope, parameter):
        return _scalar_root(scalar, parameter, layout) if parameter.is_scalar else None
    slope = tidied(slope, layout)
    if is_zero(slope):
        return None
    scale = _common_scale(slope)
    matrix = _arranged(
        add(*sorted(addends(_scaled(slope, scale, layout)), key=size, reverse=True)), square, layout
    )
    vector = _arranged(_scaled(negative(_at_zero(scalar, [parameter])), scale, layout), axes, layout)
    matrix, vector = (divide(side, t.Number(factored(matrix).number)) for side in (matrix, vector))
    value = _shared_out(vector, matrix) if parameter.is_scalar else multiply(t.Inverse(matrix), vector)
    return Root(parameter, value, Equation(multiply(matrix, parameter), vector))


def _shared_out(whole: Term, divisor: Term) -> Term:
    """The quotient; the mean of y − ax is ȳ − a x̄."""
    is_plain = all(part.is_scalar and not isinstance(part, t.Sum) for part in subterms(*whole.children))
    if isinstance(divisor, t.Count) and isinstance(whole, t.Sum) and is_plain:
        return add(
            *(
                divide(total(whole.index, whole.lower, whole.upper, part), divisor)
                for part in addends(whole.body)
            )
        )
    return divide(whole, divisor)


def _at_zero(scalar: Term, parameters: Sequence[t.Variable]) -> Term:
    for parameter in parameters:
        scalar = substituted(scalar, parameter, t.zero(parameter.shape))
    return scalar


def _common_scale(slope: Term) -> Term:
    """The constant, such as 2/N, in front of the main term; a count of rows is not part of it."""
    main = max(
        addends(slope),
        key=lambda addend: (
            any(isinstance(p, t.Sum | t.Count) for p in factored(addend).above),
            size(addend),
        ),
    )
    found = factored(main)
    above = tuple(f for f in found.above if isinstance(f, t.Variable) and not f.indices)
    return Factors(
        found.number, above, tuple(f for f in found.below if not isinstance(f, t.Variable) or not f.indices)
    ).term


def _scaled(term: Term, scale: Term, layout: Layout) -> Term:
    return tidied(rewritten(add(*(divide(addend, scale) for addend in addends(term))), _mean_last), layout)


def _mean_last(term: Term) -> Term | None:
    """x̄ − xᵢ is −(xᵢ − x̄)."""
    match term:
        case t.Add((mean, t.Multiply((t.Number(-1), data)))) if any(
            isinstance(f, t.Count) for f in factored(mean).below
        ):
            return multiply(t.as_term(-1), add(data, negative(mean)))
    return None


def _arranged(scalar: Term, axes: Axes, layout: Layout) -> Term:
    """In matrix form where there is one."""
    if all(axis.size == ONE for axis in axes):
        return authors_form(scalar, axes, layout)
    found = matrix_form(scalar, axes, layout)
    return authors_form(scalar, axes, layout) if is_listed(found) else found


def _matrix_root(scalar: Term, axes: Axes, parameter: t.Variable, layout: Layout) -> Root | None:
    """Equations A W = C or W A = C."""
    offset = _at_zero(scalar, [parameter])
    finest = t.Variable(parameter.name, tuple(Affine.of(axis.letter) for axis in axes))
    for side, (moving, held) in enumerate((axes, axes[::-1])):
        other = layout.working_index(moving.size, free_integers(finest))
        by = t.Variable(
            parameter.name, (other, finest.indices[1]) if side == 0 else (finest.indices[0], other)
        )
        slope = tidied(directly(scalar, by, layout)[0], layout)
        if depends(slope, parameter) or held.letter in free_integers(slope) or is_zero(slope):
            continue
        scale, pair = _common_scale(slope), (moving, moving._replace(letter=str(other)))
        matrix = _arranged(_scaled(slope, scale, layout), pair, layout)
        known = _arranged(_scaled(negative(offset), scale, layout), axes, layout)
        if side:
            return Root(parameter, multiply(known, t.Inverse(matrix)), Equation(parameter * matrix, known))
        return Root(parameter, multiply(t.Inverse(matrix), known), Equation(matrix * parameter, known))
    return None


def _scalar_root(gradient: Term, parameter: t.Variable, layout: Layout) -> Root | None:
    """SymPy solves the equation once the parameter is out of every sum."""
    letters = Letters(layout, lambda part: isinstance(part, t.Add) and not depends(part, parameter))
    unknown = letters.letter(parameter)

    def outside(expr: Any) -> Any:
        sums = (
            s
            for s in expr.free_symbols
            if isinstance(letters.terms[s], t.Sum) and depends(letters.terms[s], parameter)
        )
        return expr.xreplace({symbol: split(letters.terms[symbol]) for symbol in sorted(sums, key=str)})

    def split(term: Any) -> Any:
        parts = sp.collect(sp.expand(outside(letters.write(term.body))), unknown, evaluate=False)
        return sp.Add(
            *(
                factor * letters.write(total(term.index, term.lower, term.upper, letters.read(rest)))
                for factor, rest in parts.items()
            )
        )

    numerator = sp.numer(sp.together(outside(letters.write(gradient))))
    if any(depends(letters.terms[symbol], parameter) for symbol in numerator.free_symbols - {unknown}):
        return None
    _, polynomial = sp.Poly(numerator, unknown).terms_gcd()
    if polynomial.length() != 2 or polynomial.degree() > 1 + layout.holds_of_all(
        parameter, Property.POSITIVE
    ):
        return None
    value = tidied(letters.read(sp.factor(-polynomial.TC() / polynomial.LC())), layout)
    found, unknown_power = factored(value), power(parameter, polynomial.degree())
    sides = multiply(*found.below, unknown_power), found._replace(below=()).term
    cleared = Equation(*(authors_form(side, (), layout) for side in sides))
    return Root(
        parameter,
        authors_form(power(value, Fraction(1, polynomial.degree())), (), layout),
        cleared,
        is_linear=False,
    )


def _together(loss: Term, parameters: Sequence[t.Variable], layout: Layout) -> list[Root] | None:
    """Scalars that are all coupled in one linear system."""
    if not all(parameter.is_scalar for parameter in parameters):
        return None
    gradients = [directly(loss, parameter, layout)[0] for parameter in parameters]
    slopes = [
        [directly(gradient, parameter, layout)[0] for parameter in parameters] for gradient in gradients
    ]
    if any(depends(slope, parameter) for row in slopes for slope in row for parameter in parameters):
        return None
    scale = _common_scale(tidied(slopes[0][0], layout))

    def cell(term: Term) -> Term:
        return authors_form(_scaled(term, scale, layout), (), layout)

    matrix = t.Block(tuple(tuple(map(cell, row)) for row in slopes))
    vector = t.Block(tuple((cell(negative(_at_zero(gradient, parameters))),) for gradient in gradients))
    system = Equation(matrix * t.Block(tuple((parameter,) for parameter in parameters)), vector)
    return [
        Root(p, t.Entry(t.Inverse(matrix) * vector, Affine(row)), system)
        for row, p in enumerate(parameters, 1)
    ]
