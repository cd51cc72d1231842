#include "tests/model/candle_scenario.hpp"

#include <algorithm>
#include <vector>

#include "tests/model/clock_changes.hpp"
#include "tests/model/market.hpp"

namespace tapeline::testing {
namespace {

struct Scale {
  std::int64_t bar_ns;
  std::vector<const char*> intervals;
};

views::CandleSettings random_view(Random& random, const Scale& scale, const char* zone) {
  views::CandleSettings view{
      .intervals = {},
      .tz = zone,
      .offset_ns = random.pick({0L, 0L, 570 * minute_ns, -7 * hour_ns, 90 * minute_ns}),
      .grace_ns = random.pick({0L, 2 * second_ns, scale.bar_ns}),
      .lateness_ns = random.pick({0, 1, 5, 60, 3'000}) * scale.bar_ns};
  std::vector<const char*> names = scale.intervals;
  std::shuffle(names.begin(), names.end(), random.engine());
  names.resize(random.between(1, 4));
  for (const char* name : names) view.intervals.push_back(views::Interval::parse(name));
  return view;
}

}  // namespace

CandleScenario random_candle_scenario(std::uint64_t seed, std::size_t bars, std::size_t trades) {
  Random random(seed);
  const ClockChange change = clock_changes.at(seed % clock_changes.size());
  const auto scale = random.pick<Scale>({{minute_ns, {"10s", "1m", "5m", "7m", "1h", "4h"}},
                                         {15 * minute_ns, {"5m", "45m", "1h", "2h", "7h", "1d"}},
                                         {4 * hour_ns, {"4h", "1d", "3d", "1w", "2w", "1mo", "3mo"}}});
  const std::int64_t step_ns = scale.bar_ns / 4;
  Market market{.records = bars,
                .assets = 3,
                .start_ns = at(change.time) - random.between(0, std::int64_t(bars + trades)) * step_ns,
                .mean_step_ns = step_ns,
                .tick_ns = scale.bar_ns,
                .gap_share = 0.003,
                .longest_gap_ns = 100 * scale.bar_ns,
                .late_share = 0.2,
                .latest_ns = 200 * scale.bar_ns};
  Records records = random_bars(seed, market);
  for (Record& bar : records) {
    if (random.chance(0.05)) bar.bar->length_ns *= random.pick({2, 5, 12});
    market.start_ns = std::max(market.start_ns, bar.time_ns);
  }

  market.records = trades;
  market.tick_ns = random.pick({1L, step_ns});
  const Records live = random_trades(seed, market);
  records.insert(records.end(), live.begin(), live.end());

  // Some history comes in only once trading has begun.
  for (std::size_t moved = 0; trades > 0 && moved < bars / 20; ++moved) {
    const auto first_trade = records.begin() + std::int64_t(bars - moved);
    const auto bar = first_trade - random.between(1, std::min(60L, first_trade - records.begin()));
    std::rotate(bar, bar + 1, first_trade + random.between(1, std::int64_t(trades)));
  }
  return {random_view(random, scale, change.zone), records};
}

}  // namespace tapeline::testing
