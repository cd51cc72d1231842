"""From publish to a subscriber's alert: against the floor, iceoryx and tuned ClickHouse."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from ..lab import Lab
from ..processes import Failure, output_of, running
from ..report import RATE, SECONDS, Report, Row, against_limit, against_peer, rounded, verdict
from ..tapeline import Measured
from ..tuned_clickhouse import time_inserts

MOST_OVER_FLOOR_NS = 100
MOST_TIMES_FLOOR = 2
ICEORYX_ROUNDS = 3
ROUDI_CONFIG = "[general]\nversion = 1\n[[segment]]\n[[segment.mempool]]\nsize = 128\ncount = 1000\n"


def latency(lab: Lab) -> Report:
    stored = _bench(lab)
    ephemeral = _bench(lab, "--ephemeral")
    over_floor_ns = stored.figures["p50_over_floor"]
    median = _beside_floor("publish to subscriber, p50, storage on", stored, "p50")._replace(
        ratio=f"floor {over_floor_ns:+.0f} ns, round by round",
        goal=f"at most floor +{MOST_OVER_FLOOR_NS} ns",
        verdict=verdict(over_floor_ns <= MOST_OVER_FLOOR_NS),
    )
    storage_has_a_core = len(os.sched_getaffinity(0)) > 2
    return Report(
        [
            median,
            _tail("p99 at 1M trades/s, ephemeral", ephemeral, has_goal=True),
            _tail("p99 at 1M trades/s, storage on", stored, has_goal=storage_has_a_core),
        ]
    )


def silence(lab: Lab) -> Report:
    run = _bench(lab, "--after-silence")
    what = "first trade after a long silence, p50"
    return Report([against_limit(what, SECONDS, _ours(run), limit=150e-6, command=run.command)])


def iceoryx(lab: Lab) -> Report:
    # A host may move its cores nearer or further apart at any time, so the sides take turns.
    rounds = []
    for _ in range(min(lab.scale.rounds, ICEORYX_ROUNDS)):
        theirs = _time_iceoryx(lab)
        run = lab.tapeline.bench(f"latency {lab.scale.harness or '--seconds 2'}", again=True)
        rounds.append((theirs / _ours(run), _ours(run), theirs))
    _, ours, theirs = sorted(rounds)[len(rounds) // 2]
    what = "p50 against a round trip with no work"
    ratios = ", ".join(f"{rounded(ratio)}x" for ratio, _, _ in rounds)
    return Report(
        [against_peer(what, SECONDS, ours, ("iceoryx", theirs), times=4, command=run.command)],
        notes=[f"Against iceoryx, the row is the middle of these rounds: {ratios}."],
    )


def batches(lab: Lab) -> Report:
    inserts = time_inserts(lab)
    run = _bench(lab)
    report = Report(notes=list(inserts.notes))
    for size, seconds in inserts.median_seconds.items():
        peer = (f"tuned ClickHouse, at {RATE.show(size / seconds)}", seconds)
        what = f"p50 against insert to alert, batches of {size:,}"
        row = against_peer(what, SECONDS, _ours(run), peer, times=5000, command=run.command)
        # Tapeline's figure is for a lone trade, so a ratio to a whole batch would flatter it.
        report.rows.append(row if size == 1 else Row(what, other=row.other))
    return report


def _bench(lab: Lab, options: str = "") -> Measured:
    return lab.tapeline.bench(f"latency {options} {lab.scale.harness}")


def _ours(run: Measured, percentile: str = "p50") -> float:
    return float(run.figures["to_subscriber"][percentile]) / 1e9


def _floor(run: Measured, percentile: str) -> float:
    return float(run.figures["floor"][percentile]) / 1e9


def _beside_floor(what: str, run: Measured, percentile: str) -> Row:
    ours, floor = _ours(run, percentile), _floor(run, percentile)
    ratio = f"{rounded(ours / floor)} of the floor"
    return Row(what, SECONDS.show(ours), f"{SECONDS.show(floor)}, the floor", ratio, command=run.command)


def _tail(what: str, run: Measured, *, has_goal: bool) -> Row:
    row = _beside_floor(what, run, "p99")
    if not has_goal:
        return row._replace(goal="none without a third core")
    met = _ours(run, "p99") <= MOST_TIMES_FLOOR * _floor(run, "p99")
    return row._replace(goal=f"at most {MOST_TIMES_FLOOR} of the floor", verdict=verdict(met))


def _time_iceoryx(lab: Lab) -> float:
    program = lab.programs / "iceoryx_round_trip"
    if not program.exists() or shutil.which("iox-roudi") is None:
        raise Failure("iceoryx 2.0 and its headers are not installed")
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise Failure("a round trip takes two cores")
    lab.versions["iceoryx"] = output_of(["iox-roudi", "--version"]).split()[2]
    with _roudi(lab), running(["taskset", "-c", str(cores[-1]), program, "echo"], lab.directory):
        output = output_of(["timeout", "120", "taskset", "-c", str(cores[0]), program, "ping"])
    return float(json.loads(output.splitlines()[-1])["p50"]) / 1e9


@contextmanager
def _roudi(lab: Lab) -> Iterator[None]:
    """Iceoryx's daemon. A host can have only one, so this fails rather than use another's."""
    (lab.directory / "roudi.toml").write_text(ROUDI_CONFIG)
    command = ["iox-roudi", "--config-file", "roudi.toml", "--monitoring-mode", "off"]
    with running(command, lab.directory, ready="RouDi is ready"):
        yield
