"""The functions that generated code may call, each with a derivative that neither overflows nor cancels."""

from __future__ import annotations

from collections.abc import Callable

import sympy
from sympy import exp, log, pi, sqrt

from derivations.generating.code.indexed import Expr


def _function(name: str, derivative: Callable[[Expr], Expr] | None = None) -> Expr:
    """SymPy's own versions rewrite themselves over the complex numbers; these stay as they are."""
    rules = {"fdiff": lambda self, argindex=1: derivative(*self.args)} if derivative else {}
    return type(name, (sympy.Function,), rules)


sigmoid: Expr = _function("sigmoid", lambda t: sigmoid(t) * sigmoid(-t))
softplus = _function("softplus", sigmoid)
tanh = _function("tanh", lambda t: 4 * sigmoid(2 * t) * sigmoid(-2 * t))
log_cosh = _function("log_cosh", tanh)
log_normal_cdf: Expr = _function(
    "log_normal_cdf", lambda t: exp(-(t**2) / 2 - log_normal_cdf(t)) / sqrt(2 * pi)
)
log_gamma = _function("log_gamma")
log1p = _function("log1p")
expm1 = _function("expm1")
sign = _function("sign")
absolute = _function("abs", sign)
maximum = _function("max")
minimum = _function("min")

NUMPY: dict[Expr, str] = {
    exp: "np.exp({0})",
    log: "np.log({0})",
    sympy.sin: "np.sin({0})",
    sympy.cos: "np.cos({0})",
    sympy.tan: "np.tan({0})",
    sympy.atan: "np.arctan({0})",
    sympy.sinh: "np.sinh({0})",
    sympy.cosh: "np.cosh({0})",
    sympy.erf: "special.erf({0})",
    sympy.gamma: "special.gamma({0})",
    sigmoid: "special.expit({0})",
    softplus: "np.logaddexp(0, {0})",
    tanh: "np.tanh({0})",
    log_normal_cdf: "special.log_ndtr({0})",
    log_gamma: "special.gammaln({0})",
    log1p: "np.log1p({0})",
    expm1: "np.expm1({0})",
    sign: "np.sign({0})",
    absolute: "np.abs({0})",
    maximum: "np.maximum({0}, {1})",
    minimum: "np.minimum({0}, {1})",
}

DEFINITIONS: dict[Expr, Callable[[Expr], Expr]] = {
    log_cosh: lambda t: log(sympy.cosh(t)),
    log_normal_cdf: lambda t: log((1 + sympy.erf(t / sqrt(2))) / 2),
    log_gamma: lambda t: log(sympy.gamma(t)),
}
"""Those that the prover knows by no name."""
