"""The Kafka feeder beside kcat, reading one topic of librdkafka's mock cluster."""

import json
import random
import re
import shutil
import tempfile
from functools import partial
from pathlib import Path

from ..lab import QUICK, Lab
from ..mock_kafka import PARTITION_BYTES, MockKafka
from ..processes import Failure, output_of, time_into
from ..report import RATE, SECONDS, Report, against_peer
from ..timing import least, listed, race

PARTITIONS = 32
FRAMING_BYTES = 16  # at most, around a message in its batch
# The broker and the feeder's two threads may have no core to spare for an engine that spins.
ENGINES = {"idling as usual": "", "with `--idle sleep`": "--idle sleep"}
IDLE = "kcat, one message"
KCAT_QUEUES = {"kcat, usual queue": 100_000, "kcat, unlimited queue": 10_000_000}


def kafka(lab: Lab) -> Report:
    if shutil.which("kcat") is None:
        raise Failure("kcat is not installed")
    with MockKafka() as cluster:
        lab.versions["librdkafka"] = cluster.version
        count = _fill(lab, cluster)
        contenders = {
            **{name: partial(_feed, lab, cluster, count, options) for name, options in ENGINES.items()},
            IDLE: partial(_kcat, lab, cluster, 1, 1, "-p 0 -o -1"),
            **{name: partial(_kcat, lab, cluster, count, queue) for name, queue in KCAT_QUEUES.items()},
        }
        times = race(contenders, lab.scale.rounds)
    _, kcat_seconds = least({name: times[name] for name in KCAT_QUEUES})
    rows = [
        against_peer(
            f"Kafka messages into a storing engine, {name}",
            RATE,
            count / times[name],
            ("kcat", count / (kcat_seconds - times[IDLE])),
            times=0.5,
            command="tapeline feed --kafka BROKERS --topic trades --until-end",
        )
        for name in ENGINES
    ]
    note = (
        f"Kafka: {count:,} JSON trades in {PARTITIONS} partitions of the mock cluster: {listed(times)}. "
        f"kcat's rate leaves out the {SECONDS.show(times[IDLE])} that it takes to start and end; "
        "tapeline's includes its own, and the last sync."
    )
    return Report(rows, notes=[note])


def _fill(lab: Lab, cluster: MockKafka) -> int:
    """Puts as many trades in each partition as the mock will keep, and returns how many there are."""
    cluster.create_topic("trades", PARTITIONS)
    generator = random.Random(1)
    trades = [
        json.dumps(
            {
                "time": 1_700_000_000_000 + 50 * number,
                "price": round(generator.gauss(100, 1), 2),
                "amount": round(generator.lognormvariate(0, 1.5), 4),
                "user_id": f"u{generator.randrange(10_000)}",
            },
            separators=(",", ":"),
        )
        for number in range(5_000 if lab.scale is QUICK else 50_000)
    ]
    file = lab.directory / "messages.txt"
    for partition in range(PARTITIONS):
        lines = (f"A{partition:02}-{number % 6}\t{trade}\n" for number, trade in enumerate(trades))
        if file.write_text("".join(lines)) + FRAMING_BYTES * len(trades) > PARTITION_BYTES:
            raise Failure("the mock cluster would drop some of the messages")
        produce = f"kcat -P -b {cluster.brokers} -t trades -p {partition} -K \\t -l"
        output_of([*produce.split(), file])
    return PARTITIONS * len(trades)


def _kcat(lab: Lab, cluster: MockKafka, count: int, queue: int, where: str = "-o 0") -> float:
    """It ends at the last message, so it never waits for a fetch that would find nothing."""
    command = (
        f"kcat -C -q -b {cluster.brokers} -t trades {where} -c {count} -X queued.min.messages={queue} "
        "-X queued.max.messages.kbytes=2097151 -X fetch.wait.max.ms=1 -X socket.nagle.disable=true"
    )
    return time_into(lab.directory / "kcat.out", [*command.split(), "-f", ""])


def _feed(lab: Lab, cluster: MockKafka, count: int, options: str) -> float:
    program = lab.programs / "tapeline"
    with (
        tempfile.TemporaryDirectory(dir=lab.directory) as data,
        lab.tapeline.engine(f"--data {Path(data).name} {options}") as engine,
    ):
        seconds = lab.tapeline.time(
            engine, "feed", "--kafka", cluster.brokers, "--topic", "trades", "--until-end"
        )
        applied = re.search(r'"applied":(\d+)', output_of([program, "status", "--name", engine.name]))
    if applied is None or int(applied[1]) != count:
        raise Failure(f"the engine did not apply all {count:,} trades")
    return seconds
