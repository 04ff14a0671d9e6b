"""The stable code of each kind of step and note, with its explanation. A code is never reused."""

from typing import NamedTuple

from derivations.results import Kind


class Code(NamedTuple):
    id: str
    explanation: str


CODES = {
    Kind.HOLDS: Code(
        "D001",
        "The two sides are equal. `proved` holds for all sizes and values where both sides are defined. "
        "`tested` has no proof, but no counterexample at many sizes and values.",
    ),
    Kind.DEFINITION: Code("D011", "The relation gives a new name its meaning, so there is nothing to judge."),
    Kind.HYPOTHESIS: Code("D012", "The document assumes the relation. Later steps may rest on it."),
    Kind.UPDATE: Code("D013", "The relation gives a variable its next value, as gradient descent does."),
    Kind.POSED: Code("D014", "The equation is there to be solved. Each one derived from it is judged."),
    Kind.FALSE_STEP: Code(
        "D101",
        "The two sides differ at the values shown, which you can put in by hand. Each link of a chain is "
        "judged against its neighbour alone, so a slip that is carried on is reported once. "
        "A fix is shown only if the step holds with it.",
    ),
    Kind.SHAPE_MISMATCH: Code(
        "D102",
        "The shapes cannot fit: the factors of a product, the terms of a sum or the two sides have different "
        "sizes. Look for a missing transpose, or a product in the wrong order.",
    ),
    Kind.DOES_NOT_FOLLOW: Code(
        "D103",
        "An equation is being solved, and this line does not follow from those before it: "
        "the values shown satisfy them and not this one.",
    ),
    Kind.WRONG_FIGURE: Code(
        "D104", "The printed number is neither the rounding nor the truncation of the value worked out."
    ),
    Kind.MISSING_CONDITION: Code(
        "D105",
        "The step is false in general, and true under a condition that the document does not state, "
        "such as a matrix being symmetric. State the condition, or correct the step.",
    ),
    Kind.WRONG_ON_PURPOSE: Code(
        "D106", "The step is false, and a comment says that it is meant to be. It does not fail a run."
    ),
    Kind.UNREADABLE: Code(
        "D201", "The LaTeX could not be read as a formula. The message says where reading stopped."
    ),
    Kind.UNDEFINED: Code(
        "D202",
        "The step uses a symbol whose meaning or shape the document does not give. "
        "Define it in a formula, or declare it in a comment.",
    ),
    Kind.UNSUPPORTED: Code("D203", "The step uses mathematics that the checker does not judge."),
    Kind.UNDECIDED: Code(
        "D204",
        "The step was read, and neither confirmed nor shown to be a mistake. "
        "It may rest on something that only the prose says.",
    ),
    Kind.OVER_BUDGET: Code(
        "D205", "The step needs more work than one step is allowed. Split it into smaller steps."
    ),
    Kind.INTERNAL_ERROR: Code(
        "D206", "The checker failed on this step. That is a fault of the checker and not of the document."
    ),
    Kind.SKIPPED: Code("D207", "A comment asks for the step to be skipped. It passes under `--strict` too."),
    Kind.TYPO: Code("D301", "A slip that leaves the algebra standing, such as a stray bracket."),
    Kind.UNKNOWN_MACRO: Code(
        "D302",
        "A macro is defined nowhere, so the steps that use it are unchecked. "
        "Define it in the document, or in the file that the setting `macros` names.",
    ),
    Kind.MISSING_FILE: Code(
        "D303", "A file that the document includes is absent, or outside the project, and was not read."
    ),
    Kind.UNUSED_COMMENT: Code(
        "D304", "A comment to the checker has no effect. Remove it, or move it to the step it is meant for."
    ),
    Kind.BAD_COMMENT: Code("D305", "A comment to the checker was not understood, and has no effect."),
}
