#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "feeders/files/csv_scanner.hpp"
#include "feeders/files/fields.hpp"
#include "feeders/files/numbers.hpp"
#include "feeders/files/settings.hpp"
#include "feeders/files/time_parser.hpp"

namespace tapeline::feeders {

// All that is needed to parse any chunk of one input. It does not change while chunks are parsed.
struct Layout {
  const Settings* settings = nullptr;
  std::string name;  // for messages

  // The shape of the rows.
  std::uint64_t lines_before_rows = 0;
  char separator = no_separator;  // which means JSON Lines
  std::string header;             // empty for none
  Positions positions;
  std::size_t fewest_cells = 0;
  std::size_t most_cells = 0;  // not counting empty ones at the end
  bool padded = false;  // spaces follow the header's separators, so those before a user id are not its own

  // Their meaning.
  PerField<bool> supplies;
  bool holds_bars = false;
  std::string default_asset;
  DecimalMark decimal_mark = DecimalMark::likely_point;
  TimeRules times;
  absl::flat_hash_map<std::string, std::int64_t> bar_lengths_ns;
  std::int64_t default_bar_length_ns = minute_ns;

  // Their order.
  bool newest_first = false;
  std::int64_t first_time_ns = std::numeric_limits<std::int64_t>::min();  // unknown for a pipe
  bool has_positions = false;                                             // it is a file that may be resumed

  bool is_json() const { return separator == no_separator; }
  bool has_times() const { return supplies[Field::time] || supplies[Field::date]; }
};

// Naming a price reads a file of bars as trades.
inline bool makes_bars(const PerField<bool>& supplies, const ColumnChoice& columns) {
  return !columns.is_named(Field::price) &&
         std::ranges::all_of(bar_prices, [&](Field field) { return supplies[field]; });
}

}  // namespace tapeline::feeders
