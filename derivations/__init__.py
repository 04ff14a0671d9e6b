"""Check the algebra in LaTeX notes, and generate solvers from what was proved."""

from importlib import import_module
from typing import TYPE_CHECKING

# A name's module is imported when the name is first used, so that a command loads only what it needs.
_EXPORTS = {
    "Counterexample": "results",
    "DerivationsError": "errors",
    "Exercise": "exercises",
    "Fix": "results",
    "Kind": "results",
    "Note": "results",
    "Report": "results",
    "Step": "results",
    "Verdict": "results",
    "binary": "algebra.scripting",
    "centred": "algebra.scripting",
    "check": "checking",
    "check_file": "checking",
    "check_text": "checking",
    "cosh": "algebra.scripting",
    "derive": "generating.deriving",
    "Derivation": "generating.deriving",
    "diagonal": "algebra.scripting",
    "elementwise": "algebra.scripting",
    "equation": "algebra.scripting",
    "exp": "algebra.scripting",
    "grad": "algebra.scripting",
    "idempotent": "algebra.scripting",
    "invertible": "algebra.scripting",
    "load_ipython_extension": "magic",
    "log": "algebra.scripting",
    "non_negative": "algebra.scripting",
    "orthogonal": "algebra.scripting",
    "positive": "algebra.scripting",
    "positive_definite": "algebra.scripting",
    "sigmoid": "algebra.scripting",
    "signs": "algebra.scripting",
    "softplus": "algebra.scripting",
    "sqrt": "algebra.scripting",
    "sums_to_one": "algebra.scripting",
    "symmetric": "algebra.scripting",
    "tanh": "algebra.scripting",
}

if TYPE_CHECKING:
    from derivations.algebra.scripting import binary as binary
    from derivations.algebra.scripting import centred as centred
    from derivations.algebra.scripting import cosh as cosh
    from derivations.algebra.scripting import diagonal as diagonal
    from derivations.algebra.scripting import elementwise as elementwise
    from derivations.algebra.scripting import equation as equation
    from derivations.algebra.scripting import exp as exp
    from derivations.algebra.scripting import grad as grad
    from derivations.algebra.scripting import idempotent as idempotent
    from derivations.algebra.scripting import invertible as invertible
    from derivations.algebra.scripting import log as log
    from derivations.algebra.scripting import non_negative as non_negative
    from derivations.algebra.scripting import orthogonal as orthogonal
    from derivations.algebra.scripting import positive as positive
    from derivations.algebra.scripting import positive_definite as positive_definite
    from derivations.algebra.scripting import sigmoid as sigmoid
    from derivations.algebra.scripting import signs as signs
    from derivations.algebra.scripting import softplus as softplus
    from derivations.algebra.scripting import sqrt as sqrt
    from derivations.algebra.scripting import sums_to_one as sums_to_one
    from derivations.algebra.scripting import symmetric as symmetric
    from derivations.algebra.scripting import tanh as tanh
    from derivations.checking import check as check
    from derivations.checking import check_file as check_file
    from derivations.checking import check_text as check_text
    from derivations.errors import DerivationsError as DerivationsError
    from derivations.exercises import Exercise as Exercise
    from derivations.generating.deriving import Derivation as Derivation
    from derivations.generating.deriving import derive as derive
    from derivations.results import Counterexample as Counterexample
    from derivations.results import Fix as Fix
    from derivations.results import Kind as Kind
    from derivations.results import Note as Note
    from derivations.results import Report as Report
    from derivations.results import Step as Step
    from derivations.results import Verdict as Verdict
else:
    __all__ = sorted(_EXPORTS.keys() - {"load_ipython_extension"})  # which needs IPython

    def __getattr__(name):
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)

    def __dir__():
        return __all__
