import unittest

from perf.peers.report import BYTES, RATE, SECONDS, against_limit, against_peer


class Verdicts(unittest.TestCase):
    def test_a_ratio_above_one_is_in_our_favour_whatever_the_unit(self) -> None:
        slower = against_peer("time", SECONDS, 0.004, ("peer", 0.001), times=2, command="")
        faster = against_peer("rate", RATE, 4e6, ("peer", 1e6), times=2, command="")
        self.assertEqual(slower[1:6], ("4 ms", "1 ms, peer", "0.25x", "2x", "**missed**"))
        self.assertEqual(faster[1:6], ("4M/s", "1M/s, peer", "4x", "2x", "met"))

    def test_rounding_does_not_meet_a_goal(self) -> None:
        for row in (
            against_peer("rate", RATE, 1.9999, ("peer", 1), times=2, command=""),
            against_limit("rate", RATE, 99.999e6, limit=100e6, command=""),
            against_limit("size", BYTES, 21.001e6, limit=21e6, command=""),
        ):
            self.assertEqual(row.verdict, "**missed**")
