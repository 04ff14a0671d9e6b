"""Walk through a document and give every relation its role and its verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivations.algebra.claims import Property
from derivations.judging import blaming
from derivations.judging.figures import Figures
from derivations.judging.solving import Solving, Thread
from derivations.judging.weighing import Outcome, Scales, unchecked
from derivations.meaning import prose, roles
from derivations.meaning.context import Doubt, Weight
from derivations.meaning.definitions import Definition, Depth, Head, head_of
from derivations.meaning.phrases import Figure, Phrase, Ref, is_zero, refs, walk
from derivations.meaning.readings import Question, Relation, variables_of
from derivations.meaning.scope import Hypothesis, Scope
from derivations.meaning.statements import Position, Side, Statement
from derivations.results import FLAGGED, Kind, Step, Verdict

_EQUALS = ("=", "≡", ":=", "=:", "≈")
_LOOKAHEAD = 12
_SUBSTANTIAL = 4
"""A right side with fewer symbols than this may well be the next example, not a rewriting of the last."""


def given(kind: Kind, message: str) -> Step:
    return Step(Verdict.GIVEN, kind, message)


class Walk:
    def __init__(self, statements: Sequence[Statement], macros_missing: bool = False) -> None:
        self.statements = statements
        self.macros_missing = macros_missing
        self.scope = Scope(statements)
        self.phrase = self.scope.book.usual
        self.figures = Figures()
        self.scales = Scales(self.scope, self.figures)
        self.solving = Solving(self.scales)
        self.thread: Thread | None = None
        """The equation that the statement at hand has posed or advanced."""
        self.definition: Definition | None = None
        """The definition that the statement at hand has made or restated."""
        for statement in statements:
            self._prepare(statement)

    def _prepare(self, statement: Statement) -> None:
        for symbol, hypothesis in roles.described(self.scope, statement):
            self.scope.describe(symbol, hypothesis)
        if not statement.signs or statement.continues or statement.signs[0].text not in ("=", ":=", "≡"):
            return
        head, right = head_of(self.phrase(statement.sides[0])), self.phrase(statement.sides[1])
        introduces = (
            statement.signs[0].text != "=" or prose.explains_previous(statement) or prose.defines(statement)
        )
        if head and right and introduces and not statement.is_implied and not roles.is_update(head, right):
            if not roles.names_entries(self.scope, statement) and not prose.is_passing(statement):
                self.scope.expect(self._definition(statement, head, statement.sides[1]))

    def steps(self) -> Iterator[tuple[Statement, list[Step]]]:
        """Each statement with a step for each of its signs. A result announced ahead of its proof comes after it."""
        announced: list[Statement] = []
        in_theorem, slipped = False, False
        for statement in self.statements:
            turn = prose.announces(statement.formula.before) if statement.opens_formula else None
            if announced and (turn or statement.position.part != announced[0].position.part):
                yield from self._judge_announced(announced, statement.position.number - 1, slipped)
                announced, slipped = [], False
            if turn is not None or (statement.opens_formula and statement.formula.heading):
                in_theorem = bool(turn)
            if in_theorem and self._awaits_proof(statement):
                announced.append(statement)
            else:
                steps = self._statement(statement)
                slipped |= bool(announced) and any(step.verdict in FLAGGED for step in steps)
                yield statement, steps
        yield from self._judge_announced(announced, len(self.statements) - 1, slipped)

    def last_claim(self) -> Step:
        """The verdict on the last statement, taken as a claim about independent symbols."""
        *premises, claim = self.statements
        for statement in premises:
            self._statement(statement)
        return blaming.verdict(self.scales, self._weigh(claim, 0), free=None)

    def _awaits_proof(self, statement: Statement) -> bool:
        if not statement.signs or statement.signs[0].text != "=" or statement.continues or statement.comment:
            return False
        left, right = map(self.phrase, statement.sides[:2])
        if left is None or right is None or prose.supposes(statement) or prose.explains_previous(statement):
            return False
        if (head := head_of(left)) is None:
            return roles.listed_condition(left, right) is None or statement.formula.display
        later = self.statements[statement.position.number + 1 :][:200]
        restated = any(
            other.signs
            and not other.continues
            and other.position.part == statement.position.part
            and self.phrase(other.sides[0]) == left
            for other in later
        )
        return (
            restated and not roles.is_model(self.scope, statement, right) and not roles.is_update(head, right)
        )

    def _judge_announced(
        self, announced: list[Statement], end: int, slipped: bool
    ) -> Iterator[tuple[Statement, list[Step]]]:
        weight = Weight.GRAVE if slipped else Weight.SLIGHT
        doubt = Doubt(weight, "the derivation below may rest on more than its formulas say")
        for statement in announced:
            position = self.statements[end].position
            outcome = self._weigh(statement, 0, position)
            first = self._claimed(statement, 0, outcome, [doubt])
            yield statement, self._chain(statement, [first])

    def _statement(self, statement: Statement) -> list[Step]:
        if not statement.continues:
            self.thread = self.definition = None
        steps = self._chain(statement, [])
        self._remember(statement, steps)
        return steps

    def _chain(self, statement: Statement, steps: list[Step]) -> list[Step]:
        for link in range(len(steps), len(statement.signs)):
            try:
                steps.append(self._link(statement, link, steps))
            except RecursionError:
                steps.append(unchecked(Kind.OVER_BUDGET, "this step is nested too deeply"))
        return steps

    def _link(self, statement: Statement, link: int, earlier: list[Step]) -> Step:
        sign = statement.signs[link].text
        if sign not in _EQUALS:
            return self._other_sign(statement, link)
        if sign == "=:" and (head := head_of(self.phrase(statement.sides[link + 1]))):
            return self._define(statement, head, statement.sides[link])
        if link == 0 and not statement.continues:
            return self._opening(statement)
        return self._later(statement, link, earlier)

    def _other_sign(self, statement: Statement, link: int) -> Step:
        sign = statement.signs[link].text
        if sign == "←":
            if head := head_of(self.phrase(statement.sides[0])):
                self.scope.forget(head.ref)
            return given(Kind.UPDATE, "an update")
        derived = statement.is_implied or (prose.concludes(statement) and not prose.supposes(statement))
        if sign in roles.COMPARISONS:
            alone = all(other.text in roles.COMPARISONS for other in statement.signs)
            stated = prose.supposes(statement) or prose.explains_previous(statement)
            simple = not derived and roles.is_simple_bound(self.scope, statement)
            numbers = all(roles.is_number(self.phrase(side)) for side in statement.sides)
            if not statement.comment and (numbers or not (alone and (stated or simple))):
                return unchecked(Kind.UNSUPPORTED, "an inequality is not checked")
        elif sign == "∝":
            return unchecked(Kind.UNSUPPORTED, "a proportionality is not checked")
        elif sign in ("∼", "→") and (derived or link):
            return unchecked(Kind.UNSUPPORTED, "a distribution or a limit is not checked")
        if sign in roles.COMPARISONS or sign == "∈":
            for hypothesis in roles.hypotheses(self.scope, statement, link, self._until(statement)):
                self.scope.suppose(hypothesis)
        return given(Kind.HYPOTHESIS, "a hypothesis")

    def _until(self, statement: Statement, passing: bool = False) -> int | None:
        """A passing case lasts to the end of the next displayed formula."""
        indices = all(
            self.scope.book.vocabulary.is_index(side.node, statement.position) for side in statement.sides
        )
        if statement.comment or not (passing or indices or prose.is_passing(statement)):
            return None
        ahead = self.statements[statement.position.number :][: 4 * _LOOKAHEAD]
        display = next(
            (other.formula for other in ahead[:_LOOKAHEAD] if other.formula.display), statement.formula
        )
        return max((other.position.number for other in ahead if other.formula is display)) + (
            0 if display.display else 2
        )

    def _opening(self, statement: Statement) -> Step:
        """The first link of a chain, which may be anything."""
        left, right = map(self.phrase, statement.sides[:2])
        head = head_of(left)
        if roles.names_entries(self.scope, statement):
            return given(Kind.DEFINITION, "names the entries or the range of a symbol")
        if (
            all(
                self.scope.book.vocabulary.is_index(side.node, statement.position)
                for side in statement.sides[:2]
            )
            and left
            and right
        ):
            return self._suppose(statement, None, left, right)
        if head is not None and (statement.signs[0].text == ":=" or statement.comment):
            return (
                self._update(head)
                if right and roles.is_update(head, right)
                else self._define(statement, head, statement.sides[1])
            )
        if left is None or right is None:
            if head is not None and (
                not self._is_defined(head, statement.position) or prose.defines(statement)
            ):
                if not statement.is_implied and statement.signs[0].text != "≈":
                    return self._define(statement, head, statement.sides[1])
            return self._weigh(statement, 0).step
        if statement.comment or statement.signs[0].text == ":=":
            return self._hypothesis(statement, left, right) or self._suppose(statement, None, left, right)
        if statement.signs[0].text == "≈" and not (head and roles.is_number(right)):
            return self._claimed(statement, 0, self._weigh(statement, 0))
        if (step := self._zeroed_derivative(statement, 0)) is not None:
            return step
        if (step := self._hypothesis(statement, left, right)) is not None:
            return step
        if head and roles.is_update(head, right):
            if prose.updates(statement) or (
                roles.is_step_from_itself(head, right) and not statement.is_implied
            ):
                return self._recurrence(statement, head)
            head = None
        if (step := self._derived(statement, head, left, right)) is not None:
            return step
        return self._named(statement, head, right) if head else self._equation(statement, left, right)

    def _update(self, head: Head) -> Step:
        self.scope.forget(head.ref)
        return given(Kind.UPDATE, "an update")

    def _recurrence(self, statement: Statement, head: Head) -> Step:
        """With a formula for every `s_n`, what is said of `s_{n+1}` is a claim."""
        shifted = head.ref not in refs(*filter(None, [self.phrase(statement.sides[1])]))
        if shifted and self._is_defined(head, statement.position) and not prose.updates(statement):
            doubt = Doubt(Weight.SLIGHT, f"it may be a new rule for {head.ref.symbol}")
            return self._claimed(statement, 0, self._weigh(statement, 0), [doubt])
        return self._update(head)

    def _hypothesis(self, statement: Statement, left: Phrase, right: Phrase) -> Step | None:
        found = roles.listed_condition(left, right)
        if found is None or statement.is_implied or self._is_defined(Head(found[1]), statement.position):
            return None
        if len(statement.signs) > 1 or (prose.concludes(statement) and statement.formula.display):
            return None
        return self._suppose(statement, found[0], found[1], None)

    def _suppose(
        self, statement: Statement, kind: Property | None, left: Phrase, right: Phrase | None
    ) -> Step:
        self.scope.suppose(Hypothesis(kind, left, right, statement.position, self._until(statement)))
        return given(Kind.HYPOTHESIS, "a hypothesis")

    def _zeroed_derivative(self, statement: Statement, link: int) -> Step | None:
        """A derivative set to zero, perhaps after it was worked out."""
        phrases = [self.phrase(side) for side in statement.sides[: link + 2]]
        if is_zero(phrases[0]) and link == 0:
            other, slope = statement.sides[1], roles.derivative_in(phrases[1])
        elif is_zero(phrases[-1]):
            other, slope = statement.sides[link], next(filter(None, map(roles.derivative_in, phrases)), None)
        else:
            other, slope = None, None
        marked = "!" in statement.signs[link].mark
        if slope is None and not marked:
            return None
        if not marked and (outcome := self._weigh(statement, link)).step:
            return outcome.step
        unknown = self.solving.unknown_of(slope, statement.position) if slope else None
        relation = Relation(other, None) if other else Relation(*statement.sides[link : link + 2])
        return self._pose(statement, relation, unknown)

    def _pose(self, statement: Statement, relation: Relation, unknown: Ref | None) -> Step:
        self.thread = Thread(relation, statement, unknown)
        self.solving.pose(self.thread)
        return given(Kind.POSED, "an equation to solve")

    def _derived(self, statement: Statement, head: Head | None, left: Phrase, right: Phrase) -> Step | None:
        """An equation that is presented as following from those posed."""
        position, relation = statement.position, Relation(*statement.sides[:2])
        if roles.has_derivative(left, right) and not statement.is_implied:
            return None
        announced = statement.opens_formula and prose.sets_to_zero(statement)
        if announced:
            self.solving.pose_derivatives(position)
        previous = next(
            (s for s in reversed(self.statements[max(position.number - 3, 0) : position.number]) if s.signs),
            None,
        )
        threads = self.solving.live(position)
        chained = bool(threads) and threads[-1].statement is previous
        if (
            statement.is_implied
            and previous
            and not chained
            and all(sign.text in _EQUALS for sign in previous.signs)
        ):
            if self.phrase(previous.sides[0]) and self.phrase(previous.sides[-1]):
                named = head_of(self.phrase(previous.sides[0]))
                self.solving.threads.append(
                    Thread(Relation(previous.sides[0], previous.sides[-1]), previous, None)
                )
                threads, chained = self.solving.live(position), True
                if named and head and not self.solving.mentions(threads[-1], head.ref.symbol):
                    self.solving.threads.pop()
                    return None
        solved = head.ref if head and head.parameters is None else None
        if not threads or (
            head and not (solved and any(self.solving.mentions(t, solved.symbol) for t in threads))
        ):
            return None
        in_rows = chained and (
            statement.is_implied or (statement.chain.lead == "row" and statement.formula.display)
        )
        open_threads = [thread for thread in threads if not thread.is_solved]
        solves = (
            solved is not None
            and not self._is_defined(Head(solved), position)
            and not prose.defines(statement)
        )
        solves = solves and any(
            t.unknown is None or solved and t.unknown.symbol == solved.symbol.parameter for t in open_threads
        )
        if not (
            in_rows
            or solves
            or (open_threads and statement.formula.display and (announced or len(statement.signs) == 1))
        ):
            return None
        if (
            solved is None
            and (identity := self.scales.weigh(Question(relation, position), deepest=Depth.PLAIN)).step
        ):
            return identity.step
        outcome, thread = self.solving.follow(relation, position, solved, in_rows)
        concluded = statement.is_implied or prose.concludes(statement) or announced
        if not outcome.step:
            if (
                in_rows
                and not concluded
                and thread.statement.formula is statement.formula
                and self._is_system_row(statement)
            ):
                return self._pose(statement, relation, None)
            if not (
                in_rows or solves or announced or (concluded and self._only_mentions(threads, left, right))
            ):
                return None
        doubts = (
            [] if in_rows else [Doubt(Weight.SLIGHT, "it may rest on more than the equations posed above")]
        )
        step = self._claimed(statement, 0, outcome, doubts if not (solves and concluded) else [], rest=False)
        step = self._undoing(step, thread, relation, position, solved)
        self.solving.advance(thread, relation, statement, step.verdict in FLAGGED, solved)
        self.thread = thread
        if head and solved:
            self.definition = Definition(head, [statement.sides[1]], Depth.SOLVED, position)
            self.scope.define(self.definition)
        return step

    def _only_mentions(self, threads: list[Thread], *phrases: Phrase) -> bool:
        return all(
            any(self.solving.mentions(thread, ref.symbol) for thread in threads) for ref in refs(*phrases)
        )

    def _is_system_row(self, statement: Statement) -> bool:
        """Rows that end in no solved form may be equations posed together."""
        last = self.statements[
            statement.position.number
            + len(statement.formula.chains)
            - 1
            - statement.formula.chains.index(statement.chain)
        ]
        first = self.solving.threads[-1]
        return (
            first.unknown is None
            and head_of(self.phrase(last.sides[0])) is None
            and not first.statement.is_implied
        )

    def _undoing(
        self, step: Step, thread: Thread, relation: Relation, position: Position, solved: Ref | None
    ) -> Step:
        if step.verdict is not Verdict.WRONG or thread.before_slip is None:
            return step
        question = self.solving.question(
            relation, position, (thread.before_slip,), list(filter(None, (solved, thread.unknown)))
        )
        return (
            replace(step, message=f"{step.message}; it undoes the slip before it")
            if self.scales.weigh(question).step
            else step
        )

    def _is_defined(self, head: Head, position: Position) -> bool:
        return self._defining(head, position) is not None

    def _defining(self, head: Head, position: Position) -> Definition | None:
        """The formula that the name on the left already has."""
        own = head.ref
        for definition in self.scope.defined(own.symbol):
            other = definition.head
            if definition.depth == Depth.VALUE or (
                other.match(own.indices) is None and len(other.ref.indices) == len(own.indices)
            ):
                continue
            if other.ref.view == own.view and other.ref.raised == own.raised:
                if (
                    head.parameters is None
                    or other.parameters is None
                    or other.accepts(self.scope.call_of(head))
                ):
                    return None if head.parameters is None and other.is_density else definition
            elif len(other.ref.indices) != len(own.indices) and self.scope.is_part_of(
                own, other.ref, position
            ):
                return definition
        return None

    def _definition(self, statement: Statement, head: Head, side: Side) -> Definition:
        phrase = self.phrase(side)
        model = roles.is_model(self.scope, statement, phrase)
        constant = head.parameters is None and roles.is_number(phrase) and not statement.comment
        return Definition(
            head,
            [side],
            Depth.VALUE if constant else Depth.SOLVED if model else Depth.PLAIN,
            statement.position,
            model,
        )

    def _define(self, statement: Statement, head: Head, side: Side) -> Step:
        old = self._defining(head, statement.position)
        self.definition = self._definition(statement, head, side)
        self.scope.define(self.definition)
        if self.definition.depth == Depth.VALUE:
            return given(Kind.HYPOTHESIS, f"gives {head} a value")
        return given(Kind.DEFINITION, f"defines {head}{' anew' if old else ''}")

    def _named(self, statement: Statement, head: Head, right: Phrase) -> Step:
        """A name on the left: a definition if it is fresh, else a claim or a new definition."""
        position = statement.position
        old = self._defining(head, position)
        symbol = head.ref.symbol
        is_mean = (
            symbol.accents[-1:] == ("bar",) and not roles.is_number(right) and not prose.may_define(statement)
        )
        if old is None and is_mean and all(ref.symbol.letter != symbol.letter for ref in refs(right)):
            if (outcome := self._weigh(statement, 0)).step:
                return outcome.step
            if (step := self._claimed(statement, 0, outcome, [Doubt(Weight.SLIGHT, "")])).verdict in FLAGGED:
                return step
        if old is None:
            step = self._define(statement, head, statement.sides[1])
            if (
                self.definition
                and self.definition.depth == Depth.PLAIN
                and self._is_found_result(statement, head)
            ):
                self.definition.depth = Depth.SOLVED
                return unchecked(
                    Kind.UNDEFINED,
                    f"no equation is posed that this formula for {head} would follow from",
                    "write the equation that it solves",
                )
            return step
        outcome = self._weigh(statement, 0)
        if outcome.step:
            self.definition = (
                old
                if old.head.ref == head.ref
                and old.head.parameters == head.parameters
                or head.parameters is None
                and old.head.ref == head.ref
                else None
            )
            if self.definition:
                self._restate(old, statement.sides[1], outcome.step, position)
            return outcome.step
        near = old.position.is_near(position)
        if (
            prose.defines(statement)
            or (roles.is_number(right) and prose.may_define(statement))
            or self._is_other_thing(outcome, near)
        ):
            return self._define(statement, head, statement.sides[1])
        step = self._claimed(statement, 0, outcome, self._may_redefine(statement, head, right, near))
        if roles.is_number(right):
            self.scope.define(self._definition(statement, head, statement.sides[1]))
        elif old.head == head or (head.parameters is None and old.head.ref == head.ref):
            self.definition = old
            self._restate(old, statement.sides[1], step, position)
        elif step.verdict is Verdict.UNCHECKED and head.parameters is None or not near:
            self._define(statement, head, statement.sides[1])
        return step

    def _is_found_result(self, statement: Statement, head: Head) -> bool:
        concluded = statement.is_implied or prose.concludes(statement)
        unknowns = {
            thread.unknown.symbol
            for thread in self.solving.recent_derivatives(statement.position)
            if thread.unknown
        }
        return concluded and head.ref.symbol.parameter in unknowns

    def _is_other_thing(self, outcome: Outcome, near: bool) -> bool:
        """Whether the old and the new formula for a name are about different symbols."""
        if outcome.reading is None:
            return not near
        equation = outcome.reading.claim.equation
        old, new = outcome.reading.undefined(equation.left), outcome.reading.undefined(equation.right)
        return bool(new - old) and not near

    def _may_redefine(self, statement: Statement, head: Head, right: Phrase, near: bool) -> list[Doubt]:
        reason, advice = f"it may give {head} a new meaning", "write `:=`, or say that it is a definition"
        if prose.may_define(statement):
            return [Doubt(Weight.GRAVE, reason, advice)]
        if roles.is_number(right):
            return (
                []
                if len(statement.signs) > 1 or prose.concludes(statement)
                else [Doubt(Weight.GRAVE, reason, advice)]
            )
        if prose.concludes(statement) or len(statement.signs) > 1 or statement.is_implied:
            return [] if near and prose.concludes(statement) else [Doubt(Weight.SLIGHT, reason, advice)]
        substantial = near and statement.formula.display and len(refs(right)) >= _SUBSTANTIAL
        return [Doubt(Weight.SLIGHT if substantial else Weight.GRAVE, reason, advice)]

    def _restate(self, definition: Definition, side: Side, step: Step, position: Position) -> None:
        """Keep the form to trust first, and the one that the author may carry on from second."""
        phrase = self.phrase(side)
        if phrase is None or any(ref.view == definition.head.ref.view for ref in refs(phrase)):
            return
        if roles.is_number(phrase) and definition.head.parameters is None:
            self.scope.define(Definition(definition.head, [side], Depth.VALUE, position))
            return
        first = definition.forms[0]
        replaces = step.verdict is Verdict.UNCHECKED or self.phrase(first) is None
        definition.forms = [side, first] if replaces else [first, side]
        definition.position = position

    def _equation(self, statement: Statement, left: Phrase, right: Phrase) -> Step:
        """Two expressions: an identity, an equation to solve, or a hypothesis."""
        outcome = self._weigh(statement, 0)
        if outcome.step:
            return outcome.step
        relation = Relation(*statement.sides[:2])
        following = self.statements[statement.position.number + 1 :][:_LOOKAHEAD]
        is_claim = roles.has_derivative(left, right) or (roles.is_number(left) and roles.is_number(right))
        if len(statement.signs) == 1 and not is_claim and not statement.is_implied:
            if roles.is_solved_next(self.scope, statement, following) or prose.poses(statement):
                step = self._pose(statement, relation, None)
                return step if statement.formula.display else self._suppose(statement, None, left, right)
            if prose.supposes(statement):
                return self._suppose(statement, None, left, right)
        if (step := self._named_at_end(statement, 0)) is not None:
            return step
        return self._claimed(
            statement, 0, outcome, [] if is_claim else self._may_be_posed(statement, outcome)
        )

    def _may_be_posed(self, statement: Statement, outcome: Outcome) -> list[Doubt]:
        doubt = Doubt(
            Weight.SLIGHT,
            "it may be an equation that holds only here",
            "say so, as in `derivations: assume ...`",
        )
        if outcome.reading is None:
            return []
        equation = outcome.reading.claim.equation
        left, right = outcome.reading.undefined(equation.left), outcome.reading.undefined(equation.right)
        if len(statement.signs) > 1 or (left == right and statement.formula.display):
            return []
        return [doubt if right else doubt._replace(weight=Weight.GRAVE)]

    def _named_at_end(self, statement: Statement, link: int) -> Step | None:
        """`... = S`, where S has not been seen before."""
        head = head_of(self.phrase(statement.sides[link + 1]))
        if head is None or link + 1 < len(statement.signs) or head.parameters is not None or head.ref.indices:
            return None
        if (
            self.scope.survey.occurs_before(head.ref.symbol, statement.position)
            or self.phrase(statement.sides[link]) is None
        ):
            return None
        if any(
            head.ref.symbol == ref.symbol
            for side in statement.sides[:-1]
            for ref in refs(*filter(None, [self.phrase(side)]))
        ):
            return None
        return self._define(statement, head, statement.sides[link])

    def _later(self, statement: Statement, link: int, earlier: list[Step]) -> Step:
        if (step := self._zeroed_derivative(statement, link)) is not None:
            return step
        outcome = self._weigh(statement, link)
        if not outcome.step:
            last = link + 1 == len(statement.signs) and is_zero(self.phrase(statement.sides[-1]))
            following = self.statements[statement.position.number + 1 :][:_LOOKAHEAD]
            if last and (
                prose.poses(statement)
                or prose.sets_to_zero(statement)
                or roles.is_solved_next(self.scope, statement, following)
            ):
                return self._pose(statement, Relation(statement.sides[link], None), None)
            if (step := self._named_at_end(statement, link)) is not None:
                return step
        doubts = []
        if outcome.misfit_side == "left" and earlier and earlier[-1].verdict in FLAGGED:
            doubts.append(Doubt(Weight.GRAVE, "the side before it is already ill-shaped"))
        step = self._claimed(statement, link, outcome, doubts)
        if step.verdict in FLAGGED and link and earlier[-1].verdict in FLAGGED:
            around = Relation(statement.sides[link - 1], statement.sides[link + 1])
            if self.scales.weigh(replace(outcome.question, relation=around)).step:
                step = replace(step, message=f"{step.message}; it undoes the slip before it", fix=None)
        if self.definition is not None and statement.signs[link].text in ("=", "≈"):
            self._restate(self.definition, statement.sides[link + 1], step, statement.position)
        return step

    def _weigh(self, statement: Statement, link: int, position: Position | None = None) -> Outcome:
        frozen = variables_of(*filter(None, [self.phrase(statement.sides[0])])) if link else frozenset()
        solved = {s for s in frozen for d in self.scope.defined(s) if d.depth == Depth.SOLVED}
        question = Question(
            Relation(*statement.sides[link : link + 2]),
            position or statement.position,
            frozen=frozenset(solved),
        )
        return self.scales.weigh(question, approximate=statement.signs[link].text == "≈")

    def _claimed(
        self,
        statement: Statement,
        link: int,
        outcome: Outcome,
        doubts: Sequence[Doubt] = (),
        rest: bool = True,
    ) -> Step:
        if outcome.step:
            return outcome.step
        if statement.signs[link].text == "≈" and outcome.step.kind is not Kind.WRONG_FIGURE:
            return (
                outcome.step
                if not outcome.is_refuted
                else unchecked(Kind.UNSUPPORTED, "an approximation is not checked")
            )
        phrases = [self.phrase(side) for side in statement.sides]
        if (
            rest
            and outcome.reading
            and not roles.has_derivative(*phrases)
            and (found := self.solving.rest_on_system(outcome.question))
        ):
            return found.step
        every = list(doubts)
        if {link, link + 1} & {*statement.chain.repaired}:
            every.append(Doubt(Weight.GRAVE, "a bracket has no partner", "balance the brackets"))
        if self.macros_missing:
            every.append(Doubt(Weight.SLIGHT, "the document's macros were not all found"))
        if prose.disowns(statement) or "?" in statement.signs[link].mark:
            every.append(Doubt(Weight.GRAVE, "the text does not claim it"))
        seen = {ref.symbol for ref in refs(*filter(None, phrases[1:link]))} if link > 1 else set()
        free = frozenset(symbol for symbol in seen if symbol.is_plain)
        mentioned = prose.properties(prose.lead_in(statement))
        return blaming.verdict(self.scales, outcome, every, free, mentioned)

    def _remember(self, statement: Statement, steps: list[Step]) -> None:
        if not steps or any(sign.text not in _EQUALS for sign in statement.signs):
            return
        first, last = statement.sides[0], statement.sides[-1]
        phrase = self.phrase(last)
        if (
            self.thread is not None
            and steps[-1].kind is not Kind.POSED
            and phrase
            and not statement.continues
        ):
            self.thread.relation = Relation(first, last)
        slope = roles.derivative_in(self.phrase(first))
        if (
            slope is not None
            and phrase is not None
            and self.thread is None
            and not isinstance(slope.body, type(slope))
        ):
            self.solving.note_derivative(
                Thread(Relation(last, None), statement, self.solving.unknown_of(slope, statement.position))
            )
        head = head_of(self.phrase(first))
        if head and head.parameters is None and roles.is_number(phrase) and not statement.comment:
            self.scope.define(Definition(head, [last], Depth.VALUE, statement.position))
        if (
            phrase
            and roles.is_number(phrase)
            and not steps[-1]
            and (steps[-1].verdict is not Verdict.GIVEN or (head and not head.ref.symbol.is_plain))
        ):
            for part in walk(phrase):
                if isinstance(part, Figure) and "." in part.text and steps[-1].verdict not in FLAGGED:
                    self.figures.note_result(part.text)
