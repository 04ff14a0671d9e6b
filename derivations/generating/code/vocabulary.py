"""The arrays and sizes of a loss: their names in Python, their shapes and the values that they may take."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import sympy

from derivations.algebra.affine import Affine
from derivations.algebra.claims import Condition, Loss, Property
from derivations.algebra.terms import Term, Variable
from derivations.algebra.walking import BINDERS, free_integers
from derivations.errors import DerivationsError
from derivations.generating.code.indexed import Expr, Index
from derivations.generating.code.naming import identifier

_DOMAINS = {
    Property.BINARY: "0 or 1",
    Property.SIGNS: "-1 or 1",
    Property.POSITIVE: "positive",
    Property.NON_NEGATIVE: "non-negative",
    Property.NATURAL: "non-negative",
}
_SIGNS = {"positive": {"positive": True}, "non-negative": {"nonnegative": True}}

Span = tuple[Affine, Affine]
"""The lowest and the highest value of a subscript."""
Key = tuple[tuple[str, int], tuple[Affine, ...]]
"""A family, and the leading subscripts that are part of a name, as the 1 of β₁ is."""


class RefusalError(DerivationsError):
    """A loss for which no solver is generated."""


@dataclass(frozen=True)
class Array:
    """One argument of the generated functions. A scalar has no axes."""

    name: str
    key: Key
    first: tuple[int, ...]
    """The note's subscript for position 0 of each axis."""
    shape: tuple[Expr, ...]
    domain: str | None = None

    @cached_property
    def symbol(self) -> Expr:
        return sympy.Symbol(self.name, **_SIGNS.get(self.domain or "", {}))

    def at(self, *subscripts: Expr) -> Expr:
        return sympy.IndexedBase(self.symbol)[subscripts] if subscripts else self.symbol

    def indices(self, after: int = 0) -> tuple[Index, ...]:
        return tuple(Index.of(after + axis, size) for axis, size in enumerate(self.shape, 1))


class Vocabulary:
    def __init__(self, loss: Loss) -> None:
        self.loss = loss
        self.arrays: dict[str, Array] = {}
        self.sizes: dict[str, Expr] = {}
        views = [*(view for p in loss.parameters for view in _views(p, ())), *_views(loss.term, ())]
        self._named = _leading_constants([variable for variable, _ in views], loss.parameters)
        spans: dict[Key, list[list[Span]]] = {}
        for variable, reach in views:
            key = self._key(variable)
            spans.setdefault(key, []).append(reach[len(key[1]) :])
        names: dict[Key, str] = {}
        for key in spans:
            names[key] = identifier("_".join([key[0][0], *map(str, key[1])]), names.values())
        for size in sorted(frozenset[str]().union(*map(free_integers, (loss.term, *loss.parameters)))):
            name = identifier(size, [*names.values(), *map(str, self.sizes.values())])
            self.sizes[size] = sympy.Symbol(name, integer=True, positive=True)
        self.arrays = {name: self._array(name, key, spans[key]) for key, name in names.items()}
        self.parameters = tuple(map(self._parameter, loss.parameters))

    @property
    def data(self) -> list[Array]:
        return [array for array in self.arrays.values() if array not in self.parameters]

    def varies(self, expr: Expr) -> bool:
        return bool(expr.has(*(parameter.symbol for parameter in self.parameters)))

    def array(self, variable: Variable) -> Array:
        for array in self.arrays.values():
            if array.key == self._key(variable):
                return array
        raise self.refusal(f"{variable.name} does not occur in the loss")

    def integer(self, value: Affine, indices: dict[str, Expr]) -> Expr:
        known = self.sizes | indices
        return sympy.Add(value.constant, *(factor * known[name] for name, factor in value.coefficients))

    def refusal(self, cause: str) -> RefusalError:
        place = f"{self.loss.origin}: " if self.loss.origin else ""
        return RefusalError(f"{place}cannot generate a solver for {self.loss.name}: {cause}")

    def _key(self, variable: Variable) -> Key:
        for parameter in self.loss.parameters:
            head = parameter.indices
            if head and (variable.family, variable.indices[: len(head)]) == (parameter.family, head):
                return variable.family, head
        return variable.family, variable.indices[: self._named.get(variable.family, 0)]

    def _array(self, name: str, key: Key, views: list[list[Span]]) -> Array:
        first, shape = [], []
        for spans in zip(*views, strict=True):
            first.append(min([1, *(low.constant for low, _ in spans if not low.symbols)]))
            last = max((high for _, high in spans), key=lambda high: (bool(high.symbols), high.constant))
            for _, other in spans:
                if other.symbols and other.coefficients != last.coefficients:
                    raise self.refusal(f"the shape of {name} is unclear: it runs to {last} and to {other}")
            shape.append(self.integer(last.plus(1 - first[-1]), {}))
        domain = next((domain for known, domain in _DOMAINS.items() if known in self.stated(key)), None)
        return Array(name, key, tuple(first), tuple(shape), domain)

    def stated(self, key: Key) -> set[Property]:
        """What the facts say of an array, or of each of its entries."""
        return {
            fact.property
            for fact in self.loss.facts
            if isinstance(fact, Condition) and isinstance(fact.subject, Variable)
            if self._key(fact.subject) == key
            if all(index.symbol in fact.every for index in fact.subject.indices[len(key[1]) :])
        }

    def _parameter(self, variable: Variable) -> Array:
        array = self.array(variable)
        if array.shape != tuple(self.integer(axis, {}) for axis in variable.axes):
            raise self.refusal(f"the shape of {array.name} is unclear: a subscript leaves its range")
        return array


def _leading_constants(
    views: Sequence[Variable], parameters: Sequence[Variable]
) -> dict[tuple[str, int], int]:
    """For each family of data, how many leading subscripts are numbers wherever it occurs."""
    counts = {parameter.family: 0 for parameter in parameters if not parameter.indices}
    for view in views:
        count = len(list(takewhile(lambda index: not index.symbols, view.indices)))
        counts[view.family] = min(count, counts.get(view.family, count))
    return counts


def _views(term: Term, ranges: tuple[tuple[str, Span], ...]) -> Iterator[tuple[Variable, list[Span]]]:
    if isinstance(term, Variable):
        fixed = [_span(index, ranges) for index in term.indices]
        yield term, [*fixed, *((Affine(1), _span(axis, ranges)[1]) for axis in term.axes)]
    if isinstance(term, BINDERS):
        lower, upper = (Affine(1), *term.fields[1:-1])[-2:]
        ranges = ((term.index, (lower, upper)), *ranges)
    for child in dict.fromkeys(term.children):
        yield from _views(child, ranges)


def _span(subscript: Affine, ranges: tuple[tuple[str, Span], ...]) -> Span:
    low = high = subscript
    for index, (lower, upper) in ranges:
        low = low.substitute({index: lower if dict(low.coefficients).get(index, 0) > 0 else upper})
        high = high.substitute({index: upper if dict(high.coefficients).get(index, 0) > 0 else lower})
    return low, high
