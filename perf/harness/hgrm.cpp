#include "perf/harness/hgrm.hpp"

#include <cmath>

#include <fmt/core.h>

namespace tapeline::perf {
namespace {

constexpr double ns_per_us = 1e3;
constexpr int rows_per_halving = 5;  // of the distance to 100%

std::string summary(const Samples& sorted) {
  const auto count = static_cast<double>(sorted.size());
  double mean = 0;
  for (const std::uint32_t ns : sorted) mean += ns / count;
  double variance = 0;
  for (const std::uint32_t ns : sorted) variance += (ns - mean) * (ns - mean) / count;
  return fmt::format(
      "#[Mean    = {:12.3f}, StdDeviation   = {:12.3f}]\n#[Max     = {:12.3f}, Total count    = {:12}]\n",
      mean / ns_per_us, std::sqrt(variance) / ns_per_us, sorted.back() / ns_per_us, sorted.size());
}

}  // namespace

std::string to_hgrm(const Distribution& distribution) {
  const Samples& sorted = distribution.sorted();
  std::string text =
      fmt::format("{:>12} {:>14} {:>10} {:>14}\n\n", "Value", "Percentile", "TotalCount", "1/(1-Percentile)");
  for (std::size_t row = 0, count = 0; count < sorted.size(); ++row) {
    const double into_halving = static_cast<double>(row % rows_per_halving) / rows_per_halving;
    const double rest = std::ldexp(1 - into_halving / 2, -static_cast<int>(row / rows_per_halving));
    const std::uint32_t ns = distribution.at(1 - rest);
    count = std::ranges::upper_bound(sorted, ns) - sorted.begin();
    text += fmt::format("{:12.3f} {:14.12f} {:10} {:14.2f}\n", ns / ns_per_us, 1 - rest, count, 1 / rest);
  }
  // At 100% the last column would be infinite. Plotters skip a row without it.
  text += fmt::format("{:12.3f} {:14.12f} {:10}\n", sorted.back() / ns_per_us, 1.0, sorted.size());
  return text + summary(sorted);
}

}  // namespace tapeline::perf
