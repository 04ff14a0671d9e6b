"""Any other smooth loss: SciPy searches with its exact derivatives, and Newton's method finishes."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from solvers._core.inputs import finite_array, is_pandas, require_inside, require_same_rows
from solvers._core.loss import Array, Data, Domain
from solvers._core.polishing import polish
from solvers._core.shapes import declarations, measured, named
from solvers.errors import (
    ConvergenceError,
    DomainError,
    NonFiniteError,
    NoUniqueOptimumError,
    ShapeError,
    TooFewRowsError,
)

Formula = Callable[..., Any]


@dataclass(frozen=True, kw_only=True)
class Objective:
    """Each formula takes the parameters by position, and then the data by name."""

    name: str
    # Layouts, such as `w[M], b` and `X[N, M], y[N], lam`.
    parameters: str
    data: str
    loss: Formula
    gradient: Formula
    hessian: Formula
    # Of the data alone.
    closed_form: Formula | None = None
    # If the loss rises and falls with the sum of their squares: the residuals, and their derivatives.
    residuals: Formula | None = None
    jacobian: Formula | None = None
    domains: Mapping[str, Domain] = field(default_factory=dict)
    # Parameters that range over such matrices only.
    matrices: Mapping[str, Literal["symmetric", "positive definite"]] = field(default_factory=dict)


@dataclass(frozen=True)
class Minimum:
    """A point at which the gradient vanishes and no direction leads down."""

    params: Mapping[str, Any]
    loss: float
    # False if the loss is level along some direction, as it is for a softmax without a penalty.
    isolated: bool

    @property
    def coef(self) -> Array:
        """The one parameter that is an array; if all are numbers, all of them."""
        arrays = [value for value in self.params.values() if np.ndim(value)]
        if len(arrays) > 1:
            raise AttributeError(
                f"there are several arrays of weights: use params, with {', '.join(self.params)}"
            )
        return np.asarray(arrays[0] if arrays else list(self.params.values()))


def minimise(
    objective: Objective,
    data: Mapping[str, Data],
    *,
    counts: Mapping[str, int] | None = None,
    sizes: Mapping[str, int] | None = None,
    start: Data | None = None,
) -> Minimum:
    """`sizes` are those of the parameters that the data do not show; `counts` go on to the formulas."""
    known = dict(sizes or {})
    flat = _Flat(objective, _checked(objective, data, known) | dict(counts or {}), known)
    with np.errstate(all="ignore"):
        first = _first_point(flat, start)
        point, isolated = polish(
            flat.loss, flat.gradient, flat.hessian, _search(flat, first), first, flat.names
        )
        values = [value if np.ndim(value) else float(value) for value in flat.unpacked(point)]
        return Minimum(dict(zip(flat.shapes, values, strict=True)), flat.loss(point), isolated)


def _checked(objective: Objective, data: Mapping[str, Data], sizes: dict[str, int]) -> dict[str, Any]:
    arrays = measured(objective.data, [finite_array(name, value) for name, value in data.items()], sizes)
    checked = dict(zip(data, arrays, strict=True))
    alike: dict[object, dict[str, Data]] = {}
    for name, axes, _ in declarations(objective.data):
        if name in objective.domains:
            require_inside(name, checked[name], objective.domains[name])
        if not checked[name].size:
            raise TooFewRowsError(f"{name} is empty")
        if axes and is_pandas(data[name]):
            alike.setdefault(axes[0], {})[name] = data[name]
    for group in alike.values():
        require_same_rows(group, [len(values) for values in group.values()])
    return checked


class _Flat:
    """The objective on some data, as a function of one vector that holds each free number once."""

    def __init__(self, objective: Objective, data: Mapping[str, Any], sizes: Mapping[str, int]) -> None:
        self.objective, self.data = objective, data
        self.shapes = {
            name: tuple(sizes.get(symbol, 0) + extra for symbol, extra in axes)
            for name, axes, _ in declarations(objective.parameters)
        }
        self.names: list[str] = []
        self.places: list[Any] = []
        for name, shape in self.shapes.items():
            places = np.arange(math.prod(shape)).reshape(shape)
            if name in objective.matrices:
                places = np.unique(np.minimum(places, places.T), return_inverse=True)[1].reshape(shape)
            self.places.append(places + len(self.names))
            self.names += [name] * (places.max() + 1)
        self.sources = np.concatenate([places.ravel() for places in self.places])

    def unpacked(self, point: Array) -> list[Any]:
        return [point[places] for places in self.places]

    def packed(self, values: Any) -> Array:
        point = np.empty(len(self.names))
        for places, value in zip(self.places, values, strict=True):
            point[places] = value
        return point

    def loss(self, point: Array) -> float:
        """Infinite wherever it has no value, so that every search stays inside the domain."""
        try:
            for name, value in zip(self.shapes, self.unpacked(point), strict=True):
                if name in self.objective.domains:
                    require_inside(name, value, self.objective.domains[name])
                if self.objective.matrices.get(name) == "positive definite":
                    np.linalg.cholesky(value)
            value = self._call(self.objective.loss, point)
        except (DomainError, NonFiniteError, NoUniqueOptimumError, np.linalg.LinAlgError):
            return math.inf
        return float(value) if math.isfinite(value) else math.inf

    def loss_and_gradient(self, point: Array) -> tuple[float, Array]:
        value = self.loss(point)
        return value, self.gradient(point) if value < math.inf else np.zeros_like(point)

    def gradient(self, point: Array) -> Array:
        parts = self._call(self.objective.gradient, point)
        return self._folded(np.concatenate(parts if len(self.shapes) > 1 else [parts], axis=None))

    def hessian(self, point: Array) -> Array:
        return self._folded(self._folded(np.atleast_2d(self._call(self.objective.hessian, point))).T)

    def residuals(self, point: Array) -> Any:
        return self._call(self.objective.residuals, point)

    def jacobian(self, point: Array) -> Array:
        """With a row for each entry of the point."""
        parts = self._call(self.objective.jacobian, point)
        return self._folded(np.concatenate([part.reshape(len(part), -1).T for part in parts]))

    def _call(self, formula: Any, point: Array) -> Any:
        return formula(*self.unpacked(point), **self.data)

    def _folded(self, derivatives: Array) -> Array:
        """Entries that are one and the same number add up their derivatives."""
        if len(self.sources) == len(self.names):
            return derivatives
        folded = np.zeros((len(self.names), *derivatives.shape[1:]))
        np.add.at(folded, self.sources, derivatives)
        return folded


def _first_point(flat: _Flat, start: Data | None) -> Array:
    for point in _guesses(flat) if start is None else [_given(flat, start)]:
        value, gradient = flat.loss_and_gradient(point)
        if value < math.inf and np.isfinite(gradient).all():
            return point
    where = "any usual starting point" if start is None else "the start"
    raise ConvergenceError(
        f"the loss or its gradient is not finite at {where}: pass a start at which both are"
    )


def _guesses(flat: _Flat) -> Iterator[Array]:
    objective, shapes = flat.objective, flat.shapes.values()
    if objective.closed_form:
        solved = objective.closed_form(**flat.data)
        yield flat.packed(solved if len(shapes) > 1 else [solved])
    # In a curve, a parameter at zero tends to switch others off.
    for level in (1.0, 0.5, 0.0) if objective.residuals and not any(shapes) else (0.0, 1.0, 0.5):
        yield flat.packed([level] * len(shapes))
        yield flat.packed(np.eye(*shape) if len(shape) == 2 else level if shape else 1.0 for shape in shapes)


def _given(flat: _Flat, start: Data) -> Array:
    given = named(list(flat.shapes), start)
    values = [finite_array(f"the start of {name}", given[name]) for name in flat.shapes]
    for value, (name, shape) in zip(values, flat.shapes.items(), strict=True):
        if value.shape != shape and value.size != 1:
            raise ShapeError(f"the start of {name} has the shape {value.shape}, not {shape}")
    return flat.packed(value.item() if value.size == 1 else value for value in values)


def _search(flat: _Flat, first: Array) -> Array:
    """Get close. Whether SciPy reports success is of no account, since `polish` decides that."""
    if flat.objective.closed_form:
        return first
    from scipy import optimize  # It takes longer to import than most fits take to run.

    found: Any
    if flat.objective.residuals and len(flat.residuals(first)) >= len(first):
        # With `full_output` it reports a failure, where it would otherwise warn.
        found, *_ = optimize.leastsq(
            flat.residuals, first, Dfun=flat.jacobian, col_deriv=True, full_output=True, maxfev=5000
        )
    else:
        found = optimize.minimize(
            flat.loss_and_gradient, first, jac=True, method="L-BFGS-B", options={"maxiter": 500}
        ).x
    return found if flat.loss(found) <= flat.loss(first) else first
