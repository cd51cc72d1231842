"""Counting missed and false alerts, and holding tapeline's to what it promises."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .answers import Disagreement

# A reported threshold, and so the amount of a false alert, is at least this share of the exact threshold.
LEAST_SHARE = 0.999


class TradeKey(NamedTuple):
    asset: str
    time_ms: int
    samples: int  # the size of its window, which tells trades of one instant apart


class Truth(NamedTuple):
    amount: float
    threshold: float
    crowded: bool = False  # it is in the threshold's bucket, and that is too full to alert


@dataclass
class Tally:
    true: int = 0
    missed: int = 0
    missed_ties: int = 0  # those of the missed whose amount is the threshold itself
    crowded: int = 0  # true alerts that were left out by design, and are not among the missed
    false: int = 0

    def per_10_000(self, count: int) -> float:
        return 10_000 * count / self.true


def tally(trades: Iterable[tuple[Truth, bool]]) -> Tally:
    """Takes each trade with whether it alerted. Those that rightly did not may be left out."""
    counts = Tally()
    for truth, alerted in trades:
        if truth.amount < truth.threshold:
            counts.false += alerted
            continue
        counts.true += 1
        if alerted:
            continue
        if truth.crowded:
            counts.crowded += 1
        else:
            counts.missed += 1
            counts.missed_ties += truth.amount == truth.threshold
    return counts


def check_thresholds(reported: Mapping[TradeKey, float], truths: Mapping[TradeKey, Truth]) -> None:
    """`truths` holds every trade that may alert."""
    for trade, threshold in reported.items():
        truth = truths.get(trade)
        if truth is None or truth.crowded:
            raise Disagreement(f"{trade} must not alert")
        if not LEAST_SHARE * truth.threshold <= threshold <= truth.threshold:
            raise Disagreement(f"{trade} has the threshold {threshold}, against {truth.threshold}")
