// The names behind the numbers that blocks use for assets and feeds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include <tapeline/results.hpp>

#include "ipc/cache.hpp"

namespace tapeline::views {

class Catalog {
 public:
  std::optional<std::uint32_t> find_asset(std::string_view name) const {
    const auto found = asset_numbers_.find(absl::string_view(name.data(), name.size()));
    return found != asset_numbers_.end() ? std::optional(found->second) : std::nullopt;
  }

  std::uint32_t add_asset(std::string_view name) {
    asset_numbers_.emplace(name, asset_count());
    assets_.emplace_back(name);
    return asset_count() - 1;
  }

  void name_feed(std::uint32_t feed, std::string_view name) {
    if (feed >= feeds_.size()) feeds_.resize(feed + 1);
    feeds_[feed] = name;
  }

  std::uint32_t asset_count() const { return static_cast<std::uint32_t>(assets_.size()); }
  std::uint32_t feed_count() const { return static_cast<std::uint32_t>(feeds_.size()); }
  std::string_view asset(std::uint32_t number) const { return assets_[number]; }
  void prefetch_asset(std::uint32_t number) const { prefetch(&assets_[number]); }
  std::string_view feed(std::uint32_t number) const { return feeds_[number]; }

 private:
  absl::flat_hash_map<std::string, std::uint32_t> asset_numbers_;
  std::vector<AssetName> assets_;
  std::vector<Name> feeds_{1};
};

}  // namespace tapeline::views
