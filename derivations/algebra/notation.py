"""The signs that terms are printed with: plain Unicode, and LaTeX."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from derivations.algebra.affine import ONE, Affine
from derivations.algebra.functions import FUNCTIONS

_BELOW = dict(zip("0123456789+−=,aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌,ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_ABOVE = dict(zip("0123456789+−nik", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵏ", strict=True))
_ACCENTS = {
    "\u0302": "hat",
    "\u0304": "bar",
    "\u0303": "tilde",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u030c": "check",
}
_VARIANTS = {"ε": "varepsilon", "ϵ": "epsilon", "φ": "varphi", "ϕ": "phi", "ϑ": "vartheta", "ℓ": "ell"}
_OPERATORS = re.compile("exp|log|max|min|det|sec|csc|coth?|(sin|cos|tan)h?|arc(sin|cos|tan)")
_FORMS = {
    "abs": r"\left|{}\right|",
    "sqrt": r"\sqrt{{{}}}",
    "binomial": r"\binom{{{}}}{{{}}}",
    "gamma": r"\Gamma({})",
}


def _script(text: str, small: Mapping[str, str], mark: str) -> str:
    tight = text.replace(" ", "")
    if all(character in small for character in tight):
        return "".join(small[character] for character in tight)
    return mark + (text if text.isalnum() else f"({text})")


class Notation:
    """Plain Unicode."""

    minus = "−"
    transpose = "ᵀ"
    dots = "…"
    zeros = "0"
    entrywise: Mapping[str, str] = MappingProxyType({"multiply": "⊙", "divide": "⊘"})

    def __init__(self, spellings: Mapping[str, str]) -> None:
        self.spellings = spellings

    def name(self, name: str) -> str:
        return name

    def integer(self, value: Affine) -> str:
        return re.sub(r"[^\d\s+-][^\s]*", lambda found: self.name(found[0]), str(value)).replace(
            "-", self.minus
        )

    def indices(self, indices: Sequence[Affine]) -> str:
        short = all(len(str(index).rstrip("′")) == 1 for index in indices)
        numerals = sum(not index.symbols for index in indices)
        return (" " if short and numerals < 2 else ", ").join(map(self.integer, indices))

    def subscript(self, base: str, indices: Sequence[Affine]) -> str:
        return base + _script(self.indices(indices).replace(" ", ""), _BELOW, "_")

    def variable(self, name: str, indices: Sequence[Affine]) -> str:
        return self.subscript(name, indices)

    def exponent(self, text: str, entrywise: bool = False) -> str:
        return "∘" * entrywise + _script(text, _ABOVE, "^")

    def ends_raised(self, text: str) -> bool:
        return False

    def bracket(self, text: str) -> str:
        return f"({text})"

    def times(self, left: str, right: str) -> str:
        if right[0].isdigit():
            return f"{left}·{right}"
        apart = re.search(r"[A-Z]{3}$|[a-z]{3}$|[_^][A-Za-z0-9]+$", left) or re.match(
            r"[A-Za-z]{2}|[ΣΠ]\S+ |∂", right
        )
        return f"{left} {right}" if apart else left + right

    def fraction(self, top: str, bottom: str) -> str:
        return f"{top}/{bottom}"

    def big(self, is_sum: bool, index: str, lower: Affine, upper: Affine) -> str:
        sign = "Σ" if is_sum else "Π"
        if lower == ONE and upper.symbol:
            return self.subscript(sign, [Affine.of(index)])
        return f"{sign}_({index} = {self.integer(lower)}…{self.integer(upper)})"

    def word(self, function: str) -> str:
        spellings = FUNCTIONS[function].spellings if function in FUNCTIONS else ()
        return self.spellings.get(function) or next(iter(spellings), "Γ" if function == "gamma" else function)

    def call(self, function: str, arguments: Sequence[str]) -> str:
        if function == "abs":
            return f"|{arguments[0]}|"
        return ("√" if function == "sqrt" else self.word(function)) + self.bracket(", ".join(arguments))

    def norm(self, text: str, of_matrix: bool) -> str:
        return f"‖{text}‖"

    def identity(self, size: Affine) -> str:
        return "I"

    def ones(self, size: Affine) -> str:
        return "𝟏"

    def derivative(self, body: str, variables: Sequence[str], order: int, is_name: bool = False) -> str:
        return f"∂{'²' * (order - 1)}{body}/∂{'∂'.join(variables)}"

    def nabla(self, body: str, variable: str, order: int) -> str:
        return self.derivative(body, [variable, variable + self.transpose][:order], order)

    def at(self, body: str, place: str) -> str:
        return f"{body} at {place}"

    def grid(self, rows: Sequence[Sequence[str]]) -> str:
        return f"[{'; '.join(', '.join(row) for row in rows)}]"


def _letter(character: str) -> str:
    if character in _VARIANTS:
        return "\\" + _VARIANTS[character]
    match unicodedata.name(character, "").lower().replace("lamda", "lambda").split():
        case ["greek", "small", "letter", word] if word != "omicron":
            return "\\" + word
        case ["greek", "capital", "letter", word] if character in "ΓΔΘΛΞΠΣΥΦΨΩ":
            return "\\" + word.capitalize()
    return character if character.isalnum() or character in "+-*," else ""


def _spell(name: str) -> str:
    """LaTeX for a name such as `β̂`, `RSS`, `w₀`, `s_xy` or `i′`."""
    stem = name.rstrip("′")
    primes = "'" * (len(name) - len(stem))
    stem = re.sub(r"(?<=[^\d_])(?=[₀-₉\d]+$)", "_", stem, count=1) if "_" not in stem else stem
    head, _, below = stem.partition("_")
    characters = unicodedata.normalize("NFD", head)
    letters = [_letter(c) for c in characters if c not in _ACCENTS]
    text = letters[0] if len(letters) == 1 else rf"\mathrm{{{''.join(letters)}}}"
    for accent in (c for c in characters if c in _ACCENTS):
        text = rf"\{_ACCENTS[accent]}{{{text}}}"
    below = unicodedata.normalize("NFKC", below)
    if below:
        text += f"_{{{below if below.isdigit() else _spell(below.replace('_', ','))}}}"
    return text + primes


class Latex(Notation):
    minus = "-"
    transpose = r"^\top"
    dots = r"\vdots"
    zeros = r"\mathbf{0}"
    entrywise = MappingProxyType({"multiply": r"\odot", "divide": r"\oslash"})

    def name(self, name: str) -> str:
        return self.spellings.get(name) or _spell(name)

    def subscript(self, base: str, indices: Sequence[Affine]) -> str:
        if not indices:
            return base
        below = re.sub(r"(?<![a-z]{2})(?<=\w) (?=\w)", "", self.indices(indices))
        if "#" in base:
            return base.replace("#", below)
        if re.search(r"_(\w|\\\w+|\{[^{}]*(\{[^{}]*\})?\})'*$", base):
            base = f"{{{base}}}"
        return f"{base}_{below}" if len(below) == 1 else f"{base}_{{{below}}}"

    def variable(self, name: str, indices: Sequence[Affine]) -> str:
        return self.subscript(self.spellings.get(f"{name}[{len(indices)}]") or self.name(name), indices)

    def exponent(self, text: str, entrywise: bool = False) -> str:
        text = rf"\odot {text}" if entrywise else text
        return f"^{text}" if len(text) == 1 else f"^{{{text}}}"

    def ends_raised(self, text: str) -> bool:
        return bool(re.search(r"(\^(\S|\{[^{}]*\})|')(_(\w|\{[^{}]*\}))?$", text))

    def bracket(self, text: str) -> str:
        is_tall = re.search(r"\\(frac|sum|prod|begin|left|sqrt)", text)
        return rf"\left({text}\right)" if is_tall else f"({text})"

    def times(self, left: str, right: str) -> str:
        # Side by side, 2 and a half would be a mixed number, and σ and a bracket a call.
        unclear = right[0].isdigit() or (left[-1].isdigit() and re.match(r"\\frac\{\d+\}\{\d+\}", right))
        unclear = unclear or (left.endswith(r"\sigma") and right.startswith(("(", r"\left(")))
        return rf"{left} \cdot {right}" if unclear else f"{left} {right}"

    def fraction(self, top: str, bottom: str) -> str:
        return rf"\frac{{{top}}}{{{bottom}}}"

    def big(self, is_sum: bool, index: str, lower: Affine, upper: Affine) -> str:
        sign = r"\sum" if is_sum else r"\prod"
        return f"{sign}_{{{self.name(index)}={self.integer(lower)}}}^{{{self.integer(upper)}}}"

    def call(self, function: str, arguments: Sequence[str]) -> str:
        if function in _FORMS:
            return _FORMS[function].format(*arguments)
        word = self.word(function)
        if function not in self.spellings:
            word = rf"\{word}" if _OPERATORS.fullmatch(word) else rf"\operatorname{{{word}}}"
        return word + self.bracket(", ".join(arguments))

    def norm(self, text: str, of_matrix: bool) -> str:
        return rf"\lVert {text} \rVert" + "_F" * of_matrix

    def identity(self, size: Affine) -> str:
        return self.subscript("I", [size])

    def ones(self, size: Affine) -> str:
        return self.subscript(r"\mathbf{1}", [size])

    def derivative(self, body: str, variables: Sequence[str], order: int, is_name: bool = False) -> str:
        top = r"\partial" + "^2" * (order - 1)
        bottom = r" \, ".join(rf"\partial {variable}" for variable in variables)
        return self.fraction(f"{top} {body}", bottom) if is_name else f"{self.fraction(top, bottom)} {body}"

    def nabla(self, body: str, variable: str, order: int) -> str:
        return rf"\nabla{'^2' * (order - 1)}_{{{variable}}} {body}"

    def at(self, body: str, place: str) -> str:
        return rf"\left. {body} \right|_{{{place}}}"

    def grid(self, rows: Sequence[Sequence[str]]) -> str:
        return r"\begin{pmatrix} " + r" \\ ".join(" & ".join(row) for row in rows) + r" \end{pmatrix}"
