// Finds the assets whose candles should close although no trade has come.
//
// Noting each trade's arrival would cost the hot path. Instead this passes over the assets a few at a time,
// and takes an event to have arrived when it is first seen here, so a candle is never closed early by it.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/views/views.hpp"

namespace tapeline::runtime {

class SilenceWatch {
 public:
  // Writes a silence entry for each candle that is due. `now_ns` is a steady clock.
  void step(const views::Views& views, std::int64_t now_ns, views::BlockWriter& writer);

 private:
  struct Seen {
    std::int64_t asset_time_ns = INT64_MIN;
    std::int64_t at_ns = 0;
  };

  std::vector<Seen> seen_;  // by asset
  std::uint32_t next_asset_ = 0;
  std::int64_t pass_started_ns_ = 0;
  std::int64_t last_step_ns_ = 0;
};

}  // namespace tapeline::runtime
