// Columns in memory as a source of trades or bars.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "feeders/files/fields.hpp"
#include "feeders/files/file_options.hpp"
#include "feeders/source.hpp"
#include "tools/python/native/text_column.hpp"

namespace tapeline::python {

// Each is as long as `times`, or empty if there is no such column.
struct Columns {
  std::span<const std::int64_t> times;
  std::int64_t time_unit_ns = 1;
  TextColumn* assets = nullptr;
  TextColumn* user_ids = nullptr;
  feeders::PerField<std::span<const double>> numbers;  // packed; a bar's volume is its `amount`
  std::span<const std::uint64_t> trade_ids;
  std::span<const bool> lacks_trade_id;
  std::span<const std::uint64_t> positions;
  std::int64_t bar_length_ns = 0;
};

class ColumnSource final : public feeders::Source {
 public:
  struct Options {
    bool needs_user_ids = true;  // if not, they are read only to reject those that are too long
    bool backwards = false;
  };

  // Looks at all the text first, so that a wrong column throws before any record has gone anywhere.
  ColumnSource(const Columns& columns, Options options, const std::function<void()>& take_turn);

  // The records have not been checked.
  feeders::Batch next() override;
  std::string_view asset_name(std::uint32_t index) const override { return assets_.name(index); }
  void reject(std::size_t index, Outcome cause) override;
  feeders::Progress progress() const override { return {done_, columns_.times.size()}; }

  feeders::FileContents contents() const;

  // As "row N: cause".
  const std::vector<std::string>& first_rejections() const { return first_rejections_; }

 private:
  template <class Record>
  std::span<Record> take(std::vector<Record>& records);
  void fill(std::span<Trade> trades);
  void fill(std::span<Bar> bars);
  std::string explain(std::size_t row, Outcome cause) const;

  Columns columns_;
  bool backwards_;
  AssetNumbers assets_;
  std::vector<std::uint32_t> asset_numbers_;  // by row

  std::size_t done_ = 0;
  std::size_t first_row_ = 0;  // the lowest of the current batch
  std::size_t batch_size_ = 0;
  std::vector<Trade> trades_;
  std::vector<Bar> bars_;
  std::vector<std::string_view> user_ids_;
  std::vector<std::string> first_rejections_;
};

}  // namespace tapeline::python
