"""The claim of a SymPy script, with the facts that its conditions and symbols state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import sympy as sp

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Claim, Condition, Distinct, Equation, Fact, Property, Range
from derivations.algebra.from_sympy import FromZero, Translator, UnsupportedError
from derivations.algebra.scripting import Stated, expression
from derivations.algebra.terms import Term
from derivations.algebra.walking import (
    BINDERS,
    free_integers,
    substitute_integers,
    subterms,
    unused_name,
)
from derivations.errors import DerivationsError

Limits = tuple[Affine, Affine]

_OF_A_WHOLE_VECTOR = (Property.CENTRED, Property.SUMS_TO_ONE)
_OF_A_MATRIX = (
    Property.SYMMETRIC,
    Property.ORTHOGONAL,
    Property.IDEMPOTENT,
    Property.INVERTIBLE,
    Property.DIAGONAL,
    Property.POSITIVE_DEFINITE,
)
_ASSUMPTIONS = (
    ("is_positive", Property.POSITIVE, 1),
    ("is_negative", Property.POSITIVE, -1),
    ("is_nonnegative", Property.NON_NEGATIVE, 1),
    ("is_nonpositive", Property.NON_NEGATIVE, -1),
    ("is_nonzero", Property.NON_ZERO, 1),
)


def claim_from_sympy(lhs: Any, rhs: Any, given: Iterable[Any] = ()) -> Claim:
    script = Script([lhs, rhs], given)
    return Claim(_equation(*script.terms), script.facts())


def _equation(left: Term, right: Term) -> Equation:
    """A bare 0 is the zero of the other side's shape."""
    if left == t.zero():
        return Equation(t.zero(right.shape), right)
    return Equation(left, t.zero(left.shape) if right == t.zero() else right)


def _statements(given: Any) -> Iterator[Any]:
    for item in given if isinstance(given, Iterable) and not isinstance(given, str | sp.Basic) else [given]:
        if isinstance(item, sp.And):
            yield from item.args
        elif isinstance(item, Stated):
            yield Stated(item.property, expression(item.subject))
        elif isinstance(item, sp.Rel):
            yield item
        elif isinstance(item, bool | sp.logic.boolalg.BooleanAtom):
            raise DerivationsError(
                f"`given` holds {item}: Python or SymPy decided that condition before it arrived; "
                "use derivations.equation(left, right) or a named condition such as derivations.positive(x)"
            )
        else:
            raise DerivationsError(f"`given` takes equations, inequalities and named conditions, not {item}")


def _side(value: Any) -> Any:
    expr = expression(value)
    if isinstance(expr, sp.Rel | sp.logic.boolalg.BooleanAtom):
        raise DerivationsError(
            f"expected an expression, not {expr}: pass the two sides apart, and conditions in `given`"
        )
    return expr


def _whole_range(lower: Affine, upper: Affine) -> Limits:
    """A sum from 2 to N, or from 1 to N - 1, runs over part of an array of N entries."""
    if lower.symbols or lower.constant < 1:
        return lower, upper
    return ONE, upper.minus(min(upper.constant, 0)) if upper.symbols else upper


def subscript_ranges(*terms: Term) -> dict[tuple[tuple[str, int], int], Limits]:
    """The limits of each family's subscripts, by position: from its shape, else from the sums over it."""
    shaped, summed = {}, dict[tuple[tuple[str, int], int], list[Limits]]()

    def visit(term: Term, bound: dict[Affine, Limits]) -> None:
        if isinstance(term, t.Variable):
            for position, size in enumerate(term.axes, len(term.indices)):
                shaped[term.family, position] = ONE, size
            for position, index in enumerate(term.indices):
                if index in bound:
                    summed.setdefault((term.family, position), []).append(_whole_range(*bound[index]))
        elif isinstance(term, BINDERS):
            limits = (ONE, term.size) if isinstance(term, t.Stack) else (term.lower, term.upper)
            bound = {**bound, Affine.of(term.index): limits}
        for child in term.children:
            visit(child, bound)

    for term in terms:
        visit(term, {})
    return {place: hull for place, seen in summed.items() if (hull := _hull(seen))} | shaped


def _hull(ranges: Sequence[Limits]) -> Limits | None:
    lowers, uppers = zip(*ranges, strict=True)
    comparable = all(len({limit.coefficients for limit in limits}) == 1 for limits in (lowers, uppers))
    return (min(lowers), max(uppers)) if comparable else None


class _Bound(NamedTuple):
    """Stated limits of an integer, which take the place of those that its use suggests."""

    symbol: str
    lower: Affine | None
    upper: Affine | None

    def narrow(self, known: Range) -> Range:
        return Range(self.symbol, self.lower or known.lower, self.upper or known.upper)


class Script:
    """Expressions and conditions that are translated together."""

    def __init__(self, expressions: Iterable[Any], given: Any, from_zero: FromZero = frozenset()) -> None:
        sides = [_side(expr) for expr in expressions]
        self._statements = list(_statements(given))
        subjects = [item.subject if isinstance(item, Stated) else item for item in self._statements]
        self.translator = Translator([*sides, *subjects], from_zero)
        self.terms = [self.translator.term(side) for side in sides]
        arrays = (
            part for part in self.translator.parts if isinstance(part, sp.MatrixSymbol | sp.Sum | sp.Product)
        )
        self.ranges = subscript_ranges(*self.terms, *map(self.translator.term, arrays))
        self._free = frozenset[str]().union(*map(free_integers, self.terms))
        self._sizes = {name for limits in self.ranges.values() for limit in limits for name in limit.symbols}

    def facts(self) -> tuple[Fact, ...]:
        stated = [self._fact(item) for item in self._statements]
        assumed = [fact for item in list(self.translator.symbols.items()) for fact in self._assumed(*item)]
        ranges = {name: self._range(name) for name in sorted(self._free)}
        for fact in (fact for fact in stated if isinstance(fact, _Bound)):
            ranges[fact.symbol] = fact.narrow(ranges.get(fact.symbol) or self._range(fact.symbol))
        narrowed = [found for found in ranges.values() if found != Range(found.symbol, ONE)]
        return tuple(dict.fromkeys([*(f for f in stated if not isinstance(f, _Bound)), *assumed, *narrowed]))

    def _range(self, name: str, *terms: Term) -> Range:
        """A free index runs over the array that it subscripts."""
        symbol = self.translator.symbols.get((name, 0))
        if isinstance(symbol, sp.Idx) and symbol.upper is not None:
            return Range(name, self.translator.affine(symbol.lower), self.translator.affine(symbol.upper))
        if name in self._sizes:
            return Range(name, ONE)
        for (lower, upper), index in self._places(*terms or self.terms):
            if index.coefficients == ((name, 1),) and name not in (*lower.symbols, *upper.symbols):
                return Range(name, lower.minus(index.constant), upper.minus(index.constant))
        is_limit = any(
            name in part.upper.symbols
            for part in subterms(*self.terms)
            if isinstance(part, t.Sum | t.Product)
        )
        if is_limit or symbol is None or symbol.is_positive:
            return Range(name, ONE)
        # It goes as low as any delta that it meets could tell.
        gaps = (part.left.minus(part.right) for part in subterms(*self.terms) if isinstance(part, t.Delta))
        lowest = min((-abs(gap.constant) for gap in gaps if name in gap.symbols), default=0)
        return Range(name, Affine(0 if symbol.is_nonnegative else lowest))

    def _places(self, *terms: Term) -> Iterator[tuple[Limits, Affine]]:
        """Each subscript with its limits; the variable of a derivative has the first say."""
        parts = list(subterms(*terms))
        for part in [part.variable for part in parts if isinstance(part, t.Derivative)] + parts:
            if isinstance(part, t.Entry):
                yield from (
                    ((ONE, size), i)
                    for size, i in zip(part.matrix.shape, (part.row, part.column), strict=True)
                )
            elif isinstance(part, t.Variable):
                places = (((part.family, position), index) for position, index in enumerate(part.indices))
                yield from ((self.ranges[place], index) for place, index in places if place in self.ranges)

    def _every(self, *terms: Term) -> tuple[str, ...]:
        """A subscript that the claim does not fix stands for all its values."""
        variables = (part for part in subterms(*terms) if isinstance(part, t.Variable))
        subscripts = {name for variable in variables for index in variable.indices for name in index.symbols}
        free = frozenset[str]().union(*map(free_integers, terms))
        return tuple(sorted(subscripts & free - self._free - self._sizes))

    def _for_all(self, term: Term, *beside: Term) -> Term:
        """The column of a term's values at every subscript."""
        axes = []
        for name in self._every(term, *beside):
            found = self._range(name, term, *beside)
            if found.upper is None:
                raise DerivationsError(
                    f"the range of {name} in `given` is unclear: make it an Idx with limits"
                )
            term = substitute_integers(term, {name: Affine.of(name).plus(found.lower).minus(1)})
            axes.append((name, found.upper.minus(found.lower).plus(1)))
        if len(axes) > 2 or (axes and not term.is_scalar):
            raise UnsupportedError("an equation in `given` has too many free subscripts")
        return t.tabulated(term, axes)

    def _entries(self, family: tuple[str, int]) -> t.Variable:
        taken = self._free | self._sizes
        return t.Variable(family[0], tuple(Affine.of(unused_name(i, taken)) for i in "ijklmn"[: family[1]]))

    def _assumed(self, family: tuple[str, int], symbol: Any) -> Iterator[Fact]:
        if isinstance(symbol, sp.MatrixSymbol) or (not family[1] and family[0] in self.translator.integers):
            return
        entry = self._entries(family)
        every = tuple(map(str, entry.indices))
        if symbol.is_integer and symbol.is_nonnegative:
            yield Condition(Property.NATURAL, entry, every)
        for assumption, property_, sign in _ASSUMPTIONS:
            if getattr(symbol, assumption):
                yield Condition(property_, entry if sign > 0 else -entry, every)
                return

    def _fact(self, item: Any) -> Fact | _Bound:
        if isinstance(item, Stated):
            return self._condition(item.property, item.subject)
        is_order = not isinstance(item, sp.Eq | sp.Ne)
        sides = (item.gts, item.lts) if is_order else item.args
        left, right = map(self.translator.term, sides)
        if all(isinstance(part, t.Count | t.Number | t.Add | t.Multiply) for part in subterms(left, right)):
            return self._about_integers(item)
        if isinstance(item, sp.Eq):
            equation = _equation(left, right)
            return Equation(self._for_all(equation.left, right), self._for_all(equation.right, left))
        gap = left if right == t.zero() else left - right
        strict = Property.POSITIVE if item.rel_op in "<>" else Property.NON_NEGATIVE
        return Condition(strict if is_order else Property.NON_ZERO, gap, self._every(gap))

    def _condition(self, property_: Property, expr: Any) -> Condition:
        if isinstance(expr, sp.IndexedBase):
            families = [family for family, symbol in self.translator.symbols.items() if symbol == expr]
            subject: Term = self._entries(families[0] if families else (expr.name, 1))
        else:
            subject = self.translator.term(expr)
        is_whole = property_ in _OF_A_WHOLE_VECTOR or (
            isinstance(expr, sp.IndexedBase) and property_ in _OF_A_MATRIX
        )
        return (
            Condition(property_, self._for_all(subject))
            if is_whole
            else Condition(property_, subject, self._every(subject))
        )

    def _about_integers(self, item: Any) -> Fact | _Bound:
        left, right = map(self.translator.affine, item.args)
        if isinstance(item, sp.Ne):
            return Distinct(left, right)
        gap = right.minus(left) if item.rel_op.startswith("<") else left.minus(right)
        gap = gap.minus(int(item.rel_op in "<>"))
        # `k <= N` is about the index k, not about the size N.
        bounded = sorted(
            (name in self._sizes, name not in left.symbols, name, c)
            for name, c in gap.coefficients
            if abs(c) == 1
        )
        if not bounded:
            raise UnsupportedError(f"{item} in `given` is no limit of one size or index")
        *_, name, sign = bounded[0]
        limit = Affine.of(name).minus(gap.times(sign))
        is_equal = isinstance(item, sp.Eq)
        return _Bound(name, limit if is_equal or sign > 0 else None, limit if is_equal or sign < 0 else None)
