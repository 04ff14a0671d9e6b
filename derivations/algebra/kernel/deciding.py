"""Show that a normal form is zero. Each method trades it for others that are zero only if it is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from derivations.algebra.affine import Affine
from derivations.algebra.kernel.exponentials import Abs, Exp, Log, Sign, exp, log
from derivations.algebra.kernel.indicators import Indicator, IsZero, indicators, switched
from derivations.algebra.kernel.integers import coefficient, free_index, holds, is_bound, limits, solved
from derivations.algebra.kernel.matrices import InverseEntry
from derivations.algebra.kernel.polynomials import (
    IDEMPOTENT,
    POSITIVE,
    UNIT,
    ZERO,
    Atom,
    Monomial,
    Parts,
    Poly,
    Rational,
    added,
    atoms_within,
    single,
)
from derivations.algebra.kernel.quotients import Bracket, cancelled, numerator, raised
from derivations.algebra.kernel.relations import Relation, Solution
from derivations.algebra.kernel.replacing import mapped, rewrite, substitute
from derivations.algebra.kernel.searching import MOVES, combines, shortened
from derivations.algebra.kernel.signs import Known, has_value, of_product, signs, suppose
from derivations.algebra.kernel.sums import Total, summed
from derivations.algebra.kernel.variables import Element, Integer, integer
from derivations.algebra.kernel.workspace import (
    NO_SOURCES,
    NoNormalFormError,
    assuming,
    current,
    within_allowance,
)

_ZERO_CASE_WORK, _INDUCTION_WORK = 2_000, 20_000
_DEEPEST = 3
"""How often sums may be opened, or induction used, one within another."""


@dataclass(frozen=True)
class Means:
    """What may be used. A search of the relations may take `work`, and these kinds of move."""

    relations: tuple[Relation, ...] = ()
    moves: tuple[int, ...] = MOVES
    work: int = 0
    depth: int = _DEEPEST


def vanishes(poly: Poly, means: Means) -> bool:
    try:
        cleared = _merged_exponentials(numerator(poly))
        if not cleared or (
            means.work and within_allowance(means.work, lambda: _by_relations(cleared, means))
        ):
            return True
        # Cases multiply, so each gets less of a search.
        means = replace(means, work=means.work // 2)
        if switches := indicators(cleared):
            return _by_indicator(cleared, switches[0], means)
        for atom in atoms_within(cleared):
            if not any(map(is_bound, atom.free)) and (result := _by_cases(atom, cleared, means)) is not None:
                return result
        deeper = replace(means, depth=means.depth - 1)
        return means.depth > 0 and (
            _by_summands(cleared, deeper)
            or any(vanishes(other, deeper) for other in _equivalents(cleared))
            or within_allowance(_INDUCTION_WORK, lambda: _by_induction([poly, cleared], deeper))
        )
    except NoNormalFormError:
        return False


def _merged_exponentials(poly: Poly) -> Poly:
    """exp(a/(a+b))·exp(b/(a+b)) is e, which shows only when each term's exponents are added up."""
    if not any(isinstance(a, Exp) and Bracket in map(type, a.argument.atoms) for a in poly.atoms):
        return poly

    def merged(monomial: Monomial) -> Poly:
        exponent = added(atom.argument.times(e) for atom, e in monomial if isinstance(atom, Exp))
        return single(f for f in monomial if not isinstance(f[0], Exp)) * exp(cancelled(exponent))

    return added(merged(monomial).times(c) for monomial, c in poly)


def _by_relations(poly: Poly, means: Means) -> bool:
    if not means.relations and InverseEntry not in map(type, atoms_within(poly)):
        return False

    def inside(atom: Atom, exponent: Rational) -> Poly | None:
        arguments = tuple(mapped(argument, inside) for argument in atom.arguments)
        if not isinstance(atom, Total):
            arguments = tuple(shortened(argument, means.relations) for argument in arguments)
        same = arguments == atom.arguments
        return None if same else atom.remade(Parts(atom.indices, arguments, atom.bound), exponent)

    simpler = numerator(mapped(poly, inside))
    return not simpler or combines(simpler, means.relations, means.moves)


def _by_indicator(poly: Poly, indicator: Indicator, means: Means) -> bool:
    value, below = indicator.condition, indicator.condition.times(-1).plus(-1)
    on, off = switched(poly, indicator, UNIT), switched(poly, indicator, ZERO)
    if not isinstance(indicator, IsZero):
        return _where([value], on, means) and _where([below], off, means)
    return _where([value, value.times(-1)], on, means) and (
        (not indicators(off) and vanishes(off, means))
        or (_where([value.plus(-1)], off, means) and _where([below], off, means))
    )


def _where(conditions: Sequence[Affine], poly: Poly, means: Means) -> bool:
    """Whether it vanishes wherever the conditions are at least 0."""
    value = conditions[0]
    if holds(value.times(-1).plus(-1)):
        return True
    with assuming(conditions):
        values = {name: Affine.of(name) for name in value.symbols}
        # Indices go before sizes, and among them the kernel's own first.
        names = sorted(value.symbols, key=lambda name: (name not in current().limits, not name.islower()))
        name = next((name for name in names if abs(coefficient(value, name)) == 1), None)
        if name and holds(value.times(-1)):
            values[name] = solved(value, name)
        return vanishes(substitute(poly, values), means)


def _by_cases(atom: Atom, poly: Poly, means: Means) -> bool | None:
    """At each value of a two-valued atom, or each sign under an absolute value. None for other atoms."""
    if isinstance(atom, Element) and atom.power:
        values = UNIT, ZERO if atom.power[1] is IDEMPOTENT else -UNIT
        return all(vanishes(Solution(atom, 1, value).put_into(poly), means) for value in values)
    if not isinstance(atom, Abs | Sign) or rewrite(poly, _at_sign(atom.argument, 1)) == poly:
        return None
    inner, possible = atom.argument, signs(atom.argument)
    # An absolute value is ±inner at 0 too, so only a sign function needs that case.
    jumps = possible == {0} or any(isinstance(a, Sign) and a.argument == inner for a in atoms_within(poly))
    if jumps and 0 in possible:
        at_zero = Means((*means.relations, Relation(inner)), work=_ZERO_CASE_WORK)
        if not vanishes(rewrite(poly, _at_sign(inner, 0)), at_zero):
            return False
    for sign in sorted(possible - {0}):
        with assuming(()):
            suppose(Known(inner, (), frozenset({sign} if jumps else {sign, 0}), NO_SOURCES))
            if not vanishes(rewrite(poly, _at_sign(inner, sign)), means):
                return False
    return True


def _at_sign(inner: Poly, sign: int) -> Callable[[Atom, Rational], Poly | None]:
    def rule(atom: Atom, exponent: Rational) -> Poly | None:
        if not isinstance(atom, Abs | Sign) or atom.argument != inner:
            return None
        if isinstance(atom, Sign):
            return raised(UNIT.times(sign), exponent)
        if exponent < 1:
            return None
        return inner.times(sign) * (atom ** (exponent - 1) if exponent > 1 else UNIT)

    return rule


def _equivalents(poly: Poly) -> Iterator[Poly]:
    """With logarithms exponentiated, a root squared, or the logarithm taken of a product over an index."""
    if all(isinstance(single(monomial).lone, Log) for monomial in poly.terms):
        yield exp(poly) - UNIT
    roots = [atom for atom in poly.atoms if isinstance(atom, Abs)]
    products = [a for a in poly.atoms if isinstance(a, Exp) and Total in map(type, a.argument.atoms)]
    for atom in [*roots[-1:], *products[-1:]]:
        left = Poly({monomial: c for monomial, c in poly if atom in dict(monomial)})
        right = left - poly
        agreement = of_product([signs(left), signs(right)])
        if isinstance(atom, Abs) and -1 not in agreement:
            yield left * left - right * right
        elif agreement == POSITIVE and len(left) == 1:
            yield log(left) - log(right)


def _by_summands(poly: Poly, means: Means) -> bool:
    """Write the whole as one sum over a range, evenly over each term's indices, and look at the summand."""
    spans = {
        limits(index): None
        for total in poly.atoms
        if isinstance(total, Total)
        for index in total.bound
        if _is_awkward(total.argument, index)
    }
    return any(
        holds(upper.minus(lower)) and vanishes(_summand(poly, lower, upper), means) for lower, upper in spans
    )


def _is_awkward(body: Poly, index: str) -> bool:
    """Whether sums of different monomials such as this one can cancel."""
    return any(e < 0 and index in a.free and not isinstance(a, Exp) for m in body.terms for a, e in m) or any(
        index in atom.free and (atom.power or isinstance(atom, Sign)) for atom in atoms_within(body)
    )


def _summand(poly: Poly, lower: Affine, upper: Affine) -> Poly:
    """A polynomial in a new index whose sum over the range is a positive multiple of `poly`."""
    new = Affine.of(free_index(lower, upper))
    length = integer(upper.minus(lower).plus(1))
    ways = {monomial: list(_openings(monomial, (lower, upper), new)) for monomial in poly.terms}
    most = max(1, *(sum(count for count, _ in found) for found in ways.values()))
    return added(
        (
            length * added(way.times(count) for count, way in found)
            + single(monomial).times(most - sum(count for count, _ in found))
        ).times(poly.terms[monomial])
        for monomial, found in ways.items()
    )


def _openings(
    monomial: Monomial, span: tuple[Affine, Affine], new: Affine
) -> Iterator[tuple[Rational, Poly]]:
    """Each way to take one index over the range out of the monomial, and how often it occurs."""
    for atom, exponent in monomial:
        for index in atom.bound if isinstance(atom, Total) and exponent > 0 else ():
            if limits(index) == span:
                rest = single((a, e - (a is atom)) for a, e in monomial if e != (a is atom))
                others = [other for other in atom.bound if other != index]
                yield exponent, rest * summed(others, substitute(atom.argument, {index: new}))


def _by_induction(forms: Sequence[Poly], means: Means) -> bool:
    """It is zero at the least size, and does not change from any smaller size to the next."""
    totals = [atom for atom in forms[-1].atoms if isinstance(atom, Total) and _is_irregular(atom)]
    sizes = {name: None for total in totals for index in total.bound for name in limits(index)[1].symbols}
    return any(_by_steps(poly, size, means) for size in sizes for poly in dict.fromkeys(forms))


def _by_steps(poly: Poly, size: str, means: Means) -> bool:
    top = Affine.of(size)
    least = next((Affine(n) for n in (2, 1, 0) if holds(top.plus(-n))), top)
    index, step = free_index(least, top), Affine.of(free_index(least, top.plus(-1)))
    if least == top or not has_value(poly, {size: Affine.of(index)}):
        return False
    general = substitute(poly, {size: Affine.of(index)})
    first, this, following = (substitute(general, {index: n}) for n in (least, step, step.plus(1)))
    return vanishes(first, means) and vanishes(following - this, means)


def _is_irregular(total: Total) -> bool:
    """Whether an index is used as a number or a limit, or is multiplied."""
    inside = atoms_within(total.argument)
    numbers = {name for atom in inside if isinstance(atom, Integer) for name in atom.free}
    ends = {name for atom in inside for index in atom.bound for end in limits(index) for name in end.symbols}
    strides = {name for use in total.argument.uses for name, c in use.value.coefficients if abs(c) > 1}
    return not (numbers | ends | strides).isdisjoint(total.bound)
