"""Real forwarders, and trades for their engine."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

PROGRAM = os.environ["TAPELINE_PROGRAM"]
PATIENCE_S = 60


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Forwarder:
    def __init__(self, arguments, environment, log):
        self._log = log
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [PROGRAM, *map(str, arguments)], env=environment, stdout=output, stderr=output
            )

    @property
    def log(self):
        return self._log.read_text()

    def says(self, text):
        eventually(lambda: self.process.poll() is not None or text in self.log)
        assert text in self.log
        return self

    def ends_with(self, status):
        assert self.process.wait(PATIENCE_S) == status, self.log
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.ends_with(-how if how == signal.SIGKILL else 0)

    def memory_kib(self):
        return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1])


class Site:
    """An engine, a state directory, and the forwarders that use them."""

    def __init__(self, engine, folder):
        self.engine = engine
        self.folder = folder
        self.cursors = folder / "state" / "tapeline" / f"{engine.name}.cursors"
        self.forwarders = []
        self.trades_fed = 0

    def run(self, *arguments, **variables):
        # No proxy, and none of the developer's own destinations.
        inherited = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        environment = {**inherited, "XDG_STATE_HOME": str(self.folder / "state"), **variables}
        self.forwarders.append(Forwarder(arguments, environment, self.folder / f"{len(self.forwarders)}.log"))
        return self.forwarders[-1]

    def forward(self, server, *options, kind="http", **variables):
        return self.run(
            "forward", kind, "--name", self.engine.name, "--url", server.url, *options, **variables
        )

    def forward_all(self, server, count, *options, **keywords):
        return self.forward(server, "--from", "start", "--count", count, *options, **keywords)

    def _output_of(self, *arguments, text=b""):
        command = [PROGRAM, *map(str, arguments), "--name", self.engine.name]
        done = subprocess.run(command, input=text, capture_output=True, check=False, timeout=PATIENCE_S)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.split(b"\n")[:-1]]

    def feed(self, text):
        self._output_of("feed", "-", text=text)

    def feed_synthetic(self, count):
        self._output_of("feed", "--synthetic", "--count", count)

    def raise_alerts(self, count, assets=("BTC",), user_id="u"):
        """Each trade is 1% larger than its asset's last, so each is an alert. There is room for 70,000."""
        rows = ["time,asset,price,amount,user_id"]
        for number in range(self.trades_fed, self.trades_fed + count):
            asset = assets[number % len(assets)]
            cells = ['"{}"'.format(text.replace('"', '""')) for text in (asset, user_id)]
            rows.append(f"{1_700_000_000 + number},{cells[0]},100,{1.01**number},{cells[1]}")
        self.trades_fed += count
        self.feed("\n".join([*rows, ""]).encode())

    def stored(self):
        return self._output_of("query", "alerts")

    def watched(self, topic, count):
        return self._output_of("watch", topic, "--from", "start", "--count", count)

    def alert_count(self):
        (status,) = self._output_of("status")
        return sum(shard["alerts"] for shard in status["shards"])

    def cursor_files(self):
        return [path for path in self.cursors.glob("*") if not path.suffix]

    def cursor(self):
        (path,) = self.cursor_files()
        return path

    def saved_epoch(self):
        return self._saved()[0]

    def saved_seqs(self):
        return [int(seq) for seq in self._saved()[1].split(",")]

    def _saved(self):
        return self.cursor().read_text().split()[3].split(":")


def seqs(rows):
    return [row["seq"] for row in rows]


def without_epochs(rows):
    return [{name: value for name, value in row.items() if name != "epoch"} for row in rows]
