"""Newton steps from near a minimum to the minimum itself, and the evidence that it is one.

A small gradient is no such evidence: it is just as small on a plateau, on a saddle, and far along a slope
that levels off for ever. So the steps and their gains must shrink to nothing, and no direction may lead down.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solvers._core.loss import Array
from solvers.errors import ConvergenceError

_MOST_STEPS, _MOST_ESCAPES, _MOST_PROBES = 300, 10, 8
# An eigenvalue of the Hessian with unit diagonal is rounding noise below this share of the largest.
_LEVEL = 1e-14
# Along a curved valley, the last step's error shows as a curvature up to this share.
_ISOLATED = 1e-11
# A step this short, relative to the point, leaves an error of its square; stalled steps are rounding noise.
_ARRIVED, _STALLED = 1e-9, 1e-6
# Sums of many terms are uncertain by about this share.
_NOISE = 1e-12


class _Model(NamedTuple):
    """The loss near a point. Each column of `directions` has the curvature of the same position."""

    gradient: Array
    scale: Array
    curvatures: Array
    directions: Array

    @property
    def is_level(self) -> NDArray[np.bool_]:
        return np.asarray(np.abs(self.curvatures) <= _LEVEL * len(self.scale) * np.abs(self.curvatures).max())

    @property
    def step(self) -> Array:
        """Newton's, turned downhill where the loss curves down."""
        curved = self.directions[:, ~self.is_level]
        return np.asarray(-curved @ (self.gradient @ curved / np.abs(self.curvatures[~self.is_level])))


def polish(
    loss: Callable[[Array], float],
    gradient: Callable[[Array], Array],
    hessian: Callable[[Array], Array],
    point: Array,
    origin: Array,
    names: Sequence[str],
) -> tuple[Array, bool]:
    """The minimum, and whether it is isolated. The search began at `origin`; `names` label the entries."""
    value, previous, escapes = loss(point), np.inf, 0
    # A loss that falls to zero never stops gaining a fair share of what is left of it.
    vanished = 1e-30 * abs(loss(origin))
    for _ in range(_MOST_STEPS):
        model = _model(gradient(point), hessian(point), names)
        step = model.step
        length = _relative_length(step, point, value, model)
        moved = _downhill(loss, point, value, step)
        is_short = length <= (_STALLED if moved is None or length > 0.9 * previous else _ARRIVED)
        if is_short and (moved is None or value - moved[1] <= _NOISE * abs(value) + vanished):
            # So close to the minimum, the derivatives are a better guide than the value.
            if (last := loss(point + step)) < np.inf:
                point, value = point + step, last
            moved = _escape(loss, point, value, model)
            if moved is None:
                _require_bounded(loss, point, value, origin, model, names)
                return point, bool(model.curvatures[0] > _ISOLATED * model.curvatures[-1])
            step, escapes = moved[0] - point, escapes + 1
        if moved is None or escapes > _MOST_ESCAPES:
            break
        (point, value), previous = moved, length
    raise _failure(f"the loss is {value:.6g} and has not settled along", step * model.scale, names)


def _model(gradient: Array, hessian: Array, names: Sequence[str]) -> _Model:
    if not np.isfinite(hessian).all() or not np.isfinite(gradient).all():
        raise _failure(
            "the loss has no finite derivatives by", ~np.isfinite(gradient + hessian.sum(axis=0)), names
        )
    scale = np.sqrt(np.abs(hessian.diagonal()))
    scale[scale < 1e-150] = 1
    curvatures, directions = np.linalg.eigh(hessian / scale / scale[:, None])
    return _Model(gradient, scale, curvatures, directions / scale[:, None])


def _relative_length(step: Array, point: Array, value: float, model: _Model) -> float:
    """An entry near zero is measured by how far it could move before the loss as a whole would notice."""
    spread = np.linalg.norm(model.scale * point) + np.sqrt(abs(value))
    return float(np.max(np.abs(step) / np.maximum(np.abs(point), np.clip(spread / model.scale, 1e-300, 1))))


def _downhill(
    loss: Callable[[Array], float], point: Array, value: float, step: Array
) -> tuple[Array, float] | None:
    """The step, halved until it lowers the loss. Rounding may hide the gain of a whole one."""
    for halvings in range(60):
        trial = point + step / 2**halvings
        if (found := loss(trial)) < value + (halvings == 0) * _NOISE * abs(value):
            return trial, found
    return None


def _escape(
    loss: Callable[[Array], float], point: Array, value: float, model: _Model
) -> tuple[Array, float] | None:
    """A clearly lower point, along a direction in which the loss does not curve up."""
    reach = max(np.linalg.norm(model.scale * point), np.sqrt(abs(value)), 1.0)
    floor = value - 1e3 * _NOISE * abs(value) - (_NOISE * reach) ** 2
    doubtful = model.directions[:, model.is_level | (model.curvatures < 0)]
    slopes = model.gradient @ doubtful
    steepest = [doubtful @ slopes / np.linalg.norm(slopes)] if slopes.any() else []
    for direction in (*doubtful.T[:_MOST_PROBES], *steepest):
        for length in np.outer(reach / 8.0 ** np.arange(5), (1, -1)).flat:
            if (found := loss(point + length * direction)) < floor:
                return point + length * direction, found
    return None


def _require_bounded(
    loss: Callable[[Array], float],
    point: Array,
    value: float,
    origin: Array,
    model: _Model,
    names: Sequence[str],
) -> None:
    """A loss that has only levelled off rises on the way back, and does not rise further on."""
    level = model.directions[:, model.is_level]
    for travelled in (point - origin, point) if level.size else ():
        along = level @ (model.scale**2 * travelled @ level)
        ceiling = value + 1e3 * _NOISE * abs(value) + (_NOISE * np.linalg.norm(model.scale * point)) ** 2
        if loss(point - along) > ceiling >= loss(point + along):
            raise _failure("the loss levels off without a minimum along", along, names)


def _failure(what: str, direction: Array, names: Sequence[str]) -> ConvergenceError:
    movement = np.abs(np.nan_to_num(direction.astype(float)))
    involved = dict.fromkeys(names[int(entry)] for entry in np.flatnonzero(movement >= 0.1 * movement.max()))
    return ConvergenceError(
        f"no minimum was reached: {what} {', '.join(involved)}; if there is one, try another start"
    )
