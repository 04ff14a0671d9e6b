"""A derivation as Markdown: a note that stands alone, and in which `check` proves every step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE
from derivations.algebra.claims import Range
from derivations.algebra.printing import latex
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_families, free_integers, subterms
from derivations.generating.abbreviating import Abbreviations
from derivations.generating.chains import Chain, result
from derivations.generating.convexity import Convexity
from derivations.generating.glossary import Glossary, display, listed
from derivations.generating.matrices import is_listed
from derivations.generating.preparing import FROM_ONE
from derivations.generating.rules import MATRIX_FORM
from derivations.generating.solving import REARRANGING
from derivations.generating.working import Working

_CONVEX = "convex, and a stationary point is a global minimum"
_CONVEX_IN_PARTS = "convex on any convex set where it is smooth, and a stationary point is its minimum there"


def note(working: Working) -> str:
    return "\n\n".join(_Note(working).paragraphs()) + "\n"


def summary(working: Working) -> str:
    """The loss and its gradient, as one formula."""
    loss, name = working.loss, t.Variable(working.loss.name)
    gradients = [
        (t.Derivative(name, parameter), working.gradient(parameter)) for parameter in loss.parameters
    ]
    rows: list[tuple[Term, Term]] = [(name, loss.term), *gradients]
    return display([" &= ".join(latex(side, loss.spellings) for side in row) for row in rows])


def _with_rule(row: str, rule: str) -> str:
    return rf"{row} && \text{{({rule})}}"


def _worth_showing(chains: Iterable[Chain]) -> list[Chain]:
    """A matrix form that only lists the entries again adds nothing."""
    return [chain for chain in chains if chain[0].rule != MATRIX_FORM or not is_listed(result(chain))]


class _Note:
    def __init__(self, working: Working) -> None:
        self.working, self.loss = working, working.loss
        chains = [working.rewriting, *working.first.values(), *working.second.values()]
        shown = [line.equation.right for chain in chains for line in chain]
        self.convexity = working.convexity
        names = Abbreviations(self.loss, working.term, working.layout, shown)
        self.glossary = Glossary(self.loss, working.layout, names)
        self.fold, self.shortened = names.fold, names.shortened
        self.tex, self.maths = self.glossary.tex, self.glossary.maths

    def paragraphs(self) -> Iterator[str]:
        yield from self._loss()
        yield "## Gradient"
        for chain in _worth_showing(self.working.first.values()):
            yield from self._chains([chain])
        yield "## Hessian"
        yield from self._hessian(_worth_showing(self.working.second.values()))
        yield "## Stationary point"
        yield from self._closed_form()
        if self.convexity:
            yield "## Convexity"
            yield from self._convexity(self.convexity)

    def _loss(self) -> Iterator[str]:
        name, parameters = t.Variable(self.loss.name), self.loss.parameters
        written = self.shortened(self.working.layout.relettered(self.loss.term))
        rewritten = [self.fold(line.equation.right) for line in self.working.rewriting]
        yield f"# Minimising {self.maths(name)} over {listed(map(self.maths, parameters))}"
        yield from self.glossary.introductions([*parameters, written, *rewritten])
        if any(line.rule == FROM_ONE for line in self.working.rewriting):
            yield "Entries are counted from 1 here, so a subscript that ran from 0 has gone up by one."
        facts = list(dict.fromkeys(map(self.glossary.fact, self.loss.facts)))
        yield f"Assume that {listed(facts)}. The loss is" if facts else "The loss is"
        yield display(
            [
                f"{self.tex(name)} &= {self.tex(written)}",
                *self._links(self.working.rewriting, written, rewritten),
            ]
        )

    def _links(self, chain: Chain, start: Term, sides: Sequence[Term]) -> list[str]:
        """A step that only puts a short name in is not seen."""
        steps = zip(chain, [start, *sides], sides, strict=False)
        return [
            _with_rule(f"&= {self.tex(side)}", line.rule) for line, before, side in steps if side != before
        ]

    def _chains(self, chains: Sequence[Chain]) -> Iterator[str]:
        rows, shown = [], []
        for chain in chains:
            start, *sides = map(
                self.shortened, [chain[0].equation.left, *(line.equation.right for line in chain)]
            )
            first, *others = self._links(chain, start, sides)
            rows += [f"{self.tex(start)} {first}", *others]
            shown += [start, *sides]
        yield from self.glossary.introductions(shown)
        ranges = self.working.layout.ranges
        if free := [index for index in ranges if any(index in free_integers(term) for term in shown)]:
            yield f"For {listed(self.glossary.fact(Range(index, *ranges[index])) for index in free)},"
        yield display(rows)

    def _hessian(self, chains: Sequence[Chain]) -> Iterator[str]:
        if not chains:
            yield "The second derivatives could not be proved, so they are not shown."
        elif all(len(chain) == 1 for chain in chains):
            yield from self._chains(chains)
        else:
            for chain in chains:
                yield from self._chains([chain])

    def _closed_form(self) -> Iterator[str]:
        if self.working.closed_form is None:
            yield "No closed form was found, so finding where the gradient vanishes takes a numerical method."
            return
        roots, lines = self.working.closed_form
        sides = {
            (line.rule, line.equation): (
                self.shortened(line.equation.left),
                self.shortened(line.equation.right),
            )
            for line in lines
        }
        yield from self.glossary.introductions([side for pair in sides.values() for side in pair])
        firsts = (root.eliminated or root for root in roots if not isinstance(root.value, t.Entry))
        alone = {root.parameter: root.system for root in firsts}
        posed = []
        for unknown in self.working.posed:
            slope = self.fold(t.Derivative(self.loss.term, unknown))
            posed.append(f"{self.tex(slope)} &= {self.tex(t.zero(slope.shape))}")
            if unknown in alone and (pair := sides.pop((REARRANGING, alone[unknown]), None)):
                posed[-1] += r" \implies " + " = ".join(map(self.tex, pair))
        yield "Set the gradient to zero:"
        yield display(posed)
        yield "Solving gives"
        yield display(
            [_with_rule(" &= ".join(map(self.tex, pair)), rule) for (rule, _), pair in sides.items()]
        )
        if needs := list(dict.fromkeys(self._needs(right for _, right in sides.values()))):
            yield f"provided that {listed(needs)}."

    def _needs(self, values: Iterable[Term]) -> Iterator[str]:
        for part in subterms(*values):
            match part:
                case t.Inverse(t.Block()):
                    yield "the matrix is invertible"
                case t.Inverse(matrix):
                    yield f"{self.maths(matrix)} is invertible"
                case t.Divide(_, divisor) if free_families(divisor):
                    yield f"{self.maths(divisor)} is not zero"

    def _convexity(self, convexity: Convexity) -> Iterator[str]:
        moves = (" along ".join(map(self.maths, pair)) for pair in convexity.directions.items())
        yield f"Move {listed(moves)}. The curvature in this direction, which may be any, is as follows."
        yield from self._chains([convexity.chain])
        needs = [
            f"{self.maths(data)} is {'never negative' if ONE in data.shape else 'positive semi-definite'}"
            for data in convexity.provisos
        ]
        opening = f"If {listed(needs)}, no term" if needs else "No term"
        name = self.maths(t.Variable(self.loss.name))
        conclusion = _CONVEX_IN_PARTS if convexity.has_gaps else _CONVEX
        yield f"{opening} on the right is negative. So {name} is {conclusion}."
