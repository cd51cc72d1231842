// Columns in memory as a source of trades or bars.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "feeders/files/fields.hpp"
#include "feeders/files/file_options.hpp"
#include "feeders/source.hpp"
#include "tools/python/native/assets_ahead.hpp"
#include "tools/python/native/text_times.hpp"

namespace tapeline::python {

// Each is as long as `times`, or empty if there is no such column.
struct Columns {
  std::span<const std::int64_t> times;
  std::int64_t time_unit_ns = 1;
  TimeFaults time_faults;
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
  struct ForBacktest {
    bool needs_user_ids = true;  // if not, they are read only to reject those that are too long
    bool backwards = false;
  };

  ColumnSource(Columns columns, ForBacktest options);
  // For publishing. It looks at all the text first, so that a wrong column throws before any record has gone.
  explicit ColumnSource(Columns columns);

  // The records have not been checked.
  feeders::Batch next() override;
  std::string_view asset_name(std::uint32_t index) const override { return assets_.name(index); }
  void reject(std::size_t index, Outcome cause) override;
  feeders::Progress progress() const override { return {done_, columns_.times.size()}; }

  feeders::FileContents contents() const;

  // As "row N: cause".
  const std::vector<std::string>& first_rejections() const { return first_rejections_; }

 private:
  RowRange range_after(std::size_t done, std::size_t most) const;
  void read_texts();
  std::span<const std::int64_t> take_times();
  std::string fault_of_asset(std::size_t row) const;
  feeders::TradeColumns take_columns();
  template <class Record>
  std::span<Record> take(std::vector<Record>& records);
  void fill(std::span<Trade> trades) const;
  void fill(std::span<Bar> bars) const;
  std::string explain(std::size_t row, Outcome cause) const;

  Columns columns_;
  bool publishes_ = false;
  bool backwards_ = false;
  bool gives_columns_ = false;
  std::size_t assets_per_read_;
  AssetsAhead assets_{*columns_.assets};

  // Text is read for many batches at once, since that may take a thread or the GIL.
  RowRange asset_rows_;
  std::span<const std::uint32_t> asset_numbers_;
  RowRange user_id_rows_;
  std::vector<std::string_view> user_ids_;

  std::size_t done_ = 0;
  RowRange batch_;
  std::vector<Trade> trades_;
  std::vector<Bar> bars_;
  std::vector<std::int64_t> times_ns_;
  std::vector<std::string> first_rejections_;
};

}  // namespace tapeline::python
