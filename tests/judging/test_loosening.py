"""Links that claim less than equality."""

import pytest

from derivations import check_text

POSTERIOR = r"p(\mu | x) \propto e^{-(x - \mu)^2/2} e^{-\mu^2/2} \propto "
LIKELIHOOD = r"\ell(\mu) = -\sum_{i=1}^n (x_i - \mu)^2 = "
ROOT = r"\sqrt{z + \epsilon u} = \sqrt z + "
INVERSE = r"(\mathbf{A} + \epsilon \mathbf{H})^{-1} = \mathbf{A}^{-1} "
CORRECTION = r"\epsilon \mathbf{A}^{-1} \mathbf{H} \mathbf{A}^{-1} + O(\epsilon^2)"

# The start of a chain, an end that holds, one that does not, and how the verdict says that it holds.
CHAINS = {
    "factor": (POSTERIOR, r"e^{-(\mu - x/2)^2}", r"e^{-(\mu + x/2)^2}", "a factor that does not depend on μ"),
    "term": (
        LIKELIHOOD,
        r"2\mu \sum_{i=1}^n x_i - n\mu^2 + \text{const}",
        r"2\mu \sum_{i=1}^n x_i + n\mu^2 + \text{const}",
        "a term that does not depend on μ",
    ),
    "order": (
        ROOT,
        r"\frac{\epsilon u}{2\sqrt z} + O(\epsilon^2)",
        r"\frac{\epsilon u}{\sqrt z} + O(\epsilon^2)",
        "to order 1 in ε",
    ),
    "order of a matrix": (INVERSE, f"- {CORRECTION}", f"+ {CORRECTION}", "to order 1 in ε"),
}


@pytest.mark.parametrize(("start", "end", "slip", "how"), CHAINS.values(), ids=CHAINS)
def test_a_loose_link_is_proved_and_its_slip_is_mended(start, end, slip, how):
    right, wrong = (check_text(f"$${start}{each}$$").steps[-1] for each in (end, slip))
    assert (right.verdict, wrong.verdict) == ("proved", "wrong")
    assert right.message.endswith(how)
    mended = f"$${start}{slip}$$".replace(wrong.right, wrong.fix.latex)
    assert check_text(mended).steps[-1].verdict == "proved"


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        (r"$$e^x \approx 1 + x + x^2/2$$", True),
        (r"$$e^x \approx 1 + x + x^2$$", False),
        (r"$$f(x + h) \approx f(x) + h f'(x)$$", True),
        (r"$$f(x + h) \approx f(x) - h f'(x)$$", False),
        (r"To first order, $$(1 + \epsilon)^2 = 1 + 2\epsilon$$", True),
        (r"$$e^\epsilon = 1 + \epsilon + O(\epsilon^3)$$", False),
        (r"$$\frac{O(\epsilon^2)}{\epsilon} + 1 = 1 + O(\epsilon^2)$$", False),
        (r"$$p(x) \propto |x| \propto x$$", False),
        (r"$$g = e^{\theta}$$ $$p(\theta) \propto g \theta \propto g^2 \theta$$", False),
        (r"$$p(a, b) \propto a^2 b \propto a^2 b^2$$", False),
    ],
)
def test_no_more_is_confirmed_than_is_true(text, holds):
    assert bool(check_text(text).steps[-1]) == holds
