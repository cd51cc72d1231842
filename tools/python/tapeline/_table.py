"""Finds the columns of trades or bars in a data frame or a mapping."""

from collections.abc import Mapping, Set, Sized
from typing import Any, NamedTuple

import numpy as np

from . import _arrays, _native
from ._arrays import Column
from ._errors import UsageError, check_type
from ._times import Rules, Times, times_of

Table = Any  # a data frame, a structured array, or a mapping of names to columns

BAR_PRICES = ("open", "high", "low", "close")
FIELDS = ("time", "date", "asset", "price", "amount", "user_id", "trade_id", "position", *BAR_PRICES)


class Reading(NamedTuple):
    """How to read a table: the arguments of these names."""

    columns: Mapping[str, str] | None = None
    asset: str | None = None
    bar_length: str | None = None
    input_tz: str | None = None
    time_format: str | None = None
    signed_amounts: bool = False
    nan_is_absent: bool = False


class Records(NamedTuple):
    columns: _native.Columns
    times: Times
    ignores_asset: bool  # the argument, since the rows name theirs


def field_named(name: str) -> str:
    """Raises UsageError if it is no field's name."""
    usual = _usual_name(name, by_hand=True)
    if usual is None:
        raise UsageError(f"{name!r} is not a field; they are {', '.join(FIELDS)}")
    return usual[0]


def records_of(table: Table, reading: Reading, views: _native.Views | str) -> Records:
    """`views` may be the name of the engine that has them."""
    columns = _find_columns(table, reading)
    is_bars = _holds_bars(columns, reading)
    ignores_asset = reading.asset is not None and "asset" in columns
    asset = columns.pop("asset") if isinstance(columns.get("asset"), str) else reading.asset
    rows = _common_length(columns)
    if "asset" not in columns and asset is None:
        raise UsageError(
            "there is no asset column; name it in `columns`, or give the asset's name as `asset`"
        )

    length_ns = length_of_bars_ns(reading) or 0
    rules = Rules(views, reading.input_tz, reading.time_format, length_ns)
    times = times_of(columns["time"], columns.get("date"), rules)
    arrays: dict[str, object] = {"time": times.values}
    for field in (*BAR_PRICES, "amount") if is_bars else ("price", "amount"):
        if field in columns:
            numbers = _arrays.numbers(columns[field], field, nan_is_absent=reading.nan_is_absent)
            arrays[field] = np.abs(numbers) if field == "amount" and reading.signed_amounts else numbers
    arrays["asset"] = (
        _arrays.texts(columns["asset"], "asset")
        if "asset" in columns
        else _arrays.same_text(asset or "", rows)
    )
    if "user_id" in columns and not is_bars:
        arrays["user_id"] = _arrays.texts(columns["user_id"], "user_id")
    if "trade_id" in columns:
        arrays["trade_id"], absent = _arrays.ids(columns["trade_id"], "trade_id")
        if absent is not None:
            arrays["lacks_trade_id"] = absent
    if "position" in columns:
        arrays["position"] = _positions(columns["position"])
    return Records(_native.Columns(arrays, times.unit_ns, times.faults, length_ns), times, ignores_asset)


def length_of_bars_ns(reading: Reading) -> int | None:
    check_type("bar_length", reading.bar_length, str | None, "text such as '1m'")
    return _native.parse_bar_length_ns(reading.bar_length) if reading.bar_length else None


def _usual_name(name: str, *, by_hand: bool) -> tuple[str, int] | None:
    """The field, and a rank: of two names for a field, the lower wins."""
    # Ids that repeat across exchanges would drop trades, and a frame's `position` may be a holding.
    if by_hand and name in ("trade_id", "position"):
        return name, 0
    return _native.usual_name("time" if name == "time_ns" else name)


def _find_columns(table: Table, reading: Reading) -> dict[str, Column]:
    check_type("columns", reading.columns, Mapping | None, "a dict such as {'time': 'T'}")
    levels = _index_levels(table)
    names = [*_names_in(table), *levels]
    usual = [(_usual_name(str(name), by_hand=isinstance(table, Mapping)), name) for name in names]
    ranked = sorted(((found, name) for found, name in usual if found), key=lambda each: each[0][1])
    chosen = {found[0]: name for found, name in reversed(ranked)}
    for name, level in levels.items():
        if "time" not in chosen and level.dtype.kind == "M":
            chosen["time"] = name
    for key, name in (reading.columns or {}).items():
        if name not in names:
            raise UsageError(f"there is no column {name!r}; there are {_listed(names)}")
        chosen[field_named(key)] = name
    found = {field: levels[name] if name in levels else table[name] for field, name in chosen.items()}
    columns = {field: column for field, column in found.items() if column is not None}

    if "time" not in columns and "date" in columns:
        columns["time"] = columns.pop("date")
    if "time" not in columns:
        raise UsageError(f"there is no time column among {_listed(names)}; name it in `columns`")
    if not columns.keys() & {"price", "amount", *BAR_PRICES}:
        raise UsageError(f"there is no price or amount column among {_listed(names)}; name one in `columns`")
    return columns


def _index_levels(table: Table) -> dict[Any, Column]:
    """Those of a pandas index that have a name of their own, or hold times."""
    if not hasattr(getattr(table, "index", None), "get_level_values"):
        return {}
    levels = [table.index.get_level_values(place) for place in range(table.index.nlevels)]
    return {
        level.name or "the index": level
        for level in levels
        if (level.name not in table.columns if level.name else level.dtype.kind == "M")
    }


def _names_in(table: Table) -> list[Any]:
    if isinstance(table, Mapping):
        return list(table)
    if hasattr(type(table), "collect"):
        raise TypeError(f"a {type(table).__name__} holds no rows; give its collect()")
    names = getattr(table, "column_names", None) or getattr(getattr(table, "dtype", None), "names", None)
    if names is None and (names := getattr(table, "columns", None)) is None:
        raise TypeError(
            f"trades or bars come as a data frame or a dict of columns, not as {type(table).__name__}"
        )
    return list(names)


def _holds_bars(columns: Mapping[str, Column], reading: Reading) -> bool:
    names_price = "price" in map(field_named, reading.columns or {})
    missing = [field for field in BAR_PRICES if field not in columns]
    if len(missing) == 1 and not names_price:
        raise UsageError(f"there are a bar's prices but no {missing[0]}; name it, or a price, in `columns`")
    is_bars = not missing and not names_price
    if is_bars and not reading.bar_length:
        raise UsageError("these are bars; give their length, such as bar_length='1m'")
    if not is_bars and "price" not in columns and "amount" not in columns:
        raise UsageError("there is neither a price nor an amount column; name one in `columns`")
    return is_bars


def _common_length(columns: Mapping[str, Column]) -> int:
    for field, column in columns.items():
        if (
            not isinstance(column, Sized)
            or isinstance(column, str | bytes | Mapping | Set)
            or getattr(column, "ndim", 1) == 0
        ):
            raise TypeError(f"the {field} column must be an array or a list, not {type(column).__name__}")
    lengths = {field: len(column) for field, column in columns.items()}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{field} has {lengths[field]:,}" for field in FIELDS if field in lengths)
        raise UsageError(f"the columns differ in length: {listed}")
    return lengths["time"]


def _positions(column: Column) -> object:
    positions, absent = _arrays.ids(column, "position")
    if (absent is not None and absent.any()) or (positions[1:] <= positions[:-1]).any():
        raise UsageError("each row needs a position, and they must rise strictly")
    return positions


def _listed(names: list[Any]) -> str:
    return ", ".join(map(repr, names)) or "none"
