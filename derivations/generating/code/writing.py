"""A module's formulas as Python functions. Their names are identifiers, and all else is our own text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from textwrap import indent

from derivations.algebra.terms import Term
from derivations.generating.code.emitting import Emitter
from derivations.generating.code.formulas import Formula, Formulas
from derivations.generating.code.sharing import share
from derivations.generating.code.signature import Signature, layout
from derivations.generating.code.splitting import SCORE
from derivations.generating.code.vocabulary import Array


def define(name: str, positional: Sequence[str], keywords: Sequence[str], returns: str, *body: str) -> str:
    arguments = ", ".join([*positional, *(["*", *keywords] if keywords else [])])
    return f"def {name}({arguments}) -> {returns}:\n" + indent("\n".join(body), "    ")


def shape_check(arrays: Sequence[Array]) -> list[str]:
    names = ", ".join(array.name for array in arrays)
    targets = names if len(arrays) > 1 else f"({names},)"
    return [f"{targets} = engine.shaped({layout(arrays)!r}, {names})"] if arrays else []


def _type(axes: Sequence[object]) -> str:
    return "engine.Array" if axes else "float"


class Writer:
    def __init__(self, formulas: Formulas, inputs: Sequence[str] | None = None) -> None:
        self.formulas = formulas
        self.vocabulary = formulas.vocabulary
        self.signature = Signature(self.vocabulary, formulas.stable.entry, inputs)
        self.emitter = Emitter(self.vocabulary)

    def derivatives(self, derived: Sequence[Term]) -> list[str]:
        """`loss`, `gradient` and `hessian`."""
        parameters = self.signature.parameters
        names = ", ".join(array.name for array in parameters)
        gradient, blocks = self.formulas.gradient(derived), self.formulas.hessian()
        if len(parameters) == 1 and len(parameters[0].shape) < 2:
            hessian = self.result(blocks[0])
            about = f"The second derivatives of the loss by {names}."
        else:
            rows = ", ".join(f"[{', '.join(map(self.array, row))}]" for row in blocks)
            hessian = f"engine.symmetric([{rows}])", "engine.Array"
            about = f"The matrix of second derivatives by the entries of {names}, in that order."
        return [
            self.function("loss", "The value of the loss.", *self.result([self.formulas.value])),
            self.function("gradient", f"The derivatives of the loss by {names}.", *self.result(gradient)),
            self.function("hessian", about, *hessian),
        ]

    def closed_form(self, solutions: Mapping[str, Term]) -> str:
        """Each parameter is assigned in turn, since later ones may use earlier ones."""
        solved = self.formulas.closed_form(solutions)
        names = [array.name for array in self.signature.parameters]
        code, returns = self.result([solved[name] for name in names])
        assignments = [f"{name} = {self.result([formula])[0]}" for name, formula in solved.items()]
        lines = (
            self._share(*assignments, f"return {', '.join(names)}")
            if len(names) > 1
            else self.returning(code)
        )
        about = f"The {', '.join(names)} at which the gradient vanishes, straight from the derived formula."
        return self._checked("closed_form", about, [], returns, lines)

    def array(self, formula: Formula) -> str:
        return self.emitter.array(*formula)

    def result(self, formulas: Sequence[Formula]) -> tuple[str, str]:
        """Code and its type: one value, or a tuple of several."""
        code = ", ".join(f"{'np.asarray' if f.axes else 'float'}({self.array(f)})" for f in formulas)
        types = ", ".join(_type(formula.axes) for formula in formulas)
        return code, types if len(formulas) == 1 else f"tuple[{types}]"

    def function(self, name: str, about: str, code: str, returns: str) -> str:
        return self._checked(name, about, self.signature.parameters, returns, self.returning(code))

    def _checked(self, name: str, about: str, parameters: list[Array], returns: str, lines: list[str]) -> str:
        """A function of the data that first checks the shapes of what it is given."""
        positional = parameters + self.signature.arrays
        check = shape_check(positional + self.signature.scalars)
        arguments = [f"{array.name}: {'engine.Data' if array.shape else 'float'}" for array in positional]
        keywords = self.signature.keywords(self.signature.counts)
        body = self.measured(lines, positional)
        return define(name, arguments, keywords, returns, f'"""{about}"""', *check, *body)

    def measured(self, lines: list[str], arrays: Sequence[Array], but: Sequence[str] = ()) -> list[str]:
        sizes = self.signature.measurements("\n".join(lines), arrays)
        return [*(f"{name} = {how}" for name, how in sizes.items() if name not in but), *lines]

    def returning(self, code: str) -> list[str]:
        return self._share(f"return {code}")

    def _share(self, *statements: str) -> list[str]:
        scope = [*self.vocabulary.arrays, *map(str, self.vocabulary.sizes.values())]
        arrays = ["score", *(array.name for array in self.vocabulary.arrays.values() if array.shape)]
        return share("\n".join(statements), scope, arrays, self._known)

    @cached_property
    def _known(self) -> dict[str, str]:
        """Customary names, for code that turns out to be shared."""
        known = {}
        if rows := self.formulas.row_sum:
            response = rows.entry(next(array for array in self.signature.arrays if array in rows.per_row))
            known = {rows.score: "scores", response - rows.score: "residual", response - SCORE: "residual"}
        elif squares := self.formulas.squares:
            known = {squares.residual: "residual"}
        return {self.emitter.code(expr).text: name for expr, name in known.items()}
