// Small files whose alerts and averages are easy to get wrong.
#include "tests/tools/cli/expect_run.hpp"

namespace tapeline::testing {
namespace {

TEST_CASE("an unchanged average publishes no new version") {
  expect_run("--emit averages --last 10", R"(
value,time
1,1700000001
2,1700000002
3,1700000003
4,1700000004
5,1700000005
6,1700000006
7,1700000007
8,1700000008
9,1700000009
10,1700000010
1,1700000011
1,1700000012
1,1700000013
)",
             R"([{"value": 1, "count": 1}, {"value": 1.5}, {"value": 2}, {"value": 2.5}, {"value": 3},
                 {"value": 3.5}, {"value": 4}, {"value": 4.5}, {"value": 5},
                 {"value": 5.5, "version": 10}, {"value": 5.4, "version": 11},
                 {"value": 5.2, "version": 12}])");
  expect_run("--emit averages --last 1 --weighted", R"(
time,asset,price,amount
1700000001,X,5,1
1700000002,X,5,1
1700000003,X,5,2
1700000004,X,5,0
)",
             R"([{"value": 5, "version": 1}, {"value": 5, "version": 2}, {"value": null, "version": 3}])");
}

TEST_CASE("a huge value leaves no residue in the average") {
  expect_run("--emit averages --last 2", R"(
time,price
1700000001,1e9
1700000002,0.1
1700000003,0.2
1700000004,0
1700000005,0
)",
             R"([{"value": 1e9}, {"value": 500000000.05}, {"value": 0.15}, {"value": 0.1}, {"value": 0}])");
  expect_run("--emit averages --last 2 --weighted", R"(
time,asset,price,amount
1700000001,X,1e100,1e100
1700000002,X,1,1
1700000003,X,4,2
)",
             R"([{"value": 1e+100}, {"value": 1e+100}, {"value": 3}])");
}

TEST_CASE("NaN is rejected and does not poison the average") {
  expect_run("--emit averages --last 2", R"(
time,price
1700000001,2
1700000002,4
1700000003,NaN
1700000004,6
1700000005,8
)",
             R"([{"value": 2}, {"value": 3}, {"value": 5}, {"value": 7}])", 1);
  expect_run("--emit candles --interval 1m", R"(
time,asset,price,amount
1700000001,X,2,1
1700000002,X,inf,1
1700000003,X,9,-inf
1700000004,X,1e999,1
1700000005,X,3,1
)",
             R"([{"high": 3, "volume": 2, "trades": 2}])", 1);
}

TEST_CASE("the last N are the last by time") {
  expect_run("--emit averages --last 2", R"(
time,price
1700000010,10
1700000030,30
1700000020,20
1700000005,99
1700000040,40
)",
             R"([{"value": 10}, {"value": 20}, {"value": 25}, {"value": 35}])");
  expect_run("--emit averages --last 2", R"(
time,price
1700000010,1
1700000020,3
1700000010,7
1700000020,9
)",
             R"([{"value": 1}, {"value": 2}, {"value": 5, "time": "2023-11-14T22:13:40Z"}, {"value": 6}])");
}

TEST_CASE("the window is calendar days, and a trade needs no price") {
  expect_run("--emit alerts", R"(
trade_timestamp,user_id,asset,amount
2024-01-01 10:00:00.000,u1,X,1000
2024-01-30 10:00:00.000,u2,X,50
2024-01-31 10:00:00.000,u3,X,60
2024-01-31 10:00:01.000,u4,X,0
2024-01-31 10:00:02.000,u5,X,55
)",
             R"([{"user_id": "u1", "samples": 1, "days": 1}, {"user_id": "u3", "samples": 2, "days": 2}])");
  expect_run("--days 1 --tz Asia/Tokyo", R"(
time,asset,amount
2024-01-01T14:00:00Z,X,1000
2024-01-01T14:59:59Z,X,2
2024-01-01T15:00:00Z,X,1
)",
             R"([{"amount": 1000, "price": null}, {"amount": 1, "samples": 1}])");
  expect_run("--days 2", R"(
time,asset,amount
2024-01-10,X,8
2024-01-09,X,16
2024-01-01,X,64
2024-01-11,X,9
)",
             R"([{"samples": 1}, {"samples": 2, "days": 2}, {"amount": 64, "samples": 2},
                 {"amount": 9, "samples": 2}])");
}

TEST_CASE("a fixed lot size stops alerting, and a larger trade still does") {
  expect_run("--emit alerts", R"(
time,asset,amount
1700000001,F,1
1700000002,F,1
1700000003,F,1
1700000004,F,1
1700000005,F,1
1700000006,F,1
1700000007,F,1
1700000008,F,1
1700000009,F,1
1700000010,F,1
1700000011,F,1
1700000012,F,1
1700000013,F,2
)",
             R"([{"samples": 1}, {"samples": 2}, {"samples": 3}, {"samples": 4}, {"samples": 5},
                 {"samples": 6}, {"samples": 7}, {"samples": 8}, {"samples": 9}, {"samples": 10},
                 {"samples": 13, "amount": 2}])");
  expect_run("--min-trades 10", R"(
time,asset,amount
1700000001,F,100
1700000002,F,100
1700000003,F,100
1700000004,F,100
1700000005,F,100
1700000006,F,100
1700000007,F,100
1700000008,F,100
1700000009,F,100
1700000010,F,100
1700000011,F,100
1700000012,F,1
1700000013,F,101
)",
             R"([{"samples": 10}, {"samples": 13, "amount": 101}])");
}

}  // namespace
}  // namespace tapeline::testing
