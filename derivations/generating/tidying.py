"""The shortest of a few ways to write a scalar. SymPy does the algebra, with each sum or call as a letter."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import sympy as sp

from derivations.algebra import terms as t
from derivations.algebra.affine import Affine
from derivations.algebra.terms import Term
from derivations.algebra.walking import (
    free_integers,
    substitute_integers,
    subterms,
    unused_name,
)
from derivations.generating.building import (
    add,
    addends,
    factored,
    multiply,
    negative,
    power,
    remade,
    size,
    softmax_score,
    total,
)
from derivations.generating.layout import Layout, key

# Factoring a longer expression is slow, and seldom makes it shorter.
_MOST_OPERATIONS_TO_FACTOR = 24


class Letters:
    """Turns a scalar into a rational function of SymPy symbols, and back. `is_letter` keeps a part whole."""

    def __init__(self, layout: Layout, is_letter: Callable[[Term], bool]) -> None:
        self.layout, self.is_letter = layout, is_letter
        self.symbols: dict[Term, Any] = {}
        self.terms: dict[Any, Term] = {}

    def letter(self, term: Term) -> Any:
        symbol = self.symbols.setdefault(key(term), sp.Symbol(f"{len(self.symbols):03}"))
        self.terms.setdefault(symbol, term)
        return symbol

    def write(self, term: Term) -> Any:
        match term:
            case t.Number(value):
                return sp.Rational(value.numerator, value.denominator)
            case t.Add((first, *_)) if self.is_letter(term) and factored(first).number < 0:
                return -self.letter(negative(term))
            case _ if self.is_letter(term) or softmax_score(term):
                pass
            case t.Add() if (root := key(t.call("sqrt", term))) in self.symbols:
                return self.symbols[root] ** 2
            case t.Add(terms):
                return sp.Add(*map(self.write, terms))
            case t.Multiply(factors):
                return sp.Mul(*map(self.write, factors))
            case t.Divide(numerator, denominator):
                return self.write(numerator) / self.write(denominator)
            case t.Power(base, t.Number(value)) if value.denominator <= 2:
                return self.write(base if value.denominator == 1 else t.call("sqrt", base)) ** value.numerator
        return self.letter(term)

    def read(self, expr: Any) -> Term:
        if expr.is_Rational:
            return t.Number(Fraction(expr.p, expr.q))
        if expr.is_Symbol:
            return self.terms[expr]
        if expr.is_Pow:
            return power(self.read(expr.base), self.read(expr.exp))
        # Symbols are numbered as they were met, so this keeps the author's order.
        parts = [
            self.read(part)
            for part in sorted(expr.args, key=lambda a: max(map(str, a.free_symbols), default=""))
        ]
        if expr.is_Add:
            parts = [_with_sign_inside(part, self.layout) if _has_sum(part) else part for part in parts]
            return add(*sorted(parts, key=lambda part: (factored(part).number < 0, not _has_sum(part))))
        return multiply(*sorted(parts, key=_place_in_product))


def _has_sum(term: Term) -> bool:
    return any(isinstance(factor, t.Sum) for factor in factored(term).above)


def _place_in_product(factor: Term) -> tuple[bool, bool]:
    """Constants come first, and the design matrix last."""
    return bool(free_integers(factor)), isinstance(factor, t.Variable) and len(factor.indices) > 1


def tidied(term: Term, layout: Layout) -> Term:
    return _with_sign_inside(_shortest(term, layout), layout)


def _shortest(term: Term, layout: Layout) -> Term:
    def inside_sums(part: Term) -> Term:
        if isinstance(part, t.Sum):
            return total(part.index, part.lower, part.upper, _shortest(part.body, layout))
        if not _is_arithmetic(part) or (layout.is_residual(part) and part != term):
            return part
        part = remade(part, inside_sums)
        merged = _under_one_sum(part)
        return min(part, inside_sums(merged), key=_cost) if merged else part

    term = inside_sums(term)
    return min(term, *_rewritings(term, layout), key=_cost) if _is_arithmetic(term) else term


def _is_arithmetic(term: Term) -> bool:
    return isinstance(term, t.Add | t.Multiply | t.Divide) and not softmax_score(term)


def _cost(term: Term) -> int:
    """A fraction on top of a fraction is hard to read, and a bracket should not open with a minus."""
    parts = list(subterms(term))
    tops = (part.numerator for part in parts if isinstance(part, t.Divide))
    nested = sum(any(isinstance(inner, t.Divide) for inner in subterms(top)) for top in tops)
    backwards = sum(isinstance(part, t.Add) and factored(part.terms[0]).number < 0 for part in parts)
    return size(term) + 8 * nested + 2 * backwards


def _under_one_sum(term: Term) -> Term | None:
    """The addends that are multiples of sums over one range, as one sum."""
    index = unused_name("i", free_integers(term))
    limits, bodies, others = None, [], []
    for addend in addends(term):
        found = factored(addend)
        last = max((f for f in found.above if isinstance(f, t.Sum)), key=size, default=None)
        if last is None or limits not in (None, (last.lower, last.upper)):
            others.append(addend)
            continue
        limits, rest = (last.lower, last.upper), list(found.above)
        rest[rest.index(last)] = substitute_integers(last.body, {last.index: Affine.of(index)})
        bodies.append(multiply(found._replace(above=tuple(rest)).term))
    if limits is None or len(bodies) < 2:
        return None
    return add(total(index, *limits, add(*bodies)), *others)


def _rewritings(term: Term, layout: Layout) -> Iterator[Term]:
    letters = Letters(layout, lambda part: part != term and layout.is_residual(part))
    for part in subterms(term):
        if isinstance(part, t.Apply) and part.function == "sqrt":
            letters.letter(part)
    expr = letters.write(term)
    yield letters.read(expr)
    if not expr.has(sp.Add) and not any(isinstance(part, t.Apply) for part in letters.terms.values()):
        return
    yield letters.read(sp.factor_terms(expr))
    if sp.count_ops(expr) <= _MOST_OPERATIONS_TO_FACTOR:
        for variant in (expr, *_by_identities(expr, letters)):
            yield letters.read(sp.factor(variant))


def _by_identities(expr: Any, letters: Letters) -> Iterator[Any]:
    """The expression with a hyperbolic sine, an exponential or a root rewritten."""
    for symbol, term in list(letters.terms.items()):
        match term:
            case t.Apply("sinh", (u,)):
                yield expr.xreplace(
                    {symbol: letters.letter(t.call("tanh", u)) * letters.letter(t.call("cosh", u))}
                )
            case t.Apply("exp", (u,)) if (
                expr.has(1 + symbol) and sum(term in subterms(s) for s in letters.terms.values()) == 1
            ):
                falling, rising = (letters.letter(t.call("sigmoid", v)) for v in (negative(u), u))
                yield expr.xreplace({symbol: rising / (1 - rising)})
                yield expr.xreplace({symbol: (1 - falling) / falling})
            case t.Apply("sqrt", (u,)):
                top, bottom = sp.fraction(sp.together(expr))
                yield (
                    sp.rem(sp.expand(top), symbol**2 - sp.Add(*map(letters.write, addends(u))), symbol)
                    / bottom
                )


def _with_sign_inside(term: Term, layout: Layout) -> Term:
    """−σ(σ − 1) is σ(1 − σ)."""

    def flipped(part: Term) -> Term | None:
        """Minus the part, by turning one difference round."""
        found = factored(part)
        match part:
            case t.Add(terms) if any(
                factored(a).number < 0 for a in terms[: 1 if layout.is_residual(part) else None]
            ):
                return negative(part)
            case t.Sum(index, lower, upper, body) if inner := flipped(body):
                return t.Sum(index, lower, upper, inner)
        for position, factor in sorted(enumerate(found.above), key=lambda item: size(item[1])):
            if factor != part and (inner := flipped(factor)):
                return found._replace(
                    above=(*found.above[:position], inner, *found.above[position + 1 :])
                ).term
        return None

    if isinstance(term, t.Add):
        return add(*(_with_sign_inside(addend, layout) for addend in addends(term)))
    turned = flipped(term) if factored(term).number < 0 else None
    return multiply(t.as_term(-1), turned) if turned else term
