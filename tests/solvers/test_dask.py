import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.callbacks import Callback
from distributed import Client, LocalCluster
from distributed.sizeof import safe_sizeof

from solvers import (
    AlignmentError,
    DependentColumnsError,
    NonFiniteError,
    SeparationError,
    ShapeError,
    linear,
    logistic,
    poisson,
)


@pytest.fixture
def frame(random):
    return pd.DataFrame(random.normal(size=(900, 3)), columns=["a", "b", "c"])


def test_a_cluster_of_two_processes_matches_memory(frame, random, respond):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    weights = pd.Series(random.integers(0, 3, 900))
    with LocalCluster(processes=True, **options) as cluster, Client(cluster):
        for model in (linear, logistic, poisson):
            y = pd.Series(respond(model, frame.to_numpy()))
            expected = model.fit(frame, y, weights=weights)
            X, response, w = (dd.from_pandas(part, npartitions=3) for part in (frame, y, weights))
            fit = model.fit(X, response, weights=w)
            pd.testing.assert_series_equal(fit.coef, expected.coef, rtol=1e-9)
            arrays = [da.from_array(part.to_numpy(), chunks=300) for part in (frame, y, weights)]
            assert model.fit(*arrays[:2], weights=arrays[2]).coef == pytest.approx(fit.coef.to_numpy())
        assert fit.summary().std_err == pytest.approx(expected.summary().std_err)
        pd.testing.assert_series_equal(fit.predict(X).compute(), expected.predict(frame))


CUTS = {
    "other chunks": lambda X, y: (da.from_array(X.to_numpy(), chunks=(250, 2)), da.from_array(y, chunks=400)),
    "response in memory": lambda X, y: (dd.from_pandas(X, npartitions=4), pd.Series(y)),
    "other partitions": lambda X, y: (
        dd.from_pandas(X, npartitions=4),
        dd.from_pandas(pd.Series(y), npartitions=2),
    ),
    "unknown chunks": lambda X, y: (dd.from_pandas(X, npartitions=3).to_dask_array(), y),
    "an empty chunk": lambda X, y: (da.from_array(X.to_numpy(), chunks=((0, 2, 898), 3)), y),
    "shifted divisions": lambda X, y: (
        dd.from_pandas(X, npartitions=2),
        dd.from_pandas(pd.Series(y), npartitions=2).repartition(divisions=[0, 100, 899]),
    ),
}


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("model", [linear, logistic])
def test_rows_are_paired_however_they_are_cut(model, frame, respond, cut):
    y = respond(model, frame.to_numpy())
    frame += [0, 1e6, 0]
    X, response = CUTS[cut](frame, y)
    fit, expected = model.fit(X, response), model.fit(frame, y)
    assert np.asarray(fit.coef) == pytest.approx(expected.coef.to_numpy(), rel=1e-9)
    assert np.asarray(fit.predict(X).compute()) == pytest.approx(expected.predict(frame).to_numpy())


def test_rows_are_never_gathered(model, random, respond):
    X = random.normal(size=(40_000, 3))
    y, sizes = respond(model, X), []
    with Callback(posttask=lambda key, result, *_: sizes.append(safe_sizeof(result))):
        model.fit(da.from_array(X, chunks=10_000), da.from_array(y, chunks=10_000)).summary()
    assert 0 < max(sizes) < X.nbytes / 3


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda X, y: (X.assign(b=X.b.mask(X.index == 700)), y), NonFiniteError, r"2, X .*700\), column 'b'"),
        (lambda X, y: (X.assign(d=X.a - X.c), y), DependentColumnsError, "'a', 'c', 'd'"),
        (lambda X, y: (X, X.a > X.b + X.c), SeparationError, "'a', 'b', 'c'"),
        (lambda X, y: (X, y[:-1]), ShapeError, "rows but y has"),
        (lambda X, y: (X, y.set_axis(y.index + 1)), AlignmentError, "indexes of X and y"),
    ],
)
def test_errors_are_those_of_memory(frame, respond, spoil, error, message):
    X, y = spoil(frame, pd.Series(respond(logistic, frame.to_numpy())))
    with pytest.raises(error, match=message):
        logistic.fit(dd.from_pandas(X, npartitions=3), dd.from_pandas(y, npartitions=3))
