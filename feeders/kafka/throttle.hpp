#pragma once

#include <chrono>

namespace tapeline::kafka {

// Says yes at once, and from then on at most once a period.
class Throttle {
 public:
  explicit Throttle(std::chrono::milliseconds period) : period_(period) {}

  bool allows() {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_) return false;
    next_ = now + period_;
    return true;
  }

 private:
  std::chrono::milliseconds period_;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace tapeline::kafka
