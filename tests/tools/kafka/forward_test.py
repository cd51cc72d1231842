"""`tapeline forward kafka`."""

import json
import random
import signal
import time

import pytest
from forwarding import eventually, without_epochs
from topics import Topic

from perf.peers.mock_kafka import PRODUCE_REQUEST

ASSETS = [f"A{number}" for number in range(11)] + ["Ünï"]
NO_TOPIC, NOT_LEADER, TIMED_OUT, TOO_LARGE, TOO_FEW_REPLICAS, NOT_AUTHORIZED = 3, 6, 7, 10, 19, 29


def check_delivery(topic, alerts):
    """Each came at least once, first in order, and to the partition that kcat picks for its key."""
    reference = Topic(topic.brokers)
    reference.write((asset, "x") for asset in ASSETS)
    partition_of = {message["key"]: message["partition"] for message in reference.read()}
    assert len(set(partition_of.values())) > 1

    first_copies = {}
    for message in topic.read():
        row = json.loads(message["payload"])
        assert (message["key"], message["partition"]) == (row["asset"], partition_of[row["asset"]])
        assert first_copies.setdefault((row["epoch"], row["shard"], row["seq"]), row) == row
    for partition in set(partition_of.values()):
        arrived, raised = (
            [(row["seq"], row["amount"]) for row in rows if partition_of[row["asset"]] == partition]
            for rows in (first_copies.values(), alerts)
        )
        assert arrived == raised


def deliver_through_kills(topic, host, disturb):
    generator = random.Random(3)
    rounds, size = 3, 1_500
    for _ in range(rounds):
        forwarder = host.publish(topic, "--from", "start").says("forwarding")
        host.raise_alerts(size, ASSETS)
        time.sleep(generator.uniform(0, 0.6))
        disturb()
        host.raise_alerts(size, ASSETS)
        time.sleep(generator.uniform(0, 0.02))
        forwarder.stop(signal.SIGKILL)
    forwarder = host.publish(topic).says("forwarding")
    eventually(lambda: host.saved_seqs() == [2 * rounds * size])
    forwarder.stop()
    check_delivery(topic, host.stored())


def test_every_alert_arrives_in_order_through_kills(topic, host):
    deliver_through_kills(topic, host, lambda: None)


def test_every_alert_arrives_in_order_through_kills_and_failing_requests(mock, topic, host):
    deliver_through_kills(
        topic, host, lambda: mock.fail_requests(PRODUCE_REQUEST, TOO_FEW_REPLICAS, TIMED_OUT, NOT_LEADER)
    )


def test_an_outage_is_waited_out_with_the_cursor_where_it_was(mock, topic, host):
    host.raise_alerts(100, ASSETS)
    forwarder = host.publish(topic, "--from", "start", "-X", "queue.buffering.max.messages=40")
    forwarder.says("forwarding")
    eventually(lambda: host.saved_seqs() == [100])
    mock.set_up(False)
    forwarder.says("unreachable")  # though it has nothing to send
    host.raise_alerts(200, ASSETS)
    assert host.saved_seqs() == [100]
    mock.set_up(True)
    eventually(lambda: host.saved_seqs() == [300])

    mock.set_up(False)
    host.raise_alerts(200, ASSETS)
    time.sleep(0.1)  # for it to be waiting on them
    forwarder.stop()
    forwarder = host.publish(topic).says("unreachable")
    assert host.saved_seqs() == [300]
    mock.set_up(True)
    eventually(lambda: host.saved_seqs() == [500])
    forwarder.stop()
    check_delivery(topic, host.stored())


@pytest.mark.parametrize(("error", "cause"), [(TOO_LARGE, "too large"), (NOT_AUTHORIZED, "authorization")])
def test_a_refusal_stops_it_with_the_cause_and_skips_nothing(mock, topic, host, error, cause):
    host.raise_alerts(100, ASSETS)
    host.publish(topic, "--from", "start", "--count", 40).ends_with(0)
    mock.fail_requests(PRODUCE_REQUEST, error)
    assert cause in host.publish(topic).ends_with(1).log
    assert host.saved_seqs() == [40]
    host.publish(topic, "--count", 60).ends_with(0)
    check_delivery(topic, host.stored())


@pytest.mark.parametrize(("options", "kind"), [([], "alerts"), (["--topic", "candles"], "candles")])
def test_the_default_topic_gets_the_rows_that_watch_shows(mock, host, options, kind):
    topic = Topic(mock.brokers, f"tapeline.{kind}")
    host.raise_alerts(200)
    common = ["--name", host.engine.name, "--from", "start", "--count", 2]
    host.run("forward", "kafka", "--url", mock.brokers, *common, *options).ends_with(0)
    rows = [json.loads(message["payload"]) for message in topic.read()]
    assert without_epochs(rows) == host.watched(kind, 2)


def test_a_missing_topic_or_a_failed_login_stops_it_before_any_result(mock, topic, host):
    login = [
        "security.protocol=sasl_plaintext",
        "sasl.mechanism=PLAIN",
        "sasl.username=u",
        "sasl.password='p'",
    ]
    forwarder = host.publish(topic, *(word for pair in login for word in ("-X", pair))).ends_with(1)
    forwarder.says("cannot connect to Kafka").says("quotes or trailing comment")
    mock.fail_topic(topic.name, NO_TOPIC)
    host.publish(topic).ends_with(1).says("cannot use the Kafka topic")


def test_the_properties_may_name_the_brokers(topic, host):
    file = host.folder / "kafka.properties"
    file.write_text(f"bootstrap.servers={topic.brokers}\nacks=-1\n")
    options = ["--name", host.engine.name, "--kafka-topic", topic.name, "--count", 0]
    host.run("forward", "kafka", *options, "--kafka-properties", file).ends_with(0)


def test_mistakes_are_named(new_host):
    host = new_host()
    for options, cause in [
        (["--url", "http://127.0.0.1:1"], "no http://"),
        (["--url", "127.0.0.1:1", "--topic", "my.alerts"], "--kafka-topic"),
        (["--url", "127.0.0.1:1", "-X", "security.protocol=ssl # ours"], "quotes or trailing comment"),
    ]:
        host.run("forward", "kafka", *options).ends_with(2).says(cause)
