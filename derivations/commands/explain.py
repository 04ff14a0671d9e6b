"""`derivations explain`: what a code means."""

from argparse import ArgumentParser, Namespace
from textwrap import fill

from derivations.errors import DerivationsError
from derivations.output.codes import CODES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("code", nargs="?", help="such as D101 or false-step (default: every code)")


def run(arguments: Namespace) -> int:
    entries = [
        f"{code.id} {kind}\n{fill(code.explanation, 88, initial_indent='  ', subsequent_indent='  ')}"
        for kind, code in CODES.items()
        if arguments.code is None or arguments.code.lower() in (code.id.lower(), kind)
    ]
    if not entries:
        raise DerivationsError(f"there is no code {arguments.code}; `derivations explain` lists them all")
    print("\n\n".join(entries))
    return 0
