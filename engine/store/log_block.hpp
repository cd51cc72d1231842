// A block as the log and the journal hold it.
#pragma once

#include <array>
#include <cstdint>
#include <span>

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
  std::array<Stamp, views::Block::capacity> stamps;

  Position end() const { return first + row_count; }
  views::Rows rows() const { return {0, row_count}; }
};

}  // namespace tapeline::store
