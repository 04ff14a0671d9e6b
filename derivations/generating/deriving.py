"""From a loss to its proved gradient, Hessian and closed form."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from os import PathLike
from typing import Any

import sympy as sp

from derivations.algebra.claims import Loss
from derivations.algebra.printing import plain
from derivations.algebra.terms import Term, Variable
from derivations.errors import DerivationsError
from derivations.generating.chains import Line
from derivations.generating.entries import entry, substituted
from derivations.generating.sympy_losses import Vocabulary, loss_from_sympy
from derivations.generating.working import Working


class ByParameter(dict[Any, Any]):
    """Results by the parameter's name, or by its SymPy symbol."""

    def __missing__(self, key: Any) -> Any:
        name = tuple(map(str, key)) if isinstance(key, tuple) else str(key)
        if name not in self:
            raise KeyError(key)
        return self[name]


@dataclass(frozen=True, eq=False, repr=False)
class Derivation:
    """Every formula here is proved. The Hessian and the closed form are worked out on first use."""

    working: Working
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    @property
    def loss(self) -> Loss:
        return self.working.loss

    @property
    def gradient(self) -> Any:
        """A SymPy expression; with several parameters, a mapping of them."""
        entries = (self.vocabulary.subscripts.get(parameter.name) for parameter in self.loss.parameters)
        terms = (entry(term, *at) if at else term for term, at in zip(self.gradients, entries, strict=True))
        return self._by_parameter(zip(self._names, terms, strict=True))

    @property
    def hessian(self) -> Any:
        """With several parameters, a mapping from each pair of them to its block."""
        rows = zip(self._names, self.hessians, strict=True)
        return self._by_parameter(
            ((one, other), block) for one, row in rows for other, block in zip(self._names, row, strict=True)
        )

    @property
    def solution(self) -> Any:
        """Where the gradient is zero, or None if no closed form was found."""
        if self.working.closed_form is None:
            return None
        values: dict[Any, Term] = {}
        for root in self.working.closed_form.roots:
            values[root.parameter] = reduce(
                lambda term, known: substituted(term, *known), values.items(), root.value
            )
        return self._by_parameter((self._name(parameter), value) for parameter, value in values.items())

    @cached_property
    def gradients(self) -> tuple[Term, ...]:
        return tuple(map(self.working.gradient, self.loss.parameters))

    @cached_property
    def hessians(self) -> tuple[tuple[Term, ...], ...]:
        parameters = self.loss.parameters
        return tuple(tuple(self.working.hessian(one, other) for other in parameters) for one in parameters)

    @property
    def solutions(self) -> dict[str, Term] | None:
        """By name, each in terms of the data and of those before it."""
        solved = self.working.closed_form
        return {plain(root.parameter): root.value for root in solved.roots} if solved else None

    @property
    def steps(self) -> tuple[Line, ...]:
        working = self.working
        chains = [working.rewriting, *working.first.values(), *working.second.values()]
        chains += [part.chain for part in (working.closed_form, working.convexity) if part]
        return tuple(line for chain in chains for line in chain)

    @property
    def assumptions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(assumption for line in self.steps for assumption in line.step.assumptions))

    def markdown(self) -> str:
        """The worked derivation, as a note that stands alone."""
        from derivations.generating.notes import note

        return note(self.working)

    def lambdify(self, inputs: Sequence[str] | None = None) -> Any:
        """A module in memory with `fit`, `loss`, `gradient` and `hessian`."""
        from derivations.generating import modules

        return modules.lambdify(self, inputs)

    def write(self, path: str | PathLike[str], inputs: Sequence[str] | None = None) -> Any:
        """Write that module to a file."""
        from derivations.generating import modules

        return modules.write(self, path, inputs)

    def __repr__(self) -> str:
        lines = (
            f"∂{self.loss.name}/∂{plain(p)} = {plain(g)}"
            for p, g in zip(self.loss.parameters, self.gradients, strict=True)
        )
        return "\n".join([f"{self.loss.name} = {plain(self.loss.term)}", *lines])

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def _repr_latex_(self) -> str:
        from derivations.generating.notes import summary

        return summary(self.working)

    @property
    def _names(self) -> list[str]:
        return [self._name(parameter) for parameter in self.loss.parameters]

    def _name(self, parameter: Variable) -> str:
        return str(self._write(parameter)) if parameter.indices else parameter.name

    def _write(self, term: Term) -> Any:
        shaped = [self.loss.term, *self.loss.parameters, *self.gradients]
        return self.vocabulary.with_matrices_of(shaped).write(term, self.working.layout)

    def _by_parameter(self, terms: Iterable[tuple[Any, Term]]) -> Any:
        results = ByParameter((key, self._write(term)) for key, term in terms)
        return next(iter(results.values())) if len(results) == 1 else results


def parameter_names(wrt: Any) -> list[Any]:
    """One parameter, a sequence of them, or their names between commas."""
    if isinstance(wrt, str):
        wrt = [name.strip() for name in re.split(r",(?![^{]*\})", wrt) if name.strip()]
    if wrt is None or (isinstance(wrt, list | tuple) and not wrt):
        raise DerivationsError("name the parameters of the loss with `wrt`")
    return list(wrt) if isinstance(wrt, list | tuple | sp.MatrixBase) else [wrt]


def derive(loss: Any, wrt: Any = None, given: Any = ()) -> Derivation:
    """Derive from a loss in LaTeX or SymPy. `wrt` names its parameters, and `given` what may be assumed."""
    vocabulary = Vocabulary()
    if not isinstance(loss, Loss):
        parameters = parameter_names(wrt)
        if isinstance(loss, str):
            from derivations.meaning.losses import loss_from_latex

            loss = loss_from_latex(loss, list(map(str, parameters)), given)
        else:
            loss, vocabulary = loss_from_sympy(loss, parameters, given)
    try:
        return Derivation(Working(loss), vocabulary)
    except DerivationsError as error:
        error.args = (f"{loss.origin}: {error}",) if loss.origin else error.args
        raise
