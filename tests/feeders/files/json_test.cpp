#include <tapeline/error.hpp>

#include "tests/feeders/files/reading.hpp"

namespace tapeline::testing {
namespace {

const std::string binance_columns = "time=data.T,asset=data.s,price=data.p,amount=data.q,trade_id=data.t";

constexpr std::string_view binance_stream = R"({"result":null,"id":1}
{"stream":"x@bookTicker","data":{"e":"bookTicker","s":"X","b":"9","B":"1","a":"11","A":"1","T":1700000000000}}
{"stream":"x@markPrice","data":{"e":"markPriceUpdate","E":1700000000000,"s":"X","p":"10.1","T":1700006400000}}
{"stream":"x@ticker","data":{"e":"24hrTicker","E":1700000000000,"s":"X","p":"-0.4","q":"90000"}}
{"stream":"!ticker@arr","data":[{"e":"24hrTicker","s":"X","p":"-0.4","q":"90000"}]}
{"stream":"x@trade","data":{"e":"trade","T":1700000000001,"s":"X","t":7,"p":"10.50","q":"0.25","m":true}}
{"stream":"x@trade","data":{"e":"trade","T":1700000000002,"s":"X","t":8,"p":"oops","q":"1","m":true}}
)";

constexpr std::string_view coinbase_stream =
    R"({"type":"subscriptions","channels":[{"name":"matches","product_ids":["X"]}]}
{"type":"last_match","trade_id":1,"size":"1","price":"9","product_id":"X","time":"2024-05-13T10:00:00Z"}
{"type":"heartbeat","last_trade_id":1,"product_id":"X","time":"2024-05-13T10:00:01Z"}
{"type":"received","size":"50","price":"8","product_id":"X","time":"2024-05-13T10:00:01Z"}
{"type":"match","trade_id":2,"size":"2","price":"10","product_id":"X","time":"2024-05-13T10:00:02.000001Z"}
{"type":"ticker","trade_id":2,"last_size":"2","price":"10","product_id":"X","time":"2024-05-13T10:00:02Z"}
)";

TEST_CASE("JSON with the usual names needs no flag, and its numbers may be strings") {
  const Reading reading =
      read_text(R"({"Timestamp": 1700000000.123456789 , "symbol": "X", "price": 1e2, "qty": "2.5"}

{"size":1,"amount":3,"time":"2024-05-13","pair":"\u00d6MV","price":null,"user_id":"a\"b\n","x":{"price":5}}
{"t\u0069me":180000000,"asset":"X","value":4,"user_id":42})");
  CHECK(reading.records == Lines{"2023-11-14T22:13:20.123456789 X 100 2.5",
                                 "2024-05-13T00:00:00 ÖMV - 3 [a\"b\n]", "1975-09-15T08:00:00 X 4 - [42]"});
  CHECK(reading.reports.empty());
}

TEST_CASE("JSON with open, high, low and close is bars") {
  const Reading reading =
      read_text(R"({"e":"kline","k":{"t":300,"o":"1","h":"4","l":"0.5","c":"2","v":"9"}})",
                {.columns = "time=k.t,open=k.o,high=k.h,low=k.l,close=k.c,volume=k.v"});
  CHECK(reading.records == Lines{"1970-01-01T00:05:00 in 1m 1 4 0.5 2 9"});
}

TEST_CASE("of a Binance stream only the trades are read, and a bad one is a bad row") {
  const Reading reading = read_text(binance_stream, {.columns = binance_columns});
  CHECK(reading.records == Lines{"2023-11-14T22:13:20.001 X 10.5 0.25 #7"});
  CHECK(reading.skipped_messages == 5);
  CHECK(reading.reports == Lines{"in.csv:7: the price 'oops' is not a number"});
}

TEST_CASE("of a Coinbase stream only the matches are read, and the replayed one only with its id") {
  const Reading reading = read_text(coinbase_stream, {.columns = "asset=product_id"});
  CHECK(reading.records == Lines{"2024-05-13T10:00:02.000001 X 10 2"});
  CHECK(reading.skipped_messages == 5);
  CHECK(read_text(coinbase_stream, {.columns = "asset=product_id,trade_id=trade_id"}).records ==
        Lines{"2024-05-13T10:00:00 X 9 1 #1", "2024-05-13T10:00:02.000001 X 10 2 #2"});
}

TEST_CASE("a damaged line of JSON is a bad row") {
  const std::string line = GENERATE(
      R"({"time":2,"price":2)", R"({"time":2,"price":2}{"time":2,"price":2})", R"({"time":2 "price":2})",
      R"({"time":2,"price":[2]})", R"({"time":2,"price":true})", R"({"price":2})",
      R"({"price":1,"qty":4,"type":"sell"})", R"({"price":1,"type":"BUY"})",
      R"({"time":2,"price":2,"user_id":{"a":1}})", "pong", "{\"time\":2,\"price\":2,\"user_id\":\"\xFF\"}");
  const Reading reading = read_text("{\"time\":1,\"price\":1}\n" + line + "\n{\"time\":3,\"price\":3}\n");
  CAPTURE(line);
  CHECK(reading.records == Lines{"1970-01-01T00:00:01 in 1 -", "1970-01-01T00:00:03 in 3 -"});
  CHECK_THAT(reading.reports.at(0), ContainsSubstring("in.csv:2: "));
}

TEST_CASE("JSON in which nothing matches is an error") {
  CHECK_THROWS_WITH(read_text(binance_stream),
                    ContainsSubstring("in.csv:1: ") && ContainsSubstring("--columns"));
  CHECK_THROWS_WITH(read_text(R"([{"time":1,"price":1}])"), ContainsSubstring("one object on each line"));
  CHECK_THROWS_WITH(read_text(binance_stream, {.columns = "time=data.T,price=data.p,amount=data.Q"}),
                    ContainsSubstring("nothing at 'data.Q'"));
  CHECK_THROWS_AS(read_text(binance_stream, {.columns = "time,price"}), UsageError);
}

TEST_CASE("JSON may be nested 32 deep and no deeper") {
  const auto nested = [](std::size_t depth) {
    return R"({"time":1,"price":1,"x":)" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  CHECK(read_text(nested(32)).records.size() == 1);
  CHECK_THROWS_WITH(read_text(nested(GENERATE(33, 100'000))),
                    ContainsSubstring("in.csv:1: the JSON is nested deeper than the limit of 32"));
}

}  // namespace
}  // namespace tapeline::testing
