"""What every format says about a step, a note and a whole run."""

from collections import Counter
from collections.abc import Iterable, Iterator

from derivations.results import Kind, Note, Report, Step, Verdict

MARKS = {
    Verdict.PROVED: "✓",
    Verdict.TESTED: "≈",
    Verdict.CONDITIONAL: "!",
    Verdict.WRONG: "✗",
    Verdict.GIVEN: "•",
    Verdict.UNCHECKED: "?",
}
MEANINGS = {
    Verdict.PROVED: "equal for all sizes and values",
    Verdict.TESTED: "no proof, but no counterexample at many sizes and values",
    Verdict.CONDITIONAL: "true only under a condition that is not stated",
    Verdict.WRONG: "there is a counterexample, or the shapes cannot fit",
    Verdict.GIVEN: "a definition, hypothesis, update or equation being posed",
    Verdict.UNCHECKED: "not understood, or too much work",
}
_IF_UNSTATED = "if it rests on something unstated, say so in a comment: `derivations: assume ...`"
_NO_COMMENT_HELPS = "no comment would let it be checked; `derivations: skip` lets it pass under --strict"


def level(item: Step | Note) -> str:
    return item.verdict if isinstance(item, Step) else "note"


def details(item: Step | Note) -> Iterator[tuple[str, str]]:
    """What follows the message, each part with its label."""
    if isinstance(item, Note):
        return
    if item.counterexample:
        yield "counterexample", str(item.counterexample)
    if item.condition:
        yield "condition", item.condition
    if item.assumptions:
        yield "rests on", "; ".join(item.assumptions)
    if item.fix:
        yield "fix", f"{item.fix.description}; the {item.fix.side} side becomes {item.fix.latex}"
    if item.help:
        yield "help", item.help
    elif item.verdict is Verdict.UNCHECKED and item.kind is not Kind.SKIPPED:
        yield "help", _IF_UNSTATED if item.kind in (Kind.UNDEFINED, Kind.UNDECIDED) else _NO_COMMENT_HELPS


def to_show(report: Report, strict: bool = False, everything: bool = False) -> list[Step | Note]:
    """The notes and the steps that fail the run, or all steps, in the order of the file."""
    items: list[Step | Note] = [*report.notes, *(step for step in report if everything or step.fails(strict))]
    return sorted(items, key=lambda item: (item.place.cell or 0, item.place.line, item.place.column))


def tally(steps: Iterable[Step]) -> dict[Verdict, str]:
    """The count of each verdict in words: `2 wrong (1 on purpose)`."""
    counts = Counter((step.verdict, step.kind) for step in steps)
    words = {}
    for verdict in Verdict:
        words[verdict] = f"{sum(n for (found, _), n in counts.items() if found is verdict):,} {verdict}"
        for kind, reason in (Kind.WRONG_ON_PURPOSE, "on purpose"), (Kind.SKIPPED, "skipped"):
            if excused := counts[verdict, kind]:
                words[verdict] += f" ({excused:,} {reason})"
    return words
