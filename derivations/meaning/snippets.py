"""LaTeX strings that a program passes, as the statements of a small document."""

from __future__ import annotations

from collections.abc import Iterable

from derivations.errors import DerivationsError
from derivations.meaning.statements import Position, Side, Statement, statements
from derivations.reading.directives import Comment, resolve
from derivations.reading.document import Directive, Document, Formula, Source
from derivations.reading.formulas import read_latex
from derivations.reading.macros import standard_macros
from derivations.reading.syntax import Chain, Sign, Span, Unreadable


def _assumption(text: str) -> Directive:
    source = Source("<given>", f"assume {text}")
    directives, _ = resolve([Comment(source, Span(0, len(source.text)), 0, 0, standard_macros())], [])
    sides = [
        side
        for directive in directives
        for formula in directive.formulas
        for chain in formula.chains
        for side in chain.sides
    ]
    reasons = [side.reason for side in sides if isinstance(side, Unreadable)]
    if reasons or not sides:
        raise DerivationsError(
            f"cannot read the given `{text}`: {reasons[0] if reasons else 'it holds no formula'}"
        )
    return directives[0]


def document_of(formulas: Iterable[Formula], given: Iterable[str]) -> Document:
    """What is given reads like `assume` comments at the top."""
    return Document("<text>", tuple(formulas), directives=tuple(map(_assumption, given)))


def _side(latex: str, position: Position) -> Side:
    formula = read_latex(latex)
    match formula.chains:
        case (Chain((node,)),) if node is not None and not formula.chains[0].repaired:
            return Side(node, formula, position)
        case (Chain((_,)),):
            return Side(Unreadable("a bracket has no partner", span=formula.body), formula, position)
    return Side(Unreadable(f"`{latex}` is not one expression", span=formula.body), formula, position)


def one_step(lhs: str, rhs: str, given: Iterable[str]) -> list[Statement]:
    """The given statements, and last the step."""
    premises = statements(document_of((), given))
    position = Position(len(premises), 0, 0)
    left, right = _side(lhs, position), _side(rhs, position)
    chain = Chain((left.node, right.node), (Sign("="),))
    return [*premises, Statement((left, right), chain, right.formula, position)]
