"""A place in a list of tokens, with TeX's ways of taking arguments."""

from __future__ import annotations

import re
from collections.abc import Callable

from derivations.reading.tokens import Token, spell


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.at = 0

    def _next(self) -> int:
        at = self.at
        while at < len(self.tokens) and self.tokens[at].text == " ":
            at += 1
        return at

    @property
    def end(self) -> int:
        return self.tokens[self.at - 1].end

    def peek(self) -> str:
        at = self._next()
        return self.tokens[at].text if at < len(self.tokens) else ""

    def take(self) -> Token:
        self.at = self._next() + 1
        return self.tokens[self.at - 1]

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.take())

    def run(self, belongs: Callable[[str], bool]) -> str:
        """The token just taken, with those straight after it that belong with it."""
        first = self.at - 1
        while self.at < len(self.tokens) and belongs(self.tokens[self.at].text):
            self.at += 1
        return "".join(token.text for token in self.tokens[first : self.at])

    def raw(self) -> list[Token]:
        """An argument, unread."""
        if not self.accept("{"):
            return [self.take()] if self.peek() not in ("", "}") else []
        first, depth = self.at, 1
        while depth and self.at < len(self.tokens):
            text = self.tokens[self.at].text
            depth += (text == "{") - (text == "}")
            self.at += 1
        return self.tokens[first : self.at - (not depth)]

    def option(
        self, opening: str = "[", closing: str = "]", valid: re.Pattern[str] | None = None
    ) -> list[Token]:
        if self.peek() != opening:
            return []
        first = self._next() + 1
        texts = [token.text.replace("->", ">") for token in self.tokens[first : first + 40]]
        inside = self.tokens[first : first + texts.index(closing)] if closing in texts else []
        if not inside or (valid and not valid.fullmatch(spell(inside).strip())):
            return []
        self.at = first + len(inside) + 1
        return inside
