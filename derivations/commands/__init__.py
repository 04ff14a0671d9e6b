"""One module for each command, with `add_arguments(parser)` and `run(arguments) -> exit status`."""

COMMANDS = {
    "check": "judge every step of the maths in documents",
    "explain": "say what a code such as D101 means",
}
