"""Tapeline's alerts on a file, against the exact rolling quantile as DuckDB works it out."""

from functools import cache
from typing import NamedTuple

from .answers import Disagreement
from .lab import Lab
from .queries import Queries
from .tapeline import epoch_ms
from .wrong_alerts import LEAST_SHARE, Tally, TradeKey, Truth, check_thresholds, tally

SQL = Queries("oracle")


class Oracle(NamedTuple):
    near_alerts: dict[TradeKey, Truth]  # every trade that must or may alert
    last_thresholds: list[tuple[str, float]]  # of each asset


@cache
def oracle(lab: Lab, file: str) -> Oracle:
    found = Oracle({}, [])
    for row in lab.duckdb().rows(SQL("judge_every_trade", file=file, least_share=LEAST_SHARE)):
        asset, time_ms, samples, amount, threshold, near_alert, crowded, is_last = row
        if near_alert == "true":
            truth = Truth(float(amount), float(threshold), crowded == "true")
            found.near_alerts[TradeKey(asset, int(time_ms), int(samples))] = truth
        if is_last == "true":
            found.last_thresholds.append((asset, float(threshold)))
    return found


def judge_alerts(lab: Lab, file: str, output: str) -> Tally:
    """`output` is what `tapeline run` wrote for the file."""
    alerts = list(lab.tapeline.rows(output))
    reported = {
        TradeKey(alert["asset"], epoch_ms(alert["time"]), int(alert["samples"])): float(alert["threshold"])
        for alert in alerts
    }
    if len(reported) != len(alerts):
        raise Disagreement(f"a trade of {file} alerted twice")
    truths = oracle(lab, file).near_alerts
    check_thresholds(reported, truths)
    return tally((truth, trade in reported) for trade, truth in truths.items())
