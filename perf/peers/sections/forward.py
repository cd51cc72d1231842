"""`forward http`: its rate on loopback, and whether ClickHouse stores its bodies as the manual says."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ..databases import ClickHouse
from ..lab import Lab
from ..processes import Failure
from ..report import RATE, Report, Row, against_limit, verdict
from ..tapeline import Engine

MANUAL = Path(__file__).parents[3] / "docs" / "forwarding.md"
LEAST_RATE = 200_000
NEARLY_ALL_ALERT = "--quantile 0.000001"
TIMES = ("time", "start", "published_at", "detected_at")
KEYS = {"alerts": ("epoch", "shard", "seq"), "candles": ("view", "asset", "interval", "start")}

_cursor_numbers = count()


def forward(lab: Lab) -> Report:
    return Report([_rate(lab), *_stored_by_clickhouse(lab)])


@contextmanager
def _receiver(take: Callable[[bytes], object]) -> Iterator[str]:
    """Yields the URL of a server that confirms every body."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            take(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _forward(lab: Lab, engine: Engine, take: Callable[[bytes], object], options: str) -> float:
    with _receiver(take) as url:
        start = f"forward http --url {url} --from start --cursor cursor-{next(_cursor_numbers)}"
        return lab.tapeline.time(engine, *start.split(), *options.split())


def _rate(lab: Lab) -> Row:
    alerts = lab.scale.trades // 10
    received: list[int] = []
    with lab.tapeline.engine(f"--data forward-rate.data --idle sleep {NEARLY_ALL_ALERT}") as engine:
        lab.tapeline.time(engine, "feed", "--synthetic", "--count", str(alerts * 11 // 10))
        seconds = min(
            _forward(lab, engine, lambda body: received.append(body.count(b"\n")), f"--count {alerts}")
            for _ in range(lab.scale.rounds)
        )
    if sum(received) != alerts * lab.scale.rounds:
        raise Failure(f"{sum(received)} alerts arrived, not {alerts * lab.scale.rounds}")
    command = f"tapeline forward http --from start --count {alerts}"
    return against_limit(
        "alerts forwarded over HTTP", RATE, alerts / seconds, limit=LEAST_RATE, command=command
    )


def _awkward_trades() -> str:
    """Every tenth is late, and revises a closed candle."""
    lines = ["time,asset,price,amount,user_id,id"]
    for number in range(5_000):
        time_ns = (
            1_700_000_000 + number - (300 if number % 10 == 0 else 0)
        ) * 10**9 + number % 3 * 123_456_789
        asset = ("BTC-USDT", '"é ""\\\'\t"', "日本")[number % 3]
        price = "" if number % 7 == 0 else repr(100 + number / 7)
        user = "" if number % 5 == 0 else f"u{number}"
        lines.append(f"{time_ns},{asset},{price},{(number % 997 + 1) / 3!r},{user},{2**64 - 1 - number}")
    return "\n".join([*lines, ""])


def _stored_by_clickhouse(lab: Lab) -> Iterator[Row]:
    (lab.directory / "awkward.csv").write_text(_awkward_trades(), encoding="utf-8")
    bodies: dict[str, list[bytes]] = {topic: [] for topic in KEYS}
    with lab.tapeline.engine(f"--data forward-check.data --idle sleep {NEARLY_ALL_ALERT}") as engine:
        lab.tapeline.time(engine, "feed", "awkward.csv", "--columns", "trade_id=id")
        for topic, results in (("alerts", 4_000), ("candles", 500)):
            _forward(
                lab, engine, bodies[topic].append, f"--topic {topic} --count {results} --batch-bytes 5e4"
            )

    manual = MANUAL.read_text(encoding="utf-8")
    (server,) = re.findall(r"^server='(.*)'$", manual, flags=re.MULTILINE)
    with lab.clickhouse() as clickhouse:
        for table in re.findall(r"^(CREATE TABLE .*?);$", manual, flags=re.MULTILINE | re.DOTALL):
            clickhouse.run(table)
        for rest in re.findall(r'--url "\$server(.*?)"', manual):
            settings = dict(parse_qsl(urlsplit(server + rest).query))
            insert = settings.pop("query")
            topic = insert.split()[2]
            for name, value in settings.items():
                clickhouse.run(f"SET {name} = '{value}'")
            # Backwards the second time, so that an old revision is the last to arrive.
            for body in [*bodies[topic], *reversed(bodies[topic])]:
                clickhouse.run(f"{insert}\n{body.decode()}")
            yield _compare(clickhouse, topic, bodies[topic])


def _compare(clickhouse: ClickHouse, topic: str, bodies: list[bytes]) -> Row:
    sent = [_comparable(line) for body in bodies for line in body.decode().split("\n")[:-1]]
    latest = {tuple(row[name] for name in KEYS[topic]): row for row in sent}
    if topic == "candles" and len(latest) == len(sent):
        raise Failure("no candle was revised")
    settings = "date_time_output_format = 'iso', output_format_json_quote_64bit_integers = 0"
    query = f"SELECT trimRight(formatRowNoNewline('JSONEachRow', *)) FROM {topic} FINAL SETTINGS {settings}"
    stored = [_comparable(line) for (line,) in clickhouse.rows(query)]
    right = sum(latest.get(tuple(row[name] for name in KEYS[topic])) == row for row in stored)
    return Row(
        f"{topic} in ClickHouse, after {len(sent):,} rows were each sent twice",
        f"{len(stored):,} rows, {right:,} exact",
        goal=f"{len(latest):,}, all exact",
        verdict=verdict(len(stored) == right == len(latest)),
    )


def _comparable(line: str) -> dict[str, Any]:
    row: dict[str, Any] = json.loads(line)
    # ClickHouse always writes nine decimals.
    times = {name: re.sub(r"(\.0*|(\.\d*?)0*)Z", r"\2Z", row[name]) for name in TIMES if name in row}
    return row | times | {"epoch": int(row["epoch"])}
