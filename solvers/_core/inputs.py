"""Reading what users pass as numbers, and saying where it is unfit. pandas is recognised, never imported."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from solvers._core.loss import Array, Data, Domain
from solvers.errors import AlignmentError, DomainError, InputError, NonFiniteError, ShapeError

_REAL = "fiub"
_INSIDE: dict[Domain, Callable[[Any], Any]] = {
    "positive": lambda values: values > 0,
    "non-negative": lambda values: values >= 0,
    "between 0 and 1": lambda values: (values >= 0) & (values <= 1),
    "0 or 1": lambda values: (values == 0) | (values == 1),
    "-1 or 1": lambda values: abs(values) == 1,
}
# A frame with more values than this is converted a block at a time, so that it is never copied whole.
_LARGE_FRAME = 2**19


def is_pandas(data: Data) -> bool:
    return hasattr(data, "iloc") and not is_dask(data)


def is_dask(data: Data) -> bool:
    return hasattr(type(data), "__dask_graph__")


def column_names(data: Data) -> tuple[Hashable, ...] | None:
    columns = getattr(data, "columns", None)
    if columns is None:
        return None
    return tuple(columns.tolist() if hasattr(columns, "tolist") else columns)


class FrameRows:
    """A large frame whose columns lie apart in memory, read like an array."""

    ndim = 2

    def __init__(self, name: str, frame: Data) -> None:
        self.name, self.frame, self.shape = name, frame, frame.shape

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: Any) -> Any:
        return _from_pandas(self.name, self.frame.iloc[rows])


def numbers(name: str, data: Data) -> Any:
    """`data` as an array of real numbers (or `FrameRows`), without a copy where that can be avoided."""
    if type(data) is np.ndarray and data.dtype.kind in _REAL:
        return data
    if is_pandas(data):
        return _from_frame(name, data) if data.ndim == 2 else _from_pandas(name, data)
    if is_dask(data):
        raise InputError(
            f"{name} is a Dask collection: that needs a Dask design matrix, and a loss that sums over rows"
        )
    if hasattr(data, "toarray"):
        raise InputError(f"{name} is a sparse matrix, and the solvers are dense: pass {name}.toarray()")
    if isinstance(data, np.ma.MaskedArray):
        return _floats(name, data.data) + np.where(data.mask, np.nan, 0.0)
    try:
        values = np.asarray(data)
    except ValueError:
        raise ShapeError(f"the rows of {name} differ in length") from None
    return values if values.dtype.kind in _REAL else _floats(name, values)


def _floats(name: str, values: Any) -> Array:
    if values.dtype.kind not in _REAL + "O":
        raise InputError(f"{name} must hold real numbers, not {values.dtype}")
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers: {error}") from None


def _from_frame(name: str, frame: Data) -> Any:
    for position, dtype in enumerate(frame.dtypes.tolist()):
        if dtype.kind not in _REAL:
            place = f"column {frame.columns[position]!r} of {name}"
            if dtype != np.dtype(object):
                raise InputError(f"{place} holds {dtype}: encode it as numbers, as pandas.get_dummies does")
            _from_pandas(place, frame.iloc[:, position])
    if frame.size <= _LARGE_FRAME:
        return _from_pandas(name, frame)
    head = frame.iloc[:2]
    is_one_array = np.may_share_memory(head.to_numpy(), head.iloc[:, 0].to_numpy())
    return numbers(name, frame.to_numpy()) if is_one_array else FrameRows(name, frame)


def _from_pandas(name: str, data: Data) -> Any:
    if data.ndim == 1 and data.dtype.kind in "cmM":  # pandas would turn these into floats, NaT included.
        raise InputError(f"{name} must hold real numbers, not {data.dtype}")
    if data.ndim == 1 and data.dtype.kind in _REAL and isinstance(data.dtype, np.dtype):
        return data.to_numpy()
    try:
        return data.to_numpy(dtype=np.float64)
    except (TypeError, ValueError):  # Either pandas.NA, which is reported later with its place, or no number.
        return _floats(name, np.where(data.isna(), np.nan, data.to_numpy(dtype=object)))


def require_same_rows(data: Mapping[str, Data], lengths: Sequence[int]) -> Any:
    """Check that the inputs are equally long and equally indexed. Returns their pandas index, if any."""
    first, index, owner = next(iter(data)), None, ""
    for (name, values), length in zip(data.items(), lengths, strict=True):
        if length != lengths[0]:
            raise ShapeError(f"{first} has {lengths[0]} rows but {name} has {length}")
        if not is_pandas(values):
            continue
        if index is None:
            index, owner = values.index, name
        elif not index.equals(values.index):
            pairs = enumerate(zip(index, values.index, strict=True))
            row = next((row for row, (ours, theirs) in pairs if repr(ours) != repr(theirs)), 0)
            raise AlignmentError(
                f"the indexes of {owner} and {name} differ, first at row {row} ({index[row]} and "
                f"{values.index[row]}): align them, or pass arrays to pair the rows by position"
            )
    return index


def require_finite(
    name: str, values: Any, *, index: Any = None, columns: Sequence[Hashable] | None = None, first: int = 0
) -> None:
    """`values` are the rows from `first` on of an input with this index and these columns."""
    finite = np.isfinite(values)
    if not finite.all():
        value, place = _first_failure(finite, values, index, columns, first)
        what = "NaN or a missing value" if np.isnan(value) else "infinity"
        raise NonFiniteError(f"{name} holds {what}{place}")


def require_inside(name: str, values: Any, domain: Domain, index: Any = None) -> None:
    inside = _INSIDE[domain](values)
    if inside is not True and np.count_nonzero(inside) < getattr(inside, "size", 1):
        require_finite(name, values, index=index)
        value, place = _first_failure(inside, values, index, None, 0)
        raise DomainError(f"{name} must be {domain}, but is {value}{place}")


def _first_failure(
    passed: Any, values: Any, index: Any, columns: Sequence[Hashable] | None, first: int
) -> tuple[Any, str]:
    position = [int(along) for along in np.argwhere(~np.asarray(passed))[0]]
    value = np.asarray(values)[tuple(position)]
    if not position:
        return value, ""
    row = first + position[0]
    place = f" at row {row}" if index is None else f" at row {row} (index {index[row]})"
    if len(position) == 2:
        place += f", column {position[1] if columns is None else columns[position[1]]!r}"
    return value, place


def finite_array(name: str, data: Data) -> Array:
    """All of `data` in memory as float64."""
    values = numbers(name, data)
    array = np.asarray(values[:] if isinstance(values, FrameRows) else values, dtype=np.float64)
    require_finite(name, array, index=data.index if is_pandas(data) else None, columns=column_names(data))
    return array
