"""A derived note stands alone: `check` reads it afresh and proves every step."""

import os
import subprocess
import sys
from functools import cache

import pytest

import derivations
from derivations.meaning.losses import read_loss
from derivations.reading.files import read_text

ROWS = r"Let $\boldsymbol{x}_n \in \mathbb{R}^D$ and $\boldsymbol{w} \in \mathbb{R}^D$. "
SCORE = r"\boldsymbol{w}^T \boldsymbol{x}_n"
SHAPES = r"Let $A \in \mathbb{R}^{m \times n}$, $b \in \mathbb{R}^m$ and $x \in \mathbb{R}^n$. "

# The note, the parameters, and a formula that a teacher would arrive at.
LOSSES = {
    "weighted least squares": (
        ROWS + rf"$$E = \frac12 \sum_{{n=1}}^N r_n (t_n - {SCORE})^2$$",
        "w",
        r"\boldsymbol{X}^\top \operatorname{diag}(\boldsymbol{r}) \boldsymbol{X}",
    ),
    "ridge with an intercept": (
        SHAPES + r"$$E = \|Ax + c\mathbf{1} - b\|_2^2 + \alpha \|x\|_2^2$$",
        "x,c",
        r"x &= (\tilde{A}^\top \tilde{A} + \alpha I_n)^{-1} \tilde{A}^\top \tilde{b}",
    ),
    "logistic with signs": (
        ROWS + rf"The labels are $t_n \in \{{-1, 1\}}$. $$E = \sum_{{n=1}}^N \ln(1 + \exp(-t_n {SCORE}))$$",
        "w",
        r"-\sum_{n=1}^{N} t_n \sigma(-t_n \boldsymbol{w}^\top \boldsymbol{x}_n) \boldsymbol{x}_n",
    ),
    "gamma": (
        ROWS + rf"With $\mu_n = e^{{{SCORE}}}$, $$E = \sum_{{n=1}}^N (t_n / \mu_n + \ln \mu_n)$$",
        "w",
        r"\sum_{n=1}^{N} \left(1 - \frac{t_n}{\mu_n}\right)",
    ),
    "pseudo-Huber": (
        ROWS + rf"Let $e_n = t_n - {SCORE}$. $$E = \delta^2 \sum_{{n=1}}^N (\sqrt{{1 + e_n^2/\delta^2}} - 1)"
        r" + \lambda \sum_{d=1}^D w_d^2$$",
        "w",
        r"\frac{e_n}{\sqrt{1 + \frac{e_n^2}{\delta^2}}}",
    ),
    "log-cosh": (
        ROWS + rf"$$E = \frac1N \sum_{{n=1}}^N \ln \cosh({SCORE} - t_n)$$",
        "w",
        r"\frac{1}{N} \boldsymbol{X}^\top \tanh(\boldsymbol{r})",
    ),
    "softmax": (
        r"Let $\mathbf{x}_i \in \mathbb{R}^d$, and $W \in \mathbb{R}^{K \times d}$ with rows $\mathbf{w}_k$."
        r" The labels satisfy $\sum_{k=1}^K y_{ik} = 1$."
        r"$$p_{ik} = \frac{e^{\mathbf{w}_k^\top \mathbf{x}_i}}"
        r"{\sum_{l=1}^K e^{\mathbf{w}_l^\top \mathbf{x}_i}}$$"
        r"$$E = -\sum_{i=1}^n \sum_{k=1}^K y_{ik} \log p_{ik}$$",
        "W",
        r"\nabla_{W} E &= (\mathbf{P} - \mathbf{Y})^\top \mathbf{X}",
    ),
    "Gaussian": (
        r"$$E = -\ln \prod_{n=1}^N \frac{1}{\sqrt{2\pi\sigma^2}} e^{-(x_n - \mu)^2 / (2\sigma^2)}$$",
        "mu,sigma^2",
        r"\sigma^2 &= \frac{1}{N} \sum_{n=1}^{N} (x_n - \mu)^2",
    ),
    "a line": (
        r"$$E(a, b) = \sum_{i=1}^N (y_i - a x_i - b)^2$$",
        "a,b",
        r"b &= \bar{y} - a \bar{x}",
    ),
    "cross-entropy": (
        ROWS + rf"Let $y_n = \frac{{1}}{{1 + e^{{-{SCORE}}}}}$."
        r"$$E = -\sum_{n=1}^N (t_n \ln y_n + (1 - t_n) \ln(1 - y_n))$$",
        "w",
        r"\sum_{n=1}^{N} (y_n - t_n)",
    ),
    "a precision matrix": (
        r"The matrices $S, P \in \mathbb{R}^{d \times d}$ are symmetric."
        r"$$E = \operatorname{tr}(SP) - \log \det P$$",
        "P",
        r"S - P^{-1}",
    ),
    "regression with a variance": (
        SHAPES + r"$$E = \frac{m}{2} \log v + \frac{\|b - Ax\|^2}{2v}$$",
        "x,v",
        r"\implies A^\top A x = A^\top b",
    ),
    "a saturating curve": (
        r"$$E = \sum_{i=1}^n \left(v_i - \frac{V s_i}{K + s_i}\right)^2$$",
        "V,K",
        r"\frac{\partial^2 E}{\partial V \, \partial K}",
    ),
}
CONVEX = [*list(LOSSES)[:7], "a line", "cross-entropy"]


@cache
def derived(name):
    note, wrt, _ = LOSSES[name]
    return derivations.derive(read_loss(read_text(note), "E", wrt.split(","))).markdown()


@pytest.mark.parametrize("name", LOSSES)
def test_check_proves_every_step(name):
    lines = derived(name).split("\n")
    verdicts = {step.line: step.verdict for step in derivations.check_text(derived(name))}
    worked = [number for number, line in enumerate(lines, 1) if r"&& \text{" in line or r"\implies" in line]
    assert len(worked) >= 4
    assert {verdicts[number] for number in worked} == {"proved"}
    assert set(verdicts.values()) == {"proved", "given"}


@pytest.mark.parametrize("name", LOSSES)
def test_the_note_arrives_at_the_textbook_formula_in_the_authors_symbols(name):
    assert LOSSES[name][2] in derived(name)
    assert ("is convex" in derived(name)) == (name in CONVEX)


def test_a_slip_put_into_a_note_is_caught():
    assert not derivations.check_text(derived("a line").replace(r"\bar{y} - a", r"\bar{y} + a"))


def test_a_notebook_shows_the_note_or_the_gradient():
    derivation = derivations.derive(r"L = (a - 3)^2", wrt="a")
    assert derivation._repr_markdown_().startswith("# Minimising $L$ over $a$")
    assert r"\frac{\partial L}{\partial a} &= 2 (a - 3)" in derivation._repr_latex_()


def test_the_command_prints_the_same_note_on_every_run(tmp_path):
    path = tmp_path / "note.md"
    path.write_text(LOSSES["softmax"][0])
    arguments = [sys.executable, "-m", "derivations", "derive", path, "--loss", "E", "--wrt", "W"]
    run = subprocess.run(arguments, capture_output=True, text=True, env=os.environ | {"PYTHONHASHSEED": "1"})
    assert (run.returncode, run.stdout) == (0, derived("softmax"))


@pytest.mark.parametrize(
    ("loss", "wrt", "cause"),
    [
        ("Q", "a", "no formula defines Q"),
        ("L", "c", "note.md:3: the loss has no c"),
        ("L", "a", "note.md:3: L is not smooth: |yᵢ − a|"),
        ("L", " , ", "name the parameters"),
    ],
)
def test_the_command_refuses_with_the_cause_and_the_place(command, tmp_path, loss, wrt, cause):
    path = tmp_path / "note.md"
    path.write_text("The median minimises\n\n$$L = \\sum_{i=1}^n |y_i - a|$$\n")
    status, out, err = command("derive", path, "--loss", loss, "--wrt", wrt)
    assert (status, out) == (2, "")
    assert cause in err
