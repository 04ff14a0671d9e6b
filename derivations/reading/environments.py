"""What an environment is: rows of statements, a matrix, or a distinction of cases."""

from __future__ import annotations

from derivations.reading.atoms import LAYOUT, Atom, has, pair_brackets, split, visible
from derivations.reading.vocabulary import CASES, EQUATIONS, MATRICES


def add_environment(environment: Atom, atoms: list[Atom]) -> None:
    """Rows of statements join the formula's own rows; a matrix or a distinction of cases is one factor."""
    name, inside = environment.text, environment.parts[0]
    while atoms and atoms[-1].role in ("space", "gap"):
        atoms.pop()
    braced = bool(atoms) and (atoms[-1].role, atoms[-1].text) == ("open", "{")
    before = next((atom for atom in atoms[-1 - braced : -6 : -1] if atom.role not in LAYOUT), None)
    is_value = before is not None and before.role in ("relation", "sign", "operator") and before.text != "→"
    paired = pair_brackets(inside)
    states = has(paired, "relation")
    is_cases = name in CASES or (braced and "matrix" not in name[1:] and (states or has(paired, "column")))
    if is_cases and braced:
        environment.start = atoms.pop().start
    if is_cases and (is_value or not _is_system(paired) or _follows_factor(before)):
        environment.role = "cases"
    elif name in EQUATIONS or (states and (name in MATRICES or is_cases)):
        edge = Atom("row", "", environment.start, environment.start)
        atoms += [edge, *inside, edge]
        return
    elif name == "subarray":
        atoms += as_list(paired)
        return
    elif name not in MATRICES:
        environment.role, environment.text = "bad", f"the environment {name} is not read"
    environment.parts = [paired]
    atoms.append(environment)


def _is_system(atoms: list[Atom]) -> bool:
    """Whether the first row is an equation, and not a value with its condition."""
    first, *others = split(split(atoms, "row")[0], "column")
    return has(first, "relation") or any(has(visible(cell)[:1], "relation") for cell in others)


def _follows_factor(before: Atom | None) -> bool:
    return before is not None and before.role in ("name", "number", "fraction", "below", "above")


def as_list(atoms: list[Atom]) -> list[Atom]:
    return [Atom("separator", ",", atom.start, atom.end) if atom.role == "row" else atom for atom in atoms]
