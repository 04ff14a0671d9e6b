"""Text that came from a document or a file's name, made safe to print."""

import re

_UNSAFE = re.compile(
    r"""
    [\x00-\x1f\x7f-\x9f\u2028\u2029]                    # move the cursor or start a line
    | [\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]    # reorder what is shown
    | [\ud800-\udfff]                                   # are no characters
    | (?<=\#\#)\[ | (?<=\#\#vso)\[                      # start a command anywhere in a CI log
    """,
    re.VERBOSE,
)


def printable(text: str) -> str:
    """One harmless line. Each character is replaced by at most one, so offsets into `text` still hold."""
    line = _UNSAFE.sub(lambda found: " " if found[0] in "\t\n" else "\N{REPLACEMENT CHARACTER}", text)
    return line.replace("::", "\N{RATIO}:", 1) if line.lstrip().startswith("::") else line


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
