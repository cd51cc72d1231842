// A question about what is stored, and the kinds of answer that only a query gives.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <tapeline/results.hpp>

namespace tapeline {

struct Query {
  std::vector<std::string> assets;  // all if empty
  // The times [since, until): of a trade, an alert, a candle's start or an average's newest value.
  std::int64_t since_ns = INT64_MIN;
  std::int64_t until_ns = INT64_MAX;
  std::string interval;  // of candles: any multiple of a stored one; if empty, all that are stored
  std::string quantile;  // of thresholds, such as "0.95"; if empty, each view's own
  std::uint64_t limit = UINT64_MAX;

  static auto fields(auto& self) {
    return std::tie(self.assets, self.since_ns, self.until_ns, self.interval, self.quantile, self.limit);
  }
};

struct StoredTrade {
  std::int64_t time_ns = 0;
  AssetName asset;
  std::optional<double> price;
  std::optional<double> amount;
  UserId user_id;  // empty for none
  std::optional<std::uint64_t> trade_id;
  Name feed;  // empty for an unnamed feed

  friend bool operator==(const StoredTrade&, const StoredTrade&) = default;
};

// A quantile of an asset's window, as an alert would give it.
struct Threshold {
  AssetName asset;
  Name view;
  double quantile = 0;
  double threshold = 0;
  std::uint64_t samples = 0;
  std::uint32_t days = 0;

  friend bool operator==(const Threshold&, const Threshold&) = default;
};

}  // namespace tapeline
