"""What is to be judged, and the facts that it may rest on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from derivations.algebra.affine import Affine
from derivations.algebra.terms import Term, Variable, require_same


class Property(StrEnum):
    """Each value completes the sentence "X ...". Those about numbers hold of every entry."""

    SYMMETRIC = "is symmetric"
    ORTHOGONAL = "has orthonormal columns"
    IDEMPOTENT = "is idempotent"
    INVERTIBLE = "is invertible"
    DIAGONAL = "is diagonal"
    POSITIVE_DEFINITE = "is symmetric and positive definite"
    POSITIVE = "is positive"
    NON_NEGATIVE = "is not negative"
    NON_ZERO = "is not zero"
    NATURAL = "is in {0, 1, 2, ...}"
    BINARY = "is in {0, 1}"
    SIGNS = "is in {-1, 1}"
    CENTRED = "sums to zero"
    SUMS_TO_ONE = "sums to one"


@dataclass(frozen=True)
class Condition:
    """A property of a term, at all values of the indices in `every`. `p < 1` is: `1 - p` is positive."""

    property: Property
    subject: Term
    every: tuple[str, ...] = ()


@dataclass(frozen=True)
class Equation:
    left: Term
    right: Term

    def __post_init__(self) -> None:
        require_same(self.left.shape, self.right.shape, "the left side is {} and the right side is {}")


@dataclass(frozen=True)
class Range:
    """The values of a free size or index. One that has no range is any integer from 1 up."""

    symbol: str
    lower: Affine
    upper: Affine | None = None


@dataclass(frozen=True)
class Distinct:
    left: Affine
    right: Affine


Fact = Condition | Equation | Range | Distinct


@dataclass(frozen=True)
class Claim:
    """The equation holds for all sizes and values that satisfy the facts and give both sides a value."""

    equation: Equation
    facts: tuple[Fact, ...] = ()


@dataclass(frozen=True)
class Loss:
    """A scalar to minimise over `parameters`; its other variables are data and hyperparameters."""

    name: str
    term: Term
    parameters: tuple[Variable, ...]
    facts: tuple[Fact, ...] = ()
    spellings: Mapping[str, str] = field(default_factory=dict)
    """The author's LaTeX for the loss and for each variable, by name, in order of first appearance."""
    origin: str = ""
    """Where it is written, as `file:line`."""
    definitions: tuple[tuple[Variable, Term], ...] = ()
    """The names that the author gave to parts of the term, such as p_i with its free index."""
