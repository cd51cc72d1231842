"""Several hosts on one topic."""

import json
import random
import signal
import time

from forwarding import eventually
from topics import DAY_MS, Topic, alerts_of_one_engine, by_asset, ids, make_trades


def test_two_engines_that_are_killed_along_the_way_give_the_alerts_of_one(topic, new_host):
    generator = random.Random(7)
    rounds, size = 12, 4_000
    trades = make_trades(rounds * size, spacing_ms=80_000)  # 44 days, so that days expire too
    hosts = [new_host(), new_host()]
    shares = dict(zip(hosts, ["0,2", f"1,3-{topic.partition_count() - 1}"], strict=True))
    feeders = {}
    for host in hosts:
        host.engine.start()
        feeders[host] = host.follow(topic, "--partitions", shares[host])

    for number in range(rounds):
        host = hosts[number % 2]
        victims = [["feeder"], ["engine"], ["engine", "feeder"]][number % 3]
        # A paused engine leaves trades in the rings, and one that has just gone on is busy with them.
        host.engine.pause()
        topic.write_trades(trades[number * size : (number + 1) * size])
        time.sleep(generator.uniform(0, 0.1))
        if generator.random() < 0.5:
            host.engine.resume()
            time.sleep(generator.uniform(0, 0.002))
        if "feeder" in victims:
            feeders[host].stop(signal.SIGKILL)
            feeders[host] = host.follow(topic, "--partitions", shares[host])
        if "engine" in victims:
            host.engine.stop(signal.SIGKILL)
            host.engine.start()
        host.engine.resume()

    eventually(lambda: sum(len(host.trades()) for host in hosts) >= len(trades))
    for host in hosts:
        feeders[host].stop()
    assert sorted(ids(row for host in hosts for row in host.trades())) == sorted(ids(trades))
    first, second = (by_asset(host.stored()) for host in hosts)
    assert first and second and not first.keys() & second.keys()
    assert first | second == by_asset(alerts_of_one_engine(trades))


def test_a_moved_partition_misses_no_alert_and_repeats_only_those_of_the_overlap(topic, host, new_host):
    trades = make_trades(6_000, assets=3, spacing_ms=DAY_MS // 100)
    history, overlap, afterwards = trades[:4_000], trades[4_000:5_000], trades[5_000:]
    old, new = host, new_host()
    results = Topic(topic.brokers)
    old.publish(results).says("forwarding")
    old_feeder = old.follow(topic, "--partitions", "0,1")
    topic.write_trades(history, 1)

    new.engine.start()
    new.catch_up(topic, "--partitions", "1")
    new.publish(results).says("forwarding")
    new.follow(topic, "--partitions", "1")
    topic.write_trades(overlap, 1)
    old_feeder.stop()
    old.catch_up(topic, "--partitions", "1")
    old.follow(topic, "--partitions", "0")
    topic.write_trades(afterwards, 1)

    alerts = ids(alerts_of_one_engine(trades))
    twice = sorted(set(alerts) & set(ids(overlap)))
    assert twice
    eventually(lambda: len(results.read()) >= len(alerts) + len(twice))
    assert sorted(ids(json.loads(message["payload"]) for message in results.read())) == sorted(alerts + twice)
