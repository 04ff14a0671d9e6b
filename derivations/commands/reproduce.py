"""`derivations reproduce`: derive the five articles anew, and recompute the figures that they print."""

import argparse
import io
import sys
from pathlib import Path

from derivations.articles import ARTICLES, reproduce
from derivations.articles.showing import show
from derivations.output.terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "articles", nargs="*", type=str.lower, metavar="ARTICLE", help=f"{', '.join(ARTICLES)} (default: all)"
    )
    parser.add_argument("--data", type=Path, metavar="DIR", help="a folder with the articles' CSV files")
    parser.add_argument("--fetch", action="store_true", help="get the F1 laps through FastF1")


def run(arguments: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # The locale's encoding, which Windows gives to a file or pipe, has no signs for the formulas.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    names = dict.fromkeys(arguments.articles or ARTICLES)
    # Bad data must not leave half a report, so nothing is printed until all is known.
    with Terminal(stderr=True).status("Deriving, proving and fitting"):
        results = {name: reproduce(name, arguments.data, arguments.fetch) for name in names}
    show(Terminal(), results)
    return 0 if all(results.values()) else 1
