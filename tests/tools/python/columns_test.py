"""Every way of holding a column gives the same records, and a wrong column publishes nothing."""

import decimal
import io

import market
import numpy as np
import pandas as pd
import pytest
import tapeline
from market import START_NS, assert_same, polars, pyarrow, rows


def in_chunks(values, kind, encode=lambda array: array):
    """Sliced, so that each chunk has an offset."""
    arrow = pyarrow()
    whole = encode(arrow.array(["pad", *(value or None for value in values)], getattr(arrow, kind)()))
    return arrow.chunked_array([whole[1:8], whole[8:8], whole[8:3000], whole[3000:]])


def string_dtype(values):
    if not hasattr(getattr(np, "dtypes", None), "StringDType"):
        pytest.skip("it needs NumPy 2")
    return values.astype(np.dtypes.StringDType())


TEXTS = {
    "list": list,
    "unicode": lambda values: values.astype(str),
    "big-endian unicode": lambda values: values.astype(">U128"),
    "bytes": lambda values: np.array([value.encode() for value in values]),
    "strided": lambda values: np.repeat(values, 2)[::2],
    "unshared objects": lambda values: np.array([value.encode().decode() for value in values], object),
    "masked": lambda values: np.ma.array(np.where(values == "", "?", values).astype(str), mask=values == ""),
    "numpy strings": string_dtype,
    "pandas": lambda values: pd.Series([value or np.nan for value in values]),
    "pandas string": lambda values: pd.Series([value or None for value in values], dtype="string"),
    "pandas category": lambda values: pd.Series([value or None for value in values], dtype="category"),
    "pandas arrow": lambda values: pd.Series(
        in_chunks(values, "string"), dtype=pd.ArrowDtype(pyarrow().string())
    ),
    "polars": lambda values: polars().Series([value or None for value in values]),
    "polars categorical": lambda values: polars().Series(
        [v or None for v in values], dtype=polars().Categorical
    ),
    "polars enum": lambda values: polars().Series(list(values), dtype=polars().Enum(sorted(set(values)))),
    "arrow string": lambda values: in_chunks(values, "string"),
    "arrow large string": lambda values: in_chunks(values, "large_string"),
    "arrow view": lambda values: in_chunks(values, "string_view"),
    "arrow dictionary": lambda values: in_chunks(values, "string", lambda array: array.dictionary_encode()),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text_in_any_form_is_stored_as_it_was(engine, form):
    trades = market.trades()
    with tapeline.Producer(engine=engine.name) as feed:
        feed.publish_columns(**trades | {name: TEXTS[form](trades[name]) for name in ("asset", "user_id")})
    stored = tapeline.query("trades", engine=engine.name)
    assert rows(stored, *trades) == [(*row[:-1], row[-1] or None) for row in rows(trades)]


@pytest.mark.parametrize("form", TEXTS)
def test_a_long_user_id_in_any_form_is_rejected_by_every_view(form):
    trades = market.trades()
    trades["user_id"][4000] = "é" * 65
    with pytest.raises(tapeline.BadRows, match="row 4000: the user id is longer"):
        tapeline.run(trades | {"user_id": TEXTS[form](trades["user_id"])}, "candles")


ABSENT = {
    "None": lambda: [None, decimal.Decimal(2)],
    "masked": lambda: np.ma.array([7, 2], mask=[True, False]),
    "pandas": lambda: pd.Series([None, 2], dtype="Int32"),
    "polars": lambda: polars().Series([None, 2.0]),
    "arrow": lambda: pyarrow().chunked_array([[None], [2.0]], "float32"),
}


@pytest.mark.parametrize("form", ABSENT)
def test_a_null_is_an_absent_value(form):
    table = {"time": [START_NS] * 2, "asset": "A", "price": ABSENT[form](), "amount": [1, 2]}
    assert rows(tapeline.run(table), "price") == [(None,), (2.0,)]


def test_nan_is_absent_when_asked_or_when_tapeline_gave_it():
    table = {"time": [START_NS] * 2, "asset": "A", "price": np.array([np.nan, 2]), "amount": [1, 2]}
    alerts = tapeline.run(table, nan_is_absent=True)
    assert rows(alerts, "price") == [(None,), (2.0,)]
    assert_same(tapeline.run(pd.DataFrame(alerts)), alerts)


TABLES = {
    "pandas": pd.DataFrame,
    "pandas by time": lambda table: pd.DataFrame(table).set_index("Timestamp"),
    "structured": lambda table: pd.DataFrame(table).to_records(index=False),
    "polars": lambda table: polars().DataFrame(
        {name: list(c) if c.dtype == object else c for name, c in table.items()}
    ),
    "arrow": lambda table: pyarrow().table(table),
}


@pytest.mark.parametrize("form", TABLES)
def test_a_table_has_its_columns_found_by_their_usual_names(form):
    trades = market.trades()
    table = dict(zip(["Timestamp", " Symbol", "PRICE", "qty", "User ID"], trades.values(), strict=True))
    table["Timestamp"] = table["Timestamp"].view("datetime64[ns]")
    ignored = {name: np.ones(5000, int) for name in ("volume", "value", "trade_id", "position", "side")}
    assert_same(tapeline.run(TABLES[form](ignored | table)), tapeline.run(trades))


def spoiled(column, value):
    column = column.astype(object)
    column[-1] = value
    return column


WRONG = {
    "shorter": (
        "price",
        lambda column: column[:-1],
        tapeline.UsageError,
        "differ in length.*price has 4,999",
    ),
    "two dimensions": ("price", lambda column: column.reshape(-1, 1), tapeline.UsageError, "one dimension"),
    "scalar": ("price", lambda column: 1.5, TypeError, "price column must be an array"),
    "text for numbers": (
        "price",
        lambda column: column.astype(str),
        TypeError,
        "price column must hold numbers",
    ),
    "text among numbers": ("amount", lambda column: spoiled(column, "1"), TypeError, "must hold numbers"),
    "flags for numbers": ("amount", lambda column: column > 1, TypeError, "must hold numbers, not bool"),
    "rounded times": ("time", lambda column: column * 1.0, TypeError, "has rounded such large times"),
    "flags for times": ("time", lambda column: column > 0, TypeError, "time column must hold datetimes"),
    "a word among times": ("time", lambda column: spoiled(column, "soon"), tapeline.UsageError, "row 4999"),
    "numbers for assets": ("asset", lambda column: np.arange(5000), TypeError, "asset column must hold text"),
    "a number among assets": ("asset", lambda column: spoiled(column, 7), TypeError, "asset must be a str"),
    "no asset": ("asset", lambda column: spoiled(column, None), tapeline.UsageError, "row 4999: the asset"),
    "long asset": (
        "asset",
        lambda column: spoiled(column, "x" * 65),
        tapeline.UsageError,
        "at most 64 bytes",
    ),
    "a list among users": ("user_id", lambda column: spoiled(column, []), TypeError, "user_id must be a str"),
    "a surrogate": ("user_id", lambda column: spoiled(column, "\udc80"), tapeline.UsageError, "Unicode"),
    "negative id": ("trade_id", lambda column: np.arange(5000) - 1, tapeline.UsageError, "not from 0 to"),
    "fractional id": ("trade_id", lambda column: np.full(5000, 0.5), TypeError, "must hold whole numbers"),
    "falling position": ("position", lambda column: np.arange(5000) % 4999, tapeline.UsageError, "rise"),
    "misspelt": ("amout", lambda column: np.ones(5000), tapeline.UsageError, "'amout' is not a field"),
}


def test_a_wrong_column_publishes_nothing_and_the_producer_goes_on(engine):
    trades = market.trades()
    with tapeline.Producer("feed", engine=engine.name) as feed:
        for field, spoil, error, message in WRONG.values():
            with pytest.raises(error, match=message):
                feed.publish_columns(**trades | {field: spoil(trades.get(field))})
        with pytest.raises(tapeline.UsageError, match="has an asset column"):
            feed.publish_columns(trades, asset="other")
        assert feed.published == 0
        feed.publish_columns(**trades)
        assert feed.flush() == (5000, 0, 0, {})


def test_an_asset_of_the_wrong_type_far_down_ends_a_run():
    trades = market.trades(300_000)
    with pytest.raises(TypeError, match="asset must be a str"):
        tapeline.run(trades | {"asset": spoiled(trades["asset"], 7)}, "candles")


@pytest.mark.parametrize("emit", ["alerts", "candles"])
@pytest.mark.parametrize("form", ["list", "pandas category", "polars"])
def test_a_missing_or_long_asset_is_a_bad_row(emit, form):
    trades = market.trades(140_000)
    good = {name: np.delete(column, [135_000, 135_001]) for name, column in trades.items()}
    trades["asset"][135_000:135_002] = ["", "x" * 65]
    with pytest.raises(tapeline.BadRows, match=r"row 135000: the asset is missing.*\nrow 135001") as caught:
        tapeline.run(trades | {"asset": TEXTS[form](trades["asset"])}, emit)
    assert_same(caught.value.results, tapeline.run(good, emit))


@pytest.mark.parametrize(
    "make",
    [
        lambda: [7, None],
        lambda: np.array([7, np.nan]),
        lambda: pd.Series([7, None], dtype="Int64"),
        lambda: polars().Series([7, None]),
    ],
)
def test_ids_may_be_whole_numbers_with_blanks(make):
    table = {"time": [START_NS] * 2, "asset": "A", "amount": [1, 2], "user_id": make(), "trade_id": make()}
    assert rows(tapeline.run(table), "user_id", "trade_id") == [("7", 7), (None, None)]


@pytest.mark.parametrize("reader", [lambda: pd, polars])
def test_columns_that_are_all_blank_are_absent(reader):
    frame = reader().read_csv(io.BytesIO(b"time,asset,price,amount,user_id\n1715594401,A,,2,\n"))
    assert rows(tapeline.run(frame, nan_is_absent=True), "price", "amount", "user_id") == [(None, 2, None)]
