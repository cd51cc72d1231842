"""Nothing is skipped, and nothing piles up, whatever fails."""

import os
import random
import signal
import time
from pathlib import Path

import pytest
from forwarding import eventually, seqs
from servers import accept, answer, break_off_a_success, hang_up, reset, stall


def accept_without_saying_so(handler):
    handler.server.accepted.append(handler.received)
    hang_up(handler)


@pytest.mark.parametrize("seed", range(int(os.environ.get("TAPELINE_TEST_ROUNDS", "1"))))
def test_every_alert_arrives_in_order_through_failures_and_kills(idle_site, server, seed):
    site, luck = idle_site, random.Random(seed)
    cores = sorted(os.sched_getaffinity(0))[:2]
    site.engine.start("--cores", ",".join(map(str, cores)))
    failures = [
        answer(500),
        answer(429),
        hang_up,
        reset,
        stall,
        break_off_a_success,
        accept_without_saying_so,
    ]
    server.script = luck.choices([*failures, accept], weights=[1] * len(failures) + [40], k=10_000)
    options = ["--from", "start", "--batch-bytes", 4_000, "--stall-timeout", "200ms"]

    for _ in range(20):
        forwarder = site.forward(server, *options)
        site.raise_alerts(100, assets="ABCDEFG")
        if luck.random() < 0.7:
            wait_for_progress(site, server)
        time.sleep(luck.random() * 0.02)
        forwarder.stop(signal.SIGKILL)
    site.forward(server, *options).says("forwarding")
    eventually(lambda: is_done(site))

    first_arrivals = {}
    for row in server.rows():
        assert first_arrivals.setdefault((row["epoch"], row["shard"], row["seq"]), row) == row
    stored = site.stored()
    assert len(first_arrivals) == len(stored) == 2_000
    for shard in range(len(cores)):
        arrived = [row for row in first_arrivals.values() if row["shard"] == shard]
        assert seqs(arrived) == seqs(row for row in stored if row["shard"] == shard)


def wait_for_progress(site, server):
    seen = len(server.requests)
    eventually(lambda: len(server.requests) > seen or is_done(site))


def is_done(site):
    return site.cursor_files() and sum(site.saved_seqs()) == site.trades_fed


@pytest.mark.parametrize("backlog", [6_250, 625_000])
def test_an_outage_costs_no_memory(idle_site, idle_server, backlog):
    site, server = idle_site, idle_server
    site.engine.start("--quantile", "0.000001")  # so that nearly every trade is an alert
    # AddressSanitizer would keep what each attempt frees.
    forwarder = site.forward(server, ASAN_OPTIONS="quarantine_size_mb=0").says("forwarding")
    site.raise_alerts(1)
    before_kib = forwarder.says("trying again").memory_kib()

    site.feed_synthetic(backlog + backlog // 10 + 200)
    last_seq = site.alert_count()
    assert last_seq > backlog
    attempts = forwarder.log.count("trying again")
    eventually(lambda: forwarder.log.count("trying again") > attempts)
    assert forwarder.memory_kib() - before_kib < 1024

    lines = []

    def count(handler):
        lines.append(handler.server.requests.pop().body.count(b"\n"))
        answer(204)(handler)

    server.usual = count
    server.start()
    eventually(lambda: site.saved_seqs() == [last_seq])
    assert sum(lines) == last_seq


def crash_the_machine(engine):
    engine.stop(signal.SIGKILL)
    for segment in Path("/dev/shm").glob(f"tapeline.{engine.name}*"):
        segment.unlink()
    engine.start()


def test_a_result_keeps_its_key_in_later_epochs(site, server, tmp_path):
    follower = site.forward(server).says("forwarding")
    for crashes in range(3):
        if crashes:
            crash_the_machine(site.engine)
        site.raise_alerts(4)
        eventually(lambda: is_done(site))
    follower.stop().says("new epoch")
    first_time = server.rows()
    epochs = [row["epoch"] for row in first_time]
    assert epochs == [epoch for epoch in sorted(set(epochs)) for _ in range(4)]
    assert len(epochs) == 12

    server.accepted.clear()
    site.forward_all(server, 12, "--cursor", tmp_path / "again").ends_with(0)
    assert server.rows() == first_time


def test_it_waits_for_an_engine_and_goes_on_through_its_restart(idle_site, server):
    site = idle_site
    site.forward(server).says("waiting for engine").stop()
    forwarder = site.forward(server, "--count", 4).says("waiting for engine")
    site.engine.start()
    forwarder.says("forwarding")
    site.raise_alerts(2)
    site.engine.stop(signal.SIGKILL)
    forwarder.says("the engine is dead")
    site.engine.start()
    site.raise_alerts(2)
    forwarder.ends_with(0)
    assert seqs(server.rows()) == [1, 2, 3, 4]


def test_what_an_ephemeral_engine_has_lost_is_told(idle_site, server):
    idle_site.engine.start("--ephemeral")
    idle_site.raise_alerts(40_000)
    forwarder = idle_site.forward_all(server, 1).ends_with(1).says("the engine is ephemeral")
    forwarder.says(f"missed {server.rows()[0]['seq'] - 1} results")
