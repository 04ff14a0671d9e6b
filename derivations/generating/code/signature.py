"""What the generated functions take, in which order, and how they check it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import sympy

from derivations.generating.code.indexed import Expr
from derivations.generating.code.naming import identifier
from derivations.generating.code.vocabulary import Array, Vocabulary


class Signature:
    def __init__(self, vocabulary: Vocabulary, loss: Expr, inputs: Sequence[str] | None = None) -> None:
        self.vocabulary = vocabulary
        self.parameters = list(vocabulary.parameters)
        self.arrays = _as_asked(vocabulary, inputs) if inputs else _customary(vocabulary, loss)
        self.scalars = [array for array in vocabulary.data if not array.shape]
        sizes = list(vocabulary.sizes.values())
        self.unmeasured = [size.name for size in sizes if size not in _measures(self.arrays)]
        """Sizes that the data do not show, such as a rank, so that `fit` has to be told them."""
        self.counts = [size.name for size in sizes if size not in _measures(self.parameters + self.arrays)]
        """Those of them that the parameters do not show either."""
        for array in vocabulary.arrays.values():
            if not all(re.fullmatch(r"\d+|\w+( [+-] \d+)?", str(size)) for size in array.shape):
                raise vocabulary.refusal(f"the shape of {array.name} is unclear: {layout([array])}")

    def keywords(self, sizes: Iterable[str]) -> list[str]:
        return [*(f"{array.name}: float" for array in self.scalars), *(f"{name}: int" for name in sizes)]

    def measurements(self, code: str, arrays: Sequence[Array]) -> dict[str, str]:
        """For each size that `code` mentions, how to read it off one of the arrays."""
        words = set(re.findall(r"(?<![.\w])\w+", code))
        return {size.name: how for size, how in _measures(arrays).items() if size.name in words}


def layout(arrays: Iterable[Array]) -> str:
    """As `engine.shaped` reads it: `X[N, M], y[N], lam`."""
    return ", ".join(f"{array.name}{list(array.shape) or ''}" for array in arrays)


def _measures(arrays: Sequence[Array]) -> dict[Expr, str]:
    found: dict[Expr, str] = {}
    for array in arrays:
        for axis, size in enumerate(array.shape):
            extra, symbol = size.as_coeff_Add()
            length = f"np.shape({array.name})[{axis}]" if axis else f"len({array.name})"
            if symbol.is_Symbol:
                found.setdefault(symbol, str(sympy.Symbol(length) - extra))
    return found


def _as_asked(vocabulary: Vocabulary, inputs: Sequence[str]) -> list[Array]:
    arrays = {array.name: array for array in vocabulary.data if array.shape}
    names = [name if name in arrays else identifier(name) for name in inputs]
    if sorted(names) != sorted(arrays):
        raise vocabulary.refusal(
            f"the inputs must name each of {', '.join(arrays)} once, not {', '.join(names)}"
        )
    return [arrays[name] for name in names]


def _customary(vocabulary: Vocabulary, loss: Expr) -> list[Array]:
    """The design matrix, the response, then the other arrays as they first appear."""
    spelled = list(vocabulary.loss.spellings)
    arrays = [array for array in vocabulary.data if array.shape]
    arrays.sort(key=lambda array: (*spelled, array.key[0][0]).index(array.key[0][0]))
    factors, terms = _beside_parameters(loss, vocabulary)

    def take(*tests: set[str]) -> list[Array]:
        for names in tests:
            for array in arrays:
                if array.name in names:
                    arrays.remove(array)
                    return [array]
        return []

    matrices = {array.name for array in arrays if len(array.shape) > 1} - {"Y"}
    regressors = {array.name for array in arrays if array.key[0][0] in ("x", "X")}
    design = take(factors & matrices & regressors, factors & matrices, regressors, factors - {"y", "Y"})
    response = take({"y", "Y"}, terms, {"t"})
    return design + response + arrays


def _beside_parameters(loss: Expr, vocabulary: Vocabulary) -> tuple[set[str], set[str]]:
    """The arrays that multiply a parameter, and those that are set against something that varies."""
    factors: set[str] = set()
    terms: set[str] = set()
    names = {array.name for array in vocabulary.parameters}
    for part in sympy.preorder_traversal(loss):
        if part.is_Mul and names & (found := {_name(factor) for factor in part.args}):
            factors |= found
        if part.is_Add and vocabulary.varies(part):
            terms |= {_name(term.as_coeff_Mul()[1]) for term in part.args}
    return factors, terms


def _name(expr: Expr) -> str:
    return str(expr.base.name if expr.is_Indexed else expr.name if expr.is_Symbol else "")
