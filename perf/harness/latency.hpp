// Times the way from publish to a subscriber, between real processes and through the client library.
//
// This process, the probe, is both a producer and a subscriber. Its own trades that alert are timed from when
// they were due, so that a stall is not hidden.
#pragma once

#include <cstdint>
#include <optional>

#include "perf/harness/percentiles.hpp"
#include "perf/harness/rig.hpp"

namespace tapeline::perf {

struct LatencyOptions {
  double seconds = 8;  // half of it for the floor
  Pace pace{.rate = 1'000'000};

  std::uint64_t most_trades() const;
};

// What could not keep up with the schedule.
enum class Limit { engine, probe, subscriber };

struct Latency {
  Distribution floor;  // empty if it was not measured
  Distribution to_detection;
  Distribution to_subscriber;
  std::optional<double> p50_over_floor_ns;  // the median of each round's difference
  std::uint64_t trades = 0;                 // of all producers
  std::uint64_t missed_alerts = 0;          // by the subscriber that missed most
  std::uint64_t midnights = 0;              // in UTC, among the trades' times; they lengthen the tail
  std::optional<Limit> limit;
};

// Sends the load on a fixed schedule. Short rounds of that alternate with rounds of the floor, on the same
// schedule and the same two cores.
Latency measure_latency(Rig& rig, const LatencyOptions& options);

// Sends one trade at a time, each when an adaptive engine has been idle for long enough to nap.
Latency measure_after_silence(Rig& rig, double seconds);

}  // namespace tapeline::perf
