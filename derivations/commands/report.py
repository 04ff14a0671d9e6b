"""`derivations report`: a document as one web page, with each step marked."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from derivations.checking import check_document
from derivations.errors import DerivationsError
from derivations.output.page import page
from derivations.output.terminal import Terminal, summary
from derivations.output.text import printable
from derivations.reading.files import SUFFIXES, read_file
from derivations.saving import write_atomically
from derivations.settings import settings_for


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a Markdown file, a notebook or a TeX file")
    add("-o", "--output", type=Path, required=True, metavar="PAGE", help="the HTML file to write")
    add("--clean", action="store_true", help="leave the marks out, for a handout")


def run(arguments: Namespace) -> int:
    file, output = arguments.file, arguments.output
    document = read_file(file, settings_for(file.parent).macros)
    if output.suffix.lower() in SUFFIXES or (output.exists() and output.samefile(file)):
        raise DerivationsError(f"{output} is the name of a document; give the page one that ends in .html")
    reports = check_document(document)
    write_atomically(output, page(document, reports, arguments.clean))
    console = Terminal(stderr=True)
    console.print(f"wrote {printable(str(output))}", summary(reports), sep="\n", soft_wrap=True)
    return 0
