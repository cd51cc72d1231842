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
    if (const auto found = indexes_.find(name); found != indexes_.end()) return found->second;
    if (names_.size() == max_assets) {
      throw Error(input.name + ": " + std::string(describe(Outcome::too_many_assets)) +
                  ", which is the limit; if the asset column is the wrong one, give --columns asset=NAME");
    }
    const auto index = static_cast<std::uint32_t>(names_.size());
    indexes_.emplace(names_.emplace_back(name), index);
    return index;
  }

  std::string_view name(std::uint32_t index) const { return names_.at(index); }

 private:
  std::deque<std::string> names_;  // which never move
  absl::flat_hash_map<std::string_view, std::uint32_t> indexes_;
};

// Looks up each of a chunk's assets once, when a record first needs it. Clear it along with them.
class ChunkNumbering {
 public:
  void clear() { indexes_.clear(); }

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
};

}  // namespace tapeline::feeders
