"""What the views produce. Times are in ns since 1970-01-01T00:00:00Z."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]


class Alert(NamedTuple):
    """A trade at or above its asset's rolling quantile."""

    shard: int
    seq: int
    view: str
    time: int
    asset: str
    user_id: str | None
    trade_id: int | None
    price: float | None
    amount: float
    threshold: float
    samples: int
    days: int
    feed: str | None
    published_at: int
    detected_at: int


class Candle(NamedTuple):
    shard: int
    seq: int | None
    view: str
    start: int
    asset: str
    interval: str
    open: float
    high: float
    low: float
    close: float
    volume: float
    vwap: float | None
    trades: int | None
    revision: int
    closed: bool


class Average(NamedTuple):
    time: int
    asset: str
    view: str
    value: float | None
    count: int  # type: ignore[assignment]  # it hides tuple.count()
    version: int


class Counts(NamedTuple):
    """What became of all of a producer's records."""

    applied: int
    duplicate: int
    rejected: int
    rejected_by_reason: Mapping[str, int]
