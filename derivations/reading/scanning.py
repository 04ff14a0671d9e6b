"""What Markdown and TeX share: mathematics between delimiters, and definitions of macros in the prose."""

from __future__ import annotations

import re

from derivations.reading.collecting import Collector
from derivations.reading.document import Source
from derivations.reading.syntax import Span
from derivations.reading.vocabulary import CASES, EQUATIONS, MATRICES
from derivations.results import Kind

_ENVIRONMENTS = "|".join(sorted({*EQUATIONS, *CASES, *MATRICES}))
ENVIRONMENT = rf"\\begin[ ]*\{{(?P<environment>(?:{_ENVIRONMENTS})\*?)\}}"
CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_BLANK_LINE = re.compile(r"\n[ \t>]*\n")
_INLINE = re.compile(r"(?:\\(?:text\w*|[mh]box)\s*\{[^{}\n]*\}|\\.|\n(?![ \t>]*\n)|[^$\\\n])*+\$", re.DOTALL)


class Scanner:
    """Walks one source from left to right, so that whatever opens first holds until it closes."""

    def __init__(self, source: Source, collector: Collector, text: str) -> None:
        self.source = source
        self.collector = collector
        self.text = text
        """The source's text, in which what can hold no delimiter may be blanked."""
        self._found: dict[str, int] = {}

    def find(self, closer: str, start: int) -> int:
        """Where `closer` next stands, or the end. Remembering it keeps many unclosed openers linear."""
        if self._found.get(closer, -1) < start:
            at = self.text.find(closer, start)
            while at > 0 and closer[0] in "\\$" and self.is_escaped(at):
                at = self.text.find(closer, at + 1)
            self._found[closer] = at if at >= 0 else len(self.text)
        return self._found[closer]

    def is_escaped(self, at: int) -> bool:
        before = self.text[max(0, at - 8) : at]
        return (len(before) - len(before.rstrip("\\"))) % 2 == 1

    def closing_dollar(self, start: int) -> int | None:
        """Within the paragraph, and outside any `\\text{... $x$ ...}`."""
        found = _INLINE.match(self.text, start)
        return found.end() - 1 if found else None

    def paragraph_end(self, start: int) -> int:
        found = _BLANK_LINE.search(self.text, start)
        return found.start() if found else len(self.text)

    def formula(self, opener: re.Match[str], close: int, closer: str, label: str = "") -> int:
        span = Span(opener.start(), close + len(closer))
        body = span if opener.groupdict().get("environment") else Span(opener.end(), close)
        inline = opener[0].lstrip("\\") in ("$", "(", "$`", "{math}`") or opener[0].endswith("{math}")
        self.collector.formula(self.source, span, body, display=not inline, label=label)
        return span.end

    def unclosed(self, opener: re.Match[str]) -> int:
        message = f"this {opener[0]} is never closed; read to the end of its paragraph"
        self.collector.note(self.source, Kind.TYPO, message, Span(*opener.span()))
        return self.formula(opener, self.paragraph_end(opener.end()), "")

    def environment(self, opener: re.Match[str]) -> int:
        closer = rf"\end{{{opener['environment']}}}"
        close = self.find(closer, opener.end())
        return self.formula(opener, close, closer) if close < len(self.text) else self.unclosed(opener)
