import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from solvers import (
    AlignmentError,
    DomainError,
    InputError,
    NonFiniteError,
    ShapeError,
    linear,
    logistic,
    poisson,
    ridge,
    simple,
)


@pytest.fixture
def table(random):
    columns = {
        "age": random.integers(18, 80, 80),
        "smokes": random.random(80) < 0.4,
        "dose": random.random(80),
    }
    return pd.DataFrame(columns, index=np.arange(80) + 100)


@pytest.fixture
def labels(random, table):
    return pd.Series(random.integers(0, 2, 80), index=table.index)


def read_only(values):
    array = np.array(values, dtype=float)
    array.flags.writeable = False
    return array


FORMS = {
    "frame": lambda X, y: (X, y),
    "nullable": lambda X, y: (X.convert_dtypes(), y.astype("boolean")),
    "objects": lambda X, y: (X.astype(object), y.astype(object)),
    "lists": lambda X, y: (X.to_numpy().tolist(), y.tolist()),
    "read-only": lambda X, y: (read_only(X), read_only(y)),
    "response as a column": lambda X, y: (X, y.to_frame()),
    "unsigned response": lambda X, y: (X, y.to_numpy(np.uint8)),
    "strided": lambda X, y: (read_only(X).repeat(2, axis=1)[::-1, ::2], read_only(y)[::-1]),
    "big-endian": lambda X, y: (read_only(X).astype(">f8"), y),
    "masked": lambda X, y: (np.ma.masked_invalid(read_only(X)), y),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_fit(model, table, labels, form):
    expected = model.fit(table.to_numpy(float), labels.to_numpy(float))
    assert np.asarray(model.fit(*FORMS[form](table, labels)).coef) == pytest.approx(expected.coef, rel=1e-9)


def test_large_inputs_are_neither_changed_nor_copied(model, random, respond):
    X = read_only(random.normal(size=(400_000, 10)))
    y, weights = read_only(respond(model, X)), read_only(random.random(len(X)))
    mixed = pd.DataFrame(X).astype({0: "Float64"})
    tracemalloc.start()
    fits = [model.fit(design, y, weights=weights) for design in (X, mixed)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes * 0.7
    assert fits[1].coef.to_numpy() == pytest.approx(fits[0].coef, rel=1e-8)


@pytest.mark.parametrize("rows", [40, 60_000])
@pytest.mark.parametrize(("bad", "word"), [(np.nan, "NaN"), (np.inf, "infinity"), (-np.inf, "infinity")])
@pytest.mark.parametrize("where", ["X", "y", "weights"])
def test_values_that_are_not_finite(model, random, respond, rows, bad, word, where):
    X = random.normal(size=(rows, 3))
    data = {"X": X, "y": respond(model, X), "weights": np.ones(rows) if where == "weights" else None}
    data[where][(rows - 3, 1) if where == "X" else rows - 3] = bad
    with pytest.raises(NonFiniteError, match=f"{where} holds {word}.* at row {rows - 3}"):
        model.fit(**data)


def test_a_missing_value_is_placed_by_label(table, labels):
    table = table.convert_dtypes()
    table.loc[105, "age"] = pd.NA
    with pytest.raises(NonFiniteError, match=r"at row 5 \(index 105\), column 'age'"):
        linear.fit(table, labels)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda X, y: logistic.fit(X, 2 * y - 1), DomainError, "y must be between 0 and 1, but is -1 at row"),
        (lambda X, y: poisson.fit(X, y - 1), DomainError, "y must be non-negative"),
        (lambda X, y: linear.fit(X, y, weights=y - 1), DomainError, "weights must be non-negative"),
        (lambda X, y: ridge.fit(X, y, lam=-1), DomainError, "lam must be non-negative, but is -1"),
        (lambda X, y: ridge.fit(X, y, lam=np.nan), NonFiniteError, "lam holds NaN"),
        (lambda X, y: ridge.fit(X, y, lam="big"), InputError, "lam must hold real numbers"),
        (lambda X, y: ridge.fit(X, y, lam=[1, 2]), ShapeError, r"lam has shape \(2,\)"),
        (lambda X, y: linear.fit(X, y[:-1]), ShapeError, "X has 80 rows but y has 79"),
        (lambda X, y: linear.fit(X, y, weights=[1, 2]), ShapeError, "but weights has 2"),
        (lambda X, y: linear.fit(X, X), ShapeError, r"y must hold one number a row, but has shape \(80, 3\)"),
        (lambda X, y: linear.fit(np.ones((80, 2, 2)), y), ShapeError, "X must be a matrix"),
        (lambda X, y: linear.fit([[1, 2], [3]], [1, 2]), ShapeError, "rows of X differ in length"),
        (lambda X, y: linear.fit(X[[]], y, intercept=False), ShapeError, "nothing to fit"),
        (lambda X, y: linear.fit(X, None), ShapeError, "y must hold one number a row"),
        (
            lambda X, y: linear.fit(X, y[::-1]),
            AlignmentError,
            r"X and y differ, first at row 0 \(100 and 179",
        ),
        (lambda X, y: linear.fit(X.assign(town="a"), y), InputError, "column 'town' of X"),
        (lambda X, y: linear.fit(X.astype({"age": "category"}), y), InputError, "'age' of X holds category"),
        (lambda X, y: linear.fit(X.assign(day=pd.Timestamp(2020, 1, 1)), y), InputError, "'day' of X holds"),
        (lambda X, y: logistic.fit(X, y.map({0: "no", 1: "yes"})), InputError, "y must hold real numbers"),
        (lambda X, y: simple.fit(pd.to_datetime(X.age, utc=True), y), InputError, "not datetime64"),
        (lambda X, y: simple.fit(X.age * 1j, y), InputError, "x must hold real numbers"),
        (
            lambda X, y: simple.fit(np.ma.masked_less(X.age.values, 30), y),
            NonFiniteError,
            "missing value at row",
        ),
        (lambda X, y: linear.fit(scipy.sparse.eye(80), y), InputError, "sparse"),
        (lambda X, y: logistic.fit(X, y, start=[0]), ShapeError, "start has shape"),
        (lambda X, y: linear.fit(X, y).predict(X[["age"]]), AlignmentError, "columns 'smokes', 'dose'"),
        (lambda X, y: linear.fit(X, y).predict(np.ones((2, 4))), ShapeError, "the fit has 3 columns"),
        (lambda X, y: linear.fit(X, y).predict(X.assign(dose=np.nan)), NonFiniteError, "column 'dose'"),
        (lambda X, y: linear.fit(X, y).summary(95), InputError, "level must lie between 0 and 1"),
        (lambda X, y: ridge.fit(X, y).prediction_interval(X), InputError, "without a penalty"),
        (lambda X, y: logistic.fit(X, y).r_squared, InputError, "least squares"),
    ],
)
def test_bad_input_is_named(table, labels, call, error, message):
    with pytest.raises(error, match=message):
        call(table, labels)


def test_prediction_goes_by_column_name(model, table, labels):
    fit = model.fit(table, labels)
    expected = fit.predict(table.to_numpy(float))
    shuffled = fit.predict(table.assign(note="unused")[["dose", "note", "age", "smokes"]])
    assert list(fit.coef.index) == list(fit.columns) == list(table.columns)
    pd.testing.assert_series_equal(shuffled, pd.Series(expected, index=table.index))
    assert fit.predict(table.iloc[7][::-1]) == pytest.approx(expected[7])


def test_a_line_through_two_lists():
    fit = simple.fit([0, 1, 2], [1, 3, 5])
    assert fit.params == pytest.approx({"a": 2, "b": 1})
    assert (fit.predict(10), fit.loss, fit.r_squared) == pytest.approx((21, 0, 1))
    assert fit.predict([3, 4]) == pytest.approx([7, 9])


def test_an_intercept_alone(table, labels):
    assert linear.fit(table[[]], labels).intercept == pytest.approx(labels.mean())
    assert poisson.fit(table[[]], labels).summary().coef == pytest.approx([np.log(labels.mean())])


def test_importing_and_fitting_loads_no_other_framework():
    script = """
import sys, solvers
from solvers import linear, poisson, ridge, simple
solvers.logistic.fit([1, 2, 3, 4], [0, 1, 0, 1]).summary()
assert not {"sympy", "pandas", "sklearn", "dask", "derivations"} & set(sys.modules)
sys.modules["sklearn"] = None
import solvers.estimators
"""
    message = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    ).stderr.splitlines()[-1]
    assert "MissingExtraError" in message
    assert "pip install 'derivations[sklearn]'" in message
