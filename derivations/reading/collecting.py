"""Gathers what the scanners of each format find, in reading order, into a document."""

from __future__ import annotations

import re
from dataclasses import replace

from derivations.reading.directives import COMMENT, Comment, resolve
from derivations.reading.document import Document, Formula, Source
from derivations.reading.formulas import MAX_FORMULA_LENGTH, read_formula
from derivations.reading.joining import joined
from derivations.reading.macros import Macros, read_definition
from derivations.reading.syntax import Span
from derivations.reading.tokens import tokenise
from derivations.results import Kind, Note

_TEX_COMMENT = re.compile(r"(?<!\\)%[^\n]*")
_BLANK_LINES = re.compile(r"\n(?: ?\n)+")
"""Patterns on prose would take quadratic time over a long run of them."""
_BLANK = re.compile(r"[\s>.,;:、。]*")


class Collector:
    def __init__(self, macros: Macros) -> None:
        self.macros = macros
        self.macros_missing = False
        self.sources: list[Source] = []
        self.formulas: list[Formula] = []
        self.comments: list[Comment] = []
        self.notes: list[tuple[Source, Note]] = []
        self.prose: list[str] = []
        self.level = 0
        self.named: set[str] = set()

    def heading(self, level: int) -> None:
        self.level = min(self.level or level, level)

    def note(self, source: Source, kind: Kind, message: str, span: Span) -> None:
        self.notes.append((source, source.note(kind, message, span)))

    def formula(self, source: Source, span: Span, body: Span, *, display: bool, label: str = "") -> None:
        for comment in _TEX_COMMENT.finditer(source.text, *body):
            self.comment(source, Span(*comment.span()))
        display = display or _has_own_line(source.text, span)
        formula, remarks = read_formula(source, span, body, self.macros, display=display)
        self.macros = formula.macros
        for kind, message, place in remarks:
            if kind is Kind.TYPO or message not in self.named:
                self.named.add(message)
                self.note(source, kind, message, place)
        labels = formula.labels + (label,) * bool(label)
        self.formulas.append(replace(formula, before=self.flush(), heading=self.level, labels=labels))
        self.level = 0

    def comment(self, source: Source, span: Span) -> None:
        if found := COMMENT.match(source.text, *span):
            self.comments.append(Comment(source, span, found.end(), len(self.formulas), self.macros))

    def define(self, source: Source, start: int) -> int:
        """Take in the macro defined at `start`, and give the offset at which the definition ends."""
        length = 200
        while True:  # Its length is known only once it is read, so look twice as far each time.
            tokens = tokenise(source.text[start : start + length], start)
            end, _ = read_definition(tokens, Macros())
            if end < tokens[-1].end or start + length >= len(source.text) or length > MAX_FORMULA_LENGTH:
                end, self.macros = read_definition(tokens, self.macros)
                return end
            length *= 2

    def flush(self) -> str:
        prose = re.sub(r"[^\S\n]+", " ", "".join(self.prose))
        self.prose.clear()
        return _BLANK_LINES.sub("\n\n", prose)

    def document(self, path: str) -> Document:
        afters = [*(formula.before for formula in self.formulas[1:]), self.flush()]
        formulas = tuple(
            replace(f, after=after) for f, after in zip(joined(self.formulas), afters, strict=False)
        )
        directives, notes = resolve(self.comments, formulas)
        return Document(
            path, formulas, (*self.notes, *notes), directives, tuple(self.sources), self.macros_missing
        )


def _has_own_line(text: str, span: Span) -> bool:
    before = text[max(0, span.start - 40) : span.start].rpartition("\n")[2]
    after = text[span.end : span.end + 40].partition("\n")[0].partition("<!--")[0]
    return bool(_BLANK.fullmatch(before) and _BLANK.fullmatch(after))
