"""A file's text, whatever its encoding and line ends, and the folder that its inputs must stay in."""

from __future__ import annotations

import re
from pathlib import Path

import chardet

from derivations.errors import DerivationsError

MAX_FILE_BYTES = 10_000_000
MAX_NOTEBOOK_BYTES = 100_000_000
"""Most of a notebook is its outputs, which are not read."""

_ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp932 euc-jp iso-2022-jp gb18030
    cp1252""".split()  # noqa: SIM905
_ROOT_MARKS = (".git", "pyproject.toml", "latexmkrc", ".latexmkrc")


class DocumentError(DerivationsError):
    """A file that cannot be read as a document."""


def load_text(path: Path) -> str:
    limit = MAX_NOTEBOOK_BYTES if path.suffix.lower() == ".ipynb" else MAX_FILE_BYTES
    try:
        if path.exists() and not path.is_file():
            raise DocumentError(f"{path}: not a file")
        if path.stat().st_size > limit:
            raise DocumentError(f"{path}: larger than the limit of {limit // 10**6} MB")
        data = path.read_bytes()
    except OSError as error:
        raise DocumentError(f"{path}: {error.strerror}") from None
    encoding = chardet.detect(data, max_bytes=limit, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise DocumentError(f"{path}: not a text file")
    return normalised(data.decode(encoding, errors="replace"))


def normalised(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text.removeprefix("\ufeff"))


def repository(path: Path) -> Path | None:
    folders = path.resolve().parents
    return next((folder for folder in folders if any((folder / mark).exists() for mark in _ROOT_MARKS)), None)


def project_root(path: Path) -> Path:
    """The repository around a file; else the working folder, if it holds the file; else its own folder."""
    folder, working = path.resolve().parent, Path.cwd()
    is_project = folder.is_relative_to(working) and not Path.home().is_relative_to(working)
    return repository(path) or (working if is_project else folder)
