"""Read named columns from a CSV file as people save it, or name the line that is at fault."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from derivations.errors import DerivationsError
from derivations.reading.decoding import load_text

Array = NDArray[np.float64]

MAX_TITLE_ROWS = 50
_SEPARATORS = ",;\t|"
_MISSING = {"", "nan", "nat", "na", "<na>", "n/a", "#n/a", "none", "null", "-"}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.ASCII | re.IGNORECASE)
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\1\d{3})*(?!\d)")


class DataError(DerivationsError):
    """Data that cannot be read or fetched, or that lack what a fit needs."""


@dataclass(frozen=True)
class Table:
    """The cells of the wanted columns as text, empty where a value is missing."""

    source: str
    lines: Sequence[int]
    columns: dict[str, list[str]]

    def error(self, row: int, column: str, problem: str) -> DataError:
        cell = self.columns[column][row]
        found = f"is {cell[:40]!r}, {problem}" if cell else "has no value"
        return DataError(f"{self.source}:{self.lines[row]}: {column} {found}")

    def require(self, column: str, valid: NDArray[np.bool_], problem: str = "") -> None:
        if not valid.all():
            raise self.error(int(valid.argmin()), column, problem)

    def words(self, column: str) -> list[str]:
        """Keywords, in capitals and without punctuation."""
        return [keyword(cell) for cell in self.columns[column]]

    def numbers(self, column: str) -> Array:
        """NaN where missing."""
        with_comma = {row: cell for row, cell in enumerate(self.columns[column]) if "," in cell}
        if with_comma and all(_THOUSANDS.fullmatch(cell) for cell in with_comma.values()):
            problem = "whose comma may mark decimals or thousands; write the column with a decimal point"
            raise self.error(min(with_comma), column, problem)
        return self._parse(column, _number, "which is not a number")

    def seconds(self, column: str) -> Array:
        """NaN where missing. A comma marks decimals here, as no lap takes 86,535 seconds."""
        problem = "which is not a time such as 86.535, 1:26.535 or 0 days 00:01:26.535"
        return self._parse(column, _seconds, problem)

    def _parse(self, column: str, parse: Callable[[str], float], problem: str) -> Array:
        cells, mark = self.columns[column], self._decimal_mark(column)
        values = np.array([parse(_with_point(cell, mark)) for cell in cells])
        self.require(column, np.isfinite(values) | np.array([not cell for cell in cells]), problem)
        return values

    def _decimal_mark(self, column: str) -> str:
        rows: dict[str, list[int]] = {".": [], ",": []}
        for row, cell in enumerate(self.columns[column]):
            if marks := re.findall("[.,]", cell):
                rows[marks[-1]].append(row)
        rare, usual = sorted(",.", key=lambda mark: len(rows[mark]))
        if rows[rare]:
            raise self.error(rows[rare][0], column, f"but other rows mark decimals with {usual!r}")
        return usual


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    return parse_table(load_text(path), str(path), required, optional)


def parse_table(text: str, source: str, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """The header is the first row that names all required columns, under whichever separator does that."""
    separator, start, header = _find_header(text, source, required)
    places = {name: _places(name, header) for name in (*required, *optional)}
    if repeated := [name for name, found in places.items() if len(found) > 1]:
        raise DataError(f"{source}:{start}: more than one column is named {repeated[0]}")
    rows = {line: cells for line, cells in _rows(text, source, separator) if line > start}
    if not rows:
        raise DataError(f"{source}: there are no rows below the header")
    width = max(place for place, name in enumerate(header) if name) + 1
    for line, cells in rows.items():
        if len(cells) < width or any(cells[width:]):
            raise DataError(f"{source}:{line}: the header has {width} fields, but this row has {len(cells)}")
    columns = {
        name: [_tidy(cells[found[0]]) for cells in rows.values()] for name, found in places.items() if found
    }
    return Table(source, list(rows), columns)


def keyword(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text)).upper()


def _rows(text: str, source: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with its line."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise DataError(f"{source}:{reader.line_num}: {error}; is a quotation mark left open?") from error


def _find_header(text: str, source: str, required: Sequence[str]) -> tuple[str, int, list[str]]:
    candidates = [
        ([name for name in required if not _places(name, cells)], separator, line, cells)
        for separator in _SEPARATORS
        for line, cells in islice(_rows(text, source, separator), MAX_TITLE_ROWS + 1)
    ]
    if not candidates:
        raise DataError(f"{source}: the file is empty")
    absent, separator, line, cells = min(candidates, key=lambda candidate: len(candidate[0]))
    if len(absent) == len(required):
        raise DataError(f"{source}: found no CSV header with the columns {', '.join(required)}")
    if absent:
        raise DataError(f"{source}:{line}: the header has no column {', '.join(absent)}")
    return separator, line, cells


def _places(name: str, header: list[str]) -> list[int]:
    """Where a column is. `LapTime (s)` and `LapTimeSec` stand in for an absent `LapTime`."""
    names, wanted = [keyword(cell) for cell in header], keyword(name)
    spellings = {wanted} if wanted in names else {wanted + unit for unit in ("S", "SEC", "SECONDS")}
    return [place for place, found in enumerate(names) if found in spellings]


def _tidy(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")
    return "" if cell.lower() in _MISSING else cell


def _with_point(cell: str, mark: str) -> str:
    if (grouped := _THOUSANDS.match(cell)) and grouped[1] != mark:
        cell = grouped[0].replace(grouped[1], "") + cell[grouped.end() :]
    return cell.replace(mark, ".")


def _number(cell: str) -> float:
    return float(cell) if _NUMBER.fullmatch(cell) else math.nan


def _seconds(cell: str) -> float:
    if not (clock := _CLOCK.fullmatch(cell)):
        return _number(cell.removesuffix("s").rstrip())
    # Decimal arithmetic gives 1:26.535 the very float that 86.535 has.
    days, hours, minutes, seconds = map(Decimal, clock.groups("0"))
    return float(((days * 24 + hours) * 60 + minutes) * 60 + seconds)
