"""librdkafka's properties, and keeping their values secret."""

import pytest
from topics import make_trades

SECRET = "hunter2-Zq8"


def test_a_file_is_read_as_editors_save_it_and_the_command_line_wins(topic, host):
    file = host.folder / "kafka.properties"
    lines = [
        "\ufeff# from the cluster's console",
        "",
        "  ! an older comment",
        "bootstrap.servers=127.0.0.1:1",
        " isolation.level = read_committed\t",
        "security.protocol = ssl ",
        f"sasl.password={SECRET}=#=",
    ]
    file.write_bytes("\r\n".join(lines).encode())
    topic.write_trades(make_trades(5))
    # The broker speaks no TLS, so this shows that the file counts.
    feeder = host.follow(topic, "--kafka-properties", file).says("Kafka")
    feeder.process.kill()
    assert SECRET not in feeder.log
    assert "5 applied" in host.catch_up(
        topic, "--kafka-properties", file, "-X", "security.protocol=plaintext"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"#\nsecurity.protocol={SECRET}".encode(), ":2: the Kafka property security.protocol is not taken"),
        (f'sasl.jaas.config=password="{SECRET}";'.encode(), "not all the same as Java's"),
        (f"sasl.password {SECRET}".encode(), ":1: a Kafka property is KEY=VALUE"),
        (f"{SECRET}==".encode(), ":1: the Kafka property is unknown"),
        (f"security.protocol=sasl_plaintext\nsasl.mechanism={SECRET}".encode(), "mechanism: ***"),
        (f"security.protocol=ssl\nssl.ca.location=/{SECRET}".encode(), "ssl.ca.location failed"),
        (f"sasl.password={SECRET}".encode("utf-16"), "not UTF-8"),
        (None, "cannot read the file that --kafka-properties names"),
    ],
)
def test_a_wrong_property_is_named_without_its_value(topic, new_host, text, cause):
    host = new_host()
    file = host.folder / "kafka.properties"
    if text is None:
        file = f"sasl.password={SECRET}"
    else:
        file.write_bytes(text)
    for start in (host.follow, host.publish):
        log = start(topic, "--kafka-properties", file).ends_with(2).log
        assert cause in log and SECRET not in log


def test_a_failed_login_stops_it_and_shows_no_credentials(mock, topic, host):
    login = ["security.protocol=sasl_plaintext", "sasl.mechanism=SCRAM-SHA-256"]
    login += [f"sasl.username=user-{SECRET}", f"sasl.password=[{SECRET},]"]
    log = host.catch_up(topic, *(word for pair in login for word in ("-X", pair)), status=1)
    assert "cannot connect to Kafka" in log and "SASL" in log
    assert SECRET not in log and "SCRAM-SHA-256" in log


@pytest.mark.parametrize(
    ("command", "pair"),
    [
        ("follow", "group.id=risk"),
        ("follow", "topic.auto.offset.reset=latest"),
        ("follow", "isolation.level=read_uncommitted"),
        ("follow", "debug=all"),
        ("publish", "acks=1"),
        ("publish", "enable.idempotence=false"),
        ("publish", "partitioner=random"),
        ("publish", "delivery.timeout.ms=1000"),
    ],
)
def test_a_property_that_would_break_a_guarantee_is_refused(topic, new_host, command, pair):
    log = getattr(new_host(), command)(topic, "-X", pair).ends_with(2).log
    assert f"{pair.partition('=')[0]} would break" in log
