"""Time the whole `fit` call beside other libraries: python benchmarks/fitting.py [WORD...]

Only cells whose description has every WORD are run, as in `logistic 10000x20`. Needs the extra `benchmarks`.
"""

import argparse
import contextlib
import io
import math
import os
import re
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas
import scipy.special
from fitting_peers import LAM, PEERS, Peer

import solvers

# A peer counts once it has this many digits, at the loosest of these tolerances that gives them.
ENOUGH_DIGITS = 7
TOLERANCES = (1e-4, 1e-6, 1e-8, 1e-10, 1e-12)
# On large cells peers first race on a matrix of this many values, and only the fastest go on.
HEAT_VALUES, FINALISTS = 1_000_000, 4
MEANS: dict[str, Any] = {"logistic": scipy.special.expit, "poisson": np.exp}
FLOORS = {(50, 4): (1, 2), (10_000, 20): (1.2, 2), (1_000_000, 20): (2, 3), (100_000, 200): (1.4, 1)}

# With one thread, CPU time is the same as wall time, except that other programs hardly disturb it.
clock = time.process_time if os.environ.get("OMP_NUM_THREADS") == "1" else time.perf_counter


class Cell(NamedTuple):
    model: str
    rows: int
    width: int
    form: str = "plain"

    def words(self) -> list[str]:
        return [self.model, f"{self.rows}x{self.width}", self.form]

    def floor(self) -> float | None:
        if self.model == "simple":
            return 3
        if self.form == "badly-scaled" and self.model in MEANS and self.width == 200:
            return 5
        floors = FLOORS.get((self.rows, self.width))
        return floors[self.model in MEANS] if floors and self.form in ("plain", "badly-scaled") else None


class Timing(NamedTuple):
    seconds: float
    digits: float
    name: str
    tolerance: float = 0.0


def cells() -> Iterator[Cell]:
    for rows in (50, 10_000, 1_000_000):
        yield Cell("simple", rows, 1)
    for model in ("linear", "ridge", "logistic", "poisson"):
        for size in FLOORS:
            yield Cell(model, *size)
        yield Cell(model, 100_000, 200, "badly-scaled")
    for model in ("linear", "logistic"):
        for size in ((1_000, 10), (100_000, 5), (100_000, 50)):
            yield Cell(model, *size)
        for form in ("badly-scaled", "frame", "column-major", "float32"):
            yield Cell(model, 1_000_000, 20, form)
        yield Cell(model, 100_000, 20, "collinear")
        yield Cell(model, 50, 4, "frame")


def simulate(cell: Cell) -> tuple[Any, Any]:
    random = np.random.default_rng(0)
    X = random.normal(size=(cell.rows, cell.width))
    score = 0.3 + X @ random.normal(size=cell.width) / math.sqrt(cell.width)
    if cell.model == "logistic":
        y = 1.0 * (random.random(cell.rows) < scipy.special.expit(score))
    else:
        y = 1.0 * random.poisson(np.exp(score / 2)) if cell.model == "poisson" else random.normal(score)
    if cell.form == "badly-scaled":
        X = (X + random.uniform(-3, 3, cell.width)) * np.logspace(-2, 2, cell.width)
    if cell.form == "collinear":
        X[:, 1] = X[:, 0] + X[:, 1] / 1000
    if cell.form == "frame":
        return pandas.DataFrame(np.asfortranarray(X)).add_prefix("x"), pandas.Series(y)
    if cell.form == "float32":
        return X.astype(np.float32), y.astype(np.float32)
    if cell.form == "column-major":
        return np.asfortranarray(X), y
    return X[:, 0] if cell.model == "simple" else X, y


def scorer(model: str, X: Any, y: Any) -> Callable[[Any], float]:
    """Correct digits of standardised coefficients. The optimum is ours after a Newton step in long double."""
    best = coefficients(solver(model)(X, y))
    Z, y = np.column_stack([np.ones(len(y)), X]), np.asarray(y)
    penalty, long = np.append(0, np.full(Z.shape[1] - 1, LAM * (model == "ridge"))), Z.astype(np.longdouble)
    mean = MEANS.get(model, np.asarray)(np.einsum("ij,j", long, best))
    gradient = np.einsum("i,ij", mean - y, long) + penalty * best
    units = np.append(1, Z[:1000, 1:].std(axis=0))
    if model in MEANS:
        Z *= np.sqrt(mean * (1 - mean) if model == "logistic" else mean).astype(np.float64)[:, None]
    best -= np.linalg.solve(Z.T @ Z + np.diag(penalty), gradient.astype(np.float64))
    return lambda found: -math.log10(abs((found - best) * units).max() / abs(best * units).max() + 1e-16)


def solver(model: str) -> Any:
    return getattr(solvers, model).fit


def coefficients(fit: Any) -> Any:
    return np.append(fit.intercept, fit.coef)


def best_time(call: Callable[[], Any], seconds: float) -> float:
    """The time of a call at its best, from about this many seconds of calls, and at least two."""
    times: list[float] = []
    total = 0.0
    while total < seconds or len(times) < 2:
        start = clock()
        call()
        times.append(clock() - start)
        total += times[-1]
    # Not the least of very many: on a virtual machine the CPU clock now and then skips part of a call.
    return sorted(times)[len(times) // 50]


def attempt(
    name: str, peer: Peer, X: Any, y: Any, digits: Any, loosest: float, patience: float
) -> Timing | None:
    """The peer's first run with enough digits, else its last. None if it refuses the input."""
    timing = None
    for tolerance in TOLERANCES[TOLERANCES.index(loosest) :]:
        start = clock()
        try:
            found = peer(X, y, tolerance)
        except (ValueError, TypeError, RuntimeError):
            break
        before, timing = timing, Timing(clock() - start, digits(found), name, tolerance)
        if (
            timing.digits >= ENOUGH_DIGITS
            or timing.seconds > patience
            or (before and before.digits == timing.digits < 3)
        ):
            break
    return timing


def race(model: str, X: Any, y: Any, entries: dict[str, float], seconds: float) -> tuple[list[Timing], Any]:
    """The accurate peers, fastest first, and the scorer. `entries` has the tolerance at which each begins."""
    timings: list[Timing] = []
    digits = scorer(model, X, y)
    for name, loosest in entries.items():
        peer = PEERS[model][name]
        patience = 0.02 + 3 * min((timing.seconds for timing in timings), default=math.inf)
        timing = attempt(name, peer, X, y, digits, loosest, patience)
        if timing and timing.digits >= ENOUGH_DIGITS:
            if timing.seconds < patience:
                timing = timing._replace(seconds=best_time(partial(peer, X, y, timing.tolerance), seconds))
            timings.append(timing)
    return sorted(timings), digits


def measure(cell: Cell) -> str:
    entries, budget = dict.fromkeys(PEERS[cell.model], TOLERANCES[0]), 0.1
    if cell.rows * cell.width > HEAT_VALUES:
        heat, _ = race(cell.model, *simulate(cell._replace(rows=HEAT_VALUES // cell.width)), entries, 0)
        entries = {
            timing.name: TOLERANCES[max(TOLERANCES.index(timing.tolerance) - 1, 0)]
            for timing in heat[:FINALISTS]
        }
        budget = 0.3
    X, y = simulate(cell)
    fit, (peers, digits) = solver(cell.model), race(cell.model, X, y, entries, budget)
    time.sleep(0.2)  # The peers' idle threads spin for a while.
    seconds = best_time(lambda: fit(X, y), budget)
    tracemalloc.start()
    fitted = fit(X, y)
    memory = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    ratios = [f"{peer.seconds / seconds:.1f}x {peer.name} ({peer.digits:.0f})" for peer in peers[:2]]
    floor = cell.floor()
    verdict = (
        ""
        if floor is None
        else f"{floor}x" + " missed" * (bool(peers) and peers[0].seconds < floor * seconds)
    )
    ours = [
        f"{seconds * 1e3:.3g}",
        f"{digits(coefficients(fitted)):.0f}",
        f"{memory:.1f}",
    ]
    return "| " + " | ".join([*cell.words(), *ours, *[*ratios, "", ""][:2], verdict]) + " |"


def nist(folder: Path) -> Iterator[str]:
    """Correct digits of the worst coefficient, on NIST's linear reference sets."""
    peers = ["numpy lstsq", "scipy gelsy", "statsmodels qr", "sklearn LinearRegression", "polars-ds LR qr"]
    yield "| Set | solvers | " + " | ".join(peers) + " |\n" + "|---" * (len(peers) + 2) + "|"
    for path in sorted(set(folder.glob("*.dat")) - set(folder.glob("NoInt*"))):
        certified = np.array(re.findall(r"^\s+B\d+\s+(\S+)", path.read_text(), re.MULTILINE), dtype=float)
        y, *columns = np.loadtxt(path, skiprows=60).T.copy()
        X = np.column_stack(
            columns if len(columns) > 1 else [columns[0] ** k for k in range(1, len(certified))]
        )
        found = [coefficients(solver("linear")(X, y)), *(PEERS["linear"][name](X, y, 1e-6) for name in peers)]
        errors = np.clip(np.abs(found / certified - 1).max(axis=1), 1e-15, 1)
        yield "| " + " | ".join([path.stem, *(f"{abs(digits):.1f}" for digits in np.log10(errors))]) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument(
        "--nist", type=Path, metavar="DIR", help="also print the digits on NIST's linear sets"
    )
    arguments = parser.parse_args()
    words = set(arguments.words)
    chosen = [cell for cell in cells() if words <= set(cell.words())]
    if not chosen:
        parser.error(f"no cell has all of these words: {' '.join(sorted(words))}")
    print("| Model | Size | Input | ms | Digits | MiB | Fastest peer (digits) | Next peer (digits) | Floor |")
    print("|---" * 9 + "|")
    for cell in chosen:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            line = measure(cell)
        print(line, flush=True)
    if arguments.nist:
        with warnings.catch_warnings(action="ignore"):
            print("", *nist(arguments.nist), sep="\n")


if __name__ == "__main__":
    main()
