// What a backtest puts through the views.
#pragma once

#include <functional>
#include <span>

#include "engine/store/frame_file.hpp"
#include "engine/views/views.hpp"
#include "feeders/source.hpp"

namespace tapeline::backtest {

class Listener : public views::Sink {
 public:
  // The records that follow are of this shard.
  virtual void on_shard(std::uint32_t /*shard*/) {}
  // The blocks that follow hold no user ids, of which few are ever read. A trade's `published_ticks` is its
  // index among these.
  virtual void on_trades(std::span<const Trade> /*trades*/) {}
  virtual void on_bar(const Bar& /*applied*/) {}
};

// Applies all its records, and returns their outcomes.
using Input = std::function<Counts(views::Views&, Listener&)>;

// Most sources have checked the times against the clock themselves.
Input records_of(feeders::Source& source, TimeLimits limits = {.latest_ns = INT64_MAX});
// One shard after another, each in the order accepted. Throwing between blocks ends it.
Input history_in(
    store::Path directory, store::Warn warn, std::function<void()> between_blocks = [] {});

}  // namespace tapeline::backtest
