"""ClickHouse and DuckDB. Neither is charged for starting up."""

import csv
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .processes import Failure, output_of


class ClickHouse:
    def __init__(self, requests: IO[str], replies: IO[str]) -> None:
        self._requests = requests
        self._replies = replies

    def run(self, sql: str) -> float:
        """Returns the seconds that the statements took."""
        return sum(self._ask(statement)[1] for statement in sql.split(";\n"))

    def rows(self, sql: str) -> list[list[str]]:
        return list(csv.reader(self._ask(sql)[0].splitlines()))

    def value(self, sql: str) -> str:
        return self.rows(sql)[0][0]

    def _ask(self, statement: str) -> tuple[str, float]:
        print(json.dumps(statement), file=self._requests, flush=True)
        line = self._replies.readline()
        reply = json.loads(line) if line else {"error": "its process ended"}
        if "error" in reply:
            raise Failure(f"ClickHouse: {reply['error'][:500]}")
        return reply["text"], reply["seconds"]


@contextmanager
def start_clickhouse(node_modules: Path, directory: Path) -> Iterator[ClickHouse]:
    """An empty database. It ends with the block, so that its merges cannot slow what is timed next."""
    with (
        tempfile.TemporaryDirectory(dir=directory, prefix="clickhouse-") as data,
        subprocess.Popen(
            ["node", Path(__file__).with_name("clickhouse_bridge.js"), data],
            cwd=directory,
            env=os.environ | {"NODE_PATH": str(node_modules), "TZ": "UTC"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as bridge,
    ):
        assert bridge.stdin
        assert bridge.stdout
        clickhouse = ClickHouse(bridge.stdin, bridge.stdout)
        clickhouse.run("CREATE DATABASE market;\nUSE market")
        yield clickhouse


class DuckDB:
    def __init__(self, program: Path, directory: Path) -> None:
        self._program = program
        self._directory = directory

    def run(self, sql: str) -> float:
        """Returns the seconds that the statements took, in a new database in memory."""
        statements = [statement for statement in sql.split(";") if statement.strip()]
        report = self._output("-cmd", ".timer on", *(word for each in statements for word in ("-c", each)))
        times = re.findall(r"^Run Time \(s\): real ([\d.]+)", report, flags=re.MULTILINE)
        if len(times) != len(statements):
            raise Failure(f"DuckDB did not time each statement: {report}")
        return sum(map(float, times))

    def rows(self, sql: str) -> list[list[str]]:
        return list(csv.reader(self._output("-csv", "-noheader", "-c", sql).splitlines()))

    def _output(self, *arguments: str) -> str:
        return output_of([self._program, "-init", os.devnull, "-bail", *arguments], self._directory)
