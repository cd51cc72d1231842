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
        self._trades_fed = 0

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

    def feed(self, csv):
        command = [PROGRAM, "feed", "--name", self.engine.name, "-"]
        subprocess.run(command, input=csv, check=True, stderr=subprocess.DEVNULL, timeout=PATIENCE_S)

    def raise_alerts(self, count, assets=("BTC",), user_id="u"):
        """Each trade is 1% larger than its asset's last, so each is an alert. There is room for 70,000."""
        rows = ["time,asset,price,amount,user_id"]
        for number in range(self._trades_fed, self._trades_fed + count):
            asset = assets[number % len(assets)]
            cells = ['"{}"'.format(text.replace('"', '""')) for text in (asset, user_id)]
            rows.append(f"{1_700_000_000 + number},{cells[0]},100,{1.01**number},{cells[1]}")
        self._trades_fed += count
        self.feed("\n".join([*rows, ""]).encode())

    def stored(self, what="alerts"):
        output = subprocess.check_output([PROGRAM, "query", what, "--name", self.engine.name])
        return [json.loads(line) for line in output.split(b"\n")[:-1]]

    def cursor(self):
        (path,) = (path for path in self.cursors.iterdir() if not path.suffix)
        return path

    def saved_seqs(self):
        return [int(seq) for seq in self.cursor().read_text().split()[3].partition(":")[2].split(",")]


def seqs(rows):
    return [row["seq"] for row in rows]


def without_epochs(rows):
    return [{name: value for name, value in row.items() if name != "epoch"} for row in rows]
