"""`run` gives what a naive model, the command line and a live engine give."""

import csv
import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import market
import numpy as np
import pandas as pd
import pytest
import tapeline
from market import MINUTE_NS, START_NS, assert_same, rows

EMITS = ["alerts", "candles", "averages"]


def write_csv(path, columns):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([list(columns), *rows(columns)])
    return path


@pytest.mark.parametrize("count", [1, 2047, 2048, 2049, 300_000])
def test_candles_are_those_of_the_model(count):
    trades = market.trades(count)
    found = tapeline.run(trades, "candles", interval="1h")
    names = ("start", "asset", "open", "high", "low", "close", "volume", "trades")
    assert rows(found, *names) == market.candles(trades, 60 * MINUTE_NS)


def test_alerts_miss_no_trade_at_the_exact_quantile_and_name_its_user():
    trades = market.trades(40_000)
    alerts = set(rows(tapeline.run(trades), "time", "asset", "amount", "user_id"))
    inputs = rows(trades, "time", "asset", "amount", "user_id")
    for (time, asset, amount, user), exact in zip(inputs, market.thresholds(trades), strict=True):
        if amount >= exact or amount < exact * 0.999:
            assert ((time, asset, amount, user or None) in alerts) == (amount >= exact)


def test_averages_are_those_of_the_last_values():
    trades = market.trades()
    prices = defaultdict(list)
    for asset, price in rows(trades, "asset", "price"):
        prices[asset].append(price)
    latest = dict(rows(tapeline.run(trades, "averages", last=7), "asset", "value"))
    assert latest == pytest.approx(
        {asset: np.mean(values[-7:]) for asset, values in prices.items()}, rel=1e-14
    )


@pytest.mark.parametrize("emit", EMITS)
def test_a_file_a_frame_and_the_command_line_agree(tmp_path, emit):
    trades = market.trades()
    path = write_csv(tmp_path / "trades.csv", trades)
    settings = {"quantile": 0.9, "interval": ["5m", "1d"], "tz": "Asia/Tokyo", "last": 3, "weighted": True}
    found = tapeline.run(trades, emit, **settings)
    assert_same(tapeline.run(path, emit, **settings), found)
    assert_same(tapeline.run(pd.read_csv(path, float_precision="round_trip"), emit, **settings), found)

    flags = ["--quantile=0.9", "--interval=5m,1d", "--tz=Asia/Tokyo", "--last=3", "--weighted"]
    printed = subprocess.check_output([os.environ["TAPELINE_PROGRAM"], "run", path, "--emit", emit, *flags])
    for line, row in zip(printed.splitlines(), rows(found), strict=True):
        fields = json.loads(line)
        fields |= {name: pd.Timestamp(fields[name]).value for name in ("time", "start") if name in fields}
        assert list(fields) == list(found)
        assert list(fields.values()) == [
            pytest.approx(value, rel=1e-14) if isinstance(value, float) else value for value in row
        ]


def test_a_backtest_gives_exactly_the_live_results(engine):
    trades = market.trades(50_000)
    trades["time"][::50] -= 7 * MINUTE_NS
    trades["trade_id"] = np.arange(50_000, dtype=np.uint64) // 2 + np.uint64(2**63)
    with tapeline.Producer(engine=engine.name) as feed:
        feed.publish_columns(trades)
        duplicates = feed.flush().duplicate
    with pytest.warns(tapeline.InputWarning, match=f"dropped {duplicates:,} duplicate trades"):
        alerts, candles, averages = (tapeline.run(trades, emit) for emit in EMITS)

    assert rows(tapeline.query("alerts", engine=engine.name), *alerts) == rows(alerts)
    figures = [name for name in candles if name not in ("seq", "revision", "closed")]
    assert rows(tapeline.query("candles", engine=engine.name), *figures) == rows(candles, *figures)
    newest = {row[1]: row for row in rows(averages)}
    assert rows(tapeline.query("averages", engine=engine.name)) == [newest[asset] for asset in sorted(newest)]
    assert_same(tapeline.run(data=engine.data), alerts)


@pytest.mark.parametrize("emit", EMITS)
def test_a_table_with_the_newest_first_is_read_backwards(emit):
    trades = market.trades(140_000)
    assert_same(
        tapeline.run({name: column[::-1] for name, column in trades.items()}, emit),
        tapeline.run(trades, emit),
    )


def test_candles_can_go_in_again_as_bars():
    trades = market.trades()
    minutes = pd.DataFrame(tapeline.run(trades, "candles", interval="1m")).rename(columns={"start": "time"})
    hours = tapeline.run(minutes, "candles", interval="1h", bar_length="1m")
    names = ("start", "asset", "open", "high", "low", "close")
    assert rows(hours, *names) == rows(tapeline.run(trades, "candles", interval="1h"), *names)
    assert set(hours["trades"]) == {None}
    assert np.isnan(hours["vwap"]).all()
    with pytest.raises(tapeline.UsageError, match="bar_length"):
        tapeline.run(minutes, "candles")


@pytest.mark.parametrize("count", [0, 200_000])
def test_pandas_takes_the_results_as_they_are(count):
    frame = pd.DataFrame(tapeline.run(market.trades(count), "candles", interval="1s"))
    kinds = {name: frame[name].dtype.kind for name in ("start", "asset", "open", "trades", "closed")}
    assert kinds == {"start": "M", "asset": "O", "open": "f", "trades": "i", "closed": "b"}
    assert frame["trades"].sum() == count


def test_large_ids_stay_exact_beside_absent_ones():
    trades = {"time": [START_NS] * 3, "asset": "A", "amount": [1, 2, 3], "trade_id": [None, 2**64 - 1, None]}
    assert pd.DataFrame(tapeline.run(trades))["trade_id"].tolist() == [None, 2**64 - 1, None]


@pytest.mark.parametrize("emit", EMITS)
def test_bad_rows_are_named_and_the_rest_go_on(emit):
    trades = market.trades()
    good = {name: np.delete(column, [3, 4, 2500, 4998, 4999]) for name, column in trades.items()}
    trades["price"][3] = np.nan
    trades["amount"][4] = -1
    trades["user_id"][2500] = "z" * 129
    trades["time"][4998] = 0
    trades["time"][4999] = 2**62
    with pytest.raises(tapeline.BadRows) as caught:
        tapeline.run(trades, emit)
    lines = str(caught.value).splitlines()
    causes = ["nan_is_absent", "`signed_amounts`", "128 bytes", "small number", "future"]
    for line, row, cause in zip(lines, [3, 4, 2500, 4998, 4999], causes, strict=False):
        assert line.startswith(f"row {row}: ")
        assert cause in line
    assert caught.value.rejected == 5
    assert_same(caught.value.results, tapeline.run(good, emit))
    with pytest.warns(tapeline.InputWarning, match="rejected 5 bad rows"):
        assert_same(tapeline.run(trades, emit, on_bad_rows="warn"), tapeline.run(good, emit))


def test_a_bad_row_of_plain_columns_is_named_by_its_place():
    trades = market.trades(200_000)
    trades["amount"][150_001] = np.inf
    with pytest.raises(tapeline.BadRows, match="row 150001: a value is NaN or infinite"):
        tapeline.run(trades, "candles")


def test_files_take_the_flags_of_the_command_line(tmp_path):
    path = tmp_path / "export.csv"
    path.write_text("when;p;q\n01/02/2024 10:00;1,500;-2\n01/02/2024 10:01;oops;1\n")
    options = {"input_tz": "Europe/Paris", "time_format": "%d/%m/%Y %H:%M", "decimal": "comma", "asset": "X"}
    options |= {"signed_amounts": True, "rejects": tmp_path / "bad.csv"}
    for columns in (["time", "price", "amount"], {"time": "when", "price": "p", "amount": "q"}):
        with pytest.raises(tapeline.BadRows, match=r"export.csv:3: the price .oops.") as caught:
            tapeline.run(tmp_path.glob("ex*.csv"), columns=columns, **options)
        expected = (pd.Timestamp("2024-02-01T09:00Z").value, "X", 1.5, 2.0)
        assert rows(caught.value.results, "time", "asset", "price", "amount") == [expected]
        assert "oops" in (tmp_path / "bad.csv").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"emit": "trades"}, "`emit` is one of"),
        ({"quantile": 1.5}, "`quantile`: "),
        ({"min_days": 2.5}, "`min_days`: "),
        ({"tz": "Mars/Olympus"}, "Mars/Olympus"),
        ({"interval": "5 parsecs"}, "`interval`: "),
        ({"columns": {"price": "last"}}, "no column 'last'"),
        ({"columns": {"cost": "price"}}, "'cost' is not a field"),
        ({"decimal": "comma"}, "`decimal` does not apply"),
        ({"data": "somewhere"}, "or else `data`"),
        ({"config": "absent.toml"}, "absent.toml"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(tapeline.UsageError, match=message):
        tapeline.run(market.trades(5), **arguments)


def test_a_view_without_input_is_named():
    trades = market.trades()
    del trades["amount"]
    with pytest.warns(tapeline.InputWarning, match="no amount column; name it with `columns`"):
        assert rows(tapeline.run(trades)) == []


def test_an_asset_that_is_not_used_is_named():
    with pytest.warns(tapeline.InputWarning, match="`asset` is not used"):
        tapeline.run(market.trades(5), asset="A")


def test_a_computed_quantile_is_the_decimal_that_was_meant():
    assert_same(
        tapeline.run(market.trades(), quantile=99.9 / 100), tapeline.run(market.trades(), quantile="0.999")
    )


def test_a_users_text_is_not_taken_for_a_flag():
    with pytest.raises(tapeline.UsageError, match="a --tz b"):
        tapeline.run(market.trades(5), tz="a --tz b")


def test_the_example_compares_quantiles(tmp_path):
    trades = market.trades(20_000)
    example = Path(__file__).parents[3] / "docs/examples/backtest.py"
    printed = subprocess.check_output(
        [sys.executable, example, write_csv(tmp_path / "t.csv", trades)], text=True
    )
    alerts = tapeline.run(trades, quantile=0.999, min_trades=1000)
    assert f"p99.9: {len(alerts['seq']):,} alerts" in printed
    assert "p99: " in subprocess.check_output([sys.executable, example], text=True)
