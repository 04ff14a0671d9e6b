"""Rewriting that keeps large exponentials from overflowing and small differences from cancelling.

The rules only propose: a rewrite that would narrow the domain is dropped, and the caller proves the result.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

import sympy
from sympy import Add, Mul, exp, log

from derivations.generating.code.functions import (
    expm1,
    log1p,
    log_cosh,
    log_gamma,
    log_normal_cdf,
    sigmoid,
    softplus,
)
from derivations.generating.code.indexed import Expr, LogSumExp, Total, free_indices, rewrite
from derivations.generating.code.lowering import Product
from derivations.generating.code.signs import is_positive, keeps_domain


def avoid_overflow(expr: Expr) -> Expr:
    """Bring in softplus, sigmoid, log-sum-exp and their kin. Derivatives of the result are safe too."""
    return rewrite(expr, _on_whole_domain(_without_overflow))


def avoid_cancellation(expr: Expr, require: Callable[[Expr, Expr], None]) -> Expr:
    """Bring in log1p, expm1 and conjugates. This comes last, since it would clutter a derivative.

    `require` is given each part and its replacement: deep in a formula, the prover would miss a conjugate.
    """
    rule = _on_whole_domain(_without_cancellation)

    def proved(before: Expr) -> Expr:
        if (after := rule(before)) != before:
            require(before, after)
        return after

    return rewrite(expr, proved)


def _on_whole_domain(rule: Callable[[Expr], Expr]) -> Callable[[Expr], Expr]:
    def guarded(before: Expr) -> Expr:
        after = rule(before)
        return after if after == before or keeps_domain(before, after) else before

    return guarded


def _without_overflow(expr: Expr) -> Expr:
    if isinstance(expr, log) and _is_extreme(expr.args[0]):
        return _log_of(expr.args[0])
    if expr.is_Pow and _is_sum_of_exponentials(expr.base) and not expr.exp.is_positive:
        return _exp_of(expr.exp * _log_of(expr.base))
    if expr.is_Pow and isinstance(expr.base, exp):
        return exp(expr.exp * expr.base.args[0])
    if expr.is_Mul:
        return _merge_exponentials(expr)
    if expr.is_Add:
        return _complement_sigmoids(expr)
    return expr


def _is_extreme(expr: Expr) -> bool:
    """Whether the logarithm of `expr` is an ordinary number where `expr` itself may overflow or vanish."""
    if expr.is_Mul:
        return any(map(_is_extreme, expr.args))
    if expr.is_Pow:
        return not expr.exp.is_Number or _is_extreme(expr.base)
    named = isinstance(expr, exp | sigmoid | sympy.cosh | sympy.gamma | Product)
    return named or _is_sum_of_exponentials(expr) or _normal_quantile(expr) is not None


def _is_sum_of_exponentials(expr: Expr) -> bool:
    terms = expr.args if expr.is_Add else expr.args[:1] if isinstance(expr, Total) else ()
    return all(map(is_positive, terms)) and any(map(_is_extreme, terms))


def _normal_quantile(expr: Expr) -> Expr | None:
    """The t for which `expr` is a multiple of Φ(t), that is of 1 + erf(t/√2)."""
    constant, rest = expr.as_coeff_Add()
    factor, function = rest.as_coeff_Mul()
    if isinstance(function, sympy.erf) and constant == abs(factor):
        return sympy.sqrt(2) * function.args[0] * factor / constant
    return None


def _log_of(expr: Expr) -> Expr:
    if not _is_extreme(expr):
        return log(expr)
    if expr.is_Mul:
        ordinary = Mul(*(factor for factor in expr.args if not _is_extreme(factor)))
        return log(ordinary) + Add(*map(_log_of, filter(_is_extreme, expr.args)))
    if expr.is_Pow:
        return expr.exp * _log_of(expr.base)
    if (quantile := _normal_quantile(expr)) is not None:
        return log(2 * expr.as_coeff_Add()[0]) + log_normal_cdf(quantile)
    if expr.is_Add:
        logs = map(_log_of, sorted(expr.args, key=_is_extreme))
        return reduce(lambda first, second: first + softplus(second - first), logs)
    if isinstance(expr, Total | Product):
        body, index = expr.opened()
        return (LogSumExp if isinstance(expr, Total) else Total).over(_log_of(body), index)
    (argument,) = expr.args
    if isinstance(expr, sigmoid):
        return -softplus(-argument)
    return (
        argument if isinstance(expr, exp) else (log_cosh if expr.func == sympy.cosh else log_gamma)(argument)
    )


def _exp_of(power: Expr) -> Expr:
    """exp(power), with each whole -softplus(t) in it as σ(-t), or as σ(t) where that takes up a t."""
    factors = []
    for term in Add.make_args(power):
        times, function = (-term).as_coeff_Mul()
        if isinstance(function, softplus) and times.is_Integer and times > 0:
            (argument,) = function.args
            power -= term
            taken = min(range(times + 1), key=lambda k: _length(power - k * argument))
            power -= taken * argument
            factors.append(sigmoid(argument) ** taken * sigmoid(-argument) ** (times - taken))
    return Mul(exp(power), *factors)


def _length(power: Expr) -> int:
    return 0 if power == 0 else len(Add.make_args(power))


def _merge_exponentials(product: Expr) -> Expr:
    """A huge factor and a tiny one meet in the exponent, where neither is huge."""
    powers = [factor for factor in product.args if isinstance(factor, exp)]
    sigmoids = [
        f for f in product.args if isinstance(f.as_base_exp()[0], sigmoid) and f.as_base_exp()[1].is_positive
    ]
    reaches = list(map(free_indices, powers + sigmoids))
    # Two factors over different indices would become one much larger array.
    if not powers or len(reaches) == 1 or frozenset().union(*reaches) not in reaches:
        return product
    rest = (factor for factor in product.args if factor not in powers + sigmoids)
    return Mul(_exp_of(Add(*map(_log_of, powers + sigmoids))), *rest)


def _complement_sigmoids(total: Expr) -> Expr:
    constant, rest = total.as_coeff_Add()
    factor, function = rest.as_coeff_Mul()
    return (
        constant * sigmoid(-function.args[0])
        if isinstance(function, sigmoid) and factor == -constant
        else total
    )


def _without_cancellation(expr: Expr) -> Expr:
    if isinstance(expr, log) and expr.args[0].as_coeff_Add()[0] == 1:
        return log1p(expr.args[0] - 1)
    if not expr.is_Add:
        return expr
    for term in expr.args:
        for factor in Mul.make_args(term):
            if -term / factor in expr.args and isinstance(factor, exp):
                return expr - term + term / factor + term / factor * expm1(factor.args[0])
            if factor.is_Pow and factor.exp == sympy.S.Half and (found := _conjugate(expr, term, factor)):
                return found
    return expr


def _conjugate(total: Expr, term: Expr, root: Expr) -> Expr | None:
    """√(c² + u) - c as u / (√(c² + u) + c), which keeps the digits of a small u."""
    scale = term / root
    for other in total.args:
        offset = -other / scale
        if is_positive(offset) and root.base.is_Add and offset**2 in root.base.args:
            return total - term - other + scale * (root.base - offset**2) / (root + offset)
    return None
