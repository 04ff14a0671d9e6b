"""A document's text and formulas as HTML, with each step marked at its relation sign."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from derivations.output import markup
from derivations.output.mathml import anchor, mathml
from derivations.output.wording import MARKS, MEANINGS, details, tally
from derivations.reading.document import Document, Formula, Source
from derivations.reading.formulas import expanded_tokens
from derivations.reading.markdown import FRONT_MATTER
from derivations.reading.tokens import Token, spell
from derivations.results import Kind, Place, Report, Step

TEMPLATES = Path(__file__).with_name("templates")
_PUNCTUATION = re.compile(r" ?[.,;:、。]|")


@cache
def templates() -> Environment:
    environment = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True)
    environment.globals |= {"MARKS": MARKS, "MEANINGS": MEANINGS, "details": details, "in_words": tally}
    environment.globals["typeset"] = lambda latex: Markup(mathml(latex, display=True))
    environment.filters["prose"] = _prose
    return environment


def _prose(message: str) -> Markup:
    """Messages quote LaTeX between backticks."""
    pieces = re.split("`([^`]+)`", message)
    return Markup().join(Markup(mathml(piece)) if at % 2 else piece for at, piece in enumerate(pieces))


def parts() -> Any:
    """The macros of `parts.html`, as functions."""
    return templates().get_template("parts.html").module


class Mark(NamedTuple):
    id: str
    where: str
    step: Step


class Typesetter:
    def __init__(self, document: Document, reports: Iterable[Report], prefix: str = "") -> None:
        """`prefix` keeps ids apart where one page shows several documents."""
        self.document = document
        self.marks: list[Mark] = []
        self.unplaced: dict[tuple[str, Place], list[Mark]] = defaultdict(list)
        for report in reports:
            for step in report:
                mark = Mark(f"{prefix}{len(self.marks) + 1}", self.where(report.path, step.place), step)
                self.marks.append(mark)
                self.unplaced[report.path, step.place].append(mark)
        self.formulas: dict[Source, list[Formula]] = defaultdict(list)
        for formula in document.formulas:
            self.formulas[formula.source].append(formula)

    def where(self, path: str, place: Place) -> str:
        file = "" if path == self.document.path else f"{Path(path).name}, "
        return f"{file}{'' if place.cell is None else f'cell {place.cell}, '}line {place.line}"

    def markdown(self, source: Source, embed: Callable[[str], str | None]) -> str:
        text = source.text.replace(markup.OPEN, "\N{REPLACEMENT CHARACTER}")
        at = front.end() if (front := FRONT_MATTER.match(text)) else 0
        pieces = []
        slots: list[tuple[Formula, str]] = []
        for formula in self.formulas[source]:
            pieces += [text[at : formula.span.start], f"{markup.OPEN}{len(slots)}{markup.CLOSE}"]
            # A full stop after a display would otherwise stand alone on the next line.
            stop = (
                found[0] if formula.display and (found := _PUNCTUATION.match(text, formula.span.end)) else ""
            )
            slots.append((formula, stop))
            at = formula.span.end + len(stop)
        return markup.render("".join([*pieces, text[at:]]), lambda slot: self.formula(*slots[slot]), embed)

    def formula(self, formula: Formula, stop: str = "") -> str:
        tokens: list[Token] = []
        signs: dict[str, list[Mark]] = {}
        starts = {sign.span.start for chain in formula.chains for sign in chain.signs}
        for token in expanded_tokens(formula):
            if token.start in starts and (
                found := self.unplaced.pop((formula.source.path, formula.source.place(token.start)), None)
            ):
                tokens.append(token._replace(text=anchor(len(signs))))
                signs[tokens[-1].text] = found
            tokens.append(token)
        if not (latex := spell(tokens).strip()):
            return stop
        marks = [mark for found in signs.values() for mark in found]
        # In a "find the mistake", the marks must not say which step it is.
        hidden = any(mark.step.kind is Kind.WRONG_ON_PURPOSE for mark in marks)
        buttons = {
            key: "".join(parts().button(mark, hidden) for mark in found) for key, found in signs.items()
        }
        typeset = mathml(latex, formula.display, buttons) + stop
        cards = "".join(parts().card(mark, hidden) for mark in marks)
        return f'<span class="formula">{typeset}</span>{cards}' if formula.display else typeset + cards

    def leftovers(self) -> list[Mark]:
        """The steps whose formula the text so far had no room for, such as one in an image's description."""
        return [mark for found in self.unplaced.values() for mark in found]
