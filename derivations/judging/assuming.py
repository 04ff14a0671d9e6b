"""What a confirmed step rests on, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from derivations.algebra import terms as t
from derivations.algebra.affine import Affine
from derivations.algebra.claims import Condition, Equation, Fact, Property, Range
from derivations.algebra.printing import describe
from derivations.algebra.terms import Term
from derivations.algebra.walking import children, free_families, free_integers, subterms
from derivations.judging.sampling import terms_of
from derivations.judging.sizing import written_lengths

_LONGEST = 120  # nodes; expanded definitions can make a term too long to read


def assumptions(equation: Equation, facts: Sequence[Fact]) -> tuple[str, ...]:
    """The facts that were used, then what the step takes for granted by being written."""
    stated = [fact for fact in facts if not isinstance(fact, Range) or fact.upper or fact.lower.constant > 1]
    written = (fact for part in subterms(equation.left, equation.right) for fact in _definedness(part))
    lengths = [
        Range(length.symbols[0], Affine(1 - length.constant))
        for length in written_lengths((equation.left, equation.right))
        if length.constant < 0 and length.minus(length.constant).symbol
    ]
    return tuple(dict.fromkeys(map(_words, (*stated, *written, *lengths))))


@lru_cache(maxsize=1 << 10)
def _words(fact: Fact) -> str:
    if sum(map(_length, terms_of(fact))) <= _LONGEST:
        return describe(fact)
    return f"a longer expression {fact.property}" if isinstance(fact, Condition) else "an earlier equation"


@lru_cache(maxsize=1 << 14)
def _length(term: Term) -> int:
    return 1 + sum(map(_length, children(term)))


def _definedness(term: Term) -> Iterator[Condition]:
    match term:
        case t.Inverse(subject):
            needed = Property.NON_ZERO if subject.is_scalar else Property.INVERTIBLE
        case t.Divide(_, subject) | t.Apply("divide", (_, subject)):
            needed = Property.NON_ZERO
        case t.Apply("log", (subject,)):
            needed = Property.POSITIVE
        case t.Apply("sqrt", (subject,)):
            needed = Property.NON_NEGATIVE
        case t.Power(subject, t.Number(value) | t.Multiply((t.Number(value), t.Number()))) if (
            value.denominator == 1
        ):
            if value > 0:
                return
            needed = Property.NON_ZERO
        case t.Power(subject, exponent) if not isinstance(exponent, t.Count):
            needed = Property.POSITIVE
        case _:
            return
    obvious = _is_positive(subject) and needed is not Property.INVERTIBLE
    if (free_families(subject) or free_integers(subject)) and not obvious:
        yield Condition(needed, subject)


@lru_cache(maxsize=1 << 12)
def _is_positive(term: Term) -> bool:
    """Plainly so, which makes it not worth a mention."""
    match term:
        case t.Number(value):
            return value > 0
        case t.Count(value):
            return value.constant >= 0 and all(weight > 0 for _, weight in value.coefficients)
        case t.Pi() | t.Apply("exp" | "sigmoid" | "cosh" | "softplus"):
            return True
        case t.Power(base):
            return _is_positive(base)
        case t.Add() | t.Multiply() | t.Divide() | t.Sum() | t.Product() | t.Filled() | t.Apply("sqrt"):
            return all(map(_is_positive, children(term)))
    return False
