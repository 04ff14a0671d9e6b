"""Identities between determinants that the normal form does not show, as terms that are zero."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, permutations

from derivations.algebra import terms as t
from derivations.algebra.claims import Property
from derivations.algebra.kernel.domain import Ground, Need
from derivations.algebra.kernel.premises import is_known
from derivations.algebra.kernel.problem import Problem
from derivations.algebra.terms import Term
from derivations.algebra.walking import subterms

_MOST_DETERMINANTS = 4


def identities(problem: Problem) -> Iterator[Term]:
    """For those of the claim's determinants that have a value outside any sum or `Let` around them."""
    certain = set(problem.needs(problem.difference, *Ground))
    matrices = (part.matrix for part in subterms(problem.difference) if isinstance(part, t.Determinant))
    found = [matrix for matrix in matrices if certain.issuperset(problem.needs(matrix, *Ground))][
        :_MOST_DETERMINANTS
    ]
    sums = [matrix for matrix in found if isinstance(matrix, t.Add)]
    for first, second in permutations(found, 2):
        if first.shape == second.shape and (first in sums or second in sums):
            # As a sum of one term, the product is multiplied out rather than split again.
            yield t.Determinant(t.Add((first * second,))) - t.Determinant(first) * t.Determinant(second)
    for matrix in sums:
        for base, update in permutations(matrix.terms) if len(matrix.terms) == 2 else ():
            if is_known(Need(Property.INVERTIBLE, base)):
                yield from _updates(base, update)


def _updates(base: Term, update: Term) -> Iterator[Term]:
    """det(A + UV) = det(A) det(I + V A⁻¹ U), for each way to write the update as a product."""
    factors = _chain(update)
    for cut in range(1, len(factors)):
        left, right = t.Multiply(factors[:cut]), t.Multiply(factors[cut:])
        if not left.is_scalar and not right.is_scalar:
            small = t.Identity(left.shape.columns) + right * t.Inverse(base) * left
            yield t.Determinant(base + update) - t.Determinant(base) * t.Determinant(small)


def _chain(term: Term) -> tuple[Term, ...]:
    """Factors that have the same product however they are grouped."""
    if isinstance(term, t.Divide):
        return 1 / term.denominator, *_chain(term.numerator)
    if isinstance(term, t.Multiply):
        factors = tuple(
            part for factor in term.factors for part in ((factor,) if factor.is_scalar else _chain(factor))
        )
        shapes = [factor.shape for factor in factors if not factor.is_scalar]
        return factors if all(a.columns == b.rows for a, b in pairwise(shapes)) else (term,)
    return (term,)
