// From the assets of each chunk to those of the whole source.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include <tapeline/error.hpp>
#include <tapeline/records.hpp>

#include "feeders/files/chunk_assets.hpp"
#include "feeders/files/layout.hpp"

namespace tapeline::feeders {

class AssetNames {
 public:
  // A new name gets the next index. Throws Error past the limit.
  std::uint32_t index_of(std::string_view name, const Layout& input) {
    const absl::string_view key(name.data(), name.size());
    if (const auto found = indexes_.find(key); found != indexes_.end()) return found->second;
    if (names_.size() == max_assets) {
      throw Error(input.name + ": " + std::string(describe(Outcome::too_many_assets)) +
                  ", which is the limit; if the asset column is the wrong one, give --columns asset=NAME");
    }
    const auto index = static_cast<std::uint32_t>(names_.size());
    indexes_.emplace(names_.emplace_back(name), index);
    return index;
  }

  std::string_view name(std::uint32_t index) const { return names_.at(index); }
  std::uint32_t size() const { return static_cast<std::uint32_t>(names_.size()); }

 private:
  std::deque<std::string> names_;                            // which never move
  absl::flat_hash_map<std::string, std::uint32_t> indexes_;  // with short names in place, for one cache miss
};

// Looks up each of a chunk's assets once, when a record first needs it. Clear it along with them.
class ChunkNumbering {
 public:
  void clear() {
    indexes_.clear();
    adopted_ = 0;
  }

  // Gives `assets` the source's own numbers. Until a new asset comes, its chunks then need no renumbering.
  void adopt(const AssetNames& names, ChunkAssets& assets) {
    assets.clear();
    indexes_.clear();
    for (adopted_ = 0; adopted_ < names.size(); ++adopted_)
      indexes_.push_back(assets.add(names.name(adopted_)));
  }
  bool changes_nothing() const { return indexes_.size() == adopted_; }

  // Call it before index_of() whenever `assets` may have grown.
  void cover(const ChunkAssets& assets, const Layout& input) {
    assets_ = &assets;
    input_ = &input;
    indexes_.resize(assets.names().size(), unknown);
  }

  std::uint32_t index_of(Asset in_chunk, AssetNames& names) {
    std::uint32_t& index = indexes_[in_chunk.index];
    if (index == unknown) [[unlikely]]
      index = names.index_of(assets_->names()[in_chunk.index], *input_);
    return index;
  }

 private:
  static constexpr std::uint32_t unknown = std::numeric_limits<std::uint32_t>::max();

  const ChunkAssets* assets_ = nullptr;
  const Layout* input_ = nullptr;
  std::vector<std::uint32_t> indexes_;
  std::uint32_t adopted_ = 0;
};

}  // namespace tapeline::feeders
