"""Integers as numbers, and the atoms that are 1 where a linear condition on them holds and else 0."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TypeVarTuple

from derivations.algebra.affine import Affine
from derivations.algebra.kernel.integers import differs_from_zero, holds
from derivations.algebra.kernel.polynomials import (
    IDEMPOTENT,
    NON_NEGATIVE,
    UNIT,
    ZERO,
    Atom,
    Parts,
    Poly,
    Rational,
    Signs,
)
from derivations.algebra.kernel.replacing import mapped
from derivations.algebra.kernel.workspace import NoValueError


class Indicator(Atom):
    @property
    def condition(self) -> Affine:
        return self.indices[0]

    def signs(self) -> Signs:
        return NON_NEGATIVE


class IsZero(Indicator):
    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return is_zero(parts.indices[0])


class AtLeastZero(Indicator):
    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return at_least_zero(parts.indices[0])


def is_zero(value: Affine) -> Poly:
    if not value.coefficients:
        return ZERO if value.constant else UNIT
    if differs_from_zero(value):
        return ZERO
    if holds(value) and holds(value.times(-1)):
        return UNIT
    return IsZero.of(indices=(max(value, value.times(-1)),), power=(2, IDEMPOTENT)) ** 1


def at_least_zero(value: Affine) -> Poly:
    if holds(value):
        return UNIT
    if holds(value.times(-1)):
        return is_zero(value)
    return AtLeastZero.of(indices=(value,), power=(2, IDEMPOTENT)) ** 1


def between(lower: Affine, value: Affine, upper: Affine) -> Poly:
    if lower == upper:
        return is_zero(value.minus(lower))
    return at_least_zero(value.minus(lower)) * at_least_zero(upper.minus(value))


def indicators(poly: Poly) -> list[Indicator]:
    return [atom for atom in poly.atoms if isinstance(atom, Indicator)]


def switched(poly: Poly, indicator: Indicator, value: Poly) -> Poly:
    return mapped(poly, lambda atom, _: value if atom is indicator else None)


_Rest = TypeVarTuple("_Rest")


def piecewise(function: Callable[[Poly, *_Rest], Poly]) -> Callable[[Poly, *_Rest], Poly]:
    """Apply a function case by case, so that it never meets an indicator."""

    def case(where: Poly, argument: Poly, *rest: *_Rest) -> Poly:
        try:
            return where * by_cases(argument, *rest) if where else ZERO
        except NoValueError:
            if argument:
                raise
            # The claim is about points at which it has a value, so this case, such as 1/0, does not arise.
            return ZERO

    @wraps(function)
    def by_cases(argument: Poly, /, *rest: *_Rest) -> Poly:
        for indicator in indicators(argument):
            off = at_least_zero(indicator.condition.times(-1).plus(-1))
            if isinstance(indicator, IsZero):
                off += at_least_zero(indicator.condition.plus(-1))
            on = case(indicator**1, switched(argument, indicator, UNIT), *rest)
            return on + case(off, switched(argument, indicator, ZERO), *rest)
        return function(argument, *rest)

    return by_cases
