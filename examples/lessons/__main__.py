"""Build the five lessons into a static site. Fails if a step outside an exercise is not right."""

import argparse
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from derivations.articles.laps import Race, at_racing_pace, fetch_race, read_race, simulate_race
from derivations.errors import DerivationsError, describe
from derivations.output.text import printable
from solvers import SolverError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m examples.lessons", description=__doc__)
    parser.add_argument("site", type=Path, help="the folder to write the pages to")
    laps = parser.add_mutually_exclusive_group()
    laps.add_argument("--race", nargs=2, metavar=("YEAR", "EVENT"), help="get the laps through FastF1")
    laps.add_argument("--laps", type=Path, metavar="CSV", help="read the laps from a file")
    parser.add_argument("--driver", type=str.upper, help="such as LEC (default: who has most clean laps)")
    arguments = parser.parse_args(argv)
    if arguments.race and not arguments.race[0].isdecimal():
        parser.error("--race takes the year first, as in --race 2022 Monza")
    if not find_spec("matplotlib"):
        parser.error('the plots need matplotlib: run pip install ".[lessons]"')
    from examples.lessons.building import build, course

    try:
        race = _race(arguments)
        driver = arguments.driver or at_racing_pace(race.laps).groupby(race.laps["driver"]).sum().idxmax()
        faults = build(arguments.site, course(race, str(driver) or "the driver"))
    except (DerivationsError, SolverError, OSError) as error:
        print(f"error: {printable(describe(error))}", file=sys.stderr)
        return 2
    print(*faults, "nothing was written" if faults else f"open {arguments.site / 'index.html'}", sep="\n")
    return 1 if faults else 0


def _race(arguments: argparse.Namespace) -> Race:
    if arguments.race:
        return fetch_race(int(arguments.race[0]), arguments.race[1])
    return read_race(arguments.laps) if arguments.laps else simulate_race()


if __name__ == "__main__":
    sys.exit(main())
