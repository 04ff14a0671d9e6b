"""The `fit` of a module, and the `LOSS` that it hands to the engine or to SciPy."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from derivations.algebra.claims import Property
from derivations.generating.code.formulas import Formula
from derivations.generating.code.indexed import Expr
from derivations.generating.code.signature import layout
from derivations.generating.code.splitting import SCORE, RowSum
from derivations.generating.code.vocabulary import Array
from derivations.generating.code.writing import Writer, define, shape_check

MATRICES = {Property.SYMMETRIC: "symmetric", Property.POSITIVE_DEFINITE: "positive definite"}


def table(entries: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{name!r}: {value}" for name, value in entries.items()) + "}"


def by_name(names: Iterable[str]) -> str:
    return table({name: name for name in names})


class ByRows:
    """A sum over rows, of which the engine needs only one row's part and its two derivatives."""

    def __init__(self, writer: Writer, rows: RowSum) -> None:
        self.writer, self.rows, self.signature = writer, rows, writer.signature
        self.per_row = [array for array in self.signature.arrays if array in rows.per_row]
        self.fixed = [array for array in self.signature.arrays if array not in (rows.design, *rows.per_row)]
        counted = rows.value.free_symbols | (rows.penalty.free_symbols & rows.row.size.free_symbols)
        measured = (size.name for size in writer.vocabulary.sizes.values() if size in counted)
        self.sizes = list(dict.fromkeys([*measured, *self.signature.counts]))
        arrays = (f"{array.name}: engine.Array" for array in self.fixed)
        self.keywords = [*arrays, *self.signature.keywords(self.sizes)]

    def definitions(self, title: str, **more: str) -> list[str]:
        formulas, rows = self.writer.formulas, self.rows
        value, slope, curvature = formulas.row_formulas(rows)
        penalty = formulas.penalty(rows) if rows.penalty != 0 else []
        parts = {
            "value": self.row_function("value", "One row's part of the loss.", value),
            "slope": self.row_function("slope", "Its derivative by the score.", slope),
            "curvature": self.row_function("curvature", "Its second derivative by the score.", curvature),
        }
        response = rows.entry(self.per_row[0])
        if (careful := formulas.careful_slope(rows, response)) is not None:
            about = "The slope again: slower, but it does not cancel as it nears zero."
            parts["careful_slope"] = self.row_function("careful_slope", about, careful)
        if penalty:
            parts["penalty"] = self._penalty(penalty)
        if (mean := formulas.mean(rows, response)) is not None:
            about = '"""The response that a score predicts: the one at which the slope is zero."""'
            body = self.writer.returning(self.writer.array(Formula(mean)))
            parts["mean"] = define("_mean", ["score: engine.Array"], [], "engine.Values", about, *body)
        fields = {"name": repr(title), **{name: f"_{name}" for name in parts}}
        if not curvature.has(SCORE) and not (penalty and formulas.vocabulary.varies(penalty[2].entry)):
            fields["quadratic"] = "True"
        if not rows.weights.shape:
            fields["one_column"] = "True"
        fields["domains"] = _domains(formulas.vocabulary.data)
        fields["parameters"] = repr(
            (rows.weights.name, rows.intercept.name if rows.intercept else "intercept")
        )
        return [*parts.values(), _loss("engine.Loss", fields | more)]

    def row_function(self, name: str, about: str, formula: Expr) -> str:
        positional = ["score: engine.Array", *(f"{array.name}: engine.Array" for array in self.per_row)]
        body = self.writer.returning(self.writer.emitter.code(formula).text)
        return define(f"_{name}", positional, self.keywords, "engine.Values", f'"""{about}"""', *body)

    def fit(self) -> str:
        arrays = [self.rows.design, *self.per_row]
        settings = {array.name: array.name for array in self.fixed + self.signature.scalars}
        settings |= {size: size for size in self.sizes}
        settings |= self.signature.measurements(" ".join(self.sizes), arrays)
        given = [by_name(array.name for array in arrays), *([table(settings)] if settings else [])]
        if self.rows.intercept:
            given += [
                "intercept=True",
                f"start=engine.named({[array.name for array in self.signature.parameters]}, start)",
            ]
        else:
            given.append("start=start")
        call = f"engine.fit(LOSS, {', '.join(given)})"
        remark = "The rows may be in arrays, frames or Dask collections."
        return _fit(self.writer, self.signature.counts, "engine.Fit", remark, call)

    def _penalty(self, formulas: Sequence[Formula]) -> str:
        arrays = [self.rows.weights, *self.fixed]
        lines = self.writer.returning(", ".join(map(self.writer.array, formulas)))
        return define(
            "_penalty",
            [f"{self.rows.weights.name}: engine.Array"],
            self.keywords,
            "tuple[engine.Values, engine.Values, engine.Values]",
            '"""The rest of the loss, its gradient, and its Hessian or the diagonal of that."""',
            *(shape_check(arrays) if self.fixed else []),
            *self.writer.measured(lines, arrays, but=self.sizes),
        )


def by_search(writer: Writer, title: str, solved: bool) -> list[str]:
    """Any other loss, with its residuals if it is a sum of squares."""
    signature, vocabulary = writer.signature, writer.vocabulary
    parts = {}
    if not solved and (squares := writer.formulas.residuals()):
        residual, columns = squares
        jacobian = f"[{', '.join(map(writer.array, columns))}]", "list[engine.Array]"
        parts["residuals"] = writer.function(
            "_residuals", "What the loss squares.", *writer.result([residual])
        )
        parts["jacobian"] = writer.function("_jacobian", "Its derivatives by each parameter.", *jacobian)
    stated = ((array.name, vocabulary.stated(array.key)) for array in signature.parameters)
    fields = {
        "name": repr(title),
        "parameters": repr(layout(signature.parameters)),
        "data": repr(layout(signature.arrays + signature.scalars)),
        **{name: name for name in ("loss", "gradient", "hessian", *["closed_form"] * solved)},
        **{name: f"_{name}" for name in parts},
        "domains": _domains(vocabulary.arrays.values()),
        "matrices": table(
            {name: repr(MATRICES[p]) for name, known in stated for p in MATRICES if p in known}
        ),
    }
    return [*parts.values(), _loss("engine.Objective", fields), _fit_by_search(writer)]


def _fit_by_search(writer: Writer) -> str:
    signature = writer.signature
    given = [by_name(array.name for array in signature.arrays + signature.scalars)]
    sizes = [size for size in signature.unmeasured if size not in signature.counts]
    given += [
        f"{key}={by_name(names)}" for key, names in (("counts", signature.counts), ("sizes", sizes)) if names
    ]
    call = f"engine.minimise(LOSS, {', '.join(given)}, start=start)"
    return _fit(
        writer, signature.unmeasured, "engine.Minimum", "`start` holds a guess for each parameter.", call
    )


def _fit(writer: Writer, sizes: Sequence[str], returns: str, remark: str, call: str) -> str:
    positional = [f"{array.name}: engine.Data" for array in writer.signature.arrays]
    keywords = ["start: engine.Data | None = None", *writer.signature.keywords(sizes)]
    about = f'"""Minimise the loss, or raise a `solvers.SolverError` that says why not.\n\n{remark}\n"""'
    return define("fit", positional, keywords, returns, about, f"return {call}")


def _domains(arrays: Iterable[Array]) -> str:
    return table({array.name: repr(array.domain) for array in arrays if array.domain})


def _loss(kind: str, fields: Mapping[str, str]) -> str:
    return f"LOSS = {kind}({''.join(f'{key}={value}, ' for key, value in fields.items() if value != '{}')})"
