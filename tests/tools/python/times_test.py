"""A table's times are read as a file's are."""

import datetime
import io

import market
import numpy as np
import pandas as pd
import pytest
import tapeline
from market import START_NS, assert_same, polars, pyarrow, rows

TIMES = {
    "ms": lambda times: times.astype("datetime64[ms]"),
    "tens of seconds": lambda times: times.astype("datetime64[10s]"),
    "unsigned": lambda times: times.astype(np.uint64),
    "epoch ms": lambda times: times.view(np.int64) // 10**6,
    "epoch s, as floats": lambda times: times.view(np.int64) / 1e9,
    "epochs that change their unit": lambda times: times.view(np.int64) // np.repeat([10**6, 10**3], 2500),
    "a list of ns": lambda times: times.tolist(),
    "text": np.datetime_as_string,
    "datetimes": lambda times: times.astype("datetime64[us]").tolist(),
    "pandas with a zone": lambda times: pd.Series(times).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
    "pandas text": lambda times: pd.Series(times).astype(str),
    "polars with a zone": lambda times: polars().Series(times).dt.convert_time_zone("Asia/Tokyo"),
    "polars text": lambda times: polars().Series(times).cast(str),
    "arrow": lambda times: pyarrow().chunked_array([times[:9], times[9:]]),
}


@pytest.mark.parametrize("form", TIMES)
@pytest.mark.parametrize("emit", ["alerts", "averages"])
def test_times_in_any_form_are_the_same_instants(form, emit):
    trades = market.trades()
    trades["time"] -= trades["time"] % 10**10
    times = TIMES[form](trades["time"].view("datetime64[ns]"))
    assert_same(tapeline.run(trades | {"time": times}, emit), tapeline.run(trades, emit))


FILES = {
    "dates": "date,price\n2024-05-13,1\n2024-05-14,2\n",
    "compact dates": "date,price\n20240513,1\n20240514,2\n",
    "day first": "time,price\n01.05.2024 10:00,1\n13.05.2024 10:00,2\n",
    "date and time": "<DATE>,<TIME>,price\n2024.05.13,09:30:00,1\n2024.05.13,16:00:00,2\n",
    "date and time as numbers": "date,time,price\n20240513,100000,1\n20240513,160000,2\n",
    "a date beside whole times": "date,time,price\n2024-05-13,1715594401,1\n2024-05-13,1715599999,2\n",
    "fractional seconds": "time,price\n1715594401.123456,1\n1715594402.9997,2\n",
    "counters": "time,price\n1,1\n2,2\n",
    "newest first, with a blank": "time,price\n1715594403,3\n,9\n1715594402,2\n1715594401,1\n",
    "a blank first": "time,price\n,9\n2024-05-13 10:00,1\n2024-05-13 10:01,2\n",
    "a stray zero": "time,price\n1715594401,1\n0,9\n1715594402,2\n",
}
NEW_YORK = {"asset": "A", "tz": "America/New_York", "offset": "9h30m", "on_bad_rows": "warn"}


@pytest.mark.filterwarnings("ignore::tapeline.InputWarning")
@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("reader", ["pandas", "polars", "arrow"])
@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_a_frame_gives_what_its_file_does(tmp_path, name, reader, zone):
    (path := tmp_path / "t.csv").write_text(FILES[name])
    read = {
        "pandas": lambda: pd.read_csv(path),
        "polars": lambda: polars().read_csv(path),
        "arrow": lambda: pytest.importorskip("pyarrow.csv").read_csv(path),
    }[reader]
    found, expected = (
        tapeline.run(source, "averages", input_tz=zone, **NEW_YORK) for source in (read(), path)
    )
    assert_same(found, expected)


def test_dates_in_any_form_start_the_candles_day(idle_engine):
    frame = pd.read_csv(io.StringIO(FILES["dates"]), parse_dates=["date"])
    starts = [(pd.Timestamp(f"2024-05-{day}T09:30-04:00").value,) for day in (13, 14)]
    for table in (frame, frame.set_index("date"), frame.assign(date=frame["date"].dt.date)):
        assert rows(tapeline.run(table, "averages", **NEW_YORK), "time") == starts
    idle_engine.start("--tz=America/New_York", "--offset=9h30m")
    with tapeline.Producer(engine=idle_engine.name) as feed:
        feed.publish_columns(frame, asset="A")
    assert rows(tapeline.query("trades", engine=idle_engine.name), "time") == starts


def test_a_lone_midnight_is_a_date_only_for_a_daily_bar():
    midnight = {"time": pd.to_datetime(["2024-05-13"])}
    trade = tapeline.run(midnight | {"price": [1]}, "averages", **NEW_YORK)
    prices = {name: [1] for name in ("open", "high", "low", "close")}
    bar = tapeline.run(midnight | prices, "averages", bar_length="1d", **NEW_YORK)
    assert (trade["time"][0], bar["time"][0]) == (
        np.datetime64("2024-05-13"),
        np.datetime64("2024-05-13T13:30"),
    )


def test_an_index_of_times_comes_before_a_column_of_dates():
    trades = market.trades()
    frame = pd.DataFrame(trades, index=trades["time"].view("datetime64[ns]")).drop(columns="time")
    frame["date"] = frame.index.date
    for table in (frame, frame.rename_axis("Date"), frame.set_index("asset", append=True)):
        assert_same(tapeline.run(table), tapeline.run(trades))


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/02/2024 10:00"], r"row 0: .* day first or month first; give `time_format`"),
        (np.array([45425.4]), "spreadsheet"),
        (np.array([13052024]), "may be a date or a count"),
        (["noon"], "row 0: .noon. is not a time"),
        (pd.to_datetime([START_NS // 10**6]), "January 1970"),
    ],
)
def test_doubtful_times_are_refused(times, message):
    with pytest.raises(tapeline.Error, match=message):
        tapeline.run({"time": times, "asset": "A", "amount": [1]})


def test_a_format_settles_the_doubt():
    table = {"time": ["01/02/2024 10:00"], "asset": "A", "amount": [1]}
    alerts = tapeline.run(table, time_format="%d/%m/%Y %H:%M", input_tz="America/New_York")
    assert rows(alerts, "time") == [(pd.Timestamp("2024-02-01T15:00Z").value,)]


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (np.array(["2024-05-13T10", "NaT"], "datetime64[s]"), "missing"),
        (np.array(["2024-05-13", "NaT"], "datetime64[s]"), "missing"),
        ([START_NS, None], "missing"),
        (["2024-05-13", "soon"], ".soon. is not a time"),
        (np.array(["2024-05-13T10", "9999-01-01"], "datetime64[s]"), "future"),
        ([datetime.date(2024, 5, 13), datetime.date(9999, 1, 1)], "future"),
        (np.array(["2024", "1000"], "datetime64[Y]"), "1700"),
    ],
)
def test_a_bad_time_is_a_bad_row(times, cause):
    with pytest.raises(tapeline.BadRows, match=f"^row 1: .*{cause}") as caught:
        tapeline.run({"time": times, "asset": "A", "amount": [1, 2]})
    assert rows(caught.value.results, "amount") == [(1,)]
