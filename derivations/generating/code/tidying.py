"""Making a derivative short. The caller proves whatever comes of it."""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations

import sympy
from sympy import Add, Mul

from derivations.generating.code.functions import sigmoid, softplus
from derivations.generating.code.indexed import Expr, Total, free_indices, rewrite, without_content


def tidy(expr: Expr) -> Expr:
    """Take common factors out of sums, wherever that leaves less to compute."""
    return rewrite(_with_one_sign(expr), lambda part: _gathered(part) if part.is_Add else part)


def with_one_softplus(expr: Expr) -> Expr:
    """softplus(-t) as softplus(t) - t, where both occur. It is quicker, but exact only to the digits of t."""
    found = {function.args[0] for function in expr.atoms(softplus)}
    mirrored = {softplus(t): softplus(-t) + t for t in found if -t in found and t.could_extract_minus_sign()}
    return tidy(expr.xreplace(mirrored))


def _with_one_sign(expr: Expr) -> Expr:
    """SymPy does not see that the factors a - b and 2b - 2a are alike."""
    seen = set()

    def turned(factor: Expr) -> Expr:
        base, exponent = factor.as_base_exp()
        if not (base.is_Add and exponent.is_Integer):
            return factor
        content, bracket = without_content(base)
        if -bracket in seen:
            content, bracket = -content, -bracket
        seen.add(bracket)
        return factor if content == 1 else Mul(content**exponent, bracket**exponent, evaluate=False)

    return rewrite(
        expr, lambda part: Mul(*map(turned, Mul.make_args(part))) if part.is_Mul or part.is_Pow else part
    )


@lru_cache(maxsize=1 << 12)
def _cost(expr: Expr) -> int:
    if expr.is_Atom:
        return 1 + len(free_indices(expr))
    return (4 if expr.is_Function else 1) + sum(map(_cost, expr.args))


def _gathered(total: Expr) -> Expr:
    total = _merge_totals(total)
    if not total.is_Add:
        return total
    common = _common_factor(total.args)
    rest = Add(*(term / common for term in total.args))
    return min(total, common * rest, common * _multiplied_out(rest.xreplace(_mirrored(rest))), key=_cost)


def _common_factor(terms: tuple[Expr, ...]) -> Expr:
    """The lowest power of each base that all terms have, where their powers differ by whole numbers."""
    powers = [{f.as_base_exp() if f.is_Pow else (f, sympy.S.One) for f in Mul.make_args(t)} for t in terms]
    tables = list(map(dict, powers))
    common = []
    for base, power in tables[0].items():
        if not base.is_Number and all(base in table and (table[base] - power).is_Integer for table in tables):
            common.append(base ** (power + min(table[base] - power for table in tables)))
    return Mul(*common)


def _mirrored(total: Expr) -> dict[Expr, Expr]:
    """Where σ(t) and σ(-t) are both factors of terms, the second in terms of the first."""
    found = {
        f.args[0] for term in Add.make_args(total) for f in Mul.make_args(term) if isinstance(f, sigmoid)
    }
    return {sigmoid(t): 1 - sigmoid(-t) for t in found if -t in found and t.could_extract_minus_sign()}


def _multiplied_out(total: Expr) -> Expr:
    """Brackets that are plain factors of the terms are opened; powers and arguments stay whole."""
    terms = []
    for term in Add.make_args(total):
        products = [sympy.S.One]
        for factor in Mul.make_args(term):
            products = [product * part for product in products for part in Add.make_args(factor)]
        terms += products
    return Add(*terms)


def _merge_totals(total: Expr) -> Expr:
    """Xᵀp - Xᵀy as Xᵀ(p - y), which is half the work and cancels row by row."""
    for first, second in combinations([term for term in total.args if _lone_total(term)], 2):
        one, other = _lone_total(first), _lone_total(second)
        if one.args[1].size == other.args[1].size and free_indices(one) == free_indices(other):
            (body, index), (other_body, _) = one.opened(), other.opened()
            if _common_factor((body, other_body)) != 1:
                merged = first / one * body + second / other * other_body
                rest = (
                    total - first - second + Total.over(_gathered(merged) if merged.is_Add else merged, index)
                )
                if rest.is_Add and len(rest.args) >= len(total.args):
                    continue
                return _merge_totals(rest) if rest.is_Add else rest
    return total


def _lone_total(term: Expr) -> Expr:
    """The sum of which `term` is a multiple by plain scalars, if there is one."""
    heavy = [factor for factor in Mul.make_args(term) if free_indices(factor) or factor.has(Total)]
    return heavy[0] if len(heavy) == 1 and isinstance(heavy[0], Total) else None
