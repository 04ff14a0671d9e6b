"""The two gates through which a note's text reaches a module: as an identifier, or as inert prose."""

from __future__ import annotations

import keyword
import re
import textwrap
import unicodedata
from collections.abc import Collection

# What generated modules define, import or call, and the single letters that linters refuse.
_RESERVED = {
    *keyword.kwlist,
    *(
        "np",
        "special",
        "engine",
        "LOSS",
        "fit",
        "loss",
        "gradient",
        "hessian",
        "closed_form",
        "start",
        "score",
    ),
    *("float", "int", "len", "list", "tuple", "l", "I", "O"),
}
_RESPELLED = {"lambda": "lam", "lamda": "lam", "Lambda": "Lam", "Lamda": "Lam", "l": "ell", "ℓ": "ell"}
_MARKS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "′": "prime", "'": "prime", "*": "star"}


def identifier(name: str, taken: Collection[str] = ()) -> str:
    """An ASCII identifier that reads like `name` and clashes with nothing: λ is `lam`, ŷ is `y_hat`."""
    spelled = "".join(map(_spell, unicodedata.normalize("NFKD", _RESPELLED.get(name, name))))
    words = [word for word in re.split("[^A-Za-z0-9]+", spelled) if word] or ["value"]
    made = "_".join(_RESPELLED.get(word, word) if word != "l" else word for word in words)
    made = f"value_{made}" if made[0].isdigit() else made
    while made in _RESERVED or made in taken:
        made += "_"
    return made


def _spell(character: str) -> str:
    match unicodedata.name(character, "").split():
        case ["GREEK", "SMALL", "LETTER", *_, letter]:
            return f" {letter.lower()} "
        case ["GREEK", "CAPITAL", "LETTER", *_, letter]:
            return f" {letter.title()} "
    return f" {_MARKS[character]} " if character in _MARKS else character


def prose(text: str, first: str = "", later: str = "") -> str:
    """`text` wrapped for a docstring, without anything that could end one or hide what follows."""
    visible = "".join(character if character.isprintable() else " " for character in text)
    inert = visible.replace("\\", "/").replace('"', "'")
    return textwrap.fill(inert, 84, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)
