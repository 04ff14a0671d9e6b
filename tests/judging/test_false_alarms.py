"""Things that careful authors write, which are no identities and no slips either."""

import pytest

from derivations import check_text

INNOCENT = {
    "one value for several names": r"The defaults are $\alpha_1 = \alpha_2 = \beta = 10^{-3}$.",
    "values of a sequence defined above": "$b_k = k$" + " $z$" * 50 + " We have $b_1 = b_2 = 1$.",
    "a chain that is supposed": "This happens when $uv = pq = 0$.",
    "equal steps": "The grid is even ($t_{i+1} - t_i = t_i - t_{i-1} = 1$).",
    "a sign after words": r"There are $p = 10$ items, of which size $= 1$ for small ($\approx 0.1$) ones.",
    "a list of roots": r"Solve $$x^2 + x = 0$$ $$\begin{aligned} x &= 0 \\ x &= -1 \end{aligned}$$",
    "the next example": r"Start at $v = (4, 1)$. We arrive at $v = (0, 5)$.",
    "either order": r"$$q = (w, x, y) \quad\text{or}\quad q = (x, y, w)$$",
    "pieces": r"\begin{align} f(x) &= (1 + x)^2, \quad x \ge 0 \\ &= (1 - x)^2, \quad x < 0 \end{align}",
    "another candidate": r"$$b(t) = c(1 + 2t)$$ It is natural to use the spread, i.e. $$b(t) = c\sqrt{t}$$",
    "a question": r"$$(a + b)^2 \overset{?}{=} a^2 + b^2$$",
    "a normalisation": r"It is scaled so that $\|\mathbf{v}\|^2 = \sum_i v_i^2 = 1$.",
    "a unit vector": r"$\mathbf{u}$ is a unit vector. $$(r\mathbf{u})^T (r\mathbf{u}) = r^2$$",
    "bold": r"$$\sum_j \mathbf{v_j} P(b_j) = \sum_j \mathbf{v_j} |b_j|$$ with $\mathbf{b}^T \mathbf{b}$.",
    "a second point": r"$$k(x, x') = \langle x, x' \rangle$$ $$k(x, x') = \exp(-\|x - x'\|^2)$$",
    "a label above": r"$$\beta = M \beta^\text{M}$$ $$R \beta^\text{M} = q$$",
    "a label that looks like a transpose": r"$$l^M = l^{MT} - l^T$$ $$l^T = 1 + l^M$$",
    "names in capitals": r"$$OR = \frac{a}{b}$$ $$RR = \frac{OR}{1 - p0 + p0 \times OR}$$",
    "signals": r"$\mathbf{y} = \mathbf{H}\mathbf{x}$ $$y[1] = x[0] h[1] + x[1] h[0]$$",
    "an inverse function": r"$$g(x) = a + bx$$ $$h(x) = g^{-1}(\ln x) = \frac{\ln x - a}{b}$$",
    "a parameter that is hidden": r"$$U(\beta) = 1 - \frac{r}{r + 1}$$ Here $r = 3$, so $$U(0) = 1/2$$",
    "a conjugate": r"Each $\lambda_i$ has its complex conjugate. $$|\lambda|^2 = \lambda \bar\lambda$$",
    "cross": r"$$\mathbf{a} \times (\mathbf{b} + \mathbf{c}) = \mathbf{d}$$",
    "a congruence": r"Modulo five, $$2^4 \equiv 1$$",
    "commuting": r"The matrices commute: $$\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}$$",
    "dropped constants": r"Dropping constants, $$\log(2 e^{-x^2}) = -x^2$$",
    "bits": r"The entropy in bits is $H = -p \log p$, so $$\frac{dH}{dp} = -\log p - \frac{1}{\ln 2}$$",
    "held fixed": r"Let $s = x + y$ and $f = sx$. Holding $s$ fixed, $$\frac{\partial f}{\partial x} = s$$",
    "a mean in words": r"$Y$ has mean $\mu$. $$E[Y^2] - 2\mu E[Y] + \mu^2 = E[Y^2] - \mu^2$$",
    "a group's mean": r"$$\sum_{j=1}^{n_i} y_{ij} - n_i \bar y_i = \sum_{j=1}^{n_i} (y_{ij} - y_{ij})$$",
    "a later shape": r"$tr(A) = tr(A^T)$, $tr(AB) = tr(BA)$ with $A \in \mathbb{R}^{m \times n}$",
    "japanese": r"定数項を無視すると $$\log(3 e^{x}) = x$$",
    "chinese": r"忽略常数项，$$\log(3 e^{x}) = x$$",
}


@pytest.mark.parametrize("text", INNOCENT.values(), ids=INNOCENT)
def test_nothing_is_flagged(text):
    report = check_text(text)
    assert report.steps
    assert not report.findings
    assert "internal-error" not in {step.kind for step in report}
