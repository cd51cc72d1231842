// All that a row must keep, as bytes, so that rows can be compared bit for bit.
#pragma once

#include <string>
#include <vector>

#include "engine/store/log_block.hpp"
#include "engine/store/stored_results.hpp"
#include "ipc/archive.hpp"

namespace tapeline::testing {

inline std::string row_bytes(const views::Block& block, std::uint32_t row) {
  using views::Entry;
  const Entry entry = block.entry[row];
  const auto with = [&](const auto&... values) { return to_bytes(entry, values...); };
  const std::uint32_t feed = block.feed[row];
  const std::uint32_t asset = block.asset[row];
  const std::int64_t time_ns = block.time_ns[row];
  const std::uint64_t id = block.trade_id[row];
  const std::string_view text(block.text.data() + block.text_start[row],
                              block.text_start[row + 1] - block.text_start[row]);
  switch (entry) {
    case Entry::trade:
      return with(feed, asset, time_ns, block.price[row], block.amount[row], text, block.has_trade_id[row],
                  block.has_trade_id[row] ? id : 0);
    case Entry::bar:
      return with(feed, asset, time_ns, block.price[row], block.amount[row], text);
    case Entry::dropped:
      return with(feed, block.outcome[row]);
    case Entry::new_asset:
      return with(asset, text);
    case Entry::new_feed:
      return with(feed, id, text);
    case Entry::silence:
      return with(asset, time_ns);
    case Entry::binding:
      return with(feed, asset, id, block.outcome[row]);
    case Entry::position:
      return with(feed, time_ns, id);
  }
  return {};
}

// Each with its stamp, if it has one.
inline void append_row_bytes(const store::LogBlock& log, std::vector<std::string>& rows) {
  const std::size_t first = rows.size();
  for (std::uint32_t row = 0; row < log.row_count; ++row) rows.push_back(row_bytes(log.block, row));
  for (std::uint32_t index = 0; index < log.stamp_count; ++index) {
    const store::Stamp stamp = log.stamps[index];
    rows.at(first + log.stamp_rows[index]) += to_bytes(stamp.published_at_ns, stamp.detected_at_ns);
  }
}

inline std::string row_bytes(const store::StoredAlert& row) {
  return to_bytes(row.seq, row.time_ns, row.asset, row.view, row.feed, row.days, row.samples, row.price,
                  row.amount, row.threshold, row.trade_id.has_value(), row.trade_id.value_or(0),
                  row.published_at_ns, row.detected_at_ns, row.user_id);
}

inline std::string row_bytes(const store::StoredCandle& row) {
  return to_bytes(row.seq, row.time_ns, row.asset, row.series, row.revision, row.change, row.count, row.open,
                  row.high, row.low, row.close, row.volume, row.turnover, row.open_ns, row.close_ns);
}

template <class Row>
std::string row_bytes(const std::vector<Row>& rows) {
  std::string bytes;
  for (const Row& row : rows) bytes += row_bytes(row);
  return bytes;
}

// What a decoded block promises, whatever bytes it came from.
inline bool is_within_limits(const store::LogBlock& log) {
  const views::Block& block = log.block;
  if (log.row_count > views::Block::capacity || log.stamp_count > log.row_count) return false;
  constexpr std::array<std::size_t, 8> most_text{max_user_id_bytes, sizeof(views::BarRest), 0,
                                                 max_asset_bytes, max_name_bytes};
  for (std::uint32_t row = 0; row < log.row_count; ++row) {
    const auto entry = static_cast<std::size_t>(block.entry[row]);
    const std::size_t text = block.text_start[row + 1] - block.text_start[row];
    if (entry >= most_text.size() || text > most_text[entry]) return false;
    if (block.entry[row] == views::Entry::bar && text != sizeof(views::BarRest)) return false;
    if (block.asset[row] >= max_assets || block.feed[row] >= views::max_feeds) return false;
    if (block.outcome[row] > Outcome::too_many_assets || block.published_ticks[row] != 0) return false;
  }
  return block.text_start[0] == 0 && block.text_start[log.row_count] <= views::Block::text_capacity;
}

}  // namespace tapeline::testing
