"""Why a relation cannot be turned into a claim."""

from derivations.errors import DerivationsError
from derivations.results import Kind


class NotUnderstoodError(DerivationsError):
    def __init__(self, message: str, kind: Kind = Kind.UNSUPPORTED, help: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.help = help


def undefined(message: str, name: str) -> NotUnderstoodError:
    advice = f"define {name} in a formula, or in a comment: `derivations: assume {name} = ...`"
    return NotUnderstoodError(message, Kind.UNDEFINED, advice)
