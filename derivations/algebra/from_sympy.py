"""SymPy expressions as terms. Nothing is evaluated on the way, so SymPy's traps are never sprung."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.scripting import SYMPY_FUNCTIONS, Gradient, Partial, expression
from derivations.algebra.terms import Term
from derivations.algebra.walking import substitute_integers, subterms, unused_name
from derivations.errors import DerivationsError

FromZero = frozenset[tuple[str, int]]
"""Names of arrays, each with the position of a subscript that counts from 0."""

_FUNCTION_NAMES = {function: name for name, function in SYMPY_FUNCTIONS.items()}
_OF_A_MATRIX = {
    sp.Transpose: t.Transpose,
    sp.Adjoint: t.Transpose,
    sp.Trace: t.Trace,
    sp.Determinant: t.Determinant,
}


class UnsupportedError(DerivationsError):
    """Sound SymPy that no term can stand for, such as an integral."""


def from_sympy(expr: Any) -> Term:
    expr = expression(expr)
    return Translator([expr]).term(expr)


def _integer_places(expr: Any) -> Any:
    match expr:
        case sp.Indexed():
            return expr.indices
        case MatrixElement():
            return expr.args[1:]
        case sp.Sum() | sp.Product():
            return expr.limits
        case sp.FunctionMatrix():
            return [*expr.shape, *expr.lamda.variables]
        case sp.MatrixSlice():
            return expr.args[1:]
        case sp.MatrixSymbol() | sp.Identity() | sp.ZeroMatrix() | sp.OneMatrix():
            return expr.shape
        case sp.KroneckerDelta() | sp.Idx():
            return expr.args
    return [expr] if expr.is_Symbol and expr.is_integer and expr.is_nonnegative else []


def _fraction(number: Any) -> Fraction:
    if number.is_Rational:
        return Fraction(number.p, number.q)
    # Python has already turned the 1/3 of a script into a float.
    simple = Fraction(float(number)).limit_denominator(1000)
    return simple if float(simple) == float(number) else Fraction(repr(float(number)))


def _product(factors: list[Term]) -> Term:
    return t.Multiply(tuple(factors)) if len(factors) > 1 else factors[0] if factors else t.as_term(1)


class Translator:
    """Translates expressions that share their symbols.

    A symbol that is a size, a limit or a subscript in any of them is an integer in all. Entries of a
    `MatrixSymbol` count from 0, and so do the subscripts of an `IndexedBase` that are in `from_zero`.
    """

    def __init__(self, expressions: Iterable[Any], from_zero: FromZero = frozenset()) -> None:
        self.parts = [part for expr in expressions for part in sp.preorder_traversal(expr)]
        self.parts = [part for part in dict.fromkeys(self.parts) if isinstance(part, sp.Basic)]
        self.from_zero = from_zero
        self.symbols: dict[tuple[str, int], Any] = {}
        """The SymPy object behind each family, size and index met so far."""
        self._taken = {part.name for part in self.parts if hasattr(part, "name") and not part.is_Dummy}
        self._dummies: dict[Any, str] = {}
        self._bound: dict[Any, Term] = {}
        places = (place for part in self.parts for place in _integer_places(part))
        self.integers = {
            self.name(symbol) for place in places for symbol in sp.ordered(place.atoms(sp.Symbol))
        }

    def name(self, symbol: Any) -> str:
        if not symbol.is_Dummy:
            return str(symbol.name)
        if symbol not in self._dummies:
            self._dummies[symbol] = unused_name(
                next((i for i in "ijklmn" if i not in self._taken), "i"), self._taken
            )
            self._taken.add(self._dummies[symbol])
        return self._dummies[symbol]

    def affine(self, expr: Any) -> Affine:
        total = Affine()
        for part, coefficient in sp.expand_mul(expr).as_coefficients_dict().items():
            if not coefficient.is_Integer or not (part == 1 or isinstance(part, sp.Symbol | sp.Idx)):
                raise UnsupportedError(f"{expr} is no size or index of the form 2*N - 1")
            if part != 1:
                self.symbols.setdefault((self.name(part), 0), part)
            total = total.plus(Affine.of(1 if part == 1 else self.name(part)).times(int(coefficient)))
        return total

    def subscripts(self, entry: Any) -> tuple[Affine, ...]:
        shifts = (int((entry.base.name, position) in self.from_zero) for position in range(entry.rank))
        return tuple(map(Affine.plus, map(self.affine, entry.indices), shifts))

    def variable(
        self, symbol: Any, indices: Iterable[Affine] = (), axes: Iterable[Affine] = ()
    ) -> t.Variable:
        variable = t.Variable(self.name(symbol), tuple(indices), tuple(axes))
        if self._identity(self.symbols.setdefault(variable.family, symbol)) != self._identity(symbol):
            raise DerivationsError(
                f"two different symbols are named {variable.name}: make one and use it twice"
            )
        return variable

    def _identity(self, symbol: Any) -> object:
        if isinstance(symbol, sp.MatrixSymbol):
            return tuple(map(self.affine, symbol.shape))
        return symbol.is_positive, symbol.is_negative, symbol.is_integer

    def term(self, expr: Any) -> Term:
        if expr in self._bound:
            return self._bound[expr]
        for translate in (self._leaf, self._arithmetic, self._matrix, self._calculus, self._function):
            if (term := translate(expr)) is not None:
                return term
        raise UnsupportedError(f"{type(expr).__name__} is not supported, in {expr}")

    def _leaf(self, expr: Any) -> Term | None:
        match expr:
            case sp.Rational() | sp.Float():
                return t.Number(_fraction(expr))
            case sp.NumberSymbol() if expr in (sp.pi, sp.E):
                return t.Pi() if expr == sp.pi else t.call("exp", t.as_term(1))
            case sp.Symbol() | sp.Idx() if self.name(expr) in self.integers:
                return t.Count(self.affine(expr))
            case sp.Symbol() if expr.is_commutative and expr.is_real is not False:
                return self.variable(expr)
            case sp.Indexed():
                return self.variable(expr.base, self.subscripts(expr))
            case sp.IndexedBase():
                raise DerivationsError(f"{expr} needs a subscript; for a whole vector, use a MatrixSymbol")
            case sp.MatrixSymbol():
                rows, columns = map(self.affine, expr.shape)
                return self.variable(expr, (), (rows, columns) if columns != ONE else [rows] * (rows != ONE))
            case MatrixElement():
                return self._entry(self.term(expr.parent), self.affine(expr.i + 1), self.affine(expr.j + 1))
            case sp.KroneckerDelta():
                return t.Delta(*map(self.affine, expr.args[:2]))
        return None

    @staticmethod
    def _entry(matrix: Term, row: Affine, column: Affine) -> Term:
        if matrix.is_scalar:
            return matrix
        if isinstance(matrix, t.Variable):
            return t.Variable(matrix.name, (*matrix.indices, row, column)[: matrix.family[1]])
        return t.Entry(matrix, row, column)

    def _arithmetic(self, expr: Any) -> Term | None:
        match expr:
            case sp.Add():
                addends = expr.args if expr.is_Matrix else sorted(expr.args, key=lambda a: a.is_number)
                return t.Add(tuple(map(self.term, sorted(addends, key=_is_negative))))
            case sp.Mul() | sp.Pow():
                return self._quotient(expr.args if isinstance(expr, sp.Mul) else [expr])
            case sp.HadamardProduct():
                return reduce(lambda a, b: t.call("multiply", a, b), map(self.term, expr.args))
            case sp.HadamardPower():
                return t.Power(self.term(expr.base), self.term(expr.exp))
        return None

    def _quotient(self, factors: Iterable[Any]) -> Term:
        above: list[Term] = []
        below: list[Term] = []
        for factor in factors:
            if isinstance(factor, sp.Pow):
                inverted = factor.exp.is_Rational and factor.exp < 0
                (below if inverted else above).append(
                    self._power(factor.base, -factor.exp if inverted else factor.exp)
                )
            else:
                above.append(self.term(factor))
        if below and above and isinstance(first := above[0], t.Number) and first.value.denominator != 1:
            above[:1] = [t.as_term(first.value.numerator)] * (first.value.numerator != 1)
            below.insert(0, t.as_term(first.value.denominator))
        return _product(above) / _product(below) if below else _product(above)

    def _power(self, base: Any, exponent: Any) -> Term:
        term = self._scalar(base, "HadamardPower or MatPow")
        if exponent == sp.S.Half:
            return t.call("sqrt", term)
        return term if exponent == 1 else term ** self.term(exponent)

    def _scalar(self, expr: Any, instead: str) -> Term:
        if not (term := self.term(expr)).is_scalar:
            raise DerivationsError(f"SymPy does not work entry by entry on the matrix {expr}: use {instead}")
        return term

    def _matrix(self, expr: Any) -> Term | None:
        if type(expr) in _OF_A_MATRIX:
            matrix = self.term(expr.arg)
            return matrix if matrix.is_scalar else _OF_A_MATRIX[type(expr)](matrix)
        match expr:
            case sp.MatPow():
                return self._matrix_power(expr)
            case sp.Identity():
                return t.Identity(self.affine(expr.rows))
            case sp.ZeroMatrix() | sp.OneMatrix():
                return t.Filled(t.as_term(int(isinstance(expr, sp.OneMatrix))), *map(self.affine, expr.shape))
            case sp.DiagMatrix():
                vector = self.term(expr.args[0])
                return t.Diagonal(vector if vector.shape.columns == ONE else t.Transpose(vector))
            case sp.MatrixBase() | sp.BlockMatrix():
                cells = expr.blocks if isinstance(expr, sp.BlockMatrix) else expr
                return t.Block(tuple(tuple(map(self.term, row)) for row in cells.tolist()))
            case sp.MatrixSlice() if expr.rowslice[2] == expr.colslice[2] == 1:
                return self._slice(expr)
            case sp.FunctionMatrix():
                indices = [self.name(index) for index in expr.lamda.variables]
                body = substitute_integers(
                    self.term(expr.lamda.expr), {i: Affine.of(i).minus(1) for i in indices}
                )
                return self._stacked(expr, indices, body)
        return None

    def _matrix_power(self, expr: Any) -> Term | None:
        base = self.term(expr.base)
        if base.is_scalar:
            return base ** self.term(expr.exp)
        if not expr.exp.is_Integer or abs(expr.exp) > 64:
            return None
        factors = [t.Inverse(base) if expr.exp < 0 else base] * abs(int(expr.exp))
        return _product(factors or [t.Identity(base.shape.rows)])

    def _fresh_indices(self) -> list[str]:
        return [self.name(sp.Dummy()), self.name(sp.Dummy())]

    def _slice(self, expr: Any) -> Term:
        matrix, top, left = (
            self.term(expr.parent),
            self.affine(expr.rowslice[0]),
            self.affine(expr.colslice[0]),
        )
        if isinstance(matrix, t.Variable) and expr.shape == (1, expr.parent.cols) and len(matrix.axes) == 2:
            return t.Transpose(t.Variable(matrix.name, (top.plus(1),), matrix.axes[1:]))
        i, j = indices = self._fresh_indices()
        return self._stacked(
            expr, indices, self._entry(matrix, top.plus(Affine.of(i)), left.plus(Affine.of(j)))
        )

    def _stacked(self, like: Any, indices: list[str], entry: Term) -> Term:
        sizes = dict(zip(indices, map(self.affine, like.shape), strict=True))
        if like.cols == 1:
            entry = substitute_integers(entry, {indices[1]: sizes.pop(indices[1])})
        return t.tabulated(entry, sizes.items())

    def _calculus(self, expr: Any) -> Term | None:
        match expr:
            case sp.Sum() | sp.Product():
                body = self.term(expr.function)
                for index, lower, upper in expr.limits:
                    body = self._over(isinstance(expr, sp.Sum), index, lower, upper, body)
                return body
            case Partial() | Gradient():
                return t.Derivative(self.term(expr.args[0]), self._free_variable(expr.args[1]))
            case sp.Derivative() if all(count.is_Integer for _, count in expr.variable_count):
                return reduce(t.Derivative, map(self._free_variable, expr.variables), self.term(expr.expr))
            case sp.Subs() if len(expr.variables) == 1 and not isinstance(
                expr.variables[0], sp.Indexed | MatrixElement
            ):
                return t.Let(
                    self._free_variable(*expr.variables), self.term(*expr.point), self.term(expr.expr)
                )
        return None

    def _free_variable(self, expr: Any) -> t.Variable:
        if not isinstance(variable := self.term(expr), t.Variable):
            raise DerivationsError(
                f"cannot differentiate by {expr}: use a real symbol, an entry or a MatrixSymbol"
            )
        return variable

    def _over(self, is_sum: bool, symbol: Any, first: Any, last: Any, body: Term) -> Term:
        index, lower, upper = self.affine(symbol), self.affine(first), self.affine(last)
        if (last - first + 1).is_negative:
            raise UnsupportedError(f"the range from {first} to {last} runs backwards")
        if lower == Affine() and index.plus(1) in _subscripts(body):
            body = substitute_integers(body, {str(index): index.minus(1)})
            lower, upper = ONE, upper.plus(1)
        return (t.Sum if is_sum else t.Product)(str(index), lower, upper, body)

    def _function(self, expr: Any) -> Term | None:
        match expr:
            case ElementwiseApplyFunction():
                return self._elementwise(expr, expr.function.expr)
            case AppliedUndef():
                return t.Unknown(expr.name, tuple(map(self.term, expr.args)))
            case sp.loggamma():
                return t.call("log", t.call("gamma", self.term(expr.args[0])))
            case sp.erfc():
                return 1 - t.call("erf", self.term(expr.args[0]))
            case sp.conjugate() | sp.re() | sp.UnevaluatedExpr() | sp.transpose() | sp.adjoint():
                return self._scalar(expr.args[0], ".T")
        if (name := _FUNCTION_NAMES.get(type(expr))) is None:
            return None
        instead = (
            f"derivations.{name}" if name in ("exp", "log", "cosh", "tanh") else "derivations.elementwise"
        )
        first, *others = (self._scalar(argument, instead) for argument in expr.args)
        if name == "log" and others:
            return t.call(name, first) / t.call(name, *others)
        return reduce(lambda a, b: t.call(name, a, b), others, first) if others else t.call(name, first)

    def _elementwise(self, expr: Any, body: Any) -> Term:
        matrix, (entry,) = self.term(expr.expr), expr.function.variables
        if body == entry:
            return matrix
        if type(body) in _FUNCTION_NAMES and len(body.args) == 1:
            return t.call(_FUNCTION_NAMES[type(body)], self._elementwise(expr, body.args[0]))
        if not body.has(entry):
            return t.Filled(self.term(body), *matrix.shape)
        if body.is_Add:
            return t.Add(tuple(self._elementwise(expr, addend) for addend in body.args))
        indices = self._fresh_indices()
        self._bound[entry] = self._entry(matrix, *map(Affine.of, indices))
        value = self.term(body)
        del self._bound[entry]
        return self._stacked(expr, indices, value)


def _is_negative(expr: Any) -> bool:
    return _is_negative(expr.args[0]) if isinstance(expr, sp.Mul) else bool(expr.is_Number and expr < 0)


def _subscripts(term: Term) -> Iterator[Affine]:
    for part in subterms(term):
        if isinstance(part, t.Variable):
            yield from part.indices
        elif isinstance(part, t.Entry):
            yield from (part.row, part.column)
