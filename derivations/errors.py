"""The root of every error that the package raises on purpose."""


class DerivationsError(Exception):
    """Bad input or a refusal. The message names the cause and the place, and is all a user needs to see."""


class OverBudgetError(DerivationsError):
    """A step needs more work than its limit allows."""


def describe(error: Exception) -> str:
    """What to tell a user of any error, in place of a traceback."""
    if isinstance(error, DerivationsError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"internal error ({type(error).__name__}: {error})"
