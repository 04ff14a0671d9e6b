"""`derivations derive`: the worked derivation of a loss that a document defines, as Markdown."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from derivations.generating.deriving import Derivation, derive, parameter_names
from derivations.meaning.losses import read_loss
from derivations.reading.files import read_file
from derivations.settings import settings_for


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a Markdown file, a notebook or a TeX file")
    add("--loss", required=True, metavar="NAME", help="the name that the document gives the loss, such as L")
    add("--wrt", required=True, metavar="NAMES", help="its parameters, such as w or a,b")


def derivation_of(arguments: Namespace) -> Derivation:
    document = read_file(arguments.file, settings_for(arguments.file.parent).macros)
    return derive(read_loss(document, arguments.loss, parameter_names(arguments.wrt)))


def run(arguments: Namespace) -> int:
    sys.stdout.write(derivation_of(arguments).markdown())
    return 0
