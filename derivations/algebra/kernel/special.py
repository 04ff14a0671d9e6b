"""Sines and cosines, the gamma function, and functions of which little or nothing is known."""

from __future__ import annotations

from fractions import Fraction
from math import floor, lcm

from derivations.algebra.affine import Affine
from derivations.algebra.kernel.exponentials import magnitude
from derivations.algebra.kernel.indicators import indicators, piecewise
from derivations.algebra.kernel.polynomials import (
    NON_ZERO,
    POSITIVE,
    UNIT,
    ZERO,
    Atom,
    Monomial,
    Parts,
    Poly,
    Rational,
    Signs,
    constant,
    multiplied,
    single,
)
from derivations.algebra.kernel.quotients import cancelled, raised, reciprocal
from derivations.algebra.kernel.replacing import renamed_canonically
from derivations.algebra.kernel.signs import signs
from derivations.algebra.kernel.sums import FEW
from derivations.algebra.kernel.variables import pi
from derivations.algebra.kernel.workspace import (
    NoValueError,
    current,
    greatest,
    number,
    remembered,
    spend,
)

LOG_GAMMA = "log Γ"
Slot = tuple[int, Affine, Affine]
"""The position of an argument, and the row and column of one of its entries."""
_HALF = Fraction(1, 2)
_Rotation = tuple[Poly, Poly]
"""The cosine and the sine of one angle."""


class Circular(Atom):
    """The cosine or sine of a fraction of one monomial; the label says which."""

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(circular(parts.arguments[0], self.label), exponent)


@remembered
@piecewise
def circular(angle: Poly, name: str, /) -> Poly:
    rotation = UNIT, ZERO
    for monomial, c in cancelled(angle):
        rotation = _composed(rotation, _rotation(monomial, c))
    return rotation[name == "sin"]


def _composed(first: _Rotation, second: _Rotation) -> _Rotation:
    return first[0] * second[0] - first[1] * second[1], first[0] * second[1] + first[1] * second[0]


def _rotation(monomial: Monomial, c: Rational) -> _Rotation:
    if single(monomial) == pi() and 12 % c.denominator == 0:
        two, six = magnitude(constant(2), _HALF), magnitude(constant(6), _HALF)
        return _repeated(((six + two).times(_HALF / 2), (six - two).times(_HALF / 2)), int(12 * c) % 24)
    # All multiples of a monomial are counted in one unit, so that sin x meets sin(x/2).
    key = ("angle", tuple((type(atom), atom.label, exponent) for atom, exponent in monomial))
    parts = greatest(key, lcm(c.denominator, current().anchors.get(key, 1)))
    unit, count = single(monomial).times(Fraction(1, parts)), int(c * parts)
    if abs(count) > 4 * FEW:
        unit, count = unit.times(abs(count)), count // abs(count)
    sine = Circular.of(unit, label="sin") ** 1
    cosine = Circular.of(unit, label="cos", power=(2, UNIT - sine * sine)) ** 1
    return _repeated((cosine, sine if count > 0 else -sine), abs(count))


def _repeated(rotation: _Rotation, count: int) -> _Rotation:
    result = UNIT, ZERO
    for _ in range(count):
        result = _composed(result, rotation)
    return result


class Gamma(Atom):
    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(gamma(parts.arguments[0]), exponent)

    def signs(self) -> Signs:
        return POSITIVE if signs(self.argument) == POSITIVE else NON_ZERO

    def needs(self) -> tuple[Poly, ...]:
        # Twice the positive part, which is not zero only to the right of all poles.
        return (self.argument + magnitude(self.argument, 1),)


@remembered
@piecewise
def gamma(argument: Poly, /) -> Poly:
    """Γ(z) = Γ(z + 1)/z holds wherever Γ(z) has a value, so arguments are only ever shifted up."""
    argument = cancelled(argument)
    if argument.value is not None and argument.value.denominator <= 2:
        return _gamma_of_half(Fraction(argument.value))
    whole = floor(argument.terms.get((), 0))
    shift = greatest(("gamma", frozenset(type(atom) for atom in argument.atoms)), whole) - whole
    shift = shift if shift <= FEW else 0
    below = multiplied(reciprocal(argument + constant(step)) for step in range(shift))
    return Gamma.of(argument + constant(shift)) ** 1 * below


def _gamma_of_half(value: Fraction) -> Poly:
    start, result = (Fraction(1), UNIT) if value.denominator == 1 else (_HALF, magnitude(pi(), _HALF))
    if value <= 0 and start == 1:
        raise NoValueError
    spend(int(abs(value)))
    rising = multiplied(constant(start + step) for step in range(int(value - start)))
    return result * rising * multiplied(constant(1 / (value + step)) for step in range(int(start - value)))


class Odd(Atom):
    """An odd, rising function: arctan or erf."""

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        return raised(odd(parts.arguments[0], self.label), exponent)

    def signs(self) -> Signs:
        return signs(self.argument)


@piecewise
def odd(argument: Poly, name: str, /) -> Poly:
    argument = cancelled(argument)
    if not argument:
        return ZERO
    if argument.order[0][1] < 0:
        return -(Odd.of(-argument, label=name) ** 1) if argument != -UNIT else -odd(UNIT, name)
    return pi().times(_HALF / 2) if (name, argument) == ("atan", UNIT) else Odd.of(argument, label=name) ** 1


class Opaque(Atom):
    """An unknown function, or one of its partial derivatives.

    Each argument is the entry of a matrix at two bound indices of its own. The label holds the name and the
    arguments by which it is differentiated; `indices` hold the row and column of each such entry.
    """

    def places(self) -> tuple[int, ...]:
        return tuple(number((self.label[0], position % 2)) for position in range(len(self.indices)))

    def remade(self, parts: Parts, exponent: Rational) -> Poly:
        name, positions = self.label
        slots = tuple(zip(positions, parts.indices[::2], parts.indices[1::2], strict=True))
        return raised(opaque(name, slots, parts.arguments, parts.bound), exponent)

    def needs(self) -> tuple[Poly, ...]:
        return (ZERO,) if self.label[0] == LOG_GAMMA else ()


def opaque(name: str, slots: tuple[Slot, ...], arguments: tuple[Poly, ...], bound: tuple[str, ...]) -> Poly:
    bound, arguments = renamed_canonically(bound, *arguments)
    ordered = sorted(slots)
    atom = Opaque.of(
        *(argument if indicators(argument) else cancelled(argument) for argument in arguments),
        label=(name, tuple(position for position, _, _ in ordered)),
        indices=tuple(index for _, row, column in ordered for index in (row, column)),
        bound=bound,
    )
    return atom**1
