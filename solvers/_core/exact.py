"""Sums and products with about 30 more bits than float64, as pairs (high, low) whose sum is the value.

Matrix products follow Ozaki, Ogita, Oishi and Rump's error-free splitting, so BLAS does the work.
"""

from typing import Any, TypeAlias

import numpy as np

from solvers._core.loss import Array

Pair: TypeAlias = tuple[Array, Array]

_EXTRA_BITS = 30


def two_sum(a: Any, b: Any) -> Pair:
    """a + b, and its rounding error (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def add(left: Pair, right: Pair) -> Pair:
    high, error = two_sum(left[0], right[0])
    return high, error + left[1] + right[1]


def _halves(a: Any) -> Pair:
    spread = a * (2.0**27 + 1)
    high = spread - (spread - a)
    return high, a - high


def times(pair: Pair, factor: Any) -> Pair:
    """An elementwise product (Dekker)."""
    (a, b), (c, d) = _halves(pair[0]), _halves(factor)
    product = pair[0] * factor
    return product, ((a * c - product) + a * d + b * c) + b * d + pair[1] * factor


def _rounded(values: Array, unit: float) -> Array:
    """To multiples of `unit`, a power of two."""
    shifter = 1.5 * 2.0**52 * unit
    rounded = values + shifter
    rounded -= shifter
    return rounded


def split(matrix: Array) -> Pair:
    """A matrix of entries up to 1 in size, as `product` needs it."""
    high = _rounded(matrix, 2.0**-_EXTRA_BITS)
    return high, matrix - high


def product(vector: Pair, matrix: Pair) -> Pair:
    """vector @ matrix, for a matrix from `split`."""
    # Slices of so few bits multiply the high part, and add up, without any rounding.
    bits = 53 - _EXTRA_BITS - len(vector[0]).bit_length()
    rest, slices = vector[0], []
    unit = np.ldexp(1.0, np.frexp(np.abs(rest).max(initial=0.0))[1])
    for _ in range(-(-_EXTRA_BITS // bits)):
        unit *= 2.0**-bits
        slices.append(_rounded(rest, unit))
        rest = rest - slices[-1]
    high, *parts, low = np.array([*slices, rest + vector[1]]) @ matrix[0]
    low += vector[0] @ matrix[1]
    for part in parts:
        high, error = two_sum(high, part)
        low += error
    return two_sum(high, low)
