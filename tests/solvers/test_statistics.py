import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from solvers import DependentColumnsError, InputError, linear, logistic, poisson, ridge

MEASURES = {"df_model": "df_model", "df_residual": "df_resid", "log_likelihood": "llf", "aic": "aic"}


@pytest.fixture
def X(random):
    return random.normal(size=(90, 3)) @ [[1, 0.5, 0], [0, 1, 0.3], [0, 0, 1]] + [1, 0, -1]


def assert_same(summary, theirs, measures):
    assert summary.std_err == pytest.approx(theirs.bse, rel=1e-7)
    assert summary.statistic == pytest.approx(theirs.tvalues, rel=1e-7)
    assert summary.p_value == pytest.approx(theirs.pvalues, rel=1e-6, abs=0)
    assert np.column_stack([summary.lower, summary.upper]) == pytest.approx(theirs.conf_int(0.1), rel=1e-7)
    for ours, name in (MEASURES | measures).items():
        assert summary.measures[ours] == pytest.approx(getattr(theirs, name), rel=1e-7), ours


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("constant", ["intercept", "none", "own column", "dummies"])
def test_least_squares_matches_statsmodels(X, random, respond, weighted, constant):
    y, weights = respond(linear, X, 5), random.uniform(0.5, 3, 90) if weighted else None
    extra = {"none": [], "dummies": [X[:, 0] > 1, X[:, 0] <= 1]}.get(constant, [np.ones(90)])
    Z, intercept = np.column_stack([*extra, X]), constant == "intercept"
    fit = linear.fit(X if intercept else Z, y, intercept=intercept, weights=weights)
    theirs = sm.WLS(y, Z, weights if weighted else 1.0).fit()
    squares = {"r_squared": "rsquared", "adjusted_r_squared": "rsquared_adj", "bic": "bic"}
    assert_same(fit.summary(0.9), theirs, squares | {"f_statistic": "fvalue", "f_p_value": "f_pvalue"})
    assert fit.loss == pytest.approx(theirs.ssr)
    interval = fit.prediction_interval((X if intercept else Z)[:7], 0.8, weight=2)
    expected = theirs.get_prediction(Z[:7], weights=np.full(7, 2)).conf_int(obs=True, alpha=0.2)
    assert np.column_stack(interval) == pytest.approx(expected)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("model", "peer"), [(logistic, sm.Logit), (poisson, sm.Poisson)])
def test_likelihoods_match_statsmodels(X, respond, model, peer, intercept):
    y = respond(model, X)
    theirs = peer(y, sm.add_constant(X) if intercept else X).fit(disp=False, tol=1e-12)
    measures = {"bic": "bic", "null_log_likelihood": "llnull", "pseudo_r_squared": "prsquared"}
    if not intercept:  # statsmodels counts one column as the constant whether or not there is one.
        theirs.df_model += 1
    assert_same(model.fit(X, y, intercept=intercept).summary(0.9), theirs, measures)


@pytest.mark.parametrize(
    ("model", "family"), [(logistic, sm.families.Binomial), (poisson, sm.families.Poisson)]
)
def test_weighted_likelihoods_match_statsmodels(X, random, respond, model, family):
    y, weights = respond(model, X), random.integers(1, 4, 90)
    theirs = sm.GLM(y, sm.add_constant(X), family(), var_weights=weights).fit(tol=1e-13)
    summary = model.fit(X, y, weights=weights).summary(0.9)
    assert summary.std_err == pytest.approx(theirs.bse, rel=1e-6)
    assert summary.measures["deviance"] == pytest.approx(theirs.deviance)


def test_variance_inflation_is_the_diagonal_of_the_inverse_correlation(model, X, respond):
    fit = model.fit(X * [1, 1e5, 1] + 1e4, respond(model, X))
    assert fit.vif == pytest.approx(np.linalg.inv(np.corrcoef(X.T)).diagonal())


def test_a_penalised_fit_has_no_tests(X, respond):
    y = respond(linear, X)
    fit = ridge.fit(X[:, [0, 1, 1]], y, lam=30)
    residuals = y - fit.predict(X[:, [0, 1, 1]])
    assert fit.r_squared == pytest.approx(1 - residuals @ residuals / (90 * y.var()))
    assert np.isnan(fit.summary().p_value).all()
    assert "no tests" in str(fit.summary())
    with pytest.raises(DependentColumnsError, match="columns 1, 2"):
        _ = fit.vif


def test_as_many_rows_as_coefficients():
    summary = linear.fit([1, 2], [3, 5]).summary()
    assert summary.coef == pytest.approx([1, 2])
    assert np.isnan(summary.std_err).all()


def test_later_changes_to_the_rows_never_change_the_statistics(model, random, respond):
    small, large = random.normal(size=(50, 2)), random.normal(size=(20_000, 2))
    y = respond(model, small)
    expected, fits = model.fit(small, y).vif, [model.fit(small, y), model.fit(large, respond(model, large))]
    small[:, 0] = large[:, 0] = 3
    assert fits[0].vif == pytest.approx(expected)
    with pytest.raises(InputError, match="changed after the fit"):
        fits[1].summary()


def test_a_stored_fit_has_its_statistics_but_no_rows(model, random, respond):
    X = random.normal(size=(1000, 2))
    fit = model.fit(X, respond(model, X))
    stored = pickle.dumps(fit)
    assert len(stored) < 4000
    assert (str(pickle.loads(stored).summary()), repr(pickle.loads(stored))) == (
        str(fit.summary()),
        repr(fit),
    )
    assert pickle.loads(stored).predict(X) == pytest.approx(fit.predict(X))


def test_column_names_stay_text(X, respond):
    fit = linear.fit(pd.DataFrame(X, columns=["<script>", "a\x1b[2J", 3]), respond(linear, X))
    for shown in (fit, fit.summary()):
        assert "<th>&lt;script&gt;</th>" in shown._repr_html_()
        assert "<script>" in str(shown)
        assert "\x1b" not in str(shown)
