"""The root of every error that the package raises on purpose."""


class DerivationsError(Exception):
    """Bad input or a refusal. The message names the cause and the place, and is all a user needs to see."""


class OverBudgetError(DerivationsError):
    """A step needs more work than its limit allows."""
