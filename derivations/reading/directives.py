"""Invisible comments that tell the checker something: what each says, and which steps it covers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derivations.reading.document import Directive, Formula, Source
from derivations.reading.formulas import read_formula
from derivations.reading.macros import Macros
from derivations.reading.syntax import Span, Unreadable
from derivations.results import Kind, Note

COMMENT = re.compile(r"(?:<!--|%+)\s*derivations?\s*[:：]\s*", re.IGNORECASE)
_ACTION = re.compile(r"[\w]*(?:-\w+)?")
_ACTIONS = "let, assume, skip, skip-begin, skip-end and wrong"
# In a statement with no dollars, the words are what is neither LaTeX nor a symbol: `A, B are symmetric`.
_WORDS = re.compile(
    r"""\\(?:text\w*|math\w+|operatorname|begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+|[_^]\{[^{}]*\}
    |(?P<words>(?<!\S)(?:[a-z]{3,}|is|be|an|in|to|of)(?:[ -]+[a-z]{2,}|[ ]a(?=[ ]))*(?![\w(])
    |[\u3040-\u9fff]+)""",
    re.VERBOSE,
)
_DOLLARS = re.compile(r"\$+[^$]*\$+|(?P<words>[^$]+)")


class Comment(NamedTuple):
    source: Source
    span: Span
    start: int
    """Where the text after `derivations:` starts."""
    position: int
    """How many formulas end before it."""
    macros: Macros


class _MistypedError(Exception):
    pass


def resolve(
    comments: list[Comment], formulas: Sequence[Formula]
) -> tuple[tuple[Directive, ...], list[tuple[Source, Note]]]:
    """The directives, and a note on each comment that is none."""
    directives, faults = [], []
    block: Comment | None = None
    for comment in comments:
        action = _action(comment)
        try:
            if action == "skip-begin" and not block:
                block = comment
            elif action == "skip-end" and block:
                directives.append(_block(block, comment, formulas))
                block = None
            else:
                directives.append(_directive(action, comment, formulas))
        except _MistypedError as error:
            faults.append((comment, str(error)))
    if block:
        faults.append((block, "this skip-begin has no skip-end, and skips nothing"))
    notes = [(c.source, c.source.note(Kind.BAD_COMMENT, message, c.span)) for c, message in faults]
    return tuple(directives), notes


def _action(comment: Comment) -> str:
    found = _ACTION.match(comment.source.text, comment.start, comment.span.end)
    return found[0].lower() if found else ""


def _directive(action: str, comment: Comment, formulas: Sequence[Formula]) -> Directive:
    where = comment.source, comment.span, comment.position
    if action == "let" or action == "assume":
        return Directive("let" if action == "let" else "assume", *where, _statement(comment, len(action)))
    if action in ("skip", "wrong"):
        if signs := _covered(comment, formulas):
            return Directive("skip" if action == "skip" else "wrong", *where, signs=signs)
        raise _MistypedError(f"this {action} covers no step")
    if action == "skip-begin":
        raise _MistypedError("this skip-begin is inside a skipped block")
    if action == "skip-end":
        raise _MistypedError("this skip-end has no skip-begin")
    raise _MistypedError(f"'{action}' is no comment that is understood; those are {_ACTIONS}")


def _statement(comment: Comment, skipped: int) -> tuple[Formula, ...]:
    source, start = comment.source, comment.start + skipped
    end = comment.span.end - 3 * source[comment.span].endswith("-->")
    pattern = _DOLLARS if "$" in source.text[start:end] else _WORDS
    words = [found.span() for found in pattern.finditer(source.text, start, end) if found["words"]]
    formulas: list[Formula] = []
    before = ""
    for first, last in [*words, (end, end)]:
        written = source.text[start:first]
        body = Span(first - len(written.lstrip("$ \n")), start + len(written.rstrip("$ \n")))
        if body.start < body.end:
            formula = read_formula(source, body, body, comment.macros, display=False, define=False).formula
            formulas.append(replace(formula, before=before))
        start, before = last, f" {source.text[first:last].strip()} "
        if formulas and first < last:
            formulas[-1] = replace(formulas[-1], after=formulas[-1].after + before)
    sides = [side for formula in formulas for chain in formula.chains for side in chain.sides]
    if unreadable := next((side for side in sides if isinstance(side, Unreadable)), None):
        raise _MistypedError(f"this comment cannot be read: {unreadable.reason}")
    if not sides:
        raise _MistypedError("this comment names no symbol")
    return tuple(formulas)


def _signs(formulas: Sequence[Formula]) -> Iterator[tuple[Source, int]]:
    for formula in formulas:
        for chain in formula.chains:
            for sign in chain.signs:
                yield formula.source, sign.span.start


def _covered(comment: Comment, formulas: Sequence[Formula]) -> frozenset[tuple[Source, int]]:
    """The steps before the comment on its line; else the next line or formula that has any."""
    source, at, position = comment.source, comment.span.start, comment.position
    line_start = at - source.place(at).column + 1
    near = [f for f in formulas[max(0, position - 20) : position + 1] if f.source is source]
    if on_line := [sign for sign in _signs(near) if line_start <= sign[1] < at]:
        return frozenset(on_line)
    if holder := [f for f in near if f.span.start < at < f.span.end]:
        earlier, later = ([o for _, o in _signs(holder) if (o > at) == side] for side in (False, True))
        trails = source.text[line_start:at].strip() and earlier
        offset = max(earlier) if trails else min(later, default=at)
        line = source.place(offset).line
        return frozenset(sign for sign in _signs(holder) if source.place(sign[1]).line == line)
    if ended := [f for f in near if line_start < f.span.end <= at]:
        return frozenset(_signs(ended))
    stating = (f for f in formulas[position : position + 20] if any(chain.signs for chain in f.chains))
    return frozenset(_signs([first] if (first := next(stating, None)) else []))


def _block(begin: Comment, end: Comment, formulas: Sequence[Formula]) -> Directive:
    signs = frozenset(
        (source, offset)
        for position in range(begin.position, min(end.position + 1, len(formulas)))
        for source, offset in _signs([formulas[position]])
        if not (position == begin.position and source is begin.source and offset < begin.span.start)
        and (position < end.position or (source is end.source and offset < end.span.start))
    )
    if not signs:
        raise _MistypedError("this skipped block covers no step")
    return Directive("skip", begin.source, begin.span, begin.position, signs=signs)
