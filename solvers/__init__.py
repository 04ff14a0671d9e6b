"""Numeric solvers generated from proved derivations: `from solvers import linear, logistic`."""

from solvers.errors import (
    AlignmentError,
    ConvergenceError,
    DependentColumnsError,
    DomainError,
    InputError,
    MissingExtraError,
    NonFiniteError,
    NoUniqueOptimumError,
    SeparationError,
    ShapeError,
    SolverError,
    TooFewRowsError,
)

__all__ = [
    "AlignmentError",
    "ConvergenceError",
    "DependentColumnsError",
    "DomainError",
    "InputError",
    "MissingExtraError",
    "NoUniqueOptimumError",
    "NonFiniteError",
    "SeparationError",
    "ShapeError",
    "SolverError",
    "TooFewRowsError",
]
