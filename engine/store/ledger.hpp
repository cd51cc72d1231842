// What a shard's rows say of its assets and feeds, apart from the views.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/views/block.hpp"

namespace tapeline::store {

// A producer's stay, and what it takes to go on reading its ring.
struct FeedSession {
  static constexpr std::uint32_t not_introduced = UINT32_MAX;
  static constexpr std::uint32_t over_the_limit = UINT32_MAX - 1;

  std::uint64_t id = 0;
  Counts counts;
  std::uint64_t source = 0;
  std::vector<std::uint32_t> assets;  // the shard's number for each of the producer's indexes

  static auto fields(auto& self) {
    return std::tie(self.id, self.counts.by_outcome, self.source, self.assets);
  }
};

inline void bind(std::vector<std::uint32_t>& assets, std::size_t index, std::optional<std::uint32_t> asset) {
  if (index >= assets.size()) assets.resize(index + 1, FeedSession::not_introduced);
  assets[index] = asset.value_or(FeedSession::over_the_limit);
}

struct FeedAccount {
  std::string name;
  Counts earlier_counts;
  FeedSession session;  // the latest

  static auto fields(auto& self) { return std::tie(self.name, self.earlier_counts.by_outcome, self.session); }
};

// The next position to accept, by source.
using SourcePositions = std::map<std::uint64_t, std::uint64_t>;

struct Ledger {
  std::vector<std::string> assets;
  std::vector<FeedAccount> feeds;
  SourcePositions positions;

  // Takes admitted rows. Throws Malformed.
  void apply(const views::Block& block, views::Rows rows);

  static auto fields(auto& self) { return std::tie(self.assets, self.feeds, self.positions); }
};

}  // namespace tapeline::store
