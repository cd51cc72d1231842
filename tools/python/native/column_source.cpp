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

ColumnSource::ColumnSource(const Columns& columns, ForBacktest options)
    : columns_(columns), backwards_(options.backwards), assets_per_read_(64 * rows_per_read) {
  if (columns_.user_ids != nullptr && !options.needs_user_ids &&
      !columns_.user_ids->has_longer_than(max_user_id_bytes)) {
    columns_.user_ids = nullptr;
  }
  gives_columns_ =
      contents().trades && !backwards_ && columns_.user_ids == nullptr && columns_.trade_ids.empty();
}

ColumnSource::ColumnSource(const Columns& columns) : columns_(columns), assets_per_read_(SIZE_MAX) {
  if (columns_.user_ids != nullptr) columns_.user_ids->check();
}

feeders::Batch ColumnSource::next() {
  batch_ = range_after(done_, rows_per_read);
  if (batch_.size == 0) return {};
  read_texts();
  done_ += batch_.size;
  if (gives_columns_) return {.columns = take_columns()};
  return contents().bars ? feeders::Batch{.bars = take(bars_)} : feeders::Batch{.trades = take(trades_)};
}

RowRange ColumnSource::range_after(std::size_t done, std::size_t most) const {
  const std::size_t left = columns_.times.size() - done;
  const std::size_t size = std::min(most, left);
  return {backwards_ ? left - size : done, size};
}

void ColumnSource::read_texts() {
  if (done_ % assets_per_read_ == 0) {
    asset_rows_ = range_after(done_, assets_per_read_);
    asset_numbers_ = assets_.take(asset_rows_, range_after(done_ + asset_rows_.size, assets_per_read_));
  }
  if (constexpr std::size_t ids_per_read = 16 * rows_per_read;
      columns_.user_ids != nullptr && done_ % ids_per_read == 0) {
    user_id_rows_ = range_after(done_, ids_per_read);
    user_ids_.resize(user_id_rows_.size);
    columns_.user_ids->read(user_id_rows_.first, user_ids_);
  }
}

feeders::TradeColumns ColumnSource::take_columns() {
  auto times = columns_.times.subspan(batch_.first, batch_.size);
  if (const std::int64_t unit_ns = columns_.time_unit_ns; unit_ns != 1) {
    times_ns_.resize(times.size());
    std::ranges::transform(times, times_ns_.begin(), [=](std::int64_t time) { return to_ns(time, unit_ns); });
    times = times_ns_;
  }
  const auto numbers = [&](Field field) {
    return columns_.numbers[field].empty() ? nullptr : &columns_.numbers[field][batch_.first];
  };
  return {times, &asset_numbers_[batch_.first - asset_rows_.first], numbers(Field::price),
          numbers(Field::amount)};
}

template <class Record>
std::span<Record> ColumnSource::take(std::vector<Record>& records) {
  records.resize(batch_.size);
  const std::span batch(records);
  spread(batch, columns_.times, batch_.first,
         [unit_ns = columns_.time_unit_ns](Record& record, std::int64_t time) {
           record.time_ns = to_ns(time, unit_ns);
         });
  spread(batch, asset_numbers_, batch_.first - asset_rows_.first,
         [](Record& record, std::uint32_t number) { record.asset = {number}; });
  spread(batch, columns_.positions, batch_.first,
         [](Record& record, std::uint64_t position) { record.position = position; });
  fill(batch);
  if (backwards_) std::ranges::reverse(batch);
  return batch;
}

void ColumnSource::fill(std::span<Trade> trades) const {
  spread(trades, columns_.numbers[Field::price], batch_.first,
         [](Trade& trade, double price) { trade.price = unpack(price); });
  spread(trades, columns_.numbers[Field::amount], batch_.first,
         [](Trade& trade, double amount) { trade.amount = unpack(amount); });
  spread(trades, columns_.trade_ids, batch_.first,
         [](Trade& trade, std::uint64_t id) { trade.trade_id = id; });
  spread(trades, columns_.lacks_trade_id, batch_.first, [](Trade& trade, bool lacks_id) {
    if (lacks_id) trade.trade_id.reset();
  });
  spread(trades, std::span(user_ids_), batch_.first - user_id_rows_.first,
         [](Trade& trade, std::string_view user_id) { trade.user_id = user_id; });
}

void ColumnSource::fill(std::span<Bar> bars) const {
  for (std::size_t index = 0; index < bars.size(); ++index) {
    const auto number = [&](Field field) { return columns_.numbers[field][batch_.first + index]; };
    Bar& bar = bars[index];
    bar.length_ns = columns_.bar_length_ns;
    bar.open = number(Field::open);
    bar.high = number(Field::high);
    bar.low = number(Field::low);
    bar.close = number(Field::close);
  }
  spread(bars, columns_.numbers[Field::amount], batch_.first,
         [](Bar& bar, double volume) { bar.volume = unpack(volume).value_or(0); });
}

void ColumnSource::reject(std::size_t index, Outcome cause) {
  constexpr std::size_t most_listed = 10;
  if (first_rejections_.size() == most_listed) return;
  const std::size_t row = batch_.first + (backwards_ ? batch_.size - 1 - index : index);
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
