#pragma once

#include <algorithm>

namespace tapeline::views {

// How many of the indexes below `size` are before a place. What is late is seldom very late, so this takes
// growing steps back from the end, where the items are likely to be in the cache.
template <class Index, class IsBefore>
Index search_from_end(Index size, IsBefore is_before) {
  Index low = size;
  Index high = size;
  for (Index step = 1; low > 0 && !is_before(low - 1); step *= 2) {
    high = low - 1;
    low -= std::min(step, low);
  }
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace tapeline::views
