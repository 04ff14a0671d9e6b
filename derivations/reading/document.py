"""A document as the rest of the package sees it: formulas in reading order, and the prose between them."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Literal

from derivations.reading.macros import Macros, standard_macros
from derivations.reading.syntax import Chain, Span
from derivations.results import Excerpt, Kind, Note, Place


@dataclass(frozen=True, eq=False)
class Source:
    """The decoded text of a file or of one notebook cell, with `\\n` line ends."""

    path: str
    text: str
    cell: int | None = None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def place(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        return Place(line, offset - self._line_starts[line - 1] + 1, self.cell)

    def excerpt(self, span: Span) -> Excerpt:
        first, last = self.place(span.start).line, self.place(max(span.start, span.end - 1)).line
        start, end = self._line_starts[first - 1], self._line_starts[last] - 1
        return Excerpt(self.text[start:end], first, span.start - start, span.end - start)

    def note(self, kind: Kind, message: str, span: Span) -> Note:
        return Note(kind, message, self.place(span.start), self.excerpt(span))

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]


@dataclass(frozen=True)
class Formula:
    source: Source
    span: Span
    """Covers the delimiters too."""
    display: bool
    """Set apart from the prose: by its delimiters, by an environment, or by having its line to itself."""
    chains: tuple[Chain, ...]
    before: str = ""
    """The prose since the previous formula, without code, comments, link targets or markup."""
    after: str = ""
    """The prose up to the next formula."""
    heading: int = 0
    """The level, from 1, of the highest heading in `before`; 0 if there is none."""
    labels: tuple[str, ...] = ()
    body: Span = field(default=Span(0, 0))
    """The LaTeX between the delimiters. A bare environment is all body."""
    macros: Macros = field(default_factory=standard_macros, compare=False, repr=False)


@dataclass(frozen=True)
class Directive:
    """An invisible comment, `<!-- derivations: ... -->` or `% derivations: ...`."""

    action: Literal["let", "assume", "skip", "wrong"]
    source: Source
    span: Span
    """The comment; for a skipped block, its `skip-begin`."""
    position: int
    """The place in `Document.formulas` of the formula that holds it, else of the first one after it."""
    formulas: tuple[Formula, ...] = ()
    """What `let` or `assume` states, with its words as their `before` and `after`."""
    signs: frozenset[tuple[Source, int]] = frozenset()
    """The steps that `skip` or `wrong` covers, each by the offset at which its sign starts."""


@dataclass(frozen=True)
class Document:
    path: str
    formulas: tuple[Formula, ...]
    notes: tuple[tuple[Source, Note], ...] = ()
    directives: tuple[Directive, ...] = ()
    sources: tuple[Source, ...] = ()
    """Every text that was read, in order: the file and its inputs, or a notebook's Markdown cells."""
    macros_missing: bool = False
    """A TeX file's preamble or one of its inputs was not found, so even `\\xi` may have been redefined."""
