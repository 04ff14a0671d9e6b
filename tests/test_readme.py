"""The examples of the README and of the page on checking run as written."""

import re
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_check_prints_what_the_readme_shows(command, monkeypatch):
    monkeypatch.chdir(ROOT)
    typed, *shown = blocks(README, "console")[0].splitlines()
    status, out, _ = command(*typed.split()[2:])
    assert (status, out.split()) == (1, " ".join(shown).split())


def test_the_script_finds_the_slip(capsys):
    exec(blocks(README, "python")[0], {})
    assert capsys.readouterr().out.startswith("wrong at N = 2")


def test_ten_lines_go_from_a_loss_to_a_solver(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, names, module = blocks(README, "python")[1], {}, {}
    exec(code, names)
    exec((tmp_path / "robust.py").read_text(encoding="utf-8"), module)
    X = names["X"]
    assert len(code.splitlines()) <= 10
    np.testing.assert_allclose(module["fit"](X, X @ [2, -1], lam=0.1).coef, [2, -1], atol=1e-3)


def test_the_page_on_checking():
    (code,) = blocks((ROOT / "docs" / "checking.md").read_text(encoding="utf-8"), "python")
    names = {}
    exec(code, names)
    assert names["report"].counts["wrong"] == 1
