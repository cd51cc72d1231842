"""Publishing and subscribing from Python."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import tapeline

from ..answers import Disagreement
from ..lab import Lab
from ..report import RATE, SECONDS, Report, Row, against_limit, against_peer
from ..timing import race, timed
from .frames import load

SINGLE_TRADES = 1_000_000


def clients(lab: Lab) -> Report:
    trades = load(lab, lab.data("busy_trades", lab.scale.trades))
    arrays = {name: trades[name].to_numpy() for name in trades.columns}
    tables = {
        "NumPy columns, with text as objects": arrays,
        "NumPy columns, with text of fixed width": arrays
        | {name: arrays[name].astype(str) for name in ("asset", "user_id")},
        "a Polars frame": trades,
    }
    rounds = min(lab.scale.rounds, 3)
    times = race({form: partial(_publish_columns, lab, table) for form, table in tables.items()}, rounds)
    harness = lab.tapeline.bench(f"throughput --ephemeral {lab.scale.harness}", again=True)
    cpp = ("C++", harness.figures["trades_per_second"])
    rows = [
        against_peer(
            f"Python: publishing {form}",
            RATE,
            len(trades) / seconds,
            cpp,
            times=0.5,
            command="publish_columns",
        )
        for form, seconds in times.items()
    ]
    return Report([*rows, *_one_by_one(lab, trades.head(SINGLE_TRADES))])


@contextmanager
def _ephemeral_engine(lab: Lab, options: str = "") -> Iterator[str]:
    """This process keeps off the shard's core, as the harness's producer does."""
    cores = os.sched_getaffinity(0)
    with lab.tapeline.engine(f"--ephemeral {options}") as engine:
        os.sched_setaffinity(0, cores - {max(cores)} or cores)
        try:
            yield engine.name
        finally:
            os.sched_setaffinity(0, cores)


def _time_until_applied(lab: Lab, count: int, publish: Callable[[tapeline.Producer], None]) -> float:
    with _ephemeral_engine(lab) as engine, tapeline.Producer(engine=engine) as feed:
        seconds = timed(lambda: (publish(feed), feed.flush()))
        if feed.flush().applied != count:
            raise Disagreement(f"of {count:,} trades, the engine says: {feed.flush()}")
    return seconds


def _publish_columns(lab: Lab, table: Any) -> float:
    return _time_until_applied(lab, len(table["time"]), lambda feed: feed.publish_columns(table))


def _one_by_one(lab: Lab, trades: Any) -> list[Row]:
    rows = trades.cast({"time": int}).rows()

    def publish(feed: tapeline.Producer) -> None:
        for time_ns, asset, price, amount, user_id in rows:
            feed.publish(time_ns, asset, price=price, amount=amount, user_id=user_id)

    publishing = min(_time_until_applied(lab, len(rows), publish) for _ in range(lab.scale.rounds)) / len(
        rows
    )

    burst = 20_000  # which the ring holds
    with _ephemeral_engine(lab, "--quantile 0.01") as engine:
        with tapeline.Producer(engine=engine) as feed:
            feed.publish_columns(trades.head(burst))

        def receive() -> float:
            with tapeline.Subscriber(engine=engine, cursor="start") as alerts:
                return timed(lambda: sum(alert.amount for alert in islice(alerts, burst // 2))) / (burst // 2)

        receiving = min(receive() for _ in range(lab.scale.rounds))
    return [
        against_limit("Python: publishing one trade", SECONDS, publishing, limit=1e-6, command="publish"),
        Row("Python: taking a waiting alert", SECONDS.show(receiving), command="for alert in alerts"),
    ]
