"""Where the articles' own data may be found."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import numpy as np

from derivations.articles.tables import Array, DataError, read_table

SIMPLE_FILE = "simple-regression.csv"
MULTIPLE_FILE = "multiple-regression.csv"
LAP_FILES = "monza-2022*.csv"
NOTEBOOKS = "github.com/takarotoooooo/learning-for-ml"


@dataclass(frozen=True)
class Sources:
    folder: Path | None = None
    fetch: bool = False
    """Whether FastF1 may be asked for the laps."""

    def __post_init__(self) -> None:
        if self.folder is None:
            return
        if not self.folder.is_dir():
            raise DataError(f"{self.folder}: the data must be a folder, and there is none of this name")
        patterns = (SIMPLE_FILE, MULTIPLE_FILE, LAP_FILES)
        if not any(map(self.files, patterns)):
            raise DataError(f"{self.folder}: the folder holds none of {', '.join(patterns)}")

    def files(self, pattern: str) -> list[Path]:
        """In any letter case, the shortest name first."""
        paths = self.folder.iterdir() if self.folder else ()
        found = (path for path in paths if fnmatch(path.name.lower(), pattern))
        return sorted(found, key=lambda path: (len(path.name), path.name))

    def rows(self, name: str, columns: tuple[str, ...], count: int) -> Array | None:
        """The file's rows in the order of their first column, or None if there is no such file."""
        if not (paths := self.files(name)):
            return None
        table = read_table(paths[0], columns)
        rows = np.column_stack([table.numbers(column) for column in columns])
        for column, values in zip(columns, rows.T, strict=True):
            table.require(column, ~np.isnan(values))
        if len(rows) != count:
            raise DataError(f"{paths[0]}: the article has {count} rows, but this file has {len(rows)}")
        return rows[rows[:, 0].argsort()]
