"""Factors, reciprocals and common denominators. SymPy's sparse polynomial rings do the factoring."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import NamedTuple

from derivations.algebra.kernel.indicators import Indicator, piecewise
from derivations.algebra.kernel.polynomials import (
    UNIT,
    Atom,
    Monomial,
    Parts,
    Poly,
    Rational,
    added,
    constant,
    exact,
    multiplied,
    reduced,
)
from derivations.algebra.kernel.workspace import NoValueError, remembered, spend

# Factoring cannot be interrupted, so larger polynomials stay whole, which loses proofs but no truth.
_MOST_ATOMS, _MOST_TERMS, _HIGHEST_DEGREE, _MOST_BITS = 8, 60, 12, 128
_Sparse = tuple[tuple[tuple[int, ...], int], ...]


class Bracket(Atom):
    """A polynomial of several terms as one factor. In a normal form its exponent is negative."""

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(parts.arguments[0], int(exponent))


def content_of(factor: Atom) -> Poly:
    return factor.argument if isinstance(factor, Bracket) else factor**1


class Factored(NamedTuple):
    coefficient: Rational
    factors: Monomial


def raised(poly: Poly, exponent: Rational) -> Poly:
    """To a whole power."""
    return poly ** int(exponent) if exponent >= 0 else reciprocal(poly) ** int(-exponent)


@remembered
@piecewise
def reciprocal(poly: Poly, /) -> Poly:
    coefficient, factors = factored(poly)
    return product_of(tuple((atom, -e) for atom, e in factors)).times(1 / Fraction(coefficient))


def product_of(factors: Monomial) -> Poly:
    """The normal form of any product of powers of atoms."""
    kept, values = [], []
    for atom, exponent in factors:
        # A root, or a sign, is taken out of the denominator: 1/√x is √x/x.
        if exponent < 0 and atom.power and atom.clears_denominators:
            whole, exponent = divmod(exponent, atom.power[0])
            values.append(raised(atom.power[1], whole))
        kept.append((atom, exponent))
    return multiplied([reduced(tuple(kept)), *values])


def denominator(poly: Poly) -> Monomial:
    """The least common denominator of the terms without an indicator. It is not zero."""
    highest: dict[Atom, Rational] = {}
    for monomial in poly.terms:
        if not any(isinstance(atom, Indicator) for atom, _ in monomial):
            for atom, exponent in monomial:
                if -exponent > highest.get(atom, 0):
                    highest[atom] = -exponent
    return tuple(sorted(highest.items()))


def scaled(poly: Poly, factors: Monomial) -> Poly:
    """Times the factors, which cancel against each term's own before any bracket is multiplied out."""
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, c in poly:
        exponents = dict(factors)
        for atom, exponent in monomial:
            exponents[atom] = exact(exponents.get(atom, 0) + exponent)
        merged = sorted(item for item in exponents.items() if item[1])
        reducible = tuple(item for item in merged if item[0].power)
        groups.setdefault(reducible, {})[tuple(item for item in merged if not item[0].power)] = c
    return added(product_of(reducible) * Poly(terms) for reducible, terms in groups.items())


def numerator(poly: Poly) -> Poly:
    """Zero exactly where the polynomial is."""
    common = denominator(poly)
    return scaled(poly, common) if common else poly


@remembered
def factored(poly: Poly) -> Factored:
    """Of a polynomial without indicators."""
    if len(poly) == 1:
        ((monomial, c),) = poly
        return Factored(c, monomial)
    below = denominator(poly)
    top = scaled(poly, below)
    if not top:
        raise NoValueError
    shared = common_factors(top)
    coefficient, rest = primitive(scaled(top, tuple((atom, -e) for atom, e in shared)))
    exponents: dict[Atom, Rational] = dict(shared)
    for atom, exponent in below:
        exponents[atom] = exponents.get(atom, 0) - exponent
    for factor, multiplicity in _irreducible(rest):
        unit, factor = primitive(factor)
        coefficient *= unit**multiplicity
        if factor != UNIT:
            atom = Bracket.of(factor, power=(1, factor))
            exponents[atom] = exponents.get(atom, 0) + multiplicity
    return Factored(coefficient, tuple(sorted((atom, exact(e)) for atom, e in exponents.items() if e)))


def cancelled(poly: Poly) -> Poly:
    """In lowest terms over one denominator, which makes equal rational functions look alike."""
    if not any(isinstance(atom, Bracket) for atom in poly.atoms):
        return poly
    if not numerator(poly):
        return constant(0)
    coefficient, factors = factored(poly)
    return product_of(factors).times(coefficient)


def common_factors(poly: Poly) -> Monomial:
    first, *others = map(dict, poly.terms)
    lowest = ((atom, min([e, *(other.get(atom, 0) for other in others)])) for atom, e in first.items())
    return tuple(factor for factor in lowest if factor[1] > 0)


def numeric_content(poly: Poly) -> Rational:
    values = poly.terms.values()
    return exact(Fraction(gcd(*(c.numerator for c in values)), lcm(*(c.denominator for c in values))))


def primitive(poly: Poly) -> tuple[Rational, Poly]:
    """A number, and the one multiple of the polynomial by which it is to be multiplied."""
    content = numeric_content(poly) * (1 if poly.terms[min(poly.terms)] > 0 else -1)
    return content, poly.times(1 / Fraction(content))


def _irreducible(poly: Poly) -> list[tuple[Poly, int]]:
    """The factors of a polynomial whose terms share none."""
    atoms = poly.atoms
    powers = [factor for monomial in poly.terms for factor in monomial]
    counts = Counter(atom for atom, _ in powers)
    steps = {atom: lcm(*(e.denominator for a, e in powers if a is atom)) for atom in atoms}
    if not atoms or any(counts[atom] == 1 and e * steps[atom] == 1 for atom, e in powers):
        return [(poly, 1)]
    # Nor does a sum of squares of different atoms, such as 1 + exp(2x), have factors.
    if len(powers) == len(atoms) and all(e == 2 for _, e in powers) and min(poly.terms.values()) > 0:
        return [(poly, 1)]
    if len(atoms) > _MOST_ATOMS or len(poly) > _MOST_TERMS:
        return [(poly, 1)]
    sparse = tuple((tuple(int(dict(m).get(a, 0) * steps[a]) for a in atoms), int(c)) for m, c in poly.order)
    if any(sum(degrees) > _HIGHEST_DEGREE or c.bit_length() > _MOST_BITS for degrees, c in sparse):
        return [(poly, 1)]

    def monomial(degrees: tuple[int, ...]) -> Monomial:
        return tuple((a, exact(Fraction(d, steps[a]))) for a, d in zip(atoms, degrees, strict=True) if d)

    spend(50 * len(poly) * len(atoms))
    return [(Poly({monomial(d): c for d, c in factor}), count) for factor, count in _factor_list(sparse)]


@lru_cache(maxsize=1024)
def _factor_list(sparse: _Sparse) -> list[tuple[_Sparse, int]]:
    # Importing SymPy takes longer than checking a whole article, and many need no factoring.
    from sympy import ZZ
    from sympy.polys.rings import PolyRing

    ring = PolyRing([f"x{position}" for position in range(len(sparse[0][0]))], ZZ)
    unit, factors = ring.from_dict(dict(sparse)).factor_list()
    return [
        (tuple((degrees, int(c)) for degrees, c in factor.terms()), count)
        for factor, count in [(ring(unit), 1), *factors]
    ]
