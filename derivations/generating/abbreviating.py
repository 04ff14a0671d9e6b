"""Short names for the parts that a note would repeat: the author's own, then pᵢ, rᵢ, x̄ and the like."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Loss
from derivations.algebra.terms import Term
from derivations.algebra.walking import children, free_integers, rebuild, substitute_integers, subterms
from derivations.generating.building import (
    built,
    divide,
    factored,
    multiply,
    negative,
    rewritten,
    size,
    softmax_score,
    transposed,
)
from derivations.generating.calculus import depends
from derivations.generating.entries import entry
from derivations.generating.layout import Layout
from derivations.generating.matrices import authors_form, is_listed, matrix_form, typical_entry

# A part gets a name if it is long, or if it is not short and one line repeats it this often.
_SHORT, _LONG, _REPEATS = 6, 20, 3


class Definition(NamedTuple):
    name: t.Variable
    value: Term


def _count(part: Term, term: Term) -> int:
    return 1 if term == part else sum(_count(part, child) for child in children(term))


def _is_awkward(term: Term) -> bool:
    """Whether an array needs a sign for dividing or raising entry by entry, which few readers know."""
    is_entrywise = isinstance(term, t.Power) or (isinstance(term, t.Apply) and term.function == "divide")
    is_passed_on = isinstance(term, t.Add | t.Apply) or len(factored(term).matrices) == 1 != len(
        children(term)
    )
    return not term.is_scalar and (is_entrywise or (is_passed_on and any(map(_is_awkward, children(term)))))


class Abbreviations:
    def __init__(self, loss: Loss, layout: Layout, shown: Sequence[Term]) -> None:
        """`shown` is every term that the note will show, to see what it repeats."""
        self.loss, self.layout = loss, layout
        self.definitions: list[Definition] = []
        self._patterns: list[Definition] = []
        self._for_arrays: set[str] = set()
        for name, value in loss.definitions:
            self._define(name, value)
        for part in subterms(loss.term, *shown):
            if softmax_score(part) and self._named(part) is None:
                self._name_entry("pqs", part)
        for part in subterms(loss.term):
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
        return any(_count(wanted, self.fold(term, invent=False)) >= _REPEATS for term in shown)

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
        variables = sorted(
            (v for v in subterms(term) if isinstance(v, t.Variable)),
            key=lambda v: any(v.name == p.name for p in self.loss.parameters),
        )
        names = [name for variable in variables for index in variable.indices for name in index.symbols]
        free = free_integers(term) - self.layout.sizes
        return list(dict.fromkeys(name for name in [*names, *sorted(free)] if name in free))

    def _name_entry(self, letters: str, value: Term) -> None:
        self._define(
            t.Variable(self.layout.new_name(letters), tuple(map(Affine.of, self._indices(value)))), value
        )

    def _define(self, name: t.Variable, value: Term) -> None:
        self.definitions.append(Definition(name, value))
        scalar, axes = typical_entry(value, self.layout)
        finest = entry(name, *(Affine.of(axis.letter) for axis in axes))
        assert isinstance(finest, t.Variable)
        self._patterns.append(Definition(finest, scalar))

    def _named(self, term: Term, but: t.Variable | None = None) -> Term | None:
        """The name, or the array of names, that equals the term."""
        if not children(term) or isinstance(term, t.Derivative) or not self._patterns:
            return None
        scalar, axes = typical_entry(term, self.layout)
        free = sorted(free_integers(scalar) - self.layout.sizes)
        for name, value in self._patterns:
            if (
                len(name.indices) != len(free)
                or size(value) != size(scalar)
                or (but and but.family == name.family)
            ):
                continue
            if term.is_scalar and name.name in self._for_arrays:
                continue
            for order in permutations(map(Affine.of, free)):
                renaming = dict(zip(map(str, name.indices), order, strict=True))
                if self.layout.key(substitute_integers(value, renaming)) == self.layout.key(scalar):
                    found = matrix_form(t.Variable(name.name, order), axes, self.layout)
                    return None if is_listed(found) else found
        return None

    def fold(self, term: Term, invent: bool = True, but: t.Variable | None = None) -> Term:
        """The term in short names. With `invent`, means, centred data and awkward arrays get new ones."""
        if isinstance(term, t.Derivative):
            is_loss = term.body == self.loss.term
            return t.Derivative(
                t.Variable(self.loss.name) if is_loss else self.fold(term.body, invent), term.variable
            )
        if invent and self._named(term, but) is None and but is None:
            self._invent(term)
        if (name := self._named(term, but)) is not None:
            return name
        folded = rebuild(
            self._with_means(term) if invent and but is None else term,
            lambda child: self.fold(child, invent, but),
        )
        return (
            transposed(folded.matrix)
            if isinstance(folded, t.Transpose) and isinstance(folded.matrix, t.Transpose)
            else folded
        )

    def _invent(self, term: Term) -> None:
        if (
            term.is_scalar
            or isinstance(term, t.Transpose)
            or any(isinstance(part, t.Derivative) for part in subterms(term))
        ):
            return
        scalar, axes = typical_entry(term, self.layout)
        match scalar:
            case t.Add((t.Variable(name, indices) as data, mean)) if (
                self._mean_of(negative(mean)) == data.family
            ):
                self._define(
                    t.Variable(
                        self.layout.new_name([name + "\u0303"]),
                        (),
                        tuple(a.size for a in axes)[: len(indices)],
                    ),
                    term,
                )
            case _ if isinstance(term, t.Add | t.Apply | t.Power) and _is_awkward(term):
                indices = {axis.letter: axis.size for axis in axes if axis.size != ONE}
                for working, length in indices.items():
                    taken = free_integers(scalar)
                    letter = next(letter for letter in self.layout.letters(length) if letter not in taken)
                    scalar = substitute_integers(scalar, {working: Affine.of(letter)})
                    indices[working] = Affine.of(letter)
                order = [*self._indices(term), *map(str, indices.values())]
                name = t.Variable(self.layout.new_name("gdsuh"), tuple(map(Affine.of, order)))
                self._define(name, authors_form(scalar, (), self.layout))
                self._for_arrays.add(self.definitions[-1].name.name)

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

    def _with_means(self, term: Term) -> Term:
        """A product with (1/N) Σᵢ xᵢ among its factors, with x̄ in their place."""
        found = factored(term)
        for whole in (f for f in found.above if isinstance(f, t.Sum) and t.Count(f.upper) in found.below):
            mean = divide(whole, t.Count(whole.upper))
            if (family := self._mean_of(mean)) and family[1] == 1 and term.is_scalar:
                if self._named(mean) is None:
                    self._define(
                        t.Variable(self.layout.new_name([family[0] + "\u0304"])), self.layout.relettered(mean)
                    )
                return multiply(divide(term, mean), self._named(mean) or mean)
        return term
