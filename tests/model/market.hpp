// Seeded random markets for property tests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

#include "ipc/time_units.hpp"
#include "tests/model/record.hpp"

namespace tapeline::testing {

// 1, 2, 3... up to `count` times the environment's TAPELINE_TEST_ROUNDS.
std::vector<std::uint64_t> seeds(std::uint64_t count);

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  // Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return std::uniform_int_distribution(low, high)(engine_);
  }
  bool chance(double probability) { return std::bernoulli_distribution(probability)(engine_); }
  double normal() { return std::normal_distribution()(engine_); }
  std::mt19937_64& engine() { return engine_; }

  template <class Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[between(0, std::ssize(values) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

// The shares are each a probability per record.
struct Market {
  std::size_t records = 2'000;
  int assets = 4;                                     // named A0, A1...
  std::int64_t start_ns = 1'600'000'000 * second_ns;  // September 2020
  std::int64_t mean_step_ns = hour_ns;                // between records
  std::int64_t tick_ns = 1;                           // times are multiples of it; a coarse one makes ties
  double gap_share = 0.001;
  std::int64_t longest_gap_ns = 60 * day_ns;
  double late_share = 0.05;
  std::int64_t latest_ns = 45 * day_ns;  // how far behind a late record can be
  double lot_share = 0.1;                // amounts of exactly 100
  double odd_share = 0.03;               // no price, no amount, a zero amount, a zero or negative price
};

// Valid trades whose prices and sizes drift. Each has a user id of its own, and no trade id.
Records random_trades(std::uint64_t seed, const Market& market = {});

// Bars of length `tick_ns`, so that many replace an earlier one. Some are exact repeats.
Records random_bars(std::uint64_t seed, const Market& market);

}  // namespace tapeline::testing
