"""Turns the columns that the C++ code has gathered into NumPy's, for the most part without a copy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._results import Columns


def to_columns(gathered: "list[_native.Gathered]") -> Columns:
    return {column[0]: _to_array(*column) for column in gathered}


def _to_array(name: str, kind: int, buffer: Any, is_absent: bytes, texts: list[str]) -> NDArray[Any]:
    cells = np.frombuffer(buffer, np.int64)
    if len(cells) < 100_000:
        cells = cells.copy()  # each buffer is a mapping, of which a process may have only so many
    match ("time", "number", "whole", "flag", "text")[kind]:
        case "time":
            return cells.view("datetime64[ns]")
        case "number":
            return cells.view(np.float64)
        case "flag":
            return cells.astype(bool)
        case "text":
            distinct = np.array([*texts, None], object)
            return distinct.take(cells) if cells.any() else distinct[:1].repeat(len(cells))
    # Only ids need all 64 bits, and signed counts can be subtracted.
    values = cells.view(np.uint64) if name == "trade_id" else cells
    if not is_absent:
        return values
    # NaN would need doubles, which round large ids.
    is_present = ~np.frombuffer(is_absent.ljust(len(cells), b"\0"), bool)
    objects = np.empty(len(cells), object)
    objects[is_present] = values[is_present]
    return objects
