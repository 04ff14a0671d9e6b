"""Values for the free sizes and indices of a claim, within their ranges."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from math import prod
from typing import NamedTuple

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Condition, Distinct, Equation, Fact, Property, Range
from derivations.algebra.terms import Term
from derivations.algebra.walking import BINDERS, free_families, free_integers
from derivations.judging.evaluating import Integers


class _Layout(NamedTuple):
    lengths: frozenset[Affine]
    """Of each range and each side of a matrix, where no bound index takes part."""
    shapes: frozenset[t.Shape]


@lru_cache(maxsize=1 << 14)
def _layout(term: Term) -> _Layout:
    lengths: set[Affine] = set()
    shapes: set[t.Shape] = set()
    if free_integers(term):
        for child in term.children:
            inner = _layout(child)
            lengths |= inner.lengths
            shapes |= inner.shapes
        if isinstance(term, BINDERS):
            lengths = {length for length in lengths if term.index not in length.symbols}
        if isinstance(term, t.Sum | t.Product):
            lengths.add(term.upper.minus(term.lower).plus(1))
        elif not term.is_scalar:
            lengths.update(term.shape)
            shapes.update([term.shape] if isinstance(term, t.Variable) else [])
    return _Layout(frozenset(length for length in lengths if length.coefficients), frozenset(shapes))


def _written_lengths(terms: Iterable[Term]) -> list[Affine]:
    return sorted({length for term in terms for length in _layout(term).lengths})


def _limits(fact: Fact) -> Iterator[Affine | None]:
    """What the fact keeps from being negative, if it is about sizes and indices alone."""
    match fact:
        case Range(symbol, lower, upper):
            yield Affine.of(symbol).minus(lower)
            yield upper and upper.minus(Affine.of(symbol))
        case Equation(left, right) if left.is_scalar:
            yield from (_affine(left - right), _affine(right - left))
        case Condition(Property.POSITIVE | Property.NON_NEGATIVE, subject, ()) if subject.is_scalar:
            yield _affine(subject - int(fact.property is Property.POSITIVE))


def _affine(term: Term) -> Affine | None:
    if isinstance(term, t.Count):
        return term.value
    if isinstance(term, t.Number):
        return Affine(int(term.value)) if term.value.denominator == 1 else None
    if not isinstance(term, t.Add | t.Multiply) or free_families(term):
        return None
    parts = sorted(filter(None, map(_affine, term.children)), key=lambda part: not part.coefficients)
    if len(parts) < len(term.children):
        return None
    if isinstance(term, t.Add):
        return reduce(Affine.plus, parts)
    first, *rest = parts
    return None if any(part.coefficients for part in rest) else first.times(prod(p.constant for p in rest))


class Sizing:
    def __init__(self, terms: Sequence[Term], symbols: set[str], facts: Sequence[Fact]) -> None:
        ranges = [fact for fact in facts if isinstance(fact, Range)]
        self.unequal = [fact.left.minus(fact.right) for fact in facts if isinstance(fact, Distinct)]
        bounded = {fact.symbol for fact in ranges if fact.upper is not None}
        lengths = _written_lengths(terms)
        spanning = {name for length in lengths for name in length.symbols}
        spanning |= {name for fact in ranges if fact.upper for name in fact.upper.symbols}
        # Designs have more rows than columns, and XᵀX has an inverse only then.
        tall = {
            shape.rows.symbols for term in terms for shape in _layout(term).shapes if shape.columns != ONE
        }
        summed = {length.symbols for length in lengths} - {
            shape.rows.symbols for term in terms for shape in _layout(term).shapes
        }
        self.sizes = sorted(
            symbols & spanning - bounded, key=lambda name: ((name,) in tall or (name,) in summed, name)
        )
        self.indices = sorted(symbols.difference(self.sizes), key=lambda name: (name not in spanning, name))
        self.symbols = self.sizes + self.indices

        non_negative = [length.minus(1) for length in lengths]
        non_negative += [Affine.of(name).minus(1) for name in symbols - {fact.symbol for fact in ranges}]
        non_negative += [limit for fact in facts for limit in _limits(fact) if limit is not None]
        self.limits: dict[str, list[Affine]] = {name: [] for name in self.symbols}
        """What must not be negative, under the last symbol in it to be given a value."""
        for limit in non_negative:
            if limit.coefficients:
                self.limits[max(limit.symbols, key=self.symbols.index)].append(limit)
        self._project()

    def _project(self) -> None:
        """Pass each symbol's bounds on to earlier ones, so that 100 ≤ k ≤ n starts n at 100."""
        for name in reversed(self.symbols):
            weighted = [(dict(limit.coefficients)[name], limit) for limit in dict.fromkeys(self.limits[name])]
            self.limits[name] = [limit for _, limit in weighted]
            lower, upper = ([pair for pair in weighted if pair[0] * side > 0][:6] for side in (1, -1))
            for implied in [
                low.times(-down).plus(high.times(up)) for up, low in lower for down, high in upper
            ]:
                if implied.coefficients:
                    self.limits[max(implied.symbols, key=self.symbols.index)].append(implied)

    def place(self, offsets: Mapping[str, int]) -> Integers | None:
        """Each symbol that far above its least value, wrapping round: an offset of -1 is the last index."""
        at: Integers = {}
        for name in self.symbols:
            lows, highs = [], []
            at[name] = 0
            for limit in self.limits[name]:
                weight, rest = dict(limit.coefficients)[name], limit.evaluate(at)
                if weight > 0:
                    lows.append(-(rest // weight))
                else:
                    highs.append(rest // -weight)
            low, offset = max(lows, default=min([1, *highs])), offsets[name]
            high = min(highs, default=low + offset if offset >= 0 else max(low, *at.values()))
            if high < low:
                return None
            at[name] = low + offset % (high - low + 1)
        return at if all(gap.evaluate(at) for gap in self.unequal) else None
