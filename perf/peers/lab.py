"""What the sections share: the programs, the data, and a directory to work in."""

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import install
from .databases import ClickHouse, DuckDB, start_clickhouse
from .processes import Failure, time_into
from .tapeline import Tapeline

NO_REAL_TRADES = "skipped: give --real-trades, or set TAPELINE_MARKET_DATA"


@dataclass(frozen=True)
class Scale:
    trades: int = 10_000_000
    minute_bars: int = 6_000_000
    rounds: int = 5
    harness: str = ""  # options for the harness
    long_history: str = "--history 450e6"


QUICK = Scale(2_000_000, 600_000, 1, "--seconds 1 --history 1e6", "--seconds 1 --history 2e6")


class Lab:
    def __init__(
        self, programs: Path, cache: Path, directory: Path, scale: Scale, real_trades: Path | None
    ) -> None:
        self.programs = programs
        self.directory = directory
        self.scale = scale
        self.tapeline = Tapeline(programs, directory)
        self.versions: dict[str, str] = {}  # of the peers that were used
        self._cache = cache
        self._real_trades = real_trades

    @contextmanager
    def clickhouse(self) -> Iterator[ClickHouse]:
        with start_clickhouse(install.chdb(self._cache), self.directory) as clickhouse:
            version = clickhouse.value("SELECT version()")
            self.versions["ClickHouse"] = f"{version} (chdb {install.CHDB_VERSION})"
            yield clickhouse

    def duckdb(self) -> DuckDB:
        duckdb = DuckDB(install.duckdb(self._cache), self.directory)
        self.versions["DuckDB"] = duckdb.rows("SELECT version()")[0][0].removeprefix("v")
        return duckdb

    def data(self, kind: str, rows: int) -> str:
        """The name of a CSV file from write_data.cpp."""
        path = self.directory / f"{kind}.csv"
        if not path.exists():
            time_into(path.with_suffix(".draft"), [self.programs / "tapeline_peer_data", kind, str(rows)])
            path.with_suffix(".draft").rename(path)
            os.sync()  # or it would be written back while something is timed
        return path.name

    def month_of_trades(self) -> str:
        return self.data("month_of_trades", self.scale.trades)

    def real_trades(self) -> str | None:
        """The name of a plain copy of the real trades, with the column names of the other files."""
        if self._real_trades is None:
            return None
        path = self.directory / "real_trades.csv"
        if not path.exists():
            compressed = self._real_trades.suffix == ".gz"
            with gzip.open(self._real_trades) if compressed else self._real_trades.open("rb") as source:
                if source.readline().count(b",") != 3:
                    raise Failure(f"{self._real_trades} must have four columns: time, asset, price, amount")
                path.write_bytes(b"time,asset,price,amount\n" + source.read())
        return path.name
