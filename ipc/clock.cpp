#include "ipc/clock.hpp"

#include <chrono>
#include <thread>

namespace tapeline {
namespace {

struct Reading {
  std::chrono::steady_clock::time_point time;
  std::uint64_t ticks = 0;
};

// Keeps the tightest of several tries, since any one of them may be interrupted.
Reading read_both_clocks() {
  Reading best;
  std::uint64_t best_span = UINT64_MAX;
  for (int attempt = 0; attempt < 16; ++attempt) {
    const std::uint64_t before = ticks_now();
    const auto time = std::chrono::steady_clock::now();
    const std::uint64_t span = ticks_now() - before;
    if (span < best_span) {
      best_span = span;
      best = {time, before + span / 2};
    }
  }
  return best;
}

}  // namespace

std::int64_t wall_clock_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

double measure_ns_per_tick() {
  const Reading first = read_both_clocks();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const Reading last = read_both_clocks();
  return std::chrono::duration<double, std::nano>(last.time - first.time).count() /
         static_cast<double>(last.ticks - first.ticks);
}

}  // namespace tapeline
