"""Each notation, in a step that holds and in one that must not pass for it."""

import pytest

from derivations import DerivationsError, check

MATRIX = r"X \in \mathbb{R}^{N \times M}"
SIGMOID = r"\sigma(t) = 1/(1 + e^{-t})"

# The left side, a right side that holds, one that does not, and what is given.
STEPS = {
    "scope of a sum": (r"\sum_{i=1}^n x_i - c", r"-c + \sum_{j=1}^n x_j", r"\sum_{i=1}^n (x_i - c)", []),
    "later terms": (r"\sum_{i=1}^n x_i + y_i", r"\sum_{i=1}^n (y_i + x_i)", r"\sum_{i=1}^n (x_i - y_i)", []),
    "signed summand": (r"\sum_{i=1}^n -x_i", r"-\sum_{i=1}^n x_i", r"\sum_{i=1}^n x_i", []),
    "no limits": (r"\sum_i (x_i - c)", r"\sum_i x_i - nc", r"\sum_i x_i - c", []),
    "skipped index": (r"\sum_{j \neq i}^n x_j", r"\sum_{j=1}^n x_j - x_i", r"\sum_{j=1}^n x_j", []),
    "dots": (r"x_1 + x_2 + \dots + x_n", r"\sum_{i=1}^n x_i", r"\sum_{i=2}^n x_i", []),
    "dots by twos": (r"1 + 3 + 5 + \dots + (2n - 1)", "n^2", "n^2 + 1", []),
    "dots in a product": (r"\log(a_1 a_2 \cdots a_n)", r"\sum_{i=1}^n \log a_i", r"n \log a_1", ["a_i > 0"]),
    "from zero": (r"\mathbf{w}^T \mathbf{x}", r"w_0 x_0 + \dots + w_M x_M", r"2 \sum_{j=0}^M w_j x_j", []),
    "rows": (r"\sum_{i=1}^N \mathbf{x}_i \mathbf{x}_i^T", "X^T X", "2 X^T X", [MATRIX]),
    "entries": (r"\sum_{i=1}^N \sum_{j=1}^M x_{ij}^2", r"\mathrm{tr}(X^T X)", r"\|X\|_F", [MATRIX]),
    "plain matrices": ("(AB)^T", "B^T A^T", "A^T B^T", []),
    "prime as transpose": ("(X'X)'", "X'X", "2X'X", []),
    "prime as derivative": (r"(x^2 \sin x)'", r"2x \sin x + x^2 \cos x", r"2x \cos x", []),
    "product or call": ("a(x - 1)", "ax - a", "ax - 1", []),
    "entrywise call": (r"\sigma(-\mathbf{z})", r"1 - \sigma(\mathbf{z})", r"\sigma(\mathbf{z})", [SIGMOID]),
    "function's prime": (r"\sigma'(2x)", r"\sigma(2x) \sigma(-2x)", r"2 \sigma(2x) \sigma(-2x)", [SIGMOID]),
    "row gradient": (r"\frac{\partial}{\partial x} x^T A x", "x^T (A + A^T)", "x^T A", []),
    "by a variance": (r"\frac{d}{d\sigma^2} \log \sigma^2", r"1/\sigma^2", r"2/\sigma", []),
    "by an entry": (r"\partial_{w_k} \sum_{j=1}^p w_j^2", "2 w_k", r"2 \sum_{j=1}^p w_j", []),
    "by a defined name": (r"\partial L / \partial z", "2z", "2zx", ["z = wx", "L = z^2"]),
    "chain rule": (r"\partial L / \partial w", "2zx", "2z", ["z = wx", "L = z^2"]),
    "at a point": (r"\frac{df(\hat x)}{dx}", r"3 \hat x^2", r"3 x^2", ["f(x) = x^3"]),
    "hessian": (r"\nabla_w^2 \|Xw - y\|^2", "2 X^T X", "X^T X", []),
    "mean": (r"\sum_{i=1}^n x_i", r"n \bar x", r"\bar x", []),
    "named size": (r"\det(2A)", r"2^n \det A", r"2 \det A", []),
    "dot product": (r"\nabla_w (w \cdot x)", "x", "2x", [r"w \in \mathbb{R}^d"]),
    "logarithm defined": (r"\partial_\mu \ln L", r"2(x - \mu)", r"2(\mu - x)", [r"\ln L = -(x - \mu)^2"]),
    "rounding": (r"\frac{2}{3}", "0.667", "0.668", []),
    "cutting off": (r"\frac{2}{3}", "0.66", "0.65", []),
    "percent": (r"\frac{1}{3}", r"33\%", r"35\%", []),
    "degrees": (r"\sin 30^\circ", "1/2", "1/3", []),
    "unmarked degrees": (r"\cos 60", "0.5", "0.6", []),
    "whole turns": (r"\cos(x + 2\pi k)", r"\cos x", r"-\cos x", []),
    "percent as a unit": (r"0.25 \times 100", r"25\%", r"26\%", []),
    "increment": (r"(x + \Delta x)^2", r"x^2 + 2x\Delta x + \Delta x^2", r"x^2 + \Delta x^2", []),
    "word in italics": ("rate^2 / rate", "rate", "rate^2", []),
    "square brackets": (r"\sum_{k=0}^N x[N-k]", r"\sum_{k=0}^N x[k]", r"\sum_{k=1}^N x[k]", []),
    "binomial as a column": (r"\begin{pmatrix} n \\ 2 \end{pmatrix}", "n(n-1)/2", "n(n+1)/2", []),
    "standard deviation": (r"\sqrt{4\sigma^2}", r"2\sigma", r"4\sigma", []),
    "set": (r"\sum_{i \in S} (x_i - c)", r"\sum_{i \in S} x_i - c|S|", r"\sum_{i \in S} x_i + c|S|", []),
    "members": (r"\sum_{x \in S} 2x", r"2 \sum_{y \in S} y", r"3 \sum_{y \in S} y", []),
    "groups": (
        r"\sum_{j=1}^{n_i} (y_{ij} + 1)",
        r"n_i + \sum_{j=1}^{n_i} y_{ij}",
        r"n_i - \sum_{j=1}^{n_i} y_{ij}",
        [],
    ),
    "numbered names": (r"\partial z_2 / \partial z_1", "2 v z_1", "v z_1", ["z_1 = wx", "z_2 = v z_1^2"]),
    "first term": ("a_n - a_0", "3n", "2n", ["a_n = a_0 + 3n"]),
    "entries of a value": (
        r"\sum_{c=1}^C s(\mathbf{z})_c",
        r"2\sum_{c=1}^C z_c",
        r"\sum_{c=1}^C z_c",
        [r"s(\mathbf{z})_c = 2 z_c"],
    ),
    "variance": (r"\mathrm{Var}(aX + b)", r"a^2 \mathrm{Var}(X)", r"a \mathrm{Var}(X)", []),
    "differential": ("d(uv)", r"u \, dv + v \, du", r"u \, dv - v \, du", []),
    "differential of a matrix": (r"d \ln \det X", r"\mathrm{tr}(X^{-1} dX)", r"\mathrm{tr}(X dX)", []),
    "coefficient d": ("(a + bx)(c + dx)", "ac + adx + bcx + bdx^2", "ac + adx + bcx + bdx", []),
    "pairs": (
        r"(\sum_{i=1}^n a_i)^2 - \sum_{i=1}^n a_i^2",
        r"2\sum_{i<j} a_i a_j",
        r"\sum_{i<j} a_i a_j",
        [],
    ),
    "primed index": (r"\sum_{j'=1}^n a_{j'} \delta_{jj'}", "a_j", "2a_j", []),
    "variable under a partial": (r"\frac{\partial}{\partial_w} w^3", "3w^2", "3w", []),
    "inverse transposed": (r"A^{-1\top}", "(A^T)^{-1}", "2(A^T)^{-1}", []),
    "covariance matrix": (r"\nabla_v v^T \Sigma v", r"2 \Sigma v", r"4 \Sigma v", []),
    "base ten": (r"\log 1000", "3", "4", []),
}


@pytest.mark.parametrize(("left", "right", "slip", "given"), STEPS.values(), ids=STEPS)
def test_true_step_holds_and_its_slip_does_not(left, right, slip, given):
    assert check(left, right, given=given)
    assert check(left, slip, given=given).verdict in ("wrong", "conditional")


@pytest.mark.parametrize(
    ("left", "right", "reason"),
    [
        ("AB", "BA", "only if letters of unstated shape are numbers"),
        (r"1 + 2 + 4 + \dots + n", "2n - 1", "dots"),
        (r"\int_0^1 x \, dx", "1", "integral"),
        ("f(x + y)", "f(x) + f(y)", "what f is"),
        (r"\frac{d}{dt}(uv)", "0", "t does not occur"),
        (r"\frac{d}{dx}(uv)", "0", "x does not occur"),
        (r"\partial_x (uv)", r"\partial_x (u + v)", "x does not occur"),
        (r"\frac{d}{dx} u(x) v(x)", "u'(x) v(x)", "what u is"),
        ("E[XY]", "E[X] E[Y]", "random variables"),
        (r"\sum_k \binom{n}{k}", "2^n", "limits"),
        (r"\operatorname{rank}(2A)", r"2 \operatorname{rank} A", "what rank is"),
        (r"\nowhere", "1", r"\nowhere"),
        ("a = b", "c", "not one expression"),
        ("(a + b", "a + b", "bracket"),
    ],
)
def test_what_is_not_known_is_neither_proved_nor_wrong(left, right, reason):
    step = check(left, right)
    assert step.verdict == "unchecked"
    assert reason in step.message


def test_a_definition_does_not_capture_an_index():
    given = [r"s_k = \sum_{i=1}^n x_i x_k"]
    assert check(r"\sum_{i=1}^n s_i", r"\left(\sum_{i=1}^n x_i\right)^2", given)
    assert not check(r"\sum_{i=1}^n s_i", r"n \sum_{i=1}^n x_i^2", given)


def test_a_name_that_hides_an_index_is_no_constant():
    assert not check(r"\sum_{i=1}^n z", "nz", given=["z = w x_i"])


def test_a_step_names_what_it_rests_on():
    assumptions = " ".join(check(r"\partial_x (y^T x)", "y^T").assumptions)
    assert "a gradient is a row" in assumptions


@pytest.mark.parametrize("given", [[r"\nowhere > 0"], [True]])
def test_a_given_that_cannot_be_used_is_an_error(given):
    with pytest.raises(DerivationsError):
        check("x", "x", given=given)


def test_an_undefined_sample_variance_proves_a_step_but_refutes_none():
    spread = r"\sum_{i=1}^n (x_i - \bar x)^2"
    assert check(spread, "(n - 1) s_x^2")
    assert check(spread, "s_x^2").verdict == "unchecked"
