"""Figures, goals and verdicts, as Markdown."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


def rounded(value: float) -> str:
    """Three significant digits, or all that are before the point."""
    decimals = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def _scaled(*steps: tuple[float, str]) -> Callable[[float], str]:
    def show(value: float) -> str:
        size, suffix = next((step for step in steps if abs(value) >= step[0]), steps[-1])
        return rounded(value / size) + suffix

    return show


class Unit(NamedTuple):
    show: Callable[[float], str]
    more_is_better: bool = False


SECONDS = Unit(_scaled((1, " s"), (1e-3, " ms"), (1e-6, " us"), (1e-9, " ns")))
BYTES = Unit(_scaled((1e9, " GB"), (1e6, " MB"), (1e3, " KB"), (1, " B")))
RATE = Unit(_scaled((1e6, "M/s"), (1e3, "K/s"), (1, "/s")), more_is_better=True)


class Row(NamedTuple):
    what: str
    ours: str = ""
    other: str = ""
    ratio: str = ""
    goal: str = ""
    verdict: str = ""
    command: str = ""


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def against_peer(
    what: str, unit: Unit, ours: float, peer: tuple[str, float], *, times: float | None, command: str
) -> Row:
    """The goal, if any, is to be that many times better."""
    name, theirs = peer
    ratio = ours / theirs if unit.more_is_better else theirs / ours
    row = Row(what, unit.show(ours), f"{unit.show(theirs)}, {name}", f"{rounded(ratio)}x", command=command)
    return row if times is None else row._replace(goal=f"{rounded(times)}x", verdict=verdict(ratio >= times))


def against_limit(what: str, unit: Unit, ours: float, *, limit: float, command: str) -> Row:
    met = ours >= limit if unit.more_is_better else ours <= limit
    goal = f"at {'least' if unit.more_is_better else 'most'} {unit.show(limit)}"
    return Row(what, unit.show(ours), goal=goal, verdict=verdict(met), command=command)


class AccuracyRow(NamedTuple):
    data: str
    method: str
    true_alerts: str = ""
    missed: str = ""
    missed_ties: str = ""
    crowded: str = ""
    false: str = ""
    state: str = ""
    cost: str = ""


@dataclass
class Report:
    rows: list[Row] = field(default_factory=list)
    accuracy: list[AccuracyRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def extend(self, other: "Report") -> None:
        self.rows += other.rows
        self.accuracy += other.accuracy
        self.notes += [note for note in other.notes if note not in self.notes]

    def markdown(self) -> str:
        headings = "what|tapeline|peer or floor|ratio|goal|result|command"
        rows = (row._replace(command=row.command and f"`{row.command}`") for row in self.rows)
        parts = [_table(headings, rows)]
        if self.accuracy:
            headings = (
                "data|method|true alerts|missed|of those, ties|left out as crowded|false|state|cost a trade"
            )
            parts += ["Wrong alerts are per 10,000 true ones.", _table(headings, self.accuracy)]
        if self.notes:
            parts.append("\n".join(f"- {note}" for note in self.notes))
        return "\n\n".join(parts)


def _table(headings: str, rows: Iterable[Sequence[str]]) -> str:
    names = headings.split("|")
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [names, ["---"] * len(names), *rows])
