"""Safe functions spelled out in those that NumPy computes several values at a time.

`np.logaddexp` and `special.expit` read better but take 5 to 20 times as long, which matters in row formulas.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import sympy
from sympy import exp

from derivations.algebra.claims import Condition, Property
from derivations.generating.code.functions import absolute, log1p, log_cosh, maximum, sigmoid, softplus, tanh
from derivations.generating.code.indexed import Expr, rewrite
from derivations.generating.code.proving import Prover

_T = sympy.Symbol("t'")
_SIZE = absolute(_T)
# Where exp(-t) is infinite the sigmoid comes out as exactly 0, which is right.
_SPELLINGS = {
    sigmoid(_T): 1 / (1 + exp(-_T)),
    sigmoid(_T) * sigmoid(-_T): exp(-_SIZE) / (1 + exp(-_SIZE)) ** 2,
    softplus(_T): maximum(_T, 0) + log1p(exp(-_SIZE)),
    log_cosh(_T): _SIZE - log1p(tanh(_SIZE)),
}

Speller = Callable[[Expr, Expr], Expr]


def _speller(prover: Prover) -> Speller:
    @cache
    def proved(pattern: Expr) -> Expr:
        for side in (_T, -_T):
            case = Condition(Property.NON_NEGATIVE, prover.term(side))
            prover.require(
                f"the quick form of {pattern}", prover.term(pattern), _SPELLINGS[pattern], facts=(case,)
            )
        return _SPELLINGS[pattern]

    def spell(pattern: Expr, argument: Expr) -> Expr:
        size = absolute(-argument if argument.could_extract_minus_sign() else argument)
        return proved(pattern).xreplace({_SIZE: size, _T: argument})

    return spell


def spell_out(expr: Expr, prover: Prover, functions: tuple[Expr, ...]) -> Expr:
    """Replace the calls of `functions`, each by a form that is proved for t ≥ 0 and for t ≤ 0."""
    if not expr.has(*functions):
        return expr
    spell = _speller(prover)

    def pairs(part: Expr) -> Expr:
        for factor in part.args if part.is_Mul and sigmoid in functions else ():
            if isinstance(factor, sigmoid) and {factor, mirror := sigmoid(-factor.args[0])} <= set(part.args):
                part = part / factor / mirror * spell(sigmoid(_T) * sigmoid(-_T), *factor.args)
        return part

    def singles(part: Expr) -> Expr:
        return spell(part.func(_T), *part.args) if part.func in functions else part

    return rewrite(rewrite(expr, pairs), singles)
