// What a shard held at one moment, for a reader that may take its time.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/store/manifest.hpp"
#include "engine/store/recorder.hpp"

namespace tapeline::store {

// Results that no table file holds yet, oldest first.
using RecentResults = std::vector<std::shared_ptr<const Results>>;

struct Holdings {
  Path folder;
  Inventory inventory;
  std::vector<Segment> segments;
  Position position = 0;
  Seqs seqs;
  RecentResults recent;
  std::vector<std::string> assets;
  std::vector<std::string> feeds;
  Warn warn;

  // Visit the selected recent results. Candles with stale bars are aggregated again from the journal, and
  // come last; those changes are kept in `made`.
  void visit_recent(const Selection& selection, std::vector<StoredAlert>& made,
                    absl::FunctionRef<void(const StoredAlert&)> visit) const;
  void visit_recent(const Selection& selection, std::vector<StoredCandle>& made,
                    absl::FunctionRef<void(const StoredCandle&)> visit) const;

  // Appends them.
  template <class Row>
  void read_recent(const Selection& selection, std::vector<Row>& rows) const {
    std::vector<Row> made;
    visit_recent(selection, made, [&](const Row& row) { rows.push_back(row); });
  }

  // All assets if there are no names.
  NumberSet assets_named(const std::vector<std::string>& names) const;
};

}  // namespace tapeline::store
