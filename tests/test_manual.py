"""The manual's examples run as written, its links lead somewhere, and its recipe for a function works."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, languages):
    return re.findall(rf"```(?:{languages})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = (line.removeprefix("$ ") for block in blocks(page, "sh|console") for line in block.splitlines())
    return [line for line in lines if line.startswith("derivations ") and " reproduce" not in line]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, clone):
    for example in blocks(page, "python"):
        exec(example, {})


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands_run(page, clone, command):
    for line in commands(page):
        typed, _, target = line.partition(" > ")
        status, out, err = command(*shlex.split(typed, comments=True)[1:])
        assert status == line.endswith("check examples/note-with-a-slip.md"), err
        if target:
            Path(target).write_text(out, encoding="utf-8")
        elif status:
            assert f"$ {line}\n{out}```" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", text):
        target = page.parent / path if path else page
        assert target.is_file()
        assert not anchor or anchor in anchors(target)


def test_the_readmes_script_finds_the_slip(capsys):
    exec(blocks(README, "python")[0], {})
    assert capsys.readouterr().out.startswith("wrong at N = 2")


def test_ten_lines_go_from_a_loss_to_a_solver(clone):
    code, names, module = blocks(README, "python")[1], {}, {}
    exec(code, names)
    exec(Path("robust.py").read_text(encoding="utf-8"), module)
    X = names["X"]
    assert len(code.splitlines()) <= 10
    assert module["fit"](X, X @ [2, -1], lam=0.1).coef == pytest.approx([2, -1], abs=1e-3)


def test_the_readme_lists_every_page():
    assert not [
        page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README.read_text(encoding="utf-8")
    ]


ONE_MORE_FUNCTION = r"""
from derivations.algebra.functions import FUNCTIONS, Function
from derivations.algebra.terms import call

FUNCTIONS["swish"] = Function(("swish",), lambda t: t * call("sigmoid", t))
FUNCTIONS["asinh"] = Function(("arsinh",), lambda t: call("log", t + call("sqrt", t**2 + 1)))

import numpy as np
from derivations import check, check_text, derive

assert check(r"\operatorname{swish}(x) - \operatorname{swish}(-x)", "x").verdict == "proved"
assert check(r"\operatorname{swish}(2x)", r"2 \operatorname{swish}(x)").verdict == "wrong"
assert check(r"\frac{d}{dx} \operatorname{arsinh} x", r"\frac{1}{\sqrt{1 + x^2}}").verdict == "proved"

x = np.linspace(-1, 2, 9)
for name, y in ("swish", 2 * x / (1 + np.exp(-2 * x))), ("arsinh", np.arcsinh(2 * x)):
    derivation = derive(rf"L = \sum_{{i=1}}^n (y_i - \operatorname{{{name}}}(a x_i))^2", wrt="a")
    assert set(check_text(derivation.markdown()).counts) == {"proved", "given"}
    assert np.isclose(derivation.lambdify().fit(x, y).params["a"], 2)
"""


def test_a_function_is_added_by_one_row():
    done = subprocess.run([sys.executable, "-c", ONE_MORE_FUNCTION], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
