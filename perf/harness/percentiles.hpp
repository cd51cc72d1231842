#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace tapeline::perf {

// Exact, from every sample. There must be at least one, and their order changes.
template <class Sample>
Sample percentile(std::span<Sample> samples, double fraction) {
  const auto place =
      samples.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(samples.size() - 1));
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

  static Percentiles of(std::span<std::uint32_t> samples_ns) {
    return {percentile(samples_ns, 0.5), percentile(samples_ns, 0.99), percentile(samples_ns, 0.999),
            percentile(samples_ns, 1), samples_ns.size()};
  }
};

}  // namespace tapeline::perf
