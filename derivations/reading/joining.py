"""A side that its author broke over several formulas, as in `$$a = b$$ $$+ c$$`."""

from __future__ import annotations

import re
from dataclasses import replace

from derivations.reading.document import Formula
from derivations.reading.syntax import Node, Signed, Span, Terms, Unreadable

BREAK = re.compile(r"(?<!\\)(?:\$\$?|\\[\])])[\s>]*(?:\$\$?|\\[\[(])")
"""What stands between the parts of such a side."""
_GOES_ON = re.compile(r"(?:\s|\\q?quad|\\[ ,;])*(?:(?P<plus>\+)|(?P<minus>-)|\\times|\\cdot(?!s))")
_MOST_PARTS = 50


def joined(formulas: list[Formula]) -> list[Formula]:
    """The whole side is given to the first of its formulas."""
    found, parts = list(formulas), 1
    for at in reversed(range(1, len(found))):
        first, second = found[at - 1 : at + 1]
        parts = parts + 1 if _goes_on(first, second) else 1
        if parts == 1:
            continue
        ending, opening = first.chains[-1], second.chains[0]
        start, rest = ending.sides[-1], opening.sides[0]
        assert start is not None
        assert rest is not None
        whole = _sum(start, rest, is_long=parts > _MOST_PARTS)
        ending = replace(ending, sides=(*ending.sides[:-1], whole))
        going_on = [replace(opening, sides=(None, *opening.sides[1:]))] if opening.signs else []
        found[at - 1] = replace(first, chains=(*first.chains[:-1], ending))
        found[at] = replace(second, chains=(*going_on, *second.chains[1:]))
    return found


def _goes_on(first: Formula, second: Formula) -> bool:
    source = second.source
    if first.source is not source or first.display != second.display or not (first.chains and second.chains):
        return False
    sign = _GOES_ON.match(source.text, *second.body)
    if not sign or not BREAK.fullmatch(source.text, first.body.end, second.body.start):
        return False
    is_ended = source[first.body].rstrip().endswith((".", ",", ";", "。"))
    # `-x = y` is the next equation.
    is_own = sign["minus"] and (second.chains[0].signs or not (second.display and first.chains[-1].signs))
    return second.chains[0].sides[0] is not None and not (is_ended or is_own)


def _sum(start: Node, rest: Node, is_long: bool) -> Node:
    span = Span(start.span.start, rest.span.end)
    if isinstance(start, Unreadable):
        return start
    if is_long or not isinstance(rest, Terms) or not rest.terms[0].sign:
        return Unreadable("the side goes on in the next formula", span=start.span)
    terms = start.terms if isinstance(start, Terms) else (Signed("", start, span=start.span),)
    return Terms((*terms, *rest.terms), span=span)
