"""`derivations check`: judge every step of some documents."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from derivations.batch import check_paths, find_documents
from derivations.errors import DerivationsError
from derivations.output import machine, terminal
from derivations.output.text import printable
from derivations.output.wording import to_show
from derivations.reading.files import SUFFIXES
from derivations.results import Report
from derivations.settings import settings_for


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, default=[Path()], metavar="PATH", help="files or folders (default: .)")
    add("--output-format", choices=["full", "concise", "json", "github"], default="full")
    add("--all", action="store_true", help="list every step, and not only the findings")
    add("--strict", action="store_true", help="also fail on a step that is unchecked")
    add("--force-exclude", action="store_true", help="apply the setting `exclude` to named files too")
    add("-j", "--jobs", type=_positive, metavar="N", help="processes to use (default: as many as pay off)")


def run(arguments: Namespace) -> int:
    paths = _documents(arguments.paths, arguments.force_exclude)
    with _progress(len(paths)) as advance:
        reports, failures = check_paths(paths, arguments.jobs, advance)
    strict = {report.path for report in reports if arguments.strict or _asks_for_strict(report)}

    if arguments.output_format == "json":
        print(machine.as_json(reports, failures), flush=True)
    else:
        for report in reports:
            _show(report, arguments.output_format, report.path in strict, arguments.all)
    for failure in failures:
        if arguments.output_format == "github":
            print(machine.failure_annotation(failure), flush=True)
        else:
            print(f"error: {printable(failure.message)}", file=sys.stderr)
    if arguments.output_format != "json" or sys.stderr.isatty():
        console = terminal.Terminal(stderr=arguments.output_format == "json")
        console.print(terminal.summary(reports, failures), soft_wrap=True)

    if failures:
        return 2
    return int(any(step.fails(report.path in strict) for report in reports for step in report))


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _documents(named: Sequence[Path], force_exclude: bool) -> list[Path]:
    paths = [document for path in named for document in find_documents(path)]
    if not paths:
        raise DerivationsError(f"no document ({', '.join(sorted(SUFFIXES))}) in {', '.join(map(str, named))}")
    return [path for path in paths if not (force_exclude and settings_for(path.parent).excludes(path))]


def _asks_for_strict(report: Report) -> bool:
    return settings_for(Path(report.path).parent).strict


def _show(report: Report, output_format: str, strict: bool, everything: bool) -> None:
    console = terminal.Terminal()
    for item in to_show(report, strict, everything):
        if output_format == "github":
            print(machine.annotation(report.path, item, strict))
        else:
            render = terminal.full if output_format == "full" else terminal.concise
            console.print(render(report.path, item), soft_wrap=True)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], object]]:
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    # It redraws only when told to: a process with a refreshing thread cannot safely fork its workers.
    columns = "checking", BarColumn(), MofNCompleteColumn(), "files"
    with Progress(
        *columns, console=terminal.Terminal(stderr=True), auto_refresh=False, transient=True
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.update(task, advance=1, refresh=True)
