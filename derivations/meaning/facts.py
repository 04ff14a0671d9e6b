"""The hypotheses that bear on a step, as facts about its terms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Condition, Distinct, Equation, Fact, Property, Range
from derivations.algebra.terms import ShapeError, Term
from derivations.algebra.walking import free_integers
from derivations.meaning.choices import Choice
from derivations.meaning.context import Context, Restart, Weight
from derivations.meaning.operations import fitted
from derivations.meaning.phrases import Minus, Phrase, Plus, Ref, Symbol, affine, is_zero, refs, replaced
from derivations.meaning.problems import NotUnderstoodError
from derivations.meaning.references import table
from derivations.meaning.scope import Hypothesis

_OF_MATRICES = {Property.SYMMETRIC, Property.ORTHOGONAL, Property.IDEMPOTENT, Property.INVERTIBLE}
_OF_MATRICES |= {Property.DIAGONAL, Property.POSITIVE_DEFINITE}
_OF_VECTORS = {Property.CENTRED, Property.SUMS_TO_ONE}


def equation(context: Context, left: Phrase, right: Phrase) -> Equation:
    return equated(context, (left, right), [context.term(left), context.term(right)])


def equated(context: Context, phrases: tuple[Phrase, Phrase], terms: list[Term]) -> Equation:
    return Equation(*fitted(context, phrases, terms, spread=False))


def relevant(context: Context) -> list[Hypothesis]:
    met = {each for ref in context.trail.symbols.values() for each in (ref.symbol, ref.symbol.parameter)}
    counts = context.known.integers
    found = context.scope.hypotheses(met | set(map(Symbol, counts)), context.position)
    return [
        hypothesis
        for hypothesis in found
        if hypothesis.kind is None
        or all(
            symbol in met
            or str(symbol) in counts
            or context.scope.book.vocabulary.is_integer(str(symbol), context.position)
            for symbol in hypothesis.symbols
        )
    ]


def _gap(context: Context, hypothesis: Hypothesis) -> Affine | None:
    """`left - right`, if the hypothesis compares sizes or indices of the step."""
    gap = affine(Plus((hypothesis.left, Minus(hypothesis.right)))) if hypothesis.right else None
    return gap if gap and gap.symbols and context.known.integers.issuperset(gap.symbols) else None


def conditions(context: Context, hypotheses: list[Hypothesis]) -> Iterator[Fact]:
    views = list(context.trail.symbols.values())
    for hypothesis in hypotheses:
        if _gap(context, hypothesis) is not None:
            continue
        try:
            with context.aside():
                found = list(_facts(context, hypothesis, views))
                subscripts = context.trail.subscripts
        except ShapeError as error:
            if context.sizes.equate(error.clashes):
                raise Restart from None
        except NotUnderstoodError:
            context.doubt(Weight.SLIGHT, "a hypothesis about its symbols is not understood")
        else:
            context.trail.subscripts += [entry for entry in subscripts if entry[3]]
            yield from found


def _facts(context: Context, hypothesis: Hypothesis, views: list[Ref]) -> Iterator[Fact]:
    kind, left, right = hypothesis.kind, hypothesis.left, hypothesis.right
    if kind is None:
        assert right is not None
        yield equation(context, left, right)
        return
    if right is not None and not is_zero(right):
        left = Minus(right) if is_zero(left) else Plus((left, Minus(right)))
    named = refs(left)
    # What is said of y is said of each y_i, and the other way round.
    others = [
        view
        for view in views
        if len(named) == 1
        and named[0].symbol in (view.symbol, view.symbol.parameter)
        and _is_general(hypothesis, named[0])
    ]
    targets: list[Ref | None] = [*others] or [None]
    for view in targets:
        subject = _subject(context, kind, left, view)
        if subject is not None:
            indices = {
                name
                for ref in ([_general(view)] if view else named)
                for index in ref.indices
                for name in index.symbols
            }
            every = indices & free_integers(subject) - context.trail.limits
            yield Condition(kind, subject, tuple(sorted(every)))


def _is_general(hypothesis: Hypothesis, ref: Ref) -> bool:
    return hypothesis.until is None and all(index.symbols for index in ref.indices)


def _general(ref: Ref) -> Ref:
    return replace(
        ref, indices=tuple(Affine.of(f"{letter}″") for letter, _ in zip("ijklm", ref.indices, strict=False))
    )


def _subject(context: Context, kind: Property, phrase: Phrase, view: Ref | None) -> Term | None:
    if view is None:
        subject = context.term(phrase)
    elif kind in _OF_VECTORS and len(view.indices) == 1 and not context.rank(view):
        subject = table(context, replace(view, indices=()), 1, 1)
    else:
        subject = context.term(replaced(phrase, {refs(phrase)[0]: _general(view)}))
    if kind in _OF_MATRICES:
        if ONE in subject.shape:
            return None
        if kind is not Property.ORTHOGONAL and subject.shape.rows != subject.shape.columns:
            raise ShapeError("it is not square", subject.shape)
    return None if kind in _OF_VECTORS and (subject.is_scalar or ONE not in subject.shape) else subject


def integer_facts(
    context: Context, hypotheses: list[Hypothesis], ranges: dict[str, Range], integers: frozenset[str]
) -> list[Fact]:
    distinct: list[Fact] = []
    for hypothesis in hypotheses:
        gap = _gap(context, hypothesis)
        if gap is None or not integers.issuperset(gap.symbols):
            continue
        name = next((name for name, coefficient in gap.coefficients if coefficient == 1), None)
        if name is None:
            continue
        rest = Affine.of(name).minus(gap)
        if hypothesis.kind is Property.NON_ZERO:
            distinct.append(Distinct(Affine.of(name), rest))
        elif hypothesis.kind is None:
            ranges[name] = Range(name, rest, rest)
        elif name not in ranges and not any(other in ranges for other in rest.symbols):
            ranges[name] = Range(name, rest.plus(hypothesis.kind is Property.POSITIVE))
    indices = sorted(integers - context.trail.limits)
    pair = [name for name in indices if name in context.known.integers]
    if len(pair) == 2 and not distinct and context.choices.take(Choice.OTHER_INDICES):
        distinct.append(Distinct(*map(Affine.of, pair)))
    return [*ranges.values(), *distinct]
