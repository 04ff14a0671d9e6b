"""The kinds of plot that the lessons share, in one style."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from derivations.articles.tables import Array
from solvers import engine, linear

# Told apart with any colour vision, and backed by different markers and dashes.
BLUE, RED, GOLD, GREY, INK = "#1f5a96", "#c4452d", "#c98a00", "#9a958a", "#1c1b19"
STYLE: dict[Any, Any] = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 13,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#6b675e",
    "axes.titlesize": 13,
    "legend.frameon": False,
    "legend.fontsize": 12,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 1.8,
    "lines.markersize": 4.5,
    "figure.constrained_layout.use": True,
    "svg.hashsalt": "lessons",
}
WIDTH = 5.8  # inches; the labels can still be read when a phone shrinks it
_WINDOW = np.array([3, 2])


def blues(count: int) -> Array:
    return np.asarray(mpl.colormaps["Blues"](np.linspace(0, 0.55, count)))


def blank(x_label: str, y_label: str, height: float = 3.3) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, height))
    return figure, figure.add_subplot(xlabel=x_label, ylabel=y_label)


def fit_and_residuals(
    x: Array, y: Array, fitted: Array, x_label: str, y_label: str, fit_label: str = "fitted line"
) -> Figure:
    figure = Figure((WIDTH, 4.7))
    above, below = figure.subplots(2, sharex=True, height_ratios=(2.3, 1))
    order = np.argsort(x)
    above.plot(x, y, "o", color=BLUE, label="observed")
    above.plot(x[order], fitted[order], color=RED, label=fit_label)
    above.set(ylabel=y_label)
    above.legend()
    below.axhline(0, color=RED, linewidth=1)
    below.vlines(x, 0, y - fitted, color=GREY, linewidth=0.8)
    below.plot(x, y - fitted, "o", color=BLUE, markersize=3.5)
    below.set(xlabel=x_label, ylabel="residual")
    figure.align_ylabels()
    return figure


def descent_on_surface(
    loss: Callable[[Array], float], path: Array, best: Array, *labels: str, to_scale: bool = False
) -> Figure:
    """Contours of a loss of two parameters, round the path of a descent and the minimum."""
    figure, axes = blank(labels[0], labels[1], height=4.1)
    points = np.vstack([path, best])
    middle, reach = (points.min(axis=0) + points.max(axis=0)) / 2, 0.85 * np.ptp(points, axis=0)
    if to_scale:
        reach = (reach / _WINDOW).max() * _WINDOW
        axes.set_aspect("equal")
    first, second = np.linspace(middle - reach, middle + reach, 70).T
    heights = np.array([[loss(np.array([u, v])) for u in first] for v in second])
    # Squares space the rings of a bowl evenly.
    levels = loss(best) + (heights.max() - loss(best)) * np.linspace(0, 1, 15) ** 2
    axes.contourf(first, second, heights, levels, colors=blues(14))
    axes.contour(first, second, heights, levels[1:], colors=BLUE, linewidths=0.4, alpha=0.6)
    # The steps of a long descent are too short for a dot each.
    every = max(1, len(path) // 20)
    label = "gradient descent" if every == 1 else f"every {every} steps"
    axes.plot(*path.T, "o-", color=RED, linewidth=1, markersize=3, markevery=every, label=label)
    axes.plot(*path[0], "s", color=RED, markersize=7, label="start")
    axes.plot(*best, "*", color=INK, markersize=13, label="minimum")
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def least_squares_descent(
    X: Array, y: Array, stride: float, steps: int, *labels: str, to_scale: bool = False
) -> tuple[Figure, Array]:
    """Descend from zero on two columns. At a `stride` of 1 the steps would stop shrinking."""

    def loss(w: Array) -> float:
        return linear.loss(w, X, y)

    best = linear.closed_form(X, y)
    rate = stride * 2 / np.linalg.norm(linear.hessian(best, X, y), 2)
    path = engine.descend(lambda w: w - rate * linear.gradient(w, X, y), loss, np.zeros(2), steps).path
    return descent_on_surface(loss, path, best, *labels, to_scale=to_scale), path


def svg(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
    return picture.getvalue()
