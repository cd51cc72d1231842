// A shard's log: a ring of blocks in shared memory, where rows wait until the journal has them.
//
// The views read their rows from it. One store commits a batch together with the place in the feed's ring
// that it was read up to, before any result is visible and before those slots are released. So wherever the
// engine is killed, each record is either in the log or still in its ring.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>

#include "engine/store/log_block.hpp"
#include "engine/store/recorder.hpp"
#include "engine/store/steps.hpp"

namespace tapeline::runtime {

// How far a feed's ring has been read. It holds the low half of the cursor.
struct RingPlace {
  std::uint32_t feed = views::max_feeds;  // for none
  std::uint32_t cursor = 0;
};

struct LogSlot {
  // Release: the rows are complete by then.
  void commit(std::uint32_t rows, RingPlace place) {
    word.store(rows | std::uint64_t{place.feed} << 10 | std::uint64_t{place.cursor} << 32,
               std::memory_order_release);
  }
  std::uint32_t committed_rows() const { return word.load() & 1023; }
  RingPlace committed_place() const {
    return {static_cast<std::uint32_t>(word.load()) >> 10, static_cast<std::uint32_t>(word.load() >> 32)};
  }

  std::atomic<std::uint64_t> word;
  store::LogBlock entry;
};
static_assert(views::Block::capacity < 1 << 10 && views::max_feeds < 1 << 22);

inline constexpr std::size_t log_slots = 256;
using LogRing = std::array<LogSlot, log_slots>;

class Log {  // NOLINT(clang-analyzer-optin.performance.Padding): each thread has its own lines
 public:
  // A batch may take this much, and must find room for a few rows.
  static constexpr std::uint32_t batch_text_bytes = 6'400;
  static constexpr std::uint32_t least_batch_rows = 16;

  // Without a ring, one block is used again for each batch.
  Log(LogRing* ring, store::Position first, const store::Recorder* recorder);

  // These are for the shard's thread.

  // False while every block is waiting for the journal.
  bool is_open() const { return slot_ != nullptr; }
  bool try_open();

  store::LogBlock& entry() { return slot_->entry; }
  views::BlockWriter writer() { return {entry().block, entry().row_count}; }
  store::Position end() const { return is_open() ? slot_->entry.end() : sealed_end_; }

  void commit(const views::BlockWriter& writer, RingPlace place = {}) {
    store::reach(store::Step::rows_appended);
    entry().row_count = writer.rows().end;
    slot_->commit(writer.rows().end, place);
    store::reach(store::Step::rows_committed);
  }

  // Once the committed rows have been applied.
  void end_batch() {
    const std::uint32_t rows = entry().row_count;
    if (ring_ == nullptr) {
      entry().row_count = 0;
    } else if (rows + least_batch_rows > views::Block::capacity ||
               entry().block.text_start[rows] + batch_text_bytes > views::Block::text_capacity) {
      seal();
    } else {
      entry().prefetch_line(rows, 1);
    }
  }

  // Hands the open block over, unless it is empty.
  void seal();

  // These are for the thread that writes the journal. Blocks are numbered from 0.

  std::uint64_t sealed() const { return sealed_.load(std::memory_order_acquire); }
  std::uint64_t freed() const { return freed_.load(std::memory_order_acquire); }
  const store::LogBlock& block(std::uint64_t number) const { return (*ring_)[number % log_slots].entry; }
  store::Recorder::Mark results_until(std::uint64_t number) const { return marks_[number % log_slots]; }
  void free_before(std::uint64_t number) { freed_.store(number, std::memory_order_release); }

 private:
  LogSlot* slot_ = nullptr;
  LogRing* ring_;
  store::Position sealed_end_;
  const store::Recorder* recorder_;
  std::unique_ptr<LogSlot> own_slot_;
  alignas(apart_bytes) std::array<store::Recorder::Mark, log_slots> marks_;
  alignas(apart_bytes) std::atomic<std::uint64_t> sealed_{0};
  alignas(apart_bytes) std::atomic<std::uint64_t> freed_{0};
};

}  // namespace tapeline::runtime
