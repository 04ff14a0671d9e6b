"""From a file or a text to its document."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Literal

from derivations.reading.collecting import Collector
from derivations.reading.decoding import MAX_FILE_BYTES, DocumentError, load_text, normalised
from derivations.reading.document import Document, Source
from derivations.reading.macros import standard_macros
from derivations.reading.markdown import scan_markdown
from derivations.reading.tex import scan_macros, scan_tex

SUFFIXES = frozenset({".md", ".markdown", ".mdx", ".qmd", ".rmd", ".myst", ".tex", ".ltx", ".ipynb"})
"""In lower case, what a search of a folder takes. A file of any other kind is read as Markdown."""


def read_file(path: str | PathLike[str], macros: str | PathLike[str] | None = None) -> Document:
    """Read a document, with the definitions in the file `macros` in force from its start."""
    file = Path(path)
    text, is_tex = load_text(file), file.suffix.lower() in (".tex", ".ltx")
    collector = Collector(standard_macros(katex=not is_tex))
    if macros is not None:
        scan_macros(Source(str(macros), load_text(Path(macros))), collector)
    if is_tex:
        scan_tex(Source(str(path), text), collector, file)
    elif file.suffix.lower() == ".ipynb":
        for cell in _markdown_cells(str(path), text):
            scan_markdown(cell, collector)
    else:
        scan_markdown(Source(str(path), text), collector)
    return collector.document(str(path))


def read_text(text: str, format: Literal["markdown", "tex"] = "markdown", path: str = "<text>") -> Document:
    """Read a document that is no file. `path` only names it, and no `\\input` is followed."""
    if format not in ("markdown", "tex"):
        raise DocumentError(f"the format is 'markdown' or 'tex', not {format!r}")
    if len(text) > MAX_FILE_BYTES:
        raise DocumentError(f"{path}: longer than the limit of {MAX_FILE_BYTES:,} characters")
    collector = Collector(standard_macros(katex=format != "tex"))
    (scan_tex if format == "tex" else scan_markdown)(Source(path, normalised(text)), collector)
    return collector.document(path)


def read_cells(texts: Iterable[str], path: str = "<cells>") -> Document:
    """Read Markdown cells as one document, numbered from 1."""
    collector = Collector(standard_macros())
    for number, text in enumerate(texts, 1):
        scan_markdown(Source(path, normalised(text), number), collector)
    return collector.document(path)


def _markdown_cells(path: str, text: str) -> Iterator[Source]:
    """Cells count from 1, those of code too."""
    try:
        cells = [(cell["cell_type"], "".join(cell.get("source", ""))) for cell in json.loads(text)["cells"]]
    except json.JSONDecodeError as error:
        raise DocumentError(f"{path}:{error.lineno}: not a notebook: {error.msg}") from None
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError):
        raise DocumentError(f"{path}: not a notebook of format 4, which has a list of cells") from None
    if sum(len(source) for kind, source in cells if kind == "markdown") > MAX_FILE_BYTES:
        raise DocumentError(f"{path}: its text is longer than the limit of {MAX_FILE_BYTES:,} characters")
    for number, (kind, source) in enumerate(cells, 1):
        if kind == "markdown":
            yield Source(path, normalised(source), number)
