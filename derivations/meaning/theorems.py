"""The order to judge statements in: a result stated ahead of its proof comes after the proof."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derivations.meaning import prose, roles, suppositions
from derivations.meaning.definitions import head_of
from derivations.meaning.scope import Scope
from derivations.meaning.statements import Statement

_MAX_PROOF = 200


def in_order(scope: Scope, statements: Sequence[Statement]) -> Iterator[tuple[Statement, Statement | None]]:
    """Each statement, with the last one of its proof if it is such a result."""
    announced: list[Statement] = []
    in_theorem = False
    for number, statement in enumerate(statements):
        turn = prose.announces(statement.formula.before) if statement.opens_formula else None
        if announced and (turn or statement.position.part != announced[0].position.part):
            yield from ((result, statements[number - 1]) for result in announced)
            announced = []
        if turn is not None or (statement.opens_formula and statement.formula.heading):
            in_theorem = bool(turn)
        if in_theorem and _awaits_proof(scope, statement, statements[number + 1 : number + _MAX_PROOF]):
            announced.append(statement)
        else:
            yield statement, None
    yield from ((result, statements[-1]) for result in announced)


def _awaits_proof(scope: Scope, statement: Statement, later: Sequence[Statement]) -> bool:
    if not statement.signs or statement.signs[0].text != "=" or statement.continues or statement.comment:
        return False
    left, right = map(scope.phrase, statement.sides[:2])
    if left is None or right is None or prose.supposes(statement) or prose.explains_previous(statement):
        return False
    if suppositions.listed_condition(left, right):
        return statement.formula.display
    if (head := head_of(left)) is None:
        return True
    own_part = (other for other in later if other.signs and other.position.part == statement.position.part)
    restated = any(not other.continues and scope.phrase(other.sides[0]) == left for other in own_part)
    restated |= head.ref.symbol.is_estimate and _ends_theorem(statement, later)
    return restated and not roles.is_model(scope, statement, right) and not roles.is_update(head, right)


def _ends_theorem(statement: Statement, later: Sequence[Statement]) -> bool:
    following = next((other for other in later if other.formula is not statement.formula), None)
    return (
        statement.formula.display
        and following is not None
        and prose.announces(following.formula.before) is False
    )
