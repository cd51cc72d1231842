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

  // Append the selected recent results. Candles with stale bars are aggregated again from the journal.
  void read_recent(const Selection& selection, std::vector<StoredAlert>& rows) const;
  void read_recent(const Selection& selection, std::vector<StoredCandle>& rows) const;

  // All assets if there are no names.
  NumberSet assets_named(const std::vector<std::string>& names) const;
};

}  // namespace tapeline::store
