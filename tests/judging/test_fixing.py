from fractions import Fraction

import pytest

from derivations import check_text
from derivations.judging.fixing import MAX_CANDIDATES, find_fix
from derivations.reading.formulas import read_latex, read_side
from derivations.results import Verdict


def fix_towards(step, meant, ratio=None):
    """The fix that is found when only `meant` is taken to hold."""
    formula = read_latex(step)
    wanted = read_side(meant, formula)
    sides = formula.chains[0].sides
    return find_fix(formula, *sides, lambda *sides: Verdict.PROVED if wanted in sides else None, ratio)


@pytest.mark.parametrize(
    ("step", "meant"),
    [
        ("3a = 1 + 2c", "1 - 2c"),
        ("f = -a + b", "a + b"),
        ("f = y t - \\ln(1 + e^t)", "-y t + \\ln(1 + e^t)"),
        ("f = e^x", "e^{-x}"),
        ("f = (x - q)^T P (x - q) - r", "(x + q)^T P (x + q) - r"),
        (r"f = a + \frac{1}{\sigma^4} s", r"a + \frac{1}{2 \sigma^4} s"),
        (r"f = a + \frac{1}{2} s", "a + s"),
        (r"\sum_{i=1}^n t_i = \ln \lambda - t", r"n \ln \lambda - t"),
        ("f = w^2 x_n", "w^2 x_n^2"),
        ("f = x^2", "x^3"),
        (r"f = \frac{s}{n}", r"\frac{s}{n - 1}"),
        (r"f = 2 A^\mathrm{T} A X - 2 A B", r"2 A^\mathrm{T} A X - 2 A^\mathrm{T} B"),
        (r"f = {\bf x}^{\rm T} y", r"{\bf x} y"),
        ("f = x y^T", "x^T y"),
        ("f = A^{-1} b", "A b"),
        (r"f = \sum_{j=1}^p x_{ij} \beta_k", r"\sum_{j=1}^p x_{ij} \beta_j"),
        ("f = A_{kl}", "A_{lk}"),
        ("y_i = y_i z", "y_i z_i"),
        (r"f = \sum_{j=0}^T \gamma^j", r"\sum_{j=0}^{T-1} \gamma^j"),
        (r"f = \sum_{i=2}^{n} v_i", r"\sum_{i=1}^{n} v_i"),
        (r"f = \sum_{i=2}^n v_i", r"\sum_{i=1}^{n-1} v_i"),
        ("f = v_i - v_{i+1}", "v_i - v_{i}"),
        ("f = x_1^T w_1 + x_N^T w_{N}", "x_1^T w + x_N^T w"),
        (r"X \vec{w} = x_1 w_1 + x_N w_N", r"x_1 \vec{w} + x_N \vec{w}"),
        ("(Xu)^T = X^T u^T", "u^T X^T"),
        ("b = X'y (X'X)^{-1}", "(X'X)^{-1} X' y"),
        ("f = A u - y", "A (u - y)"),
        ("f = v - a + b", "v - (a + b)"),
        (r"\frac{\partial L}{\partial a} = b", r"\frac{\partial L}{\partial b}"),
        (r"g_k = \sum_{i=1}^N 2 y_i", "2 y_k"),
        (r"x_i = y \beta - \exp(\beta^T x_i) \beta", r"y x_i - \exp(\beta^T x_i) x_i"),
        (r"r = Z (Z^T \Omega Z)^{-1} Z^T y", r"Z (Z^T \Omega Z)^{-1} Z^T \Omega y"),
        ("a + c = a b", "a b + c"),
        ("f = a + 2 t", "a"),
        (r"\sqrt{s^2 t^2} = s t", "|s t|"),
    ],
)
def test_the_fix_reads_as_the_author_would_write_it(step, meant):
    assert fix_towards(step, meant).latex.replace(" ", "") == meant.replace(" ", "")


@pytest.mark.parametrize(
    ("side", "ratio", "meant"),
    [
        (r"\sum_i x_i", Fraction(-2), r"-2 \sum_i x_i"),
        ("-2 X y + 2 w", Fraction(1, 2), "-X y + w"),
        (r"\frac{x}{2n}", Fraction(2), r"\frac{x}{n}"),
        (r"\frac{a + b}{n}", Fraction(2), r"\frac{2(a + b)}{n}"),
        ("2.75", Fraction(7, 11), "1.75"),
        ("586.86 km", Fraction(58679, 58686), "586.79 km"),
    ],
)
def test_a_constant_ratio_joins_the_coefficients(side, ratio, meant):
    fix = fix_towards(f"f = {side}", meant, ratio)
    assert (fix.latex, fix.side) == (meant, "right")


def test_a_sum_of_figures_is_not_scaled():
    assert fix_towards("f = 4 + 2", "6 + 3", Fraction(3, 2)) is None


def test_the_fix_keeps_the_authors_macros():
    fix = fix_towards(r"\def\vx{\mathbf{x}} f = \vx^\top \vx + A \vx", r"\vx^\top \vx + A^\top \vx")
    assert (fix.latex, fix.description) == (r"\vx^\top \vx + A^\top \vx", "transpose `A`")


def test_the_search_is_bounded_and_offers_nothing_unjudged():
    formula = read_latex(
        " = ".join(" + ".join(f"{c}_i A_{{ij}} x_j" for c in side) for side in ("abcde", "fghkl"))
    )
    asked = []
    assert find_fix(formula, *formula.chains[0].sides, lambda *sides: asked.append(sides)) is None
    assert 100 < len(set(asked)) == len(asked) <= MAX_CANDIDATES


def test_no_fix_deletes_the_derivative_that_a_step_is_about():
    *_, step = check_text("Let $f(x) = e^{kx}$. Then $$f'(x) = f(x)$$")
    assert step.verdict == "wrong"
    assert step.fix is None or "k" in step.fix.latex


def test_no_fix_pulls_a_factor_out_of_a_derivative():
    (step,) = check_text(r"$$\nabla_x x^T A x = 2Ax$$")
    assert step.verdict == "conditional"
    assert step.fix is None or r"before `\nabla_x`" not in step.fix.description
