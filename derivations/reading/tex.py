"""Finds the mathematics in TeX files, following their inputs and packages within the project."""

from __future__ import annotations

import os
import re
from pathlib import Path

from derivations.errors import DerivationsError
from derivations.reading.collecting import Collector
from derivations.reading.decoding import MAX_FILE_BYTES, load_text, project_root, repository
from derivations.reading.document import Source
from derivations.reading.macros import DEFINERS, Macro
from derivations.reading.scanning import CLOSERS, ENVIRONMENT, Scanner
from derivations.reading.syntax import Span
from derivations.results import Kind

MAX_INPUT_DEPTH = 20

_COMMENT = re.compile(r"\\verb\*?([^\w\s]).{0,500}?\1|\\(?:url|href)\{[^{}\n]*\}|\\.|(?P<comment>%[^\n]*)")
_INPUT = r"""\\(?:input|include|subfile|(?:sub)?import\{(?P<folder>[^{}]*)\})
    (?:\s*\{(?P<file>[^{}]+)\}|[ ]+(?P<bare>[\w./-]+))"""
_OPENER = re.compile(
    rf"""(?P<comment>%)|(?P<verb>\\(?:verb\*?|lstinline)(?P<mark>[^\w\s{{\[]).{{0,500}}?(?P=mark))
    |(?P<delimiter>\$\$?|\\[(\[])|{ENVIRONMENT}|(?P<input>{_INPUT})
    |\\begin\{{(?P<verbatim>[vV]erbatim\*?|lstlisting|minted|comment|tikzpicture|filecontents\*?)\}}
    |\\(?:usepackage|RequirePackage|documentclass)\s*(?:\[[^\[\]]*\])?\s*\{{(?P<packages>[^{{}}]*)\}}
    |(?P<document>\\(?:begin|end)\{{document\}})
    |\\(?:begin|end|label|(?:eq|c|auto|page)?ref|cite\w*|url|href|includegraphics|[vh]space)\*?
        (?:\[[^\[\]]*\])*\{{[^{{}}]*\}}
    |(?P<command>\\[A-Za-z]+)|\\\\(?:\[[^\[\]$]{{0,12}}\])?|\\.""",
    re.VERBOSE,
)
_HEADINGS = {r"\part": 1, r"\chapter": 1, r"\section": 2, r"\subsection": 3, r"\subsubsection": 4}
_ROOT_COMMENT = re.compile(
    r"%\s*!\s*TEX\s+root\s*=\s*([^\n]+)|\\documentclass\[([^\[\]]+)\]\{subfiles\}", re.I
)
_CLASS = re.compile(r"^[^%\n]*\\documentclass(?![^\n]*\{subfiles\})", re.MULTILINE)
_STARTS_FORMULA = re.compile(rf"\s*(?:{ENVIRONMENT}|\\\[|\\ensuremath)")


class Project:
    """The files that one TeX document may draw on: those under its root, each read once."""

    def __init__(self, main: Path | None) -> None:
        self.folder = main.parent if main else None
        self.root = project_root(main) if main else None
        self.seen = {main.resolve()} if main else set()
        self.size = 0
        self.stop_at: Path | None = None
        """The chapter for whose sake a parent is being read."""
        self.stopped = False

    def locate(self, name: str, suffix: str, beside: str) -> Path | None:
        if self.folder is None or self.root is None:
            return None
        for folder in (self.folder, Path(beside).parent):
            for path in (folder / f"{name}{suffix}", folder / name):
                if _is_inside(path, self.root):
                    return path
        return None


def scan_tex(source: Source, collector: Collector, path: Path | None = None) -> None:
    """Scan a document, or a chapter with the macros that its parent has defined by then."""
    project = Project(path)
    if path and not _CLASS.search(source.text):
        parent = _parent_of(path, source.text, collector)
        collector.macros_missing |= parent is None
        project.folder = parent.parent if parent else project.folder
        project.root = project_root(parent) if parent else project.root
    _TexScanner(source, collector, project).scan()


def scan_macros(source: Source, collector: Collector, project: Project | None = None) -> None:
    """Take only the definitions."""
    _TexScanner(source, collector, project or Project(None), quiet=True).scan()


def _is_inside(path: Path, root: Path) -> bool:
    try:
        return path.resolve().is_relative_to(root) and path.is_file()
    except (OSError, ValueError, RuntimeError):  # A name too long, a null byte, a loop of links.
        return False


def _parent_of(chapter: Path, text: str, collector: Collector) -> Path | None:
    """Find the document that inputs the chapter, and give the collector its macros."""
    target = chapter.resolve()
    # With no repository to bound the search, a parent stands at most two folders up.
    root = repository(chapter) or target.parents[:3][-1]
    named = [
        chapter.parent / found[found.lastindex or 0].strip() for found in _ROOT_COMMENT.finditer(text[:2000])
    ]
    named = [path.with_suffix(".tex") for path in named[:1] if path.name]
    nearby = [
        path
        for folder in target.parents
        if folder.is_relative_to(root)
        for path in sorted(folder.glob("*.tex"))
    ]
    for path in (path for path in named + nearby if _is_inside(path, root) and path.resolve() != target):
        try:
            source = Source(str(path), load_text(path))
        except DerivationsError:
            continue
        if _CLASS.search(source.text):
            trial, project = Collector(collector.macros.fork()), Project(path)
            project.stop_at = target
            scan_macros(source, trial, project)
            if project.stopped or (path in named and _is_inside(path, project_root(chapter))):
                collector.macros, collector.macros_missing = trial.macros, trial.macros_missing
                return path
    return None


def _blank_comment(found: re.Match[str]) -> str:
    return "%".ljust(len(found[0])) if found["comment"] else found[0]


class _TexScanner(Scanner):
    def __init__(
        self, source: Source, collector: Collector, project: Project, quiet: bool = False, depth: int = 0
    ) -> None:
        super().__init__(source, collector, _COMMENT.sub(_blank_comment, source.text))
        self.project = project
        self.quiet = quiet
        """Only definitions count here."""
        self.depth = depth

    def scan(self) -> None:
        if not self.quiet:
            self.collector.sources.append(self.source)
        at = 0
        while at < len(self.text) and not self.project.stopped:
            opener = _OPENER.search(self.text, at)
            if not self.quiet:
                prose = self.text[at : opener.start() if opener else None]
                self.collector.prose.append(re.sub(r"[{}]", "", prose).replace("~", " "))
            at = self.open(opener) if opener else len(self.text)

    def open(self, opener: re.Match[str]) -> int:
        start, after = opener.span()
        match opener.lastgroup:
            case "comment":
                end = self.find("\n", start)
                if not self.quiet:
                    self.collector.comment(self.source, Span(start, end))
                return end + 1
            case "delimiter" if not self.quiet:
                return self.delimited(opener)
            case "environment" if not self.quiet:
                return self.environment(opener)
            case "verbatim":
                return self.find(rf"\end{{{opener['verbatim']}}}", after)
            case "input":
                self.input(opener)
            case "packages":
                for name in opener["packages"].split(","):
                    suffix = ".cls" if "documentclass" in opener[0] else ".sty"
                    if path := self.project.locate(name.strip() + suffix, "", self.source.path):
                        self.read(path, opener, quiet=True)
            case "document" if "end" in opener[0]:
                return len(self.text)
            case "document":
                self.collector.prose.clear()
            case "command":
                return self.command(opener)
        return after

    def delimited(self, opener: re.Match[str]) -> int:
        closer = CLOSERS[opener[0]]
        close = self.closing_dollar(opener.end()) if closer == "$" else self.find(closer, opener.end())
        if close is None or close == len(self.text):
            return self.unclosed(opener)
        return self.formula(opener, close, closer)

    def command(self, opener: re.Match[str]) -> int:
        name = opener[0]
        if name in DEFINERS:
            return self.collector.define(self.source, opener.start())
        if name in (r"\newenvironment", r"\renewenvironment"):
            return self.after_arguments(opener.end(), 3)
        if name == r"\iffalse":
            return min(self.find(r"\fi", opener.end()), self.find(r"\else", opener.end()))
        if self.quiet:
            return opener.end()
        if name in _HEADINGS:
            self.collector.heading(_HEADINGS[name])
        elif (macro := self.collector.macros.get(name)) and _STARTS_FORMULA.match("".join(macro.body[:30])):
            return self.abbreviated(opener, macro)
        self.collector.prose.append("\n" if name in (r"\item", r"\par") else "")
        return opener.end()

    def abbreviated(self, opener: re.Match[str], macro: Macro) -> int:
        """A formula that a macro opens: `\\be ... \\ee`, `\\eq{...}`, or one with `\\ensuremath`."""
        is_inline = r"\ensuremath" in macro.body[:2]
        end = self.after_arguments(opener.end(), macro.arity)
        if not is_inline and not macro.arity and not {r"\end", r"\]"} & set(macro.body):
            limit = end = self.paragraph_end(end)
            for found in re.compile(r"\\[A-Za-z]+").finditer(self.text, opener.end(), limit):
                if (closer := self.collector.macros.get(found[0])) and {r"\end", r"\]"} & set(
                    closer.body[:2]
                ):
                    end = found.end()
                    break
        span = Span(opener.start(), end)
        self.collector.formula(self.source, span, span, display=not is_inline)
        return end

    def after_arguments(self, at: int, count: int) -> int:
        depth = 0
        for brace in re.compile(r"\\.|[{}]").finditer(self.text, at) if count else ():
            depth += (brace[0] == "{") - (brace[0] == "}")
            count -= brace[0] == "}" and depth <= 0
            if not count:
                return brace.end()
        return len(self.text) if count else at

    def input(self, opener: re.Match[str]) -> None:
        name = str(Path(opener["folder"] or "", (opener["file"] or opener["bare"]).strip()))
        if path := self.project.locate(name, ".tex", self.source.path):
            self.read(path, opener, self.quiet)
        else:
            self.missing(f"{name} is not found inside the project", opener)

    def read(self, path: Path, opener: re.Match[str], quiet: bool) -> None:
        project = self.project
        project.stopped |= path.resolve() == project.stop_at
        if project.stopped or path.resolve() in project.seen:
            return
        project.seen.add(path.resolve())
        if self.depth >= MAX_INPUT_DEPTH or project.size > MAX_FILE_BYTES:
            self.missing(f"{path.name} is not read: the inputs are too deep or too large", opener)
            return
        try:
            source = Source(os.path.normpath(path), load_text(path))
        except DerivationsError as error:
            self.missing(str(error), opener)
            return
        project.size += len(source.text)
        _TexScanner(source, self.collector, project, quiet, self.depth + 1).scan()

    def missing(self, message: str, opener: re.Match[str]) -> None:
        self.collector.macros_missing = True
        self.collector.note(self.source, Kind.MISSING_FILE, message, Span(*opener.span()))
