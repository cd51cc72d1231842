// A shard's end of one producer's ring: it turns messages into rows of a block.
// Nothing that the producer wrote is trusted.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "engine/runtime/log.hpp"
#include "engine/store/ledger.hpp"
#include "engine/views/views.hpp"
#include "ipc/layout.hpp"

namespace tapeline::runtime {

// A batch is whatever is waiting, up to this.
inline constexpr std::uint32_t max_batch_rows = 256;

struct ShardId {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
};

struct FeedId {
  std::uint32_t number = 0;
  Name name;
  std::uint64_t session = 0;
};

class Intake {
 public:
  // `last` is the latest session of that feed number that the shard has seen. If it is this one, it goes on.
  Intake(ipc::FeedLane& lane, const FeedId& feed, ShardId shard, const store::FeedSession& last = {});

  // Before the first read().
  void use(store::SourcePositions& positions);
  void note_arrival(views::BlockWriter& writer) const;

  bool has_news() const { return ring_.has_news() && !is_set_aside(); }

  struct Batch {
    views::BlockWriter writer;
    std::int64_t latest_time_ns = INT64_MIN;
  };
  template <std::uint32_t MostRows>
  Batch read(views::BlockWriter writer, views::Views& views);

  // After read(): one more row if the batch has moved the source's position.
  void note_position(views::BlockWriter& writer) {
    if (std::exchange(has_moved_, false)) writer.add_position(feed_, source_, *next_position_);
  }
  RingPlace place() const { return {feed_, static_cast<std::uint32_t>(ring_.cursor())}; }

  // Counts the batch's outcomes, and then gives its slots back.
  void finish(const views::Block& block, views::Rows rows, views::Admitted admitted);

  std::uint32_t feed() const { return feed_; }

  // These two are for any thread.
  Counts counts() const { return counts_.load(); }
  bool is_set_aside() const { return set_aside_.load(std::memory_order_relaxed); }

 private:
  void read_short_trades(Batch& batch, std::uint32_t most);
  void read_one(Batch& batch, views::Views& views);
  bool add_message(ipc::InputHeader header, const char* body, Batch& batch, views::Views& views);
  bool add_record(ipc::InputHeader header, const char* body, Batch& batch);
  bool change_source(const char* body, views::BlockWriter& writer);
  bool introduce(std::uint32_t index, std::string_view name, views::BlockWriter& writer, views::Views& views);
  void count(Outcome outcome, std::uint64_t records);

  ipc::InputReader ring_;
  ipc::FeedLane* lane_;
  std::uint32_t feed_;
  bool has_moved_ = false;
  std::uint64_t* next_position_ = nullptr;  // of the source, if there is one
  std::uint64_t source_ = 0;
  std::vector<std::uint32_t> assets_;  // the shard's number for each of the producer's indexes
  std::atomic<bool> set_aside_{false};
  ipc::SharedCounts counts_;  // the producer could overwrite the lane's copy
  ShardId shard_;
  store::SourcePositions* positions_ = nullptr;
  Name name_;
  std::uint64_t session_;
  bool is_new_;
};

}  // namespace tapeline::runtime
