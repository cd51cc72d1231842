"""Random trades, and naive answers to check the views against."""

import bisect
import math
from collections import defaultdict

import numpy as np
import pytest

START_NS = 1_714_521_600 * 10**9
MINUTE_NS = 60 * 10**9
DAY_NS = 1440 * MINUTE_NS
ASSETS = ["A", "BTC-USDT", "ETH-USDT-PERP", "a name of over sixteen bytes", "円", "x" * 64]
USERS = ["", "u1", "thirteen char", "ユーザー", "=1+1", "y" * 128]


def polars():
    return pytest.importorskip("polars")


def pyarrow():
    return pytest.importorskip("pyarrow")


def trades(count=5000, seed=1, days=3):
    random = np.random.default_rng(seed)
    return {
        "time": START_NS + np.sort(random.integers(0, days * DAY_NS, count)),
        "asset": np.array(ASSETS, object)[random.integers(0, len(ASSETS), count)],
        "price": np.round(100 + random.normal(0, 0.1, count).cumsum(), 2),
        "amount": np.round(random.lognormal(0, 1.7, count), 4) + 0.0001,
        "user_id": np.array(USERS, object)[random.integers(0, len(USERS), count)],
    }


def rows(columns, *names):
    """As tuples of Python values, with times in ns and None for NaN."""
    lists = [columns[name].tolist() for name in names or columns]
    return [tuple(None if value != value else value for value in row) for row in zip(*lists, strict=True)]


def assert_same(found, expected):
    assert list(found) == list(expected)
    assert rows(found) == rows(expected)
    assert rows(found), "there is nothing to compare"


def candles(columns, length_ns):
    """As (start, asset, open, high, low, close, volume, trades)."""
    groups = defaultdict(list)
    for time, asset, price, amount in rows(columns, "time", "asset", "price", "amount"):
        groups[time - time % length_ns, asset].append((time, price, amount))
    answer = []
    for key, group in sorted(groups.items()):
        _, prices, amounts = zip(*sorted(group, key=lambda trade: trade[0]), strict=True)
        answer.append((*key, prices[0], max(prices), min(prices), prices[-1], math.fsum(amounts), len(group)))
    return answer


def thresholds(columns):
    """For each trade, the exact p99 of its asset so far. The trades must fit one window."""
    windows = defaultdict(list)
    for asset, amount in rows(columns, "asset", "amount"):
        window = windows[asset]
        bisect.insort(window, amount)
        yield window[len(window) * 99 // 100]
