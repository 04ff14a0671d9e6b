import pytest

from derivations import DerivationsError, Exercise

SHAPES = [r"X \in \mathbb{R}^{n \times p}", r"w \in \mathbb{R}^p", r"y \in \mathbb{R}^n"]
SQUARES = r"L(w) = (y - Xw)^T (y - Xw)"
SLOPE = r"L(b) = \sum_{i=1}^n (y_i - b x_i)^2"


@pytest.fixture(scope="module")
def gradient():
    return Exercise.gradient(SQUARES, wrt="w", given=SHAPES)


@pytest.mark.parametrize(
    "answer",
    [
        "-2 X^T (y - Xw)",
        r"$2X^\top X w - 2 (y^T X)^T$",
        "g = 2X^T(Xw - y)",
        "It is $2X^T(Xw - y)$ for every $w$.",
        r"\frac{\partial L}{\partial w} = -2X^T y + 2 X^T X w = 2X^T(Xw - y)",
        "\\nabla_w L = -2X^T y\n + 2 X^T X w\n= 2X^T(Xw - y)",
    ],
)
def test_any_equivalent_form_is_accepted(gradient, answer):
    assert gradient.check(answer)


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "no idea",
        "0 = 0",
        r"\frac{\partial L}{\partial w}",
        r"\nabla_w (y^T y - 2 y^T X w + w^T X^T X w)",
        r"\frac{d}{dw} (y - Xw)^T (y - Xw)",
        "X^T (Xw - y)",
        r"\frac{1}{",
        "z",
        r"g \ne 2X^T(Xw - y)",
        "<!-- derivations: wrong -->\n$$\\nabla_w L = X^T y = 2X^T(Xw - y)$$",
    ],
)
def test_what_is_no_answer_is_not_accepted(gradient, answer):
    assert not gradient.check(answer)


def test_the_first_wrong_step_is_named_even_if_the_result_is_right(gradient):
    feedback = gradient.check(r"\nabla_w L = -2X^T(y - Xw) = -2X^T y - 2X^T X w = 2X^T X w - 2X^T y")
    assert (feedback.accepted, feedback.message) == (False, "step 2 is wrong")
    assert feedback.step.endswith("= -2X^T y - 2X^T X w")
    assert "try it with" in feedback.hint


def test_a_hint_keeps_the_answer_back():
    feedback = Exercise.gradient("37 x + 5", wrt="x").check("-37")
    assert not feedback
    assert "37" not in feedback.message + feedback.hint


@pytest.mark.parametrize(
    "answer", ["(a+b)^2", r"\left(b + a\right)^{2}", r"1 \cdot ((a+b)^2 + 0)", "(a+b)^2 + a - a"]
)
def test_repeating_the_question_is_no_answer(answer):
    assert Exercise.rewrite("(a+b)^2").check(answer).message == "that repeats the question"


def test_a_rewriting_may_be_a_chain():
    assert Exercise.rewrite("(a+b)^2", task="Expand").check("(a+b)(a+b) = a^2 + 2ab + b^2")


def test_a_minimiser_is_reached_by_solving():
    exercise = Exercise.minimiser(SLOPE, wrt="b")
    start, xy, xx = r"-2 \sum_{i=1}^n x_i (y_i - b x_i) = 0", r"\sum_{i=1}^n x_i y_i", r"\sum_{i=1}^n x_i^2"
    assert "frac" not in repr(exercise)
    assert exercise.check(f"{start}\n{xy} = b {xx}\nb = \\frac{{{xy}}}{{{xx}}}")
    assert (
        exercise.check(f"{start}\n{xy} = -b {xx}\nb = -\\frac{{{xy}}}{{{xx}}}").message == "step 2 is wrong"
    )
    assert not exercise.check(f"b = \\frac{{{xx}}}{{{xy}}}")
    assert not exercise.check("b = b")
    assert "not solved" in exercise.check(f"b {xx} = {xy}").message


def test_a_question_that_cannot_be_marked_is_refused():
    with pytest.raises(DerivationsError, match="no exercise can be posed"):
        Exercise.rewrite(r"\mystery{x}")
    with pytest.raises(DerivationsError, match="one variable"):
        Exercise.gradient("L = a^2 + b^2", wrt="a, b")
