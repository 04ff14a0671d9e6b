"""`derivations generate`: a solver module from a loss in a note."""

from argparse import ArgumentParser, Namespace

from derivations.commands import derive
from derivations.output.text import printable


def add_arguments(parser: ArgumentParser) -> None:
    derive.add_arguments(parser)
    parser.add_argument("-o", "--output", required=True, metavar="MODULE.py", help="the file to write")
    parser.add_argument("--inputs", metavar="X,y,c", help="the order in which `fit` takes its arrays")


def run(arguments: Namespace) -> int:
    inputs = arguments.inputs and [name.strip() for name in arguments.inputs.split(",")]
    path = derive.derivation_of(arguments).write(arguments.output, inputs)
    print(printable(f"wrote {path}"))
    return 0
