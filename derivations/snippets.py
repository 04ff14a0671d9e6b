"""What people type into a cell or an answer box, where they often leave the dollars out."""

import re

from derivations.reading.files import read_text

# A line that ends in an operator or a sign, or comes before one that starts with an operator, goes on.
_END_OF_FORMULA = re.compile(r"(?<![-+=({\s])[ \t]*\n(?!\s*(?:[-+)}]|\\cdot\b|\\times\b|\\right\b))")


def as_markdown(text: str) -> str:
    """Markdown stays as it is. Bare LaTeX becomes one display, or one a line if it has no rows of its own."""
    if "$" in text or not text.strip() or ("\\begin" not in text and read_text(text).formulas):
        return text
    formulas = [text.rstrip()] if "\\\\" in text else _END_OF_FORMULA.split(text.rstrip())
    return "\n".join(
        re.sub(r"\S.*", lambda body: f"$${body[0]} $$", each, flags=re.DOTALL) for each in formulas
    )
