"""Where a real expression has a value, and what its sign is there."""

from __future__ import annotations

from collections.abc import Iterator

import sympy
from sympy import Mul

from derivations.generating.code.functions import absolute, log1p, log_gamma, sigmoid, softplus
from derivations.generating.code.indexed import Binder, Expr, Total

_POSITIVE = (sympy.exp, sympy.cosh, sigmoid, softplus)


def is_positive(expr: Expr, or_zero: bool = False) -> bool:
    """Whether that is so wherever `expr` has a real value. SymPy's own test allows for complex ones."""
    if expr.is_Mul or isinstance(expr, Total):
        return all(is_positive(part, or_zero) for part in (expr.args if expr.is_Mul else expr.args[:1]))
    if expr.is_Add:
        terms = expr.args
        return all(is_positive(term, True) for term in terms) and (or_zero or any(map(is_positive, terms)))
    if expr.is_Pow:
        unsigned = expr.exp.is_even or not expr.exp.is_integer
        return is_positive(expr.base, or_zero) or (unsigned and (or_zero or bool(expr.exp.is_negative)))
    if isinstance(expr, sympy.gamma):
        return is_positive(expr.args[0])
    if expr.is_Atom or expr.is_Indexed:
        return bool(expr.is_nonnegative if or_zero else expr.is_positive)
    return isinstance(expr, _POSITIVE) or (or_zero and isinstance(expr, absolute))


def keeps_domain(before: Expr, after: Expr) -> bool:
    """Whether `after` has a value wherever `before` has one: log r² is not 2 log r."""
    known = set(_needs(before))
    known |= {("non-zero", subject) for _, subject in known}
    return all(need in known for need in _needs(after))


def _needs(expr: Expr) -> Iterator[tuple[str, Expr]]:
    """What must be positive or non-zero. Indices are told apart by their range alone."""
    if isinstance(expr, Binder):
        body, *indices = expr.args[: 1 + expr.arity]
        yield from _needs(body.xreplace({index: sympy.Symbol(f"[{index.size}]") for index in indices}))
        return
    if isinstance(expr, sympy.log | log1p | log_gamma):
        (argument,) = expr.args
        yield from _positive({log1p: 1 + argument, log_gamma: sympy.gamma(argument)}.get(expr.func, argument))
    elif expr.is_Pow and not expr.exp.is_integer:
        yield from _positive(expr.base)
    elif expr.is_Pow and not expr.exp.is_nonnegative:
        yield from _non_zero(expr.base)
    for argument in expr.args:
        yield from _needs(argument)


def _positive(expr: Expr) -> Iterator[tuple[str, Expr]]:
    signed = []
    for factor in Mul.make_args(expr):
        if is_positive(factor, or_zero=True):
            yield from _non_zero(factor)
        else:
            signed.append(factor.base if factor.is_Pow and factor.exp.is_odd else factor)
    if signed:
        yield "positive", Mul(*signed)


def _non_zero(expr: Expr) -> Iterator[tuple[str, Expr]]:
    return (("non-zero", part.as_base_exp()[0]) for part in Mul.make_args(expr) if not is_positive(part))
