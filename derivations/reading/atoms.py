"""The pieces of a formula as a reader sees them, and the pairing of brackets among them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from derivations.reading.vocabulary import CONNECTIVE, OPENING, Role

MAX_NESTING = 50
TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"

LAYOUT = frozenset({"row", "column", "gap", "space"})
FACTORS = frozenset(
    {"name", "number", "text", "dots", "group", "bracket", "fraction", "choose", "root", "accent"}
    | {"grid", "cases", "bad"}
)
STARTS_FACTOR = FACTORS | {"open", "bar", "radical"}
ENDS_FACTOR = FACTORS | {"close", "bar", "below", "above", "factorial"}


@dataclass(slots=True)
class Atom:
    role: Role
    text: str
    start: int
    end: int
    parts: Sequence[list[Atom]] = ()
    """Its arguments, or what it encloses."""
    detail: str = ""
    """The font of a name, the mark over a relation, or the undefined macro that makes it bad."""

    @property
    def is_empty(self) -> bool:
        return self.role == "group" and not visible(self.parts[0])

    @property
    def is_connective(self) -> bool:
        return self.role == "text" and CONNECTIVE.match(self.text) is not None


def visible(atoms: list[Atom]) -> list[Atom]:
    return [atom for atom in atoms if atom.role not in LAYOUT]


def split(atoms: list[Atom], role: Role) -> list[list[Atom]]:
    pieces: list[list[Atom]] = [[]]
    for atom in atoms:
        if atom.role == role:
            pieces.append([])
        else:
            pieces[-1].append(atom)
    return pieces


def has(atoms: list[Atom], role: Role) -> bool:
    return any(atom.role == role for atom in atoms)


def pair_brackets(atoms: list[Atom]) -> list[Atom]:
    """Nest what brackets enclose, over any number of rows. One with no partner stays `open` or `close`."""
    paired: list[Atom] = []
    opened: list[int] = []
    waiting: Counter[str] = Counter()
    for atom in atoms:
        if atom.role == "close" and (opening := _partner(atom, paired, opened, waiting)):
            while True:
                at = opened.pop()
                waiting[paired[at].text] -= 1
                if paired[at].text == opening:
                    break
            inside = _settle(paired[at + 1 :])
            paired[at:] = [Atom("bracket", opening, paired[at].start, atom.end, [inside])]
            continue
        if atom.role == "open":
            opened.append(len(paired))
            waiting[atom.text] += 1
        elif opened and atom.role == "relation" and paired[-1].role in ("row", "column"):
            # An aligned relation is a step, whatever was left open before it.
            opened.clear()
            waiting.clear()
        paired.append(atom)
    return _settle(paired)


def _partner(closing: Atom, paired: list[Atom], opened: list[int], waiting: Counter[str]) -> str | None:
    if not opened:
        return None
    innermost, own = paired[opened[-1]].text, OPENING[closing.text]
    if innermost == "." and own in "|[":
        return "." if own == "|" or not waiting[own] else own
    if {innermost, own} == {"(", "["} and len(paired) - opened[-1] < 12:
        is_interval = [atom.text for atom in paired[opened[-1] :]].count(",") == 1
        if is_interval and not (own == "[" and waiting[own]):
            return innermost
    return own if waiting[own] else None


def _settle(atoms: list[Atom]) -> list[Atom]:
    """A `\\left.` that found no partner is nothing, and a sized bar that found none is a plain bar."""
    for atom in atoms:
        if atom.role in ("open", "close") and atom.text in "|‖":
            atom.role = "bar"
    return [atom for atom in atoms if atom.role != "open" or atom.text != "."]
