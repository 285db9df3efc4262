"""pandas frames to the library's frames and back, without a copy where the types allow."""

import ctypes
import os
from ctypes import POINTER, c_char_p, c_int, c_int32, c_size_t, c_void_p
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._library import Handle, UsageError, c_text

DOUBLES, INTEGERS, LOGICALS, CODES, STRINGS, INT64S, ROWS = range(7)


class Column(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("type", c_int),
        ("values", c_void_p),
        ("levels", c_void_p),
        ("n_levels", c_int32),
        ("first_code", c_int32),
        ("source", c_int32),
    ]


class Frame(ctypes.Structure):
    _fields_ = [
        ("n_rows", c_size_t),
        ("n_columns", c_size_t),
        ("columns", POINTER(Column)),
        ("path", c_char_p),
    ]


def _cell(value: object) -> str:
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else str(value)


def _factorize_objects(objects: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    """Rows share their strings, and addresses are hashed several times as fast as texts."""
    objects = np.ascontiguousarray(objects)
    addresses = np.ctypeslib.as_array((c_size_t * len(objects)).from_address(objects.ctypes.data))
    if len(np.unique(addresses[:1024])) > 512:  # these do not
        return pd.factorize(objects)
    codes, distinct = pd.factorize(addresses, size_hint=1024)
    rows = np.empty(len(distinct), np.intp)
    rows[codes] = np.arange(len(codes))
    merged, values = pd.factorize(objects[rows])
    return merged.astype(np.int32)[codes], values


def _factorize(series: "pd.Series[Any]") -> tuple[NDArray[Any], list[str]]:
    """A code for each row, and the cell that each stands for."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, values = series.array.codes, series.dtype.categories
    elif len(series) and (
        series.dtype == object or getattr(series.dtype, "storage", "") == "python"
    ):
        codes, values = _factorize_objects(np.asarray(series))
    else:
        codes, values = pd.factorize(series)
    cells = np.asarray(values)
    if pd.api.types.infer_dtype(cells) == "string":
        return codes, cells.tolist()
    return codes, [_cell(value) for value in cells]


class Responses:
    """A frame or a file as a call's argument. It keeps alive all that the library is shown."""

    def __init__(self, data: pd.DataFrame | str | os.PathLike[str]) -> None:
        self._kept: list[object] = []
        if isinstance(data, pd.DataFrame):
            columns = (Column * data.shape[1])(*(self._column(*pair) for pair in data.items()))
            frame = Frame(len(data), len(columns), columns)
        else:
            frame = Frame(path=c_text(os.fsencode(data)))
        self._as_parameter_ = ctypes.pointer(frame)

    def _address(self, values: Any, dtype: Any) -> int:
        array = np.ascontiguousarray(values, dtype)
        self._kept.append(array)
        return int(array.ctypes.data)

    def _levels(self, name: object, cells: list[str]) -> int:
        """One buffer for all, since a column of ids has as many levels as rows."""
        text = np.frombuffer("\0".join([*cells, ""]).encode(errors="surrogatepass"), np.uint8)
        ends = np.flatnonzero(text == 0)
        if len(ends) != len(cells):
            raise UsageError(f"column '{name}' holds a NUL character")
        starts = np.concatenate([[0], ends[:-1] + 1])
        return self._address(starts + self._address(text, np.uint8), np.uintp)

    def _column(self, name: object, series: "pd.Series[Any]") -> Column:
        heading, dtype = c_text(_cell(name)), series.dtype
        # The rest go by their text, so that a float32's 0.7 is not 0.699999988.
        if isinstance(dtype, np.dtype):
            for kind, plain in (LOGICALS, np.bool_), (INTEGERS, np.int32), (INT64S, np.int64):
                if np.can_cast(dtype, plain):
                    width = np.int64 if kind == INT64S else np.int32
                    return Column(heading, kind, self._address(series.to_numpy(), width))
            if dtype == np.float64:
                return Column(heading, DOUBLES, self._address(series.to_numpy(), np.float64))
        codes, cells = _factorize(series)
        levels = self._levels(name, cells)
        return Column(heading, CODES, self._address(codes, np.int32), levels, len(cells))


def _view(owner: Handle, address: int, count: int, kind: Any) -> NDArray[Any]:
    values = (kind * count).from_address(address)
    values.owner = owner
    return np.frombuffer(values, kind)


def _texts(address: int, count: int) -> list[str | None]:
    texts = (c_char_p * count).from_address(address)[:]
    return [text if text is None else text.decode() for text in texts]


def _values(owner: Handle, column: Column, count: int, source: pd.DataFrame | None) -> Any:
    if column.type == STRINGS:
        return pd.Series(_texts(column.values, count), dtype="string").array
    if column.type == DOUBLES:
        return _view(owner, column.values, count, ctypes.c_double)
    numbers = _view(owner, column.values, count, c_int32)
    if column.type == CODES:
        levels = pd.Index(_texts(column.levels, column.n_levels))
        return pd.Categorical.from_codes(np.maximum(numbers, -1), levels)
    if column.type == ROWS and source is not None:
        return source.iloc[:, column.source].array.take(numbers)
    return numbers


def to_pandas(result: Handle, source: pd.DataFrame | None = None) -> pd.DataFrame:
    """`source` is the frame whose columns are carried."""
    frame = Frame.from_address(result.address)
    columns = frame.columns[: frame.n_columns]
    values = {i: _values(result, one, frame.n_rows, source) for i, one in enumerate(columns)}
    table = pd.DataFrame(values, copy=False)
    table.columns = pd.Index([one.name.decode() for one in columns])  # a name may come twice
    return table
