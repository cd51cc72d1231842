"""One column, from NumPy, pandas, Polars, PyArrow or a list, in a form that the C++ code reads.

None of those libraries but NumPy is imported: each is known by what it offers. Only what needs converting is
copied.
"""

import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import UsageError

Column = Any
Mask = NDArray[np.bool_] | None  # true where there is no value


def numbers(column: Column, field: str, *, nan_is_absent: bool) -> NDArray[np.float64]:
    array, absent = _split_nulls(column, field)
    if array.dtype.kind == "O":
        array = _converted(array, absent, _to_float, field, "numbers")
    elif array.dtype.kind not in "fiu":
        raise wrong_type(field, "numbers", array.dtype)
    values = np.require(array, np.float64, ("C", "A"))
    if nan_is_absent:
        absent = _either(absent, np.isnan(values))
    return values if absent is None else np.where(absent, _native.ABSENT, values)


def ids(column: Column, field: str) -> tuple[NDArray[np.uint64], Mask]:
    array, absent = values_of(column, field)
    array = _whole_if_exact(array)
    if array.dtype.kind == "O":
        array = _converted(array, absent, operator.index, field, "whole numbers")
    elif array.dtype.kind not in "iu":
        raise wrong_type(field, "whole numbers", array.dtype)
    if array.dtype.kind != "u" and len(array) != 0 and not 0 <= int(array.min()) <= int(array.max()) < 2**64:
        raise UsageError(f"the {field} column holds a number that is not from 0 to 2**64 - 1")
    return np.require(array, np.uint64, ("C", "A")), absent


def texts(column: Column, field: str) -> _native.Texts:
    column = getattr(column, "array", column)  # out of a pandas Series
    if hasattr(column, "categories"):
        return _native.Texts.of_codes(np.ascontiguousarray(column.codes), texts(column.categories, field))
    if str(getattr(getattr(column, "dtype", None), "storage", "")).startswith("pyarrow"):
        column = column.__arrow_array__()
    if hasattr(column, "__arrow_c_stream__") and (
        found := _native.Texts.of_arrow(column.__arrow_c_stream__())
    ):
        return found
    if head(column, field).dtype.kind == "O":
        return _of_objects(flat(column, field), field)

    array, absent = values_of(column, field)
    is_empty = len(array) == 0 or (absent is not None and absent.all())
    if is_empty or (field == "user_id" and _whole_if_exact(array).dtype.kind in "iu"):
        array = as_text(array)
    if array.dtype.kind not in "OSTU":
        raise TypeError(
            f"the {field} column must hold text, not {array.dtype}; if it is meant so, convert it"
        )
    if array.dtype.kind in "OT" or absent is not None or array.itemsize == 0:
        return _of_objects(array if absent is None else np.where(absent, np.array(None), array), field)
    array = np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    if array.dtype.kind == "S":
        return _native.Texts.of_bytes(array, array.itemsize)
    return _native.Texts.of_characters(array, array.itemsize // 4)


def same_text(text: str, rows: int) -> _native.Texts:
    return _native.Texts.of_codes(np.zeros(rows, np.int8), texts([text], "asset"))


def as_text(array: NDArray[Any]) -> NDArray[Any]:
    return _whole_if_exact(array).astype(str)


def values_of(column: Column, field: str) -> tuple[NDArray[Any], Mask]:
    """Not for prices and amounts. NaN too is absent, since that is how pandas reads a blank."""
    array, absent = _split_nulls(column, field)
    if array.dtype.kind == "f" and (is_nan := np.isnan(array)).any():
        return np.where(is_nan, 0, array), _either(absent, is_nan)
    return array, absent


def head(column: Column, field: str) -> NDArray[Any]:
    """Enough to tell what it holds."""
    column = getattr(column, "array", column)
    return flat(column if isinstance(column, np.ndarray) else column[:100], field)[:100]


def flat(column: Column, field: str) -> NDArray[Any]:
    # NumPy would give a list's items one type, and so round large ids, or turn numbers into text.
    array = np.asarray(column, object if isinstance(column, list | tuple) else None)
    if array.ndim != 1:
        raise UsageError(f"the {field} column must have one dimension, not {array.ndim}")
    return array


def wrong_type(field: str, wanted: str, found: object) -> TypeError:
    return TypeError(f"the {field} column must hold {wanted}, not {found}")


def _of_objects(array: NDArray[Any], field: str) -> _native.Texts:
    if field == "user_id" and any(isinstance(value, int | np.integer) for value in array[:100]):
        array = np.array(
            [str(value) if isinstance(value, int | np.integer) else value for value in array], object
        )
    return _native.Texts.of_objects(np.ascontiguousarray(array, object), _pandas_missing(), field)


def _whole_if_exact(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind != "f":
        return array
    is_exact = (np.abs(array) < 2 ** (np.finfo(array.dtype).nmant + 1)) & (array == np.trunc(array))
    return array.astype(np.int64) if is_exact.all() else array


def _converted(
    objects: NDArray[Any], absent: Mask, convert: Callable[[Any], object], field: str, wanted: str
) -> NDArray[Any]:
    try:
        values = [
            0 if absent is not None and absent[row] else convert(each) for row, each in enumerate(objects)
        ]
    except TypeError as error:
        raise wrong_type(field, wanted, f"other objects ({error})") from None
    return np.array(values, object)


def _to_float(value: Any) -> float:
    if isinstance(value, str | bytes | bool):
        raise TypeError(f"{value!r} is not a number")
    return float(value)


def _split_nulls(column: Column, field: str) -> tuple[NDArray[Any], Mask]:
    """Takes apart a column that marks its absent values, which NumPy would turn into NaN."""
    nulls = getattr(column, "null_count", 0)  # Polars and PyArrow
    if nulls() if callable(nulls) else nulls:
        absent = np.ascontiguousarray(column.is_null())
        present = np.asarray(column.drop_nulls() if callable(nulls) else column.drop_null())
    elif hasattr(getattr(column, "dtype", None), "numpy_dtype"):  # pandas
        absent = np.ascontiguousarray(column.isna())
        present = column.dropna().to_numpy(column.dtype.numpy_dtype)
    else:
        array = flat(column, field)
        masked = np.full(len(array), column.mask) if isinstance(column, np.ma.MaskedArray) else None
        if array.dtype.kind != "O":
            return array, masked
        missing = _pandas_missing()
        return array, _either(masked, np.array([each is None or each is missing for each in array], bool))
    values = np.zeros(len(absent), present.dtype if len(present) != 0 else np.int64)
    values[~absent] = present
    return values, absent


def _either(absent: Mask, more: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return more if absent is None else absent | more


def _pandas_missing() -> object:
    return getattr(sys.modules.get("pandas"), "NA", None)
