"""The smallest counterexample that can be found, written so that a reader can verify it by hand."""

from __future__ import annotations

from collections import Counter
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

_WORK = 25_000  # for each stage
_PLAIN = {fmpq(text): rank for rank, text in enumerate(["0", "1", "-1", "2", "-2", "3", "1/2", "4", "1/4"])}


def counterexample(sampler: Sampler, sample: Sample) -> Counterexample:
    budget = sampler.budget
    for stage in _exact, _smaller_sizes, _plainer_values:
        budget.left, budget.floor = _WORK, 0
        with suppress(OverBudgetError):
            for better in stage(sampler, sample):
                sample = better
    return _written(sampler, sample)


def _exact(sampler: Sampler, sample: Sample) -> Iterator[Sample]:
    """Fractions that satisfy the posed equations: found by solving for what is linear, or by luck."""
    if not (solver := sampler.solver):
        return
    trials, sizing = solver.trials, sampler.sizing
    solver.keep_exact()
    with suppress(OverBudgetError):
        for turn in range(100):
            integers = sizing.place(dict.fromkeys(sizing.symbols, turn % 3)) or sample.point.integers
            with suppress(NoValueError):
                other = sampler.compare(sampler.point(integers, {}, sampling.small))
                if other.differs and (other.point.solved or turn > 20):
                    yield other
                    return
    if any(type(value) is arb for value in sample.point.solved.values()):
        solver.trials = trials


def _smaller_sizes(sampler: Sampler, sample: Sample) -> Iterator[Sample]:
    sizing = sampler.sizing
    placed = {}
    for choice in islice(
        product(range(8 if len(sizing.symbols) < 3 else 3), repeat=len(sizing.symbols)), 1000
    ):
        offsets = dict(zip(sizing.symbols, choice, strict=True))
        if (integers := sizing.place(offsets)) is not None:
            placed[_bulk(sampler, integers)] = offsets
    for bulk in sorted(placed)[:40]:
        if bulk > _bulk(sampler, sample.point.integers):
            return
        for style in sampling.small, sampling.generic, sampling.small:
            smaller = sampler.sample(placed[bulk], style, attempts=4, resize=False)
            if smaller and smaller.differs:
                yield smaller
                return


def _bulk(sampler: Sampler, integers: Mapping[str, int]) -> tuple[int, ...]:
    return sum(integers[name] for name in sampler.sizing.sizes), sum(integers.values()), *integers.values()


def _plainer_values(sampler: Sampler, sample: Sample) -> Iterator[Sample]:
    """Ever plainer counterexamples, by changing one choice at a time."""
    for _ in range(3):
        start = sample
        for key in sorted(sample.point.drawn, reverse=True):
            for other in _changed(sampler, sample, key):
                # An equation that has become 0 = 0 would make a poor witness.
                telling = len(other.point.solved) >= len(sample.point.solved)
                if telling and _awkwardness(other) < _awkwardness(sample):
                    yield (sample := other)
                    if not sample.point.solved:
                        break
        if sample is start:
            return


def _changed(sampler: Sampler, sample: Sample, key: Key) -> Iterator[Sample]:
    """The counterexamples in which that choice is a plain number, the plainest first."""
    if key in sample.point.solved:
        return
    value = sample.point.drawn[key]
    nearby = [fmpq(c.floor() + 1) * a.sign(value) for c in sampler.constants if c < abs(value)]
    rounded = [fmpq((value * 10**digits).round(), 10**digits) for digits in range(3)]
    # What was solved for starts beside its solution, so that it is solved for again.
    starts = {other: x + fmpq(1, 541) for other, x in sample.point.solved.items() if type(x) is fmpq}
    for candidate in dict.fromkeys([*_PLAIN, *nearby[-3:], *rounded]):
        if candidate == value and not sample.point.solved:
            return
        with suppress(NoValueError):
            other = sampler.compare(
                replace(sample.point, drawn=sample.point.drawn | starts | {key: candidate})
            )
            if other.differs:
                yield other


def _awkwardness(sample: Sample) -> int:
    values = {**sample.point.drawn, **sample.point.solved}.values()
    return sum(_PLAIN.get(x, len(_PLAIN) + x.height_bits()) if type(x) is fmpq else 1000 for x in values)


def _written(sampler: Sampler, sample: Sample) -> Counterexample:
    families: dict[tuple[str, int], dict[Subscripts, Value]] = {}
    for (family, place), value in islice(sample.point.used.items(), sample.shown):
        families.setdefault(family, {})[place] = value
    mentioned = sampler.mentioned_integers
    values = {name: str(value) for name, value in sample.point.integers.items() if name in mentioned}
    uses = Counter(name for name, _ in families)
    with ctx.workprec(sampler.precision):
        for (name, _), cells in families.items():
            shared = name in values or uses[name] > 1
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
