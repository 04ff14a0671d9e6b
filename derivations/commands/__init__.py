"""One module for each command, with `add_arguments(parser)` and `run(arguments) -> exit status`."""

COMMANDS = {
    "check": "judge every step of the maths in documents",
    "reproduce": "derive five articles on regression anew, and recompute their figures",
    "derive": "work out the gradient, Hessian and closed form of a loss",
    "generate": "write a solver module for a loss",
    "report": "typeset a document as one web page, with each step marked",
    "explain": "say what a code such as D101 means",
}
