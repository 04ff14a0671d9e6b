"""What reproducing one article gives."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from derivations.articles.figures import Agreement, Figure, Figures
from derivations.articles.formulas import Algebra

SOLVER_TOLERANCE = 1e-9
"""Relative to the largest coefficient: far above the rounding on these data, far below any slip."""


@dataclass(frozen=True)
class Comparison:
    """One call of a generated solver beside plain NumPy."""

    call: str
    names: tuple[str, ...]
    solver: tuple[float, ...]
    numpy: tuple[float, ...]

    @staticmethod
    def of(call: str, names: Iterable[str], solver: Iterable[float], numpy: Iterable[float]) -> Comparison:
        return Comparison(call, tuple(names), tuple(map(float, solver)), tuple(map(float, numpy)))

    def __bool__(self) -> bool:
        limit = SOLVER_TOLERANCE * max(map(abs, self.numpy))
        return all(abs(ours - theirs) <= limit for ours, theirs in zip(self.solver, self.numpy, strict=True))


@dataclass(frozen=True)
class Crosscheck:
    """A test of the data that is finer than the printed figures are."""

    message: str
    holds: bool

    def __bool__(self) -> bool:
        return self.holds


@dataclass(frozen=True)
class Erratum:
    title: str
    explanation: str
    figures: tuple[Figure, ...] = ()


@dataclass(frozen=True)
class Reproduction:
    """False if anything but a known erratum disagrees."""

    algebra: Algebra
    rows: str
    """What the solvers ran on."""
    simulated: bool
    comparisons: tuple[Comparison, ...]
    groups: tuple[Figures, ...] = ()
    crosschecks: tuple[Crosscheck, ...] = ()
    errata: tuple[Erratum, ...] = ()
    remedy: str | None = None
    """How to get the data of the skipped figures, if they can be had."""

    @property
    def figures(self) -> tuple[Figure, ...]:
        parts: tuple[Figures | Erratum, ...] = (*self.groups, *self.errata)
        return tuple(figure for part in parts for figure in part.figures)

    @property
    def counts(self) -> Counter[Agreement]:
        return Counter(figure.agreement for figure in self.figures)

    @property
    def mismatches(self) -> int:
        checks = (*self.algebra.formulas, *self.algebra.slips, *self.comparisons, *self.crosschecks)
        return sum(not check for check in checks) + self.counts[Agreement.MISMATCH]

    def __bool__(self) -> bool:
        return not self.mismatches
