"""An author's macros: reading their definitions, and expanding them within a limit."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from derivations.errors import OverBudgetError
from derivations.reading.tokens import Token, spell, tokenise

EXPANSION_ALLOWANCE, EXPANSION_PER_TOKEN = 2000, 50
"""A formula's macros may supply so many tokens, and so many more for each token written."""

RUNAWAY = r"\text{(runaway macro)}"

DEFINERS = frozenset(
    rf"\{name}"
    for name in """newcommand renewcommand providecommand DeclareRobustCommand def gdef edef let
    DeclareMathOperator DeclarePairedDelimiter NewDocumentCommand""".split()  # noqa: SIM905
)

# What plain TeX and common packages, such as physics, add to the vocabulary.
_PACKAGES = r"""
\def\abs#1{\left|#1\right|} \def\norm#1{\left\|#1\right\|} \def\vb#1{\mathbf{#1}} \def\dd{\mathrm{d}}
\def\tr{\operatorname{tr}} \def\Tr{\operatorname{Tr}} \def\rank{\operatorname{rank}} \def\grad{\nabla}
\def\qty{} \def\qq#1{\quad\text{#1}\quad} \def\num#1{{#1}} \def\SI#1#2{#1\,\text{#2}}
\def\intertext#1{\\\text{#1:}\\} \let\shortintertext\intertext
\def\matrix#1{\begin{matrix}#1\end{matrix}} \def\pmatrix#1{\begin{pmatrix}#1\end{pmatrix}}
\def\cases#1{\begin{cases}#1\end{cases}} \def\eqalign#1{\begin{aligned}#1\end{aligned}}
\def\scalebox#1#2{\text{#2}} \def\resizebox#1#2#3{\text{#3}} \def\addtocounter#1#2{} \def\setcounter#1#2{}
"""
_KATEX = r"\def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}} \let\Reals\R \let\reals\R"
# Marks a command that keeps its standard meaning, as `\vec` does after `\let\oldvec\vec`.
_FINAL = "\0"
_DIFFERENTIALS = {r"\dv": r"\mathrm{d}", r"\odv": r"\mathrm{d}", r"\pdv": r"\partial"}


class Macro(NamedTuple):
    body: tuple[str, ...]
    """Token texts, with `#1` for the first argument."""
    arity: int = 0
    default: tuple[str, ...] | None = None
    """Set when the first argument is optional."""


@dataclass(frozen=True, eq=False)
class Macros:
    """The macros in force at one point. Later points share the history, so a definition copies nothing."""

    history: dict[str, list[tuple[int, Macro]]] = field(default_factory=dict, repr=False)
    version: int = 0

    def get(self, name: str) -> Macro | None:
        entries = self.history.get(name, [])
        known = bisect_right(entries, self.version, key=lambda entry: entry[0])
        return entries[known - 1][1] if known else None

    def defining(self, name: str, macro: Macro) -> Macros:
        """Call it on the newest point of a history, or on a `fork`."""
        self.history.setdefault(name, []).append((self.version + 1, macro))
        return Macros(self.history, self.version + 1)

    def fork(self) -> Macros:
        return Macros({name: [(0, macro)] for name in self.history if (macro := self.get(name))})


def standard_macros(*, katex: bool = True) -> Macros:
    """What is defined before any document speaks. `\\R` is KaTeX's, and means nothing in a TeX file."""
    return _standard(katex).fork()


@cache
def _standard(katex: bool) -> Macros:
    return expand(tokenise(_PACKAGES + _KATEX * katex), Macros())[1]


def expand(tokens: list[Token], macros: Macros, *, define: bool = True) -> tuple[list[Token], Macros]:
    """The tokens with no macro left, and the macros with the definitions among them added if `define`.

    Past the limit each call becomes `RUNAWAY`, which makes only its own side unreadable.
    """
    expander = _Expander(tokens, macros)
    try:
        return expander.run(define), expander.macros
    except OverBudgetError:
        expander = _Expander(tokens, expander.macros)
        expander.allowance = -1
        return expander.run(define), expander.macros


def read_definition(tokens: list[Token], macros: Macros) -> tuple[int, Macros]:
    """Take in the definition that `tokens` start with, and give the offset at which it ends."""
    expander = _Expander(tokens, macros)
    expander.define(expander.take().text)
    return expander.end, expander.macros


class _Expander:
    def __init__(self, tokens: list[Token], macros: Macros) -> None:
        self.pending = tokens[::-1]
        self.macros = macros
        self.allowance = EXPANSION_ALLOWANCE + EXPANSION_PER_TOKEN * len(tokens)
        self.end = 0

    def run(self, define: bool) -> list[Token]:
        done = []
        while self.pending:
            token = self.pending.pop()
            self.end = token.end
            if token.text[0] == _FINAL and token.text != _FINAL:
                done.append(token._replace(text=token.text[1:]))
            elif token.text[0] != "\\":
                done.append(token)
            elif self.allowance < 0 and (self.macros.get(token.text) or token.text in _DIFFERENTIALS):
                done.append(token._replace(text=RUNAWAY))
            elif macro := self.macros.get(token.text):
                self.call(token, macro)
            elif token.text in _DIFFERENTIALS:
                self.differentiate(token)
            elif token.text in DEFINERS:
                self.define(token.text, keep=define)
            else:
                done.append(token)
        return done

    def peek(self) -> str:
        while self.pending and self.pending[-1].text == " ":
            self.pending.pop()
        return self.pending[-1].text if self.pending else ""

    def take(self) -> Token:
        token = self.pending.pop()
        self.end = max(self.end, token.end)
        return token

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.take())

    def until(self, closing: str) -> list[Token]:
        taken, depth = [], 0
        while self.pending and ((token := self.take()).text != closing or depth):
            depth += (token.text == "{") - (token.text == "}")
            taken.append(token)
        return taken

    def argument(self) -> list[Token]:
        if self.accept("{"):
            return self.until("}")
        return [self.take()] if self.peek() not in ("", "}") else []

    def option(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None

    def call(self, token: Token, macro: Macro) -> None:
        arguments = []
        if macro.arity and macro.default is None and macro.body[:1] == (r"\left",):
            self.accept("*")  # On a paired delimiter, a star or an option only sets the size.
            self.option()
        if macro.default is not None:
            given = self.option()
            arguments.append(
                [token._replace(text=text) for text in macro.default] if given is None else given
            )
        arguments += [self.argument() for _ in range(macro.arity - len(arguments))]
        self.substitute(token, macro.body, arguments)

    def substitute(self, call: Token, body: tuple[str, ...], arguments: list[list[Token]]) -> None:
        named = {f"#{number}": tokens for number, tokens in enumerate(arguments, 1)}
        for text in reversed(body):
            tokens = named[text] if text in named else [Token(text, call.start, self.end)]
            self.pending += reversed(tokens)
            self.allowance -= len(tokens) + 1
            if self.allowance < 0:
                raise OverBudgetError(call.text)

    def differentiate(self, token: Token) -> None:
        """`\\dv[n]{f}{x}`, `\\dv{x}` and `\\pdv{f}{x}{y}`, whose number of arguments varies."""
        self.accept("*")
        order, arguments = self.option(), [self.argument()]
        while len(arguments) < (3 if token.text == r"\pdv" else 2) and self.peek() == "{":
            arguments.append(self.argument())
        d, power = _DIFFERENTIALS[token.text], f"^{{{spell(order)}}}" if order else ""
        latex = (
            rf"\frac{{{d}{power}}}{{{d} #1{power}}}",
            rf"\frac{{{d}{power} #1}}{{{d} #2{power}}}",
            rf"\frac{{{d}^2 #1}}{{{d} #2 {d} #3}}",
        )[len(arguments) - 1]
        self.substitute(token, _body(tokenise(latex)), arguments)

    def define(self, definer: str, keep: bool = True) -> None:
        self.accept("*")
        name = spell(self.argument()).strip()
        macro = self.definition(definer)
        is_provided = definer == r"\providecommand" and self.macros.get(name)
        if keep and macro and name.startswith("\\") and not is_provided:
            self.macros = self.macros.defining(name, macro)

    def definition(self, definer: str) -> Macro | None:
        """None for a definition whose arguments follow rules of their own."""
        if definer == r"\let":
            self.accept("=")
            body = _body(self.argument())
            return self.macros.get("".join(body)) or Macro(tuple(_FINAL + text for text in body))
        if definer == r"\DeclareMathOperator":
            return Macro((r"\operatorname", "{", *_body(self.argument()), "}"))
        if definer == r"\DeclarePairedDelimiter":
            return Macro((r"\left", *_body(self.argument()), "#1", r"\right", *_body(self.argument())), 1)
        if definer == r"\NewDocumentCommand":
            kinds, body = spell(self.argument()).replace(" ", ""), _body(self.argument())
            return None if kinds.strip("m") else Macro(body, len(kinds))
        if definer.endswith("def"):
            parameters = spell(self.until("{")).replace(" ", "")
            body = _body(self.until("}"))
            return Macro(body, len(parameters) // 2) if "#1#2#3#4#5#6#7#8#9".startswith(parameters) else None
        arity, default = spell(self.option() or []).strip(), self.option()
        count = int(arity) if arity in set("123456789") else 0
        return Macro(_body(self.argument()), count, None if default is None else _body(default))


def _body(tokens: list[Token]) -> tuple[str, ...]:
    texts: list[str] = []
    for text, _, _ in tokens:
        if texts and texts[-1] == "#" and text.isdigit():
            texts[-1] += text
        else:
            texts.append(text)
    return tuple(texts)
