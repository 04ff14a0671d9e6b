"""Making the facts hold at a point: posed equations are solved, and every condition is verified."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, islice, product
from typing import NamedTuple, TypeAlias

from flint import arb, ctx, fmpq

from derivations.algebra import terms as t
from derivations.algebra.claims import Condition, Equation, Property
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_families, subterms
from derivations.judging import arithmetic as a
from derivations.judging.arithmetic import UNIT, ZERO, Dual, NoValueError, Value
from derivations.judging.evaluating import Budget, Family, Integers, Scope
from derivations.judging.points import Key, Point

P = Property
Solution: TypeAlias = dict[Key, Value]

_OF_NUMBERS: dict[Property, Callable[[Value], bool]] = {
    P.POSITIVE: lambda x: a.sign(x) > 0,
    P.NON_NEGATIVE: lambda x: a.sign(x) >= 0,
    P.NON_ZERO: lambda x: a.sign(x) != 0,
    P.NATURAL: lambda x: type(x) is fmpq and x.q == 1 and x >= 0,
    P.BINARY: lambda x: x in (0, 1),
    P.SIGNS: lambda x: x in (-1, 1),
}
_NEWTON_STEPS = 24
_SLOW_STEPS = 8
_MOST_GROUPS = 10
_DEAR_TRIALS = 2


def residual(fact: Condition | Equation) -> Term | None:
    """What vanishes where the fact holds, if it states an equality."""
    if isinstance(fact, Equation):
        return fact.left - fact.right
    subject = fact.subject
    rows, columns = subject.shape
    ones = t.Filled(t.as_term(1), rows, columns)
    match fact.property:
        case P.SYMMETRIC | P.POSITIVE_DEFINITE:
            return subject - t.Transpose(subject)
        case P.ORTHOGONAL:
            return t.Transpose(subject) * subject - t.Identity(columns)
        case P.IDEMPOTENT:
            return subject * subject - subject
        case P.DIAGONAL:
            return t.call("multiply", subject, ones - t.Identity(rows))
        case P.CENTRED | P.SUMS_TO_ONE:
            return t.Trace(t.Transpose(ones) * subject) - int(fact.property is P.SUMS_TO_ONE)
    return None


def _unmet(*terms: Term) -> NoValueError:
    error = NoValueError("the facts could not be satisfied")
    error.families = frozenset[Family]().union(*map(free_families, terms))
    return error


def verify(condition: Condition, point: Point, scope: Scope, used: Sequence[Key]) -> None:
    """At each value of its indices that concerns an entry in `used`."""
    vanishing = residual(condition)
    for at in _instances(condition, point.integers, used):
        if not _has(condition.property, scope.value(condition.subject, at)) or (
            vanishing and not all(map(a.is_negligible, a.entries(scope.value(vanishing, at))))
        ):
            raise _unmet(condition.subject)


def _has(property_: Property, value: Value) -> bool:
    if property_ in _OF_NUMBERS:
        return all(map(_OF_NUMBERS[property_], a.entries(value)))
    if property_ is P.POSITIVE_DEFINITE:
        spans = [range(1, size + 1) for size in range(1, a.size(value)[0] + 1)]
        corners = (a.assemble(len(s), len(s), [a.entry(value, i, j) for i in s for j in s]) for s in spans)
        return all(a.sign(a.determinant(corner)) > 0 for corner in corners)
    return property_ is not P.INVERTIBLE or a.sign(a.determinant(value)) != 0


def _instances(condition: Condition, integers: Integers, used: Sequence[Key]) -> Iterator[Integers]:
    if not condition.every:
        yield integers
        return
    parts = list(subterms(condition.subject))
    spans = []
    for name in condition.every:
        slots = [
            (part.family, slot, index.constant)
            for part in parts
            if isinstance(part, t.Variable)
            for slot, index in enumerate(part.indices)
            if index.symbols == (name,)
        ]
        limits = [
            length.evaluate(integers)
            for part in parts
            if isinstance(part, t.Entry)
            for index, length in zip((part.row, part.column), part.matrix.shape, strict=True)
            if index.symbol == name and integers.keys() >= set(length.symbols)
        ]
        values = {place[slot] - shift for family, slot, shift in slots for f, place in used if f == family}
        last = min(limits, default=max(integers.values(), default=1))
        spans.append(sorted(values) if slots and not limits else list(range(1, last + 1)))
    for choice in product(*spans):
        yield integers | dict(zip(condition.every, choice, strict=True))


class _Trial(NamedTuple):
    """Which families to move, and how: one step of Newton's method solves a linear system exactly."""

    families: tuple[Family, ...]
    steps: int


class _Outcome(NamedTuple):
    solution: Solution | None
    trials: tuple[_Trial, ...]
    work: int


@lru_cache(maxsize=256)
def _memory(*situation: Hashable) -> list[_Outcome]:
    return []


class Solver:
    """Moves some entries of a point until the residuals vanish."""

    def __init__(self, residuals: Sequence[Term], movable: Sequence[Family], budget: Budget) -> None:
        self.residuals, self.budget = tuple(residuals), budget
        groups = [group for count in (1, 2) for group in combinations(movable, count)]
        groups = [*islice(groups, _MOST_GROUPS), *([tuple(movable)] if len(movable) > 2 else [])]
        self.trials = [_Trial(group, steps) for steps in (1, _NEWTON_STEPS) for group in groups]

    def vary(self, turn: int) -> None:
        """Solve for other families first, which may reach another branch of the solutions."""
        if self.trials:
            self.trials.insert(0, self.trials.pop(turn % len(self.trials)))

    def keep_exact(self) -> None:
        """From now on, solve only what is linear."""
        self.trials = [trial for trial in self.trials if trial.steps == 1]

    def solve(self, point: Point) -> Solution:
        probe = point.afresh({})
        values = self._values(probe)
        if all(map(a.is_negligible, values)):
            return {}
        # The candidates for a fix share their posed equations, and so their points and solutions.
        situation = self.residuals, point.domains.conditions, tuple(self.trials), ctx.prec
        memory = _memory(situation, frozenset(point.integers.items()), frozenset(probe.used.items()))
        if memory:
            self.budget.spend(memory[0].work)
        else:
            memory.append(self._attempt(probe, values))
        solution, self.trials = memory[0].solution, list(memory[0].trials)
        if solution is None:
            raise _unmet(*self.residuals)
        return solution

    def _attempt(self, point: Point, values: list[Value]) -> _Outcome:
        """A trial that works comes first next time. Few dear ones are made; those that fail come last."""
        keys = sorted({point.key(*key) for key in point.used} & point.drawn.keys(), reverse=True)
        before, solution, trials = self.budget.left, None, self.trials[:]
        skipped = [trial for trial in trials if trial.steps > 1][_DEAR_TRIALS:]
        for trial in (trial for trial in self.trials if trial not in skipped):
            with suppress(NoValueError, ZeroDivisionError):
                solution = self._newton(
                    point, [k for k in keys if k[0] in trial.families], values, trial.steps
                )
            if solution or trial.steps > 1:
                trials.remove(trial)
                trials.insert(0 if solution else len(trials), trial)
            if solution:
                break
        return _Outcome(solution, tuple(trials), before - self.budget.left)

    def _values(self, point: Point) -> list[Value]:
        scope = point.scope(self.budget)
        return [cell for term in self.residuals for cell in a.entries(scope.value(term, point.integers))]

    def _slopes(self, point: Point, guess: Solution, key: Key) -> list[Value]:
        moved = point.afresh(guess | {key: Dual(0, guess.get(key, point.drawn[key]), UNIT)})
        return [a.parts(value, 0)[1] for value in self._values(moved)]

    def _newton(self, point: Point, keys: Sequence[Key], values: list[Value], steps: int) -> Solution:
        rows, columns = _pivots(((key, self._slopes(point, {}, key)) for key in keys), len(values))
        guess: Solution = {key: point.drawn[key] for key in columns}
        if not rows:
            raise NoValueError("the equations do not depend on these entries")
        if steps == 1:
            guess = self._stepped(guess, _correction(list(columns.values()), values, rows), UNIT)
            if all(type(value) is fmpq for value in guess.values()) and self._solves(point, guess):
                return guess
            raise NoValueError("the equations are not linear in these entries")
        slow, last = 0, arb(0)
        for _ in range(steps):
            correction = _correction([self._slopes(point, guess, key) for key in guess], values, rows)
            guess, values = self._descend(point, guess, correction, values, rows)
            stride = sum(map(abs, correction), arb(0))
            if stride < _tolerance(3):
                return self._certified(point, guess, rows)
            # Steps that do not shrink fast lead to infinity, or to a double root, which has no certificate.
            slow, last = slow + (3 * stride > last), stride
            if slow > _SLOW_STEPS:
                break
        raise NoValueError("Newton's method did not settle")

    @staticmethod
    def _stepped(guess: Solution, correction: Sequence[Value], length: fmpq) -> Solution:
        return {key: x - length * step for (key, x), step in zip(guess.items(), correction, strict=True)}

    def _descend(
        self, point: Point, guess: Solution, correction: Sequence[Value], values: list[Value], rows: list[int]
    ) -> tuple[Solution, list[Value]]:
        """The longest of some ever shorter steps that stays in the domain and comes no further from zero."""
        distance = sum(abs(values[row]) for row in rows)
        for halvings in range(8):
            moved = self._stepped(guess, correction, a.HALF**halvings)
            moved = {key: arb(value).mid() for key, value in moved.items()}
            try:
                values = self._values(point.afresh(moved))
            except NoValueError:
                continue
            if not sum(abs(values[row]) for row in rows) > distance:
                return moved, values
        raise NoValueError("Newton's method is stuck")

    def _solves(self, point: Point, guess: Solution) -> bool:
        return all(map(a.is_negligible, self._values(point.afresh(guess))))

    def _certified(self, point: Point, guess: Solution, rows: list[int]) -> Solution:
        """Balls that contain a root, by Krawczyk's test; or the root itself if it is a plain fraction."""
        box = {key: x + arb(0, 1) * (1 + abs(x)) * _tolerance(2) for key, x in guess.items()}
        slopes = _square([self._slopes(point, box, key) for key in box], rows)
        inverse = a.assemble(len(rows), len(rows), [arb(x).mid() for x in a.entries(a.inverse(slopes))])
        values = self._values(point.afresh(guess))
        step = a.multiply(inverse, _column([values[row] for row in rows]))
        spread = a.diagonal([UNIT] * len(rows)) - a.multiply(inverse, slopes)
        centre = _column(list(guess.values()))
        image = centre - step + a.multiply(spread, _column(list(box.values())) - centre)
        root = dict(zip(box, map(arb, a.entries(image)), strict=True))
        if not all(box[key].contains_interior(ball) for key, ball in root.items()):
            raise NoValueError("the root could not be certified")
        # Equations outside `rows` repeat the others, so they have only to vanish on these balls too.
        for solution in {key: _plainest(ball) for key, ball in root.items()}, root:
            if self._solves(point, solution):
                return solution
        raise NoValueError("the equations contradict one another")


def _tolerance(divisor: int) -> arb:
    return arb(2) ** -(ctx.prec // divisor)


def _plainest(ball: arb) -> Value:
    if not arb(2) ** -200 < abs(ball) < arb(2) ** 200:
        return ZERO if ball.contains(0) else ball
    fraction = a.nearest_fraction(ball)
    return fraction if ball.overlaps(arb(fraction)) else ball


def _pivots(
    columns: Iterator[tuple[Key, list[Value]]], count: int
) -> tuple[list[int], dict[Key, list[Value]]]:
    """Rows and columns of a Jacobian that make a largest invertible matrix, by Gaussian elimination."""
    reduced: dict[int, list[Value]] = {}
    kept = {}
    for key, column in columns:
        rest = column
        for row, earlier in reduced.items():
            factor = rest[row] / earlier[row]
            rest = [
                ZERO if i == row else x - factor * y
                for i, (x, y) in enumerate(zip(rest, earlier, strict=True))
            ]
        pivot = next((row for row, x in enumerate(rest) if a.is_nonzero(x)), None)
        if pivot is not None:
            reduced[pivot], kept[key] = rest, column
        if len(kept) == count:
            break
    return list(reduced), kept


def _column(cells: Sequence[Value]) -> Value:
    return a.assemble(len(cells), 1, cells)


def _square(columns: Sequence[Sequence[Value]], rows: Sequence[int]) -> Value:
    return a.assemble(len(rows), len(rows), [column[row] for row in rows for column in columns])


def _correction(
    columns: Sequence[Sequence[Value]], values: Sequence[Value], rows: Sequence[int]
) -> list[Value]:
    return a.entries(a.multiply(a.inverse(_square(columns, rows)), _column([values[row] for row in rows])))
