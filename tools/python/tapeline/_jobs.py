"""`run` and `query`, as on the command line."""

import operator
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Literal

import numpy as np

from . import _native
from ._errors import BadRows, InputWarning, UsageError, arguments_for_flags, place_among, without_flags
from ._output import to_columns
from ._results import Columns
from ._table import Reading, Table, length_of_bars_ns, records_of
from ._times import bound_ns, falls

Path = str | os.PathLike[str]
Time = str | float | date | np.datetime64


def run(
    source: Table | Path | Sequence[Path] = None,
    /,
    emit: Literal["alerts", "candles", "averages"] = "alerts",
    *,
    data: Path | None = None,
    config: Path | None = None,
    quantile: float | str | None = None,
    days: int | None = None,
    min_days: int | None = None,
    min_trades: int | None = None,
    interval: str | Sequence[str] | None = None,
    tz: str | None = None,
    offset: str | None = None,
    last: int | None = None,
    weighted: bool | None = None,
    columns: Mapping[str, str] | Sequence[str] | None = None,
    asset: str | None = None,
    bar_length: str | None = None,
    input_tz: str | None = None,
    time_format: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    signed_amounts: bool = False,
    nan_is_absent: bool = False,
    rejects: Path | None = None,
    on_bad_rows: Literal["raise", "warn"] = "raise",
) -> Columns:
    """Applies the engine's views to a data frame, a dict of columns, files, or the directory `data`.

    The result is a dict of NumPy arrays, ready for `pandas.DataFrame`. If rows are rejected, BadRows is
    raised at the end, and holds the result. The keywords are the flags of `tapeline run`:

    alerts    at or above `quantile` (0.99) of `days` (30), once there are `min_days` and `min_trades` (1)
    candles   of `interval` (1m and 4h), with days that start at `offset` (0) in `tz` (UTC)
    averages  of the `last` values (10), `weighted` by amount or not
    config    a TOML file of named views, in place of those three
    input     `columns` names them, as {"time": "T"}; `asset` stands in for that column; `bar_length` is such
              as "1m"; `input_tz` (UTC) is the zone of times that have none; `time_format` is strptime's;
              `signed_amounts` takes the size of negative ones; `nan_is_absent` reads NaN as no value;
              for files, `decimal` settles 1,234, and `rejects` keeps the bad rows
    """
    kind = place_among(("alerts", "candles", "averages"), emit, "emit")
    place_among(("raise", "warn"), on_bad_rows, "on_bad_rows")
    if (source is None) == (data is None):
        raise UsageError(
            "give a data frame, a dict of columns or files; or else `data`, an engine's directory"
        )
    settings = _given(
        quantile=quantile,
        days=days,
        min_days=min_days,
        min_trades=min_trades,
        intervals=interval,
        tz=tz,
        offset=offset,
        last=last,
        weighted=weighted,
    )
    views = _native.Views(_path(config), settings)
    reading = Reading(columns, asset, bar_length, input_tz, time_format, signed_amounts, nan_is_absent)  # type: ignore[arg-type]
    for_files = _given(decimal=decimal, rejects=rejects and os.fspath(rejects))

    with arguments_for_flags():
        if data is not None:
            _refuse_any([*for_files, *(name for name, value in reading._asdict().items() if value)], "`data`")
            outcome = _native.run_history(kind, views, _path(data))
        elif paths := _paths_in(source):
            _refuse_any(["nan_is_absent"] * nan_is_absent, "files")
            outcome = _native.run_files(kind, views, paths, _file_options(reading) | for_files)
        else:
            _refuse_any(for_files, "columns in memory")
            outcome = _run_table(kind, views, source, reading)

    gathered, notes, rejected = outcome
    results = to_columns(gathered)
    if rejected and on_bad_rows == "raise":
        error = BadRows(_joined([*notes, "on_bad_rows='warn' goes on without them"]))
        error.results, error.rejected = results, rejected
        raise error
    _warn(notes)
    return results


def query(
    what: Literal["trades", "alerts", "candles", "thresholds", "averages"],
    /,
    *,
    engine: str | None = None,
    data: Path | None = None,
    asset: str | Iterable[str] | None = None,
    since: Time | None = None,
    until: Time | None = None,
    interval: str | None = None,
    quantile: float | str | None = None,
    limit: int | None = None,
) -> Columns:
    """Reads what is stored, from a running engine or from its directory `data`, as `tapeline query` does.

    The result is a dict of NumPy arrays, ready for `pandas.DataFrame`.
    """
    kind = place_among(("trades", "alerts", "candles", "thresholds", "averages"), what, "what")
    if engine is not None and data is not None:
        raise UsageError("give `engine` or `data`, not both")
    if limit is not None and operator.index(limit) < 0:
        raise UsageError("`limit` is 0 or more")
    assets = [] if asset is None else [asset] if isinstance(asset, str) else list(asset)
    if asset is not None and not assets:
        limit = 0  # for the engine, naming none is naming all
    with arguments_for_flags():
        gathered, notes, _ = _native.query(
            kind,
            "default" if engine is None else engine,
            _path(data),
            assets,
            -(2**63) if since is None else bound_ns(since, "since"),
            2**63 - 1 if until is None else bound_ns(until, "until"),
            interval or "",
            "" if quantile is None else _text(quantile),
            2**64 - 1 if limit is None else min(limit, 2**64 - 1),
        )
    _warn(notes)
    return to_columns(gathered)


def _run_table(kind: int, views: _native.Views, table: Table, reading: Reading) -> "_native.Outcome":
    records = records_of(table, reading, views)
    times = records.times
    gathered, notes, rejected = _native.run_columns(
        kind, views, records.columns, falls(times.values), times.are_epochs
    )
    return (
        gathered,
        ["the rows name their assets, so `asset` is not used"] * records.ignores_asset + notes,
        rejected,
    )


def _file_options(reading: Reading) -> dict[str, object]:
    columns = reading.columns
    named = (
        [f"{field}={name}" for field, name in columns.items()] if isinstance(columns, Mapping) else columns
    )
    options: dict[str, object] = {"signed_amounts": bool(reading.signed_amounts)}
    options |= _given(
        columns=named, asset=reading.asset, input_tz=reading.input_tz, time_format=reading.time_format
    )
    if reading.bar_length:
        options["bar_length_ns"] = length_of_bars_ns(reading)
    return options


def _paths_in(source: object) -> list[bytes]:
    """Empty if it is a table."""
    if isinstance(source, str | bytes | os.PathLike):
        return [_path(source)]
    is_listed = isinstance(source, list | tuple | Iterator) and not hasattr(source, "read")  # as from glob()
    paths = list(source) if is_listed else []  # type: ignore[call-overload]
    if is_listed and not paths:
        raise UsageError("the list of files is empty")
    for path in paths:
        if not isinstance(path, str | bytes | os.PathLike):
            raise TypeError(
                f"a list must hold paths, not {type(path).__name__}; for rows, give one data frame"
            )
    return list(map(_path, paths))


def _path(path: "Path | bytes | None") -> bytes:
    if path is None:
        return b""
    encoded = os.fsencode(path)
    if not encoded or b"\0" in encoded:
        raise UsageError(f"{path!r} is not a path")
    return encoded


def _given(**settings: object) -> dict[str, str]:
    return {name: _text(value) for name, value in settings.items() if value is not None}


def _text(value: object) -> str:
    """As one would type it after a flag."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        return np.format_float_positional(value, precision=15, trim="-")  # 99.9 / 100 is 0.999
    return ",".join(value) if isinstance(value, list | tuple) else str(value)


def _refuse_any(arguments: Iterable[str], source: str) -> None:
    for argument in arguments:
        raise UsageError(f"`{argument}` does not apply to {source}")


def _joined(notes: list[str]) -> str:
    return "\n".join(map(without_flags, notes))


def _warn(notes: list[str]) -> None:
    if notes:
        warnings.warn(_joined(notes), InputWarning, stacklevel=3)
