"""The report, opened in a browser and used as a reader would."""

import base64
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from derivations.output.mathml import mathml

EXAMPLE = Path(__file__).parents[2] / "examples" / "note-with-a-slip.md"
PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>'


@pytest.fixture
def report(command, browser_page, tmp_path):
    """Write a document's report and open it."""

    def open_report(text, *options, name="note.md"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        assert command("report", tmp_path / name, "-o", tmp_path / "page.html", *options)[0] == 0
        browser_page.goto((tmp_path / "page.html").as_uri())
        return browser_page

    return open_report


def test_a_reader_finds_the_slip_and_why(report):
    page = report(EXAMPLE.read_text())
    assert page.title() == "A line through the origin"
    assert "$" not in page.inner_text("main")
    assert not page.get_by_role("dialog").count()
    mark = page.get_by_role("button", name="wrong, line 18")
    assert mark.inner_text() != page.get_by_role("button", name="proved").first.inner_text()
    box, sign = mark.bounding_box(), mark.locator("xpath=../../*[1]")
    assert sign.text_content() == "="
    assert 0 < sign.bounding_box()["y"] - box["y"] < 30
    mark.click()
    assert re.search(
        "wrong.*counterexample.*left = .*fix", page.get_by_role("dialog").inner_text(), re.DOTALL
    )


def test_the_keyboard_is_enough(report):
    page = report(EXAMPLE.read_text())
    for key in "Tab", "Enter", "Enter":  # to the list of findings, on to its mark, and open it
        page.keyboard.press(key)
    assert "counterexample" in page.get_by_role("dialog").inner_text()
    page.keyboard.press("Escape")
    assert not page.get_by_role("dialog").count()


def test_findings_are_spelt_out_in_print(report):
    page = report(EXAMPLE.read_text())
    page.emulate_media(media="print")
    assert page.inner_text("main").count("counterexample") == 1


def test_nothing_sticks_out_on_a_phone(report):
    long = " + ".join(["a b c"] * 30)
    page = report(f"Inline ${long} = 30abc$ text.\n\n$$31abc = {long}$$\n\n    {long}\n\n| {long} |\n|--|")
    page.set_viewport_size({"width": 360, "height": 640})
    page.get_by_role("button", name="wrong").click()
    card = page.get_by_role("dialog").bounding_box()
    assert 0 <= card["x"] < card["x"] + card["width"] <= 360
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_handout_shows_no_verdict_and_no_comment(report):
    page = report("<!-- derivations: wrong -->\n$$2(a+b) = 2a + b$$", "--clean")
    assert page.locator("math").count() == 1
    assert not re.search("wrong|proved|button|derivations", page.inner_html("body"))


def test_marks_do_not_give_away_a_deliberate_mistake(report):
    page = report(
        "$$\n2(a+b) = a + b + a + b\n= 2a + b % derivations: wrong\n$$\n\n> [!NOTE]- Answer\n> Two b."
    )
    assert page.locator("math button").all_inner_texts() == ["?", "?"]
    assert "Two b" not in page.inner_text("main")
    page.get_by_text("Answer").click()
    assert "Two b" in page.inner_text("main")


def test_the_documents_html_and_scripts_stay_text(report):
    hostile = [
        "<script>document.title = 'ran'</script>",
        "Text <img src=x onerror=alert(1)> and [link](javascript:alert(1))",
        r"$\text{<script>x</script>} \href{javascript:x}{y} \style{position:fixed}{z} \unicode{3c}b>$",
        r"$\left( <iframe> \right$",
        '[text](a "$x=x$ onclick=x") ![$y=y$](absent.png)',
    ]
    page = report("\n\n".join(hostile))
    assert not page.locator("main :is(script, img, iframe, [style], [onclick], [href^=javascript])").count()
    for text in (
        "<script>document.title",
        "<img src=x",
        "javascript:alert(1)",
        "<script>x</script>",
        "<iframe",
    ):
        assert text in page.text_content("main")
    assert page.get_by_role("button", name="line 9").count() == 2


def test_only_the_projects_images_are_embedded(report, tmp_path):
    (tmp_path / "book" / ".git").mkdir(parents=True)
    for name in "book/a plot.svg", "secret.svg", "book/secret.txt":
        (tmp_path / name).write_bytes(PICTURE)
    (tmp_path / "book" / "link.svg").symlink_to(tmp_path / "secret.svg")
    refused = (
        "../secret.svg",
        "link.svg",
        tmp_path / "secret.svg",
        "secret.txt",
        "https://example.org/a.png",
        "%00",
    )
    text = '![fit](a%20plot.svg "The fit")\n\n' + " ".join(f"![no]({address})" for address in refused)
    page = report(text, name="book/note.md")
    assert page.locator("img").evaluate_all("all => all.map(i => [i.alt, i.naturalWidth])") == [["fit", 30]]
    assert page.get_by_role("figure").inner_text() == "The fit"


def test_a_notebook_is_typeset_whole(report):
    picture = {"image/svg+xml": base64.b64encode(PICTURE).decode()}
    outputs = [{"text": ["42\n"]}, {"data": {"image/svg+xml": PICTURE.decode(), "text/html": "<script>"}}]
    cells = [
        {"cell_type": "code", "source": "print(6 * 7)", "outputs": outputs},
        {
            "cell_type": "markdown",
            "source": "$2(a+b) = 2a+b$ ![a](attachment:p)",
            "attachments": {"p": picture},
        },
    ]
    page = report(json.dumps({"cells": cells}), name="note.ipynb")
    assert page.locator("pre").all_text_contents() == ["print(6 * 7)", "42\n"]
    assert page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [30, 30]
    assert page.get_by_role("button", name="wrong, cell 2, line 1").count() == 1


def test_a_tex_file_gets_its_formulas_with_macros_expanded(report, tmp_path):
    (tmp_path / "part.tex").write_text(r"\begin{eqnarray} \twice{a} &=& a + a \end{eqnarray}")
    page = report(r"\newcommand{\twice}[1]{2#1} Prose $x$. \input{part}", name="main.tex")
    assert page.text_content("math") == "2a=✓a+a"
    assert page.get_by_role("button", name="proved, part.tex, line 1").count() == 1


def test_a_report_never_replaces_a_document(command, tmp_path):
    note = tmp_path / "note.txt"
    note.write_text("$a = a$")
    assert command("report", note, "-o", note)[0] == 2
    assert note.read_text() == "$a = a$"


def test_every_step_of_the_articles_is_marked_within_typeset_maths(command, shared, tmp_path):
    for article in (shared / "articles").glob("*.md"):
        _, _, summary = command("report", article, "-o", tmp_path / "page.html")
        body = (tmp_path / "page.html").read_text(encoding="utf-8").partition("<main>")[2]
        assert f"\n{body.count('<mtext><button')} steps in 1 file" in summary
        assert not re.search(r'<mi>\\|"formula"><code>', body)


@pytest.mark.parametrize(
    ("latex", "drawn"),
    [
        (r"\boldsymbol{x} \mathbf{Xw} \mathcal L \mathbb R \bm\Sigma", "𝒙𝐗𝐰ℒℝ𝚺"),
        (r"\begin{pmatrix} a \\ b \end{pmatrix}^T \binom{n}{k}^2", "(ab)T(nk)2"),
        (r"\begin{align} a &= b \label{x} \\[2pt] &= c \nonumber \end{align}", "a=b=c"),
        (r"\begin{bmatrix} {c} & [d] \end{bmatrix} \text{if $x_{1}$} \Big\{", "[c[d]]if\xa0x1{"),
        (r"a &= b \\ &= \sum_i c_i", "a=b=∑ici"),
    ],
)
def test_mathml_is_of_the_kind_that_browsers_draw(latex, drawn):
    root = ElementTree.fromstring(mathml(latex))
    assert "".join(root.itertext()) == drawn
    assert all(len(script) == 2 for script in root.iter("msup"))
