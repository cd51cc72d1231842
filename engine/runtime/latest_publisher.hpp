// Publishes one latest-value topic of a shard: averages, or forming candles.
//
// It works in rounds, each of the assets that changed since the last one, and a round is spread over the
// gaps between batches. While nobody follows the topic it does nothing.
#pragma once

#include <cstdint>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/views/views.hpp"
#include "ipc/layout.hpp"

namespace tapeline::runtime {

class LatestPublisher {
 public:
  LatestPublisher(ipc::ShardOutput& output, ipc::Topic topic, views::Views& views)
      : ring_(topic == ipc::Topic::averages ? output.averages : output.forming_candles),
        topic_(topic),
        views_(&views) {}

  void add_follower() { ++followers_; }
  void remove_follower() { --followers_; }

  void note_changes(const views::Block& block, views::Rows rows) {
    if (followers_ != 0) mark(block, rows);
  }

  bool is_in_round() const { return !round_.empty(); }
  void start_round();
  void publish_some(std::size_t assets);

  std::size_t values_per_asset() const;
  void for_each_value(std::uint32_t asset, absl::FunctionRef<void(const ipc::BroadcastMessage&)> visit);

 private:
  void mark(const views::Block& block, views::Rows rows);

  std::uint32_t followers_ = 0;
  std::vector<std::uint32_t> round_;
  std::vector<std::uint32_t> next_round_;
  std::vector<std::uint8_t> is_waiting_;  // by asset
  std::uint64_t batches_ = 1;             // serves as the version of a forming candle

  ipc::BroadcastWriter ring_;
  ipc::Topic topic_;
  views::Views* views_;
  ipc::BroadcastMessage message_;
  Candle candle_;
};

}  // namespace tapeline::runtime
