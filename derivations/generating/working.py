"""The judged chains of a derivation. A step that is proposed but not proved is left out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Claim, Equation, Fact, Loss
from derivations.algebra.printing import plain
from derivations.algebra.sympy_claims import subscript_ranges
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_integers, subterms
from derivations.errors import DerivationsError
from derivations.generating import convexity, rules, solving
from derivations.generating.building import add, built, multiply, power, rewritten, transposed
from derivations.generating.entries import entry
from derivations.generating.layout import Layout
from derivations.generating.matrices import Axis, authors_form, matrix_form
from derivations.generating.preparing import require_smooth, rewritings
from derivations.generating.tidying import tidied
from derivations.judging.verdicts import judge
from derivations.results import Step, Verdict

# With more first derivatives than this, each second derivative takes one step: there are too many to work.
_MOST_WORKED_IN_FULL = 2


class UnprovedError(DerivationsError):
    """A derived formula that could not be proved, and so is not handed on."""


@dataclass(frozen=True)
class Line:
    """One proved step, and the rule that it applies."""

    rule: str
    equation: Equation
    step: Step

    def __str__(self) -> str:
        return f"{plain(self.equation.left)} = {plain(self.equation.right)}    ({self.rule})"


Chain = tuple[Line, ...]


def result(chain: Chain) -> Term:
    return chain[-1].equation.right


@dataclass(frozen=True)
class Convexity:
    directions: tuple[t.Variable, ...]
    chain: Chain
    provisos: tuple[t.Variable, ...]
    """The data that must not be negative."""
    has_gaps: bool


def _is_open(term: Term) -> bool:
    return any(isinstance(part, t.Derivative) for part in subterms(term))


def _spanned(view: t.Variable, indices: Iterable[Affine]) -> t.Variable:
    """The view with more of its subscripts fixed."""
    fixed = tuple(indices)
    return t.Variable(view.name, (*view.indices, *fixed), view.axes[len(fixed) :])


class Working:
    """Each part is worked out and judged when it is first asked for."""

    def __init__(self, loss: Loss) -> None:
        self.loss, self.layout = loss, Layout(loss)
        self.views = {parameter: self._views(parameter) for parameter in loss.parameters}
        """What to differentiate by: a parameter, or its rows or entries where the loss names those."""
        self.pairs = list(
            combinations_with_replacement([v for views in self.views.values() for v in views], 2)
        )
        self._rows = {view: self._at_most_a_vector(view) for views in self.views.values() for view in views}
        self._columns = {view: self._with_new_indices(row) for view, row in self._rows.items()}

    def _views(self, parameter: t.Variable) -> list[t.Variable]:
        used = [
            part
            for part in subterms(self.loss.term)
            if isinstance(part, t.Variable) and part.family == parameter.family
        ]
        firsts = [view.indices[len(parameter.indices) :][:1] for view in used]
        lowest = subscript_ranges(self.loss.term).get((parameter.family, 0), (ONE,))[0]
        if parameter.axes and ((Affine(),) in firsts or lowest == Affine()):
            raise DerivationsError(
                f"{parameter.name} has an entry 0 beside those from 1 on: give that one a name of its own"
            )
        depth = max(len(view.indices) for view in used) - len(parameter.indices)
        is_numbered = depth == 1 == len(parameter.axes) and not parameter.axes[0].symbols
        if is_numbered and not any(index.symbols for view in used for index in view.indices):
            return [_spanned(parameter, [Affine(row + 1)]) for row in range(parameter.axes[0].constant)]
        return [_spanned(parameter, map(self.layout.free_index, parameter.axes[:depth]))]

    def _at_most_a_vector(self, view: t.Variable) -> t.Variable:
        return _spanned(view, map(self.layout.free_index, view.axes)) if len(view.axes) > 1 else view

    def _with_new_indices(self, view: t.Variable) -> t.Variable:
        indices = (
            self.layout.free_index(self.layout.ranges[str(i)][1]) if i.symbols else i for i in view.indices
        )
        return t.Variable(view.name, tuple(indices), view.axes)

    def judged(self, rule: str, left: Term, right: Term, *facts: Fact) -> Line:
        equation = Equation(left, right)
        return Line(rule, equation, judge(Claim(equation, (*facts, *self.layout.facts_for(equation)))))

    def chain(self, start: Term, proposals: Iterable[tuple[str, Term]]) -> Chain:
        lines: list[Line] = []
        for rule, term in proposals:
            previous, term = result(tuple(lines)) if lines else start, self.layout.relettered(term)
            if (
                term != previous
                and (line := self.judged(rule, previous, term)).step.verdict == Verdict.PROVED
            ):
                lines.append(line)
        return tuple(lines)

    def derivative(self, start: Term, proposals: Iterable[tuple[str, Term]]) -> Chain:
        proposals = list(proposals)
        chain = self.chain(start, proposals)
        if chain and not _is_open(result(chain)):
            return chain
        line = self.judged("the rules of differentiation", start, self.layout.relettered(proposals[-1][1]))
        if line.step.verdict != Verdict.PROVED:
            formula = plain(line.equation.right)
            raise UnprovedError(
                f"could not prove that a derivative of the loss is {formula}: {line.step.message}"
            )
        return (line,)

    @cached_property
    def rewriting(self) -> Chain:
        return self.chain(self.loss.term, rewritings(self.loss, self.layout))

    @cached_property
    def term(self) -> Term:
        """The loss, ready to differentiate."""
        term = result(self.rewriting) if self.rewriting else self.loss.term
        require_smooth(term, self.loss)
        return rewritten(term, built)

    @cached_property
    def first(self) -> dict[t.Variable, Chain]:
        """By view, and by each parameter that is gathered from a typical row or entry."""
        chains = {}
        for parameter, views in self.views.items():
            for view in views:
                proposals = rules.worked_out(self.term, view, self.layout)
                chains[view] = self.derivative(t.Derivative(self.loss.term, view), proposals)
            if parameter not in views and len(views) == 1:
                gathered = self._gathered(result(chains[views[0]]), views[0], parameter)
                chains[parameter] = self.derivative(
                    t.Derivative(self.loss.term, parameter), [(rules.MATRIX_FORM, gathered)]
                )
        return {
            view: self._finished(chain) if view in self.views else chain for view, chain in chains.items()
        }

    def _finished(self, chain: Chain) -> Chain:
        return chain + self.chain(result(chain), rules.finishes(result(chain), self.layout))

    def _gathered(self, term: Term, view: t.Variable, parameter: t.Variable) -> Term:
        inner = [self.layout.working_index(size, ()) for size in view.axes]
        axes = map(Axis, map(str, (*view.indices, *inner)), parameter.axes)
        return matrix_form(entry(term, *inner), tuple(axes), self.layout)

    def gradient(self, parameter: t.Variable) -> Term:
        if parameter in self.first:
            return result(self.first[parameter])
        return t.Block(tuple((result(self.first[view]),) for view in self.views[parameter]))

    def _typical(self, view: t.Variable) -> Term:
        """The first derivative that the second ones start from: before its matrix form, and no matrix."""
        term = result(
            tuple(line for line in self.first[view] if line.rule not in (rules.MATRIX_FORM, rules.SYMMETRY))
        )
        if self._rows[view] == view:
            return term
        return authors_form(entry(term, *self._rows[view].indices), (), self.layout)

    def _second_derivative(self, one: t.Variable, other: t.Variable) -> t.Derivative:
        return t.Derivative(t.Derivative(self.loss.term, self._rows[one]), self._columns[other])

    @cached_property
    def second(self) -> dict[tuple[t.Variable, t.Variable], Chain]:
        chains = {}
        for one, other in self.pairs:
            chain = self.derivative(self._second_derivative(one, other), self._again(one, other))
            is_whole = one in self.views and other in self.views
            chains[one, other] = self._finished(chain) if is_whole else chain
        for one, other in self.pairs:
            wholes = [next(p for p, views in self.views.items() if view in views) for view in (one, other)]
            if tuple(wholes) not in chains and all(
                len(p.axes) < 2 and len(self.views[p]) == 1 for p in wholes
            ):
                chains[wholes[0], wholes[1]] = self._gathered_second(
                    result(chains[one, other]), one, other, wholes
                )
        return chains

    def _again(self, one: t.Variable, other: t.Variable) -> Iterator[tuple[str, Term]]:
        gradient, by = self._typical(one), self._columns[other]
        if len(self._rows) > _MOST_WORKED_IN_FULL:
            scalar, axes = rules.directly(gradient, by, self.layout)
            yield "differentiating again", authors_form(tidied(scalar, self.layout), axes, self.layout)
        else:
            yield "inserting the first derivative", t.Derivative(gradient, by)
            yield from rules.worked_out(gradient, by, self.layout)

    def _gathered_second(
        self, term: Term, one: t.Variable, other: t.Variable, wholes: Sequence[t.Variable]
    ) -> Chain:
        views = self._rows[one], self._columns[other]
        inner = [self.layout.working_index(size, ()) for size in term.shape]
        axes = [
            Axis(str(view.indices[-1] if not view.axes else inner[0]), *p.axes)
            for view, p in zip(views, wholes, strict=True)
            if p.axes
        ]
        start = t.Derivative(t.Derivative(self.loss.term, wholes[0]), wholes[1])
        return self.derivative(
            start, [(rules.MATRIX_FORM, matrix_form(entry(term, *inner), tuple(axes), self.layout))]
        )

    def hessian(self, one: t.Variable, other: t.Variable) -> Term:
        """The block with a row for each entry of `one`. Of a matrix parameter, a typical part."""
        for pair in ((one, other), (other, one)):
            if pair in self.second:
                block = result(self.second[pair])
                is_turned = one.is_scalar if ONE in block.shape else pair != (one, other)
                return transposed(block) if is_turned else block
        rows, columns = (self.views.get(parameter, [parameter]) for parameter in (one, other))
        cells = tuple(tuple(self.hessian(row, column) for column in columns) for row in rows)
        return cells[0][0] if len(rows) == len(columns) == 1 else t.Block(cells)

    @cached_property
    def posed(self) -> tuple[Equation, ...]:
        return tuple(Equation(self.gradient(p), t.zero(p.shape)) for p in self.loss.parameters)

    @cached_property
    def solution(self) -> tuple[list[solving.Root], Chain] | None:
        """The roots, and the equations that lead to them, each of which follows from those before."""
        unknowns = [view for p, views in self.views.items() for view in (views if len(views) > 1 else [p])]
        if any(solving.is_entangled(equation.left, unknowns, self.layout) for equation in self.posed):
            return None
        roots = solving.roots(self.term, unknowns, self.layout)
        if not roots:
            return None
        lines: dict[Equation, Line] = {}
        for rule, equation in (step for root in roots for step in solving.steps(root)):
            if equation not in lines:
                line = self.judged(rule, equation.left, equation.right, *self.posed, *lines)
                if line.step.verdict == Verdict.PROVED:
                    lines[equation] = line
        is_solved = all(solving.steps(root)[-1][1] in lines for root in roots)
        return (roots, tuple(lines.values())) if is_solved else None

    @cached_property
    def convexity(self) -> Convexity | None:
        # Among many parameters, one whose own curvature has no evident sign spares a long search.
        own = (
            result(self.second[view, view])
            for view in self._rows
            if view.is_scalar and not free_integers(view)
        )
        is_long = len(self._rows) > _MOST_WORKED_IN_FULL
        if is_long and any(
            convexity.provisos(term, self.loss.parameters, self.layout) is None for term in own
        ):
            return None
        ranks = {parameter.name: parameter.family[1] for parameter in self.loss.parameters}
        arrays_first = sorted(ranks, key=lambda name: -ranks[name])
        names = {name: self.layout.new_name(("uvhd", "vuhd", "VUD")[ranks[name]]) for name in arrays_first}
        directions = {p: t.Variable(names[p.name], p.indices, p.axes) for p in self.loss.parameters}
        start = add(*(self._along(one, other, names) for one, other in self.pairs))
        for curvature in convexity.curvatures(self.term, directions, self.layout):
            provisos = convexity.provisos(curvature, self.loss.parameters, self.layout)
            if provisos is not None and (
                chain := self.chain(start, [("gathering the terms into squares", curvature)])
            ):
                return Convexity(
                    tuple(directions.values()),
                    chain,
                    tuple(provisos),
                    convexity.has_gaps(self.term, self.loss.parameters, self.layout),
                )
        return None

    def _along(self, one: t.Variable, other: t.Variable, names: dict[str, str]) -> Term:
        """What one block of the Hessian adds to vᵀHv."""
        block = self._second_derivative(one, other)
        left, right = (
            t.Variable(names[v.name], v.indices, v.axes) for v in (self._rows[one], self._columns[other])
        )
        if left.is_scalar:
            left, right = right, left
        factors = (
            [power(left, 2), block] if left == right and left.is_scalar else [transposed(left), block, right]
        )
        term = multiply(t.as_term(1 if one == other else 2), *factors)
        for index in sorted(free_integers(term).intersection(self.layout.ranges), reverse=True):
            term = t.Sum(index, *self.layout.ranges[index], term)
        return term
