import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.special import expit

from solvers import (
    DependentColumnsError,
    NoUniqueOptimumError,
    SeparationError,
    TooFewRowsError,
    linear,
    logistic,
    poisson,
    ridge,
)

UNPENALISED = [linear, logistic, poisson]


@pytest.fixture(params=[120, 70_000])
def frame(request, random):
    return pd.DataFrame(random.normal(size=(request.param, 3)), columns=["a", "b", "c"])


DEPENDENCIES = {
    "copy": (lambda X: {"d": X.b}, "bd", "columns 'b', 'd' of X are linearly dependent"),
    "rounded sum": (lambda X: {"d": 0.1 * X.a + 1e6 * X.c}, "acd", "drop 1 of"),
    "offset sum": (lambda X: {"a": X.a + 1e9, "d": X.a + 1e9 + X.b}, "abd", "linearly dependent"),
    "constant": (lambda X: {"d": 0.1}, "d", "column 'd' of X is constant"),
    "constant but for rounding": (lambda X: {"d": np.where(X.a > 0, 0.3, 0.1 + 0.2)}, "d", "is constant"),
    "zero": (lambda X: {"d": 0}, "d", "is constant"),
    "every dummy": (lambda X: {"d": X.a > 0, "e": X.a <= 0}, "de", "'e' of X and the intercept are"),
    "two at once": (lambda X: {"d": X.a, "e": -X.b}, "abde", "drop 2 of"),
}


@pytest.mark.parametrize("kind", DEPENDENCIES)
@pytest.mark.parametrize("model", [linear, logistic])
def test_dependent_columns_are_named_and_a_penalty_fits_them(model, frame, respond, kind):
    added, columns, message = DEPENDENCIES[kind]
    X, y = frame.assign(**added(frame)), respond(model, frame.to_numpy())
    with pytest.raises(DependentColumnsError, match=message) as caught:
        model.fit(X, y)
    assert pickle.loads(pickle.dumps(caught.value)).columns == tuple(columns)
    penalised = (ridge if model is linear else model).fit(X, y, lam=1e-3)
    assert penalised.predict(X).to_numpy() == pytest.approx(model.fit(frame, y).predict(frame), abs=0.5)


@pytest.mark.parametrize("model", [ridge, logistic, poisson])
def test_a_weak_penalty_splits_a_copied_column_evenly(model, frame, respond):
    X, y = frame.assign(b=frame.b * 1e5, d=frame.b * 1e5), respond(model, frame.to_numpy())
    coef = model.fit(X, y, lam=0.1).coef
    assert coef["b"] == pytest.approx(coef["d"], rel=1e-9, abs=0)


@pytest.mark.parametrize("unit", [1, 1e6, 1e12])
def test_a_weak_penalty_holds_separated_rows(unit):
    # The rows lie at ±unit, so the slope w solves 2 unit expit(-w unit) = 2 lam w.
    w = logistic.fit([-unit, unit], [0, 1], lam=1e-3).coef[0]
    assert unit * expit(-w * unit) == pytest.approx(1e-3 * w, rel=1e-8, abs=0)


@pytest.mark.parametrize("model", UNPENALISED)
def test_a_column_that_varies_only_in_rows_without_weight(model, random, respond):
    X = np.column_stack([random.normal(size=50), np.arange(50) < 5])
    with pytest.raises(DependentColumnsError, match="column 1 of X is constant"):
        model.fit(X, respond(model, X), weights=1 - X[:, 1])


@pytest.mark.parametrize("rows", [0, 1, 3])
@pytest.mark.parametrize("model", UNPENALISED)
def test_too_few_rows(model, random, rows):
    with pytest.raises(
        TooFewRowsError, match=f"{rows} rows? with weight .* 4 coefficients of columns 0, 1, 2"
    ):
        model.fit(random.normal(size=(rows, 3)), np.arange(rows) % 2)


def test_no_weight_at_all(model):
    with pytest.raises(TooFewRowsError, match="0 rows with weight"):
        model.fit([1, 2, 3], [0, 1, 0], weights=[0, 0, 0])


def first(X, count):
    return X.index < count


SEPARATIONS = {
    "complete": (lambda X, y: (X, X.b > 0.3), "b"),
    "by a combination": (lambda X, y: (X, X.a + X.b - X.c > 0.3), "abc"),
    "ties on the boundary": (lambda X, y: (X.round(), np.where(X.b.round() == 0, y, X.b > 0)), "b"),
    "ties on an oblique boundary": (
        lambda X, y: (X.round(), np.where(X.a.round() == X.b.round(), y, X.a > X.b)),
        "ab",
    ),
    "one row": (lambda X, y: (X.assign(d=first(X, 1)), y), "d"),
    "two rare groups": (
        lambda X, y: (X.assign(d=first(X, 4), e=X.index == 9), np.where(first(X, 4), 1, y)),
        "de",
    ),
    "the reference group": (
        lambda X, y: (
            X.assign(d=~first(X, 6) & (X.a > 0), e=~first(X, 6) & (X.a <= 0)),
            np.where(first(X, 6), 0, y),
        ),
        "de",
    ),
}


@pytest.mark.parametrize("kind", SEPARATIONS)
def test_separating_columns_are_named_and_a_penalty_fits_them(frame, respond, distance, kind):
    separate, columns = SEPARATIONS[kind]
    X, y = separate(frame, respond(logistic, frame.to_numpy()))
    with pytest.raises(SeparationError, match=f"'{columns[0]}'") as caught:
        logistic.fit(X, y)
    assert caught.value.columns == tuple(columns)
    assert distance(logistic, logistic.fit(X, y, lam=0.01), X, np.asarray(y), lam=0.01) < 1e-8


def test_a_start_far_along_the_separation(frame, respond):
    y = np.where(first(frame, 4), 1, respond(logistic, frame.to_numpy()))
    with pytest.raises(SeparationError, match="'d'"):
        logistic.fit(frame.assign(d=first(frame, 4)), y, start=[0, 0, 0, 60])


def test_a_group_of_zero_counts(frame, respond):
    y = np.where(first(frame, 10), 0, respond(poisson, frame.to_numpy()))
    with pytest.raises(SeparationError, match="column 'd' of X separates"):
        poisson.fit(frame.assign(d=first(frame, 10)), y)


@pytest.mark.parametrize("lam", [0.0, 1.0])
@pytest.mark.parametrize(("model", "value"), [(logistic, 0), (logistic, 1), (poisson, 0)])
def test_one_response_only(model, value, lam):
    with pytest.raises(SeparationError, match="intercept"):
        model.fit([1, 2, 3, 5], [value] * 4, lam=lam)


@pytest.mark.parametrize("overlap", [1e-1, 1e-4, 1e-7])
def test_near_separation_has_an_optimum(random, distance, overlap):
    x = np.append(random.normal(size=200), [overlap, -overlap])[:, None]
    y = np.append(x[:-2, 0] > 0, [0, 1])
    assert distance(logistic, logistic.fit(x, y), x, y) < 1e-8


@pytest.mark.parametrize("outlier", [1e4, 1e8, 1e12])
def test_a_well_predicted_outlier_is_no_separation(random, outlier):
    X = random.normal(size=(200, 2))
    y = X.sum(axis=1) > random.logistic(size=200)
    fit = logistic.fit(np.vstack([X, [outlier, 0]]), np.append(y, 1))
    assert fit.coef == pytest.approx(logistic.fit(X, y).coef, rel=1e-8)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.sampled_from([logistic, poisson]), st.booleans())
def test_errors_agree_with_one_linear_program(seed, model, intercept):
    random = np.random.default_rng(seed)
    X = random.integers(-2, 3, size=(random.integers(3, 14), random.integers(1, 4)))
    y = random.integers(0, 2, len(X))
    Z = np.column_stack([np.ones(len(X)), X]) if intercept else X
    held = (y > 0) & (model is poisson)
    signed = (Z * (2 * y[:, None] - 1))[~held]
    gain = -linprog(-signed.sum(axis=0), -signed, 0 * y[~held], Z[held], 0 * y[held], bounds=(-1, 1)).fun
    if gain > 1e-6 or np.linalg.matrix_rank(Z) < Z.shape[1]:
        with pytest.raises(NoUniqueOptimumError):
            model.fit(X, y, intercept=intercept)
    else:
        residuals = y - model.fit(X, y, intercept=intercept).predict(X)
        assert residuals @ Z == pytest.approx(0, abs=1e-9)
