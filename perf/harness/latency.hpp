// Times the way from publish to a subscriber, between real processes and through the client library.
//
// This process is both the feed and the subscriber. It sends the standard load on a fixed schedule, and
// times each trade that alerts from when it was due, so that a stall is not hidden. Short rounds of that
// alternate with rounds of the floor, on the same schedule and the same two cores.
#pragma once

#include <cstdint>

#include "perf/harness/percentiles.hpp"
#include "perf/harness/rig.hpp"

namespace tapeline::perf {

struct LatencyOptions {
  double seconds = 8;  // half of it for the floor
  double rate = 1'000'000;

  std::uint64_t most_trades() const;
};

struct Latency {
  Percentiles floor;
  Percentiles to_detection;
  Percentiles to_subscriber;
  double p50_over_floor_ns = 0;  // the median of each round's difference
  std::uint64_t trades = 0;
};

Latency measure_latency(Rig& rig, const LatencyOptions& options);

}  // namespace tapeline::perf
