import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from solvers import linear, logistic, poisson, ridge, simple
from solvers._core import exact

NIST = ["Filip", "Longley", "NoInt1", "NoInt2", "Norris", "Pontius", *(f"Wampler{k}" for k in range(1, 6))]
# One size for each route: packed, one block, and sampled and threaded.
SIZES = [200, 5_000, 150_000]


def nist(shared, name):
    path = shared / "data" / "nist-linear" / f"{name}.dat"
    text, table, intercept = path.read_text(), np.loadtxt(path, skiprows=60), "NoInt" not in name
    certified = np.array(re.findall(r"^\s+B\d+\s+(\S+)\s+(\S+)", text, re.MULTILINE), dtype=float)
    X = table[:, 1:] if table.shape[1] > 2 else table[:, 1:] ** np.arange(1, len(certified) + 1 - intercept)
    return X, table[:, 0], intercept, certified, float(re.search(r"R-Squared\s+(\S+)", text)[1])


@pytest.mark.parametrize("name", NIST)
def test_nist_coefficients_in_any_row_order(shared, random, name):
    X, y, intercept, certified, _ = nist(shared, name)
    for order in [np.arange(len(y)), *(random.permutation(len(y)) for _ in range(5))]:
        for weights in (None, np.full(len(y), 0.3)):
            fit = linear.fit(X[order], y[order], intercept=intercept, weights=weights)
            found = np.append([fit.intercept] * intercept, fit.coef)
            assert found == pytest.approx(certified[:, 0], rel=10**-7.5 if name == "Filip" else 1e-13, abs=0)


@pytest.mark.parametrize("name", NIST)
def test_nist_statistics(shared, name):
    X, y, intercept, certified, r_squared = nist(shared, name)
    fit = linear.fit(X, y, intercept=intercept)
    assert fit.r_squared == pytest.approx(r_squared, rel=1e-10)
    exact_fit = not certified[:, 1].any()
    tolerance = {"rel": 1e-6 if name == "Filip" else 1e-9, "abs": 1e-10 * exact_fit}
    assert fit.summary().std_err == pytest.approx(certified[:, 1], **tolerance)


def test_many_blocks_keep_the_digits(shared):
    X, y, _, certified, _ = nist(shared, "Wampler5")
    fit = linear.fit(np.tile(X, (5000, 1)), np.tile(y, 5000))
    assert [fit.intercept, *fit.coef] == pytest.approx(certified[:, 0], rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("name", "model", "response", "factors"),
    [
        ("admit_logistic", logistic, "admit", ["rank"]),
        ("dobson_poisson", poisson, "counts", ["outcome", "treatment"]),
    ],
)
def test_published_fits(shared, name, model, response, factors):
    folder = shared / "data" / "glm"
    table, reference = pd.read_csv(folder / f"{name}.csv"), pd.read_csv(folder / "reference_coefficients.csv")
    *coefficients, deviance = reference[reference.dataset == name].refit_statsmodels
    X = pd.get_dummies(table.drop(columns=response), columns=factors, drop_first=True)
    summary = model.fit(X, table[response]).summary()
    assert summary.coef[: len(coefficients)] == pytest.approx(coefficients, rel=1e-10)
    assert summary.measures["deviance"] == pytest.approx(deviance, rel=1e-11)


def rare_dummies(X, y):
    X[:, :2] = 0
    X[np.append(np.flatnonzero(y > 0)[5:9], np.flatnonzero(y <= 0)[-1]), 0] = 1
    X[np.append(np.flatnonzero(y > 0)[-1], np.flatnonzero(y <= 0)[:30]), 1] = 1
    return X, y


def one_outlier(X, y):
    X[3, 0] = 50
    return X, y


HARDSHIPS = {
    "plain": lambda X, y: (X, y),
    "rare dummies": rare_dummies,
    "sorted by response": lambda X, y: (X[np.argsort(y)], np.sort(y)),
    "sorted by a column": lambda X, y: (X[np.argsort(X[:, 0])], y[np.argsort(X[:, 0])]),
    "wild scales": lambda X, y: (X * [1e-9, 1, 1e9, 1e4], y),
    "huge offsets": lambda X, y: (X + np.array([1e7, -1e4, 2000, 0]), y),
    "nearly dependent": lambda X, y: (X * [1, 1e-5, 1, 1] + X[:, :1] * [0, 1, 0, 0], y),
    "one outlier": one_outlier,
    "column-major": lambda X, y: (np.asfortranarray(X), y),
    "float32": lambda X, y: (X.astype(np.float32), y.astype(np.float32)),
}


@pytest.mark.parametrize("rows", SIZES)
@pytest.mark.parametrize("hardship", HARDSHIPS)
def test_fits_reach_the_optimum(model, random, respond, distance, rows, hardship):
    X = random.normal(size=(rows, 4))
    X, y = HARDSHIPS[hardship](X, respond(model, X))
    assert distance(model, model.fit(X, y), X, y) < 1e-8


@pytest.mark.parametrize("rows", SIZES)
@pytest.mark.parametrize(("model", "level"), [(logistic, -3), (poisson, -3), (poisson, 4), (poisson, 25)])
def test_rare_events_and_large_counts(model, random, respond, distance, rows, level):
    X = random.normal(size=(rows, 3))
    y = respond(model, X, level)
    assert distance(model, model.fit(X, y), X, y) < 1e-8


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.parametrize("model", [linear, logistic])
def test_columns_whose_squares_leave_the_range_of_floats(model, random, respond, scale):
    X = random.normal(size=(100, 2))
    y = respond(model, X)
    scaled, plain = model.fit(X * [scale, 1], y).summary(), model.fit(X, y).summary()
    assert scaled.coef * [1, scale, 1] == pytest.approx(plain.coef, rel=1e-9)
    assert scaled.p_value == pytest.approx(plain.p_value, rel=1e-8)


def test_timestamps_lose_nothing(random):
    seconds = np.arange(300.0)
    y = 0.01 * seconds + random.normal(size=300)
    assert simple.fit(seconds + 1.7e12, y).coef[0] == pytest.approx(np.polyfit(seconds, y, 1)[0], rel=1e-13)


@pytest.mark.parametrize("rows", [60, 40_000])
def test_weights_repeat_rows_and_zero_drops_them(model, random, respond, rows):
    X, weights = random.normal(size=(rows, 3)), random.integers(0, 4, rows)
    y = respond(model, X)
    X[weights == 0] *= 1e30
    weighted, repeated = model.fit(X, y, weights=weights), model.fit(X.repeat(weights, 0), y.repeat(weights))
    assert weighted.coef == pytest.approx(repeated.coef, rel=1e-8)
    assert weighted.loss == pytest.approx(repeated.loss, rel=1e-10)


@pytest.mark.parametrize("shape", [(50, 3), (30, 40), (20, 300), (40_000, 3)])
@pytest.mark.parametrize("model", [ridge, logistic, poisson])
def test_penalised_fits(model, random, respond, distance, shape):
    X, weights = random.normal(size=shape), random.random(shape[0])
    y = respond(model, X)
    fit = model.fit(X + 3, y, weights=weights, lam=0.7)
    assert distance(model, fit, X + 3, y, weights, 0.7) < 1e-8
    assert fit.summary().measures["observations"] == shape[0]


def test_a_balanced_design_has_coefficients_of_zero(model):
    X, y = np.tile([-0.3, -0.3, 0.3, 0.3], 25), np.tile([0, 1], 50)
    assert model.fit(X, y).coef == pytest.approx([0], abs=1e-14)


def test_threads_change_no_bit_and_are_given_back(model, random, respond):
    X = random.normal(size=(150_000, 4))
    y, before = respond(model, X), threadpool_info()
    threaded = model.fit(X, y).coef
    assert threadpool_info() == before
    with threadpool_limits(1):
        assert model.fit(X, y).coef.tolist() == threaded.tolist()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.integers(1, 300), st.integers(-50, 50))
def test_extra_precision_products_match_fractions(seed, length, exponent):
    random = np.random.default_rng(seed)
    vector, column = random.normal(size=length) * 10.0**exponent, random.uniform(-1, 1, length)
    high, low = exact.product((vector, 0 * vector), exact.split(column[:, None]))
    error = (
        Fraction(high[0])
        + Fraction(low[0])
        - sum(Fraction(a) * Fraction(b) for a, b in zip(vector, column, strict=True))
    )
    assert abs(error) <= 2.0**-78 * np.abs(vector).sum()


@pytest.mark.parametrize("hardship", ["plain", "rare dummies", "wild scales", "huge offsets", "tiny", "vast"])
def test_wide_least_squares_keep_their_digits_despite_float32(random, respond, distance, hardship):
    X = random.normal(size=(2800, 130))
    head, y = HARDSHIPS.get(hardship, HARDSHIPS["plain"])(X[:, :4], respond(linear, X))
    X = np.column_stack([head, X[:, 4:]]) * {"tiny": 1e-22, "vast": 1e22}.get(hardship, 1)
    bound = 1e-8 if hardship == "huge offsets" else 1e-14  # A huge intercept is rounded.
    assert distance(linear, linear.fit(X, y), X, y) < bound


@pytest.mark.parametrize("scale", [1e-22, 1e22])
def test_columns_whose_squares_leave_the_range_of_float32(random, respond, distance, scale):
    X = random.normal(size=(60_000, 4))
    X, y = X * [scale, 1, 1, 1], respond(poisson, X)
    assert distance(poisson, poisson.fit(X, y), X, y) < 1e-8


@pytest.mark.parametrize(("hardship", "lam"), [("plain", 1e4), ("sorted by response", 0.0)])
def test_a_second_stage_on_some_blocks(random, respond, distance, hardship, lam):
    X = random.normal(size=(180_000, 20))
    X, y = HARDSHIPS[hardship](X, respond(poisson, X))
    assert distance(poisson, poisson.fit(X, y, lam=lam), X, y, lam=lam) < 1e-9


@pytest.mark.parametrize("shape", [(2_000, 20), (9_000, 20), (4_000, 50), (30_000, 40)])
@pytest.mark.parametrize("hardship", ["plain", "rare dummies", "one outlier", "column-major"])
@pytest.mark.parametrize("model", [logistic, poisson])
def test_passes_in_float32_cost_no_digits(model, random, respond, distance, shape, hardship):
    X = random.normal(size=shape)
    X, y = HARDSHIPS[hardship](X, respond(model, X))
    assert distance(model, model.fit(X, y), X, y) < 1e-9


@pytest.mark.parametrize("unit", [1e-50, 1e40])
def test_weights_beyond_the_range_of_float32(model, random, respond, distance, unit):
    X, weights = random.normal(size=(9_000, 6)), unit * random.random(9_000)
    y = respond(model, X)
    assert distance(model, model.fit(X, y, weights=weights), X, y, weights) < 1e-9


def test_an_outlier_that_a_sample_lacks(random, respond, distance):
    X = random.normal(size=(12_000, 3))
    y = respond(poisson, X)
    for row in range(100, 104):
        spoilt = X.copy()
        spoilt[row, 0] = 1e3 * (-1) ** row
        assert distance(poisson, poisson.fit(spoilt, y), spoilt, y) < 1e-8


def test_a_sample_without_weight(random, respond):
    X, weights = random.normal(size=(20_000, 2)), np.zeros(20_000)
    y, weights[5:8] = respond(logistic, X), 1
    expected = logistic.fit(X[5:8], y[5:8], lam=1.0, intercept=False).coef
    assert logistic.fit(X, y, weights=weights, lam=1.0, intercept=False).coef == pytest.approx(expected)
