// Queries for trades and alerts.
#include <deque>

#include "engine/store/query/shared.hpp"

namespace tapeline::store {
namespace {

// One shard's selected rows, some at a time.
template <class Row>
struct Reading {
  Reading(const ShardAccess& shard, std::uint32_t index, const Query& query)
      : access(&shard),
        held(shard.holdings()),
        shard_index(index),
        selection{times_of(query), held.assets_named(query.assets)} {}

  const ShardAccess* access;
  Holdings held;
  std::uint32_t shard_index;
  Selection selection;
  std::vector<Row> rows;
  std::size_t next = 0;
};

struct TradeRow {
  std::int64_t time_ns;
  std::uint32_t asset;
  std::uint32_t feed;
  double price;
  double amount;
  std::optional<std::uint64_t> trade_id;
  std::string user_id;
};

class TradeReading : public Reading<TradeRow> {
 public:
  using Reading::Reading;

  bool read_some() {
    return journal_.read_some([&](const LogBlock& entry) {
      const views::Block& block = entry.block;
      for (std::uint32_t row = 0; row < entry.row_count; ++row) {
        if (block.entry[row] != views::Entry::trade || !selection.times.holds(block.time_ns[row]) ||
            !selection.assets.holds(block.asset[row]) || entry.first + row >= held.position) {
          continue;
        }
        rows.push_back({block.time_ns[row], block.asset[row], block.feed[row], block.price[row],
                        block.amount[row],
                        block.has_trade_id[row] ? std::optional(block.trade_id[row]) : std::nullopt,
                        std::string(block.text_of(row))});
      }
    });
  }

  void describe(const TradeRow& row, StoredTrade& trade) const {
    trade.time_ns = row.time_ns;
    trade.asset = held.assets.at(row.asset);
    trade.price = unpack(row.price);
    trade.amount = unpack(row.amount);
    trade.user_id = row.user_id;
    trade.trade_id = row.trade_id;
    trade.feed = held.feeds.at(row.feed);
  }

 private:
  JournalReader journal_{
      held.folder, held.segments, [this](const Extent& extent) {
        return extent.trades.overlaps(selection.times) && selection.assets.overlaps({0, UINT32_MAX});
      }};
};

void describe_alert(const Holdings& held, std::uint32_t shard, const StoredAlert& row, Alert& alert) {
  alert.shard = shard;
  alert.seq = row.seq;
  alert.view = held.inventory.schema.alert_views.at(row.view);
  alert.time_ns = row.time_ns;
  alert.asset = held.assets.at(row.asset);
  alert.user_id = row.user_id;
  alert.trade_id = row.trade_id;
  alert.price = unpack(row.price);
  alert.amount = row.amount;
  alert.threshold = row.threshold;
  alert.samples = row.samples;
  alert.days = row.days;
  alert.feed = held.feeds.at(row.feed);
  alert.published_at_ns = row.published_at_ns;
  alert.detected_at_ns = row.detected_at_ns;
}

class AlertReading : public Reading<StoredAlert> {
 public:
  using Reading::Reading;

  bool read_some() {
    const auto& files = held.inventory.alerts;
    if (next_file_ < files.size()) {
      read_table_file(held.folder, files[next_file_], selection, rows);
      std::ranges::sort(rows, {}, &StoredAlert::seq);
    } else if (next_file_ == files.size()) {
      held.read_recent(selection, rows);
    }
    return next_file_++ <= files.size();
  }

  void describe(const StoredAlert& row, Alert& alert) const { describe_alert(held, shard_index, row, alert); }

 private:
  std::size_t next_file_ = 0;
};

// Returns false at the shard's end.
template <class ShardReading>
bool has_row(ShardReading& reading) {
  while (reading.next == reading.rows.size()) {
    reading.rows.clear();
    reading.next = 0;
    reading.access->between_reads();
    if (!reading.read_some()) return false;
  }
  return true;
}

template <class ShardReading, class Result>
void merge_by_time(Shards shards, const Query& query, Emit<Result> emit) {
  std::deque<ShardReading> readings;
  for (std::uint32_t index = 0; index < shards.size(); ++index)
    readings.emplace_back(shards[index], index, query);
  for (Result result;;) {
    ShardReading* earliest = nullptr;
    for (ShardReading& reading : readings) {
      if (has_row(reading) && (earliest == nullptr ||
                               reading.rows[reading.next].time_ns < earliest->rows[earliest->next].time_ns)) {
        earliest = &reading;
      }
    }
    if (earliest == nullptr) return;
    earliest->describe(earliest->rows[earliest->next++], result);
    if (!emit(result)) return;
  }
}

}  // namespace

void find(Shards shards, const Query& query, Emit<StoredTrade> emit) {
  merge_by_time<TradeReading>(shards, query, emit);
}

void find(Shards shards, const Query& query, Emit<Alert> emit) {
  merge_by_time<AlertReading>(shards, query, emit);
}

void read_history(const Holdings& held, std::uint32_t shard, std::uint64_t after, Emit<Alert> emit) {
  Alert alert;
  for (const StoredAlert& row : rows_after<StoredAlert>(held, after)) {
    describe_alert(held, shard, row, alert);
    if (!emit(alert)) return;
  }
}

}  // namespace tapeline::store
