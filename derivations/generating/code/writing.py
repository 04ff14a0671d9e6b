"""The text of a module, function by function. Names in it are identifiers and all else is our own text."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from textwrap import indent

from derivations.algebra.claims import Property
from derivations.algebra.terms import Term
from derivations.generating.code.emitting import Emitter
from derivations.generating.code.formulas import Formula, Formulas
from derivations.generating.code.indexed import Expr
from derivations.generating.code.sharing import share
from derivations.generating.code.signature import Signature, layout
from derivations.generating.code.splitting import SCORE, RowSum
from derivations.generating.code.vocabulary import Array

MATRICES = {Property.SYMMETRIC: "symmetric", Property.POSITIVE_DEFINITE: "positive definite"}


def define(name: str, positional: Sequence[str], keywords: Sequence[str], returns: str, *body: str) -> str:
    arguments = ", ".join([*positional, *(["*", *keywords] if keywords else [])])
    return f"def {name}({arguments}) -> {returns}:\n" + indent("\n".join(body), "    ")


def table(entries: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{name!r}: {value}" for name, value in entries.items()) + "}"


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
            hessian = self._result(blocks[0])
            about = f"The second derivatives of the loss by {names}."
        else:
            rows = ", ".join(f"[{', '.join(map(self._array, row))}]" for row in blocks)
            hessian = f"engine.symmetric([{rows}])", "engine.Array"
            about = f"The matrix of second derivatives by the entries of {names}, in that order."
        return [
            self._function("loss", "The value of the loss.", *self._result([self.formulas.value])),
            self._function("gradient", f"The derivatives of the loss by {names}.", *self._result(gradient)),
            self._function("hessian", about, *hessian),
        ]

    def closed_form(self, solutions: Mapping[str, Term]) -> str:
        """Each parameter is assigned in turn, since later ones may use earlier ones."""
        solved = self.formulas.closed_form(solutions)
        lines: list[str] = []
        for name, formula in solved.items():
            *shared, value = self._share(
                self._result([formula])[0], taken=[line.split()[0] for line in lines]
            )
            lines += [*shared, f"{name} = {value}"]
        names = [array.name for array in self.signature.parameters]
        returns = self._result([solved[name] for name in names])[1]
        about = f"The {', '.join(names)} at which the gradient vanishes, straight from the derived formula."
        result = ", ".join(names) if len(names) > 1 else lines.pop().partition(" = ")[2]
        return self._checked("closed_form", about, [], returns, [*lines, f"return {result}"])

    @property
    def runs_by_rows(self) -> bool:
        return self.formulas.row_sum is not None and len(self.signature.arrays) > 1

    @property
    def rows(self) -> RowSum:
        assert self.formulas.row_sum
        return self.formulas.row_sum

    @property
    def per_row(self) -> list[Array]:
        """The response, then the other arrays with one value a row."""
        return [array for array in self.signature.arrays if array is not self.rows.design]

    @property
    def response(self) -> Expr:
        return self.per_row[0].at(self.rows.row + self.per_row[0].first[0] - 1)

    def fit_by_rows(self, title: str, **more: str) -> list[str]:
        """The functions of one row, and the `LOSS` that hands them to the engine."""
        rows = self.rows
        value, slope, curvature = self.formulas.row_formulas(rows)
        penalty = self.formulas.penalty(rows) if rows.penalty != 0 else []
        mean = self.formulas.mean(rows, self.response)
        parts = {
            "value": self.row_function("value", "One row's part of the loss.", value),
            "slope": self.row_function("slope", "Its derivative by the score.", slope),
            "curvature": self.row_function("curvature", "Its second derivative by the score.", curvature),
        }
        if penalty:
            code = ", ".join(self._array(formula) for formula in penalty)
            about = '"""The rest of the loss, its gradient, and its Hessian or the diagonal of that."""'
            returns = "tuple[engine.Values, engine.Values, engine.Values]"
            arguments = [f"{rows.weights.name}: engine.Array"], self._row_keywords()
            body = self._measured(self._returning(code), [rows.weights], but=self.row_sizes)
            parts["penalty"] = define("_penalty", *arguments, returns, about, *body)
        if mean is not None:
            about = '"""The response that a score predicts: the one at which the slope is zero."""'
            body = self._returning(self.emitter.code(mean).text)
            parts["mean"] = define("_mean", ["score: engine.Array"], [], "engine.Values", about, *body)
        fields = {"name": repr(title), **{name: f"_{name}" for name in parts}}
        if not curvature.has(SCORE) and not (penalty and self.vocabulary.varies(penalty[2].entry)):
            fields["quadratic"] = "True"
        fields["domains"] = self._domains(self.vocabulary.data)
        fields["parameters"] = repr(
            (rows.weights.name, rows.intercept.name if rows.intercept else "intercept")
        )
        return [*parts.values(), _construct("LOSS", "engine.Loss", fields | more)]

    def row_function(self, name: str, about: str, formula: Expr) -> str:
        arrays = ["score", *(array.name for array in self.per_row)]
        body = self._returning(self.emitter.code(formula).text)
        positional = [f"{array}: engine.Array" for array in arrays]
        return define(f"_{name}", positional, self._row_keywords(), "engine.Values", f'"""{about}"""', *body)

    @property
    def row_sizes(self) -> list[str]:
        """The sizes that the engine hands to each row function, such as the N of a mean."""
        rows = self.rows
        sizes = [size for size in self.vocabulary.sizes.values() if _counts_by(rows.value, size)]
        sizes += [rows.row.size] if _counts_by(rows.penalty, rows.row.size) else []
        names = (symbol.name for size in sizes for symbol in size.free_symbols)
        return list(dict.fromkeys([*names, *self.signature.counts]))

    def fit_by_search(self, title: str, solved: bool) -> list[str]:
        """The `LOSS` that SciPy minimises, with its residuals if it is a sum of squares."""
        signature = self.signature
        parts = {}
        if not solved and (squares := self.formulas.residuals()):
            residual, columns = squares
            jacobian = f"[{', '.join(map(self._array, columns))}]", "list[engine.Array]"
            parts["residuals"] = self._function(
                "_residuals", "What the loss squares.", *self._result([residual])
            )
            parts["jacobian"] = self._function("_jacobian", "Its derivatives by each parameter.", *jacobian)
        fields = {
            "name": repr(title),
            "parameters": repr(layout(signature.parameters)),
            "data": repr(layout(signature.arrays + signature.scalars)),
            **{name: name for name in ("loss", "gradient", "hessian", *["closed_form"] * solved)},
            **{name: f"_{name}" for name in parts},
            "domains": self._domains(list(self.vocabulary.arrays.values())),
            "matrices": table(
                {
                    array.name: repr(kind)
                    for array in signature.parameters
                    for stated, kind in MATRICES.items()
                    if stated in self.vocabulary.stated(array.key)
                }
            ),
        }
        return [*parts.values(), _construct("LOSS", "engine.Objective", fields)]

    def _row_keywords(self) -> list[str]:
        return self.signature.keywords(self.row_sizes)

    def _domains(self, arrays: Sequence[Array]) -> str:
        return table({array.name: repr(array.domain) for array in arrays if array.domain})

    def _array(self, formula: Formula) -> str:
        return self.emitter.array(*formula)

    def _result(self, formulas: Sequence[Formula]) -> tuple[str, str]:
        """Code and its type: one value, or a tuple of several."""
        code = ", ".join(f"{'np.asarray' if f.axes else 'float'}({self._array(f)})" for f in formulas)
        types = ", ".join(_type(formula.axes) for formula in formulas)
        return code, types if len(formulas) == 1 else f"tuple[{types}]"

    def _function(self, name: str, about: str, code: str, returns: str) -> str:
        return self._checked(name, about, self.signature.parameters, returns, self._returning(code))

    def _checked(self, name: str, about: str, parameters: list[Array], returns: str, lines: list[str]) -> str:
        """A function of the data that first checks the shapes of what it is given."""
        positional = parameters + self.signature.arrays
        given = positional + self.signature.scalars
        names = ", ".join(array.name for array in given)
        check = [f"[{names}] = engine.shaped({layout(given)!r}, {names})"] if given else []
        check = [re.sub(r"^\[(.*,.*?)\] =", r"\1 =", line) for line in check]
        arguments = [f"{array.name}: {'engine.Data' if array.shape else 'float'}" for array in positional]
        keywords = self.signature.keywords(self.signature.counts)
        body = self._measured(lines, positional)
        return define(name, arguments, keywords, returns, f'"""{about}"""', *check, *body)

    def _measured(self, lines: list[str], arrays: Sequence[Array], but: Sequence[str] = ()) -> list[str]:
        sizes = self.signature.measurements("\n".join(lines), arrays)
        return [*(f"{name} = {how}" for name, how in sizes.items() if name not in but), *lines]

    def _returning(self, code: str) -> list[str]:
        *lines, result = self._share(code)
        return [*lines, f"return {result}"]

    def _share(self, code: str, taken: Sequence[str] = ()) -> list[str]:
        arrays = self.vocabulary.arrays.values()
        scope = [*self.vocabulary.arrays, *map(str, self.vocabulary.sizes.values()), *taken]
        return share(code, scope, ["score", *(array.name for array in arrays if array.shape)], self._known())

    def _known(self) -> dict[str, str]:
        """Customary names, for code that turns out to be shared."""
        known = {}
        if self.runs_by_rows:
            for score in (self.rows.score, SCORE):
                known[self.emitter.code(self.response - score).text] = "residual"
            known[self.emitter.code(self.rows.score).text] = "scores"
        elif squares := self.formulas.squares:
            known[self.emitter.code(squares.residual).text] = "residual"
        return known


def _counts_by(expr: Expr, size: Expr) -> bool:
    return bool(size.free_symbols & expr.free_symbols)


def _construct(name: str, kind: str, fields: Mapping[str, str]) -> str:
    return f"{name} = {kind}({''.join(f'{key}={value}, ' for key, value in fields.items() if value != '{}')})"
