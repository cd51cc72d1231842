"""`tapeline.run` over a data frame in memory, against pandas and Polars."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import tapeline

from ..answers import SUM_TOLERANCE, Disagreement
from ..lab import NO_REAL_TRADES, Lab
from ..report import SECONDS, Report, Row, against_peer
from ..timing import least, listed, race, timed

OURS = "tapeline"
FIGURES = {
    "open": pl.col("price").first(),
    "high": pl.col("price").max(),
    "low": pl.col("price").min(),
    "close": pl.col("price").last(),
    "volume": pl.col("amount").sum(),
    "vwap": (pl.col("price") * pl.col("amount")).sum() / pl.col("amount").sum(),
    "trades": pl.len(),
}


def load(lab: Lab, file: str) -> Any:
    time = pl.col("time").cast(pl.Datetime("ms")).cast(pl.Datetime("ns"))
    numbers = {"price": pl.Float64, "amount": pl.Float64}
    return pl.read_csv(lab.directory / file, schema_overrides=numbers).with_columns(time).rechunk()


def backtests(lab: Lab) -> Report:
    lab.versions |= {"pandas": pd.__version__, "Polars": pl.__version__}
    month = load(lab, lab.month_of_trades())
    busy = load(lab, lab.data("busy_trades", lab.scale.trades))
    size = f"{len(month) // 10**6}M trades"
    report = _alerts(lab, f"{size} over 30 days", month, goal=10)
    report.extend(_alerts(lab, "1,000 trades", month.head(1000), goal=None))
    report.extend(_candles(lab, f"{size} over 30 days", month, "4h", goal=2))
    report.extend(_candles(lab, f"{size} at 15M a day", busy, "1m", goal=2))
    report.extend(_candles(lab, f"{size} over 30 days", month, "1m", goal=2))
    report.extend(_candles(lab, "1,000 trades", month.head(1000), "1m", goal=None))
    if real := lab.real_trades():
        trades = load(lab, real)
        report.extend(_candles(lab, f"{len(trades):,} real trades", trades, "1m", goal=None))
    else:
        report.rows.append(Row("Python: candles from real trades", verdict=NO_REAL_TRADES))
    return report


def _alerts(lab: Lab, data: str, trades: Any, *, goal: float | None) -> Report:
    frame = trades.to_pandas()

    def in_pandas() -> Any:
        windows = frame.groupby("asset", sort=False).rolling("30D", on="time")["amount"]
        # That gives them asset by asset. For a p99, "higher" is the value at floor(0.99 n).
        thresholds = windows.quantile(0.99, interpolation="higher").to_numpy()
        rows = np.argsort(frame["asset"].factorize()[0], kind="stable")
        return frame.iloc[rows[frame["amount"].to_numpy()[rows] >= thresholds]]

    def ours() -> Any:
        return pd.DataFrame(tapeline.run(frame))

    key = ["time", "asset", "amount"]
    theirs, found = (set(run()[key].itertuples(index=False)) for run in (in_pandas, ours))
    if missed := theirs - found:
        raise Disagreement(f"tapeline missed {len(missed):,} of pandas's {len(theirs):,} alerts")
    times = race({OURS: partial(timed, ours), "pandas": partial(timed, in_pandas)}, min(lab.scale.rounds, 2))
    more = len(found - theirs)
    note = f"Python, alerts from {data}: tapeline found all {len(theirs):,} of pandas's, and {more} more."
    return Report([_row(f"alerts from {data}", times, goal)], notes=[note])


def _candles(lab: Lab, data: str, trades: Any, interval: str, *, goal: float | None) -> Report:
    numbered = trades.with_columns(pl.col("asset").cast(pl.Enum(trades["asset"].unique().sort())))
    start = pl.col("time").dt.truncate(interval).alias("start")

    def in_polars(frame: Any, engine: str) -> Any:
        return (
            frame.lazy().group_by(start, "asset").agg(**FIGURES).sort("start", "asset").collect(engine=engine)
        )

    ours = partial(tapeline.run, trades, "candles", interval=interval)
    found, theirs = ours(), in_polars(trades, "streaming")
    is_same = all(np.array_equal(found[name], theirs[name]) for name in ("start", "asset")) and all(
        np.allclose(found[name], theirs[name], rtol=SUM_TOLERANCE, atol=0, equal_nan=True) for name in FIGURES
    )
    if not is_same:
        raise Disagreement(f"the {interval} candles of tapeline and Polars differ")
    contenders: dict[str, Callable[[], object]] = {
        OURS: ours,
        "Polars": partial(in_polars, trades, "auto"),
        "Polars streaming": partial(in_polars, trades, "streaming"),
        "Polars streaming, with assets as an Enum": partial(in_polars, numbered, "streaming"),
    }
    times = race({name: partial(timed, run) for name, run in contenders.items()}, lab.scale.rounds)
    note = f"Python, {len(theirs):,} candles of {interval} from {data}: {listed(times)}."
    return Report([_row(f"{interval} candles from {data}", times, goal)], notes=[note])


def _row(what: str, times: dict[str, float], goal: float | None) -> Row:
    peer = least({name: seconds for name, seconds in times.items() if name != OURS})
    return against_peer(f"Python: {what}", SECONDS, times[OURS], peer, times=goal, command="tapeline.run")
