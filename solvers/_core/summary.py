"""Tables of coefficients, as text and as HTML."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np

from solvers._core.inference import Statistics
from solvers._core.loss import Array
from solvers._core.problem import Problem, Solution


class Table(NamedTuple):
    title: str
    names: tuple[str, ...]
    columns: Mapping[str, Array]

    def _cells(self) -> list[list[str]]:
        body = zip(self.names, *self.columns.values(), strict=True)
        return [["", *self.columns], *([_printable(name), *map(_number, values)] for name, *values in body)]

    def text(self) -> str:
        cells = self._cells()
        first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
        lines = ("  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in cells)
        return "\n".join([self.title, *lines])

    def html(self) -> str:
        head, *body = ([escape(cell) for cell in row] for row in self._cells())
        rows = (f"<tr><th>{name}</th><td>{'</td><td>'.join(rest)}</td></tr>" for name, *rest in body)
        # The classes keep MathJax from reading a column name with dollar signs as a formula.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(self.title)}</caption>'
            f"<thead><tr><th>{'</th><th>'.join(head)}</th></tr></thead><tbody>{''.join(rows)}</tbody></table>"
        )


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)


def _number(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.6g}"


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """Measures of fit, and arrays with one entry a name. A penalised fit has NaN for all but `coef`."""

    title: str
    measures: Mapping[str, float]
    # How the covariance was estimated, and whether `statistic` is "t" or "z". None for a penalised fit.
    covariance: str | None
    test: str | None
    level: float
    names: tuple[str, ...]
    coef: Array
    std_err: Array
    statistic: Array
    p_value: Array
    lower: Array
    upper: Array

    def _tables(self) -> tuple[Table, Table]:
        values = np.array(list(self.measures.values()), dtype=object)
        measures = Table(
            self.title, tuple(name.replace("_", " ") for name in self.measures), {"value": values}
        )
        if self.test is None:
            title = "A penalty biases the coefficients, so they have no tests or intervals"
            return measures, Table(title, self.names, {"coef": self.coef})
        tail = (1 - self.level) / 2
        columns = {
            "coef": self.coef,
            "std err": self.std_err,
            self.test: self.statistic,
            f"P>|{self.test}|": self.p_value,
            f"[{tail:g}": self.lower,
            f"{1 - tail:g}]": self.upper,
        }
        return measures, Table(f"Covariance: {self.covariance}", self.names, columns)

    def __repr__(self) -> str:
        return "\n\n".join(table.text() for table in self._tables())

    def _repr_html_(self) -> str:
        return "".join(table.html() for table in self._tables())


@np.errstate(all="ignore")
def summarise(problem: Problem, solution: Solution, statistics: Statistics, level: float) -> Summary:
    from scipy import special

    coef, spread = solution.coefficients.copy(), statistics.spread
    std_err, freedom, reach = np.full_like(coef, np.nan), math.nan, math.nan
    if spread is not None:
        std_err = np.hypot.reduce(spread.basis.original(np.eye(problem.size)), axis=1, initial=0.0)
        freedom, reach = spread.freedom, spread.quantile(level)
    return Summary(
        title=problem.loss.name,
        measures={
            name: value if isinstance(value, int) else float(value)
            for name, value in statistics.measures.items()
        },
        covariance=None if spread is None else spread.kind,
        test=None if spread is None else "z" if freedom == math.inf else "t",
        level=level,
        names=problem.labels(),
        coef=coef,
        std_err=std_err,
        statistic=coef / std_err,
        p_value=2 * np.asarray(special.stdtr(freedom, -np.abs(coef / std_err)), float),
        lower=coef - reach * std_err,
        upper=coef + reach * std_err,
    )
