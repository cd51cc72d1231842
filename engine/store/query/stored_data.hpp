// A data directory, read without an engine. It takes no lock and changes no file, so an engine may be
// running on it, or may start meanwhile.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "engine/store/query/query.hpp"

namespace tapeline::store {

class StoredData {
 public:
  // The kind of view that is brought up to date with the journal.
  enum class Need { records, alerts, thresholds, candles, averages };

  // Throws Error if the directory holds no data.
  StoredData(const Path& directory, Need need, const Warn& warn);

  Shards shards() const { return access_; }

 private:
  std::deque<ShardStore> stores_;
  std::vector<std::unique_ptr<views::Views>> views_;
  std::vector<ShardAccess> access_;
};

template <class Result>
inline constexpr StoredData::Need need_for =
    std::is_same_v<Result, Alert>       ? StoredData::Need::alerts
    : std::is_same_v<Result, Threshold> ? StoredData::Need::thresholds
    : std::is_same_v<Result, Candle>    ? StoredData::Need::candles
    : std::is_same_v<Result, Average>   ? StoredData::Need::averages
                                        : StoredData::Need::records;

}  // namespace tapeline::store
