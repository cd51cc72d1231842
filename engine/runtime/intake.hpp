// A shard's end of one producer's ring: it turns messages into rows of a block.
// Nothing that the producer wrote is trusted.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "engine/views/views.hpp"
#include "ipc/layout.hpp"

namespace tapeline::runtime {

// A batch is whatever is waiting, up to this.
inline constexpr std::uint32_t max_batch_rows = 256;

struct ShardId {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
};

class Intake {
 public:
  Intake(ipc::FeedLane& lane, std::uint32_t feed, ShardId shard)
      : ring_(lane.ring), lane_(&lane), feed_(feed), shard_(shard) {}

  bool has_news() const { return ring_.has_news() && !is_set_aside(); }

  struct Batch {
    views::BlockWriter writer;
    std::int64_t latest_time_ns = INT64_MIN;
  };
  template <std::uint32_t MostRows>
  Batch read(views::Block& block, views::Views& views);

  // Counts the batch's outcomes, and then gives its slots back.
  void finish(const views::Block& block, views::Rows rows, views::Admitted admitted);

  std::uint32_t feed() const { return feed_; }

  // These two are for any thread.
  Counts counts() const { return counts_.load(); }
  bool is_set_aside() const { return set_aside_.load(std::memory_order_relaxed); }

 private:
  static constexpr std::uint32_t not_introduced = UINT32_MAX;
  static constexpr std::uint32_t over_the_limit = UINT32_MAX - 1;

  void read_short_trades(Batch& batch, std::uint32_t most);
  void read_one(Batch& batch, views::Views& views);
  bool add_message(ipc::InputHeader header, const char* body, Batch& batch, views::Views& views);
  bool introduce(std::uint32_t index, std::string_view name, views::BlockWriter& writer, views::Views& views);
  void count(Outcome outcome, std::uint64_t records);

  ipc::InputReader ring_;
  ipc::FeedLane* lane_;
  std::uint32_t feed_;
  ShardId shard_;
  std::vector<std::uint32_t> assets_;  // the shard's number for each of the producer's indexes
  std::atomic<bool> set_aside_{false};
  ipc::SharedCounts counts_;  // the producer could overwrite the lane's copy
};

}  // namespace tapeline::runtime
