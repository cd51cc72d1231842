#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <tuple>

namespace tapeline::store {

// The least and the greatest of some values, by which a reader can pass over a frame or a file.
template <class Value>
struct Range {
  Value least = std::numeric_limits<Value>::max();
  Value most = std::numeric_limits<Value>::min();

  bool empty() const { return least > most; }
  bool holds(Value value) const { return least <= value && value <= most; }
  bool overlaps(Range other) const { return std::max(least, other.least) <= std::min(most, other.most); }

  void add(Value value) { add(Range{value, value}); }
  void add(Range other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }

  static auto fields(auto& self) { return std::tie(self.least, self.most); }
};

using TimeRange = Range<std::int64_t>;
inline constexpr TimeRange all_time{INT64_MIN, INT64_MAX};

}  // namespace tapeline::store
