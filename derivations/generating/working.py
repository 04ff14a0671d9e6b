"""The working of one derivation. Each part is derived and judged when it is first asked for."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from itertools import combinations_with_replacement

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE
from derivations.algebra.claims import Equation, Loss
from derivations.algebra.terms import Term
from derivations.generating import rules
from derivations.generating.building import built, rewritten, size, transposed
from derivations.generating.chains import (
    Chain,
    Proposals,
    UnprovedError,
    chain_from,
    chain_to_the_end,
    result,
)
from derivations.generating.convexity import Convexity, convexity_of
from derivations.generating.entries import entry
from derivations.generating.layout import Layout
from derivations.generating.matrices import Axis, authors_form, matrix_form
from derivations.generating.preparing import require_smooth, rewritings
from derivations.generating.solving import ClosedForm, closed_form
from derivations.generating.targets import Target, targets_of
from derivations.generating.tidying import tidied

# Past this many first derivatives, or this length of one, the steps to a second would only bury it.
_MOST_WORKED_IN_FULL, _LONGEST_WORKED_IN_FULL = 2, 60
# The blocks grow as the square of this, and tidying them would take longer than proving them.
_MOST_TIDIED = 6


class Working:
    def __init__(self, loss: Loss) -> None:
        self.loss, self.layout = loss, Layout(loss)
        self.rewriting = chain_from(loss.term, rewritings(loss, self.layout), self.layout)
        prepared = result(self.rewriting) if self.rewriting else loss.term
        require_smooth(prepared, loss)
        self.term = rewritten(prepared, built)
        """The loss, ready to differentiate."""
        self.layout.reserve(self.term)
        self.targets = targets_of(replace(loss, term=self.term), self.layout)
        self.first: dict[t.Variable, Chain] = {}
        """By each target, and by each parameter that is gathered from a typical one."""
        self._unfinished: dict[Target, Term] = {}
        for target in self.targets:
            self._differentiate(target)

    def _derivative(self, proposals: Proposals, *variables: t.Variable) -> Chain:
        start = self.loss.term
        for variable in variables:
            start = t.Derivative(start, variable)
        return chain_to_the_end(start, proposals, self.layout)

    def _finished(self, chain: Chain) -> Chain:
        return chain + chain_from(result(chain), rules.finishes(result(chain), self.layout), self.layout)

    def _differentiate(self, target: Target) -> None:
        parameter, view = target.parameter, target.view
        chain = self._derivative(rules.worked_out(self.term, view, self.layout), view)
        self._unfinished[target] = result(chain)
        if target.is_typical:
            self.first[view] = chain
            chain = self._derivative(self._gathered(result(chain), (view, parameter)), parameter)
        self.first[parameter if target.is_typical else view] = self._finished(chain)

    def _gathered(self, term: Term, *parts: tuple[t.Variable, t.Variable]) -> Proposals:
        """A derivative by typical views, as the derivative by the parameters that they are parts of."""
        inner = [self.layout.working_index(length, ()) for length in term.shape]
        axes = [
            Axis(str(index), length)
            for view, parameter in parts
            for index, length in zip((*view.indices, *inner), parameter.axes, strict=False)
        ]
        return [(rules.MATRIX_FORM, matrix_form(entry(term, *inner), tuple(axes), self.layout))]

    def _views(self, parameter: t.Variable) -> list[t.Variable]:
        return [target.view for target in self.targets if target.parameter == parameter]

    def gradient(self, parameter: t.Variable) -> Term:
        if parameter in self.first:
            return result(self.first[parameter])
        return t.Block(tuple((result(self.first[view]),) for view in self._views(parameter)))

    @cached_property
    def second(self) -> dict[tuple[t.Variable, t.Variable], Chain]:
        """By each pair of targets, and of the vectors gathered from them. Empty if one is not proved."""
        chains: dict[tuple[t.Variable, t.Variable], Chain] = {}
        try:
            for one, other in combinations_with_replacement(self.targets, 2):
                chain = self._derivative(self._again(one, other), one.row, other.column)
                is_whole = not one.is_typical and not other.is_typical
                chains[one.view, other.view] = self._finished(chain) if is_whole else chain
                if not is_whole and not any(
                    each.is_numbered or each.parameter.axes[1:] for each in (one, other)
                ):
                    gathered = self._gathered(
                        result(chain), (one.row, one.parameter), (other.column, other.parameter)
                    )
                    chains[one.parameter, other.parameter] = self._derivative(
                        gathered, one.parameter, other.parameter
                    )
        except UnprovedError:
            return {}
        return chains

    def _again(self, one: Target, other: Target) -> Proposals:
        gradient, layout = self._unfinished[one], self.layout
        if one.row != one.view:
            gradient = authors_form(entry(gradient, *one.row.indices), (), layout)
        if len(self.targets) > _MOST_WORKED_IN_FULL or size(gradient) > _LONGEST_WORKED_IN_FULL:
            scalar, axes = rules.directly(gradient, other.column, layout)
            scalar = scalar if len(self.targets) > _MOST_TIDIED else tidied(scalar, layout)
            yield "differentiating again", authors_form(scalar, axes, layout)
        else:
            yield "inserting the first derivative", t.Derivative(gradient, other.column)
            yield from rules.worked_out(gradient, other.column, layout)

    def hessian(self, one: t.Variable, other: t.Variable) -> Term:
        """The block with a row for each entry of `one`. Of a matrix parameter, a typical part."""
        if not self.second:
            raise UnprovedError(f"the Hessian of {self.loss.name} could not be proved")
        for pair in ((one, other), (other, one)):
            if pair in self.second:
                block = result(self.second[pair])
                is_turned = one.is_scalar if ONE in block.shape else pair != (one, other)
                return transposed(block) if is_turned else block
        rows, columns = (self._views(variable) or [variable] for variable in (one, other))
        cells = tuple(tuple(self.hessian(row, column) for column in columns) for row in rows)
        return cells[0][0] if len(rows) == len(columns) == 1 else t.Block(cells)

    @cached_property
    def posed(self) -> dict[t.Variable, Equation]:
        """Each unknown, with its gradient set to zero."""
        unknowns = (target.view if target.is_numbered else target.parameter for target in self.targets)
        return {unknown: Equation(self.gradient(unknown), t.zero(unknown.shape)) for unknown in unknowns}

    @cached_property
    def closed_form(self) -> ClosedForm | None:
        return closed_form(self.term, self.posed, self.layout)

    @cached_property
    def convexity(self) -> Convexity | None:
        pairs = combinations_with_replacement(self.targets, 2)
        blocks = {(one, other): self.second[one.view, other.view] for one, other in pairs if self.second}
        return convexity_of(self.term, blocks, self.layout) if blocks else None
