#include "tests/model/market.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <string>

namespace tapeline::testing {
namespace {

void make_odd(Record& trade, Random& random) {
  switch (random.between(0, 4)) {
    case 0:
      trade.price.reset();
      break;
    case 1:
      trade.amount.reset();
      break;
    case 2:
      trade.amount = 0;
      break;
    case 3:
      trade.price = 0;
      break;
    default:
      trade.price = -*trade.price;
  }
}

}  // namespace

std::vector<std::uint64_t> seeds(std::uint64_t count) {
  const char* rounds = std::getenv("TAPELINE_TEST_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
  std::vector<std::uint64_t> all(count * (rounds != nullptr ? std::max(1UL, std::stoul(rounds)) : 1));
  std::iota(all.begin(), all.end(), 1);
  return all;
}

Records random_trades(std::uint64_t seed, const Market& market) {
  Random random(seed);
  std::vector<double> prices(market.assets, 100);
  std::vector<double> sizes(market.assets, 10);
  std::int64_t now_ns = market.start_ns;
  Records trades;
  while (trades.size() < market.records) {
    now_ns += random.between(0, 2 * market.mean_step_ns);
    if (random.chance(market.gap_share)) now_ns += random.between(0, market.longest_gap_ns);
    // Most late records are only a little late.
    const std::int64_t delay_ns =
        random.chance(market.late_share) ? random.between(0, market.latest_ns >> random.between(0, 6)) : 0;

    const std::int64_t asset = random.between(0, market.assets - 1);
    prices[asset] *= std::exp(0.01 * random.normal());
    sizes[asset] = std::clamp(sizes[asset] * std::exp(0.05 * random.normal()), 1e-3, 1e6);

    Record trade{floor_to_multiple(now_ns - delay_ns, market.tick_ns), 'A' + std::to_string(asset),
                 prices[asset], sizes[asset] * std::exp(random.normal()),
                 'u' + std::to_string(trades.size())};
    if (random.chance(market.lot_share)) trade.amount = 100;
    if (random.chance(market.odd_share)) make_odd(trade, random);
    trades.push_back(trade);
  }
  return trades;
}

Records random_bars(std::uint64_t seed, const Market& market) {
  Random random(~seed);
  Records bars;
  for (const Record& trade : random_trades(seed, market)) {
    const double close = trade.price.value_or(1);
    const double open = close + random.normal();
    const Record::BarShape shape{market.tick_ns, open, std::max(open, close) + std::abs(random.normal()),
                                 std::min(open, close) - std::abs(random.normal())};
    const Record bar{trade.time_ns, trade.asset, close, trade.amount.value_or(0), {}, {}, 0, shape};
    const std::int64_t count = std::ssize(bars);
    const bool repeats = count > 0 && random.chance(0.05);
    bars.push_back(repeats ? bars[random.between(std::max(0L, count - 20), count - 1)] : bar);
  }
  return bars;
}

}  // namespace tapeline::testing
