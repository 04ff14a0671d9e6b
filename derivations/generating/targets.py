"""What to differentiate by: a parameter, or its rows or entries where the loss is written in those."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Loss
from derivations.algebra.printing import plain
from derivations.algebra.sympy_claims import subscript_ranges
from derivations.algebra.terms import Variable
from derivations.algebra.walking import subterms
from derivations.errors import DerivationsError
from derivations.generating.calculus import depends
from derivations.generating.layout import Layout


class Target(NamedTuple):
    parameter: Variable
    view: Variable
    """The parameter itself, a typical row or entry such as wₖ, or a numbered entry such as b₂."""
    row: Variable
    """What a row of Hessian blocks belongs to: the view, or a typical entry if the view is a matrix."""
    column: Variable
    """The same with other indices."""

    @property
    def is_numbered(self) -> bool:
        return self.view != self.parameter and not self.view.indices[0].symbols

    @property
    def is_typical(self) -> bool:
        return self.view != self.parameter and not self.is_numbered


def targets_of(loss: Loss, layout: Layout) -> list[Target]:
    _require_parameters(loss)
    views = [(parameter, view) for parameter in loss.parameters for view in _views(parameter, loss, layout)]
    rows = [_fixed(view, map(layout.free_index, view.axes)) if view.axes[1:] else view for _, view in views]
    return [Target(*pair, row, _with_new_indices(row, layout)) for pair, row in zip(views, rows, strict=True)]


def _require_parameters(loss: Loss) -> None:
    for position, parameter in enumerate(loss.parameters):
        if not depends(loss.term, parameter):
            raise DerivationsError(f"{loss.name} does not depend on {plain(parameter)}")
        if any(depends(parameter, earlier) for earlier in loss.parameters[:position]):
            raise DerivationsError(f"{plain(parameter)} is named twice among the parameters")


def _views(parameter: Variable, loss: Loss, layout: Layout) -> list[Variable]:
    if not parameter.axes:
        return [parameter]
    variables = (part for part in subterms(loss.term) if isinstance(part, Variable))
    subscripts = [view.indices for view in variables if view.family == parameter.family]
    firsts = {indices[0] for indices in subscripts if indices}
    summed_from, _ = subscript_ranges(loss.term).get((parameter.family, 0), (ONE, ONE))
    if Affine() in {*firsts, summed_from}:
        raise DerivationsError(f"{parameter.name} counts from 1: give its entry 0 a name of its own")
    (length, *others), depth = parameter.axes, max(map(len, subscripts))
    if firsts and not others and not any(index.symbols for index in (length, *firsts)):
        return [_fixed(parameter, [Affine(row + 1)]) for row in range(length.constant)]
    return [_fixed(parameter, map(layout.free_index, parameter.axes[:depth]))]


def _fixed(view: Variable, indices: Iterable[Affine]) -> Variable:
    """The view with more of its subscripts fixed."""
    more = tuple(indices)
    return Variable(view.name, (*view.indices, *more), view.axes[len(more) :])


def _with_new_indices(view: Variable, layout: Layout) -> Variable:
    indices = (layout.free_index(layout.ranges[str(i)][1]) if i.symbols else i for i in view.indices)
    return Variable(view.name, tuple(indices), view.axes)
