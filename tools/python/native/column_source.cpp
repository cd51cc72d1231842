#include "tools/python/native/column_source.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <tapeline/error.hpp>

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

ColumnSource::ColumnSource(Columns columns, ForBacktest options)
    : columns_(std::move(columns)), backwards_(options.backwards), assets_per_read_(64 * rows_per_read) {
  if (columns_.user_ids != nullptr && !options.needs_user_ids &&
      !columns_.user_ids->has_longer_than(max_user_id_bytes)) {
    columns_.user_ids = nullptr;
  }
  gives_columns_ =
      contents().trades && !backwards_ && columns_.user_ids == nullptr && columns_.trade_ids.empty();
}

ColumnSource::ColumnSource(Columns columns)
    : columns_(std::move(columns)), publishes_(true), assets_per_read_(SIZE_MAX) {
  if (const auto fault = columns_.time_faults.begin(); fault != columns_.time_faults.end())
    throw UsageError(fmt::format("row {}: {}", fault->first, fault->second));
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
    for (std::size_t row = 0; publishes_ && assets_.has_bad_name() && row < asset_rows_.size; ++row) {
      if (const std::string cause = fault_of_asset(row); !cause.empty())
        throw UsageError(fmt::format("row {}: {}", row, cause));
    }
  }
  if (constexpr std::size_t ids_per_read = 16 * rows_per_read;
      columns_.user_ids != nullptr && done_ % ids_per_read == 0) {
    user_id_rows_ = range_after(done_, ids_per_read);
    user_ids_.resize(user_id_rows_.size);
    columns_.user_ids->read(user_id_rows_.first, user_ids_);
  }
}

// A row with a bad asset is given no time, so that the views reject it.
std::span<const std::int64_t> ColumnSource::take_times() {
  const auto times = columns_.times.subspan(batch_.first, batch_.size);
  const std::int64_t unit_ns = columns_.time_unit_ns;
  if (unit_ns == 1 && !assets_.has_bad_name()) return times;
  times_ns_.resize(times.size());
  std::ranges::transform(times, times_ns_.begin(), [=](std::int64_t time) { return to_ns(time, unit_ns); });
  for (std::size_t row = 0; assets_.has_bad_name() && row < times.size(); ++row) {
    if (asset_numbers_[batch_.first - asset_rows_.first + row] == assets_.bad_number())
      times_ns_[row] = missing_time;
  }
  return times_ns_;
}

std::string ColumnSource::fault_of_asset(std::size_t row) const {
  if (asset_numbers_[row - asset_rows_.first] != assets_.bad_number()) return "";
  return fmt::format("the asset is missing, or is not UTF-8 of at most {} bytes", max_asset_bytes);
}

feeders::TradeColumns ColumnSource::take_columns() {
  const auto numbers = [&](Field field) {
    return columns_.numbers[field].empty() ? nullptr : &columns_.numbers[field][batch_.first];
  };
  return {take_times(), &asset_numbers_[batch_.first - asset_rows_.first], numbers(Field::price),
          numbers(Field::amount)};
}

template <class Record>
std::span<Record> ColumnSource::take(std::vector<Record>& records) {
  records.resize(batch_.size);
  const std::span batch(records);
  spread(batch, take_times(), 0, [](Record& record, std::int64_t time_ns) { record.time_ns = time_ns; });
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
  first_rejections_.push_back(fmt::format("row {}: {}", row, explain(row, cause)));
}

std::string ColumnSource::explain(std::size_t row, Outcome cause) const {
  if (std::string fault = fault_of_asset(row); !fault.empty()) return fault;
  if (const auto fault = columns_.time_faults.find(row); fault != columns_.time_faults.end())
    return fault->second;
  if (columns_.times[row] == missing_time) return "the time is missing or unreadable";
  if (cause == Outcome::time_in_january_1970) return "the time is a small number, unlike the others";
  if (cause == Outcome::not_finite && contents().bars) return "a value is missing, NaN or infinite";
  return feeders::explain_outcome(cause) +
         (cause == Outcome::not_finite ? "; if NaN stands for no value, give nan_is_absent=True" : "");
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
