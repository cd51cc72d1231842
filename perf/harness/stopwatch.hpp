#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "ipc/clock.hpp"

namespace tapeline::perf {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Not before the instructions ahead of it have finished.
inline std::uint64_t ticks_afterwards() {
#if defined(__x86_64__)
  __builtin_ia32_lfence();
#else
  asm volatile("isb" : : : "memory");
#endif
  return ticks_now();
}

// A latency as it is kept: in ns, and at most 4 s.
inline std::uint32_t to_sample(std::uint64_t ticks, double ns_per_tick, std::int64_t plus_ns = 0) {
  const double ns = static_cast<double>(ticks) * ns_per_tick + static_cast<double>(plus_ns);
  return static_cast<std::uint32_t>(std::clamp(ns, 0.0, 4e9));
}

}  // namespace tapeline::perf
