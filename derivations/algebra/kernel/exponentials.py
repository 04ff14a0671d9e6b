"""Exponentials, logarithms, roots, absolute values, powers and products over an index.

Roots and logarithms are those of the absolute value, which split over factors whatever their signs are.
Only removing an absolute value asks for a sign.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from derivations.algebra.affine import Affine
from derivations.algebra.kernel.indicators import Indicator, indicators, piecewise
from derivations.algebra.kernel.integers import bound_index, holds, limits
from derivations.algebra.kernel.polynomials import (
    NON_NEGATIVE,
    NON_ZERO,
    POSITIVE,
    UNIT,
    ZERO,
    Atom,
    Parts,
    Poly,
    Rational,
    Signs,
    added,
    atoms_within,
    constant,
    exact,
    multiplied,
    single,
)
from derivations.algebra.kernel.quotients import (
    content_of,
    factored,
    numerator,
    product_of,
    raised,
    reciprocal,
)
from derivations.algebra.kernel.replacing import renamed_canonically, substitute
from derivations.algebra.kernel.signs import non_zero, of_power, signs
from derivations.algebra.kernel.sums import FEW, shift_of, total, written_out
from derivations.algebra.kernel.variables import integer, is_whole
from derivations.algebra.kernel.workspace import NoNormalFormError, current, greatest, remembered, spend

_LARGEST_TRIED_PRIME = 1000


class Exp(Atom):
    """Of one monomial, whose coefficient is the atom's exponent."""

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return exp(parts.arguments[0].times(exponent))

    def signs(self) -> Signs:
        return POSITIVE

    def growth(self, index: str, exponent: Rational) -> Rational | None:
        (monomial,) = self.argument.terms
        moving = single(factor for factor in monomial if index in factor[0].free)
        return exponent if moving == integer(Affine.of(index)) else None


class Log(Atom):
    """Of the absolute value of an irreducible polynomial."""

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(log(parts.arguments[0]), exponent)

    def signs(self) -> Signs:
        return POSITIVE if self.argument.value else super().signs()

    def needs(self) -> tuple[Poly, ...]:
        return () if self.argument.value else self.arguments


class Abs(Atom):
    """Of an irreducible polynomial. With a fractional exponent it is a root."""

    clears_denominators = True

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return magnitude(parts.arguments[0], exponent)

    def signs(self) -> Signs:
        return of_power(signs(self.argument), 2)


class Sign(Atom):
    """Of an irreducible polynomial that may be zero."""

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(sign(parts.arguments[0]), exponent)

    def signs(self) -> Signs:
        return signs(self.argument)


class Alternating(Atom):
    """The sign of its first argument to the power of its second, a whole number."""

    clears_denominators = True

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return _alternating(parts.arguments[0], parts.arguments[1].times(exponent))

    def signs(self) -> Signs:
        return NON_ZERO

    def needs(self) -> tuple[Poly, ...]:
        return () if self.argument.value else (self.argument,)

    def growth(self, index: str, exponent: Rational) -> Rational | None:
        return 0


class Raised(Atom):
    """A power of a base that may be zero."""

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(power(*parts.arguments), exponent)

    def needs(self) -> tuple[Poly, ...]:
        return () if _is_natural(self.arguments[1]) else (ZERO,)


class Prod(Atom):
    """The product over one index of a factor that may be zero or negative."""

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(product(parts.bound[0], parts.arguments[0]), exponent)

    def signs(self) -> Signs:
        factor = signs(self.argument)
        return factor | (POSITIVE if factor <= NON_NEGATIVE else NON_ZERO)


@remembered
@piecewise
def exp(argument: Poly, /) -> Poly:
    factors = []
    for monomial, c in argument:
        atom = single(monomial).lone
        factors.append(
            magnitude(atom.argument, c) if isinstance(atom, Log) else Exp.of(single(monomial)) ** c
        )
    return multiplied(factors)


@remembered
@piecewise
def log(argument: Poly, /) -> Poly:
    """Of the absolute value."""
    coefficient, factors = factored(argument)
    terms = [(Log.of(constant(prime)) ** 1).times(count) for prime, count in _primes(coefficient)]
    return added([*terms, *(_log_of(atom).times(exponent) for atom, exponent in factors)])


def _log_of(atom: Atom) -> Poly:
    match atom:
        case Exp():
            return atom.argument
        case Abs():
            return log(atom.argument)
        case Prod():
            return total(atom.bound[0], log(atom.argument))
        case Sign() | Alternating():
            return ZERO
    return Log.of(content_of(atom)) ** 1


def _primes(value: Rational) -> list[tuple[int, int]]:
    """A large cofactor stands for a prime: only the form of the result depends on that."""
    found = []
    for rest, direction in ((abs(value.numerator), 1), (value.denominator, -1)):
        for prime in range(2, min(rest + 1, _LARGEST_TRIED_PRIME)):
            count = 0
            while rest % prime == 0:
                spend(1 + rest.bit_length() // 1024)
                rest, count = rest // prime, count + direction
            found += [(prime, count)] if count else []
        found += [(rest, direction)] if rest > 1 else []
    return found


@remembered
@piecewise
def magnitude(argument: Poly, exponent: Rational, /) -> Poly:
    """A power of the absolute value."""
    if exponent % 2 == 0:
        return raised(argument, exponent)
    if exponent > 0 and not numerator(argument):
        return ZERO
    coefficient, factors = factored(argument)
    powers = [_root(constant(prime), count * exponent) for prime, count in _primes(coefficient)]
    return multiplied([*powers, *(_magnitude_of(atom, exact(e * exponent)) for atom, e in factors)])


def _magnitude_of(atom: Atom, exponent: Rational) -> Poly:
    if isinstance(atom, Exp | Abs):
        return product_of(((atom, exponent),))
    return UNIT if isinstance(atom, Alternating) else _root(content_of(atom), exponent)


def _root(base: Poly, exponent: Rational) -> Poly:
    if exponent % 2 == 0:
        return raised(base, exponent)
    possible = signs(base)
    power = (1, base) if -1 not in possible else (2, base * base) if 1 in possible else (1, -base)
    return product_of(((Abs.of(base, power=power), exact(exponent)),))


@remembered
@piecewise
def sign(argument: Poly, /) -> Poly:
    if not numerator(argument):
        return ZERO
    coefficient, factors = factored(argument)
    powers = (_sign_of(content_of(atom)) ** (1 if exponent % 2 == 1 else 2) for atom, exponent in factors)
    return multiplied(powers).times(1 if coefficient > 0 else -1)


def _sign_of(factor: Poly) -> Poly:
    possible = signs(factor)
    if len(possible) == 1:
        return constant(min(possible))
    return Sign.of(factor) ** 1 if 0 in possible else magnitude(factor, 1) * reciprocal(factor)


@piecewise
def power(base: Poly, exponent: Poly, /) -> Poly:
    """To a symbolic exponent. Unless the workspace says otherwise, the base is not zero."""
    # What holds for a base that is not zero carries over to zero only if the base does not jump there.
    jumps = any(isinstance(atom, Indicator | Sign) for atom in atoms_within(base))
    if jumps or (current().zero_bases and signs(base) != POSITIVE):
        return _power_of_any(base, exponent)
    if not numerator(base):
        raise NoNormalFormError("a power of 0")
    return exp(exponent * log(base)) * _alternating(base, exponent)


@piecewise
def _alternating(base: Poly, exponent: Poly, /) -> Poly:
    if -1 not in signs(base):
        return UNIT
    if not _is_whole(exponent):
        raise NoNormalFormError("a power of a base that may be negative")
    coefficient, factors = factored(base)
    odd = [content_of(atom) for atom, e in factors if e % 2 == 1]
    flips = (coefficient < 0) + sum(1 not in signs(factor) for factor in odd)
    bases = [factor for factor in odd if signs(factor) >= NON_ZERO] + [-UNIT] * (flips % 2)
    return multiplied(
        Alternating.of(factor, single(monomial), power=(2, UNIT)) ** 1
        if monomial
        else magnitude(factor, 1) * reciprocal(factor)
        for monomial, c in exponent
        if c % 2
        for factor in bases
    )


def _power_of_any(base: Poly, exponent: Poly) -> Poly:
    """Only exponents that are natural numbers split: x^(i + j) is x·x·x^(i - 1)·x^(j - 1) for i, j from 1."""
    if exponent.value is not None and exponent.value.denominator == 1:
        return raised(base, exponent.value)
    parts = [(single(m) - UNIT if _is_natural(single(m) - UNIT) else single(m), c) for m, c in exponent if m]
    rest = exponent - added(part.times(c) for part, c in parts)
    if not _is_natural(rest) or not all(_is_natural(part) and _is_natural(constant(c)) for part, c in parts):
        return Raised.of(base, exponent) ** 1
    return multiplied([raised(base, rest.value or 0), *(Raised.of(base, part) ** c for part, c in parts)])


def _is_whole(poly: Poly) -> bool:
    return all(isinstance(c, int) and all(e > 0 and is_whole(atom) for atom, e in m) for m, c in poly)


def _is_natural(poly: Poly) -> bool:
    return _is_whole(poly) and -1 not in signs(poly)


def product_over(lower: Affine, upper: Affine, taken: Iterable[str], body: Callable[[Affine], Poly]) -> Poly:
    if (values := written_out(lower, upper)) is not None:
        return multiplied(map(body, values))
    index = bound_index(lower, upper, taken)
    return product(index, body(Affine.of(index)))


def product(index: str, body: Poly) -> Poly:
    lower, upper = limits(index)
    if (values := written_out(lower, upper)) is not None:
        return multiplied(substitute(body, {index: value}) for value in values)
    if indicators(body) or not numerator(body):
        return exp(total(index, log(body))) if signs(body) == POSITIVE else _opaque_product(index, body)
    coefficient, factors = factored(body)
    powers = [(constant(coefficient), 1), *((content_of(atom), e) for atom, e in factors)]
    return multiplied(_product_of_power(index, base, exponent) for base, exponent in powers)


def _product_of_power(index: str, base: Poly, exponent: Rational) -> Poly:
    if signs(base) == POSITIVE:
        return exp(total(index, log(base)).times(exponent))
    lower, upper = limits(index)
    if index not in base.free and holds(upper.minus(lower)) and non_zero(base):
        return power(base, integer(upper.minus(lower).plus(1)).times(exponent))
    if isinstance(atom := base.lone, Abs):
        return magnitude(_opaque_product(index, atom.argument), exponent)
    return raised(_opaque_product(index, base), exponent)


def _opaque_product(index: str, body: Poly) -> Poly:
    """A factor may be zero, so ranges are matched by splitting factors off, never by adding them."""
    if shift := shift_of(index, body):
        lower, upper, old = shift
        return product_over(
            lower, upper, body.free - {index}, lambda new: substitute(body, {index: old(new)})
        )
    lower, upper = limits(index)
    first = lower._replace(constant=greatest(("first", lower.coefficients), lower.constant))
    last = upper._replace(constant=-greatest(("last", upper.coefficients), -upper.constant))
    ends = written_out(lower, first.plus(-1), FEW), written_out(last.plus(1), upper, FEW)
    if ends[0] is None or ends[1] is None or not holds(last.minus(first).plus(1)):
        first, last, ends = lower, upper, ([], [])
    inner = bound_index(first, last, body.free - {index})
    bound, named = renamed_canonically((inner,), substitute(body, {index: Affine.of(inner)}))
    factors = (substitute(body, {index: value}) for end in ends for value in end or ())
    return multiplied([Prod.of(*named, bound=bound) ** 1, *factors])
