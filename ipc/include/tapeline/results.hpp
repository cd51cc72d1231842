// What the views produce. Each result owns its text, so it can be copied and kept.
#pragma once

#include <cstdint>
#include <optional>

#include <tapeline/records.hpp>
#include <tapeline/text.hpp>

namespace tapeline {

using Name = Text<max_name_bytes>;
using AssetName = Text<max_asset_bytes>;
using UserId = Text<max_user_id_bytes>;

// A trade at or above its asset's rolling quantile.
struct Alert {
  std::uint32_t shard = 0;
  std::uint64_t seq = 0;  // 1, 2, 3... within the shard
  Name view;
  std::int64_t time_ns = 0;
  AssetName asset;
  UserId user_id;  // empty for none
  std::optional<std::uint64_t> trade_id;
  std::optional<double> price;
  double amount = 0;
  double threshold = 0;       // never above the exact quantile, and at most 0.1% below it
  std::uint64_t samples = 0;  // trades in the window
  std::uint32_t days = 0;     // days in the window that hold a trade

  // Only a running engine sets these.
  Name feed;  // empty for an unnamed feed
  std::int64_t published_at_ns = 0;
  std::int64_t detected_at_ns = 0;

  friend bool operator==(const Alert&, const Alert&) = default;
};

struct Candle {
  std::uint32_t shard = 0;
  std::uint64_t seq = 0;  // 1, 2, 3... within the shard; 0 if it was never published as closed
  Name view;
  std::int64_t start_ns = 0;
  AssetName asset;
  Name interval;
  double open = 0;
  double high = 0;
  double low = 0;
  double close = 0;
  double volume = 0;
  std::optional<double> vwap;           // absent with no volume, or if the candle holds a bar
  std::optional<std::uint64_t> trades;  // absent if the candle holds a bar
  std::uint32_t revision = 0;           // 0 as it first closes
  bool closed = false;

  friend bool operator==(const Candle&, const Candle&) = default;
};

struct Average {
  std::int64_t time_ns = 0;  // of the newest value in the window
  AssetName asset;
  Name view;
  std::optional<double> value;  // absent for a weighted mean with no weight
  std::uint32_t count = 0;
  std::uint64_t version = 0;  // rises by one with each change of the window

  friend bool operator==(const Average&, const Average&) = default;
};

}  // namespace tapeline
