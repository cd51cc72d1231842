#include "feeders/generator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/special_functions/erf.hpp>
#include <fmt/core.h>

namespace tapeline::feeders {
namespace {

constexpr std::size_t batch_size = 256;
constexpr int quantile_bits = 12;
constexpr std::uint32_t quantile_count = 1 << quantile_bits;
constexpr double two_to_the_32 = 4'294'967'296.0;

// SplitMix64. The standard engines would cost more than all the rest of a trade.
std::uint64_t draw(std::uint64_t& state) {
  std::uint64_t mixed = state += 0x9E37'79B9'7F4A'7C15;
  mixed = (mixed ^ mixed >> 30) * 0xBF58'476D'1CE4'E5B9;
  mixed = (mixed ^ mixed >> 27) * 0x94D0'49BB'1331'11EB;
  return mixed ^ mixed >> 31;
}

double log_normal_quantile(double probability) {
  return 10 * std::exp(1.7 * std::numbers::sqrt2 * boost::math::erf_inv(2 * probability - 1));
}

}  // namespace

Generator::Generator(const GeneratorOptions& options)
    : options_(options),
      time_ns_(options.start_ns),
      random_state_(options.seed),
      columns_(zipf_columns(options.assets)),
      amount_quantiles_(quantile_count),
      users_(standard_user_count),
      trades_(batch_size) {
  for (std::uint32_t asset = 0; asset < options.assets; ++asset) {
    names_.push_back(fmt::format("SYM{:03}", asset + 1));
    cents_.push_back(static_cast<std::int64_t>(2'000 + draw(random_state_) % 98'000));
  }
  for (std::uint32_t index = 1; index < quantile_count; ++index) {
    amount_quantiles_[index] = log_normal_quantile(static_cast<double>(index) / quantile_count);
  }
  for (std::uint32_t number = 0; number < standard_user_count; ++number) {
    User& user = users_[number];
    user.size = static_cast<std::uint8_t>(fmt::format_to(user.text.data(), "u{}", number) - user.text.data());
  }
}

std::vector<Generator::Column> Generator::zipf_columns(std::uint32_t assets) {
  double harmonic = 0;
  for (std::uint32_t rank = 1; rank <= assets; ++rank) harmonic += 1.0 / rank;

  std::vector<Column> columns(assets);
  std::vector<double> heights(assets);
  std::vector<std::uint32_t> low;
  std::vector<std::uint32_t> high;
  for (std::uint32_t asset = 0; asset < assets; ++asset) {
    columns[asset] = {UINT32_MAX, asset};
    heights[asset] = assets / (harmonic * (asset + 1));
    (heights[asset] < 1 ? low : high).push_back(asset);
  }
  while (!low.empty() && !high.empty()) {
    const std::uint32_t filled = low.back();
    const std::uint32_t donor = high.back();
    low.pop_back();
    columns[filled] = {static_cast<std::uint32_t>(heights[filled] * two_to_the_32), donor};
    heights[donor] = std::max(0.0, heights[donor] - (1 - heights[filled]));
    if (heights[donor] < 1) {
      high.pop_back();
      low.push_back(donor);
    }
  }
  return columns;
}

// Interpolates in a table, except in the tails, where the curve bends too much for that.
double Generator::amount_for(std::uint32_t random) const {
  constexpr std::uint32_t tail = 2;
  const std::uint32_t index = random >> (32 - quantile_bits);
  double amount = 0;
  if (index >= tail && index < quantile_count - tail) [[likely]] {
    const double fraction = (random << quantile_bits) / two_to_the_32;
    amount = amount_quantiles_[index] + fraction * (amount_quantiles_[index + 1] - amount_quantiles_[index]);
  } else {
    amount = log_normal_quantile((random + 0.5) / two_to_the_32);
  }
  return static_cast<double>(static_cast<std::int64_t>(amount * 10'000) + 1) / 10'000;
}

Batch Generator::next() {
  const std::span<Trade> trades(trades_.data(), std::min<std::uint64_t>(batch_size, options_.count - made_));
  std::uint64_t state = random_state_;
  std::int64_t time_ns = time_ns_;
  for (Trade& trade : trades) {
    const std::uint64_t first = draw(state);
    const std::uint64_t second = draw(state);

    const auto column = static_cast<std::uint32_t>((first >> 32) * options_.assets >> 32);
    const std::array candidates{column, columns_[column].alias};
    const std::uint32_t asset =
        candidates[static_cast<std::uint32_t>(first) < columns_[column].keep_below ? 0 : 1];
    const auto step = static_cast<std::int64_t>((second >> 32 & 1) - (second >> 33 & 1));
    cents_[asset] = std::max<std::int64_t>(1, cents_[asset] + step);
    const User& user = users_[(second >> 34) * standard_user_count >> 30];

    trade.time_ns = time_ns;
    trade.asset = {asset};
    trade.price = static_cast<double>(cents_[asset]) / 100;
    trade.amount = amount_for(static_cast<std::uint32_t>(second));
    trade.user_id = {user.text.data(), user.size};
    time_ns += options_.spacing_ns;
  }
  random_state_ = state;
  time_ns_ = time_ns;
  made_ += trades.size();
  return {.trades = trades};
}

void Generator::extend(std::uint64_t count, std::int64_t spacing_ns) {
  options_.count = made_ + count;
  options_.spacing_ns = spacing_ns;
}

}  // namespace tapeline::feeders
