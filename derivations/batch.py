"""Many files in one run: finding them, sharing them among processes, and reporting each once."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from derivations.checking import check_document
from derivations.errors import describe
from derivations.reading.files import SUFFIXES, read_file
from derivations.results import Failure, Report
from derivations.settings import settings_for
from derivations.workers import cores, in_processes

Outcome = list[Report] | Failure

BUILT_FOLDERS = frozenset({"_book", "_build", "_site", "node_modules", "site-packages"})
# Checking so much takes about as long as starting a worker does, where it has to import everything anew.
BYTES_PER_WORKER = 5_000
PREAMBLE_BYTES = 20_000


def is_document(path: Path) -> bool:
    """Whether a file that was found, and not named, is to be checked."""
    if path.suffix.lower() not in SUFFIXES or path.name.startswith(".") or not os.path.isfile(path):
        return False
    return not settings_for(path.parent).excludes(path)


def find_documents(path: Path) -> Iterator[Path]:
    """The path itself, unless it is a folder: then the documents below it."""
    if not path.is_dir():
        yield path
        return
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(path, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in BUILT_FOLDERS)
        yield from filter(is_document, (Path(folder, name) for name in sorted(names)))
    # Reading these fails too, which reports them like any other bad file.
    yield from (Path(error.filename) for error in unreadable)


def check_path(path: Path) -> Outcome:
    """The reports of a file and of the files it includes, under its project's settings."""
    try:
        settings = settings_for(path.parent)
        reports = check_document(read_file(path, settings.macros))
    except Exception as error:
        message = describe(error)
        return Failure(str(path), message if path.name in message else f"{path}: {message}")
    return [
        report for report in reports if path == Path(report.path) or not settings.excludes(Path(report.path))
    ]


def check_paths(
    paths: Sequence[Path], jobs: int | None = None, advance: Callable[[], object] = lambda: None
) -> tuple[list[Report], list[Failure]]:
    """One report or failure for each file, in order of path. `advance` is called as each is done."""
    files = sorted({os.path.realpath(path): path for path in reversed(paths)}.values())
    chapters = set(filter(_may_be_included, files))
    reports: dict[str, Report] = {}
    failures: list[Failure] = []
    # A chapter is judged within its book, where it has the definitions of those before it, and else alone.
    for group in [file for file in files if file not in chapters], sorted(chapters):
        outcomes = _outcomes([file for file in group if os.path.realpath(file) not in reports], jobs, advance)
        failures += [outcome for outcome in outcomes if isinstance(outcome, Failure)]
        for book in sorted((found for found in outcomes if isinstance(found, list)), key=len, reverse=True):
            for report in book:
                reports.setdefault(os.path.realpath(report.path), report)
    return sorted(reports.values(), key=lambda report: Path(report.path)), failures


def _may_be_included(path: Path) -> bool:
    if path.suffix.lower() != ".tex" or not os.access(path, os.R_OK) or not path.is_file():
        return False
    with path.open("rb") as file:
        return rb"\documentclass" not in file.read(PREAMBLE_BYTES)


def _outcomes(paths: Sequence[Path], jobs: int | None, advance: Callable[[], object]) -> list[Outcome]:
    sizes = {path: os.path.getsize(path) if os.path.isfile(path) else 0 for path in paths}
    # The largest file takes as long with any number of workers: only the others can pay for them.
    shareable = sum(sizes.values()) - max(sizes.values(), default=0)
    workers = min(len(paths), jobs or min(cores(), 1 + shareable // BYTES_PER_WORKER))
    largest_first = sorted(paths, key=lambda path: -sizes[path])
    outcomes: dict[Path, Outcome] = {}
    with closing(in_processes(check_path, largest_first, workers)) as results:
        for path, outcome in results:
            crash = Failure(str(path), f"{path}: the process that was checking it died")
            outcomes[path] = crash if outcome is None else outcome
            advance()
    return [outcomes[path] for path in paths]
