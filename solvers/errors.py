"""Every error that the solvers raise on purpose. A message names the cause and the place."""

from collections.abc import Hashable, Iterable


class SolverError(Exception):
    """The root of the solvers' errors."""


class InputError(SolverError, ValueError):
    """An argument cannot be used as it is."""


class NonFiniteError(InputError):
    """An input holds NaN, a missing value or infinity."""


class DomainError(InputError):
    """A response, weight or hyperparameter lies outside its range."""


class ShapeError(InputError):
    """Lengths or dimensions do not fit together."""


class AlignmentError(InputError):
    """Row indexes or column names differ where they must agree."""


class NoUniqueOptimumError(SolverError, ValueError):
    """The loss has no minimum, or many. `columns` holds the names or positions of the columns at fault."""

    def __init__(self, message: str, columns: Iterable[Hashable] = ()) -> None:
        super().__init__(message)
        self.columns = tuple(columns)


class DependentColumnsError(NoUniqueOptimumError):
    """Some columns are linear combinations of others, up to rounding."""


class TooFewRowsError(NoUniqueOptimumError):
    """There are fewer rows than coefficients."""


class SeparationError(NoUniqueOptimumError):
    """The loss keeps falling as some coefficients grow without bound."""


class ConvergenceError(SolverError, RuntimeError):
    """The iteration did not reach a minimum."""


class MissingExtraError(SolverError, ImportError):
    """An optional dependency is not installed."""
