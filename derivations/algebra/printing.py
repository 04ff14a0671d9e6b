"""Terms as compact Unicode and as LaTeX. One walk places the brackets; a notation supplies the signs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import IntEnum
from fractions import Fraction
from functools import reduce
from operator import mul
from types import MappingProxyType
from typing import NamedTuple

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Condition, Distinct, Equation, Fact, Range
from derivations.algebra.notation import Latex, Notation
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_integers, substitute_integers, subterms

_PREFIXED = (t.Sum, t.Product, t.Derivative)


def plain(term: Term) -> str:
    """Such as `Xᵀ(σ(Xw) − y)`."""
    taken = any(isinstance(part, t.Variable) and part.name == "σ" for part in subterms(term))
    return _Printer(Notation({} if taken else {"sigmoid": "σ"})).show(term).text


def latex(term: Term, spellings: Mapping[str, str] = MappingProxyType({})) -> str:
    """`spellings` holds the LaTeX of variables, sizes and functions by name.

    The key `X[1]` spells X with one subscript fixed; a `#` in a spelling marks where the subscripts go.
    """
    return _Printer(Latex(spellings)).show(term).text


def describe(fact: Fact) -> str:
    match fact:
        case Condition(property_, subject, every):
            return f"{plain(subject)} {property_}" + (f" for every {', '.join(every)}" if every else "")
        case Equation(left, right):
            return f"{plain(left)} = {plain(right)}"
        case Range(symbol, lower, None):
            return f"{symbol} ≥ {plain(t.Count(lower))}"
        case Range(symbol, lower, Affine() as upper):
            return f"{plain(t.Count(lower))} ≤ {symbol} ≤ {plain(t.Count(upper))}"
    assert isinstance(fact, Distinct)
    return f"{plain(t.Count(fact.left))} ≠ {plain(t.Count(fact.right))}"


class _Binding(IntEnum):
    """How tightly a printed term holds together."""

    TERMS = 0
    ENTRYWISE = 1
    OPEN = 2  # ends in a Σ or a slash, which would take in a later factor
    FACTORS = 3
    POWER = 4
    ATOM = 5


class _Text(NamedTuple):
    text: str
    binding: _Binding = _Binding.ATOM


def _factors(term: Term) -> list[Term]:
    """Nested products laid flat, except an inner product such as the xᵀw of (xᵀw)x."""
    if not isinstance(term, t.Multiply):
        return [term]
    several = sum(not factor.is_scalar or _collapses(factor) for factor in term.factors) > 1
    return [part for f in term.factors for part in ([f] if several and _collapses(f) else _factors(f))]


def _collapses(term: Term) -> bool:
    matrices = [f for f in _factors(term) if not f.is_scalar] if isinstance(term, t.Multiply) else []
    return any(reduce(mul, matrices[:end]).is_scalar for end in range(2, len(matrices) + 1))


def _unsigned(term: Term) -> Term | None:
    """What follows the minus sign, if the term is written with one."""
    first, *rest = _factors(term)
    if not isinstance(first, t.Number) or first.value >= 0:
        return None
    factors = rest if first.value == -1 and rest else [t.Number(-first.value), *rest]
    return factors[0] if len(factors) == 1 else t.Multiply(tuple(factors))


def _addends(term: Term) -> list[Term]:
    return [part for inner in term.terms for part in _addends(inner)] if isinstance(term, t.Add) else [term]


def _decimal(value: Fraction) -> str | None:
    """Digits for a whole number, and for a fraction that nobody would write as one."""
    if value.denominator == 1:
        return str(value)
    places = next((n for n in range(1, 18) if 10**n % value.denominator == 0), 0)
    if not places or value.denominator < 20:
        return None
    whole, rest = divmod(int(value * 10**places), 10**places)
    return f"{whole}.{rest:0{places}}"


class _Printer:
    def __init__(self, notation: Notation) -> None:
        self.signs = notation

    def held(self, term: Term, binding: _Binding) -> str:
        shown = self.show(term)
        return shown.text if shown.binding >= binding else self.signs.bracket(shown.text)

    def show(self, term: Term) -> _Text:
        if (unsigned := _unsigned(term)) is not None:
            return _Text(self.signs.minus + self.negated(unsigned), _Binding.TERMS)
        match term:
            case t.Add():
                return self.terms(_addends(term))
            case t.Multiply():
                return self.product(_factors(term))
            case t.Number(value):
                digits = _decimal(value)
                return _Text(digits) if digits else self.show(t.as_term(value.numerator) / value.denominator)
            case t.Count(value):
                binding = _Binding.ATOM if value.symbol or str(value).isdigit() else _Binding.TERMS
                return _Text(self.signs.integer(value), binding)
            case t.Divide(numerator, denominator):
                if isinstance(self.signs, Latex):
                    text = self.signs.fraction(self.show(numerator).text, self.show(denominator).text)
                    return _Text(text, _Binding.FACTORS)
                top, bottom = self.held(numerator, _Binding.FACTORS), self.held(denominator, _Binding.POWER)
                return _Text(self.signs.fraction(top, bottom), _Binding.OPEN)
            case t.Power(base, exponent):
                return self.raised(base, self.signs.exponent(self.show(exponent).text, not base.is_scalar))
            case t.Transpose(matrix):
                return self.raised(matrix, self.signs.transpose)
            case t.Inverse(matrix):
                return self.raised(matrix, self.signs.exponent(self.signs.minus + "1"))
            case t.Sum(index, lower, upper, body) | t.Product(index, lower, upper, body):
                head = self.signs.big(isinstance(term, t.Sum), index, lower, upper)
                return _Text(f"{head} {self.held(body, _Binding.OPEN)}", _Binding.OPEN)
            case t.Apply(function, arguments):
                return self.applied(function, arguments)
            case t.Derivative(body, variable):
                return self.derivative(body, variable)
            case t.Filled(value, rows, columns):
                return self.filled(value, rows, columns)
            case t.Let(variable, value, body):
                place = f"{self.show(variable).text} = {self.show(value).text}"
                return _Text(self.signs.at(self.held(body, _Binding.OPEN), place), _Binding.OPEN)
        text = self.atom(term)
        return _Text(text, _Binding.POWER if self.signs.ends_raised(text) else _Binding.ATOM)

    def atom(self, term: Term) -> str:
        signs = self.signs
        match term:
            case t.Variable(name, indices):
                return signs.variable(name, indices)
            case t.Pi():
                return signs.name("π")
            case t.Delta(left, right):
                return signs.subscript(signs.name("δ"), (left, right))
            case t.Identity(size):
                return signs.identity(size)
            case t.Entry(matrix, row, column):
                indices = (row,) if matrix.shape.columns == ONE else (row, column)
                return signs.subscript(signs.bracket(self.show(matrix).text), indices)
            case t.Norm(matrix):
                return signs.norm(self.show(matrix).text, ONE not in matrix.shape)
            case t.Diagonal(matrix) | t.Trace(matrix) | t.Determinant(matrix):
                word = {t.Diagonal: "diag", t.Trace: "tr", t.Determinant: "det"}[type(term)]
                return signs.call(word, [self.show(matrix).text])
            case t.Unknown(name, arguments):
                return signs.name(name) + signs.bracket(", ".join(self.show(a).text for a in arguments))
            case t.Block(rows):
                return signs.grid([[self.show(cell).text for cell in row] for row in rows])
        assert isinstance(term, t.Stack)
        first, last = (substitute_integers(term.body, {term.index: end}) for end in (ONE, term.size))
        return signs.grid([[self.show(first).text], [signs.dots], [self.show(last).text]])

    def negated(self, term: Term) -> str:
        return self.held(term, _Binding.ENTRYWISE)

    def terms(self, addends: Sequence[Term]) -> _Text:
        parts = []
        for position, addend in enumerate(addends):
            unsigned = _unsigned(addend)
            text = self.show(addend).text if unsigned is None else self.negated(unsigned)
            bound = {part.index for part in subterms(addend) if isinstance(part, t.Sum | t.Product)}
            # A sum covers the later terms that use its index.
            if bound and any(bound & free_integers(later) for later in addends[position + 1 :]):
                text = self.signs.bracket(text)
            sign = "+" if unsigned is None else self.signs.minus
            parts.append(f" {sign} {text}" if position else sign.strip("+") + text)
        return _Text("".join(parts), _Binding.TERMS)

    def product(self, factors: Sequence[Term]) -> _Text:
        if len(factors) == 1 and not isinstance(factors[0], t.Multiply):
            return self.show(factors[0])
        shown = [self.show(factor) for factor in factors]
        texts = []
        for position, (factor, (text, binding)) in enumerate(zip(factors, shown, strict=True)):
            may_stay_open = position == len(factors) - 1 and isinstance(factor, _PREFIXED)
            loose = binding < _Binding.FACTORS and not may_stay_open
            texts.append(self.signs.bracket(text) if loose or isinstance(factor, t.Multiply) else text)
        is_open = isinstance(factors[-1], _PREFIXED) and shown[-1].binding == _Binding.OPEN
        return _Text(reduce(self.signs.times, texts), _Binding.OPEN if is_open else _Binding.FACTORS)

    def raised(self, base: Term, script: str) -> _Text:
        text = self.held(base, _Binding.ATOM)
        return _Text(text + script, _Binding.POWER)

    def applied(self, function: str, arguments: Sequence[Term]) -> _Text:
        if function in ("multiply", "divide"):
            left, right = (self.held(argument, _Binding.POWER) for argument in arguments)
            if (
                function == "multiply"
                and isinstance(first := arguments[0], t.Apply)
                and first.function == function
            ):
                left = self.show(first).text
            return _Text(f"{left} {self.signs.entrywise[function]} {right}", _Binding.ENTRYWISE)
        if function == "factorial":
            return self.raised(arguments[0], "!")
        text = self.signs.call(function, [self.show(argument).text for argument in arguments])
        # The square of log(x) could be taken for the log of a square.
        return _Text(text, _Binding.ATOM if function in ("abs", "sigmoid") else _Binding.POWER)

    def derivative(self, body: Term, variable: t.Variable) -> _Text:
        variables = [variable]
        if (
            isinstance(body, t.Derivative)
            and body.body.is_scalar
            and body.variable.is_scalar == variable.is_scalar
        ):
            variables, body = [body.variable, variable], body.body
        operand, order, is_one = self.operand(body), len(variables), len(set(variables)) == 1
        if body.is_scalar and not variable.is_scalar and is_one:
            return _Text(self.signs.nabla(operand, self.show(variable).text, order), _Binding.OPEN)
        is_jacobian = not variable.is_scalar and (order == 2 or not body.is_scalar)
        below: list[Term] = [*variables[:-1], t.Transpose(variable) if is_jacobian else variable]
        below = [variable**2] if order == 2 and is_one else below
        text = self.signs.derivative(
            operand, [self.show(part).text for part in below], order, isinstance(body, t.Variable)
        )
        return _Text(
            text, _Binding.FACTORS if text.endswith("}") and isinstance(body, t.Variable) else _Binding.OPEN
        )

    def operand(self, body: Term) -> str:
        """∂x² would read as the square of ∂x."""
        is_clear = isinstance(body, t.Apply) or (
            isinstance(body, t.Power) and isinstance(body.base, t.Add | t.Norm | t.Divide)
        )
        return self.held(
            body, _Binding.POWER if is_clear and isinstance(self.signs, Latex) else _Binding.ATOM
        )

    def filled(self, value: Term, rows: Affine, columns: Affine) -> _Text:
        if value == t.zero():
            return _Text(self.signs.zeros)
        ones = [self.signs.ones(rows)] * (rows != ONE)
        ones += [self.signs.ones(columns) + self.signs.transpose] * (columns != ONE)
        texts = ones if value == t.as_term(1) and ones else [self.held(value, _Binding.FACTORS), *ones]
        single = len(texts) == 1 and columns == ONE != rows
        return _Text(reduce(self.signs.times, texts), _Binding.ATOM if single else _Binding.FACTORS)
