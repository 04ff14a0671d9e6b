"""One formula: from its LaTeX, through macros and atoms, to chains."""

from __future__ import annotations

import re
from typing import NamedTuple

from derivations.reading.atoms import Atom, visible
from derivations.reading.chains import read_chains
from derivations.reading.document import Formula, Source
from derivations.reading.grammar import parse_side, undefined_macros
from derivations.reading.joining import BREAK
from derivations.reading.macros import Macros, expand, standard_macros
from derivations.reading.nesting import nest
from derivations.reading.syntax import Chain, Node, Sign, Span, Unreadable
from derivations.reading.tokens import Token, tokenise
from derivations.results import Kind

MAX_FORMULA_LENGTH = 100_000

_DELIMITED = re.compile(r"(?:\$\$?|\\[(\[])(.*?)(?:\$\$?|\\[)\]])", re.DOTALL)
_LABEL = re.compile(r"\\(?:label|tag)\*?\s*\{([^{}]{1,200})\}")
_QUOTED_LINE = re.compile(r"[ ]{0,3}>")
_QUOTE_MARKS = re.compile(r"(?<=\n)[ >]+")


class Reading(NamedTuple):
    formula: Formula
    """Its macros include those that it defines itself."""
    remarks: list[tuple[Kind, str, Span]]


def read_latex(latex: str) -> Formula:
    """Bare mathematics, with or without delimiters."""
    source = Source("<text>", re.sub(r"\r\n?", "\n", latex))
    span = Span(len(source.text) - len(source.text.lstrip()), len(source.text.rstrip()))
    delimited = _DELIMITED.fullmatch(source.text, *span)
    body = Span(*delimited.span(1)) if delimited else span
    return read_formula(source, span, body, standard_macros(), display=True).formula


def read_side(latex: str, formula: Formula) -> Node:
    """An edited side of `formula`, with spans into `latex`. One that needs a repair is unreadable."""
    tokens = tokenise(_unquoted(BREAK.sub(" ", latex), formula.source, formula.span))
    atoms = visible(nest(expand(tokens, formula.macros, define=False)[0]))
    if not atoms:
        return Unreadable("a side is missing")
    side, repairs = parse_side(atoms)
    return Unreadable("a bracket has no partner", span=side.span) if repairs else side


def expanded_tokens(formula: Formula) -> list[Token]:
    """The body of the formula without the author's macros, their definitions or comments."""
    tokens = _tokens(formula.source, formula.body)
    return expand(tokens, formula.macros, define=False)[0]


def read_formula(
    source: Source, span: Span, body: Span, macros: Macros, *, display: bool, define: bool = True
) -> Reading:
    if body.end - body.start > MAX_FORMULA_LENGTH:
        return Reading(Formula(source, span, display, (_refused(source, body),), macros=macros), [])
    tokens, macros = expand(_tokens(source, body), macros, define=define)
    atoms = nest(tokens)
    chains, repairs = read_chains(atoms)
    remarks = [(Kind.TYPO, _repair_message(atom), Span(atom.start, atom.end)) for atom in repairs]
    if any(isinstance(side, Unreadable) for chain in chains for side in chain.sides):
        for atom in undefined_macros(atoms):
            remarks.append((Kind.UNKNOWN_MACRO, f"the macro {atom.text}", Span(atom.start, atom.end)))
    labels = tuple(_LABEL.findall(source[body]))
    return Reading(Formula(source, span, display, chains, labels=labels, body=body, macros=macros), remarks)


def _tokens(source: Source, body: Span) -> list[Token]:
    return tokenise(_unquoted(source[body], source, body), body.start)


def _unquoted(latex: str, source: Source, span: Span) -> str:
    """Blank the `>` that starts each line of a formula in a Markdown quotation."""
    if "\n" in latex and _QUOTED_LINE.match(source.text, span.start - source.place(span.start).column + 1):
        return _QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), latex)
    return latex


def _refused(source: Source, body: Span) -> Chain:
    """One unreadable step in place of all that an overlong formula holds."""
    at = max(body.start, source.text.find("=", *body))
    side = Unreadable(f"the formula is longer than {MAX_FORMULA_LENGTH:,} characters", span=Span(at, at + 1))
    return Chain((side, side), (Sign("=", span=side.span),), span=side.span)


def _repair_message(bracket: Atom) -> str:
    if bracket.role == "open":
        return f"this {bracket.text} is never closed; read as closed at the end"
    return f"this {bracket.text} closes nothing; read without it"
