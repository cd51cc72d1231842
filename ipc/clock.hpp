// Time on the hot path: the processor's counter, and its relation to the wall clock.
#pragma once

#include <cstdint>

namespace tapeline {

// The same on every core and in every process of a host.
inline std::uint64_t ticks_now() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  std::uint64_t ticks = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
#error "tapeline runs on x86-64 and AArch64"
#endif
}

std::int64_t wall_clock_ns();

// Times the counter against the system's clock, which takes 20 ms.
double measure_ns_per_tick();

// Turns ticks into wall-clock times.
class TickClock {
 public:
  explicit TickClock(double ns_per_tick) : ns_per_tick_(ns_per_tick) { synchronize(); }

  // The wall clock is slewed and stepped, so call this often.
  void synchronize() {
    anchor_ns_ = wall_clock_ns();
    anchor_ticks_ = ticks_now();
  }

  std::int64_t synchronized_at_ns() const { return anchor_ns_; }

  // Any tick value gives a time: a producer's stamp is not trusted.
  std::int64_t to_wall_ns(std::uint64_t ticks) const {
    constexpr double limit_ns = 1e18;
    const double offset_ns =
        static_cast<double>(static_cast<std::int64_t>(ticks - anchor_ticks_)) * ns_per_tick_;
    return anchor_ns_ +
           (offset_ns > -limit_ns && offset_ns < limit_ns ? static_cast<std::int64_t>(offset_ns) : 0);
  }

 private:
  double ns_per_tick_;
  std::int64_t anchor_ns_ = 0;
  std::uint64_t anchor_ticks_ = 0;
};

inline std::uint64_t to_ticks(std::int64_t duration_ns, double ns_per_tick) {
  return static_cast<std::uint64_t>(static_cast<double>(duration_ns) / ns_per_tick);
}

}  // namespace tapeline
