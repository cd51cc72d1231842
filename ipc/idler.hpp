// What a polling thread does when it finds nothing. Nobody wakes anybody: a wake-up is a system call on
// the sender's hot path.
#pragma once

#include <chrono>
#include <cstdint>
#include <thread>

#include <tapeline/options.hpp>

namespace tapeline::ipc {

class Idler {
 public:
  using Clock = std::chrono::steady_clock;

  Idler(Clock::duration spin_for, Clock::duration nap) : spin_for_(spin_for), nap_(nap) {}

  explicit Idler(Idle mode) : Idler(std::chrono::seconds(1), std::chrono::microseconds(50)) {
    if (mode == Idle::spin) spin_for_ = Clock::duration::max();
    if (mode == Idle::sleep) *this = Idler(Clock::duration::zero(), std::chrono::milliseconds(1));
  }

  // Call when there was work.
  void reset() { idle_ = false; }

  // Call when there was none. It reads the clock, so let many polls pass between calls.
  void rest() {
    const auto now = Clock::now();
    if (!idle_) idle_since_ = now;
    idle_ = true;
    if (now - idle_since_ >= spin_for_) std::this_thread::sleep_for(nap_);
  }

 private:
  Clock::duration spin_for_;
  Clock::duration nap_;
  Clock::time_point idle_since_;
  bool idle_ = false;
};

}  // namespace tapeline::ipc
