"""What a SymPy script needs in place of the calls that SymPy evaluates too early, or wrongly."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy as sp
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra.claims import Property
from derivations.algebra.functions import FUNCTIONS
from derivations.errors import DerivationsError


def expression(value: object) -> Any:
    """A SymPy object. Text is refused, because SymPy would run it as code."""
    try:
        return sp.sympify(value, strict=True)
    except sp.SympifyError:
        raise DerivationsError(f"expected a SymPy expression or a number, not {value!r}") from None


def _shape(expr: Any) -> tuple[Any, Any]:
    return tuple(expr.shape) if getattr(expr, "is_Matrix", False) else (1, 1)


class Sigmoid(sp.Function):  # type: ignore[misc]
    """1 / (1 + exp(-t))."""

    def fdiff(self, argindex: int = 1) -> Any:
        return self * (1 - self)

    def _eval_rewrite_as_exp(self, t: Any, **hints: Any) -> Any:
        return 1 / (1 + sp.exp(-t))

    def _eval_evalf(self, precision: int) -> Any:
        return self.rewrite(sp.exp)._eval_evalf(precision) if self.args[0].is_number else None

    def _pythoncode(self, printer: Any) -> Any:
        return f"({printer._print(self.rewrite(sp.exp))})"

    _numpycode = _mpmathcode = _pythoncode

    def _sympystr(self, printer: Any) -> str:
        return f"sigmoid({printer._print(self.args[0])})"


class _Differentiated:
    """SymPy carries a derivative along, and never takes it."""

    args: tuple[Any, Any]

    def _sympystr(self, printer: Any) -> str:
        return f"grad({printer._print(self.args[0])}, {printer._print(self.args[1])})"

    def _latex(self, printer: Any) -> str:
        return rf"\nabla_{{{printer._print(self.args[1])}}} \left({printer._print(self.args[0])}\right)"


class Partial(_Differentiated, sp.Expr):  # type: ignore[misc]
    is_commutative = True
    is_number = False


class Gradient(_Differentiated, sp.MatrixExpr):  # type: ignore[misc]
    @property
    def shape(self) -> tuple[Any, Any]:
        body, variable = map(_shape, self.args)
        if (1, 1) in (body, variable):
            return body if variable == (1, 1) else variable
        return body[0], variable[0]

    def _entry(self, row: Any, column: Any, **hints: Any) -> Any:
        return MatrixElement(self, row, column)


def grad(expr: Any, variable: Any) -> Any:
    """The derivative by a symbol, an entry or a matrix, left unevaluated. Of a vector, it is the Jacobian."""
    expr, variable = expression(expr), expression(variable)
    is_scalar = _shape(expr) == _shape(variable) == (1, 1)
    return Partial(expr, variable) if is_scalar else Gradient(expr, variable)


def equation(left: Any, right: Any = 0) -> Any:
    """An equation that stays one: SymPy's `Eq(X*w - y, 0)` is `False`."""
    return sp.Eq(expression(left), expression(right), evaluate=False)


_RENAMED = {"abs": sp.Abs, "max": sp.Max, "min": sp.Min, "sigmoid": Sigmoid}
SYMPY_FUNCTIONS: dict[str, Any] = {
    name: getattr(sp, name) for name in FUNCTIONS if hasattr(sp, name)
} | _RENAMED
"""SymPy's counterpart of each of our functions that has one."""


def elementwise(function: Callable[[Any], Any], argument: Any) -> Any:
    """A scalar function applied to a scalar, or to each entry of a matrix."""
    argument = expression(argument)
    if isinstance(argument, sp.MatrixBase):
        return argument.applyfunc(function)
    if _shape(argument) == (1, 1):
        return function(MatrixElement(argument, 0, 0) if isinstance(argument, sp.MatrixExpr) else argument)
    entry = sp.Symbol("_t", real=True)
    return ElementwiseApplyFunction(sp.Lambda(entry, function(entry)), argument)


sigmoid = partial(elementwise, Sigmoid)
softplus = partial(elementwise, lambda t: sp.log(1 + sp.exp(t)))
exp = partial(elementwise, sp.exp)
log = partial(elementwise, sp.log)
sqrt = partial(elementwise, sp.sqrt)
cosh = partial(elementwise, sp.cosh)
tanh = partial(elementwise, sp.tanh)


@dataclass(frozen=True)
class Stated:
    """A named condition, for `given`."""

    property: Property
    subject: Any


symmetric = partial(Stated, Property.SYMMETRIC)
orthogonal = partial(Stated, Property.ORTHOGONAL)
idempotent = partial(Stated, Property.IDEMPOTENT)
invertible = partial(Stated, Property.INVERTIBLE)
diagonal = partial(Stated, Property.DIAGONAL)
positive_definite = partial(Stated, Property.POSITIVE_DEFINITE)
positive = partial(Stated, Property.POSITIVE)
non_negative = partial(Stated, Property.NON_NEGATIVE)
binary = partial(Stated, Property.BINARY)
signs = partial(Stated, Property.SIGNS)
centred = partial(Stated, Property.CENTRED)
sums_to_one = partial(Stated, Property.SUMS_TO_ONE)
