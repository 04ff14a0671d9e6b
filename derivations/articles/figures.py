"""A printed figure beside its recomputed value."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

_FLOAT_ERROR = 1e-14  # relative; some figures are printed to a float's last digit


class Agreement(StrEnum):
    ROUNDED = "rounded"
    TRUNCATED = "truncated"
    CLOSE = "close"
    """As near as the rounding of the data lets it be."""
    ERRATUM = "erratum"
    MISMATCH = "mismatch"
    SKIPPED = "skipped"


REPRODUCED = frozenset({Agreement.ROUNDED, Agreement.TRUNCATED, Agreement.CLOSE})


@dataclass(frozen=True)
class Figure:
    name: str
    printed: str
    value: float | None
    """None without the article's own data."""
    uncertainty: float = 0.0
    """How far the rounding of the data can have moved the value."""
    correction: str | None = None
    """For a known erratum, what should have been printed. Any other value is still a mismatch."""

    @property
    def agreement(self) -> Agreement:
        if self.value is None:
            return Agreement.SKIPPED
        found = compare(self.correction or self.printed, self.value, self.uncertainty)
        return Agreement.ERRATUM if self.correction and found in REPRODUCED else found


@dataclass(frozen=True)
class Figures:
    title: str
    figures: tuple[Figure, ...]

    def skipped(self) -> Figures:
        return replace(self, figures=tuple(replace(figure, value=None) for figure in self.figures))


def series(
    names: Iterable[str], printed: str, values: Iterable[float], uncertainty: float = 0.0
) -> tuple[Figure, ...]:
    """`printed` holds one figure for each name, parted by spaces."""
    rows = zip(names, printed.split(), values, strict=True)
    return tuple(Figure(name, digits, float(value), uncertainty) for name, digits, value in rows)


def places(printed: str) -> int:
    return len(printed.partition(".")[2])


def compare(printed: str, value: float, uncertainty: float = 0.0) -> Agreement:
    """How `printed` can have come from `value`. A whole number is exact."""
    unit = 10.0 ** -places(printed) if places(printed) else 0.0
    noise = _FLOAT_ERROR * abs(value)
    excess = (value - float(printed)) * (-1 if value < 0 else 1)
    if abs(excess) <= unit / 2 + noise:
        return Agreement.ROUNDED
    # With uncertain data, a difference in the last digit says nothing about how it was cut.
    if uncertainty >= unit / 2 and abs(excess) <= unit / 2 + uncertainty:
        return Agreement.CLOSE
    return Agreement.TRUNCATED if 0 < excess < unit - noise else Agreement.MISMATCH
