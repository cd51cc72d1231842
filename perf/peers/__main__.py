"""Measures tapeline beside ClickHouse, DuckDB, iceoryx, kcat, pandas and Polars, and prints Markdown."""

import argparse
import os
import platform
import re
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from .lab import QUICK, Lab, Scale
from .processes import Failure
from .report import BYTES, Report, Row
from .sections.accuracy import accuracy
from .sections.candles import candles
from .sections.clients import c, python
from .sections.engine import memory, restart, steps
from .sections.files import files
from .sections.forward import forward
from .sections.kafka import kafka
from .sections.latency import batches, iceoryx, latency, silence
from .sections.throughput import bars, throughput, views
from .sections.trades import trades

SECTIONS: dict[str, Callable[[Lab], Report]] = {
    section.__name__: section
    for section in (
        *(latency, silence, iceoryx, batches),
        *(throughput, views, files, bars, accuracy),
        *(candles, trades, restart, memory, steps),
        *(c, python, forward, kafka),
    )
}


def main() -> int:
    arguments = _parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that children and data are cleaned up
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "tapeline" / "peers"
    cache.mkdir(parents=True, exist_ok=True)
    report = Report()
    status = 0
    with tempfile.TemporaryDirectory(dir=cache, prefix="run-") as directory:
        scale = QUICK if arguments.quick else Scale()
        lab = Lab(arguments.programs.resolve(), cache, Path(directory), scale, arguments.real_trades)
        for name in dict.fromkeys(arguments.sections or SECTIONS):
            start = time.monotonic()
            try:
                report.extend(SECTIONS[name](lab))
                print(f"{name}: done in {time.monotonic() - start:.0f} s", file=sys.stderr)
            except Exception as error:  # even a bug must not lose the other sections' results
                cause = error if isinstance(error, Failure) else traceback.format_exc()
                print(f"{name}: FAILED: {cause}", file=sys.stderr)
                report.rows.append(Row(name, verdict="**failed**"))
                status = 1
    print(_describe_setting(lab), report.markdown(), sep="\n\n")
    return status


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench peers", description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"any of: {' '.join(SECTIONS)} (default: all)"
    )
    parser.add_argument(
        "--real-trades",
        type=Path,
        metavar="FILE",
        help="CSV, plain or gzip, with a header and in order of time: epoch ms, asset, price, amount "
        "(default: trades/us_equities.csv.gz in $TAPELINE_MARKET_DATA)",
    )
    parser.add_argument("--quick", action="store_true", help="little data and one round, to try it out")
    parser.add_argument(
        "--programs",
        type=Path,
        default=Path("build/release/bin"),
        metavar="DIR",
        help="where tapeline's programs are (default: %(default)s)",
    )
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        parser.error(f"no section is named {unknown[0]}; there are: {' '.join(SECTIONS)}")
    if arguments.real_trades is None and (market_data := os.environ.get("TAPELINE_MARKET_DATA")):
        arguments.real_trades = Path(market_data) / "trades" / "us_equities.csv.gz"
    if arguments.real_trades and not arguments.real_trades.is_file():
        parser.error(f"there is no file {arguments.real_trades}")
    return arguments


def _describe_setting(lab: Lab) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), flags=re.MULTILINE)
    memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    text = (
        f"Measured on {len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"with {BYTES.show(memory_bytes)} and Linux {platform.release()}."
    )
    if lab.versions:
        text += f" Peers: {', '.join(f'{name} {version}' for name, version in lab.versions.items())}."
    if lab.scale is QUICK:
        text += " **With --quick, these figures say nothing about the goals.**"
    return text


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
