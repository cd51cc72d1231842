#include "tests/recovery/rich_input.hpp"

#include <cmath>

#include "tests/model/market.hpp"

namespace tapeline::testing {
namespace {

void spoil(Record& trade, Random& random) {
  switch (random.between(0, 4)) {
    case 0:
      trade.amount = -1;
      break;
    case 1:
      trade.price = NAN;
      break;
    case 2:
      trade.user_id.assign(max_user_id_bytes + 1, 'x');
      break;
    case 3:
      trade.time_ns = 84'000 * day_ns;  // in 2199
      break;
    default:
      trade.asset = "BA0";  // which has bars up to about now
      trade.time_ns -= 30 * day_ns;
  }
}

}  // namespace

Records rich_input(std::uint64_t seed, std::size_t count) {
  const auto step_ns = 8 * day_ns / static_cast<std::int64_t>(count);
  Market market{
      .records = count, .assets = 6, .mean_step_ns = step_ns, .gap_share = 0, .latest_ns = 6 * day_ns};
  Records input = random_trades(seed, market);
  market.assets = 2;
  market.tick_ns = minute_ns;
  const Records bars = random_bars(seed, market);

  Random random(seed);
  for (std::size_t index = 0; index < count; ++index) {
    Record& record = input[index];
    if (random.chance(0.1)) {
      record = bars[index];
      record.asset.insert(0, "B");
    } else if (index >= 200 && random.chance(0.03)) {
      record = input[index - random.between(1, 200)];
    } else {
      if (random.chance(0.3)) record.asset += "-" + std::to_string(index * 30 / count);
      if (random.chance(0.5)) record.trade_id = index;
      if (random.chance(0.2)) record.user_id.resize(random.between(0, max_user_id_bytes), '.');
      if (random.chance(0.02)) spoil(record, random);
    }
  }
  return input;
}

void publish_part(Producer& producer, const Records& input, std::size_t begin, std::size_t end,
                  Positions positions) {
  for (std::size_t index = begin; index < end; ++index)
    with_record(producer, input, index, positions, [&](const auto& record) { producer.publish(record); });
}

}  // namespace tapeline::testing
