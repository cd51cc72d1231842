"""`tapeline run` on a CSV file, against the faster of ClickHouse and DuckDB."""

import csv
from collections.abc import Callable
from functools import partial

from ..answers import Cell, Disagreement, check_same
from ..databases import ClickHouse
from ..lab import Lab
from ..oracle import judge_alerts
from ..queries import Queries
from ..report import RATE, Report, Row, against_peer
from ..tapeline import epoch_ms
from ..timing import least, listed, race

CLICKHOUSE = Queries("files_clickhouse")
DUCKDB = Queries("files_duckdb")
OURS = "tapeline"
CANDLE_FIGURES = ("open", "high", "low", "close", "volume", "vwap", "trades")

# Writes its answer to the named file, and returns the seconds that it took.
Writer = Callable[[str], float]


def files(lab: Lab) -> Report:
    file = lab.month_of_trades()
    with lab.clickhouse() as clickhouse:
        clickhouse.run(CLICKHOUSE("declare", file=file))
        report = _candles(lab, clickhouse, file)
        report.extend(_alerts(lab, clickhouse, file))
    return report


def _candles(lab: Lab, clickhouse: ClickHouse, file: str) -> Report:
    duckdb = lab.duckdb()
    as_view = DUCKDB("declare", view_or_table="VIEW", file=file)
    arguments = f"run {file} --emit candles --interval 4h"
    peers: dict[str, Writer] = {
        "ClickHouse": lambda output: clickhouse.run(CLICKHOUSE("candles", output=output)),
        "DuckDB": lambda output: duckdb.run(as_view + DUCKDB("candles", output=output)),
    }
    times = _race(lab, arguments, peers)
    ours: list[list[Cell]] = [
        [epoch_ms(row["start"]), row["asset"], *(float(row[name]) for name in CANDLE_FIGURES)]
        for row in lab.tapeline.rows(_output(OURS))
    ]
    for peer in peers:
        check_same(f"candles of tapeline and {peer}", ours, _answer(lab, peer, text_columns=1))
    note = f"Candles from a file: {listed(times)}. All gave the same {len(ours):,} candles."
    return Report([_row(lab, "4h candles", times, 2.5, arguments)], notes=[note])


def _alerts(lab: Lab, clickhouse: ClickHouse, file: str) -> Report:
    duckdb = lab.duckdb()

    def in_clickhouse(output: str) -> float:
        clickhouse.run("DROP TABLE IF EXISTS loaded SYNC")
        return clickhouse.run(CLICKHOUSE("outliers", output=output))

    def in_duckdb(view_or_table: str, output: str) -> float:
        declare = DUCKDB("declare", view_or_table=view_or_table, file=file)
        return duckdb.run(declare + DUCKDB("outliers", output=output))

    peers: dict[str, Writer] = {
        "ClickHouse": in_clickhouse,
        "DuckDB reading twice": partial(in_duckdb, "VIEW"),
        "DuckDB loading once": partial(in_duckdb, "TABLE"),
    }
    times = _race(lab, f"run {file}", peers)
    first, *others = peers
    outliers = _answer(lab, first, text_columns=2)
    for peer in others:
        check_same(f"outliers of {first} and {peer}", outliers, _answer(lab, peer, text_columns=2))
    counts = judge_alerts(lab, file, _output(OURS))
    if counts.missed:
        raise Disagreement(f"tapeline missed {counts.missed:,} of DuckDB's {counts.true:,} alerts")
    note = (
        f"Alerts from a file: {listed(times)}. The peers do less than tapeline: one exact quantile for each "
        f"asset over the whole file, by which all found the same {len(outliers):,} trades. DuckDB's rolling "
        f"quantile, untimed, found {counts.true:,}; tapeline found each, and {counts.false} more within 0.1%."
    )
    return Report([_row(lab, "alerts", times, 5, f"run {file}")], notes=[note])


def _race(lab: Lab, arguments: str, peers: dict[str, Writer]) -> dict[str, float]:
    writers = {OURS: lambda output: lab.tapeline.write(output, arguments), **peers}
    return race({name: partial(write, _output(name)) for name, write in writers.items()}, lab.scale.rounds)


def _output(contender: str) -> str:
    return f"{contender.replace(' ', '_')}.csv"


def _answer(lab: Lab, peer: str, *, text_columns: int) -> list[list[Cell]]:
    """A peer's rows are a time, then text, then numbers."""
    with (lab.directory / _output(peer)).open(newline="") as file:
        return [
            [int(time), *cells[:text_columns], *map(float, cells[text_columns:])]
            for time, *cells in csv.reader(file)
        ]


def _row(lab: Lab, results: str, times: dict[str, float], goal: float, arguments: str) -> Row:
    rows = lab.scale.trades
    peer, seconds = least({name: seconds for name, seconds in times.items() if name != OURS})
    return against_peer(
        f"{results} from a CSV file of {rows // 10**6}M trades",
        RATE,
        rows / times[OURS],
        (peer, rows / seconds),
        times=goal,
        command=f"tapeline {arguments} --format csv",
    )
