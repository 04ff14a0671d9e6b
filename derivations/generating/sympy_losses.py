"""A loss written in SymPy, and its results in the same symbols."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Loss
from derivations.algebra.from_sympy import FromZero
from derivations.algebra.scripting import expression
from derivations.algebra.sympy_claims import Script
from derivations.algebra.terms import Term
from derivations.algebra.to_sympy import Symbols, matrix_symbols, to_sympy
from derivations.algebra.walking import subterms, unused_name
from derivations.errors import DerivationsError
from derivations.generating.entries import sifted
from derivations.generating.layout import Layout
from derivations.generating.matrices import typical_entry


@dataclass(frozen=True)
class Vocabulary:
    """The SymPy symbols in which results are given."""

    symbols: Symbols = field(default_factory=dict)
    from_zero: FromZero = frozenset()
    subscripts: Mapping[str, tuple[Affine, ...]] = field(default_factory=dict)
    """Of each parameter that was named by a typical entry, such as `w[k]`."""

    def write(self, term: Term, layout: Layout) -> Any:
        """An array over `IndexedBase` data is a `FunctionMatrix` of its entries."""
        parts = list(subterms(term))
        views = (part for part in parts if isinstance(part, t.Variable) and part.axes)
        is_indexed = any(isinstance(self.symbols.get(view.family), sp.IndexedBase) for view in views)
        if is_indexed and not any(isinstance(part, t.Inverse) for part in parts):
            scalar, axes = typical_entry(term, layout)
            running = axes if term.shape.columns != ONE else axes[: int(not term.is_scalar)]
            term = t.tabulated(sifted(scalar, layout.ranges), running)
        return to_sympy(layout.relettered(term), self.symbols, self.from_zero)

    def with_matrices_of(self, terms: Iterable[Term]) -> Vocabulary:
        return replace(self, symbols={**matrix_symbols(*terms, symbols=self.symbols), **self.symbols})


def loss_from_sympy(expr: Any, wrt: Sequence[Any], given: Any) -> tuple[Loss, Vocabulary]:
    expr, name = expression(expr), "L"
    if isinstance(expr, sp.Eq) and expr.lhs.is_Symbol:
        expr, name = expr.rhs, expr.lhs.name
    from_zero = _counted_from_zero(expr, wrt)
    script = Script([expr], given, from_zero)
    (term,), symbols = script.terms, script.translator.symbols
    if not term.is_scalar:
        raise DerivationsError(f"the loss must be a scalar, but {expr} is {term.shape}")
    parameters = tuple(_parameter(symbol, script) for symbol in wrt)
    names = dict.fromkeys(part.name for part in subterms(term) if isinstance(part, t.Variable))
    spellings = {
        name: sp.latex(sp.Symbol(name))
        for name in names
        if len(name) > 1 and sp.latex(sp.Symbol(name))[0] == "\\"
    }
    name = unused_name(name, {name for name, _ in symbols})
    typical = [symbol for symbol in wrt if _is_typical(symbol)]
    subscripts = {symbol.base.name: script.translator.subscripts(symbol) for symbol in typical}
    loss = Loss(name, term, parameters, script.facts(), {name: name} | spellings)
    return loss, Vocabulary(symbols, from_zero, subscripts)


def _counted_from_zero(expr: Any, wrt: Sequence[Any]) -> FromZero:
    """Terms count from 1, so these subscripts are shifted on the way in, and back on the way out."""
    indices = {
        index for part in expr.atoms(sp.Sum, sp.Product) for index, lower, _ in part.limits if lower == 0
    }
    return frozenset(
        (entry.base.name, position)
        for entry in expr.atoms(sp.Indexed)
        for position, index in enumerate(entry.indices)
        if index in indices or (index == 0 and (entry.base in wrt or entry.base.name in wrt))
    )


def _is_typical(symbol: Any) -> bool:
    return isinstance(symbol, sp.Indexed) and not all(index.is_Integer for index in symbol.indices)


def _parameter(symbol: Any, script: Script) -> t.Variable:
    known: Mapping[tuple[str, int], Any] = script.translator.symbols
    if _is_typical(symbol):
        symbol = symbol.base
    base = symbol.base if isinstance(symbol, sp.Indexed) else symbol
    families = [
        family
        for family, found in known.items()
        if base in (found, family[0]) and family[0] not in script.translator.integers
    ]
    if not families:
        names = ", ".join(name for name, _ in known if name not in script.translator.integers)
        raise DerivationsError(f"{symbol} is not a variable of the loss, which has {names or 'none'}")
    family = families[0]
    if isinstance(symbol, sp.Indexed) or not isinstance(known[family], sp.IndexedBase):
        variable = script.translator.term(symbol if isinstance(symbol, sp.Indexed) else known[family])
        assert isinstance(variable, t.Variable)
        return variable
    return t.Variable(family[0], (), tuple(_size(family, position, script) for position in range(family[1])))


def _size(family: tuple[str, int], position: int, script: Script) -> Affine:
    used = [
        v.indices[position]
        for v in subterms(*script.terms)
        if isinstance(v, t.Variable) and v.family == family
    ]
    numbered = None if any(index.symbols for index in used) else (min(*used, ONE), max(used))
    limits = script.ranges.get((family, position), numbered)
    if limits is None or limits[0] != ONE or family[1] > 2:
        raise DerivationsError(
            f"the shape of {family[0]} is unclear: make it a MatrixSymbol, or name its entries in `wrt`"
        )
    return limits[1]
