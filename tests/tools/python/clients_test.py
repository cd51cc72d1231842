"""Producer, Subscriber and query, against a real engine."""

import datetime
import itertools
import os
import signal
import threading

import market
import numpy as np
import pandas as pd
import pytest
import tapeline
from market import DAY_NS, MINUTE_NS, START_NS, assert_same, rows


def test_a_trade_becomes_an_alert_with_every_field(engine):
    with (
        tapeline.Subscriber(engine=engine.name) as alerts,
        tapeline.Producer("venue", engine=engine.name) as feed,
    ):
        assert alerts.poll() is None
        assert alerts.wait(0.01) is None
        feed.publish(START_NS, "円", price=np.float64(9.5), amount=2, user_id="ü", trade_id=2**64 - 1)
        alert = next(alerts)
        assert alert[:-2] == (0, 1, "outliers", START_NS, "円", "ü", 2**64 - 1, 9.5, 2.0, 2.0, 1, 1, "venue")
        assert feed.try_publish(**{"time" + "_ns": np.int64(START_NS), "asset": "B", "amount": 1.0})
        assert alerts.wait(30)[5:8] == (None, None, None)
        assert (alerts.engine_state, alerts.missed, alerts.new_epochs, feed.published) == ("running", 0, 0, 2)


@pytest.mark.parametrize("topic", ["alerts", "candles", "averages"])
def test_a_result_has_the_names_and_values_of_a_query(engine, topic):
    with (
        tapeline.Subscriber(topic, engine=engine.name) as results,
        tapeline.Producer(engine=engine.name) as feed,
    ):
        feed.publish(START_NS, "A", 2.0, 3.0)
        if topic == "candles":
            feed.publish(START_NS + MINUTE_NS, "A", 2.5, 1.0)
        result = results.wait(30)
    stored = tapeline.query(topic, engine=engine.name, limit=1)
    assert list(result._asdict().items()) == list(zip(stored, rows(stored)[0], strict=True))


def test_bars_one_by_one_or_as_columns_make_a_forming_candle(engine):
    with tapeline.Producer(engine=engine.name) as feed:
        feed.publish_bar(START_NS, "A", MINUTE_NS, 2, 5, 1, 3, volume=10)
        bars = {"open": [3], "high": [7], "low": [2], "close": [4], "volume": [5]}
        feed.publish_columns(time=[START_NS + MINUTE_NS], asset="A", bar_length="1m", **bars)
    with tapeline.Subscriber("candles", engine=engine.name, forming=True) as candles:
        candle = next(candle for candle in candles if candle.interval == "4h")
    assert candle[6:] == (2, 7, 1, 4, 15, None, None, 0, False)


def test_a_cursor_and_positions_lose_and_repeat_nothing_through_a_kill(engine):
    trades = market.trades() | {"position": np.arange(5000)}
    expected = rows(tapeline.run(trades), "seq", "time")
    with tapeline.Producer("venue", engine=engine.name) as feed:
        feed.publish_columns({name: column[:3000] for name, column in trades.items()})
    with tapeline.Subscriber(engine=engine.name, cursor="start") as alerts:
        seen = list(itertools.islice(alerts, 20))
    cursor = alerts.cursor
    assert feed.published == 3000
    engine.stop(signal.SIGKILL)
    engine.start()
    with tapeline.Producer("venue", engine=engine.name) as feed:
        assert feed.resume_position() == 3000
        feed.publish_columns({name: column[2000:] for name, column in trades.items()})
        feed.advance_to(6000)
        assert (feed.flush()[:2], feed.resume_position()) == ((2000, 1000), 6000)
    with tapeline.Subscriber(engine=engine.name, cursor=cursor) as alerts:
        seen += itertools.islice(alerts, len(expected) - 20)
        assert alerts.poll() is None
    assert [(alert.seq, alert.time) for alert in seen] == expected


def test_a_new_epoch_asks_a_feed_with_positions_to_resume(idle_engine):
    idle_engine.start("--ephemeral")
    with tapeline.Producer("venue", engine=idle_engine.name) as feed:
        feed.publish(START_NS, "A", 1, position=5)
        feed.flush()
        idle_engine.stop()
        idle_engine.start("--ephemeral")
        with pytest.raises(tapeline.MustResume):
            for position in itertools.count(6):
                feed.publish(START_NS, "A", 1, position=position)
        assert (feed.resume_position(), feed.new_epochs) == (0, 1)


def test_rejections_are_counted_and_never_pass_unseen(engine):
    with tapeline.Producer(engine=engine.name) as feed:
        feed.publish(START_NS, "A", np.nan)
        assert feed.flush() == (0, 0, 1, {"not_finite": 1})
    with (
        pytest.warns(tapeline.InputWarning, match="1 because .* unit"),
        tapeline.Producer(engine=engine.name) as feed,
    ):
        feed.publish(START_NS // 10**6, "A", 1)


def test_a_query_reads_the_same_from_an_engine_and_from_its_directory(engine):
    trades = market.trades()
    with tapeline.Producer(engine=engine.name) as feed:
        feed.publish_columns(pd.DataFrame(trades))
    live = tapeline.query("thresholds", engine=engine.name, quantile=0.5)
    assert dict(rows(live, "asset", "samples")) == pd.Series(trades["asset"]).value_counts().to_dict()
    engine.stop()
    assert_same(tapeline.query("thresholds", data=engine.data, quantile=0.5), live)

    second_day = [
        row for row in market.candles(trades, DAY_NS) if row[0] == START_NS + DAY_NS and row[1] in "A円"
    ]
    for since in (
        "2024-05-02",
        START_NS + DAY_NS,
        (START_NS + DAY_NS) / 1e9,
        datetime.date(2024, 5, 2),
        datetime.datetime.fromisoformat("2024-05-02T09:00+09:00"),
        np.datetime64("2024-05-02"),
        pd.Timestamp("2024-05-01 20:00", tz="America/New_York"),
    ):
        bounds = {"since": since, "until": "2024-05-03"}
        found = tapeline.query("candles", data=engine.data, asset=["A", "円"], interval="1d", **bounds)
        assert rows(found, "start", "asset", "open", "high", "low", "close") == [
            row[:6] for row in second_day
        ]
    assert rows(tapeline.query("trades", data=engine.data, asset=[])) == []


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"interval": "1h"}, tapeline.UsageError, "`interval` is for candles"),
        ({"since": "last week"}, tapeline.UsageError, "is not a time"),
        ({"since": pd.NaT}, tapeline.UsageError, "not a time"),
        ({"limit": -1}, tapeline.UsageError, "`limit`"),
        ({"engine": "py-absent"}, tapeline.Error, "no engine named 'py-absent'"),
        ({"data": "/nonexistent"}, tapeline.Error, "/nonexistent"),
    ],
)
def test_a_wrong_query_is_explained(arguments, error, message):
    with pytest.raises(error, match=message):
        tapeline.query("trades", **arguments)


def test_wrong_arguments_publish_nothing(engine):
    with tapeline.Producer(engine=engine.name) as feed:
        for arguments, keywords, error, message in [
            ((1.7e18, "A", 1), {}, TypeError, "time_ns must be an int, not float"),
            ((2**63, "A", 1), {}, OverflowError, "time_ns is out of range"),
            ((START_NS,), {}, TypeError, "asset is required"),
            ((START_NS, 7, 1), {}, TypeError, "asset must be a str, not int"),
            ((START_NS, "", 1), {}, tapeline.UsageError, "1 to 64 bytes"),
            ((START_NS, "A", "1"), {}, TypeError, "price must be a number, not str"),
            ((START_NS, "A", 1), {"price": 1}, TypeError, "'price' is given twice"),
            ((START_NS, "A", 1), {"qty": 1}, TypeError, "no argument 'qty'"),
            ((START_NS, "A", 1), {"trade_id": -1}, OverflowError, "trade_id is out of range"),
            ((START_NS, "A", 1), {"position": 1}, tapeline.UsageError, "name"),
            ((1,) * 8, {}, TypeError, "at most 7 arguments"),
        ]:
            with pytest.raises(error, match=message):
                feed.publish(*arguments, **keywords)
        assert feed.flush() == (0, 0, 0, {})


def test_a_closed_client_refuses_every_call(engine):
    feed, alerts = tapeline.Producer(engine=engine.name), tapeline.Subscriber(engine=engine.name)
    for client in (feed, alerts, feed, alerts):
        client.close()
    for call in (
        lambda: feed.publish(START_NS, "A", 1),
        lambda: feed.publish_columns(market.trades(1)),
        feed.flush,
        feed.resume_position,
        alerts.poll,
        lambda: alerts.engine_state,
        lambda: list(alerts),
    ):
        with pytest.raises(tapeline.UsageError, match="is closed"):
            call()


def test_a_timeout_ends_the_wait_for_an_engine(idle_engine):
    for client in (tapeline.Producer, tapeline.Subscriber):
        with pytest.raises(tapeline.Error, match=f"tapeline serve --name {idle_engine.name}"):
            client(engine=idle_engine.name, timeout=0.01)


def test_threads_that_share_a_producer_are_refused_or_take_turns(engine):
    trades = market.trades(40_000)
    published, errors = [], set()

    def publish(feed):
        for _ in range(10):
            try:
                feed.publish_columns(trades)
                published.append(40_000)
                feed.publish(START_NS, "A", 1)
                published.append(1)
            except tapeline.UsageError as error:
                errors.add(str(error))

    with tapeline.Producer(engine=engine.name) as feed:
        threads = [threading.Thread(target=publish, args=[feed]) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert feed.flush() == (sum(published), 0, 0, {})
    assert ["middle of another call" in error for error in errors] == [True]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_must_open_its_own_producer(engine):
    with tapeline.Producer(engine=engine.name) as feed:
        feed.publish(START_NS, "parent", 1)
        if (child := os.fork()) == 0:
            status = 1
            try:
                with pytest.raises(tapeline.UsageError, match="fork"):
                    feed.publish(START_NS, "inherited", 1)
                feed.close()
                with tapeline.Producer(engine=engine.name) as own:
                    own.publish(START_NS, "child", 1)
                status = 0
            finally:
                os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
        feed.publish(START_NS, "parent", 2)
    assert sorted(tapeline.query("trades", engine=engine.name)["asset"]) == ["child", "parent", "parent"]
