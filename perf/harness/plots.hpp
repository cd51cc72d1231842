// Latency as SVG. A plot has no background, and colours that can be read on light and dark pages.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "perf/harness/percentiles.hpp"

namespace tapeline::perf {

// Against 1/(1-p), as far as the samples of `to_subscriber` reach. The floor may be empty.
std::string plot_percentiles(const Distribution& floor, const Distribution& to_detection,
                             const Distribution& to_subscriber, std::string_view caption);

struct SweepPoint {
  double rate = 0;
  Percentiles floor;
  Percentiles to_subscriber;
};

// Against the rate. There must be at least one point, and their rates must rise.
std::string plot_sweep(std::span<const SweepPoint> points, std::string_view caption);

}  // namespace tapeline::perf
