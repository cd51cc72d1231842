#include "tools/python/native/column_source.hpp"

#include <algorithm>

#include "feeders/files/causes.hpp"

namespace tapeline::python {
namespace {

using feeders::Field;

// Held at the type's limits, which the views reject.
std::int64_t to_ns(std::int64_t time, std::int64_t unit_ns) {
  std::int64_t time_ns = 0;
  if (__builtin_mul_overflow(time, unit_ns, &time_ns)) [[unlikely]]
    return time < 0 ? INT64_MIN : INT64_MAX;
  return time_ns;
}

// Calls set(record, value) for each record, unless there is no such column.
template <class Record, class Value, class Set>
void spread(std::span<Record> records, std::span<const Value> column, std::size_t first, Set set) {
  if (column.empty()) return;
  for (std::size_t row = 0; row < records.size(); ++row) set(records[row], column[first + row]);
}

}  // namespace

ColumnSource::ColumnSource(const Columns& columns, Options options, const std::function<void()>& take_turn)
    : columns_(columns), backwards_(options.backwards), asset_numbers_(columns.times.size()) {
  constexpr std::size_t rows_per_turn = 8 * rows_per_read;
  for (std::size_t first = 0; first < asset_numbers_.size(); first += rows_per_turn) {
    const std::size_t count = std::min(rows_per_turn, asset_numbers_.size() - first);
    columns_.assets->number(first, std::span(asset_numbers_).subspan(first, count), assets_);
    take_turn();
  }
  if (columns_.user_ids != nullptr && !columns_.user_ids->has_longer_than(max_user_id_bytes) &&
      !options.needs_user_ids) {
    columns_.user_ids = nullptr;
  }
}

feeders::Batch ColumnSource::next() {
  batch_size_ = std::min(rows_per_read, asset_numbers_.size() - done_);
  first_row_ = backwards_ ? asset_numbers_.size() - done_ - batch_size_ : done_;
  done_ += batch_size_;
  return contents().bars ? feeders::Batch{.bars = take(bars_)} : feeders::Batch{.trades = take(trades_)};
}

template <class Record>
std::span<Record> ColumnSource::take(std::vector<Record>& records) {
  records.resize(batch_size_);
  for (std::size_t row = 0; row < records.size(); ++row) {
    records[row].time_ns = to_ns(columns_.times[first_row_ + row], columns_.time_unit_ns);
    records[row].asset = {asset_numbers_[first_row_ + row]};
  }
  spread(std::span(records), columns_.positions, first_row_,
         [](Record& record, std::uint64_t position) { record.position = position; });
  fill(records);
  if (backwards_) std::ranges::reverse(records);
  return records;
}

void ColumnSource::fill(std::span<Trade> trades) {
  spread(trades, columns_.numbers[Field::price], first_row_,
         [](Trade& trade, double price) { trade.price = unpack(price); });
  spread(trades, columns_.numbers[Field::amount], first_row_,
         [](Trade& trade, double amount) { trade.amount = unpack(amount); });
  spread(trades, columns_.trade_ids, first_row_, [](Trade& trade, std::uint64_t id) { trade.trade_id = id; });
  spread(trades, columns_.lacks_trade_id, first_row_, [](Trade& trade, bool lacks_id) {
    if (lacks_id) trade.trade_id.reset();
  });
  if (columns_.user_ids == nullptr) return;
  user_ids_.resize(trades.size());
  columns_.user_ids->read(first_row_, user_ids_);
  for (std::size_t row = 0; row < trades.size(); ++row) trades[row].user_id = user_ids_[row];
}

void ColumnSource::fill(std::span<Bar> bars) {
  for (std::size_t index = 0; index < bars.size(); ++index) {
    const auto number = [&](Field field) { return columns_.numbers[field][first_row_ + index]; };
    Bar& bar = bars[index];
    bar.length_ns = columns_.bar_length_ns;
    bar.open = number(Field::open);
    bar.high = number(Field::high);
    bar.low = number(Field::low);
    bar.close = number(Field::close);
  }
  spread(bars, columns_.numbers[Field::amount], first_row_,
         [](Bar& bar, double volume) { bar.volume = unpack(volume).value_or(0); });
}

void ColumnSource::reject(std::size_t index, Outcome cause) {
  constexpr std::size_t most_listed = 10;
  if (first_rejections_.size() == most_listed) return;
  const std::size_t row = first_row_ + (backwards_ ? batch_size_ - 1 - index : index);
  first_rejections_.push_back("row " + std::to_string(row) + ": " + explain(row, cause));
}

std::string ColumnSource::explain(std::size_t row, Outcome cause) const {
  if (cause == Outcome::time_too_old && columns_.times[row] == INT64_MIN) return "the time is missing";
  if (cause == Outcome::time_in_january_1970)
    return "whole numbers are read as ns, so the time is in January 1970; for ms, use "
           ".astype('datetime64[ms]')";
  const bool may_be_absent = cause == Outcome::not_finite && contents().trades;
  return feeders::explain_outcome(cause) +
         (may_be_absent ? "; if NaN stands for no value, give nan_is_absent=True" : "");
}

feeders::FileContents ColumnSource::contents() const {
  const auto has = [&](Field field) { return !columns_.numbers[field].empty(); };
  const bool bars = std::ranges::all_of(feeders::bar_prices, has);
  return {.prices = bars || has(Field::price),
          .amounts = has(Field::amount),
          .bars = bars,
          .trades = !bars && !columns_.times.empty()};
}

}  // namespace tapeline::python
