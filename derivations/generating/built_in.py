"""The modules in `solvers`, made like a user's but with a `fit` that has the customary options.

`python -m derivations.generating.built_in` writes them anew.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from derivations.algebra.terms import Stack
from derivations.generating.code.fitting import ByRows, by_name, table
from derivations.generating.code.formulas import Formulas
from derivations.generating.code.naming import prose
from derivations.generating.code.writing import Writer, define
from derivations.generating.deriving import derive
from derivations.generating.models import MODELS, NOT_NEGATIVE, PENALTY, Model, N
from derivations.generating.modules import assemble, formatted, require_ours
from derivations.saving import write_atomically

_FOLDER = Path(__file__).parents[2] / "solvers"
_LINE_LENGTH = 110
_OPTIONS = {
    "intercept": ("bool", "Whether a constant, which is never penalised, is added to each score."),
    "weights": ("engine.Data | None", "A factor for each row's part of the loss."),
    "lam": ("float", "The λ of the penalty λ‖w‖²."),
    "start": ("engine.Data | None", "The coefficients from which the search begins."),
}
_DESCEND = '''
def descend(
    X: engine.Data, y: engine.Data, *, rate: float, steps: int, start: engine.Data | None = None
) -> engine.Descent:
    """Gradient descent at a fixed rate, from `start` or from zero, with its whole history."""
    X, y = engine.checked({"X": X, "y": y})
    first = np.zeros(X.shape[-1]) if start is None else start
    return engine.descend(lambda w: w - rate * gradient(w, X, y), lambda w: loss(w, X, y), first, steps)'''


def source(model: Model) -> str:
    derivation = derive(model.loss)
    writer = Writer(Formulas(model.loss))
    parts = writer.derivatives(derivation.gradients)
    parts.append(writer.closed_form(derivation.solutions) if derivation.solutions else _DESCEND)
    fitter = _fitter(model, writer)
    fields = {}
    if model.normaliser is not None:
        formula = fitter.writer.formulas.log_likelihood(fitter.rows, Stack("i", N, model.normaliser))
        parts.append(fitter.row_function("log_likelihood", "One row's log-likelihood.", formula))
        fields["log_likelihood"] = "_log_likelihood"
    if model.response:
        fields["domains"] = table({"y": repr(model.response), "lam": repr("non-negative")})
    parts += [*fitter.definitions(model.title, **fields), _fit(model, writer)]
    return formatted(assemble(f"{model.title}.", writer, derivation.solutions, parts), _LINE_LENGTH)


def _fitter(model: Model, writer: Writer) -> ByRows:
    if "lam" in model.options and "lam" not in writer.vocabulary.arrays:
        writer = Writer(Formulas(replace(model.loss, term=model.loss.term + PENALTY, facts=(NOT_NEGATIVE,))))
    assert writer.formulas.row_sum, "every built-in loss is a sum over rows"
    return ByRows(writer, writer.formulas.row_sum)


def _fit(model: Model, writer: Writer) -> str:
    arrays = [array.name for array in writer.signature.arrays]
    keywords = [f"{name}: {_OPTIONS[name][0]} = {default}" for name, default in model.options.items()]
    explained = (prose(f"{name}: {_OPTIONS[name][1]}", later="    ") for name in model.options)
    about = "\n".join(['"""Minimise the loss on arrays, frames or Dask collections.\n', *explained, '"""'])
    passed = {"intercept": "True"} | {name: name for name in model.options if name != "lam"}
    arguments = [
        by_name(arrays),
        *([by_name(["lam"])] if "lam" in model.options else []),
        *(f"{name}={value}" for name, value in passed.items()),
    ]
    call = f"return engine.fit(LOSS, {', '.join(arguments)})"
    return define("fit", [f"{name}: engine.Data" for name in arrays], keywords, "engine.Fit", about, call)


def refresh() -> None:
    for model in MODELS:
        path = _FOLDER / f"{model.module}.py"
        require_ours(path)
        write_atomically(path, source(model))


if __name__ == "__main__":
    refresh()
