"""Chains of proved steps. A step that is proposed but not proved is left out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from derivations.algebra.claims import Claim, Equation, Fact
from derivations.algebra.printing import describe, plain
from derivations.algebra.terms import Derivative, Term
from derivations.algebra.walking import subterms
from derivations.errors import DerivationsError
from derivations.generating.layout import Layout
from derivations.judging.verdicts import judge
from derivations.results import Step, Verdict

Proposals = Iterable[tuple[str, Term]]
"""Terms that should each equal the one before, with the name of the rule that leads there."""


class UnprovedError(DerivationsError):
    """A derived formula that could not be proved, and so is not handed on."""


@dataclass(frozen=True, repr=False)
class Line:
    """One judged step, and the rule that it applies."""

    rule: str
    equation: Equation
    step: Step

    @property
    def verdict(self) -> Verdict:
        return self.step.verdict

    def __repr__(self) -> str:
        return f"{describe(self.equation)}    ({self.rule})"


Chain = tuple[Line, ...]


def result(chain: Chain) -> Term:
    return chain[-1].equation.right


def is_open(term: Term) -> bool:
    """Whether a derivative is still to be taken."""
    return any(isinstance(part, Derivative) for part in subterms(term))


def judged(rule: str, equation: Equation, layout: Layout, *facts: Fact) -> Line:
    return Line(rule, equation, judge(Claim(equation, (*facts, *layout.facts_for(equation)))))


def chain_from(start: Term, proposals: Proposals, layout: Layout) -> Chain:
    lines, reached = [], start
    for rule, proposal in proposals:
        if (term := layout.relettered(proposal)) != reached:
            line = judged(rule, Equation(reached, term), layout)
            if line.verdict == Verdict.PROVED:
                lines.append(line)
                reached = term
    return tuple(lines)


def chain_to_the_end(start: Term, proposals: Proposals, layout: Layout) -> Chain:
    """A chain that leaves no derivative open; failing that, the last proposal in one step."""
    proposals = list(proposals)
    chain = chain_from(start, proposals, layout)
    if chain and not is_open(result(chain)):
        return chain
    last = layout.relettered(proposals[-1][1])
    line = judged("the rules of differentiation", Equation(start, last), layout)
    if line.verdict != Verdict.PROVED:
        raise UnprovedError(f"could not prove the derived formula {plain(last)}: {line.step.message}")
    return (line,)
