"""What a check returns: plain, frozen data that holds no terms and no trees."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    CONDITIONAL = "conditional"
    WRONG = "wrong"
    GIVEN = "given"
    UNCHECKED = "unchecked"


CONFIRMED = frozenset({Verdict.PROVED, Verdict.TESTED})
FLAGGED = frozenset({Verdict.WRONG, Verdict.CONDITIONAL})


class Kind(StrEnum):
    """Why a step has its verdict, or what a note is about."""

    # proved and tested
    HOLDS = "holds"
    # wrong and conditional
    FALSE_STEP = "false-step"
    SHAPE_MISMATCH = "shape-mismatch"
    DOES_NOT_FOLLOW = "does-not-follow"
    WRONG_FIGURE = "wrong-figure"
    MISSING_CONDITION = "missing-condition"
    WRONG_ON_PURPOSE = "wrong-on-purpose"
    # given
    DEFINITION = "definition"
    HYPOTHESIS = "hypothesis"
    UPDATE = "update"
    POSED = "posed"
    # unchecked
    UNREADABLE = "unreadable"
    UNDEFINED = "undefined"
    UNSUPPORTED = "unsupported"
    UNDECIDED = "undecided"
    OVER_BUDGET = "over-budget"
    INTERNAL_ERROR = "internal-error"
    SKIPPED = "skipped"
    # notes
    TYPO = "typo"
    UNKNOWN_MACRO = "unknown-macro"
    MISSING_FILE = "missing-file"
    UNUSED_COMMENT = "unused-comment"
    BAD_COMMENT = "bad-comment"


@dataclass(frozen=True)
class Place:
    """Lines and columns count from 1, in characters; in a notebook, within the cell."""

    line: int = 1
    column: int = 1
    cell: int | None = None


@dataclass(frozen=True)
class Excerpt:
    """Whole source lines from `first_line` on, with the part to underline as offsets into `text`."""

    text: str
    first_line: int
    start: int
    end: int


@dataclass(frozen=True)
class Counterexample:
    values: Mapping[str, str]
    """Each size, index and variable by name, as a reader writes it: `2`, `(1, -1)`, `[[1, 0], [2, 1]]`."""
    left: str
    right: str

    @property
    def point(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.values.items())

    def __str__(self) -> str:
        return f"{f'at {self.point}: ' if self.values else ''}left = {self.left}, right = {self.right}"


@dataclass(frozen=True)
class Fix:
    """One edit after which the step was judged to hold."""

    description: str
    latex: str
    """The whole corrected side of the relation, in the author's own LaTeX."""
    side: str = "right"
    verdict: Verdict = Verdict.PROVED

    def __str__(self) -> str:
        return self.latex


@dataclass(frozen=True)
class Step:
    """One judged relation, placed at its relation sign. True only when proved or tested."""

    verdict: Verdict
    kind: Kind
    message: str
    assumptions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    condition: str | None = None
    fix: Fix | None = None
    help: str | None = None
    """What the author could add so that the step can be checked."""
    left: str = ""
    relation: str = "="
    right: str = ""
    place: Place = Place()
    excerpt: Excerpt | None = field(default=None, repr=False)

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def column(self) -> int:
        return self.place.column

    @property
    def cell(self) -> int | None:
        return self.place.cell

    def fails(self, strict: bool = False) -> bool:
        """Whether this step fails a run. One that a comment skips or marks as wrong on purpose never does."""
        if self.kind in (Kind.SKIPPED, Kind.WRONG_ON_PURPOSE):
            return False
        return self.verdict in FLAGGED or (strict and self.verdict is Verdict.UNCHECKED)

    def __bool__(self) -> bool:
        return self.verdict in CONFIRMED

    def _repr_html_(self) -> str:
        from derivations.output.notebook import step_html

        return step_html(self)


@dataclass(frozen=True)
class Note:
    """Something to know that leaves the algebra standing, such as a stray bracket."""

    kind: Kind
    message: str
    place: Place = Place()
    excerpt: Excerpt | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Report:
    """The steps of one file. False when any is wrong or conditional, unless on purpose."""

    path: str
    steps: tuple[Step, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(step.verdict for step in self.steps)

    @property
    def findings(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.fails())

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __bool__(self) -> bool:
        return not self.findings

    def _repr_html_(self) -> str:
        from derivations.output.notebook import report_html

        return report_html(self)


@dataclass(frozen=True)
class Failure:
    """A file that could not be checked at all. The message names it."""

    path: str
    message: str
