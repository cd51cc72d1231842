// The standard load, drawn before any clock starts, so that a trade then costs little more than a copy.
//
// Two lists are replayed side by side, with advancing times: one of assets, and one of amounts, user ids and
// price steps. Their lengths differ, so each lap pairs them anew. An asset thus goes on meeting new amounts
// and prices, and touches as much of the engine's state as it would with fresh trades.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tapeline/records.hpp>

namespace tapeline::perf {

struct LoadShape {
  std::uint32_t assets = 200;
  std::optional<std::uint32_t> user_id_bytes;  // in place of the generator's short ones
  bool trade_ids = false;
  double late = 0;  // the share of trades that are dated up to five minutes back
};

// Its trades are numbered from 0, in the order of their sending.
class Load {
 public:
  explicit Load(const LoadShape& shape);

  // Call before next(), and again to change producers.
  void bind(const std::function<Asset(std::string_view)>& asset_named);
  Asset asset(std::uint32_t index) const { return assets_[index].handle; }

  // Dates the trade of that number, and so those after it.
  void set_times(std::uint64_t number, std::int64_t time_ns, std::int64_t spacing_ns);
  // Unless it is late.
  std::int64_t time_of(std::uint64_t number) const {
    return origin_ns_ + static_cast<std::int64_t>(number) * spacing_ns_;
  }

  // From here on, skips all but one producer's trades. Each asset goes whole to one of them, which keeps its
  // times in order, so there must be no more producers than assets.
  void keep_share(std::uint32_t producer, std::uint32_t producers);

  std::uint64_t next_number() const { return lap_start_ + picks_[next_pick_].place; }

  // A batch of the next trades with numbers below `end`. It is good until the next call.
  std::span<const Trade> next(std::uint64_t end);

 private:
  struct Pick {
    std::uint32_t place;  // in the lap
    std::uint32_t asset;
  };

  struct Draw {
    double amount;
    std::uint32_t user_id_offset;
    std::uint8_t user_id_size;
    std::int8_t step_cents;
    std::uint16_t late_spacings;
  };

  struct AssetState {
    Asset handle;
    std::int64_t cents = 0;
  };

  void add_draw(const Trade& trade, std::int64_t step_cents);
  void make_late(double share);

  LoadShape shape_;
  std::uint32_t lap_size_;
  std::vector<Pick> picks_;
  std::vector<Draw> draws_;
  std::string user_ids_;
  std::vector<std::string> names_;
  std::vector<AssetState> assets_;
  std::vector<Trade> batch_;

  std::uint64_t lap_start_ = 0;
  std::size_t next_pick_ = 0;
  std::size_t next_draw_ = 0;
  std::int64_t direction_ = 1;  // turns with each lap of the draws, or their sum would be a drift
  std::int64_t origin_ns_ = 0;
  std::int64_t spacing_ns_ = 0;
};

}  // namespace tapeline::perf
