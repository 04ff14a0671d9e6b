"""The smallest counterexample that can be found, written so that a reader can verify it by hand."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from math import prod

from flint import arb, ctx, fmpq

from derivations.errors import OverBudgetError
from derivations.judging import arithmetic as a
from derivations.judging import sampling
from derivations.judging.arithmetic import NoValueError, Value
from derivations.judging.evaluating import Subscripts
from derivations.judging.points import Key
from derivations.judging.sampling import Sample, Sampler
from derivations.results import Counterexample

_WORK = 60_000
_PLAIN = [fmpq(p, q) for p, q in ((0, 1), (1, 1), (-1, 1), (2, 1), (-2, 1), (1, 2), (3, 1), (4, 1), (1, 4))]


def counterexample(sampler: Sampler, sample: Sample) -> Counterexample:
    sampler.budget.left, sampler.budget.floor = _WORK, _WORK // 2
    with suppress(OverBudgetError):
        sample = _smaller_sizes(sampler, sample)
        sample = _with_exact_root(sampler, sample)
    sampler.budget.floor = 0
    with suppress(OverBudgetError):
        for sample in _plainer_values(sampler, sample):  # noqa: B007, B020
            pass
    return _written(sampler, sample)


def _smaller_sizes(sampler: Sampler, sample: Sample) -> Sample:
    sizing = sampler.sizing
    choices = islice(product(range(8 if len(sizing.symbols) < 3 else 3), repeat=len(sizing.symbols)), 1000)
    placed = {}
    for choice in choices:
        offsets = dict(zip(sizing.symbols, choice, strict=True))
        if (integers := sizing.place(offsets)) is not None:
            placed[_bulk(sampler, integers)] = offsets
    for bulk in sorted(placed)[:40]:
        if bulk > _bulk(sampler, sample.point.integers):
            break
        for style in sampling.small, sampling.generic, sampling.small:
            smaller = sampler.sample(placed[bulk], style, attempts=4, resize=False)
            if smaller and smaller.differs:
                return smaller
    return sample


def _with_exact_root(sampler: Sampler, sample: Sample) -> Sample:
    """Solve for other variables, from small integers, until the solution is a fraction."""
    for turn in range(40 if _is_inexact(sample) else 0):
        assert sampler.solver
        sampler.solver.vary(turn % 5)
        with suppress(NoValueError):
            other = sampler.compare(sampler.point(sample.point.integers, {}, sampling.small))
            if other.differs and not _is_inexact(other):
                return other
    return sample


def _is_inexact(sample: Sample) -> bool:
    return any(type(value) is arb for value in sample.point.solved.values())


def _bulk(sampler: Sampler, integers: Mapping[str, int]) -> tuple[int, ...]:
    return sum(integers[name] for name in sampler.sizing.sizes), sum(integers.values()), *integers.values()


def _plainer_values(sampler: Sampler, sample: Sample) -> Iterator[Sample]:
    """Ever plainer counterexamples, by changing one choice at a time."""
    for _ in range(3):
        start = sample
        for key in sorted(sample.point.drawn, reverse=True):
            if key not in sample.point.solved and (plainer := _plainer_choice(sampler, sample, key)):
                yield (sample := plainer)
        if sample is start:
            return


def _plainer_choice(sampler: Sampler, sample: Sample, key: Key) -> Sample | None:
    value = sample.point.drawn[key]
    side = a.sign(value)
    nearby = [fmpq(c.floor() + 1) * side for c in sampler.constants if c < abs(value)]
    rounded = [fmpq((value * 10**digits).round(), 10**digits) for digits in range(3)]
    for candidate in dict.fromkeys([*_PLAIN, *nearby[-3:], *rounded]):
        if candidate == value:
            break
        with suppress(NoValueError):
            other = sampler.compare(replace(sample.point, drawn=sample.point.drawn | {key: candidate}))
            # An equation that has become 0 = 0 would make a poor witness.
            telling = len(other.point.solved) >= len(sample.point.solved)
            if other.differs and telling and _is_inexact(other) <= _is_inexact(sample):
                return other
    return None


def _written(sampler: Sampler, sample: Sample) -> Counterexample:
    families: dict[tuple[str, int], dict[Subscripts, Value]] = {}
    for (family, place), value in islice(sample.point.used.items(), sample.shown):
        families.setdefault(family, {})[place] = value
    mentioned = sampler.mentioned_integers
    values = {name: str(value) for name, value in sample.point.integers.items() if name in mentioned}
    with ctx.workprec(sampler.precision):
        for (name, _), cells in families.items():
            shared = name in values or sum(other == name for other, _ in families) > 1
            values |= _family(name, cells, entry_by_entry=shared)
        digits = next(
            (n for n in (4, 8, 16, 32, 64) if _value(sample.left, n) != _value(sample.right, n)), 128
        )
        return Counterexample(values, _value(sample.left, digits), _value(sample.right, digits))


def _family(name: str, cells: Mapping[Subscripts, Value], entry_by_entry: bool) -> dict[str, str]:
    """As one vector or matrix if the entries fill one."""
    places = sorted(cells)
    last = places[-1]
    filled = len(last) in (1, 2) and len(places) == prod(last) > 1 and min(map(min, places)) == 1
    if filled and not entry_by_entry and all(place[-1] <= last[-1] for place in places):
        rows, columns = (*last, 1)[:2]
        return {name: _grid([_number(cells[place], 6) for place in places], rows, columns, len(last) == 1)}
    return {name + _subscript(place): _number(cells[place], 6) for place in places}


def _subscript(place: Subscripts) -> str:
    text = ("" if all(0 <= k <= 9 for k in place) else ",").join(map(str, place))
    return text.translate(str.maketrans("0123456789-", "₀₁₂₃₄₅₆₇₈₉₋"))


def _value(value: Value, digits: int) -> str:
    rows, columns = a.size(value)
    cells = [_number(cell, digits) for cell in a.entries(value)]
    return cells[0] if len(cells) == 1 else _grid(cells, rows, columns, columns == 1)


def _grid(cells: Sequence[str], rows: int, columns: int, is_vector: bool) -> str:
    if is_vector:
        return f"({', '.join(cells)})"
    lines = (", ".join(cells[row * columns : (row + 1) * columns]) for row in range(rows))
    return "[" + ", ".join(f"[{line}]" for line in lines) + "]"


def _number(value: Value, digits: int) -> str:
    """Exactly where that is short. Rounded digits end in an ellipsis."""
    if type(value) is fmpq and value.height_bits() < 130:
        places = next((n for n in range(40) if 10**n % value.q == 0), 0)
        if places and value.q >= 20:
            whole, rest = divmod(abs(int(value * 10**places)), 10**places)
            return f"{'-' * (value < 0)}{whole}.{rest:0{places}}"
        if value.q == 1 or value.height_bits() < 24:
            return str(value)
    ball = arb(value)
    if not a.is_nonzero(ball):
        return "0"
    mantissa, mark, exponent = ball.mid().str(digits, radius=False).partition("e")
    return (
        mantissa if ball.is_exact() and not mark and arb(mantissa) == ball else f"{mantissa}…{mark}{exponent}"
    )
