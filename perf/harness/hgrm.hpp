#pragma once

#include <string>

#include "perf/harness/percentiles.hpp"

namespace tapeline::perf {

// The percentile distribution as HdrHistogram prints it and its plotters read it, in microseconds.
// There must be at least one sample.
std::string to_hgrm(const Distribution& distribution);

}  // namespace tapeline::perf
