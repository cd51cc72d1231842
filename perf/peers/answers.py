"""Whether two sides gave the same answers."""

import math
from collections.abc import Iterable, Sequence

from .processes import Failure

Cell = str | int | float

# Sums are taken in different orders, and tapeline prints them to 15 digits.
SUM_TOLERANCE = 1e-11


class Disagreement(Failure):
    """The sides' answers differ, so their times say nothing."""


def check_same(what: str, ours: Iterable[Sequence[Cell]], theirs: Iterable[Sequence[Cell]]) -> int:
    """Returns the number of rows, whose order does not matter. Their key must come before any float."""
    left, right = sorted(tuple(row) for row in ours), sorted(tuple(row) for row in theirs)
    if len(left) != len(right):
        raise Disagreement(f"{what}: {len(left):,} rows against {len(right):,}")
    if not left:
        raise Disagreement(f"{what}: neither side gave a row")
    for one, other in zip(left, right, strict=True):
        if len(one) != len(other) or not all(map(_same_cell, one, other)):
            raise Disagreement(f"{what}: {one} against {other}")
    return len(left)


def _same_cell(one: Cell, other: Cell) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=SUM_TOLERANCE)
    return one == other
