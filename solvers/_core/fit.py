"""The result of a fit."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from solvers._core import inference, prediction
from solvers._core.design import Basis
from solvers._core.loss import Array, Data
from solvers._core.problem import Problem, Solution
from solvers._core.rows import forgotten
from solvers._core.summary import Summary, Table, summarise
from solvers.errors import InputError, SolverError


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The minimum of a loss. Statistics are computed from the rows when they are first asked for."""

    _problem: Problem
    _solution: Solution

    @property
    def columns(self) -> tuple[Hashable, ...] | None:
        """The column names, if the design matrix was a frame."""
        return self._problem.rows.columns

    @property
    def coef(self) -> Data:
        """One coefficient a column: an array, or a Series if the design matrix was a frame."""
        return self._by_column(self._solution.coefficients[self._problem.intercept :])

    @property
    def intercept(self) -> float:
        return float(self._solution.coefficients[0]) if self._problem.intercept else 0.0

    @property
    def params(self) -> dict[str, Data]:
        """The coefficients and the intercept, under the names that the loss gives them."""
        values = [float(self.coef[0]) if self._problem.rows.is_vector else self.coef, self.intercept]
        return dict(zip(self._problem.loss.parameters, values[: 1 + self._problem.intercept], strict=False))

    @cached_property
    def loss(self) -> float:
        """The minimised value, with the penalty."""
        value = self._solution.value
        if value is None:
            basis = Basis(self._problem.intercept)
            value = self._problem.evaluate(basis, self._solution.coefficients, hessian=False).value
        return float(value)

    @property
    def rows(self) -> int:
        return self._problem.rows.count

    @property
    def iterations(self) -> int:
        return self._solution.iterations

    @property
    def r_squared(self) -> float:
        if not self._problem.loss.quadratic:
            raise InputError("R² belongs to least squares: summary().measures has what describes this fit")
        return self._statistics.measures["r_squared"]

    @property
    def vif(self) -> Data:
        """Each column's variance inflation factor, shaped like `coef`."""
        statistics = self._statistics
        if isinstance(statistics.inflation, SolverError):
            raise statistics.inflation
        return self._by_column(statistics.inflation)

    def predict(self, X: Data) -> Data:
        """The expected response: for logistic regression, the probability of a 1."""
        return prediction.by_row(self._bare, X, prediction.mean, self._solution.coefficients)

    def prediction_interval(self, X: Data, level: float = 0.95, *, weight: float = 1.0) -> tuple[Data, Data]:
        """The bounds between which a new response of this weight falls with probability `level`."""
        spread = self._statistics.spread
        if spread is None or not self._problem.loss.quadratic:
            raise InputError("prediction intervals need a least-squares fit without a penalty")
        if not weight > 0:
            raise InputError(f"weight must be positive, but is {weight}")
        arguments = (self._solution.coefficients, spread, weight)
        reach = spread.quantile(level)
        return (
            prediction.by_row(self._bare, X, prediction.bound, *arguments, -reach),
            prediction.by_row(self._bare, X, prediction.bound, *arguments, reach),
        )

    def summary(self, level: float = 0.95) -> Summary:
        """Measures of fit, and each coefficient's standard error, test and interval."""
        return summarise(self._problem, self._solution, self._statistics, level)

    @cached_property
    def _statistics(self) -> inference.Statistics:
        with self._problem.rows.at_work(), np.errstate(all="ignore"):
            return inference.statistics(self._problem, self._solution.coefficients, self.loss)

    @property
    def _bare(self) -> Problem:
        return replace(self._problem, rows=forgotten(self._problem.rows))

    def _by_column(self, values: Array) -> Data:
        if self.columns is None:
            return values.copy()
        import pandas

        return pandas.Series(values, index=list(self.columns), copy=True)

    def _table(self) -> Table:
        title = f"{self._problem.loss.name}: {self.rows:,} rows, loss {self.loss:.6g}"
        return Table(title, self._problem.labels(), {"coef": self._solution.coefficients})

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()

    def __getstate__(self) -> dict[str, Any]:
        """A stored fit has its statistics, and none of the rows."""
        return {"_statistics": self._statistics, **vars(self), "_problem": self._bare}
