"""Lesson 4: the lap times of any driver in any race."""

from contextlib import suppress

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from derivations.articles import f1 as article
from derivations.articles.laps import Race, at_racing_pace
from derivations.articles.tables import DataError
from examples.lessons import plots
from examples.lessons.plots import BLUE, GOLD, GREY, RED
from solvers import NoUniqueOptimumError, linear, logistic, simple
from solvers.engine import Fit

FEWEST_LAPS, MOST_INFLATION = 6, 5
TIME = "lap time (s)"


def solve(clean: pd.DataFrame, inputs: list[str]) -> tuple[Fit, Fit]:
    by_lap = simple.fit(clean["lap"], clean["time"])
    fit = linear.fit(clean[inputs], clean["time"])
    return by_lap, fit


def prepare(race: Race, driver: str) -> dict[str, object]:
    laps = race.of(driver).dropna(subset="tyre_age")
    at_pace = at_racing_pace(laps)
    if (count := at_pace.sum()) < FEWEST_LAPS:
        problem = f"{driver} has {count} laps at racing pace with a known tyre age"
        raise DataError(f"{race.source}: {problem}, and the lesson needs {FEWEST_LAPS}")
    usual, *others = laps["compound"][at_pace].unique()
    laps = laps.assign(**{f"on {name}": (laps["compound"] == name) * 1.0 for name in others})
    clean = laps[at_pace]
    inputs = _separable(clean, [f"on {name}" for name in others])
    by_lap, fit = solve(clean, inputs)
    laps["predicted"] = fit.predict(laps[inputs])
    return {
        "race": race,
        "driver": driver,
        "total": len(race.of(driver)),
        "clean": clean,
        "slow": list(laps[~at_pace & (laps["lap"] > 1)].itertuples()),
        "solve": solve,
        "inputs": inputs,
        "usual": usual,
        "others": others,
        "by_lap": by_lap,
        "fit": fit,
        "errors": dict(zip(inputs, fit.summary().std_err[1:], strict=True)),
        "swapped": [float(weight) for weight in article.SWAPPED],
        "inflation": article.INFLATION,
        "race_plot": _race_plot(laps, at_pace),
        "fit_plot": _fit_plot(laps, at_pace),
        "surface": _surface(clean, fit, inputs),
        "stops": _pit_stops(race),
    }


def _separable(clean: pd.DataFrame, compounds: list[str]) -> list[str]:
    """The most inputs that these laps can tell apart. A compound is not worth blurring the other two."""
    for inputs, most in (["lap", "tyre_age", *compounds], MOST_INFLATION), (["lap", "tyre_age"], np.inf):
        with suppress(NoUniqueOptimumError):
            if linear.fit(clean[inputs], clean["time"]).vif.max() <= most:
                return inputs
    return ["lap"]


def _race_plot(laps: pd.DataFrame, at_pace: "pd.Series[bool]") -> Figure:
    figure, axes = plots.blank("lap", TIME, height=3.7)
    in_pits = laps["pit_in"] | laps["pit_out"]
    kinds = (
        ("racing pace", at_pace, "o", BLUE),
        ("pit lane", in_pits, "s", RED),
        ("start, flags or safety car", ~at_pace & ~in_pits, "^", GOLD),
    )
    slow = laps[~at_pace]
    axes.vlines(slow["lap"], slow["predicted"], slow["time"], color=GREY, linewidth=0.7)
    for label, chosen, marker, colour in kinds:
        axes.plot(laps["lap"][chosen], laps["time"][chosen], marker, color=colour, label=label)
    # A lap under a red flag can take an hour, which would flatten all others.
    axes.set_ylim(top=min(axes.get_ylim()[1], 2 * laps["time"].min()), bottom=0.95 * laps["time"].min())
    figure.legend(loc="outside upper center", ncols=3, columnspacing=0.8, handletextpad=0)
    return figure


def _fit_plot(laps: pd.DataFrame, at_pace: "pd.Series[bool]") -> Figure:
    """The laps that were not fitted leave gaps, so that each stint has a line of its own."""
    shown = laps[["time", "predicted"]].where(at_pace).to_numpy()
    return plots.fit_and_residuals(laps["lap"].to_numpy(float), shown[:, 0], shown[:, 1], "lap", TIME, "fit")


def _surface(clean: pd.DataFrame, fit: Fit, inputs: list[str]) -> Figure:
    """Over the weights of lap and tyre age, or else of lap and intercept, with the others at their best."""
    columns = clean[inputs] - clean[inputs].mean()
    rest = (clean["time"] - clean["time"].mean() - columns.iloc[:, 2:] @ np.asarray(fit.coef)[2:]).to_numpy()
    if "tyre_age" in inputs:
        labels = "effect of a lap, $f$ (s)", "effect of tyre age, $g$ (s)"
        return plots.least_squares_descent(columns.iloc[:, :2].to_numpy(), rest, 0.8, 30, *labels)[0]
    design = np.column_stack([columns["lap"] / columns["lap"].std(), np.ones(len(clean))])
    labels = "standardised effect of a lap (s)", "mean lap time (s)"
    return plots.least_squares_descent(design, clean["time"].to_numpy(), 0.2, 15, *labels)[0]


def predict_stops(laps: pd.DataFrame, lam: float) -> Fit:
    situation = laps[["tyre_age", "laps_left"]]
    fit = logistic.fit(situation, laps["pit_in"], lam=lam)
    return fit  # noqa: RET504 (the lesson shows the line above)


def _pit_stops(race: Race) -> dict[str, object] | None:
    laps = race.laps.assign(laps_left=race.laps["lap"].max() - race.laps["lap"]).dropna(subset="tyre_age")
    # A safety car makes any stop cheap. But where flags are estimated, every slow in-lap looks like one.
    laps = laps if "TrackStatus" in race.lacks else laps[laps["green"]]
    if not laps["pit_in"].any():
        return None
    try:
        lam, fit = 0.0, predict_stops(laps, 0.0)
    except NoUniqueOptimumError:
        lam, fit = 1.0, predict_stops(laps, 1.0)
    return {
        "solve": predict_stops,
        "fit": fit,
        "lam": lam,
        "laps": len(laps),
        "count": laps["pit_in"].sum(),
        "drivers": laps["driver"].nunique(),
        "factors": np.exp(np.asarray(fit.coef)),
        "plot": _stop_plot(laps, fit),
    }


def _stop_plot(laps: pd.DataFrame, fit: Fit) -> Figure:
    figure, axes = plots.blank("laps left", "tyre age (laps)", height=4.1)
    left, age = np.meshgrid(*(np.linspace(0, laps[name].max() + 1) for name in ("laps_left", "tyre_age")))
    chance = np.asarray(fit.predict(pd.DataFrame({"tyre_age": age.ravel(), "laps_left": left.ravel()})))
    for label, stopped, marker, colour, size in ("stayed out", 0, ".", GREY, 3), ("stopped", 1, "o", RED, 5):
        chosen = laps[laps["pit_in"] == stopped]
        axes.plot(chosen["laps_left"], chosen["tyre_age"], marker, color=colour, markersize=size, label=label)
    shades = plots.blues(5)
    ground = axes.contourf(left, age, chance.reshape(age.shape), [0, 0.01, 0.05, 0.2, 0.5, 1], colors=shades)
    figure.colorbar(ground, format="{x:.0%}", label="fitted chance of a stop", pad=0.02)
    axes.invert_xaxis()
    figure.legend(loc="outside upper center", ncols=2)
    return figure
