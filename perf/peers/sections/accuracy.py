"""Missed and false alerts, state and cost: of tapeline, and of ClickHouse's quantile functions."""

import resource
from functools import partial

from ..answers import check_same
from ..lab import NO_REAL_TRADES, Lab
from ..oracle import judge_alerts, oracle
from ..queries import Queries
from ..report import BYTES, SECONDS, AccuracyRow, Report, Row, rounded, verdict
from ..wrong_alerts import Tally, Truth, tally

SQL = Queries("accuracy")
MOST_FALSE_PER_10_000 = 10
COST_ROUNDS = 2

PARAMETERS_BY_FUNCTION = {
    "quantile": "0.99",
    "quantileTDigest": "0.99",
    "quantileGK": "10000, 0.99",
    "quantileDD": "0.001, 0.99",
    "quantileExact": "0.99",
}

METHOD = (
    "Accuracy: each of tapeline's alerts is judged by the exact threshold of its own moment. A sketch is too "
    "slow to read at every trade, so it gives one threshold for each asset's last window, and is judged by "
    "the exact threshold of the very same trades: it is not charged for being stale, nor for alerting one "
    "rank lower. A tie is a trade of exactly the threshold's amount. State is as serialised. ClickHouse's "
    "cost is that of adding trades in memory to its states, on one core; tapeline's includes judging them."
)


def accuracy(lab: Lab) -> Report:
    in_process = 1 / lab.tapeline.suite("trades/outliers/assets:200").figures["items_per_second"]
    report = _compare(lab, "standard load", lab.month_of_trades(), in_process)
    if real := lab.real_trades():
        report.extend(_compare(lab, "real trades", real, None))
    else:
        report.rows.append(Row("wrong alerts per 10,000, real trades", verdict=NO_REAL_TRADES))
    report.notes.append(METHOD)
    return report


def _compare(lab: Lab, data: str, file: str, seconds_in_process: float | None) -> Report:
    run_seconds = _processor_seconds_of_run(lab, file, "alerts.csv")
    ours = judge_alerts(lab, file, "alerts.csv")
    trade_count, theirs = _measure_functions(lab, data, file)
    if seconds_in_process is None:
        cost = f"{SECONDS.show(run_seconds / trade_count)}, with starting and parsing"
    else:
        cost = SECONDS.show(seconds_in_process)
    state_bytes, resident_bytes = _our_state(lab, file)

    missed, false, crowded = (ours.per_10_000(count) for count in (ours.missed, ours.false, ours.crowded))
    row = Row(
        f"wrong alerts per 10,000, {data}",
        f"{rounded(missed)} missed, {rounded(false)} false, {rounded(crowded)} left out as crowded",
        "see the next table",
        goal=f"0 missed, under {MOST_FALSE_PER_10_000} false",
        verdict=verdict(missed == 0 and false < MOST_FALSE_PER_10_000),
        command=f"tapeline run {file}",
    )
    note = (
        f"Accuracy, {data}: of {ours.true:,} true alerts, tapeline missed {ours.missed:,}, left out "
        f"{ours.crowded:,} in crowded buckets, and added {ours.false:,}. With only that view, the engine's "
        f"resident memory grew by {BYTES.show(resident_bytes)}, buffers included."
    )
    return Report([row], [_row(data, "tapeline", ours, state_bytes, cost), *theirs], [note])


def _measure_functions(lab: Lab, data: str, file: str) -> tuple[int, list[AccuracyRow]]:
    rows = []
    with lab.clickhouse() as clickhouse:
        clickhouse.run(SQL("load", file=file))
        check_same(
            "exact thresholds of DuckDB and ClickHouse",
            oracle(lab, file).last_thresholds,
            ((asset, float(threshold)) for asset, threshold in clickhouse.rows(SQL("exact_thresholds"))),
        )
        trade_count, in_last_windows = map(int, clickhouse.rows(SQL("counts"))[0])
        for function, parameters in PARAMETERS_BY_FUNCTION.items():
            query = partial(SQL, function=function, parameters=parameters)
            seconds = min(clickhouse.run(query("keep_states")) for _ in range(COST_ROUNDS))
            state_bytes = int(clickhouse.value(query("state_bytes")))
            counts = tally(
                (Truth(float(amount), float(threshold)), alerted == "1")
                for amount, threshold, alerted in clickhouse.rows(query("verdicts"))
            )
            cost = SECONDS.show(seconds / in_last_windows)
            rows.append(_row(data, f"`{function}({parameters})`", counts, state_bytes, cost))
    return trade_count, rows


def _processor_seconds_of_run(lab: Lab, file: str, output: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    lab.tapeline.write(output, f"run {file}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _our_state(lab: Lab, file: str) -> tuple[int, int]:
    """Of an engine with only the outlier view: its last snapshot, and the growth of its memory."""
    (lab.directory / "outliers.toml").write_text("[outliers.large]\n")
    data = lab.directory / f"{file}.outliers"
    with lab.tapeline.engine(f"--config outliers.toml --data {data.name}") as engine:
        before = engine.resident_bytes()
        lab.tapeline.feed(engine, file)
        growth = engine.resident_bytes() - before
    return max(data.glob("shard-0/snapshot-*")).stat().st_size, growth


def _row(data: str, method: str, counts: Tally, state_bytes: int, cost: str) -> AccuracyRow:
    missed, ties, crowded, false = (
        rounded(counts.per_10_000(count))
        for count in (counts.missed, counts.missed_ties, counts.crowded, counts.false)
    )
    state = BYTES.show(state_bytes)
    return AccuracyRow(data, method, f"{counts.true:,}", missed, ties, crowded, false, state, cost)
