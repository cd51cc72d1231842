#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tapeline/records.hpp>

namespace tapeline::testing {

// A trade or a bar that owns its text.
struct Record {
  struct BarShape {
    std::int64_t length_ns = 0;
    double open = 0;
    double high = 0;
    double low = 0;
  };

  std::int64_t time_ns = 0;
  std::string asset = "X";
  std::optional<double> price;   // of a bar, its close
  std::optional<double> amount;  // of a bar, its volume
  std::string user_id;
  std::optional<std::uint64_t> trade_id;
  std::uint32_t feed = 0;
  std::optional<BarShape> bar;

  Trade as_trade(Asset handle) const { return {time_ns, handle, price, amount, user_id, trade_id}; }
  Bar as_bar(Asset handle) const {
    return {time_ns, bar->length_ns, handle, bar->open, bar->high, bar->low, *price, *amount};
  }

  bool replaces(const Record& earlier) const {
    return bar && earlier.bar && asset == earlier.asset && time_ns == earlier.time_ns;
  }
};

using Records = std::vector<Record>;

// Comparing with this, and not asking empty(), makes a failing test print the fault.
inline const std::string no_fault;

}  // namespace tapeline::testing
