from pathlib import Path

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbclient import NotebookClient

from derivations import check_text

EXAMPLE = Path(__file__).parents[2] / "examples" / "checking-in-jupyter.ipynb"


@pytest.fixture(scope="module")
def outputs():
    """What a real kernel shows for the example notebook."""
    notebook = NotebookClient(nbformat.read(EXAMPLE, as_version=4), timeout=120).execute()
    return [output["data"] for cell in notebook.cells for output in cell.get("outputs", ())]


def test_the_example_notebook_runs_and_shows_typeset_verdicts(outputs, browser_page):
    _, slip, step, exercise, wrong, right = outputs
    assert exercise["text/markdown"].startswith("Work out")
    assert (wrong["text/plain"].splitlines()[0], right["text/plain"]) == ("the result is wrong", "right")
    browser_page.set_content(slip["text/html"] + step["text/html"] + wrong["text/html"])
    assert browser_page.locator("math button").all_inner_texts() == ["✓", "✗"]
    shown = browser_page.inner_text("body")
    assert all(word in shown for word in ("counterexample", "proved", "hint"))
    assert "\\sum" not in browser_page.locator("math").first.text_content()


def test_running_a_cell_again_replaces_it(tmp_path, monkeypatch):
    def verdicts(cell_id, text):
        with capture_output() as captured:
            shell.run_cell(f"%%derivation\n{text}", cell_id=cell_id).raise_error()
        return [
            line.split(": ")[1].split()[1] for line in captured.outputs[0].data["text/plain"].splitlines()
        ]

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance()
    shell.run_cell("%load_ext derivations").raise_error()
    assert verdicts("first", "f(x) = x^2\ng(x) = 2x") == ["given", "given"]
    assert verdicts("second", "f(x) + g(x)\n= x (x + 2)") == ["proved"]
    assert verdicts("first", "f(x) = x^3\ng(x) = 2x") == ["given", "given"]
    assert verdicts("second", "f(x) + g(x)\n= x (x + 2)") == ["wrong"]


def test_a_report_is_a_table_in_which_the_documents_text_stays_text():
    html = check_text(r"$$2(a+b) = 2a + 2b$$ and $$a + b = \text{<script>}$$")._repr_html_()
    assert (html.count("<tr class="), html.count("<math")) == (2, 2)
    assert "<script" not in html
