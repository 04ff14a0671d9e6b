"""Reproduced articles, laid out for a terminal."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from derivations.articles import ARTICLES
from derivations.articles.figures import REPRODUCED, Agreement, Figure, places
from derivations.articles.formulas import Algebra, Formula, Slip
from derivations.articles.outcome import Comparison, Erratum, Reproduction
from derivations.output.terminal import STYLES
from derivations.output.text import counted, printable
from derivations.output.wording import MARKS

MOST_COLUMNS = 120
_INDENT, _GAP, _VERDICT = 2, 3, len("✓ proved  ")
_GOOD, _BAD, _KNOWN, _QUIET = "green", "bold red", "yellow", "dim"
_AGREEMENTS = {
    Agreement.ROUNDED: Text("✓", _GOOD),
    Agreement.TRUNCATED: Text("✓ cut", _GOOD),
    Agreement.CLOSE: Text("✓ near", _GOOD),
    Agreement.ERRATUM: Text("! erratum", _KNOWN),
    Agreement.MISMATCH: Text("✗ differs", _BAD),
}
_INTRODUCTION = (
    "Each article's formulas are derived anew from its loss, and proved for any number of rows and columns. "
    "Solvers generated from them then recompute the figures that it prints."
)
_LEGEND = {
    Agreement.ROUNDED: "same when rounded",
    Agreement.TRUNCATED: "when cut off",
    Agreement.CLOSE: "within the data's digits",
}


def show(terminal: Console, results: Mapping[str, Reproduction]) -> None:
    width = min(terminal.width, MOST_COLUMNS)
    legend = (Text.assemble(_AGREEMENTS[mark], (f" ({words})", _QUIET)) for mark, words in _LEGEND.items())
    parts: list[RenderableType] = [_INTRODUCTION, Text("  ").join(legend)]
    for name, result in results.items():
        parts += _article(name, result, width - _INDENT)
    parts += ["", _rule("Summary"), "", _summary(results), "", *_conclusion(results)]
    # Tables pad their lines to full width, which a file or a narrower window does not want.
    for line in terminal.render_lines(Group(*parts), terminal.options.update(width=width), pad=False):
        text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        text.rstrip()
        terminal.print(text, soft_wrap=True)


def _rule(title: str) -> Rule:
    return Rule(Text(title, "bold"), align="left", characters="━", style="blue")


def _article(name: str, result: Reproduction, width: int) -> Iterator[RenderableType]:
    yield from ("", _rule(ARTICLES[name].title), Text(ARTICLES[name].source, _QUIET))
    yield _section("Derived from the loss", _formulas(result.algebra, width))
    for slip in result.algebra.slips:
        yield _section(Text.assemble("Wrong step: ", (slip.printed.name, "not bold")), _slip(slip, width))
    rows = Text(printable(result.rows), f"not bold {_KNOWN if result.simulated else ''}")
    yield _section(Text.assemble("Solvers, on ", rows), *_comparisons(result.comparisons))
    for group in result.groups:
        if any(figure.value is not None for figure in group.figures):
            yield _section(group.title, _figures(group.figures, width))
    if result.crosschecks:
        checks = _grid(*((_tick(bool(check)), printable(check.message)) for check in result.crosschecks))
        yield _section("The data", checks)
    for erratum in result.errata:
        yield _erratum(erratum, width)


def _section(title: str | Text, *body: RenderableType) -> Group:
    return Group("", Text.assemble(title, style="bold"), Padding.indent(Group(*body), _INDENT))


def _grid(*rows: Sequence[RenderableType]) -> Table:
    """Only the last column wraps."""
    grid = Table.grid(padding=(0, 2))
    for column in range(len(rows[0])):
        grid.add_column(no_wrap=column < len(rows[0]) - 1, overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid


def _tick(holds: bool) -> Text:
    return Text("✓", _GOOD) if holds else _AGREEMENTS[Agreement.MISMATCH]


def _verdict(formula: Formula) -> Text:
    verdict = formula.step.verdict
    return Text(f"{MARKS[verdict]} {verdict}", STYLES[verdict])


def _broken(text: str, room: int, before: str) -> str:
    """A line that is too long breaks where the sense does."""
    return text if cell_len(text) <= room else text.replace(f" {before}", f"\n  {before}", 1)


def _formulas(algebra: Algebra, width: int) -> Table:
    room = width - _VERDICT - max(cell_len(formula.name) for formula in algebra.formulas) - 2
    definitions = ",  ".join(algebra.definitions)
    if cell_len(definitions) > room:
        definitions = "\n".join(algebra.definitions)
    return _grid(
        ("", Text("loss", _QUIET), algebra.loss),
        *([("", Text("with", _QUIET), definitions)] if definitions else []),
        *((_verdict(f), Text(f.name, _QUIET), _broken(f.text, room, "=")) for f in algebra.formulas),
    )


def _slip(slip: Slip, width: int) -> Table:
    step, room = slip.printed.step, width - _VERDICT
    return _grid(
        (_verdict(slip.printed), _broken(slip.printed.text, room, "=")),
        ("", Text(_broken(str(step.counterexample or step.message), room, "left ="), _QUIET)),
        (_verdict(slip.correction), _broken(slip.correction.text, room, "=")),
    )


def _comparisons(comparisons: Sequence[Comparison]) -> Iterator[RenderableType]:
    """The calls that should give the same numbers stand above one row of NumPy's."""
    for place, (names, alike) in enumerate(groupby(comparisons, lambda call: call.names)):
        table = _columns("", *names)
        for peer, calls in groupby(alike, lambda call: call.numpy):
            for call in calls:
                table.add_row(call.call, *(f"{value:.6f}" for value in call.solver), _tick(bool(call)))
            table.add_row("plain NumPy", *(f"{value:.6f}" for value in peer), style=_QUIET)
        yield Padding(table, (1 if place else 0, 0, 0, 0), expand=False)


def _columns(*headers: str) -> Table:
    """A name, numbers and a mark."""
    table = Table(box=None, header_style=_QUIET, padding=(0, 2, 0, 0), pad_edge=False)
    for place, header in enumerate((*headers, "")):
        table.add_column(header, justify="right" if 0 < place < len(headers) else "left", overflow="fold")
    return table


def _figures(figures: Sequence[Figure], width: int) -> Table:
    """As many tables side by side as fit, but none of under four rows."""
    rows = [
        (figure.name, figure.printed, _recomputed(figure), _AGREEMENTS[figure.agreement])
        for figure in figures
    ]
    headers = ("", "printed", "recomputed")
    columns = zip((*headers, ""), *rows, strict=True)
    needed = sum(max(cell_len(str(cell)) for cell in column) + 2 for column in columns) - 2
    height = math.ceil(len(rows) / max(1, min((width + _GAP) // (needed + _GAP), len(rows) // 4)))
    tables = []
    for start in range(0, len(rows), height):
        tables.append(_columns(*headers))
        for row in rows[start : start + height]:
            tables[-1].add_row(*row)
    grid = Table.grid(padding=(0, _GAP))
    grid.add_row(*tables)
    return grid


def _recomputed(figure: Figure) -> str:
    """Two more decimals than were printed show how those were rounded or cut."""
    decimals = places(figure.printed)
    if not 0 < decimals <= 10:
        return f"{figure.value:.{16 if decimals else 10}g}"
    return figure.printed if figure.value == float(figure.printed) else f"{figure.value:.{decimals + 2}f}"


def _erratum(erratum: Erratum, width: int) -> Group:
    title = Text.assemble(("Known erratum: ", _KNOWN), (erratum.title, "not bold"))
    return _section(
        title, erratum.explanation, *([_figures(erratum.figures, width)] if erratum.figures else [])
    )


def _summary(results: Mapping[str, Reproduction]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1), collapse_padding=True)
    table.add_column("\narticle", overflow="fold")
    for header in "formulas\nproved", "slips\nrefuted", "solvers\nagree", "figures\nagree", "known\nerrata":
        table.add_column(header, justify="right", overflow="fold")
    table.add_column("\nrows", overflow="fold")
    for name, result in results.items():
        counts = result.counts
        agreeing = sum(counts[agreement] for agreement in REPRODUCED)
        figures = [True] * agreeing + [False] * counts[Agreement.MISMATCH]
        table.add_row(
            Text.assemble(("✓ ", _GOOD) if result else ("✗ ", _BAD), ARTICLES[name].title),
            *map(_share, (result.algebra.formulas, result.algebra.slips, result.comparisons, figures)),
            str(len(result.errata) or "–"),
            Text("simulated", _KNOWN) if result.simulated else "its own",
        )
    return table


def _share(checks: Sequence[object]) -> Text:
    passed = sum(map(bool, checks))
    return Text(f"{passed}/{len(checks)}" if checks else "–", "" if passed == len(checks) else _BAD)


def _conclusion(results: Mapping[str, Reproduction]) -> Iterator[Text]:
    skipped = [
        f"{count} of {name} ({result.remedy or 'rows never published'})"
        for name, result in results.items()
        if (count := result.counts[Agreement.SKIPPED])
    ]
    if skipped:
        yield Text.assemble(("Figures skipped for want of data: ", _KNOWN), "; ".join(skipped), ".")
    if mismatches := sum(result.mismatches for result in results.values()):
        yield Text(f"✗ {counted(mismatches, 'result')} should agree and did not.", _BAD)
    else:
        yield Text("✓ All that was checked agrees, but for the known slips and errata.", f"bold {_GOOD}")
