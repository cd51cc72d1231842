// A floor for the views: the least work that the three defaults could take, in one loop.
//
// It checks nothing, knows no late trade, midnight or time zone, rounds its sums, reports no result, and
// handles amounts from 2^-14 to 2^18 alone.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "engine/views/block.hpp"
#include "engine/views/bucket.hpp"
#include "ipc/time_units.hpp"

namespace tapeline::perf {

class BareViews {
 public:
  explicit BareViews(std::uint32_t assets) : states_(assets), counts_(assets) {}

  void apply(const views::Block& block, views::Rows rows) {
    for (std::uint32_t row = rows.begin; row < rows.end; ++row)
      prefetch(&counts_[block.asset[row]][bucket_at(block, row)]);
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      State& state = states_[block.asset[row]];
      judge(state, counts_[block.asset[row]], bucket_at(block, row));
      state.minute.add<minute_ns>(block.time_ns[row], block.price[row], block.amount[row]);
      state.four_hours.add<4 * hour_ns>(block.time_ns[row], block.price[row], block.amount[row]);
      state.prices[state.samples % state.prices.size()] = block.price[row];
    }
  }

  std::uint64_t alerts() const { return alerts_; }

 private:
  static constexpr std::uint32_t bucket_count = 32 << 10;
  using Counts = std::array<std::uint32_t, bucket_count>;

  struct Candle {
    template <std::int64_t LengthNs>
    void add(std::int64_t time_ns, double price, double amount) {
      if (time_ns >= end_ns) *this = {(time_ns / LengthNs + 1) * LengthNs, price, price, price};
      high = std::max(high, price);
      low = std::min(low, price);
      close = price;
      volume += amount;
      turnover += price * amount;
    }

    std::int64_t end_ns = 0;
    double open = 0;
    double high = 0;
    double low = 0;
    double close = 0;
    double volume = 0;
    double turnover = 0;
  };

  struct State {
    std::uint64_t samples = 0;
    std::uint64_t at_or_above = 0;
    std::uint32_t cursor = 0;
    Candle minute;
    Candle four_hours;
    std::array<double, 10> prices{};
  };

  static std::uint32_t bucket_at(const views::Block& block, std::uint32_t row) {
    return (views::bucket_of(block.amount[row]) - views::bucket_of(0x1p-14)) % bucket_count;
  }

  void judge(State& state, Counts& counts, std::uint32_t bucket) {
    ++counts[bucket];
    ++state.samples;
    if (bucket >= state.cursor) {
      ++state.at_or_above;
      while (100 * (state.at_or_above - counts[state.cursor]) >= state.samples)
        state.at_or_above -= counts[state.cursor++];
      alerts_ += bucket >= state.cursor ? 1 : 0;
    }
    while (100 * state.at_or_above < state.samples) state.at_or_above += counts[--state.cursor];
  }

  std::vector<State> states_;
  std::vector<Counts> counts_;
  std::uint64_t alerts_ = 0;
};

}  // namespace tapeline::perf
