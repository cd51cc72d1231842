"""One column, from NumPy, pandas, Polars, PyArrow or a list, in a form that the C++ code reads.

None of the last three is imported: each is known by what it offers. Only what needs converting is copied.
"""

import operator
import sys
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import UsageError

Column = Any
Mask = NDArray[np.bool_] | None  # true where there is no value


class Times(NamedTuple):
    values: NDArray[np.int64]
    unit_ns: int = 1
    states_unit: bool = True


def times(column: Column, zone: str | None, time_format: str | None) -> Times:
    if getattr(getattr(column, "dtype", None), "tz", None) is not None:
        column = column.values  # pandas gives UTC so, and otherwise an object for each row
    if _holds_text(column):
        values = np.empty(len(column), np.int64)
        texts(column, "time").parse_times(values, zone or "UTC", time_format or "")
        return Times(values)
    if zone or time_format:
        raise UsageError(
            "`input_tz` and `time_format` are for times that are text; others carry their own zone"
        )
    array = _flat(column, "time")
    if array.dtype.kind == "M":
        return _of_datetime64(array)
    if array.dtype.kind == "O" and len(array) != 0 and isinstance(array[0], date):
        return Times(np.array([time_ns(-(2**63) if value is None else value) for value in array], np.int64))
    values, absent = _converted(column, "time", "datetime64, whole ns or text", np.int64, operator.index)
    return Times(values if absent is None else np.where(absent, np.iinfo(np.int64).min, values), 1, False)


def time_ns(value: str | int | date | np.datetime64) -> int:
    """With no zone, it is in UTC. It is held at the limits of 64 bits."""
    return max(-(2**63), min(_unbounded_ns(value), 2**63 - 1))


def _unbounded_ns(value: str | int | date | np.datetime64) -> int:
    if hasattr(value, "to_datetime64"):  # pandas's, which has ns
        value = value.to_datetime64()
    if isinstance(value, str):
        return _native.parse_time_ns(value)
    if isinstance(value, np.datetime64):
        scaled = _of_datetime64(np.array([value]))
        return int(scaled.values[0]) * scaled.unit_ns
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
        since_1970 = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
        return since_1970 // timedelta(microseconds=1) * 1000
    return operator.index(value)


def numbers(column: Column, field: str, *, nan_is_absent: bool) -> NDArray[np.float64]:
    values, absent = _converted(column, field, "numbers", np.float64, _to_float)
    if nan_is_absent:
        absent = np.isnan(values) if absent is None else absent | np.isnan(values)
    return values if absent is None else np.where(absent, _native.ABSENT, values)


def ids(column: Column, field: str) -> tuple[NDArray[np.uint64], Mask]:
    return _converted(column, field, "whole numbers", np.uint64, operator.index)


def texts(column: Column, field: str) -> _native.Texts:
    column = getattr(column, "array", column)  # out of a pandas Series
    if hasattr(column, "categories"):
        return _native.Texts.of_codes(np.ascontiguousarray(column.codes), texts(column.categories, field))
    if str(getattr(getattr(column, "dtype", None), "storage", "")).startswith("pyarrow"):
        column = column.__arrow_array__()
    if hasattr(column, "__arrow_c_stream__"):
        found = _native.Texts.of_arrow(column.__arrow_c_stream__())
        if found is not None:
            return found
    column, absent = _split_absent(column)
    array = _flat(column, field)
    if array.dtype.kind in "iu" and field == "user_id":
        array = array.astype(bytes)
    if array.dtype.kind == "f" and np.isnan(array).all():  # as pandas reads an empty column
        array = np.full(len(array), None)
    if array.dtype.kind not in "OSTU":
        raise _wrong_type(field, "text", array.dtype)
    if array.dtype.kind in "OT" or absent is not None or array.itemsize == 0:
        array = np.ascontiguousarray(array if absent is None else np.where(absent, None, array), object)  # type: ignore[call-overload]
        return _native.Texts.of_objects(array, _pandas_missing(), field)
    array = np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    if array.dtype.kind == "S":
        return _native.Texts.of_bytes(array, array.itemsize)
    return _native.Texts.of_characters(array, array.itemsize // 4)


def same_text(text: str, rows: int) -> _native.Texts:
    return _native.Texts.of_codes(np.zeros(rows, np.int8), texts([text], "asset"))


def _holds_text(column: Column) -> bool:
    first = _flat(getattr(column, "array", column)[:1], "time")
    return len(first) != 0 and isinstance(first[0], str | bytes)


def _of_datetime64(array: NDArray[Any]) -> Times:
    unit, count = np.datetime_data(array.dtype)
    if unit not in ("D", "h", "m", "s", "ms", "us", "ns") or count != 1:
        unit = "D" if unit in ("Y", "M", "W") else "ns"
    values = np.require(array, f"datetime64[{unit}]", ("C", "A")).view(np.int64)
    return Times(values, int(np.timedelta64(1, unit) // np.timedelta64(1, "ns")))


def _converted(
    column: Column, field: str, wanted: str, dtype: type[Any], convert: Callable[[Any], object]
) -> tuple[NDArray[Any], Mask]:
    """`convert` is for Python objects. It raises TypeError for one of the wrong type."""
    column, absent = _split_absent(column)
    array = _flat(column, field)
    if array.dtype.kind == "O":
        missing = _pandas_missing()
        is_none = np.array([value is None or value is missing for value in array], bool)
        absent = is_none if absent is None else absent | is_none
        try:
            array = np.array(
                [0 if none else convert(value) for value, none in zip(array, absent, strict=True)], object
            )
        except TypeError as error:
            raise _wrong_type(field, wanted, f"other objects ({error})") from None
    elif len(array) != 0 and array.dtype.kind not in ("fiu" if dtype is np.float64 else "iu"):
        raise _wrong_type(field, wanted, array.dtype)
    if dtype is not np.float64 and array.dtype != dtype and len(array) != 0:
        limits = np.iinfo(dtype)
        if int(array.min()) < limits.min or int(array.max()) > limits.max:
            raise UsageError(
                f"the {field} column holds a number that is not from {limits.min} to {limits.max}"
            )
    return np.require(array, dtype, ("C", "A")), absent


def _to_float(value: Any) -> float:
    if isinstance(value, str | bytes | bool):
        raise TypeError(f"{value!r} is not a number")
    return float(value)


def _split_absent(column: Column) -> tuple[Column, Mask]:
    """Takes apart a column that marks its absent values, which NumPy would turn into NaN."""
    if isinstance(column, np.ma.MaskedArray):
        return column.data, np.full(column.shape, column.mask)
    nulls = getattr(column, "null_count", 0)  # Polars and PyArrow
    if nulls() if callable(nulls) else nulls:
        absent = np.ascontiguousarray(column.is_null())
        present = np.asarray(column.drop_nulls() if callable(nulls) else column.drop_null())
    elif hasattr(getattr(column, "dtype", None), "numpy_dtype"):  # pandas
        absent = np.ascontiguousarray(column.isna())
        present = column.dropna().to_numpy(column.dtype.numpy_dtype)
    else:
        return column, None
    values = np.zeros(len(absent), present.dtype)
    values[~absent] = present
    return values, absent


def _flat(column: Column, field: str) -> NDArray[Any]:
    # NumPy would give a list's items one type, and so round large ids, or turn numbers into text.
    array = np.asarray(column, object if isinstance(column, list | tuple) else None)
    if array.ndim != 1:
        raise UsageError(f"the {field} column must have one dimension, not {array.ndim}")
    return array


def _pandas_missing() -> object:
    return getattr(sys.modules.get("pandas"), "NA", None)


def _wrong_type(field: str, wanted: str, found: object) -> TypeError:
    return TypeError(f"the {field} column must hold {wanted}, not {found}")
