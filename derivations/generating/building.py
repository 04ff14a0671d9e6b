"""Constructors that leave out what nobody would write: a zero, a factor of one, a double transpose."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from derivations.algebra import terms as t
from derivations.algebra.affine import Affine
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_integers, rebuild

UNIT, ZERO = t.as_term(1), t.zero()


class Factors(NamedTuple):
    """`number · above / below · matrices`. An inner product is one scalar."""

    number: Fraction = Fraction(1)
    above: tuple[Term, ...] = ()
    below: tuple[Term, ...] = ()
    matrices: tuple[Term, ...] = ()

    def times(self, other: Factors) -> Factors:
        return Factors(
            self.number * other.number,
            self.above + other.above,
            self.below + other.below,
            self.matrices + other.matrices,
        )

    def partition(self, chosen: Callable[[Term], bool]) -> tuple[Factors, Factors]:
        """The chosen scalars, and all the rest."""
        above, below = (tuple(filter(chosen, part)) for part in (self.above, self.below))
        others = (tuple(f for f in part if not chosen(f)) for part in (self.above, self.below))
        return Factors(Fraction(1), above, below), Factors(
            self.number, next(others), next(others), self.matrices
        )

    @property
    def term(self) -> Term:
        above, below = _as_powers(self.above, self.below)
        top, bottom = _counted(abs(self.number.numerator), above), _counted(self.number.denominator, below)
        late = [] if any(isinstance(f, t.Sum) for f in bottom) else list(filter(_is_tall, top))
        top = [f for f in top if f not in late]
        if bottom and not below and not (top and all(map(_is_constant, top))):
            top = [t.Number(abs(self.number)), *(f for f in top if not isinstance(f, t.Number))]
        elif bottom:
            top = [_product(top) / _product(bottom)]
        if self.number < 0:
            top = (
                [t.Number(-top[0].value), *top[1:]]
                if top and isinstance(top[0], t.Number)
                else [t.as_term(-1), *top]
            )
        return _product([*top, *late, *self.matrices])


def _as_powers(above: Iterable[Term], below: Iterable[Term]) -> tuple[list[Term], list[Term]]:
    """Equal bases are merged, or cancelled."""
    exponents: dict[Term, Fraction] = {}
    for sign, factors in ((1, above), (-1, below)):
        for factor in factors:
            match factor:
                case t.Power(base, t.Number(exponent)) if not isinstance(base, t.Norm):
                    pass
                case t.Apply("sqrt", (base,)):
                    exponent = Fraction(1, 2)
                case base:
                    exponent = Fraction(1)
            exponents[base] = exponents.get(base, Fraction()) + sign * exponent
    items = sorted(exponents.items(), key=lambda item: _has_call(item[0]))
    return [power(base, n) for base, n in items if n > 0], [power(base, -n) for base, n in items if n < 0]


@lru_cache(maxsize=1 << 14)
def _has_call(term: Term) -> bool:
    """Such factors stand last: x exp(x) reads better than exp(x) x."""
    return isinstance(term, t.Apply) or any(map(_has_call, term.children))


def softmax_score(term: Term) -> Term | None:
    """The uₖ of exp(uₖ) / Σₗ exp(uₗ), a quotient that is kept in one piece."""
    match term:
        case t.Divide(t.Apply("exp", (score,)), t.Sum(_, _, _, t.Apply("exp"))) if term.is_scalar:
            return score
    return None


def _is_tall(term: Term) -> bool:
    """Sums, norms and derivatives stand after a fraction, not on it."""
    match term:
        case t.Add(terms):
            return any(
                isinstance(f, t.Sum | t.Derivative) for addend in terms for f in factored(addend).above
            )
        case t.Sum() | t.Product() | t.Derivative() | t.Power(t.Norm()) | t.Multiply((_, _, _, *_)):
            return True
    return False


def _is_constant(term: Term) -> bool:
    return isinstance(term, t.Count) or (isinstance(term, t.Variable) and not term.indices)


def _counted(number: int, factors: list[Term]) -> list[Term]:
    return factors if number == 1 else [t.as_term(number), *factors]


def _product(factors: list[Term]) -> Term:
    return t.Multiply(tuple(factors)) if len(factors) > 1 else factors[0] if factors else UNIT


@lru_cache(maxsize=1 << 14)
def factored(term: Term) -> Factors:
    match term:
        case t.Number(value):
            return Factors(value)
        case t.Filled(value, rows, columns) if value != UNIT:
            return factored(value).times(factored(t.Filled(UNIT, rows, columns)))
        case t.Divide(numerator, denominator) if not is_zero(denominator) and not softmax_score(term):
            number, above, below, _ = factored(denominator)
            return factored(numerator).times(Factors(1 / number, below, above))
        case t.Multiply(factors):
            return _gathered(factors)
    return Factors(above=(term,)) if term.is_scalar else Factors(matrices=(term,))


def _gathered(factors: Iterable[Term]) -> Factors:
    found = Factors()
    for factor in factors:
        found = found.times(factored(factor))
        matrices = [m for m in found.matrices if not isinstance(m, t.Identity)] or list(found.matrices[:1])
        is_inner = bool(matrices) and _product(matrices).is_scalar
        found = found._replace(matrices=() if is_inner else tuple(matrices))
        if is_inner:
            found = found._replace(above=(*found.above, _product(matrices)))
    return found


def is_zero(term: Term) -> bool:
    return not factored(term).number


def multiply(*factors: Term) -> Term:
    found = _gathered(factors)
    return found.term if found.number else t.zero(_product(list(factors)).shape)


def divide(numerator: Term, denominator: Term) -> Term:
    return multiply(numerator / denominator)


def negative(term: Term) -> Term:
    if isinstance(term, t.Add):
        return add(*sorted(map(negative, addends(term)), key=lambda addend: factored(addend).number < 0))
    return multiply(t.as_term(-1), term)


def addends(term: Term) -> list[Term]:
    return [part for inner in term.terms for part in addends(inner)] if isinstance(term, t.Add) else [term]


def add(first: Term, *others: Term) -> Term:
    """Like terms are collected."""
    counts: dict[Factors, Fraction] = {}
    for addend in (part for term in (first, *others) for part in addends(term)):
        found = factored(addend)
        key = found._replace(number=Fraction(1))
        counts[key] = counts.get(key, Fraction()) + found.number
    kept = [key._replace(number=count).term for key, count in counts.items() if count]
    return t.Add(tuple(kept)) if len(kept) > 1 else kept[0] if kept else t.zero(first.shape)


def power(base: Term, exponent: Term | int | Fraction) -> Term:
    match base, t.as_term(exponent):
        case _, t.Number(0 | 1 as value) if base.is_scalar:
            return base if value else UNIT
        case t.Number(number), t.Number(value) if (
            value.denominator == 1 and (number or value > 0) and abs(value) < 64
        ):
            return t.Number(number ** int(value))
        case t.Power(inner, t.Number(first)), t.Number(value) if value.denominator == 1:
            return power(inner, first * value)
        case t.Apply("sqrt", (inner,)), t.Number(value) if value.denominator == 1:
            return power(inner, value / 2)
        case t.Add(terms), t.Number(2) if factored(terms[0]).number < 0:
            return negative(base) ** 2
        case t.Multiply(), t.Number(2) if factored(base).number < 0:
            return power(negative(base), 2)
        case _, t.Number(value) if value < 0 and base.is_scalar:
            return divide(UNIT, power(base, -value))
        case _, t.Number(value) if value == Fraction(1, 2):
            return t.call("sqrt", base)
    return base ** t.as_term(exponent)


def transposed(term: Term) -> Term:
    if term.is_scalar or isinstance(term, t.Identity | t.Diagonal):
        return term
    match term:
        case t.Transpose(matrix):
            return matrix
        case t.Multiply() | t.Divide():
            found = factored(term)
            return found._replace(matrices=tuple(map(transposed, reversed(found.matrices)))).term
    return t.Transpose(term)


def total(index: str, lower: Affine, upper: Affine, body: Term) -> Term:
    """A sum, with the factors that do not vary in front of it."""
    found = factored(body)
    if not found.number:
        return t.zero(body.shape)
    if index not in free_integers(body):
        count = upper.minus(lower).plus(1)
        return multiply(t.Count(count) if count.symbols else t.as_term(count.constant), body)
    inside, outside = found.partition(lambda factor: index in free_integers(factor))
    summed = t.Sum(index, lower, upper, inside._replace(matrices=found.matrices).term)
    return multiply(outside._replace(matrices=()).term, summed)


def remade(term: Term, on_child: Callable[[Term], Term]) -> Term:
    """The term with its children mapped. If none changes, it stays as it was written."""
    changed = rebuild(term, on_child)
    return term if changed is term and not isinstance(term, t.Delta) else built(changed)


def built(term: Term) -> Term:
    """The same node from these constructors."""
    match term:
        case t.Delta(left, right) if not left.minus(right).symbols:
            return t.as_term(int(left == right))
        case t.Add(terms):
            return add(*terms)
        case t.Multiply() | t.Divide():
            return multiply(term)
        case t.Power(base, exponent):
            return power(base, exponent)
        case t.Transpose(matrix):
            return transposed(matrix)
        case t.Sum(index, lower, upper, body):
            return total(index, lower, upper, body)
    return term


def rewritten(term: Term, rule: Callable[[Term], Term | None]) -> Term:
    """Apply a rule to each subterm, from the leaves up."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            inner = remade(part, visit)
            done[part] = rule(inner) or inner
        return done[part]

    return visit(term)


@lru_cache(maxsize=1 << 14)
def size(term: Term) -> int:
    """Roughly the room that the term takes on a page."""
    own = 2 if isinstance(term, t.Variable) else int(not isinstance(term, t.Multiply | t.Add))
    return own + sum(map(size, term.children))
