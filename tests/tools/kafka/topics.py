"""Topics as kcat sees them, trades to put there, and hosts that read them."""

import json
import os
import random
import signal
import subprocess
import uuid
from pathlib import Path

from forwarding import PATIENCE_S, PROGRAM, Site, eventually

from perf.peers.mock_kafka import PARTITION_BYTES

START_MS = 1_700_000_000_000
DAY_MS = 86_400_000


class Topic:
    """The broker makes it when it is first named."""

    def __init__(self, brokers, name=None):
        self.brokers = brokers
        self.name = name or f"trades-{uuid.uuid4().hex[:8]}"
        eventually(lambda: self.partition_count() != 0)
        assert self.partition_count() >= 4, "set the broker's num.partitions to 4 or more"

    def kcat(self, *arguments, text=b""):
        command = ["kcat", "-q", "-b", self.brokers, "-t", self.name, *map(str, arguments)]
        return subprocess.check_output(command, input=text, timeout=PATIENCE_S)

    def partition_count(self):
        return len(json.loads(self.kcat("-L", "-J"))["topics"][0]["partitions"])

    def write(self, messages, partition=-1, *options):
        """Takes pairs of a key and a value, each of which is bytes, text or what becomes JSON."""
        text = b"".join(encoded(key) + b"\x1f" + encoded(value) + b"\x1e" for key, value in messages)
        choice = ["-p", partition, "-X", "partitioner=murmur2_random"]
        self.kcat("-P", "-K", "\x1f", "-D", "\x1e", *choice, *options, text=text)

    def write_trades(self, trades, partition=-1):
        self.write(((trade["asset"], trade) for trade in trades), partition)

    def expire(self, partition):
        """Pushes all that is in a mock's partition out of it, with messages that hold no trade."""
        size = 500_000
        self.write([("", " " * size)] * (PARTITION_BYTES // size + 3), partition)

    def read(self):
        lines = self.kcat("-C", "-e", "-J", "-X", "fetch.wait.max.ms=5").splitlines()
        return [json.loads(line) for line in lines]

    def offsets(self, partition):
        return [message["offset"] for message in self.read() if message["partition"] == partition]


def encoded(value):
    if isinstance(value, bytes):
        return value
    return (value if isinstance(value, str) else json.dumps(value)).encode()


def make_trades(count, *, seed=1, assets=24, spacing_ms=1000):
    """Each one's user id is its own."""
    generator = random.Random(seed)
    return [
        {
            "time": START_MS + number * spacing_ms,
            "asset": f"A{generator.randrange(assets)}",
            "price": round(generator.gauss(100, 1), 2),
            "amount": round(generator.lognormvariate(0, 1.5), 4),
            "user_id": f"{seed}-{number}",
        }
        for number in range(count)
    ]


def alerts_of_one_engine(trades):
    text = "".join(json.dumps(trade) + "\n" for trade in trades).encode()
    output = subprocess.check_output([PROGRAM, "run", "-"], input=text)
    return [json.loads(line) for line in output.splitlines()]


def by_asset(alerts):
    """What does not depend on the host, in each asset's order."""
    fields = ("time", "user_id", "price", "amount", "threshold", "samples", "days")
    grouped = {}
    for alert in alerts:
        grouped.setdefault(alert["asset"], []).append([alert[field] for field in fields])
    return grouped


def ids(rows):
    return [row["user_id"] for row in rows]


class Host(Site):
    def run(self, *arguments):
        return super().run(*arguments, LD_LIBRARY_PATH=os.environ.get("LD_LIBRARY_PATH", ""))

    def follow(self, topic, *options):
        return self.run(
            "feed", "--name", self.engine.name, "--kafka", topic.brokers, "--topic", topic.name, *options
        )

    def catch_up(self, topic, *options, status=0):
        return self.follow(topic, "--until-end", *options).ends_with(status).log

    def publish(self, topic, *options):
        destination = ["--url", topic.brokers, "--kafka-topic", topic.name]
        return self.run("forward", "kafka", "--name", self.engine.name, *destination, *options)

    def trades(self):
        return self._output_of("query", "trades")

    def waits_for_trades(self, count):
        eventually(lambda: len(self.trades()) >= count)

    def crash(self):
        """As a machine does, for all but its clients."""
        self.engine.stop(signal.SIGKILL)
        for file in Path("/dev/shm").glob(f"*{self.engine.name}*"):
            file.unlink()
