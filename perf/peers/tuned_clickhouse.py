"""How long tuned ClickHouse takes from the start of an insert until its alerts are in their table."""

import statistics
from functools import cache
from typing import NamedTuple

from .answers import Disagreement, check_same
from .databases import ClickHouse
from .lab import Lab
from .queries import Queries
from .tapeline import epoch_ms
from .timing import least, listed

SQL = Queries("tuned_clickhouse")
LARGEST_BATCH = 1_000_000
INSERTS_BY_BATCH_SIZE = {1: 100, 100: 100, 10_000: 40, LARGEST_BATCH: 15}
LARGEST_BATCH_AS_TEXT = 100
SETTINGS = {
    "one thread": "max_threads = 1, max_insert_threads = 1, parallel_view_processing = 0",
    "views in parallel": "max_insert_threads = 1, parallel_view_processing = 1",
    "views and halves in parallel": (
        "max_insert_threads = 2, parallel_view_processing = 1, min_insert_block_size_rows = 500000"
    ),
}
# ClickHouse's thresholds are sampled and stale, so its alerts cannot all be tapeline's.
LEAST_AGREEMENT = 0.85


class Inserts(NamedTuple):
    median_seconds: dict[int, float]  # by batch size, in the fastest way
    notes: list[str]


@cache
def time_inserts(lab: Lab) -> Inserts:
    file = lab.data("busy_trades", lab.scale.trades)
    inserts = Inserts({}, [])
    with lab.clickhouse() as clickhouse:
        history = lab.scale.trades - LARGEST_BATCH
        clickhouse.run(SQL("create", file=file, history=history, recent=LARGEST_BATCH))
        for size, count in INSERTS_BY_BATCH_SIZE.items():
            medians = _time_batch(clickhouse, size, count)
            inserts.median_seconds[size] = least(medians)[1]
            inserts.notes.append(f"Tuned ClickHouse, batches of {size:,}: {listed(medians)}.")
        inserts.notes.append(_compare_last_batch(lab, clickhouse, file))
    return inserts


def _time_batch(clickhouse: ClickHouse, size: int, count: int) -> dict[str, float]:
    clickhouse.run(SQL("prepare_batch", size=size))
    ways = {name: SQL("insert_from_memory", settings=settings) for name, settings in SETTINGS.items()}
    if size <= LARGEST_BATCH_AS_TEXT:
        values = clickhouse.value(SQL("batch_as_values"))
        for name, settings in SETTINGS.items():
            ways[f"VALUES with {name}"] = SQL("insert_values", settings=settings, values=values)
    medians = {
        name: statistics.median(clickhouse.run(insert) for _ in range(count)) for name, insert in ways.items()
    }
    check_same(
        f"alerts due and raised in ClickHouse's batches of {size:,}",
        clickhouse.rows(SQL("alerts_due", inserts=count * len(ways))),
        clickhouse.rows(SQL("alerts_raised")),
    )
    return medians


def _compare_last_batch(lab: Lab, clickhouse: ClickHouse, file: str) -> str:
    start_ms = int(clickhouse.value(SQL("batch_start")))
    theirs = {int(time_ms) for time_ms, *_ in clickhouse.rows(SQL("alerts_raised"))}
    lab.tapeline.write("alerts.csv", f"run {file}")
    times_ms = (epoch_ms(alert["time"]) for alert in lab.tapeline.rows("alerts.csv"))
    ours = {time_ms for time_ms in times_ms if time_ms >= start_ms}
    shared = len(ours & theirs)
    finding = (
        f"In the largest batch, tapeline found {len(ours):,} alerts and tuned ClickHouse {len(theirs):,}, "
        f"with {shared:,} in common"
    )
    if shared < LEAST_AGREEMENT * max(len(ours), len(theirs)):
        raise Disagreement(finding)
    return f"{finding}. ClickHouse's thresholds are sampled, and stand still during the inserts."
