"""Where the feeder goes on, and when it refuses to."""

import os
import re
import shutil
import signal

import pytest
from topics import Topic, ids, make_trades

from perf.peers.mock_kafka import FETCH_REQUEST, MockKafka

OUT_OF_RANGE, UNKNOWN_TOPIC, NOT_LEADER = 1, 3, 6


def remedy_in(log):
    return re.search(r"give (--accept-gap) (\d+:\d+)", log).groups()


def test_a_second_feed_reads_only_what_is_new_whatever_its_name(topic, host):
    trades = make_trades(300)
    topic.write_trades(trades[:200])
    assert "published 200 records: 200 applied, 0 duplicate" in host.catch_up(topic)
    topic.write_trades(trades[200:])
    assert "published 100 records: 100 applied, 0 duplicate" in host.catch_up(topic, "--feed", "east")
    stored = host.trades()
    assert sorted(ids(stored)) == sorted(ids(trades))
    assert re.fullmatch(rf"{topic.name}-[0-9a-f]{{6}}\[\d+\]", stored[0]["feed"])
    assert re.fullmatch(r"east\[\d+\]", stored[-1]["feed"])


def test_a_quiet_feeder_goes_back_by_itself_after_a_new_epoch(topic, host):
    trades = make_trades(2_000)
    topic.write_trades(trades[:1_000])
    host.catch_up(topic)
    host.engine.stop()
    backup = shutil.copytree(host.engine.data, host.folder / "backup")
    host.engine.start()
    feeder = host.follow(topic)
    topic.write_trades(trades[1_000:])
    host.waits_for_trades(len(trades))

    host.crash()
    shutil.rmtree(host.engine.data)
    backup.rename(host.engine.data)
    host.engine.start()
    feeder.says("going back to where it is")
    host.waits_for_trades(len(trades))
    assert "published 2,000 records" in feeder.stop().log
    assert sorted(ids(host.trades())) == sorted(ids(trades))


def test_one_long_topic_name_in_two_clusters_is_two_feeds(mock, host):
    with MockKafka() as other:
        feeders = []
        for seed, cluster in enumerate([mock, other]):
            topic = Topic(cluster.brokers, "t" * 249)
            topic.write_trades(make_trades(50, seed=seed), 0)
            feeders.append(host.follow(topic, "--partitions", "0"))
        host.waits_for_trades(100)
        for feeder in feeders:
            assert "50 applied" in feeder.stop().log


@pytest.mark.parametrize("fed", [0, 10])
def test_an_offset_that_has_left_the_topic_is_an_error_until_that_gap_is_accepted(mock, topic, host, fed):
    trades = make_trades(30)
    topic.write_trades(trades[:fed], 2)
    host.catch_up(topic)
    topic.write_trades(trades[fed:20], 2)
    topic.expire(2)
    topic.write_trades(trades[20:], 2)

    log = host.catch_up(topic, status=1)
    assert f"{topic.name}[2]: offsets {fed} to {topic.offsets(2)[0] - 1} left the topic" in log
    assert ids(host.trades()) == ids(trades[:fed])
    host.catch_up(topic, *remedy_in(log))
    assert ids(host.trades()) == ids(trades[:fed] + trades[20:])

    topic.expire(2)
    assert "left the topic" in host.catch_up(topic, *remedy_in(log), status=1)


def test_an_offset_that_leaves_under_a_running_feeder_stops_it(mock, topic, host):
    topic.write_trades(make_trades(10), 0)
    feeder = host.follow(topic)
    host.waits_for_trades(10)
    feeder.process.send_signal(signal.SIGSTOP)
    topic.expire(0)
    topic.expire(0)
    feeder.process.send_signal(signal.SIGCONT)
    assert "left the topic" in feeder.ends_with(1).log
    host.catch_up(topic, *remedy_in(feeder.log))


@pytest.mark.parametrize(("to", "first_read"), [("", 0), (":3", 3)])
def test_an_offset_past_the_end_is_an_error_until_the_operator_chooses(mock, topic, host, to, first_read):
    before, after = make_trades(20), make_trades(8, seed=2)
    topic.write_trades(before, 0)
    host.catch_up(topic)
    with MockKafka() as emptied:
        emptied.pose_as(mock)
        recreated = Topic(emptied.brokers, topic.name)
        recreated.write_trades(after[:5], 0)
        log = host.catch_up(recreated, status=1)
        assert "[0]: the engine is at offset 20, but" in log and "runs from 0 to 5" in log
        flag, gap = remedy_in(log)
        assert "cannot go to offset 6" in host.catch_up(recreated, flag, gap + ":6", status=2)
        host.catch_up(recreated, flag, gap + to)
        recreated.write_trades(after[5:], 0)
        host.catch_up(recreated, flag, gap + to)
    assert ids(host.trades()) == ids(before + after[first_read:])


def test_an_offset_that_the_partition_has_is_no_gap_whoever_says_so(mock, topic, host):
    trades = make_trades(20)
    topic.write_trades(trades[:10], 1)
    feeder = host.follow(topic, "--partitions", "1")
    host.waits_for_trades(10)
    mock.fail_requests(FETCH_REQUEST, OUT_OF_RANGE)
    feeder.says("still trying")
    topic.write_trades(trades[10:], 1)
    host.waits_for_trades(20)
    feeder.stop()
    assert "no gap at offset 20" in host.catch_up(topic, "--accept-gap", "1:20", status=2)
    assert ids(host.trades()) == ids(trades)


def test_bad_messages_that_expire_after_they_were_read_are_no_gap(mock, topic, new_host):
    host = new_host()
    shards = ["--cores", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))]
    host.engine.start(*shards)
    topic.write([("A", make_trades(1)[0])] + [("A", "x" * 900_000)] * 4, 0)
    host.catch_up(topic, status=1)
    host.engine.stop(signal.SIGKILL)
    host.engine.start(*shards)
    topic.write([("A", " " * 900_000)] * 4, 0)
    assert topic.offsets(0)[0] > 0
    assert "passed over 4 messages" in host.catch_up(topic)


def test_the_feeder_says_that_the_brokers_are_unreachable_and_waits_for_them(mock, topic, host):
    trades = make_trades(200)
    topic.write_trades(trades[:100])
    feeder = host.follow(topic)
    host.waits_for_trades(100)
    assert "[0] is already being fed" in host.catch_up(topic, status=1)
    mock.set_up(False)
    feeder.says("unreachable")
    mock.fail_requests(FETCH_REQUEST, NOT_LEADER)
    mock.set_up(True)
    topic.write_trades(trades[100:])
    host.waits_for_trades(200)
    assert "200 applied, 0 duplicate" in feeder.stop().log


def test_a_feeder_that_waits_for_brokers_or_an_engine_can_be_stopped(mock, topic, new_host):
    host = new_host()
    mock.set_up(False)
    endless, bounded = host.follow(topic), host.follow(topic, "--until-end")
    bounded.says("unreachable")
    endless.says("unreachable")
    bounded.process.terminate()
    endless.stop()
    assert "stopped before the end" in bounded.ends_with(1).log
    mock.set_up(True)
    host.engine.start()
    feeder = host.follow(topic, "--partitions", "0").says("earliest offset")
    impatient = host.follow(topic, "--partitions", "1", "--timeout", "200ms").says("earliest offset")
    host.engine.stop(signal.SIGKILL)
    feeder.process.terminate()
    assert "no engine named" in impatient.ends_with(1).log
    assert "stopped while no engine was running" in feeder.ends_with(1).log


def test_a_feeder_that_is_held_back_leaves_the_backlog_with_the_brokers(mock, host):
    partitions, copies = 20, 4_500
    mock.create_topic("backlog", partitions)
    topic = Topic(mock.brokers, "backlog")
    feeder = host.follow(topic)
    feeder.says(f"[{partitions - 1}]: new to this engine")
    host.engine.pause()
    # More than a ring holds, so that the feeder has to wait.
    topic.write_trades(make_trades(20_000), 0)
    before_kib = feeder.memory_kib()
    for partition in range(1, partitions):
        topic.write([("A", b" " * 1_000)] * copies, partition)
    assert feeder.memory_kib() - before_kib < 60_000  # of 85 MB
    host.engine.resume()
    host.waits_for_trades(20_000)


def test_a_missing_topic_is_an_error(mock, topic, host):
    mock.fail_topic(topic.name, UNKNOWN_TOPIC)
    assert f"{topic.name}: Broker: Unknown topic" in host.catch_up(topic, status=1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--partitions", "0,4000"], "has no partition 4000"),
        (["--partitions", "3-1"], "not a list of partitions"),
        (["--partitions", "0", "--accept-gap", "1:5"], "which is not read"),
        (["--feed", "f" * 47], "--feed is too long"),
        (["--columns", "time,price"], "takes paths"),
        (["-X", "sasl.password", "hunter2"], "-X takes KEY=VALUE, with no space"),
        (["--rate", "5"], "excludes"),
    ],
)
def test_wrong_options_are_refused(topic, new_host, options, cause):
    assert cause in new_host().catch_up(topic, *options, status=2)


def test_more_partitions_than_an_engine_has_producers_are_refused(mock, new_host):
    mock.create_topic("wide", 257)
    assert "at most 256 partitions" in new_host().catch_up(Topic(mock.brokers, "wide"), status=2)
