"""The engine's goals that have no peer: restart, memory and the longest steps."""

import time

from ..lab import Lab
from ..report import BYTES, SECONDS, Report, against_limit
from ..tapeline import Measured

LONE_ASSETS = 100_000
STEPS = {"midnight": "midnight", "snapshot": "snapshot", "new_asset": "new asset", "query": "query"}


def restart(lab: Lab) -> Report:
    run = _after_long_history(lab)
    seconds = run.figures["restart_seconds"]
    in_flood = SECONDS.show(run.figures["restart_in_flood_seconds"])
    return Report(
        [against_limit("restart after `kill -9`", SECONDS, seconds, limit=1, command=run.command)],
        notes=[f"A restart straight after a flood at the engine's full rate took {in_flood}."],
    )


def memory(lab: Lab) -> Report:
    report = Report()
    for assets, options, limit in ((200, "", 200e6), (10_000, "--assets 10000", 2e9)):
        run = _after_long_history(lab, options)
        what, peak = f"engine's peak memory, {assets:,} assets", run.figures["engine_peak_bytes"]
        report.rows.append(against_limit(what, BYTES, peak, limit=limit, command=run.command))
    what, command = "engine's memory for an asset seen once", "tapeline feed lone_trades.csv"
    report.rows.append(against_limit(what, BYTES, _bytes_per_lone_asset(lab), limit=4e3, command=command))
    return report


def steps(lab: Lab) -> Report:
    run = lab.tapeline.suite("longest_steps")
    report = Report()
    for key, name in STEPS.items():
        what, longest = f"longest step of the engine's thread: {name}", run.figures[f"{key}_max"]
        report.rows.append(against_limit(what, SECONDS, longest, limit=100e-6, command=run.command))
    return report


def _after_long_history(lab: Lab, options: str = "") -> Measured:
    return lab.tapeline.bench(f"throughput {lab.scale.long_history} {options}")


def _bytes_per_lone_asset(lab: Lab) -> float:
    now_ms = time.time_ns() // 10**6
    trades = "".join(f"{now_ms},LONE{number},100.25,10\n" for number in range(LONE_ASSETS))
    (lab.directory / "lone_trades.csv").write_text(f"time,asset,price,amount\n{trades}")
    with lab.tapeline.engine("--ephemeral") as engine:
        before = engine.resident_bytes()
        lab.tapeline.feed(engine, "lone_trades.csv")
        return (engine.resident_bytes() - before) / LONE_ASSETS
