"""Results for a person at a terminal, laid out as a compiler's messages are."""

import sys
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from derivations.output.codes import CODES
from derivations.output.text import counted, printable
from derivations.output.wording import details, level, tally
from derivations.results import CONFIRMED, FLAGGED, Excerpt, Failure, Note, Place, Report, Step, Verdict

STYLES: dict[str, str] = {
    Verdict.PROVED: "bold green",
    Verdict.TESTED: "bold cyan",
    Verdict.CONDITIONAL: "bold yellow",
    Verdict.WRONG: "bold red",
    Verdict.GIVEN: "bold",
    Verdict.UNCHECKED: "bold magenta",
    "note": "bold blue",
}
GUTTER = "blue"
MOST_LINES = 6
MOST_COLUMNS = 110


class Terminal(Console):
    """A console that takes no string for markup, and leaves a closed pipe to the command line."""

    def __init__(self, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def location(path: str, place: Place) -> str:
    cell = "" if place.cell is None else f":cell {place.cell}"
    return printable(f"{path}{cell}:{place.line}:{place.column}")


def concise(path: str, item: Step | Note) -> Text:
    return Text.assemble(
        f"{location(path, item.place)}: ",
        (f"{CODES[item.kind].id} {level(item)}", STYLES[level(item)]),
        f": {printable(item.message)}",
    )


def full(path: str, item: Step | Note) -> Text:
    style = STYLES[level(item)]
    rows = list(_source_rows(item.excerpt, item.place, style)) if item.excerpt else []
    margin = " " * max((len(number) for number, _ in rows), default=1)
    lines = [
        Text.assemble(
            (f"{level(item)}[{CODES[item.kind].id}]", style), (f": {printable(item.message)}", "bold")
        ),
        Text.assemble((f"{margin}--> ", GUTTER), location(path, item.place)),
        *(Text.assemble((f"{number:>{len(margin)}} |", GUTTER), row) for number, row in rows),
        *(
            Text.assemble((f"{margin} = ", GUTTER), (label, "bold"), f": {printable(detail)}")
            for label, detail in details(item)
        ),
    ]
    return Text("\n").join([*lines, Text()])


def summary(reports: Sequence[Report], failures: Sequence[Failure] = ()) -> Text:
    """The files in which nothing was decided, then the count of each verdict."""
    text = Text()
    for report in reports:
        if not report.counts.keys() & (CONFIRMED | FLAGGED):
            found = f"{report.counts[Verdict.GIVEN]} given, {report.counts[Verdict.UNCHECKED]} unchecked"
            text.append(
                f"nothing decided in {printable(report.path)} ({found if report.steps else 'no steps'})\n"
            )
    steps = [step for report in reports for step in report]
    met = {step.verdict for step in steps}
    counts = (
        Text(words, STYLES[verdict] if verdict in met else "") for verdict, words in tally(steps).items()
    )
    heading = f"{counted(len(steps), 'step')} in {counted(len(reports), 'file')}: "
    unread = f"; {counted(len(failures), 'file')} could not be checked" if failures else ""
    return Text.assemble(text, heading, Text(", ").join(counts), (unread, STYLES[Verdict.WRONG]))


def _source_rows(excerpt: Excerpt, place: Place, style: str) -> Iterator[tuple[str, Text]]:
    """The lines round the relation sign and their underlines, each with what stands in the gutter."""
    lines = excerpt.text.split("\n")
    first = max(0, min(place.line - excerpt.first_line - MOST_LINES // 2, len(lines) - MOST_LINES))
    offset = sum(len(line) + 1 for line in lines[:first])
    yield "", Text(" ..." if first else "")
    for number, line in enumerate(lines[first : first + MOST_LINES], excerpt.first_line + first):
        start = max(excerpt.start - offset, len(line) - len(line.lstrip()))
        end = min(excerpt.end - offset, len(line.rstrip()))
        # Of a line above the sign, the end is nearest to it; of a line below, the start.
        focus = place.column - 1 if number == place.line else end if number < place.line else start
        before, marked, after = _window(printable(line), start, max(start, end), focus)
        yield str(number), Text(f" {before}{marked}{after}".rstrip())
        if marked:
            yield "", Text.assemble(" " * (1 + _width(before)), ("^" * _width(marked), style))
        offset += len(line) + 1
    if first + MOST_LINES < len(lines):
        yield "", Text(" ...")


def _window(line: str, start: int, end: int, focus: int) -> tuple[str, str, str]:
    """What fits of the text before, in and after a span: the span first, from `focus` outwards."""
    left = right = min(max(focus, start), end)
    room = MOST_COLUMNS
    for low, high in (start, end), (0, len(line)):
        while room > 0 and (left > low or right < high):
            if left > low:
                left -= 1
                room -= _width(line[left]) or 1
            if right < high:
                room -= _width(line[right]) or 1
                right += 1
    before = ("..." if left else "") + line[left:start]
    after = line[end:right] + ("..." if right < len(line) else "")
    return before, line[max(left, start) : min(right, end)], after


def _width(text: str) -> int:
    """Columns on the screen: two for a wide character, more for one that can only be shown as an escape."""
    encoding = sys.stdout.encoding or "utf-8"
    return cell_len(text.encode(encoding, "backslashreplace").decode(encoding))
