#include "engine/store/columns/result_columns.hpp"

#include <tapeline/records.hpp>

#include "engine/store/columns/coders.hpp"

namespace tapeline::store {
namespace {

template <class Coder, class Alert>
void code_trade_ids(Coder& coder, std::span<Alert> rows) {
  std::vector<std::uint8_t> has_id(rows.size());
  std::ranges::transform(rows, has_id.begin(), [](Alert& row) { return row.trade_id.has_value(); });
  coder.integers(has_id, std::identity{}, 1);
  std::vector<Alert*> with_id;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (has_id[index] == 0) continue;
    if constexpr (Coder::reads) rows[index].trade_id = 0;
    with_id.push_back(&rows[index]);
  }
  coder.deltas(
      with_id, [](Alert * row) -> auto& { return *row->trade_id; });
}

template <class Coder, class Alert>
void code_user_ids(Coder& coder, std::span<Alert> rows) {
  std::vector<std::size_t> sizes(rows.size());
  std::ranges::transform(rows, sizes.begin(), [](Alert& row) { return row.user_id.size(); });
  coder.integers(sizes, std::identity{}, max_user_id_bytes);
  std::vector<std::span<typename Coder::template Coded<char>>> user_ids;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if constexpr (Coder::reads) rows[index].user_id.resize(sizes[index]);
    user_ids.emplace_back(rows[index].user_id);
  }
  coder.texts(user_ids);
}

template <class Coder, class Alert>
void code_alerts(Coder& coder, std::span<Alert> rows) {
  coder.deltas(rows, &Alert::view);
  coder.deltas(rows, &Alert::asset);
  coder.deltas(rows, &Alert::seq);
  coder.deltas(rows, &Alert::time_ns);
  coder.integers(rows, &Alert::feed);
  coder.deltas(rows, &Alert::days);
  coder.deltas(rows, &Alert::samples);
  coder.decimals(rows, &Alert::price, Trend::walking);
  coder.decimals(rows, &Alert::amount, Trend::scattered);
  // The bits of buckets' bounds differ by multiples of a large step.
  coder.deltas(rows, &Alert::threshold);
  code_trade_ids(coder, rows);
  coder.deltas(rows, &Alert::published_at_ns);
  coder.offsets(rows, &Alert::detected_at_ns, &Alert::published_at_ns);
  code_user_ids(coder, rows);
}

template <class Coder, class Candle>
void code_candle_group(Coder& coder, std::span<Candle> rows) {
  coder.deltas(rows, &Candle::series);
  coder.deltas(rows, &Candle::asset);
  coder.deltas(rows, &Candle::seq);
  coder.deltas(rows, &Candle::time_ns);
  coder.integers(rows, &Candle::revision);
  coder.integers(rows, &Candle::change, to_word(StoredCandle::Change::stale_bars));
  coder.integers(rows, &Candle::count);
  coder.ohlc(rows, [](Candle& row) { return std::tie(row.open, row.high, row.low, row.close); });
  coder.decimals(rows, &Candle::volume, Trend::scattered);
  coder.decimals(rows, &Candle::turnover, Trend::scattered);
  const auto start_of_trades = [](const Candle& row) { return row.is_of_trades() ? row.time_ns : 0; };
  coder.offsets(rows, &Candle::open_ns, start_of_trades);
  coder.offsets(rows, &Candle::close_ns, start_of_trades);
}

// A group at a time, which stays in the nearest cache from one column to the next.
template <class Coder, class Candle>
void code_candles(Coder& coder, std::span<Candle> rows) {
  for_each_group(rows.size(), [&](std::size_t first, std::size_t size) {
    code_candle_group(coder, rows.subspan(first, size));
  });
}

// If it throws, `rows` are as they were.
template <class Row, class Decode>
void append_rows(std::string_view bytes, std::vector<Row>& rows, Decode decode) {
  ArchiveReader in(bytes);
  ColumnReader reader(in);
  std::size_t count = 0;
  reader.count(count, max_frame_results);
  const std::size_t old_size = rows.size();
  rows.resize(old_size + count);
  try {
    decode(reader, std::span(rows).subspan(old_size));
    require(in.rest().empty(), "it goes on after its end");
  } catch (...) {
    rows.resize(old_size);
    throw;
  }
}

}  // namespace

void encode_results(std::span<const StoredAlert> rows, ArchiveWriter& out) {
  ColumnWriter writer(out);
  writer.count(rows.size(), max_frame_results);
  code_alerts(writer, rows);
}

void encode_results(std::span<const StoredCandle> rows, ArchiveWriter& out) {
  ColumnWriter writer(out);
  writer.count(rows.size(), max_frame_results);
  code_candles(writer, rows);
}

void decode_results(std::string_view bytes, std::vector<StoredAlert>& rows) {
  append_rows(bytes, rows, code_alerts<ColumnReader, StoredAlert>);
}

void decode_results(std::string_view bytes, std::vector<StoredCandle>& rows) {
  append_rows(bytes, rows, code_candles<ColumnReader, StoredCandle>);
}

}  // namespace tapeline::store
