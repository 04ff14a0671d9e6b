"""Equations being solved: each must follow from the one before it, or from the system that was posed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from derivations.judging.weighing import Outcome, Scales
from derivations.meaning.definitions import Depth
from derivations.meaning.phrases import Call, Phrase, Ref, Slope, Symbol, mapped, refs, ungrouped
from derivations.meaning.readings import Question, Relation
from derivations.meaning.statements import Position, Statement

_MAX_THREADS = 4


@dataclass
class Thread:
    """One posed equation, and what has been made of it so far."""

    relation: Relation
    statement: Statement
    """The last that added to it."""
    unknown: Ref | None
    before_slip: Relation | None = None
    is_solved: bool = False


@dataclass
class Solving:
    scales: Scales
    threads: list[Thread] = field(default_factory=list)
    """The one last worked on comes last."""
    worked_out: list[Thread] = field(default_factory=list)
    """Derivatives as the author worked them out, each set to zero in case the author does so next."""

    def _phrases(self, relation: Relation) -> list[Phrase]:
        sides = filter(None, (relation.left, relation.right))
        return list(filter(None, map(self.scales.scope.book.usual, sides)))

    def unknown_of(self, slope: Slope, position: Position) -> Ref | None:
        function = ungrouped(slope.body)
        written = (
            [slope.variable] if slope.variable else function.arguments if isinstance(function, Call) else []
        )
        found = refs(*written)
        return replace(found[0], symbol=found[0].symbol.parameter) if found else None

    def live(self, position: Position) -> list[Thread]:
        return [
            thread
            for thread in self.threads
            if not thread.statement.position.is_far(position)
            and position.number - thread.statement.position.number <= _PATIENCE
        ]

    def pose(self, thread: Thread) -> None:
        others = [
            t
            for t in self.live(thread.statement.position)
            if t.unknown is None or t.unknown != thread.unknown
        ]
        self.threads = [*(t for t in others if t.unknown or not t.is_solved), thread][-_MAX_THREADS:]
        if thread.unknown is not None:
            for accents in ((), ("hat",), ("*",)):
                symbol = thread.unknown.symbol
                self.scales.scope.forget(
                    replace(thread.unknown, symbol=symbol._replace(accents=(*symbol.accents, *accents)))
                )

    def note_derivative(self, thread: Thread) -> None:
        others = [t for t in self.worked_out if t.unknown != thread.unknown]
        self.worked_out = [*others, thread][-_MAX_THREADS:]

    def recent_derivatives(self, position: Position) -> list[Thread]:
        return [
            t
            for t in self.worked_out
            if not t.statement.position.is_far(position)
            and position.number - t.statement.position.number <= _PATIENCE
        ]

    def pose_derivatives(self, position: Position) -> None:
        """The prose sets them to zero."""
        posed = {thread.unknown for thread in self.live(position) if not thread.is_solved}
        for thread in self.recent_derivatives(position):
            if thread.unknown not in posed:
                self.pose(thread)
        self.worked_out = [thread for thread in self.worked_out if thread not in self.threads]

    def mentions(self, thread: Thread, symbol: Symbol) -> bool:
        if thread.unknown is not None and thread.unknown.symbol == symbol.parameter:
            return True
        return any(ref.symbol.parameter == symbol.parameter for ref in refs(*self._phrases(thread.relation)))

    def follow(
        self, relation: Relation, position: Position, solved_for: Ref | None, chained: bool
    ) -> tuple[Outcome, Thread]:
        """The outcome from the nearest premises that give it, or else from all; and the thread it belongs to."""
        threads = self.live(position)
        own = self._thread_for(threads, solved_for, chained)
        failure = None
        for thread, premises in self._premises(threads, own, position):
            frozen = [ref for ref in (solved_for, thread.unknown) if ref]
            outcome = self.scales.weigh(
                self.question(relation, position, premises, frozen), deepest=Depth.SOLVED
            )
            if outcome.step:
                return self._resting(outcome, premises), thread
            if (
                thread is own
                and (failure is None or len(premises) > 1)
                and (failure is None or failure.is_refuted or outcome.is_refuted)
            ):
                failure = outcome
        assert failure is not None
        return failure, own

    def _thread_for(self, threads: list[Thread], solved_for: Ref | None, chained: bool) -> Thread:
        if solved_for is None or chained:
            return threads[-1]
        wanted = solved_for.symbol.parameter, solved_for.indices
        return next(
            (t for t in reversed(threads) if t.unknown and (t.unknown.symbol, t.unknown.indices) == wanted),
            threads[-1],
        )

    def _premises(
        self, threads: list[Thread], own: Thread, position: Position
    ) -> Iterator[tuple[Thread, tuple[Relation, ...]]]:
        yield own, (own.relation,)
        others = [thread for thread in reversed(threads) if thread is not own]
        for thread in others:
            if not thread.is_solved:
                yield thread, (thread.relation,)
        # An author who slipped in working out a derivative carries on from the slip.
        for derivative in reversed(self.recent_derivatives(position)):
            for thread in threads:
                if (
                    thread.unknown == derivative.unknown
                    and not thread.is_solved
                    and thread.before_slip is None
                ):
                    yield thread, (derivative.relation,)
        if others:
            yield own, tuple(thread.relation for thread in threads)

    def rest_on_system(self, question: Question) -> Outcome | None:
        """The outcome of a link that is no identity, given what has been posed."""
        premises = tuple(thread.relation for thread in self.live(question.position))
        if not premises:
            return None
        outcome = self.scales.weigh(
            self.question(question.relation, question.position, premises, []), deepest=Depth.SOLVED
        )
        return self._resting(outcome, premises) if outcome.step else None

    def question(
        self, relation: Relation, position: Position, premises: tuple[Relation, ...], frozen: list[Ref]
    ) -> Question:
        """An estimate stands for its parameter, unless some equation has both."""
        groups = [
            {ref.symbol for ref in refs(*map(_without_variables, self._phrases(each)))}
            for each in (relation, *premises)
        ]
        estimates = {
            symbol
            for symbol in set[Symbol]().union(*groups)
            if symbol.is_estimate
            and not any({symbol, symbol.parameter} <= group for group in groups)
            and not any(
                d.depth == Depth.PLAIN and d.head.ref.indices
                for d in self.scales.scope.defined(symbol)
                if any(i.symbols for i in d.head.ref.indices)
            )
        }
        names = {ref.symbol for ref in frozen}
        names |= {symbol for symbol in estimates if symbol.parameter in names}
        return Question(relation, position, premises, frozenset(names), frozenset(estimates))

    @staticmethod
    def _resting(outcome: Outcome, premises: tuple[Relation, ...]) -> Outcome:
        lines = ", ".join(dict.fromkeys(str(premise.line) for premise in premises))
        source = (
            f"the equation on line {lines}"
            if len(premises) == 1
            else f"the equations on line{'s' * (',' in lines)} {lines}"
        )
        message = f"this follows from {source}" if outcome.step.verdict == "proved" else outcome.step.message
        return replace(
            outcome,
            step=replace(outcome.step, message=message, assumptions=(source, *outcome.step.assumptions)),
        )

    def advance(
        self, thread: Thread, relation: Relation, statement: Statement, slipped: bool, solved: Ref | None
    ) -> None:
        thread.before_slip = thread.relation if slipped else None
        thread.relation, thread.statement = relation, statement
        if solved is not None:
            thread.is_solved = True
        self.threads = [*(other for other in self.threads if other is not thread), thread]


_PATIENCE = 25
"""After this many statements without progress, an equation is no longer being solved."""


def _without_variables(phrase: Phrase) -> Phrase:
    return (
        _without_variables(phrase.body) if isinstance(phrase, Slope) else mapped(phrase, _without_variables)
    )
