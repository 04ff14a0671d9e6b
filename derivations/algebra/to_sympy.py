"""Terms as SymPy expressions."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.from_sympy import FromZero, from_sympy
from derivations.algebra.functions import FUNCTIONS
from derivations.algebra.scripting import SYMPY_FUNCTIONS, elementwise, grad
from derivations.algebra.terms import Term
from derivations.algebra.walking import BINDERS, free_integers, substitute_integers, subterms, unused_name

Symbols = Mapping[tuple[str, int], Any]


def to_sympy(term: Term, symbols: Symbols = MappingProxyType({}), from_zero: FromZero = frozenset()) -> Any:
    """`symbols` has the SymPy object of a family, size or index.

    Any other family is a `MatrixSymbol` if the term shows it whole, else an `IndexedBase`.
    """
    return _Writer({**matrix_symbols(term, symbols=symbols), **symbols}, from_zero).write(term)


def matrix_symbols(*terms: Term, symbols: Symbols = MappingProxyType({})) -> Symbols:
    wholes = (v for v in subterms(*terms) if isinstance(v, t.Variable) and v.axes and not v.indices)
    return {v.family: sp.MatrixSymbol(v.name, *map(_Writer(symbols).integer, v.shape)) for v in wholes}


def _scalar_function(name: str) -> Any:
    if name in SYMPY_FUNCTIONS:
        return SYMPY_FUNCTIONS[name]
    definition, dummies = FUNCTIONS[name].definition, sp.symbols("u v")[: FUNCTIONS[name].arity]
    assert definition is not None
    symbols = {(dummy.name, 0): dummy for dummy in dummies}
    return sp.Lambda(dummies, to_sympy(definition(*map(from_sympy, dummies)), symbols))


def _shallow(operation: Any, *operands: Any) -> Any:
    """SymPy's matrix operators also try to evaluate each sum inside, which is slow and can raise."""
    return operation(*operands).doit(deep=False)


def _times(left: Any, right: Any) -> Any:
    return _shallow(sp.MatMul, left, right) if left.is_Matrix or right.is_Matrix else sp.Mul(left, right)


class _Writer:
    def __init__(self, symbols: Symbols, from_zero: FromZero = frozenset()) -> None:
        self.symbols = symbols
        self.from_zero = from_zero

    def integer(self, value: Affine) -> Any:
        parts = (
            c * self.symbols.get((name, 0), sp.Symbol(name, integer=True)) for name, c in value.coefficients
        )
        return sp.Add(value.constant, *parts)

    def write(self, term: Term) -> Any:
        expr = self._write(term)
        # SymPy neither adds a 1 by 1 matrix to a number nor scales by it.
        if term.is_scalar and expr.is_Matrix:
            return expr[0, 0] if isinstance(expr, sp.MatrixBase) else MatrixElement(expr, 0, 0)
        return expr

    def _write(self, term: Term) -> Any:
        match term:
            case t.Number(value):
                return sp.Rational(value.numerator, value.denominator)
            case t.Pi():
                return sp.pi
            case t.Count(value):
                return self.integer(value)
            case t.Delta(left, right):
                return sp.KroneckerDelta(self.integer(left), self.integer(right))
            case t.Variable():
                return self._variable(term)
            case t.Add(terms):
                return (
                    sp.Add(*map(self.write, terms))
                    if term.is_scalar
                    else _shallow(sp.MatAdd, *map(self.write, terms))
                )
            case t.Multiply((*others, last)):
                return (
                    _times(self.write(t.Multiply(tuple(others))), self.write(last))
                    if others
                    else self.write(last)
                )
            case t.Divide(numerator, denominator):
                return _times(1 / self.write(denominator), self.write(numerator))
            case t.Power(base, exponent):
                return (sp.Pow if base.is_scalar else sp.HadamardPower)(
                    self.write(base), self.write(exponent)
                )
            case t.Apply(function, arguments):
                return self._applied(function, arguments)
            case t.Unknown(name, arguments):
                return sp.Function(name)(*map(self.write, arguments))
            case t.Sum() | t.Product():
                return self._over(term)
            case t.Derivative(body, variable):
                return grad(self.write(body), self.write(variable))
            case t.Let(variable, value, body):
                return sp.Subs(self.write(body), self.write(variable), self.write(value))
        return self._matrix(term)

    def _matrix(self, term: Term) -> Any:
        match term:
            case t.Identity(size):
                return sp.Identity(self.integer(size))
            case t.Filled(value, rows, columns):
                return _times(self.write(value), sp.OneMatrix(self.integer(rows), self.integer(columns)))
            case t.Block(rows) if all(cell.is_scalar for row in rows for cell in row):
                return sp.ImmutableMatrix([[self.write(cell) for cell in row] for row in rows])
            case t.Block(rows):
                return sp.BlockMatrix([[self._as_matrix(cell) for cell in row] for row in rows])
            case t.Stack(index, _, t.Transpose(t.Stack(inner, _, body))) if body.is_scalar:
                return self._table(term, index, inner, body)
            case t.Stack(index, _, body):
                column = unused_name("j", free_integers(body) | {index})
                return self._table(
                    term, index, column, body if body.is_scalar else t.Entry(body, ONE, Affine.of(column))
                )
            case t.Entry(matrix, row, column):
                return MatrixElement(self._as_matrix(matrix), self.integer(row) - 1, self.integer(column) - 1)
            case t.Norm(matrix):
                square = t.Transpose(matrix) * matrix
                return sp.sqrt(self.write(square if square.is_scalar else t.Trace(square)))
        operations = {
            t.Diagonal: sp.DiagMatrix,
            t.Transpose: sp.Transpose,
            t.Inverse: sp.Inverse,
            t.Trace: sp.Trace,
            t.Determinant: sp.Determinant,
        }
        return operations[type(term)](self._as_matrix(term.fields[0]))

    def _as_matrix(self, term: Term) -> Any:
        return sp.ImmutableMatrix([[self.write(term)]]) if term.is_scalar else self.write(term)

    def _table(self, like: Term, row: str, column: str, entry: Term) -> Any:
        # A Lambda replaces its arguments blindly, so no sum inside may bind the same index.
        taken = {part.index for part in subterms(entry) if isinstance(part, BINDERS)} | free_integers(like)
        first = unused_name(row, taken)
        indices = Affine.of(first), Affine.of(unused_name(column, taken | {first}))
        entry = substitute_integers(entry, {row: indices[0].plus(1), column: indices[1].plus(1)})
        formula = sp.Lambda(tuple(map(self.integer, indices)), self.write(entry))
        return sp.FunctionMatrix(*map(self.integer, like.shape), formula)

    def _variable(self, variable: t.Variable) -> Any:
        name, rank = variable.family
        symbol = self.symbols.get(variable.family, sp.IndexedBase(name) if rank else sp.Symbol(name))
        indices = [self.integer(index) for index in variable.indices]
        if isinstance(symbol, sp.MatrixSymbol) and indices:
            row, column, *_ = *(index - 1 for index in indices), 0
            return (
                sp.MatrixSlice(symbol, (row, row + 1), (0, symbol.cols)).T
                if variable.axes
                else symbol[row, column]
            )
        if not isinstance(symbol, sp.IndexedBase):
            return symbol
        if not variable.axes:
            return symbol[
                tuple(index - int((name, at) in self.from_zero) for at, index in enumerate(indices))
            ]
        row, column = (unused_name(letter, free_integers(variable)) for letter in "jk")
        entry = t.Variable(name, (*variable.indices, Affine.of(row), Affine.of(column))[:rank])
        return self._table(variable, row, column, entry)

    def _applied(self, function: str, arguments: tuple[Term, ...]) -> Any:
        scalar_function, values = _scalar_function(function), [self.write(argument) for argument in arguments]
        matrices = [position for position, argument in enumerate(arguments) if not argument.is_scalar]
        if not matrices:
            return scalar_function(*values)
        if len(matrices) == 1:
            at = matrices[0]
            return elementwise(
                lambda entry: scalar_function(*values[:at], entry, *values[at + 1 :]), values[at]
            )
        if function in ("multiply", "divide"):
            return sp.HadamardProduct(
                values[0], values[1] if function == "multiply" else sp.HadamardPower(values[1], -1)
            )
        whole = t.Apply(function, arguments)
        row, column = (unused_name(letter, free_integers(whole)) for letter in "ij")
        entries = (t.Entry(argument, Affine.of(row), Affine.of(column)) for argument in arguments)
        return self._table(whole, row, column, t.call(function, *entries))

    def _counts_from_zero(self, variable: t.Variable, position: int) -> bool:
        is_matrix = isinstance(self.symbols.get(variable.family), sp.MatrixSymbol)
        return is_matrix or (variable.name, position) in self.from_zero

    def _over(self, term: t.Sum | t.Product) -> Any:
        """Where entries count from 0, so does the index."""
        index, body, shift = Affine.of(term.index), term.body, 0
        variables = (part for part in subterms(body) if isinstance(part, t.Variable))
        if any(self._counts_from_zero(v, v.indices.index(index)) for v in variables if index in v.indices):
            body, shift = substitute_integers(body, {term.index: index.plus(1)}), 1
        limits = self.integer(index), self.integer(term.lower) - shift, self.integer(term.upper) - shift
        if body.is_scalar:
            return (sp.Sum if isinstance(term, t.Sum) else sp.Product)(self.write(body), limits)
        row, column = (unused_name(letter, free_integers(term.body) | {term.index}) for letter in "jk")
        entry = t.Entry(term.body, Affine.of(row), Affine.of(column))
        return self._table(term, row, column, t.Sum(term.index, term.lower, term.upper, entry))
