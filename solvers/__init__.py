"""Numeric solvers generated from proved derivations: `from solvers import linear, logistic`."""

import importlib
from types import ModuleType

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


def __getattr__(name: str) -> ModuleType:
    """`solvers.linear` works after a plain `import solvers`, and is loaded only then."""
    if name not in ("simple", "linear", "ridge", "logistic", "poisson", "estimators"):
        raise AttributeError(f"module 'solvers' has no attribute {name!r}")
    return importlib.import_module(f"solvers.{name}")
