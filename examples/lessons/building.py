"""Fill in the lessons, check every step of them, and write the pages."""

from __future__ import annotations

import inspect
import math
import re
import tempfile
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from derivations.articles.laps import Race
from derivations.checking import check_document
from derivations.output.page import page
from derivations.output.terminal import full
from derivations.reading.files import read_file
from derivations.results import Kind, Report, Verdict
from derivations.saving import write_atomically
from examples.lessons import fuel, line, odds, plane, plots, racing

TEMPLATES = Path(__file__).parent
EXERCISE = "## Find the mistake"


@dataclass(frozen=True)
class Lesson:
    name: str
    summary: str
    prepare: Callable[[], Mapping[str, object]]

    @property
    def title(self) -> str:
        heading = (TEMPLATES / f"{self.name}.md").read_text(encoding="utf-8").partition("\n")[0]
        return heading.removeprefix("# ")


def course(race: Race, driver: str) -> list[Lesson]:
    return [
        Lesson("line", "Least squares, and the slope and intercept in closed form.", line.prepare),
        Lesson("plane", "The normal equation, and how to compare weights.", plane.prepare),
        Lesson("odds", "Logistic regression and gradient descent.", odds.prepare),
        Lesson(
            "racing",
            "Two effects that hide each other in a Formula One race.",
            partial(racing.prepare, race, driver),
        ),
        Lesson("fuel", "Correlation, and five ways in which a line misleads.", fuel.prepare),
    ]


def build(site: Path, lessons: list[Lesson]) -> list[str]:
    """Write the pages into `site`. If any step is at fault, write nothing and return what is wrong."""
    pages, faults = {}, []
    with tempfile.TemporaryDirectory() as scratch, rc_context(plots.STYLE):
        for lesson in Lesson("index", "", lambda: {"lessons": lessons}), *lessons:
            path = Path(scratch, f"{lesson.name}.md")
            text = fill(TEMPLATES / path.name, lesson.prepare(), path) + _navigation(lesson, lessons)
            path.write_text(text, encoding="utf-8")
            document = read_file(path)
            reports = check_document(document)
            faults += [fault for report in reports for fault in _faults(report, path.name, text)]
            pages[site / f"{lesson.name}.html"] = page(document, reports, clean=not document.formulas)
    if not faults:
        site.mkdir(parents=True, exist_ok=True)
        for path, html in pages.items():
            write_atomically(path, html)
    return faults


def fill(template: Path, values: Mapping[str, object], target: Path) -> str:
    """The lesson as plain Markdown, with its plots saved beside `target`."""
    numbers = count(1)

    def figure(plot: Figure, caption: str) -> str:
        number = next(numbers)
        picture = target.with_name(f"{target.stem}-{number}.svg")
        picture.write_bytes(plots.svg(plot))
        axes = f"{plot.axes[0].get_ylabel()} against {plot.axes[-1].get_xlabel()}".replace("$", "")
        return f'![Plot of {axes}]({picture.name} "Figure {number}. {caption}")'

    # LaTeX has a use for every kind of brace, so the templates use square brackets.
    environment = Environment(
        "[%", "%]", "[[", "]]", "[#", "#]",
        trim_blocks=True, undefined=StrictUndefined, loader=FileSystemLoader(template.parent),
    )  # fmt: skip
    environment.filters.update(
        fixed=_fixed, percent=lambda share, places=0: f"{share:.{places}%}", text=_text
    )
    return environment.get_template(template.name).render(values, figure=figure, code=_code)


def _fixed(value: float, places: int) -> str:
    return "–" if math.isnan(value) else f"{value:z,.{places}f}".replace("-", "−")


def _text(name: str) -> str:
    """A name from a user's file, which must become neither markup nor maths."""
    return re.sub(r"[^\w ]", lambda found: f"&#{ord(found[0])};", name)


def _code(function: Callable[..., object]) -> str:
    """The very lines that gave the lesson's numbers: a function without its signature and its `return`."""
    source = inspect.getsource(function).partition(":\n")[2]
    body = textwrap.dedent(source.rpartition("    return ")[0])
    used = inspect.getclosurevars(function).globals
    numpy = "import numpy as np\n" if "np" in used else ""
    return f"```python\n{numpy}from solvers import {', '.join(sorted(used.keys() - {'np'}))}\n\n{body}```"


def _navigation(current: Lesson, lessons: list[Lesson]) -> str:
    if current not in lessons:
        return "\n"
    place = lessons.index(current)
    before = [f"[←&nbsp;{lesson.title}]({lesson.name}.html)" for lesson in lessons[:place][-1:]]
    after = [f"[{lesson.title}&nbsp;→]({lesson.name}.html)" for lesson in lessons[place + 1 :][:1]]
    return "\n\n---\n\n" + " · ".join([*before, "[All lessons](index.html)", *after]) + "\n"


def _faults(report: Report, name: str, text: str) -> Iterator[str]:
    """Only the exercise may hold a mistake, it must hold one, and no step may go unchecked."""
    lines = text.splitlines()
    exercise = lines.index(EXERCISE) if EXERCISE in lines else len(lines)
    meant = [step for step in report if step.kind is Kind.WRONG_ON_PURPOSE and step.line > exercise]
    for step in report:
        if step not in meant and not step and step.verdict is not Verdict.GIVEN:
            yield full(name, step).plain
    yield from (full(name, note).plain for note in report.notes)
    if EXERCISE in lines and not meant:
        yield f"{name}: the exercise holds no mistake"
