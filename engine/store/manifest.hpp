// What a shard has stored, and in which files. Replacing the manifest is what makes a change count.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/store/journal.hpp"
#include "engine/store/ledger.hpp"
#include "engine/store/table_file.hpp"
#include "engine/views/calendar.hpp"

namespace tapeline::store {

// The last `seq` of each topic.
struct Seqs {
  std::uint64_t alerts = 0;
  std::uint64_t candles = 0;

  static auto fields(auto& self) { return std::tie(self.alerts, self.candles); }
};

// What the rows before a position add up to.
struct Progress {
  Position position = 0;
  Seqs seqs;
  Ledger ledger;

  static auto fields(auto& self) { return std::tie(self.position, self.seqs, self.ledger); }
};

// One interval of one candle view, in use or not.
struct StoredSeries {
  std::string view;
  views::Interval interval;
  std::string tz;
  std::int64_t offset_ns = 0;
  Position stored_until = 0;               // when it was last taken out of use
  std::int64_t whole_from_ns = INT64_MIN;  // `retain` had removed earlier records when it was built

  views::BucketFinder buckets() const { return {views::Calendar(tz, offset_ns), interval}; }

  static auto fields(auto& self) {
    return std::tie(self.view, self.interval, self.tz, self.offset_ns, self.stored_until, self.whole_from_ns);
  }
};

// The views in use, and the numbers by which results know every view that there has been.
struct Schema {
  views::Settings settings;
  std::vector<std::string> alert_views;
  std::vector<StoredSeries> series;

  // Makes these the settings from this position on, when records up to that time have been removed.
  void change_to(const views::Settings& wanted, Position position, std::int64_t removed_ns);

  // In the order in which Views with some of the settings in use would have them.
  std::vector<std::uint32_t> alert_views_of(const views::Settings& some) const;
  std::vector<std::uint32_t> series_of(const views::Settings& some) const;

  static auto fields(auto& self) { return std::tie(self.settings, self.alert_views, self.series); }
};

// Its assets were saved one after another, between these positions.
struct Snapshot {
  std::uint64_t number = 0;
  Position first = 0;
  Position end = 0;
  std::uint32_t assets = 0;
  std::uint64_t bytes = 0;

  std::string name() const { return file_name(FileKind::snapshot, number); }

  static auto fields(auto& self) {
    return std::tie(self.number, self.first, self.end, self.assets, self.bytes);
  }
};

struct Inventory {
  Schema schema;
  // Each oldest first.
  std::vector<TableFile> alerts;
  std::vector<TableFile> candles;
  std::vector<Snapshot> snapshots;
  std::uint64_t last_file_number = 0;
  // `retain` has removed records up to these times.
  std::int64_t trades_removed_ns = INT64_MIN;
  std::int64_t bars_removed_ns = INT64_MIN;

  bool has_all_records() const { return trades_removed_ns == INT64_MIN && bars_removed_ns == INT64_MIN; }

  template <class Row>
  auto& files() {
    return std::is_same_v<Row, StoredAlert> ? alerts : candles;
  }
  template <class Row>
  const auto& files() const {
    return std::is_same_v<Row, StoredAlert> ? alerts : candles;
  }

  // The time from which a result's age counts.
  static std::int64_t end_of(const StoredAlert& alert) { return alert.time_ns; }
  std::int64_t end_of(const StoredCandle& candle) const {
    return candle.time_ns + schema.series.at(candle.series).interval.nominal_ns();
  }

  // Writes a file under the next number. It is for the caller to list it.
  template <class Row>
  TableFile write_table(const Path& folder, const std::vector<const Row*>& rows) {
    TableFile file = write_table_file<Row>(folder, ++last_file_number, rows);
    for (const Row* row : rows) file.ends.add(end_of(*row));
    return file;
  }

  static auto fields(auto& self) {
    return std::tie(self.schema, self.alerts, self.candles, self.snapshots, self.last_file_number,
                    self.trades_removed_ns, self.bars_removed_ns);
  }
};

// The tables hold the results of exactly the rows that `progress` covers.
struct Manifest {
  Progress progress;
  Inventory inventory;
  ClosedSegments segments;

  // Throws Malformed, also for settings and numbers that no engine could have had.
  static Manifest decode(std::string_view payload);

  static auto fields(auto& self) { return std::tie(self.progress, self.inventory, self.segments); }
};

}  // namespace tapeline::store
