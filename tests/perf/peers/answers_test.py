import unittest

from perf.peers.answers import Cell, Disagreement, check_same

ROWS: list[list[Cell]] = [[1_700_000_000_000, "A", 0.3], [1_700_000_000_000, "B", 20.0]]


class CheckSame(unittest.TestCase):
    def test_the_order_of_rows_and_of_additions_does_not_matter(self) -> None:
        self.assertEqual(check_same("rows", ROWS, [ROWS[1], [1_700_000_000_000, "A", 0.1 + 0.2]]), 2)

    def test_any_other_difference_is_a_disagreement(self) -> None:
        cases: dict[str, list[list[Cell]]] = {
            "a row is missing": ROWS[:1],
            "a row is repeated": [ROWS[0], ROWS[0]],
            "a time": [ROWS[0], [1_700_000_000_001, "B", 20.0]],
            "a name": [ROWS[0], [1_700_000_000_000, "b", 20.0]],
            "a figure": [ROWS[0], [1_700_000_000_000, "B", 20.000_000_1]],
            "not a number": [ROWS[0], [1_700_000_000_000, "B", float("nan")]],
            "a column is missing": [ROWS[0], ROWS[1][:2]],
        }
        for name, theirs in cases.items():
            with self.subTest(name), self.assertRaises(Disagreement):
                check_same("rows", ROWS, theirs)

    def test_two_empty_answers_prove_nothing(self) -> None:
        with self.assertRaises(Disagreement):
            check_same("rows", [], [])
