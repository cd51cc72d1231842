"""A table's times. Whatever a file could hold too is read by the file reader's rules."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _native
from ._arrays import Column
from ._errors import UsageError

MISSING = -(2**63)  # as NaT is
DAY_NS = 86_400 * 10**9


class Times(NamedTuple):
    values: NDArray[np.int64]
    unit_ns: int = 1
    are_epochs: bool = False  # so that a stray small number is no time
    faults: Mapping[int, str] = {}  # why the first few unreadable rows are missing


class Rules(NamedTuple):
    views: _native.Views | str  # or the engine that has them; a bare date starts their candles' day
    zone: str | None
    time_format: str | None
    bar_length_ns: int

    def read(self, times: Column, dates: Column = None) -> Times:
        values = np.empty(len(times), np.int64)
        texts = (_as_text(times), None if dates is None else _as_text(dates))
        faults = _native.read_times(*texts, values, self.views, self.zone or "", self.time_format or "")
        return Times(values, faults=faults)


def times_of(times: Column, dates: Column, rules: Rules) -> Times:
    """`dates` may be None. They count only if the times are times of day."""
    dtype = getattr(times, "dtype", getattr(times, "type", None))
    has_zone = bool(getattr(dtype, "tz", None) or getattr(dtype, "time_zone", None))
    if has_zone:
        times = getattr(times, "values", times)  # pandas gives UTC so, and otherwise an object for each row
    kind = _arrays.head(times, "time").dtype.kind
    if kind == "M":
        return _of_datetime64(_arrays.flat(times, "time"), None if has_zone else rules)
    if kind not in "iufOSTU":
        raise _arrays.wrong_type("time", "datetimes, numbers or text", dtype)
    epochs = _of_epochs(times, rules) if kind in "iuf" and not rules.time_format else None
    return epochs or rules.read(times, dates)


def falls(times: NDArray[np.int64]) -> bool:
    """Whether they fall and never rise."""
    for part in (times[:: max(1, len(times) // 100)], times):  # a few usually settle it
        present = part[part != MISSING]
        if (present[1:] > present[:-1]).any():
            return False
    return len(present) != 0 and bool(present[0] > present[-1])


def bound_ns(time: str | float | date | np.datetime64, argument: str) -> int:
    """With no zone, it is in UTC."""
    if time != time:
        raise UsageError(f"`{argument}` is {time}, which is not a time")
    time = time.to_datetime64() if hasattr(time, "to_datetime64") else time  # pandas's, which has ns
    if isinstance(time, np.datetime64):
        scaled = _in_own_unit(np.array([time]))
        time_ns = int(scaled.values[0]) * scaled.unit_ns
    elif isinstance(time, date):
        moment = time if isinstance(time, datetime) else datetime(time.year, time.month, time.day)
        since_1970 = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
        time_ns = since_1970 // timedelta(microseconds=1) * 1000
    else:
        time_ns = _native.parse_time_ns(str(time))
    return max(MISSING, min(time_ns, 2**63 - 1))


def _of_datetime64(array: NDArray[Any], rules: Rules | None) -> Times:
    """`rules` is None if they state their zone."""
    times = _in_own_unit(array)
    values, per_day = times.values, DAY_NS // times.unit_ns
    if len(values) != 0 and all(0 < value < 31 * per_day for value in (values[0], values[-1])):
        raise UsageError("the times are in January 1970; if they were numbers, give those as they are")
    if rules is None:
        return times
    rules = rules._replace(time_format=None)
    # pandas holds a date as its midnight, but a few trades too may come at that very moment.
    may_be_dates = per_day == 1 or rules.bar_length_ns >= DAY_NS or (values[:1] != values[-1:]).any()
    if may_be_dates and all(
        ((part % per_day == 0) | (part == MISSING)).all() for part in (values[:100], values)
    ):
        days, rows = np.unique(array.astype("datetime64[D]"), return_inverse=True)
        return Times(rules.read(days).values[rows])
    return rules.read(array) if rules.zone else times


def _in_own_unit(array: NDArray[Any]) -> Times:
    unit, count = np.datetime_data(array.dtype)
    if unit not in ("D", "h", "m", "s", "ms", "us", "ns") or count != 1:
        unit = "D" if unit in ("Y", "M", "W") else "ns"
    values = np.require(array, f"datetime64[{unit}]", ("C", "A")).view(np.int64)
    return Times(values, int(np.timedelta64(1, unit) // np.timedelta64(1, "ns")))


def _of_epochs(column: Column, rules: Rules) -> Times | None:
    """The quick way, for numbers that all count in one unit. A sample shows which."""
    array, absent = _arrays.values_of(column, "time")
    present = array if absent is None else array[~absent]
    if array.dtype.kind == "f" and (np.abs(present) > 2 ** (np.finfo(array.dtype).nmant + 1)).any():
        raise TypeError(
            f"the time column is {array.dtype}, which has rounded such large times; keep them whole"
        )
    sample = present[:: max(1, len(present) // 100)].astype(np.int64)
    if len(sample) == 0 or sample.min() < 10**8:
        return None
    unit_ns = 1 if sample.min() >= 10**17 else _unit_of(sample, rules)
    if unit_ns is None:
        return None
    if array.dtype.kind == "f":  # a double holds today's time to a microsecond
        array, unit_ns = np.rint(np.nan_to_num(array) * (unit_ns // 1000)), 1000
    values = np.require(array, np.int64, ("C", "A"))
    return Times(values if absent is None else np.where(absent, MISSING, values), unit_ns, are_epochs=True)


def _unit_of(sample: NDArray[np.int64], rules: Rules) -> int | None:
    times_ns = rules.read(sample).values
    return next((unit for unit in (10**3, 10**6, 10**9) if (times_ns // unit == sample).all()), None)


def _as_text(column: Column) -> _native.Texts:
    head = _arrays.head(column, "time")
    if head.dtype.kind in "STU" or any(isinstance(value, str | bytes) for value in head):
        return _arrays.texts(column, "time")
    array, absent = _arrays.values_of(column, "time")
    if array.dtype.kind == "M":
        absent, days = np.isnat(array), array.astype("datetime64[D]")
        array = days if ((array == days) | absent).all() else array
    texts = _arrays.as_text(array)
    return _arrays.texts(texts if absent is None else np.where(absent, "", texts), "time")
