"""Formula 1 laps from a CSV file, from FastF1 or from a simulation, and which of them are at racing pace."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from derivations.articles.tables import DataError, Table, keyword, parse_table, read_table

_REQUIRED = ("LapNumber", "LapTime", "Compound", "TyreLife")
_EVENTS = ("PitInTime", "PitOutTime", "TrackStatus")
_OPTIONAL = ("Driver", *_EVENTS)
_SHORTEST_LAP, _LONGEST_LAP = 10, 5 * 3600  # seconds; a lap under a red flag can take hours
_QUICK = 1.07  # FastF1's own bound for a quick lap


@dataclass(frozen=True, eq=False)
class Race:
    """Laps with the columns driver, lap, time (s), compound, tyre_age, pit_in, pit_out and green."""

    source: str
    laps: pd.DataFrame
    lacks: tuple[str, ...] = ()
    """The absent columns on pit stops and flags. What they would say is estimated from tyres and times."""
    simulated: bool = False

    @property
    def name(self) -> str:
        return Path(self.source).name

    def of(self, driver: str) -> pd.DataFrame:
        """One driver's laps. A file that names no drivers holds the laps of whoever is asked for."""
        laps = self.laps[self.laps["driver"].isin([keyword(driver), ""])]
        if laps.empty:
            drivers = ", ".join(sorted(set(self.laps["driver"])))
            raise DataError(f"{self.source}: there are no laps of {driver}, only of {drivers}")
        return laps


def at_racing_pace(laps: pd.DataFrame) -> pd.Series[bool]:
    """Timed laps on a clear track, with no pit lane and no standing start.

    Old FastF1 exports gave lap 1 a pit-out time and recent ones do not, so it is left out by its number.
    """
    return laps["green"] & ~laps["pit_in"] & ~laps["pit_out"] & (laps["lap"] > 1) & laps["time"].notna()


def read_race(path: Path) -> Race:
    return _race(read_table(path, _REQUIRED, _OPTIONAL))


def fetch_race(year: int, event: str) -> Race:
    """Load a race through FastF1, which keeps what it downloads in its own cache."""
    try:
        import fastf1
    except ImportError as error:
        raise DataError('fetching laps needs FastF1: run pip install ".[f1]" in the project') from error
    fastf1.set_log_level("CRITICAL")
    failure = f"FastF1 has no laps for {event} {year}"
    advice = "check the year, the name and the network, or give the laps as a CSV file"
    try:
        with warnings.catch_warnings(action="ignore"):
            session = fastf1.get_session(year, int(event) if event.isdecimal() else event, "R")
            session.load(telemetry=False, weather=False)
        laps = session.laps
    except (ValueError, OSError, fastf1.exceptions.RateLimitExceededError) as error:
        raise DataError(f"{failure} ({str(error).rstrip('.')}); {advice}") from error
    except (fastf1.exceptions.DataNotLoadedError, SystemExit) as error:  # it exits on an empty reply
        raise DataError(f"{failure} (the timing data did not load); {advice}") from error
    if laps.empty:
        raise DataError(f"{failure} (the timing data are empty); {advice}")
    # FastF1 matches names loosely, so the source names the race that it chose.
    source = f"{year} {session.event['EventName']} (FastF1)"
    return _race(parse_table(laps.to_csv(index=False), source, _REQUIRED, _OPTIONAL))


def simulate_race() -> Race:
    """Twenty two-stop races of 53 laps, by the drivers CAR1 to CAR20, with a late safety car."""
    random = np.random.default_rng(2022)
    laps = [lap for car in range(1, 21) for lap in _simulate_car(car, random)]
    return Race("a simulated race", pd.DataFrame(laps), simulated=True)


def _simulate_car(car: int, random: np.random.Generator) -> Iterator[dict[str, object]]:
    stops = np.cumsum([random.integers(9, 18), random.integers(17, 27)])
    for lap in range(1, 54):
        stint = int((lap > stops).sum())
        age = lap - (0, *stops)[stint]
        pit_in, pit_out, green = lap in stops, lap - 1 in stops, lap < 49
        pace = 86 + 0.05 * car - 0.05 * lap + 0.08 * age + 0.2 * (stint == 1) + random.normal(0, 0.2)
        lost = 3 * (lap == 1) + 5 * pit_in + 19 * pit_out + (0 if green else random.uniform(25, 45))
        yield {
            "driver": f"CAR{car}",
            "lap": lap,
            "time": round(pace + lost, 3),
            "compound": ("SOFT", "MEDIUM", "SOFT")[stint],
            "tyre_age": float(age),
            "pit_in": pit_in,
            "pit_out": pit_out,
            "green": green,
        }


def _race(table: Table) -> Race:
    laps = _timing(table).sort_values(["driver", "lap"])
    before, after = (laps.groupby("driver")["tyre_age"].shift(step) for step in (1, -1))
    laps["pit_in"], laps["pit_out"] = after <= laps["tyre_age"], laps["tyre_age"] <= before
    for event, column in (("pit_in", "PitInTime"), ("pit_out", "PitOutTime")):
        if column in table.columns:
            laps[event] = pd.Series(table.seconds(column)).notna()
    if "TrackStatus" in table.columns:
        laps["green"] = pd.Series(table.numbers("TrackStatus")) == 1
    else:
        laps["green"] = laps["time"] <= _QUICK * laps.groupby("driver")["time"].transform("min")
    lacks = tuple(column for column in _EVENTS if column not in table.columns)
    return Race(table.source, laps.reset_index(drop=True), lacks)


def _timing(table: Table) -> pd.DataFrame:
    lap, time = table.numbers("LapNumber"), table.seconds("LapTime")
    table.require("LapNumber", np.isin(lap, np.arange(1, 10_000)), "which is not the number of a lap")
    table.require("LapTime", ~((time < _SHORTEST_LAP) | (time > _LONGEST_LAP)), "which is no lap in seconds")
    laps = pd.DataFrame({"driver": "", "lap": lap.astype(int), "time": time})
    if "Driver" in table.columns:
        laps["driver"] = table.words("Driver")
        table.require("Driver", (laps["driver"] != "").to_numpy(), "which is not a name")
    repeated = laps.duplicated(["driver", "lap"]).to_numpy()
    table.require("LapNumber", ~repeated, "but this driver has that lap already")
    return laps.assign(compound=table.words("Compound"), tyre_age=table.numbers("TyreLife"))
