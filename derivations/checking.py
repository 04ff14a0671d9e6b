"""Check a step, a text or a file."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from derivations.algebra.terms import ShapeError
from derivations.errors import DerivationsError
from derivations.judging.conditions import missing_condition
from derivations.judging.placing import reports
from derivations.judging.steps import Walk
from derivations.judging.verdicts import judge
from derivations.meaning.snippets import one_step
from derivations.meaning.statements import statements
from derivations.reading.document import Document
from derivations.reading.files import read_file, read_text
from derivations.results import Kind, Report, Step, Verdict


def check(lhs: object, rhs: object, given: Iterable[object] = ()) -> Step:
    """Judge `lhs = rhs`, both in LaTeX or both in SymPy. The step is true only if proved or tested.

    `given` holds definitions, shapes and conditions, in the same language as the sides.
    """
    facts: list[object] = (
        [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    )
    parts = [lhs, rhs, *facts]
    if not any(isinstance(part, str) for part in parts):
        return _check_sympy(lhs, rhs, facts)
    if not all(isinstance(part, str | int | float) and not isinstance(part, bool) for part in parts):
        raise DerivationsError("give both sides and all that is given in LaTeX, or all of them in SymPy")
    step = Walk(one_step(str(lhs), str(rhs), map(str, facts))).last_claim()
    return replace(step, left=str(lhs), right=str(rhs))


def _check_sympy(lhs: object, rhs: object, given: list[object]) -> Step:
    from derivations.algebra.from_sympy import UnsupportedError
    from derivations.algebra.printing import latex
    from derivations.algebra.sympy_claims import claim_from_sympy

    try:
        claim = claim_from_sympy(lhs, rhs, given)
    except ShapeError as error:
        return Step(Verdict.WRONG, Kind.SHAPE_MISMATCH, str(error))
    except UnsupportedError as error:
        return Step(Verdict.UNCHECKED, Kind.UNSUPPORTED, str(error))
    step = judge(claim)
    if step.verdict is Verdict.WRONG and (found := missing_condition(claim)):
        step = found[1]
    return replace(step, left=latex(claim.equation.left), right=latex(claim.equation.right))


def check_document(document: Document) -> list[Report]:
    """One report for the document's own file, then one for each file that it takes in."""
    return reports(document, Walk(statements(document), document.macros_missing).steps())


def check_file(path: str | PathLike[str], macros: str | PathLike[str] | None = None) -> Report:
    """Judge every relation in a Markdown, TeX or notebook file, and in the files that it takes in."""
    return _joined(check_document(read_file(Path(path), Path(macros) if macros else None)))


def check_text(text: str) -> Report:
    """Judge every relation in Markdown text."""
    return _joined(check_document(read_text(text)))


def _joined(found: list[Report]) -> Report:
    steps = tuple(step for report in found for step in report.steps)
    return Report(found[0].path, steps, tuple(note for report in found for note in report.notes))
