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
from derivations.meaning.phrases import (
    Figure,
    Minus,
    Phrase,
    Plus,
    Ref,
    Running,
    Symbol,
    affine,
    is_zero,
    refs,
    replaced,
    walk,
)
from derivations.meaning.problems import NotUnderstoodError
from derivations.meaning.references import table
from derivations.meaning.scope import Hypothesis

_OF_MATRICES = {Property.SYMMETRIC, Property.ORTHOGONAL, Property.IDEMPOTENT, Property.INVERTIBLE}
_OF_MATRICES |= {Property.DIAGONAL, Property.POSITIVE_DEFINITE}
_OF_VECTORS = {Property.CENTRED, Property.SUMS_TO_ONE}
_OF_DATA = {Property.BINARY, Property.SIGNS, Property.CENTRED}
"""The prediction of a label is no label."""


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
        if hypothesis.is_possibility:
            context.doubt(Weight.GRAVE, 'a hypothesis with "or" is not used')
            continue
        if _gap(context, hypothesis) is not None:
            continue
        if _is_centred_table(context, hypothesis, views):
            context.doubt(
                Weight.GRAVE,
                f"it is not stated whether the rows or the columns of {hypothesis.left} sum to zero",
            )
            continue
        if _may_start_at_zero(context, hypothesis):
            context.doubt(Weight.GRAVE, f"it is not stated where the subscripts of {hypothesis.left} start")
        if _is_for_other_subscripts(context, hypothesis, views):
            context.doubt(
                Weight.GRAVE, "a hypothesis is used only for the subscripts with which it is written"
            )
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
            context.trail.subscripts |= {each: None for each in subscripts if each.extent}
            yield from found


def _is_centred_table(context: Context, hypothesis: Hypothesis, views: list[Ref]) -> bool:
    """Whether a matrix is called centred, in a step that could sum it along either axis."""
    matrix = hypothesis.left
    if hypothesis.kind is not Property.CENTRED or not hypothesis.in_words or not isinstance(matrix, Ref):
        return False
    return 2 in (len(matrix.indices), context.rank(matrix)) and any(
        view.symbol.letter == "1" or (view.indices and view.symbol.capital == matrix.symbol.capital)
        for view in views
    )


def _is_for_other_subscripts(context: Context, hypothesis: Hypothesis, views: list[Ref]) -> bool:
    """Whether an equation about every x_i is in force, in a step about x_k or a sum of them."""
    if hypothesis.kind is not None or hypothesis.until is not None:
        return False
    met = {view.view for view in views}
    own = {
        name
        for ref in refs(hypothesis.left)
        if ref.view in met
        for index in ref.indices
        for name in index.symbols
    }
    free = {letter for phrase in context.expansion.written for letter in phrase.free_letters}
    return bool((own & hypothesis.left.free_letters) - free)


def _sums_of(context: Context, vector: Phrase) -> list[Running]:
    """The sums in the step that run over these entries."""
    symbols = {ref.symbol for ref in refs(vector)}
    sums = (part for part in walk(*context.expansion.written) if isinstance(part, Running))
    return [each for each in sums if any(ref.symbol in symbols for ref in refs(each.body))]


def _has_other_limit(context: Context, total: Running) -> bool:
    """Whether the step sums up to n - 1 what is supposed of a sum up to n. That is not the whole vector."""
    uppers = {each.upper for each in _sums_of(context, total.body)} - {total.upper}
    return any(upper and total.upper and upper.symbols == total.upper.symbols for upper in uppers)


def _may_start_at_zero(context: Context, hypothesis: Hypothesis) -> bool:
    if hypothesis.kind not in _OF_VECTORS or (hypothesis.total and hypothesis.total.lower):
        return False
    return any(each.lower == Affine(0) for each in _sums_of(context, hypothesis.left))


def _facts(context: Context, hypothesis: Hypothesis, views: list[Ref]) -> Iterator[Fact]:
    kind, left, right = hypothesis.kind, hypothesis.left, hypothesis.right
    if kind is None:
        assert right is not None
        yield equation(context, left, right)
        return
    if hypothesis.total and _has_other_limit(context, hypothesis.total):
        yield equation(context, hypothesis.total, Figure("0" if kind is Property.CENTRED else "1"))
        return
    if kind is Property.CENTRED and isinstance(left, Ref) and len(left.indices) == context.rank(left) == 1:
        # It is the vectors x_i that sum to zero, not the entries of each.
        yield equation(context, Running("∑", left.indices[0].symbol or "i", None, None, left), Figure("0"))
        return
    if right is not None and not is_zero(right):
        left = Minus(right) if is_zero(left) else Plus((left, Minus(right)))
    for subject, indices in _subjects(context, hypothesis, left, views):
        if _fits(kind, subject):
            every = {name for index in indices for name in index.symbols} & free_integers(subject)
            yield Condition(kind, subject, tuple(sorted(every - context.trail.limits)))


def _subjects(
    context: Context, hypothesis: Hypothesis, phrase: Phrase, views: list[Ref]
) -> Iterator[tuple[Term, list[Affine]]]:
    """The terms that a property is about, each with the subscripts for all of whose values it holds."""
    named = refs(phrase)
    own = named[0] if len(named) == 1 else None
    if own is None or hypothesis.until is not None or not all(index.symbols for index in own.indices):
        yield context.term(phrase), [index for ref in named for index in ref.indices]
        return
    # What is said of y is said of each y_i, and the other way round; its range is that of ŷ too.
    is_range = hypothesis.kind not in _OF_DATA
    alike = [view for view in views if own.symbol in (view.symbol, is_range and view.symbol.parameter)]
    summed = hypothesis.kind in _OF_VECTORS
    for ref in map(_general, [own] if summed and own.indices else alike or [own]):
        if summed and ref.indices and not context.rank(ref):
            yield table(context, replace(ref, indices=ref.indices[:-1]), 1, len(ref.indices)), [*ref.indices]
        else:
            yield context.term(replaced(phrase, {own: ref})), [*ref.indices]


def _general(ref: Ref) -> Ref:
    return replace(
        ref, indices=tuple(Affine.of(f"{letter}″") for letter, _ in zip("ijklm", ref.indices, strict=False))
    )


def _fits(kind: Property, subject: Term) -> bool:
    if kind in _OF_VECTORS:
        return not subject.is_scalar and ONE in subject.shape
    if kind not in _OF_MATRICES:
        return True
    if ONE not in subject.shape and kind is not Property.ORTHOGONAL and len(set(subject.shape)) > 1:
        raise ShapeError("it is not square", subject.shape)
    return ONE not in subject.shape


def integer_facts(
    context: Context, hypotheses: list[Hypothesis], ranges: dict[str, Range], integers: frozenset[str]
) -> list[Fact]:
    distinct: list[Fact] = []
    for hypothesis in hypotheses:
        gap = _gap(context, hypothesis)
        if gap is None or hypothesis.is_possibility or not integers.issuperset(gap.symbols):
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
