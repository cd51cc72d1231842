import unittest

from perf.peers.answers import Disagreement
from perf.peers.wrong_alerts import Tally, TradeKey, Truth, check_thresholds, tally

TRADE = TradeKey("A", time_ms=0, samples=1)


class Tallying(unittest.TestCase):
    def test_each_trade_is_counted_by_its_truth_and_whether_it_alerted(self) -> None:
        for truth, alerted, expected in (
            (Truth(101, 100), True, Tally(true=1)),
            (Truth(100, 100), True, Tally(true=1)),
            (Truth(101, 100), False, Tally(true=1, missed=1)),
            (Truth(100, 100), False, Tally(true=1, missed=1, missed_ties=1)),
            (Truth(100, 100, crowded=True), False, Tally(true=1, crowded=1)),
            (Truth(99.99, 100), True, Tally(false=1)),
            (Truth(99.99, 100), False, Tally()),
        ):
            with self.subTest(truth=truth, alerted=alerted):
                self.assertEqual(tally([(truth, alerted)]), expected)

    def test_rates_are_of_the_true_alerts(self) -> None:
        counts = tally([(Truth(101, 100), True)] * 4 + [(Truth(99, 100), True)])
        self.assertEqual(counts.per_10_000(counts.false), 2_500)


class CheckThresholds(unittest.TestCase):
    def test_a_threshold_may_be_a_little_low(self) -> None:
        for threshold in (100, 99.91):
            check_thresholds({TRADE: threshold}, {TRADE: Truth(100, 100)})

    def test_a_threshold_that_is_high_or_too_low_is_a_disagreement(self) -> None:
        for threshold in (100.01, 99.89):
            with self.subTest(threshold), self.assertRaises(Disagreement):
                check_thresholds({TRADE: threshold}, {TRADE: Truth(101, 100)})

    def test_a_small_or_crowded_trade_must_not_alert(self) -> None:
        cases: list[dict[TradeKey, Truth]] = [{}, {TRADE: Truth(100, 100, crowded=True)}]
        for truths in cases:
            with self.subTest(truths), self.assertRaises(Disagreement):
                check_thresholds({TRADE: 100}, truths)
