#include "tests/support/market_data.hpp"

#include "tests/feeders/files/reading.hpp"

namespace tapeline::testing {
namespace {

struct Sample {
  std::string path;
  std::size_t count;
  std::string first;
  std::string columns;
};

TEST_CASE("files from exchanges and vendors are read whole") {
  const std::vector<Sample> samples{
      {"trades/binance_agg.csv", 5, "2023-10-29T23:58:04.463 X 6 1"},
      {"trades/binance_futures.csv", 1999, "2024-04-20T00:00:00.068 X 3054.91 0.1"},
      {"trades/binance_spot.csv", 20, "2025-01-01T00:00:00.010866 X 93576 0.00136"},
      {"trades/binance_stream.jsonl.gz", 21'313, "2024-08-08T23:54:16.322 BTCUSDT 61800.3 0.006",
       "time=data.T,asset=data.s,price=data.p,amount=data.q"},
      {"trades/bitstamp.csv.gz", 9999, "2011-09-13T13:53:36 X 5.8 1", "time,price,amount"},
      {"trades/bybit.csv", 15, "2023-10-10T23:58:07.4922 FXSUSDT 5.239 0.86"},
      {"trades/coinbase.csv.gz", 5882, "2023-09-05T16:00:01.281719 BTC-USD 25741.02 0.02188038"},
      {"trades/kraken.csv", 486, "2023-01-02T00:48:56 X 90.07 1.1", "time,price,amount"},
      {"trades/tardis.csv.gz", 9999, "2020-02-22T00:00:02.111 BTCUSDT 9682 0.132"},
      {"trades/us_equities.csv.gz", 828'541, "2013-10-07T08:00:00.464 SPY 167.41 100"},
      {"trades/xrp_eth.csv.gz", 12'477, "2019-10-11T00:00:11.62 X 0.00141342 23"},
      {"bars/binance_btc_1h.csv.gz", 2158,
       "2021-01-01T00:00:00 X 1h 28923.63 29031.34 28690.17 28995.13 2311.811445"},
      {"bars/binance_eth_1m.csv.gz", 65'178,
       "2024-01-01T00:00:00 X 1m 2283.84 2284.79 2282.97 2283.89 1365.349"},
      {"bars/metatrader5.csv", 16, "2023-01-03T16:00:00 X 1h 243.52 245.74 241.2 241.21 0"},
      {"bars/ninjatrader_spy_1m.csv.gz", 17'577, "2011-03-01T09:01:00 X 1m 133.9 134.01 133.9 133.98 3778",
       "time,open,high,low,close,volume"},
      {"bars/tradingview_btc_1d.csv", 1957,
       "2017-08-17T00:00:00 X 24h 4261.48 4485.39 4200.74 4285.08 795.150377"},
      {"bars/xrp_eth_1m.csv", 2469,
       "2019-10-11T00:00:00 X 1m 0.00141342 0.00141557 0.00141266 0.00141418 1482"},
      {"bars/xrp_eth_5m.csv", 706,
       "2019-10-11T00:00:00 X 5m 0.00141342 0.00141658 0.00141192 0.00141192 3478"},
      {"bars/yahoo_spy_1d.csv", 252, "2011-01-03T00:00:00 X 24h 126.71 127.6 125.7 127.05 138725200"},
  };
  for (const Sample& sample : samples) {
    const auto path = market_data(sample.path);
    if (!path) continue;
    CAPTURE(sample.path);
    feeders::FileSource source({.paths = {*path}, .columns = sample.columns, .asset = "X"});
    feeders::Batch batch = source.next();
    CHECK(describe(batch, source).at(0) == sample.first);
    std::size_t count = 0;
    for (; !batch.empty(); batch = source.next()) count += batch.size();
    CHECK(count == sample.count);
    CHECK(source.rejected_rows() == 0);
  }
}

}  // namespace
}  // namespace tapeline::testing
