"""The `derivations` command: picks a subcommand, and turns every way of failing into an exit status."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from derivations.commands import COMMANDS
from derivations.errors import describe
from derivations.output.text import printable

COULD_NOT_RUN = 2
# What a shell reports for a process that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Terms are many, small and free of cycles: at Python's own rate, collecting takes a fifth of the time.
    gc.set_threshold(100_000, 50)
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except Exception as error:
        if os.environ.get("DERIVATIONS_TRACEBACK"):
            raise
        print(f"error: {printable(describe(error))}", file=sys.stderr)
        return COULD_NOT_RUN
    return status


def _run(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="derivations", description=import_module("derivations").__doc__)
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in argv[:1]:  # the other commands' libraries stay unloaded
            module = import_module(f"derivations.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    if arguments.version:
        from importlib.metadata import version

        print("derivations", version("derivations"))
        return 0
    if "run" not in arguments:
        parser.print_help(sys.stderr)
        return COULD_NOT_RUN
    return int(arguments.run(arguments))
