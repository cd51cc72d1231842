#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include <tapeline/records.hpp>

#include "ipc/time_units.hpp"

namespace tapeline::perf {

inline constexpr std::uint32_t bar_assets = 500;

// A minute bar for each asset in turn, around a trade's price.
inline Bar minute_bar(std::int64_t start_ns, std::int64_t number, const Trade& trade) {
  const double price = trade.price.value_or(0);
  const Asset asset{static_cast<std::uint32_t>(number % bar_assets)};
  return {start_ns + number / bar_assets * minute_ns,
          minute_ns,
          asset,
          price,
          price + 1,
          price - 1,
          price,
          trade.amount.value_or(0)};
}

// Bars of 4 hours that move by about 0.5% each, in cents and whole log-normal volumes.
class RandomBars {
 public:
  Bar next(std::int64_t time_ns, double last_close) {
    const double open = in_cents(last_close * (1 + 0.0005 * normal()));
    const double close = in_cents(open * (1 + 0.005 * normal()));
    return {.time_ns = time_ns,
            .length_ns = 4 * hour_ns,
            .open = open,
            .high = in_cents(std::max(open, close) * (1 + 0.002 * std::abs(normal()))),
            .low = in_cents(std::min(open, close) * (1 - 0.002 * std::abs(normal()))),
            .close = close,
            .volume = std::round(50'000 * std::exp(normal()))};
  }

 private:
  static double in_cents(double price) { return std::round(price * 100) / 100; }
  double normal() { return normal_(engine_); }

  std::mt19937_64 engine_{1};
  std::normal_distribution<double> normal_;
};

}  // namespace tapeline::perf
