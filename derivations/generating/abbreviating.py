"""Short names for the parts that a note would repeat: the author's own, then pᵢ, rᵢ, x̄ and the like."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Loss
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_integers, rebuild, substitute_integers, subterms
from derivations.generating.building import (
    built,
    divide,
    factored,
    multiply,
    negative,
    rewritten,
    size,
    softmax_score,
)
from derivations.generating.calculus import depends
from derivations.generating.chains import is_open
from derivations.generating.entries import entry
from derivations.generating.layout import Layout, key
from derivations.generating.matrices import authors_form, is_listed, is_table, matrix_form, typical_entry
from derivations.generating.preparing import as_sigmoid

# A part gets a name if it is long, or if it is not short and one line repeats it this often.
_SHORT, _LONG, _REPEATS = 6, 20, 3
_BAR, _TILDE = "\u0304", "\u0303"


class Definition(NamedTuple):
    name: t.Variable
    value: Term


def _count(part: Term, term: Term) -> int:
    return 1 if term == part else sum(_count(part, child) for child in term.children)


def _is_awkward(term: Term) -> bool:
    """Whether an array needs a sign for dividing or raising entry by entry, which few readers know."""
    if term.is_scalar:
        return False
    if isinstance(term, t.Power) or (isinstance(term, t.Apply) and term.function == "divide"):
        return True
    is_scaled = isinstance(term, t.Multiply | t.Divide) and len(factored(term).matrices) == 1
    return (is_scaled or isinstance(term, t.Add | t.Apply)) and any(map(_is_awkward, term.children))


class Abbreviations:
    def __init__(self, loss: Loss, prepared: Term, layout: Layout, shown: Sequence[Term]) -> None:
        """`shown` is every term that the note will show, to see what it repeats."""
        self.loss, self.layout = loss, layout
        self.definitions: list[Definition] = []
        self._patterns: list[Definition] = []
        self._for_arrays: set[str] = set()
        self._named = cache(self._find_name)
        for name, value in loss.definitions:
            self._define(name, value)
        for part in subterms(loss.term, *shown):
            if softmax_score(part) and self._named(part) is None:
                self._name_entry("pqs", part)
        for part in subterms(loss.term, prepared):
            if (
                (letters := self._letters_for(part))
                and self._named(part) is None
                and self._is_a_burden(part, shown)
            ):
                self._name_entry(letters, part)

    def _is_a_burden(self, part: Term, shown: Sequence[Term]) -> bool:
        if isinstance(part, t.Add) and not _SHORT < size(part) < _LONG:
            return size(part) >= _LONG
        wanted = rewritten(part, built)
        return any(_count(wanted, self.fold(term)) >= _REPEATS for term in shown)

    def _letters_for(self, part: Term) -> str:
        if not part.is_scalar or not any(depends(part, parameter) for parameter in self.loss.parameters):
            return ""
        match part:
            case t.Apply("sigmoid"):
                return "pqs"
            case t.Add() if self.layout.is_residual(entry(part)) and part != self.loss.term:
                is_difference = not all(any(depends(a, p) for p in self.loss.parameters) for a in part.terms)
                return "reu" if is_difference else "zsu"
        return ""

    def _indices(self, term: Term) -> list[str]:
        """The free indices, those of the first subscripts of the data first."""
        variables = [part for part in subterms(term) if isinstance(part, t.Variable)]
        variables.sort(key=lambda variable: variable.family in self.layout.parameters)
        names = [name for variable in variables for index in variable.indices for name in index.symbols]
        free = free_integers(term) - self.layout.sizes
        return list(dict.fromkeys(name for name in [*names, *sorted(free)] if name in free))

    def _name_entry(self, letters: str, value: Term, indices: Sequence[str] = ()) -> None:
        subscripts = tuple(map(Affine.of, indices or self._indices(value)))
        self._define(t.Variable(self.layout.new_name(letters), subscripts), value)

    def _define(self, name: t.Variable, value: Term) -> None:
        self.definitions.append(Definition(name, value))
        self._named.cache_clear()
        scalar, axes = typical_entry(value, self.layout)
        finest = entry(name, *(Affine.of(axis.letter) for axis in axes))
        assert isinstance(finest, t.Variable)
        self._patterns += [
            Definition(finest, form) for form in dict.fromkeys([scalar, rewritten(scalar, as_sigmoid)])
        ]

    def _find_name(self, term: Term, but: t.Variable | None = None) -> Term | None:
        """The name, or the array of names, that equals the term."""
        if not term.children or isinstance(term, t.Derivative) or not self._patterns:
            return None
        scalar, axes = typical_entry(term, self.layout)
        free = sorted(free_integers(scalar) - self.layout.sizes)
        for name, value in self._patterns:
            is_barred = (but and but.family == name.family) or (
                term.is_scalar and name.name in self._for_arrays
            )
            if is_barred or (len(name.indices), size(value)) != (len(free), size(scalar)):
                continue
            for order in permutations(map(Affine.of, free)):
                renaming = dict(zip(map(str, name.indices), order, strict=True))
                if key(substitute_integers(value, renaming)) == key(scalar):
                    found = matrix_form(t.Variable(name.name, order), axes, self.layout)
                    return None if is_listed(found) else found
        return None

    def fold(self, term: Term, but: t.Variable | None = None) -> Term:
        """The term in the short names that there are, `but` for one."""
        if isinstance(term, t.Derivative) and term.body == self.loss.term:
            return t.Derivative(t.Variable(self.loss.name), term.variable)
        if (name := self._named(term, but)) is not None:
            return name
        folded = rebuild(term if but else self._with_means(term), lambda child: self.fold(child, but))
        return (
            built(folded)
            if isinstance(folded, t.Transpose) and isinstance(folded.matrix, t.Transpose)
            else folded
        )

    def shortened(self, term: Term) -> Term:
        """The same, after giving names to its means, centred data and awkward arrays."""
        self._invent(term)
        return self.fold(term)

    def _invent(self, term: Term) -> None:
        if (isinstance(term, t.Derivative) and term.body == self.loss.term) or self._named(term):
            return
        if term.is_scalar:
            for mean, name in self._means(term):
                if not self._named(mean):
                    self._define(
                        t.Variable(self.layout.new_name([name + _BAR])), self.layout.relettered(mean)
                    )
        elif (
            isinstance(term, t.Add | t.Apply | t.Power | t.Stack)
            and not is_open(term)
            and self._name_array(term)
        ):
            return
        for child in term.children:
            self._invent(child)

    def _name_array(self, term: Term) -> bool:
        scalar, axes = typical_entry(term, self.layout)
        running = [axis for axis in axes if axis.size != ONE]
        match scalar:
            case t.Add((t.Variable() as data, mean)) if self._mean_of(negative(mean)) == data.family:
                name = self.layout.new_name([data.name + _TILDE])
                self._define(t.Variable(name, (), tuple(axis.size for axis in running)), term)
                return True
        if not (is_table(term) if isinstance(term, t.Stack) else _is_awkward(term)):
            return False
        indices = self._indices(term)
        weights = {length for parameter in self.loss.parameters for length in parameter.axes}
        for axis in sorted(running, key=lambda axis: axis.size in weights):
            indices.append(next(letter for letter in self.layout.letters(axis.size) if letter not in indices))
            scalar = substitute_integers(scalar, {axis.letter: Affine.of(indices[-1])})
        self._name_entry(
            "fhg" if isinstance(term, t.Stack) else "gdsuh", authors_form(scalar, (), self.layout), indices
        )
        self._for_arrays.add(self.definitions[-1].name.name)
        return True

    @staticmethod
    def _mean_of(term: Term) -> tuple[str, int] | None:
        match factored(term):
            case (
                1,
                (t.Sum(index, lower, upper, t.Variable(_, (first, *_)) as data),),
                (t.Count(count),),
                (),
            ):
                return data.family if (lower, upper, first) == (ONE, count, Affine.of(index)) else None
        return None

    def _means(self, term: Term) -> Iterator[tuple[Term, str]]:
        """Each (1/N) Σᵢ xᵢ among the factors of a product, with the name of its data."""
        found = factored(term)
        for whole in (f for f in found.above if isinstance(f, t.Sum) and t.Count(f.upper) in found.below):
            mean = divide(whole, t.Count(whole.upper))
            if (family := self._mean_of(mean)) and family[1] == 1 and term.is_scalar:
                yield mean, family[0]

    def _with_means(self, term: Term) -> Term:
        for mean, _ in self._means(term):
            if name := self._named(mean):
                return multiply(divide(term, mean), name)
        return term
