import csv
import json

import pytest

from derivations.reading.decoding import DocumentError
from derivations.reading.files import read_cells, read_file, read_text
from derivations.reading.formulas import read_latex
from derivations.results import Kind, Place


def bodies(document):
    return [formula.source[formula.body].strip() for formula in document.formulas]


def places(document):
    return [
        formula.source.place(sign.span.start)
        for formula in document.formulas
        for chain in formula.chains
        for sign in chain.signs
    ]


def sides(document):
    return [chain.sides for formula in document.formulas for chain in formula.chains]


def sides_of(*statements):
    return [read_latex(statement).chains[0].sides for statement in statements]


def kinds(document):
    return [note.kind for _, note in document.notes]


@pytest.mark.parametrize(
    "text",
    [
        "so $a = b$.",
        "so $ a = b $.",
        "変数$a = b$です",
        r"so \(a = b\) and \[1\]",
        r"so \\(a = b\\)",
        "so $`a = b`$",
        "so {math}`a = b`",
        "\\[\na = b\n\\]",
        "$$\na\n=\n\n    b\n$$",
        "\\begin{align}\na &= b\n\\end{align}",
        "```math\na = b\n```",
        "```{math}\n:label: one\na = b\n```",
        "````{note}\n```\n$x = y$\n```\n$a = b$\n````",
        "1. item\n\n    $$a = b$$",
        "> $$\n> a\n> = b\n> $$",
        "!!! note\n\n    $a = b$",
        "---\ntitle: $x = y$\n---\n$a = b$",
        "<!-- $x = y$ --> `$x = y$` <code>$x = y$</code> $a = b$",
        "```python\n$x = y$\n```\n\n    $$ x = y $$\n\n$a = b$",
        "It costs $20,000 and $30,000, or $3-$4. Pay $5, then $a = b$.",
        "価格は$5です。$a = b$",
        r"\$x = y\$ [link](http://example.org/$x=y$) $a = b$",
    ],
)
def test_markdown_holds_just_one_formula(text):
    assert sides(read_text(text)) == sides_of("a = b")


@pytest.mark.parametrize(
    "text",
    [
        "% $x = y$\n50\\% of \\verb|$x = y$| $a = b$",
        "\\begin{verbatim}$x = y$\\end{verbatim} \\iffalse $x = y$ \\fi \\[ a = b \\]",
        "\\begin{equation} a % \\end{equation} $\n = b \\end{equation}",
        r"\newcommand{\be}{\begin{equation}}\def\ee{\end{equation}} \be a = b \ee",
        r"\newcommand{\eq}[1]{\begin{align}#1\end{align}} \eq{a &= b}",
        r"\newenvironment{m}{$}{$} row \\[2pt] $a = b$ \end{document} $x = y$",
    ],
)
def test_tex_holds_just_one_formula(text):
    assert sides(read_text(text, "tex")) == sides_of("a = b")


def test_prose_headings_and_labels():
    text = "## Fit\n\nThe **matrix** `code` $A$ is [symmetric](a.md).\n\n$x = 1$\n\n$$y = 2$$ {#eq-y}"
    first, second, third = read_text(text).formulas
    assert (first.before.split(), first.after.strip()) == (["Fit", "The", "matrix"], "is symmetric.")
    assert [(f.heading, f.display) for f in (first, second, third)] == [(2, False), (0, True), (0, True)]
    assert third.labels == ("eq-y",)


def test_an_unclosed_display_does_not_swallow_the_next():
    document = read_text("$$ a = b\n\nThen we have\n\n$$ c = d $$")
    assert (bodies(document), kinds(document)) == (["a = b", "c = d"], [Kind.TYPO])


def test_macros_hold_from_their_definition_on():
    text = "---\nmath:\n  '\\p': 'a'\n---\n$\\p = 1$ \\renewcommand{\\p}{b} $\\p = 1$ $\\def\\p{c}$ $\\p = 1$"
    assert sides(read_text(text)) == sides_of("a = 1", "b = 1", "c = 1")


def test_an_undefined_macro_is_named_once():
    ((_, note),) = read_text(r"$\foo = 1$ and $2 = \foo$").notes
    assert (note.kind, note.place) == (Kind.UNKNOWN_MACRO, Place(1, 2))


def test_a_file_of_macros(tmp_path):
    (tmp_path / "macros.tex").write_text(r"\DeclareMathOperator{\Var}{Var}")
    (tmp_path / "note.md").write_text(r"$\Var = 1$")
    assert sides(read_file(tmp_path / "note.md", tmp_path / "macros.tex")) == sides_of(r"\text{Var} = 1")


def test_notebook_lines_count_within_the_cell(tmp_path):
    cells = [("code", "$x = y$"), ("markdown", ["$\\def\\p{a}$"]), ("markdown", ["so\n", "$\\p = b$"])]
    path = tmp_path / "note.ipynb"
    path.write_text(json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]}))
    assert (sides(read_file(path)), places(read_file(path))) == (sides_of("a = b"), [Place(2, 5, 3)])
    assert places(read_cells(["", "$a = b$"])) == [Place(1, 4, 2)]


@pytest.mark.parametrize("content", ["{", "[]", '{"cells": [1]}', "[" * 100_000], ids=len)
def test_a_broken_notebook_is_refused(tmp_path, content):
    (tmp_path / "note.ipynb").write_text(content)
    with pytest.raises(DocumentError, match="not a notebook"):
        read_file(tmp_path / "note.ipynb")


@pytest.fixture
def book(tmp_path):
    files = {
        "secret.tex": "$s = 1$",
        "book/main.tex": "\\documentclass{book}\\usepackage{amsmath,own}\\def\\q{b}\n"
        "\\begin{document}\\include{parts/one}\\def\\q{c}\\input{main}\\end{document}",
        "book/own.sty": r"\newcommand{\p}{a}",
        "book/parts/one.tex": "\n$\\p = \\q$ \\input{parts/two}",
        "book/parts/two.tex": "$x = y$",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path / "book"


@pytest.mark.parametrize("name", ["main.tex", "parts/one.tex"])
def test_a_chapter_has_its_parents_macros(book, name):
    document = read_file(book / name)
    assert sides(document) == sides_of("a = b", "x = y")
    assert document.formulas[0].source.path == str(book / "parts/one.tex")
    assert not document.macros_missing


@pytest.mark.parametrize("name", ["../secret", "{root}/secret.tex", "link", "absent", "a\0b"])
def test_inputs_stay_inside_the_project(book, name):
    (book / "link.tex").symlink_to(book.parent / "secret.tex")
    (book / "main.tex").write_text(rf"\documentclass{{book}}\input{{{name.format(root=book.parent)}}}")
    document = read_file(book / "main.tex")
    assert (document.formulas, kinds(document), document.macros_missing) == ((), [Kind.MISSING_FILE], True)


JAPANESE = "回帰係数の推定値を求めると、次のように表せます。\n\n$y = α × x$ とする。\n"
CHINESE = "我们用最小二乘法求回归系数的估计值，得到下面的结果。\n\n$y = α × x$ 成立。\n"
ENGLISH = "The “naïve” café estimate – as before – is\n\n$y = \\alpha × x$ here.\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((JAPANESE, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp932", "euc-jp")),
        (CHINESE, "gbk"),
        (ENGLISH, "cp1252"),
        ("So\n\n$y = \\alpha × x$\n", "cp1252"),
        ("式\n\n$y = \\alpha × x$\n", "utf-8"),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_encodings_and_line_ends(tmp_path, text, encoding, line_end):
    (tmp_path / "note.md").write_bytes(text.replace("\n", line_end).encode(encoding))
    document = read_file(tmp_path / "note.md")
    assert document.sources[0].text == text
    assert (sides(document), places(document)) == (sides_of(r"y = \alpha \times x"), [Place(3, 4)])


def test_what_is_no_document_is_refused(tmp_path):
    (tmp_path / "picture.md").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    with (tmp_path / "large.md").open("wb") as file:
        file.truncate(10_000_001)
    causes = {
        "picture.md": "not a text file",
        "large.md": "10 MB",
        "absent.md": "absent.md",
        "": "not a file",
    }
    for name, cause in causes.items():
        with pytest.raises(DocumentError, match=cause):
            read_file(tmp_path / name)


def test_every_labelled_sign_of_the_articles_is_found(shared):
    found = {path.name: places(read_file(path)) for path in (shared / "articles").glob("*.md")}
    with (shared / "articles" / "labels.tsv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            assert Place(int(row["line"]), int(row["column"])) in found[row["file"]]


def test_a_run_of_blank_lines_is_one_break_in_the_prose():
    _, second = read_text("$a$ so" + "\n \n" * 1000 + "then $b$").formulas
    assert second.before == " so\n\nthen "
