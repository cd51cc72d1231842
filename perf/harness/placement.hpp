// Which cores the engine gets, and whether that leaves one for each of the other busy processes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "engine/runtime/cores.hpp"

namespace tapeline::perf {

// The last of the allowed ones, and those again if there are too few.
inline std::vector<runtime::Core> cores_for_shards(std::uint32_t shards,
                                                   std::span<const runtime::Core> allowed) {
  const auto last = allowed.last(std::min<std::size_t>(shards, allowed.size()));
  std::vector<runtime::Core> cores;
  while (cores.size() < shards) cores.push_back(last[cores.size() % last.size()]);
  return cores;
}

inline bool are_cores_shared(std::span<const runtime::Core> shard_cores, std::size_t clients,
                             std::size_t allowed_cores) {
  return shard_cores.size() + clients > allowed_cores ||
         std::set(shard_cores.begin(), shard_cores.end()).size() < shard_cores.size();
}

}  // namespace tapeline::perf
