"""The losses of the built-in solvers. Everything else about those solvers is derived from these."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Condition, Loss, Property
from derivations.algebra.terms import Norm, Sum, Term, Transpose, Variable, as_term, call

N, M, i = Affine.of("N"), Affine.of("M"), Affine.of("i")
a, b, lam = Variable("a"), Variable("b"), Variable("λ")
X, y, w = Variable("X", (), (N, M)), Variable("y", (), (N,)), Variable("w", (), (M,))
x_i, y_i = Variable("x", (i,)), Variable("y", (i,))
score_i = Transpose(Variable("X", (i,), (M,))) * w
p_i = call("sigmoid", score_i)

PENALTY = lam * Norm(w) ** 2
NOT_NEGATIVE = Condition(Property.NON_NEGATIVE, lam)


@dataclass(frozen=True)
class Model:
    module: str
    title: str
    loss: Loss
    options: Mapping[str, str] = field(default_factory=dict)
    """The keywords of `fit` and their defaults. With a `lam` that the loss lacks, `fit` adds `PENALTY`."""
    response: str | None = None
    """The values that y may take, in the words of `solvers.engine`."""
    normaliser: Term | None = None
    """What one row's loss lacks of minus its log-likelihood, if it is one."""


def over_rows(body: Term) -> Term:
    return Sum("i", ONE, N, body)


_SQUARES = Transpose(y - X * w) * (y - X * w)
_CROSS_ENTROPY = -over_rows(y_i * call("log", p_i) + (1 - y_i) * call("log", 1 - p_i))
_OPTIONS = {"intercept": "True", "weights": "None"}
_ITERATED = _OPTIONS | {"lam": "0.0", "start": "None"}

SIMPLE = Model(
    "simple",
    "Simple regression",
    Loss("L", over_rows((y_i - (a * x_i + b)) ** 2), (a, b)),
    {"weights": "None"},
)
LINEAR = Model("linear", "Linear regression", Loss("L", _SQUARES, (w,)), _OPTIONS)
RIDGE = Model(
    "ridge",
    "Ridge regression",
    Loss("L", _SQUARES + PENALTY, (w,), (NOT_NEGATIVE,)),
    {"lam": "1.0"} | _OPTIONS,
)
LOGISTIC = Model(
    "logistic",
    "Logistic regression",
    Loss("L", _CROSS_ENTROPY, (w,)),
    _ITERATED,
    response="between 0 and 1",
    normaliser=as_term(0),
)
POISSON = Model(
    "poisson",
    "Poisson regression",
    Loss("L", over_rows(call("exp", score_i) - y_i * score_i), (w,)),
    _ITERATED,
    response="non-negative",
    normaliser=call("log", call("factorial", y_i)),
)
MODELS = (SIMPLE, LINEAR, RIDGE, LOGISTIC, POISSON)
