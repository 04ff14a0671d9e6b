"""From index form back to vectors and matrices: Σᵢ Xᵢⱼ rᵢ, as j runs, is Xᵀr."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache, reduce
from itertools import product
from typing import NamedTuple

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.terms import Term
from derivations.algebra.walking import (
    free_families,
    free_integers,
    rebuild,
    substitute_integers,
    subterms,
)
from derivations.generating.building import (
    UNIT,
    Factors,
    add,
    addends,
    factored,
    multiply,
    size,
    softmax_score,
    total,
    transposed,
)
from derivations.generating.entries import entry
from derivations.generating.layout import Layout

_LONGEST_MULTIPLIED_OUT = 60


class Axis(NamedTuple):
    letter: str
    size: Affine


Axes = tuple[Axis, ...]


def typical_entry(term: Term, layout: Layout, beside: Collection[str] = ()) -> tuple[Term, Axes]:
    """One entry in index form, and the two indices that run over the term."""
    taken, indices = {*beside, *free_integers(term)}, []
    for length in term.shape:
        indices.append(layout.working_index(length, taken))
        taken.add(str(indices[-1]))
    return entry(term, *indices), tuple(map(Axis, map(str, indices), term.shape))


def matrix_form(scalar: Term, axes: Axes, layout: Layout, sizes: Collection[Affine] | None = None) -> Term:
    """The array of a scalar's values along `axes`. Sums over `sizes`, by default all, become products."""
    running = tuple(axis for axis in axes if axis.size != ONE)
    is_short = size(scalar) <= _LONGEST_MULTIPLIED_OUT
    forms = dict.fromkeys([scalar, _multiplied_out(scalar, running, layout) if is_short else scalar])
    raised = min((_Raiser(layout, sizes).spread(form, running) for form in forms), key=_awkwardness)
    return layout.relettered(transposed(raised) if axes and axes[0].size == ONE else raised)


def _awkwardness(term: Term) -> tuple[bool, int]:
    return is_listed(term), size(term)


def _multiplied_out(term: Term, axes: Axes, layout: Layout) -> Term:
    """Each sum and product split over the brackets that vary along the axes."""

    def parts(part: Term) -> list[Term]:
        found = factored(part)
        if not _along(part, axes) or (layout.is_residual(part) and part != term):
            return [part]
        if isinstance(part, t.Add):
            return [inner for addend in addends(part) for inner in parts(addend)]
        if isinstance(part, t.Sum):
            return [total(part.index, part.lower, part.upper, inner) for inner in parts(part.body)]
        if found.above == (part,):
            return [part]
        return [multiply(found._replace(above=above).term) for above in product(*map(parts, found.above))]

    return add(*parts(term))


def authors_form(scalar: Term, axes: Axes, layout: Layout) -> Term:
    """With products where the author has products, and sums where the author has sums."""
    return matrix_form(scalar, axes, layout, layout.in_vectors)


def is_listed(term: Term) -> bool:
    """Whether some array found no matrix form, and is listed entry by entry."""
    return any(isinstance(part, t.Stack) and not is_table(part) for part in subterms(term))


def is_table(term: Term) -> bool:
    """Whether a listed array deserves a name, as do softmax weights and the powers of a polynomial."""
    while isinstance(term, t.Stack | t.Transpose):
        (term,) = term.children
    return isinstance(term, t.Power) or softmax_score(term) is not None


def _ones(axis: Axis) -> Term:
    return t.Filled(UNIT, axis.size)


def _along(term: Term, axes: Axes) -> Axes:
    return tuple(axis for axis in axes if axis.letter in free_integers(term))


def _transposes(term: Term) -> int:
    return isinstance(term, t.Transpose) + sum(map(_transposes, term.children))


def _hadamard(factors: Sequence[Term]) -> Term:
    return reduce(lambda left, right: t.call("multiply", left, right), factors)


class _Raiser:
    def __init__(self, layout: Layout, sizes: Collection[Affine] | None) -> None:
        self.layout = layout
        self.sizes = sizes
        self.spread = cache(self._spread)

    def _spread(self, term: Term, axes: Axes) -> Term:
        """A scalar, a column or a matrix, for no axis, one or two."""
        if axes and (_along(term, axes) != axes or factored(term).above != (term,)):
            return self.product(factored(term), axes)
        if (raised := self.raised(term, axes)) is not None:
            return raised
        return t.tabulated(self.inside(term), axes)

    def inside(self, term: Term) -> Term:
        """The same node over raised parts. A softmax keeps its sum, by which it is known."""
        if isinstance(term, t.Divide) and softmax_score(term):
            return self.spread(term.numerator, ()) / self.inside(term.denominator)
        is_whole = isinstance(term, t.Entry | t.Determinant)
        return term if is_whole else rebuild(term, lambda child: self.spread(child, ()))

    def raised(self, term: Term, axes: Axes) -> Term | None:
        letters = tuple(Affine.of(axis.letter) for axis in axes)
        match term:
            case t.Sum(index, lower, upper, body):
                is_product = lower == ONE and self.absorbs(upper)
                found = self.summed(factored(body), Axis(index, upper), axes) if is_product else None
                return (
                    found
                    if found and not is_listed(found)
                    else t.Sum(index, lower, upper, self.spread(body, axes))
                )
            case t.Add():
                return self.terms(addends(term), axes)
            case t.Multiply() | t.Divide() if not softmax_score(term):
                return multiply(self.inside(term))
            case _ if not axes:
                return None
            case t.Variable():
                return self.view(term, axes) or self.flipped(term, axes)
            case t.Delta(left, right) if {left, right} == set(letters) and len(
                {axis.size for axis in axes}
            ) == 1:
                return t.Identity(axes[0].size)
            case t.Entry(matrix, row, column) if not _along(matrix, axes):
                padded = (*letters, ONE)[:2]
                return (
                    matrix
                    if (row, column) == padded
                    else self.turned(matrix)
                    if (column, row) == padded
                    else None
                )
            case t.Power(base, exponent) if not _along(exponent, axes):
                return self.spread(base, axes) ** self.spread(exponent, ())
            case t.Apply(function, arguments):
                return t.Apply(function, tuple(self.spread(argument, axes) for argument in arguments))
        return None

    def terms(self, parts: Sequence[Term], axes: Axes) -> Term:
        """(P − Y)ᵀ reads better than Pᵀ − Yᵀ."""
        straight = add(*(self.spread(part, axes) for part in parts))
        if len(axes) < 2 or _transposes(straight) < 2:
            return straight
        across = add(*(self.spread(part, axes[::-1]) for part in parts))
        return t.Transpose(across) if _transposes(across) < _transposes(straight) else straight

    def absorbs(self, size: Affine) -> bool:
        return self.sizes is None or size in self.sizes

    def view(self, variable: t.Variable, axes: Axes) -> Term | None:
        fixed = len(variable.indices) - len(axes)
        found = t.Variable(variable.name, variable.indices[:fixed], tuple(axis.size for axis in axes))
        known = (
            self.layout.subscripts.get((variable.family, fixed + p), (ONE, size))
            for p, size in enumerate(found.axes)
        )
        is_last = variable.indices[fixed:] == tuple(Affine.of(axis.letter) for axis in axes)
        is_whole = all(limits == (ONE, size) for limits, size in zip(known, found.axes, strict=True))
        return found if is_last and is_whole and not _along(found, axes) else None

    def flipped(self, variable: t.Variable, axes: Axes) -> Term | None:
        if (
            len(axes) == 1
            and variable.indices[1:] == (ONE,)
            and self.layout.subscripts.get((variable.family, 1)) == (ONE, ONE)
        ):
            return t.Variable(variable.name, (), (axes[0].size, ONE))
        if (
            len(axes) == 1
            and variable.indices[0] == ONE
            and self.layout.subscripts.get((variable.family, 0)) == (ONE, ONE)
        ):
            return t.Transpose(t.Variable(variable.name, (), (ONE, axes[0].size)))
        found = self.view(variable, axes[::-1])
        return found and self.turned(found)

    def turned(self, matrix: Term) -> Term:
        """The transpose. A parameter's symmetry is not used: a derivative also moves it out of symmetry."""
        is_fixed = self.layout.parameters.isdisjoint(free_families(matrix))
        return matrix if is_fixed and self.layout.is_symmetric(matrix) else transposed(matrix)

    def entrywise(self, factors: Factors, axes: Axes) -> Term:
        """The product of factors that each vary along all the axes."""
        above, below = (
            [self.spread(factor, axes) for factor in part] for part in (factors.above, factors.below)
        )
        top = _hadamard(above) if above else t.Filled(UNIT, *(axis.size for axis in axes))
        return t.call("divide", top, _hadamard(below)) if below else top

    def product(self, factors: Factors, axes: Axes) -> Term:
        varying, constant = factors.partition(lambda factor: bool(_along(factor, axes)))
        scale = self.spread(constant.term, ())
        if len(axes) == 1:
            return multiply(scale, self.entrywise(varying, axes))
        row, column = axes
        if (diagonal := self.on_diagonal(varying, row, column)) is not None:
            return multiply(scale, t.Diagonal(self.spread(diagonal, (row,))))
        both, others = varying.partition(lambda factor: _along(factor, axes) == axes)
        rows, columns = others.partition(lambda factor: bool(_along(factor, (row,))))
        left, right = self.entrywise(rows, (row,)), self.entrywise(columns, (column,))
        if both == Factors():
            return multiply(scale, left, transposed(right))
        scaled = [t.Diagonal(left)] * (rows != Factors()), [t.Diagonal(right)] * (columns != Factors())
        return multiply(scale, *scaled[0], self.entrywise(both, axes), *scaled[1])

    @staticmethod
    def on_diagonal(factors: Factors, row: Axis, column: Axis) -> Term | None:
        """What a delta between the two axes multiplies, if anything."""
        pair = {Affine.of(row.letter), Affine.of(column.letter)}
        deltas, rest = factors.partition(lambda f: isinstance(f, t.Delta) and {f.left, f.right} == pair)
        if deltas.above and row.size == column.size and rest != Factors():
            return substitute_integers(rest.term, {column.letter: Affine.of(row.letter)})
        return None

    def summed(self, factors: Factors, inner: Axis, axes: Axes) -> Term | None:
        inside, outside = factors.partition(lambda factor: inner.letter in free_integers(factor))
        if outside != Factors():
            return self.spread(total(inner.letter, ONE, inner.size, factors.term), axes)
        if not axes:
            return self.inner_product(inside, inner)
        left, rest = inside.partition(lambda factor: bool(_along(factor, axes[:1])))
        matrix = self.product(left, (axes[0], inner))
        if len(axes) == 1:
            return multiply(matrix, self.entrywise(rest, (inner,)))
        if _along(left.term, axes[1:]):
            return None
        return multiply(matrix, self.product(rest, (inner, axes[1])))

    def inner_product(self, factors: Factors, axis: Axis) -> Term | None:
        match factors:
            case Factors(_, (t.Power(base, t.Number(2)),), ()):
                return t.Norm(self.spread(base, (axis,))) ** 2
            case Factors(_, (t.Sum(index, lower, upper, body),), ()) if lower == ONE and self.absorbs(upper):
                return self.trace(factored(body), (axis, Axis(index, upper)))
            case Factors(_, (first, *others), below) if others or below:
                rest = Factors(above=tuple(others), below=below)
                return multiply(transposed(self.spread(first, (axis,))), self.entrywise(rest, (axis,)))
        return multiply(t.Transpose(_ones(axis)), self.entrywise(factors, (axis,)))

    def trace(self, factors: Factors, axes: Axes) -> Term:
        both, _ = factors.partition(lambda factor: _along(factor, axes) == axes)
        match factors:
            case Factors(_, (t.Power(base, t.Number(2)),), ()):
                return t.Norm(self.spread(base, axes)) ** 2
            case Factors(_, (first, *others), ()) if len(both.above) > 1:
                rest = Factors(above=tuple(others)).term
                return t.Trace(multiply(transposed(self.spread(first, axes)), self.spread(rest, axes)))
        row_sums = self.spread(t.Sum(axes[1].letter, ONE, axes[1].size, factors.term), axes[:1])
        return multiply(t.Transpose(_ones(axes[0])), row_sums)
