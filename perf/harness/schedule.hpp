// When trades are due.
#pragma once

#include <algorithm>
#include <cstdint>

namespace tapeline::perf {

struct Pace {
  double rate = 0;          // trades a second, of all producers together; 0 for as many as the engine takes
  std::uint32_t burst = 1;  // how many are due at once

  double burst_seconds() const { return burst / rate; }
};

// Trades count from 0, and ticks from the start. The first burst is due one period after it.
class Schedule {
 public:
  // Everything is due at once.
  Schedule() = default;
  Schedule(Pace pace, double ns_per_tick)
      : burst_(pace.burst), period_ticks_(pace.rate == 0 ? 0 : pace.burst_seconds() * 1e9 / ns_per_tick) {}

  std::uint64_t due_ticks(std::uint64_t index) const {
    const std::uint64_t periods = index / burst_ + 1;
    return static_cast<std::uint64_t>(static_cast<double>(periods) * period_ticks_);
  }

  // How many are due by then, up to `most`.
  std::uint64_t due_by(std::uint64_t ticks, std::uint64_t most) const {
    if (period_ticks_ == 0) return most;
    return std::min(most, static_cast<std::uint64_t>(static_cast<double>(ticks) / period_ticks_) * burst_);
  }

 private:
  std::uint64_t burst_ = 1;
  double period_ticks_ = 0;
};

// A round of a latency run: enough trades for some tens of alerts, and ten or more whole bursts. It lasts
// 100 ms, so that storage works as it would under a steady load, or down to 20 ms at rates that make it busy.
class Round {
 public:
  explicit Round(Pace pace) : burst_(pace.burst) {
    const auto least_trades =
        static_cast<std::uint64_t>(std::max({pace.rate / 50, std::min(pace.rate / 10, 1e5), 4e3}));
    bursts_ = std::max<std::uint64_t>(10, (least_trades + burst_ - 1) / burst_);
  }

  std::uint64_t trades() const { return bursts_ * burst_; }
  // These are not counted, because the process on the other core has just been resumed.
  std::uint64_t warm_up_trades() const { return bursts_ / 10 * burst_; }

 private:
  std::uint64_t burst_;
  std::uint64_t bursts_;
};

}  // namespace tapeline::perf
