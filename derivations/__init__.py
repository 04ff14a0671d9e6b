"""Check the algebra in LaTeX notes, and generate solvers from what was proved."""

from importlib import import_module
from typing import TYPE_CHECKING

# A name's module is imported when the name is first used, so that a command loads only what it needs.
_EXPORTS = {
    "Counterexample": "results",
    "DerivationsError": "errors",
    "Fix": "results",
    "Kind": "results",
    "Note": "results",
    "Report": "results",
    "Step": "results",
    "Verdict": "results",
}

if TYPE_CHECKING:
    from derivations.errors import DerivationsError as DerivationsError
    from derivations.results import Counterexample as Counterexample
    from derivations.results import Fix as Fix
    from derivations.results import Kind as Kind
    from derivations.results import Note as Note
    from derivations.results import Report as Report
    from derivations.results import Step as Step
    from derivations.results import Verdict as Verdict
else:
    __all__ = sorted(_EXPORTS)

    def __getattr__(name):
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)

    def __dir__():
        return __all__
