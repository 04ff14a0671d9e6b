"""Turn a claim's facts, and what its terms need to have a value, into what the rules consult."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Condition, Distinct, Equation, Fact, Property, Range
from derivations.algebra.kernel.domain import SIGNS, Need, Scope
from derivations.algebra.kernel.integers import Values, free_index, holds
from derivations.algebra.kernel.lowering import normal_form, square_factors
from derivations.algebra.kernel.problem import Premise
from derivations.algebra.kernel.quotients import numeric_content
from derivations.algebra.kernel.relations import Relation
from derivations.algebra.kernel.signs import Known, learn, signs
from derivations.algebra.kernel.sums import written_out
from derivations.algebra.kernel.variables import Mark, as_affine
from derivations.algebra.kernel.workspace import (
    NO_SOURCES,
    Constraint,
    NoNormalFormError,
    Sources,
    apart,
    current,
    within_allowance,
)
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_families

_WORK_PER_FACT = 20_000
_IMPLIED_MARKS = {Property.POSITIVE_DEFINITE: Property.SYMMETRIC}
_MARKS = {Property.SYMMETRIC, Property.DIAGONAL, Property.BINARY, Property.SIGNS, Property.NATURAL}


def constrain(values: Iterable[Affine], source: Fact) -> None:
    space = current()
    space.constraints += tuple(Constraint(value, frozenset({source})) for value in values)
    space.memo.clear()


def bound_integers(facts: Sequence[Fact], free: frozenset[str]) -> None:
    space = current()
    space.ranged = frozenset(fact.symbol for fact in facts if isinstance(fact, Range))
    for fact in facts:
        match fact:
            case Range(name, lower, upper) if name in free:
                symbol = Affine.of(name)
                constrain([symbol.minus(lower), *([upper.minus(symbol)] if upper else [])], fact)
            case Distinct(left, right):
                space.distinct[left.minus(right)] = fact
            case Condition(Property.POSITIVE | Property.NON_NEGATIVE, subject, ()) if subject.is_scalar:
                if not free_families(subject) and (value := _as_integer(subject)):
                    constrain([value.plus(-(fact.property is Property.POSITIVE))], fact)
            case Equation(left, right) if left.is_scalar and not free_families(left - right):
                if value := _as_integer(left - right):
                    constrain([value, value.times(-1)], fact)
    if holds(Affine(0, (("no index", -1),))):
        raise NoNormalFormError("the facts contradict each other")


def _as_integer(term: Term) -> Affine | None:
    poly = normal_form(term, ONE, ONE, {})
    return as_affine(poly.times(1 / Fraction(numeric_content(poly)))) if poly else None


def _entered(scope: Scope) -> tuple[Values, tuple[str, ...]]:
    values: dict[str, Affine] = {}
    indices = []
    for name, lower, upper in scope:
        indices.append(free_index(lower.substitute(values), upper.substitute(values)))
        values[name] = Affine.of(indices[-1])
    return values, tuple(indices)


def entries(term: Term, scope: Scope = (), sources: Sources = NO_SOURCES) -> Iterator[Relation]:
    """The normal form of each entry, or of a general one, with its indices and the facts that shaped it."""
    values, indices = _entered(scope)
    sizes = [size.substitute(values) for size in term.shape]
    axes = [written_out(ONE, size) or [Affine.of(free_index(ONE, size))] for size in sizes]
    for row, column in product(*axes):
        with apart() as used:
            poly = normal_form(term, row, column, values)
        yield Relation(poly, (*indices, *row.symbols, *column.symbols), sources | used)


def mark(need: Need, source: Fact) -> bool:
    """Note a property of a family's entries, which then shapes their normal form. False if it is none."""
    kind, view = _IMPLIED_MARKS.get(need.property, need.property), need.subject
    if kind not in _MARKS or not isinstance(view, t.Variable):
        return False
    if kind in (Property.SYMMETRIC, Property.DIAGONAL) and (len(view.axes) != 2 or len(set(view.axes)) != 1):
        return False
    values, indices = _entered(need.scope)
    axes = tuple(free_index(ONE, size.substitute(values)) for size in view.axes)
    subscripts = (*(index.substitute(values) for index in view.indices), *map(Affine.of, axes))
    current().marks.setdefault(view.family, []).append(Mark(kind, subscripts, indices + axes, source))
    return True


def learn_signs(premises: Sequence[Premise]) -> None:
    found = []
    for need, sources in premises:
        for subject, kind in _signed(need):
            for poly, indices, used in entries(subject, need.scope, sources):
                found.append(Known(poly, indices, SIGNS[kind], used))
                learn(found[-1])
    # The sign of one factor may have come after that of the product.
    for known in found[:-1]:
        learn(known)


def is_known(need: Need) -> bool:
    found = [(entry, kind) for subject, kind in _signed(need) for entry in entries(subject, need.scope)]
    current().used.update(*(entry.sources for entry, _ in found))
    return all(signs(entry.poly) <= SIGNS[kind] for entry, kind in found)


def _signed(need: Need) -> list[tuple[Term, Property]]:
    subject = need.subject
    square = subject.shape.rows == subject.shape.columns
    match need.property:
        case Property.NATURAL:
            return [(subject, Property.NON_NEGATIVE)]
        case Property.BINARY:
            return [(part, Property.NON_NEGATIVE) for part in (subject, _ones(subject) - subject)]
        case Property.SIGNS:
            return [(subject, Property.NON_ZERO)]
        case Property.POSITIVE_DEFINITE if square:
            return [(t.Determinant(subject), Property.POSITIVE), (_diagonal(subject), Property.POSITIVE)]
        case Property.INVERTIBLE | Property.ORTHOGONAL if square:
            return [(t.Determinant(subject), Property.NON_ZERO)]
    return [(subject, need.property)] if need.property in SIGNS else []


def _ones(like: Term) -> Term:
    return t.Filled(t.as_term(1), *like.shape)


def _diagonal(matrix: Term) -> Term:
    index = Affine.of("∂")
    return t.Stack("∂", matrix.shape.rows, t.Entry(matrix, index, index))


def as_zero(need: Need) -> Term | None:
    """A term that the property makes zero."""
    subject, (rows, columns) = need.subject, need.subject.shape
    match need.property:
        case Property.SYMMETRIC | Property.POSITIVE_DEFINITE if rows == columns:
            return subject - t.Transpose(subject)
        case Property.ORTHOGONAL:
            return t.Transpose(subject) * subject - t.Identity(columns)
        case Property.IDEMPOTENT if rows == columns:
            return subject * subject - subject
        case Property.DIAGONAL if rows == columns:
            return subject - t.Diagonal(_diagonal(subject))
        case Property.BINARY | Property.SIGNS:
            return subject**2 - (subject if need.property is Property.BINARY else _ones(subject))
        case Property.CENTRED | Property.SUMS_TO_ONE if not subject.is_scalar:
            return t.Trace(t.Transpose(_ones(subject)) * subject) - int(need.property is Property.SUMS_TO_ONE)
    return None


def consequences(zero: Term) -> Iterator[Term]:
    """The term, and if it says that square matrices multiply to I, the same for each rotation of them."""
    yield zero
    match zero:
        case t.Add((left, t.Multiply((t.Number(-1), right)))) if t.Identity in (type(left), type(right)):
            identity, chain = (left, right) if isinstance(left, t.Identity) else (right, left)
            factors = square_factors(chain)
            for cut in range(1, len(factors)):
                yield t.Multiply((*factors[cut:], *factors[:cut])) - identity
            yield t.Determinant(chain) - 1


def relations(zero: Term, scope: Scope, source: Fact) -> list[Relation]:
    """None if the fact is too long or has no normal form: the claim may not need it."""
    found: list[Relation] = []

    def lower() -> bool:
        with suppress(NoNormalFormError):
            for term in consequences(zero):
                found.extend(entry for entry in entries(term, scope, frozenset({source})) if entry.poly)
        return True

    within_allowance(_WORK_PER_FACT, lower)
    return found
