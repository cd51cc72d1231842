// One file of alerts or of candles: a frame that indexes the rest, then frames of columns. Rows are in the
// order of their series, asset and time, so a query for one asset or period reads few frames.
#pragma once

#include <span>
#include <vector>

#include "engine/store/frame_file.hpp"
#include "engine/store/range.hpp"
#include "engine/store/stored_results.hpp"

namespace tapeline::store {

template <class Row>
inline constexpr FileKind table_kind =
    std::is_same_v<Row, StoredAlert> ? FileKind::alerts : FileKind::candles;

struct TableFile {
  std::uint64_t number = 0;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  std::uint64_t last_seq = 0;
  TimeRange times;
  TimeRange ends;   // from which their ages count
  OpenFile handle;  // for a file that may be replaced while it is being read

  static auto fields(auto& self) {
    return std::tie(self.number, self.rows, self.bytes, self.last_seq, self.times, self.ends);
  }
};

// Some of the numbers of assets or series, or all of them.
class NumberSet {
 public:
  NumberSet() = default;
  explicit NumberSet(std::vector<std::uint32_t> numbers) : is_all_(false), numbers_(std::move(numbers)) {
    std::ranges::sort(numbers_);
    if (!numbers_.empty()) is_held_.resize(std::size_t{numbers_.back()} + 1);
    for (const std::uint32_t number : numbers_) is_held_[number] = true;
  }

  bool holds(std::uint32_t number) const { return is_all_ || (number < is_held_.size() && is_held_[number]); }
  bool overlaps(Range<std::uint32_t> range) const {
    if (is_all_) return true;
    const auto found = std::ranges::lower_bound(numbers_, range.least);
    return found != numbers_.end() && *found <= range.most;
  }

 private:
  bool is_all_ = true;
  std::vector<std::uint32_t> numbers_;
  std::vector<bool> is_held_;
};

struct Selection {
  TimeRange times = all_time;
  NumberSet assets;
  NumberSet series;

  bool holds(const StoredAlert& row) const { return times.holds(row.time_ns) && assets.holds(row.asset); }
  bool holds(const StoredCandle& row) const {
    return times.holds(row.time_ns) && assets.holds(row.asset) && series.holds(row.series);
  }
};

// Changes to one candle keep their order. It fills in all but `ends`.
template <class Row>
TableFile write_table_file(const Path& folder, std::uint64_t number, std::span<const Row* const> rows);

// Appends the selected rows. Throws Damaged.
template <class Row>
void read_table_file(const Path& folder, const TableFile& file, const Selection& selection,
                     std::vector<Row>& rows);

}  // namespace tapeline::store
