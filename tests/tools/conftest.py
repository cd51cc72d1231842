import os
import signal
import subprocess
import uuid
from pathlib import Path

import pytest


class Engine:
    """A real `tapeline serve`."""

    def __init__(self, data):
        self.name = f"py-{uuid.uuid4().hex[:12]}"
        self.data = data
        self._process = None

    def start(self, *options):
        storage = [] if "--ephemeral" in options else ["--data", self.data]
        command = [os.environ["TAPELINE_PROGRAM"], "serve", "--name", self.name, "--idle", "sleep"]
        self._process = subprocess.Popen([*command, *storage, *options], stderr=subprocess.PIPE, text=True)
        assert any("is ready" in line for line in self._process.stderr)
        return self

    def pause(self):
        self._process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self._process.pid, os.WSTOPPED)

    def resume(self):
        self._process.send_signal(signal.SIGCONT)

    def stop(self, how=signal.SIGTERM):
        if self._process is not None:
            self.resume()
            self._process.send_signal(how)
            self._process.communicate(timeout=30)
            self._process = None


@pytest.fixture
def new_engine(tmp_path_factory):
    """Makes engines that have not been started."""
    engines = []

    def make(folder=None):
        engines.append(Engine((folder or tmp_path_factory.mktemp("engine")) / "data"))
        return engines[-1]

    yield make
    for engine in engines:
        engine.stop()
        for left in Path("/dev/shm").glob(f"*{engine.name}*"):
            left.unlink()


@pytest.fixture
def idle_engine(new_engine, tmp_path):
    """One that has not been started."""
    return new_engine(tmp_path)


@pytest.fixture
def engine(idle_engine):
    return idle_engine.start()
