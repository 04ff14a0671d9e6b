"""Judge the formulas that an article prints against those derived from its loss."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Claim, Equation, Fact, Range
from derivations.algebra.printing import plain
from derivations.algebra.terms import Let, ShapeError, Term, Variable
from derivations.algebra.walking import free_families, free_integers
from derivations.generating.deriving import Derivation
from derivations.generating.models import M, N, i
from derivations.judging.verdicts import judge
from derivations.results import Kind, Step, Verdict

j = Affine.of("j")
X_i, X_ij, w_j = Variable("X", (i,), (M,)), Variable("X", (i, j)), Variable("w", (j,))
_RANGES = (Range("i", ONE, N), Range("j", ONE, M))


@dataclass(frozen=True)
class Formula:
    """True only when proved."""

    name: str
    text: str
    step: Step

    def __bool__(self) -> bool:
        return self.step.verdict is Verdict.PROVED


@dataclass(frozen=True)
class Slip:
    """A wrong step of an article. True when it is refuted and its correction is proved."""

    printed: Formula
    correction: Formula

    def __bool__(self) -> bool:
        return self.printed.step.verdict is Verdict.WRONG and bool(self.correction)


@dataclass(frozen=True)
class Algebra:
    loss: str
    definitions: tuple[str, ...]
    formulas: tuple[Formula, ...]
    slips: tuple[Slip, ...] = ()


@dataclass(frozen=True)
class Notation:
    """An article's short names, each defined by the data and the names before it."""

    names: Mapping[Variable, Term]

    @property
    def definitions(self) -> tuple[str, ...]:
        return tuple(f"{plain(name)} = {plain(value)}" for name, value in self.names.items())

    def formula(self, name: str, left: Term, right: Term, *facts: Fact, label: str = "") -> Formula:
        """Judge `left = right` for all sizes. `label` is shown in place of the left side."""
        equation = Equation(put(self.names, left), put(self.names, right))
        free = free_integers(equation.left) | free_integers(equation.right)
        ranges = (found for found in _RANGES if found.symbol in free)
        step = judge(Claim(equation, (*facts, *ranges)))
        return Formula(name, f"{label or plain(left)} = {plain(right)}", step)

    def misshapen(self, name: str, text: str, sides: Callable[[], tuple[Term, Term]]) -> Formula:
        """Judge a step whose shapes may not fit, so that its terms cannot even be built."""
        try:
            return self.formula(name, *sides())
        except ShapeError as error:
            return Formula(name, text, Step(Verdict.WRONG, Kind.SHAPE_MISMATCH, str(error)))


def solution(derivation: Derivation, parameter: Variable) -> Term:
    """The derived closed form of a parameter, in terms of the data alone."""
    named = {plain(variable): variable for variable in derivation.loss.parameters}
    return put({named[name]: value for name, value in (derivation.solutions or {}).items()}, parameter)


def put(values: Mapping[Variable, Term], term: Term) -> Term:
    for variable, value in reversed(list(values.items())):
        if variable.family in free_families(term):
            term = Let(variable, value, term)
    return term
