"""What becomes of each kind of message."""

import json

from topics import START_MS, ids, make_trades


def trade(user_id, **fields):
    return {"time": START_MS, "price": 10, "amount": 2, "user_id": user_id, **fields}


def test_a_bad_message_is_named_and_the_rest_go_on(topic, host):
    bad = [
        ("A", [trade("first"), trade("second")], "send one trade in each message"),
        ("A", b'{"price":1,"user_id":"\xff"}', "not UTF-8"),
        ("A", {"topic": "trades", "data": [trade("wrapped")]}, "send one trade in each message"),
        ("A", '{"time":1700000000,"price":1,"user_id":"a\nb"}', "not a valid JSON object"),
        ("A", json.dumps(trade("one")) + "\n" + json.dumps(trade("two")), "there is more"),
        ("A", "[" * 40 + "]" * 40, "the JSON is nested deeper"),
        ("A", {"time": START_MS, "open": 1, "high": 2, "low": 1, "close": 2, "volume": 9}, "is a bar"),
        ("", trade("nameless"), "neither an asset nor a key"),
        (b"\xff\x01", trade("binary"), "its key is not UTF-8"),
        ("A", trade("long", note="x" * (1 << 20)), "over the limit of 1 MiB"),
    ]
    messages = []
    for number, (key, value, _) in enumerate(bad):
        messages += [(key, value), ("A", trade(f"good {number}"))]
    topic.write(messages, 1, "-z", "gzip", "-X", "message.max.bytes=2000000")

    log = host.catch_up(topic, status=1)
    for number, (_, _, cause) in enumerate(bad):
        (line,) = (line for line in log.splitlines() if line.startswith(f"{topic.name}[1]@{2 * number}: "))
        assert cause in line
    assert "rejected 10 bad messages" in log
    assert ids(host.trades()) == [f"good {number}" for number in range(len(bad))]


def test_a_run_with_the_wrong_flags_consumes_nothing_and_rejects_are_kept(topic, host):
    rejects = host.folder / "rejects.jsonl"
    topic.write([("A", {"type": "heartbeat", "sequence": 90, "time": START_MS})], 0)
    assert "passed over 1 message" in host.catch_up(topic)

    def sale(user_id, amount, **fields):
        return {"user_id": user_id, "data": {"T": START_MS, "q": amount}, **fields}

    topic.write([('"B"', json.dumps(sale("keyed", -1), indent=1)), ("B", sale("named", -1, symbol="C"))], 0)
    topic.write([("D", sale("later", 1))], 0)
    topic.write([("A", sale("good", 1))], 1)
    log = host.catch_up(topic, "--partitions", "1", status=1)
    assert """[1]@0: '{"user_id": "good",""" in log and "--columns" in log
    flags = ["--rejects", rejects, "--columns"]
    assert "rejected 4 bad" in host.catch_up(topic, *flags, "amount=data.q", status=1)
    assert rejects.read_text() == ""

    columns = "time=data.T,amount=data.q"
    assert "No space" in host.catch_up(topic, "--rejects", "/dev/full", "--columns", columns, status=1)
    assert "rejected 2 bad" in host.catch_up(topic, *flags, columns, status=1)
    assert "published 0" in host.catch_up(topic, *flags, columns)
    host.run("feed", "--name", host.engine.name, rejects, "--signed-amounts", "--columns", columns).ends_with(
        0
    )
    stored = sorted((row["asset"], row["user_id"]) for row in host.trades())
    assert stored == [('"B"', "keyed"), ("A", "good"), ("C", "named"), ("D", "later")]


def test_many_bad_messages_become_a_count_while_the_feeder_runs(topic, host):
    topic.write([("A", "junk")] * 500, 0)
    feeder = host.follow(topic).says(" more bad, of which the latest is")
    topic.write_trades(make_trades(1), 0)
    host.waits_for_trades(1)
    feeder.process.terminate()
    assert "rejected 500 bad messages" in feeder.ends_with(1).log
    assert "[0]@499: " in feeder.log and feeder.log.count("[0]@") <= 12


def test_trades_are_read_in_any_layout_and_other_messages_are_passed_over(topic, host):
    topic.write([("empty", "")], 0)
    topic.write([("tombstone", "")], 0, "-Z")
    usual_names = {"Timestamp": "2023-11-14T22:13:20Z", "symbol": "ETH", "qty": "3", "user_id": "names"}
    messages = [
        ("BTC", json.dumps(trade("pretty"), indent=2).replace("\n", "\r\n") + "\r\n"),
        ("BTC", {"type": "heartbeat"}),
        ("BTC", {"type": "subscriptions", "channels": [{"name": "matches"}]}),
        ("ignored", usual_names),
        ("Ünï", "\ufeff" + json.dumps(trade('"é"\n'))),
        ("", trade("flag")),
    ]
    topic.write(messages, 0)
    log = host.catch_up(topic, "--asset", "SOL")
    assert "passed over 4 messages" in log and log.count("[0]@") == 1
    assert """[0]@3: '{"type": "heartbeat"}' has no trade""" in log
    assert [(row["asset"], row["user_id"], row["amount"]) for row in host.trades()] == [
        ("BTC", "pretty", 2),
        ("ETH", "names", 3),
        ("Ünï", '"é"\n', 2),
        ("SOL", "flag", 2),
    ]


def test_the_file_readers_flags_apply(topic, host):
    message = {"data": {"T": "13/05/2024 10:00", "p": "1,500", "q": -2, "t": 7}}
    topic.write([("BTC", message)] * 2 + [("BTC", {"data": [message["data"]]})], 0)
    columns = ["--columns", "time=data.T,price=data.p,amount=data.q,trade_id=data.t", "--signed-amounts"]
    spelling = ["--time-format", "%d/%m/%Y %H:%M", "--input-tz", "Europe/Paris", "--decimal", "comma"]
    log = host.catch_up(topic, *columns, *spelling, status=1)
    assert "1 applied, 1 duplicate" in log and "@2: the message holds an array" in log
    (row,) = host.trades()
    assert (row["time"], row["price"], row["amount"]) == ("2024-05-13T08:00:00Z", 1.5, 2)


def test_messages_that_feed_no_view_are_pointed_out(topic, host):
    topic.write([("BTC", {"p": 1})] * 100, 0)
    feeder = host.follow(topic).says("no message so far is a trade")
    topic.write([("BTC", {"time": START_MS, "price": 1})], 0)
    feeder.says("the outlier view gets no input")


def test_a_message_is_not_read_by_the_light_of_earlier_ones(topic, host):
    # In a file, the first of each pair would settle the second.
    messages = [
        trade("day", time="13/05/2024 10:00"),
        trade("either", time="04/05/2024 10:00"),
        trade("comma", price="1,5"),
        trade("thousand", price="1,500"),
    ]
    topic.write([("A", message) for message in messages], 0)
    log = host.catch_up(topic, status=1)
    assert "@1: the date in" in log and "@3: the price" in log
    assert ids(host.trades()) == ["comma"]
