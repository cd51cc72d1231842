"""Runs the examples against a real engine."""

import subprocess
import time
import unittest
import uuid
from pathlib import Path

from tests.packaging.builds import BUILD, run, scratch_directory

PATIENCE_SECONDS = 20
START_NS = 1_700_000_000_000_000_000
# In so short a window the p99 is the largest trade so far, so the 1st, 3rd and 5th alert.
AMOUNTS = [10, 1, 20, 2, 40]


def exchange_lines(count: int) -> str:
    numbered = enumerate(AMOUNTS[:count], 1)
    return "".join(f"{n} {START_NS + n} BTC-USDT 100 {amount} user{n}\n" for n, amount in numbered)


class Background:
    """A process whose standard output and error go to a file."""

    def __init__(self, command: list[str | Path], log: Path) -> None:
        self.log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output, cwd=log.parent)

    def wait_for(self, text: str) -> str:
        """Returns all of the output so far."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in (output := self.log.read_text()):
            if time.monotonic() > deadline:
                raise AssertionError(f"{self.process.args!r} never wrote {text!r}, only:\n{output}")
            time.sleep(0.01)
        return output

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class LiveTest(unittest.TestCase):
    """Each test has a directory and an engine's name of its own."""

    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(scratch_directory()))
        self.name = f"test-{uuid.uuid4().hex}"
        self.addCleanup(self.remove_shared_memory)

    def remove_shared_memory(self) -> None:
        for path in Path("/dev/shm").glob(f"tapeline.{self.name}*"):
            path.unlink()

    def start(self, *command: str | Path) -> Background:
        started = Background(list(command), self.scratch / f"{uuid.uuid4().hex}.log")
        self.addCleanup(started.kill)
        return started

    def serve(self, *options: str | Path) -> Background:
        program, data = BUILD / "bin/tapeline", self.scratch / "data"
        engine = self.start(program, "serve", "--name", self.name, "--data", data, "--idle=sleep", *options)
        engine.wait_for("is ready")
        return engine

    def feed(self, feed_handler: Path, count: int) -> str:
        return run(feed_handler, self.name, stdin=exchange_lines(count))

    def check_examples(self, feed_handler: Path, *risk_processes: Path) -> None:
        """Each risk process reports exactly the large trades that the handler publishes."""
        self.serve()
        risks = [self.start(program, self.name) for program in risk_processes]
        self.assertEqual(self.feed(feed_handler, 5), "resumed at 0, applied 5\n")
        for risk in risks:
            output = risk.wait_for("user5")
            self.assertEqual([n for n in range(1, 6) if f"user{n}" in output], [1, 3, 5], output)
