import pytest

from derivations.reading.files import read_text
from derivations.results import Kind


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("$a = b$\n\n<!-- derivations: skip -->\nWith $x$:\n$$c = d\n= e$$\n$f = g$", [5, 6]),
        ("$a = b$ <!-- derivations: skip because -->\n$c = d$", [1]),
        ("$$\na = b\n$$ <!-- derivations: skip -->\n$c = d$", [2]),
        ("$$\na = b \\\\\n= c \\\\ % derivations: skip\n= d\n$$", [3]),
        ("$$\na = b \\\\\n% derivations: skip\n= c \\\\\n= d\n$$", [4]),
        ("$a=b$\n% derivations: skip-begin\n$c=d$\n$e=f$\n% derivations: skip-end\n$g=h$", [3, 4]),
        ("$$a=b\n% derivations: skip-begin\n=c\n% derivations: skip-end\n=d$$", [3]),
    ],
)
def test_the_steps_that_a_skip_covers(text, lines):
    document = read_text(text)
    (directive,) = document.directives
    assert (directive.action, document.notes) == ("skip", ())
    assert sorted(source.place(offset).line for source, offset in directive.signs) == lines


def test_a_tex_comment():
    (directive,) = read_text("$a = b$ % Derivations: wrong\n$c = d$", "tex").directives
    assert (directive.action, [offset for _, offset in directive.signs]) == ("wrong", [3])


@pytest.mark.parametrize(
    ("statement", "parts"),
    [
        (r"let A \in \mathbb{R}^{n \times n}", [(r"A \in \mathbb{R}^{n \times n}", "")]),
        ("assume A, B are symmetric and x > 0", [("A, B", "are symmetric and"), ("x > 0", "")]),
        ("assume $A$ is positive definite", [("A", "is positive definite")]),
        (r"assume \log x = ab", [(r"\log x = ab", "")]),
    ],
)
def test_what_is_stated(statement, parts):
    (directive,) = read_text(f"$x$ <!-- derivations: {statement} --> $y$").directives
    assert [(f.source[f.span], f.after.strip()) for f in directive.formulas] == parts
    assert directive.position == 1


@pytest.mark.parametrize("comment", ["skp", "", "let", r"let x \in \foo", "skip", "skip-begin", "skip-end"])
def test_a_comment_that_cannot_work_is_reported(comment):
    document = read_text(f"<!-- derivations: {comment} -->")
    assert (document.directives, [note.kind for _, note in document.notes]) == ((), [Kind.BAD_COMMENT])
