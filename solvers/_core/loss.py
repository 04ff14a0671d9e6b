"""What a generated module tells the engine about its loss."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
# An array, a list, or a pandas or Dask collection. No narrower type can be written without importing those.
Data: TypeAlias = Any
# What a formula gives: an array, or one number that stands for each of its entries.
Values: TypeAlias = Any
Domain: TypeAlias = Literal["positive", "non-negative", "between 0 and 1", "0 or 1", "-1 or 1"]
RowFunction: TypeAlias = Callable[..., Any]


@dataclass(frozen=True, kw_only=True)
class Loss:
    """The sum over rows of `value(score, y, ...)`, where score = x·w + b, plus `penalty(w)`.

    Row functions get a block of scores, the same rows of each array, and every hyperparameter by keyword.
    They may return a scalar, and never write to their arguments. These are float32 in passes that only steer.
    """

    name: str
    value: RowFunction
    # The first and second derivatives of `value` by the score.
    slope: RowFunction
    curvature: RowFunction
    # The slope again, for hard problems, if the fast form cancels as it nears zero. This one may be slow.
    careful_slope: RowFunction | None = None
    # Whether w is a single number, so that X must be a single column.
    one_column: bool = False
    # Whether `value` is quadratic in the score, and the penalty in w.
    quadratic: bool = False
    # (w, **hyperparameters) -> value, gradient and Hessian: a matrix, its diagonal, or a multiple of I.
    penalty: Callable[..., tuple[Any, Any, Any]] | None = None
    # What a prediction makes of the score.
    mean: Callable[[Array], Any] | None = None
    # Given only if it is -`value` up to a term without the score. Standard errors then come from the Hessian.
    log_likelihood: RowFunction | None = None
    # By the name of an array or a hyperparameter.
    domains: Mapping[str, Domain] = field(default_factory=dict)
    # The keys of `Fit.params`: the coefficients, then the intercept.
    parameters: tuple[str, ...] = ("w", "b")
