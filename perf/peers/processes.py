"""Running other programs."""

import shlex
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

Command = Sequence[str | Path]


class Failure(Exception):
    """Something could not be measured. The message says why."""


def output_of(command: Command, directory: Path | None = None) -> str:
    return _run(command, directory, subprocess.PIPE)


def time_into(output: Path, command: Command) -> float:
    """Runs the command in the file's directory, and returns the seconds from its start to its end."""
    with output.open("wb") as file:
        start = time.perf_counter()
        _run(command, output.parent, file.fileno())
        return time.perf_counter() - start


@contextmanager
def running(command: Command, directory: Path, ready: str = "") -> Iterator[int]:
    """Keeps a program running, and yields its process id once it has printed `ready`."""
    log = directory / f"{Path(command[0]).name}.log"
    with (
        log.open("wb") as file,
        subprocess.Popen(command, cwd=directory, stdout=file, stderr=subprocess.STDOUT, text=True) as process,
    ):
        try:
            deadline = time.monotonic() + 60
            while ready not in log.read_text():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise Failure(f"`{_spelled(command)}` did not start: {log.read_text().strip()}")
                time.sleep(0.01)
            yield process.pid
        finally:
            _stop(process)


def _run(command: Command, directory: Path | None, stdout: int) -> str:
    with subprocess.Popen(
        command, cwd=directory, stdout=stdout, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            output, errors = process.communicate()
        finally:
            _stop(process)
    if process.returncode != 0:
        raise Failure(f"`{_spelled(command)}` ended with status {process.returncode}: {errors.strip()}")
    return output


def _stop(process: "subprocess.Popen[str]") -> None:
    """Never with SIGKILL, so that it removes its shared memory and files, even after an interrupt."""
    process.terminate()
    process.wait()


def _spelled(command: Command) -> str:
    return shlex.join([Path(command[0]).name, *map(str, command[1:])])[:200]
