"""Stored candles: their bytes, and reading 100,000 of them."""

import os
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from ..answers import check_same
from ..databases import ClickHouse
from ..lab import Lab
from ..queries import Queries
from ..report import BYTES, SECONDS, Report, against_limit, against_peer
from ..tapeline import stored_bytes
from ..timing import least, listed, race

SQL = Queries("stored_candles")

# As in the benchmark read_candles_from_directory.
CANDLES = 3_000_000
ASSETS = 500
CANDLES_READ = 100_000
READ_SINCE = datetime(1970, 1, 1) + timedelta(days=18_100)

READ_ROUNDS = 10
TABLES = {
    "by asset": "by_asset",
    "by time": "by_time",
    "with Delta and ZSTD": "delta_zstd",
    "tuned for these candles": "tuned",
}


def candles(lab: Lab) -> Report:
    file = lab.data("4h_bars", CANDLES)
    data = lab.tapeline.store(file, "--interval 4h")
    with lab.clickhouse() as clickhouse:
        clickhouse.run(SQL("store", file=file))
        report = _size(lab, clickhouse, data)
        os.sync()
        for assets in (20, ASSETS):
            report.extend(_reading(lab, clickhouse, data, assets))
    return report


def _size(lab: Lab, clickhouse: ClickHouse, data: Path) -> Report:
    lab.tapeline.write("ours.csv", f"query candles --data {data.name}")
    ours = _digest_of_file(clickhouse, "ours.csv", "CSVWithNames")
    sizes = {}
    for name, table in TABLES.items():
        theirs = clickhouse.rows(SQL("digest", table=table))
        check_same(f"count and hash of the stored candles, {name}", ours, theirs)
        sizes[name] = float(clickhouse.value(SQL("bytes", table=table)))
    name, size = least(sizes)
    what, command = "3M stored 4h candles", "tapeline feed 4h_bars.csv"
    tables = stored_bytes(data, "candles-")
    goal = against_limit(what, BYTES, tables, limit=21e6, command=command)
    row = against_peer(what, BYTES, tables, (f"ClickHouse {name}", size), times=None, command=command)
    note = (
        f"Stored candles in ClickHouse: {listed(sizes, BYTES.show)}. All read back as tapeline's do. "
        f"Tapeline's figure is its candle tables; with the journal of the bars that they came from, and "
        f"snapshots, its directory is {BYTES.show(stored_bytes(data))}."
    )
    return Report([row._replace(goal=goal.goal, verdict=goal.verdict)], notes=[note])


def _reading(lab: Lab, clickhouse: ClickHouse, data: Path, asset_count: int) -> Report:
    since, until = READ_SINCE, READ_SINCE + timedelta(hours=4 * CANDLES_READ // asset_count)
    assets = [f"SYM{number:03}" for number in range(0, ASSETS, ASSETS // asset_count)]
    query = f"query candles --data {data.name} --since {since.isoformat()} --until {until.isoformat()}"
    wanted = "true"
    if asset_count < ASSETS:
        query += "".join(f" --asset {asset}" for asset in assets)
        wanted = f"asset IN {tuple(assets)}"

    writers = {"tapeline": partial(lab.tapeline.write, "ours.csv", query)}
    readers = {}
    for name, table in TABLES.items():
        read = SQL("read", table=table, since=since, until=until, assets=wanted)
        writers[name] = partial(clickhouse.run, f"{read} INTO OUTFILE '{table}.csv' TRUNCATE FORMAT CSV")
        readers[name] = partial(clickhouse.run, f"{read} FORMAT Null")
    as_csv = race(writers, READ_ROUNDS)
    ours_as_csv = as_csv.pop("tapeline")
    native = race(readers, READ_ROUNDS)
    run = lab.tapeline.suite(f"read_candles_from_directory/assets:{asset_count}")

    ours = _digest_of_file(clickhouse, "ours.csv", "CSVWithNames")
    check_same("candles read and asked for", [ours[0][:1]], [[str(CANDLES_READ)]])
    for name, table in TABLES.items():
        theirs = _digest_of_file(clickhouse, f"{table}.csv", "CSV")
        check_same(f"count and hash of the candles read, {name}", ours, theirs)

    report = Report()
    for form, seconds, times, command in (
        ("in process", run.figures["real_time"] / 1e3, native, run.command),
        ("as CSV", ours_as_csv, as_csv, "tapeline query candles --data DIR --since T --until T --format csv"),
    ):
        what = f"read 100,000 candles of {asset_count} assets, {form}"
        name, best = least(times)
        peer = (f"ClickHouse {name}", best)
        report.rows.append(against_peer(what, SECONDS, seconds, peer, times=2, command=command))
        report.notes.append(f"For ClickHouse to {what}: {listed(times)}.")
    return report


def _digest_of_file(clickhouse: ClickHouse, file: str, file_format: str) -> list[list[str]]:
    return clickhouse.rows(SQL("digest", table=SQL("in_file", file=file, format=file_format)))
