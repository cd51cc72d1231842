// A block as the log and the journal hold it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "engine/views/block.hpp"

namespace tapeline::store {

// Counts a shard's rows from its first ever.
using Position = std::uint64_t;

// When a trade that alerted was published and detected: all of an alert that a replay cannot work out.
struct Stamp {
  std::int64_t published_at_ns;
  std::int64_t detected_at_ns;
};

struct LogBlock {
  Position first = 0;  // of row 0
  std::uint32_t row_count = 0;
  std::uint32_t stamp_count = 0;
  views::Block block;
  std::array<std::uint16_t, views::Block::capacity> stamp_rows;  // strictly rising
  alignas(sizeof(Stamp)) std::array<Stamp, views::Block::capacity> stamps;

  Position end() const { return first + row_count; }
  views::Rows rows() const { return {0, row_count}; }

  // The nearest of 0 to row_count.
  std::uint32_t row_at(Position position) const {
    return static_cast<std::uint32_t>(std::clamp(position, first, end()) - first);
  }

  void start(Position position) {
    first = position;
    row_count = stamp_count = 0;
    block.text_start[0] = 0;
  }

  // An alert cannot become visible ahead of its row and its stamp, so their lines are claimed beforehand.
  void prefetch_line(std::uint32_t row, std::size_t lines_on) const {
    block.prefetch_line(row, lines_on);
    prefetch_for_write(stamp_rows.data() + stamp_count);
    prefetch_for_write(stamps.data() + stamp_count);
  }

  // A row keeps its first stamp.
  void add_stamp(std::uint32_t row, Stamp stamp) {
    if (stamp_count == 0 || stamp_rows[stamp_count - 1] < row)
      add_next_stamp(row, stamp.published_at_ns, stamp.detected_at_ns);
  }

  // For a row after all that have one.
  void add_next_stamp(std::uint32_t row, std::int64_t published_at_ns, std::int64_t detected_at_ns) {
    const std::uint32_t count = stamp_count;
    stamp_rows[count] = static_cast<std::uint16_t>(row);
    stamps[count] = {published_at_ns, detected_at_ns};
    std::atomic_signal_fence(std::memory_order_release);  // the process may be killed at any instruction
    stamp_count = count + 1;
  }

  const Stamp* stamp_of(std::uint32_t row) const {
    const auto* const end = stamp_rows.data() + stamp_count;
    const auto* const found = std::lower_bound(stamp_rows.data(), end, row);
    return found != end && *found == row ? &stamps[found - stamp_rows.data()] : nullptr;
  }
};

}  // namespace tapeline::store
