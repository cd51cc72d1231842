// Small files whose candles are easy to get wrong.
#include "tests/tools/cli/expect_run.hpp"

namespace tapeline::testing {
namespace {

TEST_CASE("a second bar for the same minute replaces the first") {
  expect_run("--emit candles --interval 4h", R"(
dateTime,symbol,open,high,low,close,volume
2025-02-01 01:10:00,FOO,18000,18500,17500,18200,153.45
2025-02-01 01:10:01,FOO,18100,18700,17400,18500,173.45
2025-02-01 01:10:00,BAR,18000,18600,17500,18200,163.45
2025-02-01 01:10:00,BAR,19000,18600,17600,18200,163.45
)",
             R"([{"start": "2025-02-01T00:00:00Z", "asset": "BAR", "open": 19000, "high": 18600,
                 "low": 17600, "close": 18200, "volume": 163.45},
                 {"start": "2025-02-01T00:00:00Z", "asset": "FOO", "open": 18000, "high": 18700,
                 "low": 17400, "close": 18500, "volume": 326.9}])");
  expect_run("--emit candles --interval 1h", R"(
time,asset,open,high,low,close,volume
2025-02-01 01:10:00,X,5,99,1,6,10
2025-02-01 01:11:00,X,6,8,5,7,10
2025-02-09 01:00:00,X,1,1,1,1,1
2025-02-01 01:10:00,X,4,7,3,6,2
)",
             R"([{"open": 4, "high": 8, "low": 3, "close": 7, "volume": 12, "vwap": null, "trades": null},
                 {"volume": 1}])");
  expect_run("--emit averages --last 2", R"(
time,asset,open,high,low,close,volume
2025-02-01 01:10:00,X,1,9,1,2,1
2025-02-01 01:11:00,X,1,9,1,4,1
2025-02-01 01:11:00,X,1,9,1,4,1
2025-02-01 01:10:00,X,1,9,1,8,1
)",
             R"([{"value": 2}, {"value": 3}, {"value": 6, "count": 2, "version": 3}])");
}

TEST_CASE("arrival order breaks a tie in time, and prices may be negative") {
  expect_run("--emit candles --interval 1m", R"(
time,asset,price,amount
2020-04-20T18:00:10Z,CL,1,0.1
2020-04-20T18:00:10Z,CL,0,0.2
2020-04-20T18:00:10Z,CL,-3,0
)",
             R"([{"open": 1, "high": 1, "low": -3, "close": -3, "volume": 0.3, "trades": 3}])");
  expect_run("--emit candles --interval 1m", R"(
time,asset,price,amount
2020-04-20T18:00:20Z,CL,-1,1
2020-04-20T18:00:10Z,CL,-2,1
2020-04-20T18:00:10Z,CL,-3,1
2020-04-20T18:00:20Z,CL,-4,1
)",
             R"([{"open": -2, "high": -1, "low": -4, "close": -4, "vwap": -2.5}])");
}

TEST_CASE("a trade days late amends its candle") {
  expect_run("--emit candles --interval 1m", R"(
time,asset,price,amount
2024-05-01T10:00:30Z,X,10,1
2024-05-04T10:00:00Z,X,20,1
2024-05-01T10:00:05Z,X,8,3
2024-05-04T10:00:01Z,X,21,1
)",
             R"([{"open": 8, "close": 10, "volume": 4, "vwap": 8.5},
                 {"open": 20, "close": 21, "volume": 2}])");
  expect_run("--emit candles --interval 1m,1d", R"(
time,asset,price,amount
2024-05-04T10:00:00Z,X,20,1
2024-05-01T10:00:05Z,X,8,3
2024-05-04T10:00:01Z,X,21,1
)",
             R"([{"start": "2024-05-01T00:00:00Z", "volume": 3},
                 {"start": "2024-05-01T10:00:00Z", "volume": 3}, {"interval": "1d", "volume": 2},
                 {"interval": "1m", "volume": 2}])");
}

TEST_CASE("one time far in the future harms nothing else") {
  expect_run("--emit candles --interval 1m", R"(
time,asset,price,amount
2024-05-01T10:00:10Z,X,10,1
2099-05-01T10:00:15Z,X,99,1
2024-05-01T10:00:20Z,X,11,1
)",
             R"([{"high": 11, "trades": 2}])", 1);
  expect_run("--emit alerts", R"(
time,asset,price,amount
2024-05-01T10:00:10Z,X,1,50
2099-05-01T10:00:15Z,X,1,1
2024-05-01T10:00:20Z,X,1,2
)",
             R"([{"amount": 50}])", 1);
}

TEST_CASE("a feed that changes from ms to us is read right") {
  expect_run("--emit candles --interval 1d", R"(
time,asset,price,amount
1735689599999,X,10,1
1735689600000001,X,11,1
)",
             R"([{"start": "2024-12-31T00:00:00Z"}, {"start": "2025-01-01T00:00:00Z"}])");
  expect_run("--emit candles --interval 1d", R"(
time,asset,price,amount
1735689600,X,1,1
1735689600.5,X,2,1
1735689601000,X,3,1
1735689602000000000,X,4,1
)",
             R"([{"start": "2025-01-01T00:00:00Z", "close": 4, "trades": 4}])");
}

TEST_CASE("weeks start on Monday") {
  expect_run("--emit candles --interval 1w", R"(
time,asset,price,amount
2024-01-07T23:59:59Z,X,1,1
2024-01-08T00:00:00Z,X,2,1
)",
             R"([{"start": "2024-01-01T00:00:00Z"}, {"start": "2024-01-08T00:00:00Z"}])");
  expect_run("--emit candles --interval 1w --tz Asia/Tokyo", R"(
time,asset,price,amount
2024-01-07T14:59:59Z,X,1,1
2024-01-07T15:00:00Z,X,2,1
)",
             R"([{"start": "2023-12-31T15:00:00Z"}, {"start": "2024-01-07T15:00:00Z"}])");
  expect_run("--emit candles --interval 2w", R"(
time,asset,price,amount
1969-12-28T12:00:00Z,X,1,1
1970-01-11T12:00:00Z,X,2,1
)",
             R"([{"start": "1969-12-15T00:00:00Z"}, {"start": "1969-12-29T00:00:00Z"}])");
}

TEST_CASE("months follow the calendar") {
  expect_run("--emit candles --interval 1mo", R"(
time,asset,price,amount
2024-02-29T23:00:00Z,X,1,1
2024-03-01T00:00:00Z,X,2,1
)",
             R"([{"start": "2024-02-01T00:00:00Z"}, {"start": "2024-03-01T00:00:00Z"}])");
  expect_run("--emit candles --interval 3mo", R"(
time,asset,price,amount
2023-12-31T23:59:59Z,X,1,1
2024-03-31T23:59:59Z,X,2,1
2024-04-01T00:00:00Z,X,3,1
)",
             R"([{"start": "2023-10-01T00:00:00Z"}, {"start": "2024-01-01T00:00:00Z"},
                 {"start": "2024-04-01T00:00:00Z"}])");
}

TEST_CASE("the day that summer time ends has 25 hours") {
  expect_run("--emit candles --interval 1d --tz America/New_York", R"(
time,asset,price,amount
2024-11-03T04:00:00Z,X,1,1
2024-11-04T04:59:59Z,X,2,1
2024-11-04T05:00:00Z,X,3,1
)",
             R"([{"start": "2024-11-03T04:00:00Z", "trades": 2},
                 {"start": "2024-11-04T05:00:00Z", "trades": 1}])");
}

TEST_CASE("the day that summer time begins has 23 hours, and an offset follows the local clock") {
  expect_run("--emit candles --interval 1d --tz America/New_York", R"(
time,asset,price,amount
2024-03-10T05:00:00Z,X,1,1
2024-03-11T03:59:59Z,X,2,1
2024-03-11T04:00:00Z,X,3,1
)",
             R"([{"start": "2024-03-10T05:00:00Z", "trades": 2}, {"start": "2024-03-11T04:00:00Z"}])");
  expect_run("--emit candles --interval 1d --tz America/New_York --offset 9h30m", R"(
time,asset,price,amount
2024-03-10T13:29:59Z,X,1,1
2024-03-10T13:30:00Z,X,2,1
)",
             R"([{"start": "2024-03-09T14:30:00Z"}, {"start": "2024-03-10T13:30:00Z"}])");
}

TEST_CASE("a repeated hour has its own candle") {
  expect_run("--emit candles --interval 1h --tz America/New_York", R"(
time,asset,price,amount
2024-11-03T05:30:00Z,X,1,1
2024-11-03T06:30:00Z,X,2,1
)",
             R"([{"start": "2024-11-03T05:00:00Z"}, {"start": "2024-11-03T06:00:00Z"}])");
  expect_run("--emit candles --interval 30m --tz Europe/London", R"(
time,asset,price,amount
2024-10-27T00:45:00Z,X,1,1
2024-10-27T01:45:00Z,X,2,1
)",
             R"([{"start": "2024-10-27T00:30:00Z"}, {"start": "2024-10-27T01:30:00Z"}])");
}

TEST_CASE("a repeated trade id is dropped, and a backfilled one is not") {
  expect_run(
      "--emit candles --interval 1m --columns time=time,asset=asset,price=price,amount=amount,trade_id=id",
      R"(
time,asset,price,amount,id
2024-05-01T10:00:01Z,X,10,5,1
2024-05-01T10:00:04Z,X,11,5,4
2024-05-01T10:00:04Z,X,11,5,4
2024-05-01T10:00:02Z,X,12,5,2
)",
      R"([{"volume": 15, "trades": 3, "high": 12, "close": 11}])");
  expect_run("--emit candles --interval 1m --columns time,asset,price,amount,trade_id", R"(
2024-05-01T10:00:01Z,X,10,5,1
2024-05-01T10:00:02Z,Y,10,5,1
2024-05-01T10:00:03Z,X,99,9,1
)",
             R"([{"asset": "X", "high": 10, "trades": 1}, {"asset": "Y", "trades": 1}])");
}

TEST_CASE("a spreadsheet export with a title, semicolons and decimal commas") {
  expect_run("--emit candles --interval 1m", R"(
Trades, May 2024

Timestamp;Symbol;Price;Qty
13.05.2024 10:00:01;ÖMV;10,5;2
;;;
13.05.2024 10:00:02;ÖMV;10,75;1,5
)",
             R"([{"start": "2024-05-13T10:00:00Z", "asset": "ÖMV", "open": 10.5, "close": 10.75,
                 "volume": 3.5}])");
  expect_run("--emit candles --interval 1m", R"(
Export
 QTY 	<Ticker>	PRICE	Date	Time

2	ÖMV	10.5	05/13/2024	10:00:01
)",
             R"([{"start": "2024-05-13T10:00:00Z", "asset": "ÖMV", "open": 10.5, "volume": 2}])");
}

}  // namespace
}  // namespace tapeline::testing
