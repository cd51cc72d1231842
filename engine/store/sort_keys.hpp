#pragma once

#include <cstdint>
#include <vector>

#include <hwy/contrib/sort/vqsort.h>

namespace tapeline::store {

// Stands for a row in a sort: by `hi`, then by `lo`, whose low half is the row's index.
using SortKey = hwy::uint128_t;

inline SortKey sort_key(std::uint64_t major, std::uint32_t minor, std::size_t index) {
  return {.lo = std::uint64_t{minor} << 32 | index, .hi = major};
}
inline std::uint32_t index_of(SortKey key) { return static_cast<std::uint32_t>(key.lo); }

inline void sort_keys(std::vector<SortKey>& keys) {
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
}

}  // namespace tapeline::store
