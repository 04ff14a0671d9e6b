"""The sentences on either side of a formula."""

from __future__ import annotations

import re

from derivations.meaning.statements import Statement

SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)[.!?](?:\s|$)|[。！？．]"
    r"|(?<=\w)\n(?:\s*\n(?=\w)|(?=(?:For|Let|The|We|In|If|Suppose|Now|Consider)\b))"
)
"""A heading ends with no full stop."""


def words(english: str, other: str = "") -> re.Pattern[str]:
    """Each English entry is a whole word or phrase; the other languages write no spaces."""
    return re.compile("|".join(filter(None, (rf"\b(?:{english})\b", other))), re.IGNORECASE)


def lead_in(statement: Statement) -> str:
    """The sentence that leads up to the statement, or the last one if that has ended."""
    sentences = [part for part in SENTENCE_END.split(statement.before[-400:]) if part.strip()]
    return sentences[-1] if sentences else ""


def open_sentence(statement: Statement) -> str:
    return SENTENCE_END.split(statement.before[-200:])[-1]


def follow_up(statement: Statement) -> str:
    return SENTENCE_END.split(statement.after[:200])[0]
