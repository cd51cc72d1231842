"""Tapeline's side, through its commands and its benchmark suites."""

import csv
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from .processes import Command, Failure, output_of, running, time_into


class Measured(NamedTuple):
    figures: dict[str, Any]
    command: str


class Engine(NamedTuple):
    name: str
    process_id: int

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self.process_id}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")


class Tapeline:
    def __init__(self, programs: Path, directory: Path) -> None:
        self._program = programs / "tapeline"
        self._suites = programs / "tapeline_benchmarks"
        self._directory = directory
        self._benches: dict[str, Measured] = {}

    def write(self, output: str, arguments: str) -> float:
        """Puts a command's results in a CSV file, and returns the seconds that the whole process took."""
        return time_into(self._directory / output, [self._program, *arguments.split(), "--format", "csv"])

    def rows(self, output: str) -> Iterator[dict[str, str]]:
        with (self._directory / output).open(newline="") as file:
            yield from csv.DictReader(file)

    def bench(self, arguments: str, *, again: bool = False) -> Measured:
        """One run of the harness serves every row that asks for the same one."""
        arguments = " ".join(arguments.split())
        if again or arguments not in self._benches:
            lines = output_of([self._program, "bench", *arguments.split(), "--format", "jsonl"]).splitlines()
            self._benches[arguments] = Measured(json.loads(lines[-1]), f"tapeline bench {arguments}")
        return self._benches[arguments]

    def suite(self, name: str) -> Measured:
        """Runs the one benchmark whose name starts so."""
        output = output_of([self._suites, "--benchmark_format=json", f"--benchmark_filter=^{name}(/|$)"])
        results = json.loads(output)["benchmarks"] if output else []
        if len(results) != 1 or results[0].get("error_occurred"):
            raise Failure(f"the benchmark {name} gave {results}")
        return Measured(results[0], f"tapeline_benchmarks --benchmark_filter={name}")

    @contextmanager
    def engine(self, arguments: str) -> Iterator[Engine]:
        name = f"peers-{os.getpid()}"
        serve: Command = [self._program, "serve", "--name", name, *arguments.split()]
        with running(serve, self._directory, ready=" ready") as process_id:
            yield Engine(name, process_id)

    def feed(self, engine: Engine, file: str) -> None:
        output_of([self._program, "feed", "--name", engine.name, "--timeout", "30s", file], self._directory)

    def time(self, engine: Engine, *arguments: str) -> float:
        """Runs a client command, and returns the seconds that the whole process took."""
        return time_into(self._directory / "timed.out", [self._program, *arguments, "--name", engine.name])

    def store(self, file: str, arguments: str = "") -> Path:
        """Feeds the file to a new engine, stops that, and returns its data directory."""
        data = self._directory / f"{Path(file).stem}.data"
        with self.engine(f"--data {data.name} {arguments}") as engine:
            self.feed(engine, file)
        return data


def stored_bytes(data: Path, kind: str = "") -> int:
    return sum(file.stat().st_size for file in data.rglob(f"{kind}*") if file.is_file())


def epoch_ms(iso_time: str) -> int:
    return round(datetime.fromisoformat(iso_time).timestamp() * 1000)
