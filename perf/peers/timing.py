"""Timing several ways of doing one job."""

import time
from collections.abc import Callable, Mapping

from .report import SECONDS


def timed(work: Callable[[], object]) -> float:
    """Letting go of the result is not counted."""
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    del result
    return seconds


def race(contenders: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Each one's best time. They take turns, so that a slow spell of the host falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            times[name].append(run())
    return {name: min(seconds) for name, seconds in times.items()}


def least(figures: Mapping[str, float]) -> tuple[str, float]:
    return min(figures.items(), key=lambda item: item[1])


def listed(figures: Mapping[str, float], show: Callable[[float], str] = SECONDS.show) -> str:
    return "; ".join(f"{name} {show(figure)}" for name, figure in figures.items())
