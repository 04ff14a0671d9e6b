"""Formula 1 lap times: both regressions on Leclerc's laps at Monza in 2022."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise, starmap

import pandas as pd

from derivations.articles import multiple
from derivations.articles import simple as line
from derivations.articles.figures import REPRODUCED, Figure, Figures, compare, series
from derivations.articles.laps import Race, at_racing_pace, fetch_race, read_race, simulate_race
from derivations.articles.outcome import Crosscheck, Erratum, Reproduction
from derivations.articles.sources import LAP_FILES, Sources
from derivations.articles.tables import Array, DataError
from solvers import linear, simple

YEAR, EVENT, DRIVER = 2022, "Monza", "LEC"
SWAPPED = ("0.241", "-0.003")
"""The weights of tyre age and of the compound, which the article prints under each other's label."""
INFLATION = ("1.21", "1.44", "1.28")
_PREDICTED = [12, 13, 33, 34, 48, 49, 50, 51, 52, 53]
_CODES = {"MEDIUM": 0, "SOFT": 1}  # as in the article's notebook, not as in its text
_WEIGHTS = ("bias", "lap", "tyre age", "compound")


@dataclass(frozen=True, eq=False)
class _Design:
    """Lap, tyre age and compound: of the laps that are fitted, and of those that are predicted."""

    fitted: Array
    times: Array
    predicted: Array

    @property
    def scaled(self) -> Array:
        return multiple.standardise(self.fitted, ddof=1)


def reproduce(sources: Sources) -> Reproduction:
    races = [fetch_race(YEAR, EVENT)] if sources.fetch else []
    races += sorted(map(read_race, sources.files(LAP_FILES)), key=lambda race: len(race.lacks))
    race = races[0] if races else simulate_race()
    design = _design(race)
    simple_algebra = line.algebra()
    result = Reproduction(
        replace(
            simple_algebra, formulas=(*simple_algebra.formulas[2:], multiple.weights_formula()), slips=()
        ),
        rows=f"the {len(design.times)} laps at racing pace in {race.name}",
        simulated=race.simulated,
        comparisons=(
            *line.compare_lines(design.fitted[:, 0], design.times),
            *multiple.compare_planes(design.scaled, design.times, _WEIGHTS),
        ),
        groups=_figures(design),
        crosschecks=(_inflation(design), *starmap(_same_laps, pairwise(races))),
        errata=_errata(design),
    )
    return _without_figures(result) if race.simulated else result


def _design(race: Race) -> _Design:
    if race.lacks:
        raise DataError(f"{race.source}: the article's laps cannot be picked without {', '.join(race.lacks)}")
    laps = race.of("CAR1" if race.simulated else DRIVER).set_index("lap", drop=False)
    if absent := sorted(set(range(2, _PREDICTED[-1] + 1)) - set(laps.index)):
        raise DataError(f"{race.source}: lap {absent[0]} of {DRIVER} is missing")
    columns = laps.assign(compound=laps["compound"].map(_CODES))[["lap", "tyre_age", "compound"]].astype(
        float
    )
    for column, problem in ("tyre_age", "no TyreLife"), ("compound", "a Compound other than SOFT or MEDIUM"):
        if (unknown := columns[column].loc[2:].isna()).any():
            raise DataError(f"{race.source}: lap {unknown.idxmax()} of {DRIVER} has {problem}")
    fitted = at_racing_pace(laps)
    if columns[fitted].nunique().min() < 2:
        raise DataError(
            f"{race.source}: {DRIVER} has too few laps at racing pace ({fitted.sum()}) for the fit"
        )
    return _Design(
        columns[fitted].to_numpy(), laps["time"][fitted].to_numpy(), columns.loc[_PREDICTED].to_numpy()
    )


def _figures(design: _Design) -> tuple[Figures, ...]:
    laps, names = design.fitted[:, 0], [f"lap {lap}" for lap in _PREDICTED]
    straight = simple.fit(laps, design.times)
    scaled, plane = linear.fit(design.scaled, design.times), linear.fit(design.fitted, design.times)
    by_lap = (laps.mean(), design.times.mean(), *straight.coef, straight.intercept, straight.loss)
    by_three = (*scaled.coef, scaled.intercept, scaled.loss)
    groups = {
        "By lap number": series(("x̄", "ȳ", "a", "b", "loss"), "24.09 85.39 -0.032 86.179 4.955", by_lap),
        "Its predictions for the pit and safety-car laps": series(
            names,
            "85.78 85.75 85.10 85.06 84.61 84.57 84.54 84.51 84.48 84.44",
            straight.predict(design.predicted[:, 0]),
        ),
        "By lap number, tyre age and compound, standardised": series(
            ("w₀", "w₁", "w₂", "w₃", "loss"), f"-0.518 {' '.join(SWAPPED)} 85.392 2.872", by_three
        ),
        "Its predictions for the same laps": series(
            names,
            "86.01 85.43 85.64 84.61 84.76 84.18 84.19 84.20 84.21 84.22",
            plane.predict(design.predicted),
        ),
    }
    return tuple(Figures(title, figures) for title, figures in groups.items())


def _errata(design: _Design) -> tuple[Erratum, ...]:
    _, tyre_age, compound = linear.fit(design.scaled, design.times).coef
    as_stated = replace(design, fitted=design.fitted * [1, 1, -1] + [0, 0, 2])
    stated_compound = linear.fit(as_stated.scaled, design.times).coef[2]
    return (
        Erratum(
            "two labels are swapped",
            f"{SWAPPED[0]} is the weight of tyre age and {SWAPPED[1]} that of the compound, so worn tyres "
            "are slower, as they should be. The article blames a wrong sign on multicollinearity, but no "
            f"sign is wrong, and the variance inflation factors are only "
            f"{', '.join(INFLATION[:-1])} and {INFLATION[-1]}.",
            (
                Figure("compound", SWAPPED[0], compound, correction=SWAPPED[1]),
                Figure("tyre age", SWAPPED[1], tyre_age, correction=SWAPPED[0]),
            ),
        ),
        Erratum(
            "the compound's code",
            "The text codes soft as 1 and medium as 2, but its figures need medium as 0. One sign flips.",
            (Figure("w₂ as coded in the text", SWAPPED[1], stated_compound, correction=SWAPPED[1][1:]),),
        ),
    )


def _inflation(design: _Design) -> Crosscheck:
    factors = linear.fit(design.fitted, design.times).vif
    holds = all(compare(known, value) in REPRODUCED for known, value in zip(INFLATION, factors, strict=True))
    named = ", ".join(f"{name} {value:.3f}" for name, value in zip(_WEIGHTS[1:], factors, strict=True))
    return Crosscheck(f"variance inflation factors: {named}", holds)


def _same_laps(race: Race, other: Race) -> Crosscheck:
    """Old exports have no time for lap 1, and agree with recent ones on all else."""
    columns = ["time", "compound", "tyre_age", *(() if other.lacks else ("at_pace",))]
    ours, theirs = (_by_lap(each)[columns] for each in (race, other))
    ours, theirs = ours.align(theirs)
    if (ours["time"] + theirs["time"]).loc[:1].isna().any():
        ours, theirs = ours.loc[2:], theirs.loc[2:]
    if (differing := ours.compare(theirs)).empty:
        same = "times" if other.lacks else f"{ours['at_pace'].sum()} laps at racing pace"
        same += " (the rest is unused)" if other.laps["driver"].nunique() > 1 else ""
        return Crosscheck(f"{other.name}: {DRIVER} has the same {same}", True)
    return Crosscheck(f"{other.name} and {race.name} differ in lap {differing.index[0]} of {DRIVER}", False)


def _by_lap(race: Race) -> pd.DataFrame:
    laps = race.of(DRIVER)
    return laps.assign(at_pace=at_racing_pace(laps)).set_index("lap")


def _without_figures(result: Reproduction) -> Reproduction:
    recorded = " (Recorded from the real laps, not recomputed in this run.)"
    errata = (
        Erratum(erratum.title, erratum.explanation + recorded * (place == 0))
        for place, erratum in enumerate(result.errata)
    )
    return replace(
        result,
        groups=tuple(group.skipped() for group in result.groups),
        crosschecks=(),
        errata=tuple(errata),
        remedy=f"--fetch, or --data DIR with {LAP_FILES}",
    )
