// A shard's end of one producer's ring: it turns messages into rows of a block.
// Nothing that the producer wrote is trusted.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/runtime/log.hpp"
#include "engine/store/ledger.hpp"
#include "engine/views/views.hpp"
#include "ipc/input_messages.hpp"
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
  Batch read(views::BlockWriter writer, views::Views& views);

  // The quickest way. Returns false, with nothing read, unless the next message is a usual trade.
  bool read_lone_trade(Batch& batch) {
    bool is_read = false;
    ring_.read_short(1, [&](ipc::InputHeader header, const char* body) {
      return is_read = add_short_trade(header, body, assets_, batch);
    });
    if (is_read) batch.writer.close_trade(feed_);
    return is_read;
  }

  // After read(): one more row if the batch has moved the source's position.
  void note_position(views::BlockWriter& writer) {
    if (!has_moved_) [[likely]]
      return;
    writer.add_position(feed_, source_, *next_position_);
    has_moved_ = false;
  }
  RingPlace place() const { return {feed_, static_cast<std::uint32_t>(ring_.cursor())}; }

  // Counts the batch's outcomes, and then gives its slots back.
  void finish(const views::Block& block, views::Rows rows, views::Admitted admitted);

  std::uint32_t feed() const { return feed_; }

  // These two are for any thread.
  Counts counts() const { return counts_.load(); }
  bool is_set_aside() const { return set_aside_.load(std::memory_order_relaxed); }

 private:
  bool add_short_trade(ipc::InputHeader header, const char* body, std::span<const std::uint32_t> assets,
                       Batch& batch) {
    if (header.asset >= assets.size() || assets[header.asset] >= store::FeedSession::over_the_limit)
      return false;
    PackedTrade trade;
    if (!ipc::read_trade(header, body, trade)) [[unlikely]] {
      if (!ipc::has_position(header) || next_position_ == nullptr) return false;
      const char* const last_start_of_text = body + ipc::input_body_bytes - views::BlockWriter::padded_bytes;
      const std::uint64_t position = ipc::take_position(header, body);
      if (position < *next_position_ || !ipc::read_trade(header, body, trade) ||
          trade.user_id.data() > last_start_of_text)
        return false;
      pass_position(position);
    }
    batch.writer.add_padded_trade(assets[header.asset], trade);
    batch.latest_time_ns = std::max(batch.latest_time_ns, trade.time_ns);
    return true;
  }

  void pass_position(std::uint64_t position) {
    *next_position_ = position + 1;
    has_moved_ = true;
  }

  void read_short_trades(Batch& batch, std::uint32_t most);
  // Returns whether the batch may go on. It calls has_room() after each message.
  bool read_others(Batch& batch, views::Views& views, absl::FunctionRef<bool()> has_room);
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
