"""Lesson 5: fuel and range, and five ways in which a good line misleads."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from derivations.articles import fuel as article
from derivations.articles.multiple import standardise
from derivations.articles.tables import Array
from examples.lessons import plots
from examples.lessons.plots import BLUE, GOLD, GREY, RED
from solvers import linear, simple
from solvers.engine import Fit

ASKED, FAR = 23, 1000
LABELS = "fuel (L)", "range (km)"


def solve(litres: Array, km: Array, asked: Array) -> tuple[Fit, Array, Array]:
    fit = simple.fit(litres, km)
    lower, upper = fit.prediction_interval(asked, level=0.95)
    return fit, lower, upper


def prepare() -> dict[str, object]:
    litres, km = article.simulate()
    fit, lower, upper = solve(litres, km, np.array([ASKED]))
    scaled_litres, scaled_km = standardise(litres), standardise(km)
    # With the intercept left uncentred, both parameters have a way to go from zero.
    design = np.column_stack([scaled_litres, np.ones(len(litres))])
    surface, _ = plots.least_squares_descent(
        design, km / km.std(), 0.15, 15, "slope", "height at the mean", to_scale=True
    )
    random = np.random.default_rng(7)
    return {
        "litres": litres,
        "km": km,
        "solve": solve,
        "fit": fit,
        "r": (scaled_litres * scaled_km).mean(),
        "asked": ASKED,
        "predicted": fit.predict([ASKED])[0],
        "interval": (lower[0], upper[0]),
        "fit_plot": plots.fit_and_residuals(litres, km, fit.predict(litres), *LABELS),
        "surface": surface,
        "outlier": _outlier(litres, km, fit),
        "curve": _curvature(random),
        "groups": _groups(random),
        "far": _extrapolation(random),
        "reverse": _reversal(random),
    }


def _true_range(litres: Array) -> Array:
    """Fuel is heavy, so each litre more carries the vehicle a little less far."""
    return 30 * 500 * np.log1p(litres / 500)


def _scatter(litres: Array, km: Array) -> tuple[Figure, Axes]:
    figure, axes = plots.blank(*LABELS)
    axes.plot(litres, km, "o", color=BLUE)
    return figure, axes


def _draw(axes: Axes, litres: Array, fit: Fit, colour: str, label: str, dashes: str = "-") -> None:
    ends = np.array([litres.min(), litres.max()])
    axes.plot(ends, fit.predict(ends), dashes, color=colour, label=label)
    axes.legend()


def _outlier(litres: Array, km: Array, fit: Fit) -> dict[str, object]:
    mistyped = np.append(km[:-1], km[-1] // 10)
    spoilt = simple.fit(litres, mistyped)
    figure, axes = _scatter(litres[:-1], km[:-1])
    axes.plot(litres[-1], mistyped[-1], "X", color=RED, markersize=9)
    _draw(axes, litres, fit, GREY, "with the right value", "--")
    _draw(axes, litres, spoilt, RED, "with the mistyped one")
    return {"plot": figure, "typed": mistyped[-1], "fit": spoilt}


def _curvature(random: np.random.Generator) -> dict[str, object]:
    litres = np.linspace(50, FAR, 20)
    km = _true_range(litres) + random.normal(0, 120, len(litres))
    straight, bent = simple.fit(litres, km), linear.fit(np.column_stack([litres, litres**2]), km)
    figure = plots.fit_and_residuals(litres, km, straight.predict(litres), *LABELS)
    return {"plot": figure, "straight": straight, "bent": bent}


def _groups(random: np.random.Generator) -> dict[str, object]:
    figure, axes = plots.blank(*LABELS)
    tanks = {
        "cars": (np.linspace(20, 55, 12), 20, BLUE, "o"),
        "lorries": (np.linspace(80, 160, 12), 4, GOLD, "s"),
    }
    ranges, fits = [], {}
    for name, (litres, economy, colour, marker) in tanks.items():
        ranges.append(economy * litres + random.normal(0, 35, len(litres)))
        fits[name] = simple.fit(litres, ranges[-1])
        axes.plot(litres, ranges[-1], marker, color=colour)
        _draw(axes, litres, fits[name], colour, name)
    litres = np.concatenate([tank[0] for tank in tanks.values()])
    pooled = simple.fit(litres, np.concatenate(ranges))
    _draw(axes, litres, pooled, RED, "one line for both", "--")
    return {"plot": figure, "pooled": pooled, **fits}


def _extrapolation(random: np.random.Generator) -> dict[str, object]:
    litres, wide = article.LITRES, np.linspace(0, FAR)
    km = _true_range(litres) + random.normal(0, 40, len(litres))
    fit = simple.fit(litres, km)
    figure, axes = _scatter(litres, km)
    axes.axvspan(litres.min(), litres.max(), color=BLUE, alpha=0.08, linewidth=0, label="measured")
    axes.plot(wide, _true_range(wide), "--", color=GREY, label="the truth")
    _draw(axes, wide, fit, RED, "the line, carried on")
    axes.legend(loc="lower right")
    return {
        "plot": figure,
        "fit": fit,
        "litres": FAR,
        "line": fit.predict(wide)[-1],
        "truth": _true_range(wide)[-1],
    }


def _reversal(random: np.random.Generator) -> dict[str, object]:
    litres = random.normal(70, 15, 120)
    km = 27 * litres + random.normal(0, 400, len(litres))
    forward, backward = simple.fit(litres, km), simple.fit(km, litres)
    figure, axes = _scatter(litres, km)
    axes.lines[0].set(markersize=3, alpha=0.6)
    ends = np.array([km.min(), km.max()])
    axes.plot(backward.predict(ends), ends, "--", color=GOLD, label="fuel from range")
    _draw(axes, litres, forward, RED, "range from fuel")
    trip = np.round(np.quantile(km, 0.95), -2)
    inverted = (trip - forward.intercept) / forward.coef[0]
    return {"plot": figure, "km": trip, "inverted": inverted, "fitted": backward.predict([trip])[0]}
