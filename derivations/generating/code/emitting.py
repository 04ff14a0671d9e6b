"""From index notation to NumPy: each index becomes an axis, and each sum a reduction or a matrix product."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import sympy
from sympy import Mul

from derivations.generating.code.broadcasting import Axes, Code, combined, contracted, multiplied, reduced
from derivations.generating.code.functions import NUMPY
from derivations.generating.code.indexed import (
    Determinant,
    Expr,
    Index,
    InverseEntry,
    LogSumExp,
    Total,
    free_indices,
    without_content,
)
from derivations.generating.code.vocabulary import Vocabulary

_CONSTANTS = {sympy.pi: "np.pi", sympy.E: "np.e"}


class Emitter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._done: dict[Expr, Code] = {}

    def array(self, expr: Expr, axes: Axes = ()) -> str:
        """The whole array whose entry at `axes` is `expr`."""
        code = self.code(expr)
        if set(code.axes) == set(axes):
            return code.along(axes)
        shape = f"({''.join(f'{axis.size}, ' for axis in axes)})" if len(axes) > 1 else axes[0].size
        return f"np.zeros({shape})" if expr == 0 else f"np.full({shape}, {code.along(axes)}, dtype=float)"

    def code(self, expr: Expr) -> Code:
        if expr not in self._done:
            self._done[expr] = self._emit(expr)
        return self._done[expr]

    def _emit(self, expr: Expr) -> Code:
        if isinstance(expr, Index):
            return Code(f"np.arange(1, {expr.size + 1})", (expr,))
        if expr.is_Indexed:
            array = self.vocabulary.arrays[expr.base.name]
            return self._taken(array.name, expr.indices, array.first, array.shape)
        if expr.is_Symbol or expr in _CONSTANTS:
            return Code(_CONSTANTS.get(expr) or expr.name)
        if expr.is_Rational:
            return Code(f"({expr if max(abs(expr.p), expr.q) < 10**6 else float(expr)})")
        if expr.is_Add:
            return self._written_out(expr) or self._sum(expr)
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_Number and expr.exp < 0):
            number, rest = expr.as_coeff_Mul()
            return self._product(number, list(Mul.make_args(rest)))
        if expr.is_Pow:
            return self._power(*expr.args)
        if isinstance(expr, Total):
            return self._contraction(*expr.opened())
        if isinstance(expr, sympy.KroneckerDelta):
            return self._delta(*expr.args)
        if isinstance(expr, sympy.log) and isinstance(expr.args[0], Determinant):
            return Code(f"engine.log_determinant({self._matrix(expr.args[0])})")
        if expr.func in NUMPY:
            return combined(NUMPY[expr.func], *map(self.code, expr.args))
        return self._whole_array_function(expr)

    def _whole_array_function(self, expr: Expr) -> Code:
        if isinstance(expr, LogSumExp):
            body, index = expr.opened()
            return reduced("special.logsumexp", self.code(body), index)
        if isinstance(expr, Determinant):
            return Code(f"np.linalg.det({self._matrix(expr)})")
        if isinstance(expr, InverseEntry):
            inverse = f"engine.solve({self._matrix(expr)}, np.eye({expr.args[1].size}))"
            return self._taken(inverse, expr.args[3:], (1, 1), (expr.args[1].size,) * 2)
        raise self.vocabulary.refusal(f"there is no NumPy code for {expr.func.__name__.lower()} here")

    def _matrix(self, expr: Expr, transposed: bool = False) -> str:
        body, row, column = expr.opened()[:3]
        if free_indices(body) - {row, column}:
            raise self.vocabulary.refusal("it inverts, or takes the determinant of, a matrix for each index")
        return self.array(body, (column, row) if transposed else (row, column))

    def _written_out(self, expr: Expr) -> Code | None:
        """A small matrix that was given entry by entry."""
        axes = tuple(sorted(free_indices(expr), key=str))
        picks = any(side.is_Integer for delta in expr.atoms(sympy.KroneckerDelta) for side in delta.args)
        if not (axes and picks and all(axis.size.is_Integer for axis in axes)):
            return None

        def nested(entry: Expr, rest: Axes) -> str:
            if not rest:
                return self.code(entry).text
            entries = (entry.xreplace({rest[0]: sympy.Integer(k + 1)}) for k in range(rest[0].size))
            return f"[{', '.join(nested(each, rest[1:]) for each in entries)}]"

        return Code(f"np.array({nested(expr, axes)}, dtype=float)", axes)

    def _sum(self, expr: Expr) -> Code:
        content, bracket = without_content(expr)
        if content != 1 or self._is_reversed(expr):
            return self._product(content, [bracket])
        signed = [
            (_is_negative(term), self.code(-term if _is_negative(term) else term)) for term in expr.args
        ]
        # What log1p adds is small, and would be rounded away before the large terms cancel.
        signed.sort(
            key=lambda pair: (pair[1].text.startswith("(np.log1p"), pair[0], pair[1].text.lstrip("("))
        )
        template = "".join(" - {}" if negative else " + {}" for negative, _ in signed).lstrip(" +")
        return combined(template, *(part for _, part in signed))

    def _is_reversed(self, expr: Expr) -> bool:
        """Whether this is b - a where a - b was met first. To keep to one of them lets it be shared."""
        return bool(expr.is_Add and expr not in self._done and -expr in self._done)

    def _without_number(self, factor: Expr) -> tuple[Expr, Expr]:
        """A number, and the rest of the factor in the form that is most likely to be shared."""
        base, exponent = factor.as_base_exp()
        if base.is_Add and exponent.is_Integer:
            content, bracket = without_content(base)
            sign = -1 if self._is_reversed(bracket) else 1
            return (content * sign) ** exponent, (sign * bracket) ** exponent
        if isinstance(factor, Total) and self._is_reversed(factor.opened()[0]):
            return -1, Total(-factor.args[0], factor.args[1])
        return 1, factor

    def _product(self, number: Expr, factors: list[Expr]) -> Code:
        numbers, bare = zip(*map(self._without_number, factors), strict=True)
        number = Mul(number, *numbers)
        factors = [
            *bare,
            *(part for part in (sympy.Integer(abs(number.p)), sympy.S.One / number.q) if part != 1),
        ]
        means = []
        for whole in [part for part in factors if isinstance(part, Total) and not part.args[0].is_Mul]:
            body, index = whole.opened()
            if index.size.is_Symbol and 1 / index.size in factors:
                factors.remove(whole)
                factors.remove(1 / index.size)
                means.append(reduced("np.mean", self.code(body), index))
        above = [*means, *(self.code(part) for part in factors if not _divides(part))]
        below = [self.code(1 / part) for part in factors if _divides(part)]
        product = multiplied(above, "-" * bool(number < 0))
        return combined("{} / {}", product, multiplied(below)) if below else product

    def _power(self, base: Expr, exponent: Expr) -> Code:
        # A general power is ten times slower than a root.
        roots = {sympy.S.Half: "np.sqrt({0})", sympy.Rational(3, 2): "{0} * np.sqrt({0})"}
        if exponent in roots:
            return combined(roots[exponent], self.code(base))
        base = -base if exponent.is_even and self._is_reversed(base) else base
        return combined("{} ** {}", self.code(base), self.code(exponent))

    def _delta(self, left: Expr, right: Expr) -> Code:
        if isinstance(left, Index) and isinstance(right, Index) and left.size == right.size:
            return Code(f"np.eye({left.size})", (left, right))
        sides = sorted((left, right), key=lambda side: bool(side.is_Integer))
        return combined("np.where({} == {}, 1.0, 0.0)", *map(self.code, sides))

    def _taken(
        self, text: str, subscripts: Sequence[Expr], first: Sequence[int], shape: Sequence[Expr]
    ) -> Code:
        """Slices where each subscript is a constant or its own index plus one; else arrays of positions."""
        positions = [subscript - start for subscript, start in zip(subscripts, first, strict=True)]
        slices, axes = [], []
        for position, length in zip(positions, shape, strict=True):
            index = min(free_indices(position), key=str, default=None)
            if index is None:
                slices.append(str(position))
            elif index in axes or free_indices(start := position - index + 1):
                return combined(f"{text}[{', '.join(['{}'] * len(positions))}]", *map(self.code, positions))
            else:
                axes.append(index)
                slices.append(f"{start or ''}:{'' if start + index.size == length else start + index.size}")
        return Code(text if set(slices) == {":"} else f"{text}[{', '.join(slices)}]", tuple(axes))

    def _contraction(self, body: Expr, index: Index) -> Code:
        is_square = body.is_Pow and body.exp == 2 and free_indices(body) == {index}
        halves = [body.base] * 2 if is_square else _in_two(Mul.make_args(body))
        for inverse, other in (halves, halves[::-1]) if len(halves) == 2 else ():
            if isinstance(inverse, InverseEntry) and (
                solved := self._solved(inverse, self.code(other), index)
            ):
                return solved
        parts = [self.code(half) for half in sorted(halves, key=self.vocabulary.varies)]
        if len(parts) == 2 and set(parts[0].axes) & set(parts[1].axes) == {index}:
            return contracted(parts[0], parts[1], index)
        return reduced("np.sum", self.code(body), index)

    def _solved(self, inverse: Expr, other: Code, index: Index) -> Code | None:
        """A⁻¹b, or bᵀA⁻¹, by solving."""
        row, column = inverse.args[3:]
        kept = row if column == index else column
        rest = tuple(axis for axis in other.axes if axis != index)
        size = inverse.args[1].size
        if index.size != size or index not in (row, column) or index in free_indices(kept) or len(rest) > 1:
            return None
        matrix = self._matrix(inverse, transposed=row == index)
        solution = f"engine.solve({matrix}, {other.along((index, *rest))})"
        return self._taken(
            solution, (kept, *rest), (1,) * (1 + len(rest)), (size, *(axis.size for axis in rest))
        )


def _in_two(factors: Sequence[Expr]) -> list[Expr]:
    """The factors of a summand as at most two products, each over as few indices as can be."""

    def weight(pair: tuple[Expr, Expr]) -> tuple[int, int, int]:
        first, second = map(free_indices, pair)
        return len(first | second), -len({axis.size for axis in first | second}), len(first) + len(second)

    parts = list(factors)
    while len(parts) > 2:
        pair = min(combinations(parts, 2), key=weight)
        parts = [part for part in parts if part not in pair] + [Mul(*pair)]
    # a @ (1 / b) would be slower than sum(a / b), and less plain.
    whole = Mul(*parts)
    return [whole] if any(_divides(p) and free_indices(p) == free_indices(whole) for p in parts) else parts


def _is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _divides(factor: Expr) -> bool:
    if factor.is_Rational:
        return bool(factor.q != 1)
    return bool(factor.is_Pow and factor.exp.is_Number and factor.exp < 0)
