import ast
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

import derivations
import solvers
from derivations.generating import built_in, models
from solvers import linear, logistic, poisson, ridge, simple

rng = np.random.default_rng(0)
X, W = rng.normal(size=(40, 3)), np.array([0.5, -0.3, 0.2])
Y = X @ W + rng.normal(size=40)
LABELS, COUNTS = (Y > 0).astype(float), rng.poisson(np.exp(X @ W)).astype(float)
LOSSES = {
    linear: (Y, {}, lambda w: np.linalg.norm(Y - X @ w) ** 2),
    ridge: (Y, {"lam": 3}, lambda w: np.linalg.norm(Y - X @ w) ** 2 + 3 * np.linalg.norm(w) ** 2),
    logistic: (LABELS, {}, lambda w: -stats.bernoulli.logpmf(LABELS, special.expit(X @ w)).sum()),
    poisson: (
        COUNTS,
        {},
        lambda w: -np.log(stats.poisson.pmf(COUNTS, np.exp(X @ w)) * special.gamma(COUNTS + 1)).sum(),
    ),
}


@pytest.mark.parametrize("model", models.MODELS, ids=lambda model: model.module)
def test_the_committed_module_is_not_stale(model):
    committed = Path(solvers.__file__).with_name(f"{model.module}.py").read_text(encoding="utf-8")
    # The layout is ruff's, and may differ between its releases.
    fresh, kept = (ast.unparse(ast.parse(text)) for text in (built_in.source(model), committed))
    assert kept == fresh, "run: python -m derivations.generating.built_in"


def test_the_solvers_import_no_algebra():
    script = "from solvers import linear, logistic, poisson, ridge, simple; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"sympy", "derivations"} & set(loaded.stdout.split())


@pytest.mark.parametrize("module", LOSSES, ids=lambda module: module.__name__)
def test_the_formulas_agree_with_scipy_and_with_differences(module):
    y, settings, reference = LOSSES[module]
    steps = 1e-5 * np.eye(3)
    slopes = [(reference(W + h) - reference(W - h)) / 2e-5 for h in steps]
    bends = [
        module.gradient(W + h, X, y, **settings) - module.gradient(W - h, X, y, **settings) for h in steps
    ]
    assert module.loss(W, X, y, **settings) == pytest.approx(reference(W), rel=1e-12)
    assert module.gradient(W, X, y, **settings) == pytest.approx(slopes, abs=1e-6)
    assert module.hessian(W, X, y, **settings) == pytest.approx(np.array(bends) / 2e-5, abs=1e-6)
    fit = module.fit(X, y, intercept=False, **settings)
    assert module.gradient(fit.coef, X, y, **settings) == pytest.approx(0, abs=1e-7)


def test_the_lambdified_module_is_the_written_one():
    module = derivations.derive(models.LOGISTIC.loss).lambdify()
    assert np.array_equal(module.hessian(W, X, LABELS), logistic.hessian(W, X, LABELS))
    assert module.fit(X, LABELS).coef == pytest.approx(
        logistic.fit(X, LABELS, intercept=False).coef, rel=1e-9
    )


def test_logits_of_800_give_the_exact_limits():
    design, y = np.array([[800.0], [-800.0], [800.0], [-800.0]]), np.array([1.0, 0.0, 0.0, 1.0])
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert logistic.loss([1.0], design, y) == 1600
        assert logistic.gradient([1.0], design, y) == [1600]
        assert logistic.hessian([1.0], design, y) == [[0]]


def test_centred_sums_survive_a_large_offset():
    line = stats.linregress(X[:, 0], Y)
    assert simple.closed_form(X[:, 0], Y) == pytest.approx((line.slope, line.intercept), rel=1e-12)
    assert simple.closed_form(X[:, 0] + 1e8, Y)[0] == pytest.approx(line.slope, rel=1e-6)


def test_the_normal_equation_is_solved():
    assert linear.closed_form(X, Y) == pytest.approx(np.linalg.lstsq(X, Y)[0], rel=1e-10)
    stacked = np.linalg.lstsq(np.vstack([X, 2 * np.eye(3)]), np.r_[Y, 0, 0, 0])[0]
    assert ridge.closed_form(X, Y, lam=4) == pytest.approx(stacked, rel=1e-10)
    with pytest.raises(solvers.DependentColumnsError):
        linear.closed_form(X[:, [0, 0]], Y)


def test_gradient_descent_follows_the_update_rule():
    path = [np.zeros(3)]
    for _ in range(5):
        path.append(path[-1] - 0.05 * X.T @ (1 / (1 + np.exp(-X @ path[-1])) - LABELS))
    descent = logistic.descend(X, LABELS, rate=0.05, steps=5)
    assert descent.path == pytest.approx(np.array(path))
    assert descent.losses == pytest.approx([LOSSES[logistic][2](w) for w in path])


def test_a_shape_that_numpy_would_broadcast_is_an_error():
    assert linear.loss(W, X, Y[:, None]) == linear.loss(W, X, Y)
    with pytest.raises(solvers.ShapeError, match=r"y has the shape \(1,\), but must be y\[N\], where N = 40"):
        linear.loss(W, X, Y[:1])


def test_a_line_takes_one_column():
    with pytest.raises(solvers.ShapeError, match="x must be one column, but has 3"):
        simple.fit(X, Y)


def test_the_row_formulas_keep_their_digits_where_a_label_is_all_but_certain():
    score, y = np.array([50.0, -50.0]), np.array([1.0, 0.0])
    tiny = np.exp(-50)
    assert logistic.LOSS.value(score, y, lam=0) == pytest.approx([tiny, tiny], rel=1e-12, abs=0)
    assert logistic.LOSS.careful_slope(score, y, lam=0) == pytest.approx([-tiny, tiny], rel=1e-12, abs=0)
