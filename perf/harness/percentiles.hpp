#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace tapeline::perf {

using Samples = std::vector<std::uint32_t>;  // in ns

// Among sorted samples, of the least that this fraction of them do not exceed. There must be at least one.
inline std::size_t percentile_index(double fraction, std::size_t count) {
  constexpr double rounding = 1e-6;  // or a product that should be whole could count as just above
  const auto rank = static_cast<std::size_t>(fraction * static_cast<double>(count) + 1 - rounding);
  return std::max<std::size_t>(rank, 1) - 1;
}

// The samples' order changes.
template <class Sample>
Sample percentile(std::span<Sample> samples, double fraction) {
  const auto place =
      samples.begin() + static_cast<std::ptrdiff_t>(percentile_index(fraction, samples.size()));
  std::nth_element(samples.begin(), place, samples.end());
  return *place;
}

// In ns.
struct Percentiles {
  std::uint64_t p50 = 0;
  std::uint64_t p99 = 0;
  std::uint64_t p999 = 0;
  std::uint64_t max = 0;
  std::uint64_t samples = 0;
};

// Every sample, so that its percentiles are exact.
class Distribution {
 public:
  Distribution() = default;
  explicit Distribution(Samples samples) : sorted_(std::move(samples)) { std::ranges::sort(sorted_); }

  bool empty() const { return sorted_.empty(); }
  const Samples& sorted() const { return sorted_; }

  std::uint32_t at(double fraction) const { return sorted_[percentile_index(fraction, sorted_.size())]; }

  Percentiles percentiles() const {
    return empty() ? Percentiles{} : Percentiles{at(0.5), at(0.99), at(0.999), at(1), sorted_.size()};
  }

 private:
  Samples sorted_;
};

}  // namespace tapeline::perf
