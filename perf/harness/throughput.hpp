// Trades a second, from the first publish until the last trade is applied and stored.
#pragma once

#include <cstdint>
#include <optional>

#include "perf/harness/rig.hpp"

namespace tapeline::perf {

struct ThroughputOptions {
  double seconds = 10;
  Pace pace;

  std::uint64_t most_trades() const;
};

struct Throughput {
  std::uint64_t trades = 0;
  std::uint64_t alerts = 0;
  double seconds = 0;
  std::uint64_t missed_alerts = 0;         // by the subscriber that missed most
  std::optional<double> catch_up_seconds;  // how much longer the subscribers took
  std::uint64_t engine_loaded_bytes = 0;   // with the history, before the measuring
  std::uint64_t engine_peak_bytes = 0;
  std::uint64_t stored_bytes = 0;
  // After a kill: straight after the flood, and once the engine has had time for a snapshot.
  std::optional<double> restart_in_flood_seconds;
  std::optional<double> restart_seconds;
};

Throughput measure_throughput(Rig& rig, const ThroughputOptions& options);

}  // namespace tapeline::perf
